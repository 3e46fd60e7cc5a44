//! One driver's siren: the switch, and the way that it asks the others to clear.

use super::Driver;
use crate::control::{Aim, Course};
use crate::geometry::{Pose, Up};
use crate::traffic::Actor;

/// A siren is heard this many seconds along its way, as if a sedan did at least this many m/s.
const EARSHOT_SECONDS: f32 = 6.0;
const LEAST_SPEED: f32 = 10.0;
/// It is no longer heeded once a sedan has done less than this many m/s for this many seconds.
const HALTED_SPEED: f32 = 1.0;
const HALTED_SECONDS: f32 = 4.0;
/// Its way runs on for this many lengths past where it means to stop.
const OVERRUN_LENGTHS: f32 = 1.0;

impl Driver {
    /// Whether its siren is on; it is off at first.
    pub fn siren(&self) -> bool {
        self.avoider.has_siren
    }

    /// Turns the [`siren`](Self::siren) on or off, whatever its orders, and also for a car in a player's hands.
    ///
    /// Drivers near its way pull over or wait at crossings, and go on when it has passed, is turned off or has stood
    /// for a few seconds. See [`Avoidance::heeds_sirens`](crate::Avoidance::heeds_sirens) for those that do not.
    pub fn set_siren(&mut self, is_on: bool) {
        if std::mem::replace(&mut self.avoider.has_siren, is_on) != is_on {
            self.wake();
        }
    }

    /// Shows the others its siren, or that it has none.
    pub(super) fn sound_siren(&self, actor: &mut Actor, up: Up, step: f32) {
        let Some(mut siren) = self.siren().then(|| actor.siren.take().unwrap_or_default()) else {
            return actor.siren = None;
        };
        let (spec, scale) = (&self.core.spec, self.core.ability.speed_scale);
        siren.halted = if actor.speed < HALTED_SPEED * scale { siren.halted + step } else { 0.0 };
        let intent = self.intent.as_ref().filter(|_| self.manual.is_none());
        // A pursuer's intent names no quarry while it is on a route.
        let pursued = actor.call.as_ref().filter(|call| call.place.is_none()).and_then(|call| call.subject);
        siren.quarry = intent.and_then(|intent| intent.quarry).or(pursued);
        siren.leeway = if self.avoider.settings.swerving || self.manual.is_some() { f32::INFINITY } else { 0.0 };
        let earshot = EARSHOT_SECONDS * actor.speed.max(LEAST_SPEED * scale);
        let end = intent.map_or(f32::INFINITY, |intent| intent.stop.max(0.0)) + OVERRUN_LENGTHS * spec.length;
        let (centre, height) = (actor.body.centre, actor.low);
        match intent.map(|intent| (intent, &intent.course)) {
            _ if siren.halted > HALTED_SECONDS => siren.hush(),
            Some((_, Some(Course { line, place }))) => {
                let far_side = -actor.side * 0.5 * f32::MAX;
                siren.leeway = siren.leeway.min(Aim::offset_within_edges(line, place, far_side, 0.0, spec.width).abs());
                siren.lay(earshot, end, |distance| {
                    let station = line.at(place.along + spec.axle_to_centre() + distance);
                    station.pose.at.push(station.height + height - place.station.height)
                });
            }
            Some((intent, None)) => {
                let towards = up.plan(intent.aim.coords).xy() - self.motion.pose.at;
                let way = Pose { facing: towards.try_normalize(0.0).unwrap_or(centre.facing), ..centre };
                let climb = self.motion.climb * way.facing.dot(&centre.facing);
                siren.lay(earshot, end, |distance| way.offset(distance, 0.0).push(height + climb * distance));
            }
            None if self.manual.is_some() => {
                // A player's way is known only by how the car is moving.
                let (way, known) = (&actor.trajectory, actor.trajectory.last().distance);
                let climb = self.motion.climb * way.steps[0].pose.facing.dot(&centre.facing);
                siren.lay(earshot, end, |distance| {
                    let at = way.pose_at(distance).offset((distance - known).max(0.0), 0.0);
                    at.push(height + climb * distance)
                });
            }
            None => siren.hush(),
        }
        actor.siren = Some(siren);
    }
}
