//! Trailers in traffic. Each is shown as one more car of its tug's driver, so that every rule holds for it too.

use super::{Actor, Traffic, Trajectory};
use crate::geometry::{Pose, Rect, shifts};
use crate::vehicle::{Folds, Train};

/// What an actor tows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tow {
    /// The trailers' footprints.
    pub bodies: Vec<Rect>,
    /// The metres by which they lengthen it.
    pub tail: f32,
    /// The index of the first one's actor.
    pub(super) first: usize,
}

shifts!(Tow: bodies);

impl Tow {
    pub fn is_at(&mut self, bodies: impl Iterator<Item = Rect>, tail: f32) {
        self.bodies.clear();
        self.bodies.extend(bodies);
        self.tail = tail;
    }
}

impl Trajectory {
    /// The way itself, and those of its trailers.
    pub fn units(&self) -> impl Iterator<Item = &Self> + Clone {
        std::iter::once(self).chain(&self.towed)
    }

    /// Gives it the ways of trailers that have these `folds` at each of its steps. The tug's centre is `lead` metres
    /// ahead of its rear axle, and it moves in `gear`.
    pub fn tow(&mut self, train: &Train, (lead, gear): (f32, f32), folds: impl Iterator<Item = Folds>) {
        self.towed.clear();
        self.towed.resize(train.specs.len(), Self { stops: self.stops, ..Self::default() });
        let in_gear = |pose: Pose| Pose { facing: pose.facing * gear, ..pose };
        for (step, folds) in self.steps.iter().zip(folds) {
            let centre = in_gear(step.pose);
            let bodies = train.bodies(Pose { at: centre.offset(-lead, 0.0), ..centre }, folds);
            for (way, body) in self.towed.iter_mut().zip(bodies) {
                way.half = body.half;
                way.push(in_gear(body.centre), step.distance, step.time, step.height);
            }
        }
        self.towed.iter_mut().for_each(Self::seal);
    }
}

impl Actor {
    pub fn tail(&self) -> f32 {
        self.tow.as_ref().map_or(0.0, |tow| tow.tail)
    }

    /// Drags its trailers along a trajectory that was not rolled out with them.
    pub fn drag(&mut self, train: &Train, lead: f32) {
        let (steps, mut folds) = (&self.trajectory.steps, train.folds);
        let Some(first) = steps.first().filter(|_| self.trajectory.towed.len() != train.specs.len()) else { return };
        let gear = 1.0_f32.copysign(first.pose.facing.dot(&self.body.centre.facing));
        let later = steps.windows(2).map(|pair| {
            // Nobody knows how a player will back a trailer.
            if gear > 0.0 {
                folds = train.rolled(
                    folds,
                    pair[1].distance - pair[0].distance,
                    pair[0].pose.angle_to(pair[1].pose.facing),
                );
            }
            folds
        });
        let all: Vec<Folds> = std::iter::once(train.folds).chain(later).collect();
        self.trajectory.tow(train, (lead, gear), all.into_iter());
    }

    /// Its trailer with this `index`, as an actor that uses the buffer of `trajectory`.
    fn trailer(&self, index: usize, body: Rect, mut trajectory: Trajectory) -> Self {
        match self.trajectory.towed.get(index) {
            Some(way) => trajectory.copy_from(way),
            None => trajectory.stand(&body, self.low),
        }
        Self {
            body,
            trajectory,
            velocity: body.centre.facing * self.velocity.dot(&self.body.centre.facing),
            is_towed: true,
            head: Default::default(),
            exempt: self.exempt.clone(),
            lane: Default::default(),
            destination: None,
            tow: None,
            racer: None,
            call: None,
            siren: None,
            #[cfg(feature = "roads")]
            road: None,
            ..*self
        }
    }
}

impl Traffic {
    /// The actors of the trailers of the one in `slot`.
    pub(super) fn trailers_of(&self, slot: usize) -> std::ops::Range<usize> {
        self.actors[slot].tow.as_ref().map_or(0..0, |tow| tow.first..tow.first + tow.bodies.len())
    }

    /// Brings those up to date.
    pub(super) fn show_trailers(&mut self, slot: usize) {
        for (index, place) in self.trailers_of(slot).enumerate() {
            let (buffer, tug) = (std::mem::take(&mut self.actors[place].trajectory), &self.actors[slot]);
            let body = tug.tow.as_ref().map_or(tug.body, |tow| tow.bodies[index]);
            self.actors[place] = tug.trailer(index, body, buffer);
        }
    }
}
