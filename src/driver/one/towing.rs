//! What one driver tows.

use super::Driver;
use crate::error::{Error, Result};
use crate::geometry::{Pose, Up};
use crate::traffic::Actor;
use crate::vehicle::{Folds, MOST_TRAILERS, Trailer};

impl Driver {
    /// What it tows, nearest first, as it was last told.
    pub fn trailers(&self) -> &[Trailer] {
        &self.trailers
    }

    /// Tells it of its trailers for the coming tick: up to four, nearest first. A `Fleet` does this for you.
    ///
    /// It plans again when they are others than before. With more than one, it does not reverse.
    pub fn set_trailers(&mut self, trailers: &[Trailer]) -> Result<()> {
        if trailers.len() > MOST_TRAILERS {
            return Err(Error::invalid("trailers", format!("there may be {MOST_TRAILERS}, not {}", trailers.len())));
        }
        trailers.iter().try_for_each(|trailer| trailer.spec().checked().map(drop))?;
        if trailers.len() != self.trailers.len() {
            self.wake();
        }
        self.trailers.clear();
        self.trailers.extend_from_slice(trailers);
        Ok(())
    }

    /// Takes in how its trailers stand, and shows them to the others.
    pub(super) fn sense_trailers(&mut self, actor: &mut Actor, up: Up, step: f32) {
        let (mut folds, mut ahead) = (Folds::default(), self.motion.pose.facing);
        for (fold, trailer) in folds.iter_mut().zip(&self.trailers) {
            let facing = up.plan(trailer.state().forward()).xy().try_normalize(0.0);
            let facing = facing.filter(|facing| facing.x.is_finite()).unwrap_or(ahead);
            (*fold, ahead) = (Pose { facing, ..Pose::default() }.angle_to(ahead), facing);
        }
        if self.core.couple(self.trailers.iter().map(|trailer| *trailer.spec()), folds, &self.motion, step) {
            self.displace();
            self.avoider.look_again();
            self.mind.is_recoupled = true;
        }
        let (train, spec) = (&self.core.train, &self.core.spec);
        if train.is_empty() {
            actor.trajectory.towed.clear();
            return actor.tow = None;
        }
        let tail = (train.length() - spec.rear_overhang).max(0.0);
        actor.tow.get_or_insert_default().is_at(train.bodies(self.motion.pose, folds), tail);
        actor.drag(train, spec.axle_to_centre());
    }
}
