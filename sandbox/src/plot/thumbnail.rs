//! A run as a small picture.

use wheelman::{Point, Vector};

use super::run::RunPlot;
use super::svg::{Pixel, SERIES, Svg};
use crate::drive::Drive;
use crate::simulation::Simulation;

/// In pixels.
const SIZE: Pixel = [280.0, 160.0];
const PADDING: f32 = 14.0;
const LEAST_STRIDE: f32 = 2.5;
const LEAST_CAR_LENGTH: f32 = 9.0;

impl RunPlot {
    /// Only the scene and the driven lines, small. The first car is blue, and each line has a dot for every second.
    pub fn to_thumbnail(&self, simulation: &Simulation) -> String {
        let (scenario, mut svg) = (simulation.scenario(), Svg::default());
        let places = scenario.places().chain(self.tracks.iter().flatten().map(|sample| sample.at));
        let spans = places.map(|place| (place, place));
        let (low, high) = spans.reduce(|all, one| (all.0.inf(&one.0), all.1.sup(&one.1))).unwrap_or_default();
        let (size, centre) = ((high - low).map(|span| span.max(1.0)), low + 0.5 * (high - low));
        let scale = ((SIZE[0] - 2.0 * PADDING) / size.x).min((SIZE[1] - 2.0 * PADDING) / size.z);
        let pixel = |at: Point| [0.5 * SIZE[0] + scale * (at.x - centre.x), 0.5 * SIZE[1] + scale * (at.z - centre.z)];

        let dashed = "fill='none' stroke='#8793a0' stroke-dasharray='3 4'";
        let drives = scenario.cars.iter().filter_map(|car| car.drive.as_ref()).flat_map(Drive::with_parts);
        for steering in drives.filter_map(Drive::steering) {
            match (&steering.outline[..], &steering.places[..]) {
                ([], &[target]) => svg.dot(pixel(target), 4.0, "fill='none' stroke='#1f2933' stroke-width='1.5'"),
                ([], _) => {}
                (outline, _) => svg.shape("polygon", outline.iter().copied().map(pixel), dashed),
            }
        }
        for path in scenario.paths() {
            svg.shape("polyline", path.waypoints().iter().map(|point| pixel(point.position())), dashed);
        }
        for obstacle in &scenario.obstacles {
            svg.shape("polygon", obstacle.shape.corners().into_iter().map(pixel), "fill='#7b8794'");
        }
        for (track, colour) in self.tracks.iter().zip(SERIES.iter().cycle()) {
            let mut line: Vec<Pixel> = track.iter().map(|sample| pixel(sample.at)).collect();
            line.dedup_by(|next, kept| (next[0] - kept[0]).hypot(next[1] - kept[1]) < LEAST_STRIDE);
            svg.line(line, colour, 1.0);
            svg.add(format_args!("<path stroke='{colour}' stroke-width='3' d='"));
            for second in track.chunk_by(|a, b| a.time.floor() == b.time.floor()) {
                let [x, y] = pixel(second[0].at);
                svg.add(format_args!("M{x:.1} {y:.1}h0"));
            }
            svg.add(format_args!("'/>\n"));
        }
        for ((car, entrant), colour) in simulation.cars().iter().zip(&scenario.cars).zip(SERIES.iter().cycle()) {
            let (state, spec) = (car.state(), &entrant.spec);
            let nose = state.forward() * (0.5 * spec.length().max(LEAST_CAR_LENGTH / scale));
            let side: Vector = state.roof().cross(&nose) * (spec.width() / spec.length());
            let outline = [(1.0, 0.0), (0.5, 1.0), (-1.0, 1.0), (-1.0, -1.0), (0.5, -1.0)];
            let corners = outline.map(|(along, across)| pixel(state.position() + nose * along + side * across));
            svg.shape("polygon", corners, &format!("fill='{colour}'"));
        }
        svg.finish(SIZE[0], SIZE[1])
    }
}
