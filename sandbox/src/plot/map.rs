//! The scene from above, with the driven lines coloured by speed.

use wheelman::{Path, PathShape, Point, Trailer, Vector, VehicleSpec, VehicleState};

use super::chart::{round_step, ticks};
use super::samples::Sample;
use super::svg::{Frame, INK, Pixel, SERIES, Svg, label};
use crate::scenario::{Obstacle, Shape};

/// In pixels.
const PADDING: f32 = 40.0;
const HEIGHTS: [f32; 2] = [220.0, 760.0];
/// The smallest stretch of the world that is shown, in metres.
const MIN_SPAN: f32 = 10.0;
/// Viridis, from slow to fast.
const SPEED_COLOURS: [[f32; 3]; 5] =
    [[68.0, 1.0, 84.0], [59.0, 82.0, 139.0], [33.0, 145.0, 140.0], [94.0, 201.0, 98.0], [240.0, 215.0, 30.0]];
const SPEED_BANDS: usize = 32;
const MAX_DRAWN_TRIANGLES: usize = 100_000;

pub(super) struct Map {
    pub frame: Frame,
    centre: Point,
    pixels_per_metre: f32,
}

impl Map {
    /// A map as wide as `frame`, and as tall as its places need.
    pub fn fitting(places: impl Iterator<Item = Point>, frame: Frame) -> Self {
        let spans = places.filter(|place| place.iter().all(|value| value.is_finite())).map(|place| (place, place));
        let (low, high) = spans.reduce(|all, one| (all.0.inf(&one.0), all.1.sup(&one.1))).unwrap_or_default();
        let size = (high - low).map(|span| span.max(MIN_SPAN));
        let pixels_per_metre = ((frame.width - 2.0 * PADDING) / size.x).min((HEIGHTS[1] - 2.0 * PADDING) / size.z);
        let height = (size.z * pixels_per_metre + 2.0 * PADDING).max(HEIGHTS[0]);
        Self { frame: Frame { height, ..frame }, centre: low + 0.5 * (high - low), pixels_per_metre }
    }

    /// Seen from above, +X is to the right and +Z down the page.
    pub fn pixel(&self, place: Point) -> Pixel {
        let (offset, frame) = ((place - self.centre) * self.pixels_per_metre, self.frame);
        [frame.left + 0.5 * frame.width + offset.x, frame.top + 0.5 * frame.height + offset.z]
    }

    pub fn pixels(&self, metres: f32) -> f32 {
        metres * self.pixels_per_metre
    }

    /// The empty map, to which all is clipped until the [`end`](Self::end).
    pub fn begin(&self, svg: &mut Svg) {
        svg.add(format_args!("<clipPath id='map'>"));
        svg.rect(self.frame, "rx='8'");
        svg.add(format_args!("</clipPath><g clip-path='url(#map)'>\n"));
        svg.rect(self.frame, "fill='#f3f5f1'");
    }

    pub fn end(&self, svg: &mut Svg, top_speed: f32) {
        svg.add(format_args!("</g>\n"));
        self.draw_scales(svg, top_speed);
    }

    pub fn draw_path(&self, svg: &mut Svg, path: &Path) {
        let closing = path.waypoints().first().filter(|_| path.shape() == PathShape::Loop);
        let points = path.waypoints().iter().chain(closing).map(|point| self.pixel(point.position()));
        svg.shape("polyline", points, "fill='none' stroke='#8793a0' stroke-dasharray='4 5'");
    }

    /// The ground between a path's edges.
    pub fn draw_road(&self, svg: &mut Svg, path: &Path) {
        let points = path.waypoints();
        let stretches = points.len() - usize::from(path.shape() != PathShape::Loop);
        let mut last: Option<[Point; 2]> = None;
        let mut first = None;
        svg.add(format_args!("<g fill='#dcdfe3' stroke='#dcdfe3' stroke-width='0.6'>\n"));
        for (from, to) in points.iter().zip(points.iter().cycle().skip(1)).take(stretches) {
            let left = Vector::y().cross(&(to.position() - from.position())).try_normalize(f32::EPSILON);
            let Some(left) = left else { continue };
            let across = |point: &wheelman::Waypoint| {
                point.edges().map(|edges| [point.position() + left * edges.0, point.position() - left * edges.1])
            };
            let (start, end) = (across(from), across(to));
            if let (Some(start), Some(end)) = (start, end) {
                // Starting from the last stretch's end fills the wedge outside a bend.
                last.into_iter().for_each(|last| self.draw_between(svg, last, start));
                self.draw_between(svg, start, end);
            }
            (first, last) = (first.or(start), end);
        }
        if let (Some(last), Some(first), PathShape::Loop) = (last, first, path.shape()) {
            self.draw_between(svg, last, first);
        }
        svg.add(format_args!("</g>\n"));
    }

    fn draw_between(&self, svg: &mut Svg, from: [Point; 2], to: [Point; 2]) {
        svg.shape("polygon", [from[0], to[0], to[1], from[1]].map(|corner| self.pixel(corner)), "");
    }

    /// Where it is at the end of the run. One that is not there throughout, or not solid, is faint.
    pub fn draw_obstacle(&self, svg: &mut Svg, obstacle: &Obstacle, time: f64) {
        let shift = obstacle.velocity.unwrap_or_default() * time as f32;
        let corners = obstacle.shape.corners();
        let triangles = match &obstacle.shape {
            Shape::Mesh(mesh) => Some(mesh.triangles.clone()),
            Shape::HeightField(field) => Some(field.mesh().triangles),
            _ => None,
        };
        if let Some(triangles) = triangles {
            let (low, high) =
                corners.iter().fold((f32::MAX, f32::MIN), |(low, high), at| (low.min(at.y), high.max(at.y)));
            let mut faces: Vec<[Point; 3]> =
                triangles.iter().take(MAX_DRAWN_TRIANGLES).map(|face| face.map(|at| corners[at as usize])).collect();
            let level = |face: &[Point; 3]| face.iter().map(|corner| corner.y).sum::<f32>() / 3.0;
            faces.sort_by(|a, b| level(a).total_cmp(&level(b)));
            for face in faces {
                // Higher is darker.
                let grey = (218.0 - 60.0 * (level(&face) - low) / (high - low).max(1.0)) as u8;
                let colour = format!("#{grey:02x}{grey:02x}{:02x}", grey.saturating_add(6));
                let style = format!("fill='{colour}' stroke='{colour}' stroke-width='0.6'");
                svg.shape("polygon", face.map(|corner| self.pixel(corner + shift)), &style);
            }
            return;
        }
        let faint = "fill='#7b8794' fill-opacity='0.2' stroke='#7b8794' stroke-dasharray='3 3'";
        if obstacle.velocity.is_some() {
            let middle = Point::from(corners.iter().map(|at| at.coords).sum::<Vector>() / corners.len() as f32);
            svg.shape("polygon", corners.iter().map(|&corner| self.pixel(corner)), faint);
            svg.shape("polyline", [middle, middle + shift].map(|at| self.pixel(at)), faint);
        }
        let is_faint = obstacle.sensor || obstacle.appears > 0.0 || obstacle.vanishes <= time;
        let style = if is_faint { faint } else { "fill='#7b8794' stroke='#616e7c'" };
        svg.shape("polygon", corners.iter().map(|&corner| self.pixel(corner + shift)), style);
    }

    pub fn draw_track(&self, svg: &mut Svg, track: &[Sample], top_speed: f32, width: f32) {
        let band =
            |sample: &Sample| ((sample.speed.abs() / top_speed * SPEED_BANDS as f32) as usize).min(SPEED_BANDS - 1);
        let mut joint = None;
        for run in track.chunk_by(|a, b| band(a) == band(b)) {
            let points = joint.into_iter().chain(run).map(|sample| self.pixel(sample.at));
            svg.line(points, &speed_colour(band(&run[0])), width);
            joint = run.last();
        }
    }

    pub fn draw_trailer(&self, svg: &mut Svg, index: usize, trailer: &Trailer) {
        let (colour, state, spec) = (SERIES.get(index).unwrap_or(&INK), trailer.state(), trailer.spec());
        let (nose, side) =
            (state.forward() * 0.5 * spec.length(), state.roof().cross(&state.forward()) * 0.5 * spec.width());
        let corners =
            [nose + side, side - nose, -nose - side, nose - side].map(|way| self.pixel(state.position() + way));
        svg.shape("polygon", corners, &format!("fill='{colour}' fill-opacity='0.6' stroke='white' stroke-width='0.6'"));
    }

    /// A ring where the car began, and its footprint where it ended.
    pub fn draw_car(
        &self,
        svg: &mut Svg,
        index: usize,
        start: Point,
        (state, spec): (&VehicleState, &VehicleSpec),
        name: Option<&str>,
    ) {
        let colour = SERIES.get(index).unwrap_or(&INK);
        let (at, nose) = (state.position(), state.forward() * 0.5 * spec.length());
        let side = state.roof().cross(&state.forward()) * 0.5 * spec.width();
        let outline = [(1.0, 0.0), (0.7, 1.0), (-1.0, 1.0), (-1.0, -1.0), (0.7, -1.0)];
        if index < SERIES.len() {
            svg.dot(self.pixel(start), 4.0, &format!("fill='white' stroke='{colour}' stroke-width='2'"));
        }
        let corners = outline.map(|(along, across)| self.pixel(at + nose * along + side * across));
        svg.shape("polygon", corners, &format!("fill='{colour}' stroke='white' stroke-width='0.6'"));
        if let Some(name) = name {
            let [x, y] = self.pixel(at);
            let at = [x, y - 8.0 - (nose.z.abs() + side.z.abs()) * self.pixels_per_metre];
            for paint in ["fill='white' stroke='white' stroke-width='3'", &format!("fill='{colour}'")] {
                svg.text(at, &label(name), &format!("{paint} font-weight='600' text-anchor='middle'"));
            }
        }
    }

    /// The distance bar and the speed colours, under the map.
    fn draw_scales(&self, svg: &mut Svg, top_speed: f32) {
        let (left, top) = (self.frame.left, self.frame.bottom() + 12.0);
        let metres = round_step(60.0 / self.pixels_per_metre);
        let right = left + metres * self.pixels_per_metre;
        svg.line([[left, top + 2.0], [left, top + 8.0], [right, top + 8.0], [right, top + 2.0]], INK, 1.2);
        svg.note([right + 8.0, top + 10.0], &format!("{metres} m. +X is to the right, and +Z down the page."), "start");

        let (width, band_width) = (8.0 * SPEED_BANDS as f32, 8.0);
        let left = self.frame.right() - width;
        for band in 0..SPEED_BANDS {
            let cell = Frame { left: left + band_width * band as f32, top, width: band_width, height: 10.0 };
            svg.rect(cell, &format!("fill='{}'", speed_colour(band)));
        }
        svg.note([left - 10.0, top + 10.0], "Speed, m/s", "end");
        for (speed, text) in ticks([0.0, top_speed], 6.0) {
            svg.note([left + width * speed / top_speed, top + 25.0], &text, "middle");
        }
    }
}

fn speed_colour(band: usize) -> String {
    let place = (band as f32 + 0.5) / SPEED_BANDS as f32 * (SPEED_COLOURS.len() - 1) as f32;
    let (from, to) = (SPEED_COLOURS[place as usize], SPEED_COLOURS[place as usize + 1]);
    let [red, green, blue] = [0, 1, 2].map(|part| (from[part] + (to[part] - from[part]) * place.fract()) as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}
