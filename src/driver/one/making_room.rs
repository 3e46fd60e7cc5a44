//! One driver's part in undoing a deadlock.

use super::Driver;
use crate::context::{Context, Status, World};
use crate::recover::{Reach, Retreat};
use crate::traffic::{Actor, DriverId};

impl Driver {
    /// Whether it stands only because its behaviour has nothing for it to do just now.
    pub(in crate::driver) fn is_idle(&self) -> bool {
        self.status == Status::Waiting && self.intent.is_none()
    }

    /// Its cheapest move out of `other`'s way, if that costs less than `to_beat`. `others` will not move for it.
    pub(in crate::driver) fn offer_retreat(
        &mut self,
        world: &World,
        other: &Actor,
        others: &[usize],
        reach: Reach,
        to_beat: f32,
    ) -> Option<Retreat> {
        if !self.avoider.settings.recovery || self.slowed_to() == 0.0 {
            return None;
        }
        let mut context =
            Context { world, core: &self.core, state: &self.state, motion: &self.motion, mind: &mut self.mind };
        let reluctance = self.recovery.reluctance(&context);
        let course = self.intent.as_ref().and_then(|intent| intent.course.as_ref());
        let retreat = Retreat::find(&mut context, course, other, others, reach, to_beat - reluctance)?;
        Some(Retreat { cost: retreat.cost + reluctance, ..retreat })
    }

    pub(in crate::driver) fn make_room(&mut self, retreat: Retreat, other: DriverId, time: f64) {
        self.recovery.make_room(retreat, time);
        self.avoider.yield_to(other);
        self.wake();
    }
}
