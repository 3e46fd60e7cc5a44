//! How far a car has got in a race.

use super::RacingLine;
use crate::geometry::{Vec2, Vec3, length, shifts};
use crate::path::Place;

/// A car that moves more than this many of the track's widths at once, or is as far off it, is looked for afresh.
const JUMP_WIDTHS: f32 = 1.5;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Odometer {
    /// Metres from the start, through all laps. It is negative on a grid behind the line.
    pub distance: f64,
    pub place: Place,
    pub at: Vec2,
}

impl Odometer {
    /// For a car that starts at `at`, within half a lap of the line. `facing` is zero if it is not known.
    pub fn new(racing: &RacingLine, at: Vec3, facing: Vec2) -> Self {
        let place = Self::find(racing, at, facing);
        Self { distance: f64::from(racing.line().between(0.0, place.along)), place, at: at.xy() }
    }

    /// For a car that is on the line, `distance` metres from the start.
    pub fn reading(racing: &RacingLine, distance: f64) -> Self {
        let (line, lap) = (racing.line(), f64::from(racing.line().length()));
        let along = (if line.is_loop() { distance.rem_euclid(lap) } else { distance.clamp(0.0, lap) }) as f32;
        let at = line.at(along).pose.at;
        Self { distance, place: line.project(at, along), at }
    }

    fn find(racing: &RacingLine, at: Vec3, facing: Vec2) -> Place {
        let (line, start) = (racing.line(), racing.station(0));
        // Half a width: enough to tell the branches of a crossing apart, and too little to mislead after a spin.
        line.project(at.xy(), line.nearest(at, facing, 0.5 * (start.left + start.right)).0)
    }

    pub fn advance(&mut self, racing: &RacingLine, at: Vec3, facing: Vec2) {
        let (line, station) = (racing.line(), &self.place.station);
        let (jump, moved) = (JUMP_WIDTHS * (station.left + station.right), at.xy() - self.at);
        let mut place = line.project(at.xy(), self.place.along + moved.dot(&station.pose.facing));
        if length(moved) > jump || place.offset.abs() > jump {
            place = Self::find(racing, at, facing);
        }
        // Whole laps are counted apart from the place, so that no error builds up.
        let (lap, along) = (f64::from(line.length()), f64::from(place.along));
        let laps = if line.is_loop() { ((self.distance - along) / lap).round() } else { 0.0 };
        *self = Self { distance: laps * lap + along, place, at: at.xy() };
    }
}

shifts!(Odometer: place; map at);
