//! Finds the stretches of a line that are too narrow for two cars.

use std::sync::Arc;

use crate::context::Context;
use crate::geometry::{Area, Vec3};
use crate::path::{Line, Station};
use crate::scene::Survey;

/// Two cars can pass where there are this many widths between the walls.
const PASSING_WIDTHS: f32 = 3.4;
/// The line is read in steps of half a length, this many at a time.
const STEPS: usize = 16;
/// Passages that are less than this many lengths apart are one, since nobody could wait between them.
const PASSING_PLACE_LENGTHS: f32 = 5.0;
/// A car has left a passage this many lengths after its end, where it is clear of those who wait.
const CLEARING_LENGTHS: f32 = 2.5;
/// A passage is followed for at most this many lengths ahead of the car.
const LONGEST_LENGTHS: f32 = 100.0;

/// A line that is read bit by bit, as the car comes to it.
#[derive(Clone, Debug)]
pub(super) struct Narrows {
    pub line: Arc<Line>,
    /// How far along it the car is. It does not wrap on a loop.
    pub along: f32,
    read_to: f32,
    /// It has not yet read as far as the car can see.
    reading: bool,
    /// Nothing has been read yet.
    fresh: bool,
    /// From where to where the next passage runs.
    pub next: Option<(f32, f32)>,
}

impl Narrows {
    pub fn new(line: Arc<Line>, along: f32) -> Self {
        Self { line, along, read_to: along, reading: true, fresh: true, next: None }
    }

    pub fn is_reading(&self) -> bool {
        self.reading
    }

    /// Reads one more stretch, if the car can see `ahead` metres and stops after `stop`.
    pub fn read(&mut self, context: &Context, ahead: f32, stop: f32) {
        let spec = context.spec();
        if self.next.is_some_and(|(_, end)| self.along > end + CLEARING_LENGTHS * spec.length) {
            self.next = None;
        }

        let gap = PASSING_PLACE_LENGTHS * spec.length;
        let wanted = self
            .next
            .map_or(self.along + ahead, |(_, end)| (end + gap).min(self.along + LONGEST_LENGTHS * spec.length));
        let end = self.along + stop + spec.length;
        self.reading = self.read_to < wanted.min(end);
        if !self.reading {
            return;
        }
        let step = 0.5 * spec.length;
        let stations: [Station; STEPS] = std::array::from_fn(|index| self.line.at(self.read_to + index as f32 * step));
        let ground: [Vec3; STEPS] = stations.map(|station| station.pose.at.push(station.height));
        let enough = PASSING_WIDTHS * spec.width;
        let area = Area::around(ground.map(|at| at.xy())).grown(enough);
        let seen = Survey::glimpse_along(&context.prober(), area, &ground);
        for station in stations {
            let (mut left, mut right) = (station.left, station.right);
            for wall in seen.walls() {
                let local = station.pose.local(wall.nearest(station.pose.at));
                if local.x.abs() <= step + wall.radius {
                    let side = if local.y > 0.0 { &mut left } else { &mut right };
                    *side = side.min(local.norm() - wall.radius);
                }
            }
            let is_narrow = left + right < enough;
            if std::mem::take(&mut self.fresh) && is_narrow && self.along - self.read_to < LONGEST_LENGTHS * spec.length
            {
                // It starts inside a passage, whose mouth is somewhere behind.
                (self.fresh, self.read_to) = (true, self.read_to - STEPS as f32 * step);
                return;
            }
            if is_narrow && self.read_to < end {
                match &mut self.next {
                    Some((_, last)) if self.read_to - *last > gap => return,
                    Some((_, last)) => *last = self.read_to,
                    None => self.next = Some((self.read_to - step, self.read_to)),
                }
            }
            self.read_to += step;
        }
    }
}
