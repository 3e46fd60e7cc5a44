//! The plot of a scenario's run.

use wheelman::Point;

use super::map::Map;
use super::page::{CHART_HEIGHT, MARGIN, PAGE_WIDTH, draw_charts, draw_legend};
use super::roads;
use super::routes::Routes;
use super::samples::{SAMPLES_IN_ALL, SAMPLES_OF_A_CAR, Sample};
use super::svg::{Frame, SERIES, Svg, label};
use crate::car_run::Presence;
use crate::scenario::Shape;
use crate::simulation::Simulation;

/// Gathers a run, in bounded memory, and draws it.
#[derive(Clone, Debug, Default)]
pub struct RunPlot {
    pub(super) tracks: Vec<Vec<Sample>>,
    /// How often every other sample has been dropped to make room.
    halvings: u32,
    routes: Routes,
}

impl RunPlot {
    /// A plot of nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Notes the cars. Call it at time 0 and after each step.
    pub fn record(&mut self, simulation: &Simulation) {
        let (cars, time) = (simulation.cars(), simulation.time() as f32);
        self.routes.record(simulation);
        let is_due = simulation.steps().trailing_zeros() >= self.halvings || simulation.is_over();
        self.tracks.resize(cars.len(), Vec::new());
        for (car, track) in cars.iter().zip(&mut self.tracks) {
            if car.presence == Presence::Leaving || (is_due && car.presence == Presence::Here) {
                let (state, controls) = (car.state(), car.controls());
                let (steer, pedal) = (controls.steer(), controls.throttle().abs() - controls.brake());
                track.push(Sample { time, at: state.position(), speed: state.speed(), steer, pedal });
            }
        }
        let room = (SAMPLES_IN_ALL / cars.len().max(1)).clamp(SAMPLES_OF_A_CAR[0], SAMPLES_OF_A_CAR[1]);
        if is_due && self.tracks.iter().any(|track| track.len() > room) {
            self.halvings += 1;
            for track in &mut self.tracks {
                let kept = track.iter().enumerate().filter(|(index, _)| index % 2 == 0 || index + 1 == track.len());
                *track = kept.map(|(_, sample)| *sample).collect();
            }
        }
    }

    /// The scene with the driven lines coloured by speed, then the first eight cars' speed, steering and pedals.
    pub fn to_svg(&self, simulation: &Simulation) -> String {
        let (scenario, cars, mut svg) = (simulation.scenario(), simulation.cars(), Svg::default());
        let samples = || self.tracks.iter().flatten();
        let top_speed = samples().map(|sample| sample.speed.abs()).fold(1.0, f32::max);
        let page = Frame { left: MARGIN, top: 60.0, width: PAGE_WIDTH - 2.0 * MARGIN, height: CHART_HEIGHT };

        svg.title([page.left, 40.0], &scenario.file.file_name().unwrap_or_default().to_string_lossy());
        let count = if cars.len() == 1 { "1 car".into() } else { format!("{} cars", cars.len()) };
        svg.note([page.right(), 40.0], &format!("{count}, {:.1} s", simulation.time()), "end");
        let map = Map::fitting(scenario.places().chain(samples().map(|sample| sample.at)), page);
        draw_map(&map, &mut svg, simulation, &self.tracks, &self.routes, top_speed);

        let entries = cars.iter().map(|car| {
            let when = car.finished_at().map(|time| format!(" at {time:.1} s")).unwrap_or_default();
            format!("{}: {}{when}", label(car.name()), car.status_word())
        });
        let top = draw_legend(&mut svg, page, map.frame.bottom(), entries);
        let bottom = draw_charts(&mut svg, Frame { top, ..page }, &self.tracks, simulation.time() as f32, top_speed);
        svg.finish(PAGE_WIDTH, bottom + MARGIN)
    }
}

fn draw_map(
    map: &Map,
    svg: &mut Svg,
    simulation: &Simulation,
    tracks: &[Vec<Sample>],
    routes: &Routes,
    top_speed: f32,
) {
    let scenario = simulation.scenario();
    map.begin(svg);
    for area in &scenario.areas {
        let outline = area.outline.iter().map(|&[x, z]| map.pixel(Point::new(x, 0.0, z)));
        svg.shape("polygon", outline, if area.cost > 1.0 { "fill='#e6d5b8'" } else { "fill='#d5e8d0'" });
    }
    scenario.paths().for_each(|path| map.draw_road(svg, path));
    let roads = simulation.fleet().roads();
    let (under_roads, others): (Vec<_>, Vec<_>) = (scenario.obstacles.iter())
        .partition(|obstacle| roads.is_some() && matches!(obstacle.shape, Shape::Mesh(_) | Shape::HeightField(_)));
    under_roads.iter().for_each(|obstacle| map.draw_obstacle(svg, obstacle, simulation.time()));
    roads.into_iter().for_each(|network| roads::draw(svg, map, network));
    others.iter().for_each(|obstacle| map.draw_obstacle(svg, obstacle, simulation.time()));
    scenario.paths().for_each(|path| map.draw_path(svg, path));
    routes.draw(svg, map, simulation);
    let width = if tracks.len() > SERIES.len() { 1.5 } else { 3.0 };
    tracks.iter().for_each(|track| map.draw_track(svg, track, top_speed, width));
    let cars = simulation.cars().iter().zip(&scenario.cars).enumerate();
    for (index, (car, entrant)) in cars.filter(|(_, (car, _))| car.appeared_at().is_some()) {
        let name = (tracks.len() <= SERIES.len()).then(|| car.name());
        car.trailer().into_iter().for_each(|trailer| map.draw_trailer(svg, index, trailer));
        map.draw_car(svg, index, entrant.at, (car.state(), &entrant.spec), name);
    }
    map.end(svg, top_speed);
}
