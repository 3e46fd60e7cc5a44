//! The speed that a car is allowed.

use super::{Aim, Bound, Core, Course, Intent, Pace, Restraint};
use crate::path::{Line, Station};
use crate::vehicle::Motion;

/// The line's speed is read this many seconds ahead, which is about how late the pedals of any car act.
const PEDAL_LEAD: f32 = 0.02;
/// A car moves only if a step takes it this many units in the last place of its position, as engines split their steps.
const LEAST_STRIDE: f32 = 3.0;
/// It creeps at up to this many m/s for that, until a sedan is within this many metres of its stop.
const FASTEST_CREEP: f32 = 2.0;
const NEAR_ENOUGH: f32 = 0.05;

impl Core {
    /// The speed that a line allows this driver at `along`, on a parallel `stretch` times as long.
    #[inline]
    pub fn pace_on(&self, line: &Line, along: f32, stretch: f32) -> Pace {
        let planned = |share: f32| {
            let (speed, acceleration) = line.speed_at(along, share);
            Pace { speed, acceleration }
        };
        let Some(own) = self.outlook.pace(line, along) else { return planned(self.ability.share_of(line, stretch)) };
        let share = self.tuning.effort_in(&self.spec) * self.ability.boost * stretch.min(1.0).sqrt();
        let own = Pace { speed: share * own.speed, acceleration: share * share * own.acceleration };
        let most = planned(if line.is_paced { self.ability.share_of(line, stretch) } else { f32::MAX });
        if own.speed < most.speed { own } else { most }
    }

    /// The same where the station at `along` is at hand.
    #[inline]
    pub fn speed_at(&self, line: &Line, (along, station): (f32, &Station), stretch: f32) -> f32 {
        match self.outlook.pace(line, along) {
            None => (station.speed * self.ability.share_of(line, stretch)).min(station.limit),
            Some(_) => self.pace_on(line, along, stretch).speed,
        }
    }

    /// The speed at which the turn that `aim` asks for can be made.
    #[inline]
    pub fn speed_for(&self, aim: &Aim, gear: f32) -> f32 {
        let demand = self.ability.demand(aim, gear);
        let by_grip = (self.ability.cornering / demand).sqrt().min(self.towing_speed(gear));
        by_grip.min(self.model().fastest_within_lock(demand.min(aim.curvature_wanted().abs())))
    }

    /// The `pace` for a `stop`, unless it is so slow that it would be lost in rounding this far from the origin.
    #[inline]
    pub(super) fn creeping(&self, pace: Pace, stop: f32, motion: &Motion, step: f32) -> Pace {
        let far = motion.centre.xy().amax();
        let least = (LEAST_STRIDE * (far.next_up() - far) / step).min(FASTEST_CREEP);
        if pace.speed >= least {
            return pace;
        }
        Pace::steady(if stop > NEAR_ENOUGH * self.ability.scale.min(1.0) { least } else { 0.0 })
    }

    /// The least of all that limits its speed, and which that is.
    pub(super) fn allowed(&self, intent: &Intent, restraint: &Restraint, aim: &Aim, speed: f32) -> (Pace, Bound) {
        let ability = &self.ability;
        let mut least = (Pace { speed: ability.cruise(intent), acceleration: intent.acceleration }, Bound::Cruise);
        let mut bound = |pace: Pace, by: Bound| {
            if pace.speed < least.0.speed {
                least = (pace, by);
            }
        };
        if let Some(Course { line, place }) = &intent.course {
            let pace = self.pace_on(line, place.along + speed * (PEDAL_LEAD + ability.pedal_lag), aim.stretch);
            let posted = place.station.limit < place.station.speed;
            bound(pace, if posted { Bound::Posted } else { Bound::Bend });
        }
        bound(Pace::steady(self.speed_for(aim, intent.gear())), Bound::Turn);
        bound(ability.stopping(intent.stop, intent.gear()), Bound::Stop);
        bound(self.ground, Bound::Ground);
        bound(restraint.pace, Bound::Restraint);
        // A car that cannot keep to its restraint must brake as for that, whatever asks for less speed still.
        if !restraint.spares_grip && speed > restraint.pace.speed + self.tuning.speed_band {
            least.1 = Bound::Restraint;
        }
        least
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::VehicleSpec;

    #[test]
    fn a_restraint_that_is_overrun_is_braked_for_even_if_the_intent_is_slower_still() {
        let (core, intent) = (Core::new(VehicleSpec::sedan()), Intent::towards([100.0, 0.0, 0.0], 2.0));
        let aim = Aim::at_bearing(&core.ability, 0.0, 20.0);
        let bound = |most: f32| {
            let pace = Pace::steady(most);
            let restraint = Restraint { swerve: None, pace, spares_grip: false, holds_line: false, has_room: false };
            core.allowed(&intent, &restraint, &aim, 20.0).1
        };
        assert_eq!([bound(10.0), bound(25.0)], [Bound::Restraint, Bound::Cruise]);
    }
}
