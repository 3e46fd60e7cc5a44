//! Figures in the plan frame, sent to a sink in world coordinates.

use std::f32::consts::TAU;

use super::{Line, LineKind, LineSink};
use crate::geometry::{Rect, Up, Vec3, unit};

/// Lines are drawn this many metres above what they describe.
const LIFT: f32 = 0.1;
const RING_SIDES: usize = 16;

pub(super) type Ink = (LineKind, [f32; 4]);

pub(super) struct Pen<'a> {
    sink: &'a mut dyn LineSink,
    pub up: Up,
}

impl<'a> Pen<'a> {
    pub fn new(sink: &'a mut dyn LineSink, up: Up) -> Self {
        Self { sink, up }
    }

    pub fn line(&mut self, from: Vec3, to: Vec3, (kind, color): Ink) {
        // Renderers take badly to NaNs, and some to lines of no length.
        if from != to && from.iter().chain(&to).all(|coordinate| coordinate.is_finite()) {
            let [start, end] = [from, to].map(|at| self.up.point(at.xy(), at.z + LIFT));
            self.sink.line(Line { start, end, color, kind });
        }
    }

    pub fn strip(&mut self, points: impl IntoIterator<Item = Vec3>, ink: Ink) {
        points.into_iter().reduce(|from, to| {
            self.line(from, to, ink);
            to
        });
    }

    pub fn ring(&mut self, centre: Vec3, radius: f32, ink: Ink) {
        let corner = |index| centre + radius * unit(TAU * index as f32 / RING_SIDES as f32).push(0.0);
        self.strip((0..=RING_SIDES).map(corner), ink);
    }

    pub fn rectangle(&mut self, rect: &Rect, height: f32, ink: Ink) {
        let corners = rect.corners();
        self.strip(corners.iter().chain(&corners[..1]).map(|corner| corner.push(height)), ink);
    }
}
