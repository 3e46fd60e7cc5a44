//! What a car with its siren on tells the others: the way that it wants cleared.

use super::{Actor, Traffic};
use crate::control::Quarry;
use crate::geometry::{Area, Pose, Vec2, Vec3, Wall, length};

/// The way is kept as this many chords.
const CHORDS: usize = 32;
/// The way runs on for this many times as far as it is heard, so that a siren that slows does not lose its listeners.
const CARRY: f32 = 1.4;

/// It is made afresh on every tick, so it needs no shifting with the origin.
#[derive(Clone, Debug, Default)]
pub(crate) struct Siren {
    /// On the ground, from the car's centre on. There are none while nobody need make way.
    points: Vec<Vec3>,
    area: Area,
    /// The metres of the way on which drivers begin to make way.
    pub earshot: f32,
    /// How far it can leave that way to pass somebody, in metres.
    pub leeway: f32,
    pub quarry: Option<Quarry>,
    /// Seconds for which it has hardly moved.
    pub halted: f32,
}

/// The place on a siren's way that is nearest to some point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Abreast {
    pub pose: Pose,
    /// Metres ahead of the siren's centre; negative behind it.
    pub along: f32,
    /// Metres from the point.
    pub apart: f32,
}

impl Siren {
    /// Asks for `earshot` metres of a way that ends after `end`, and whose points `at` gives by distance.
    pub fn lay(&mut self, earshot: f32, end: f32, at: impl Fn(f32) -> Vec3) {
        let spacing = (CARRY * earshot).min(end) / CHORDS as f32;
        self.points.clear();
        self.points.extend((0..=CHORDS).map(|index| at(index as f32 * spacing)));
        (self.earshot, self.area) = (earshot, Area::around(self.points.iter().map(|point| point.xy())));
    }

    pub fn hush(&mut self) {
        self.points.clear();
    }

    /// Whether any of its way may be within `range` metres of `at`.
    pub fn is_near(&self, at: Vec2, range: f32) -> bool {
        !self.points.is_empty() && self.area.overlaps(&Area::around([at]).grown(range))
    }

    /// The nearest place to `point` among those within `headroom` metres of its height.
    pub fn abreast_of(&self, point: Vec3, headroom: f32) -> Option<Abreast> {
        let (mut nearest, mut start) = (None::<Abreast>, 0.0);
        for pair in self.points.windows(2) {
            let chord = Wall { a: pair[0].xy(), b: pair[1].xy(), radius: 0.0 };
            let (span, at) = (length(chord.b - chord.a), chord.nearest(point.xy()));
            let apart = length(point.xy() - at);
            let is_level = (point.z - 0.5 * (pair[0].z + pair[1].z)).abs() < headroom + (pair[1].z - pair[0].z).abs();
            if span > 0.0 && is_level && nearest.is_none_or(|nearest| apart < nearest.apart) {
                let pose = Pose { at, facing: (chord.b - chord.a) / span };
                nearest = Some(Abreast { pose, along: start + (point.xy() - chord.a).dot(&pose.facing), apart });
            }
            start += span;
        }
        nearest
    }
}

impl Traffic {
    /// The cars that have their sirens on.
    pub fn sirens(&self) -> impl Iterator<Item = (&Actor, &Siren)> {
        self.sirens.iter().filter_map(|&slot| Some((&self.actors[slot], self.actors[slot].siren.as_deref()?)))
    }
}
