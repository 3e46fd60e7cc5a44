//! The other cars on the track, in the track's terms.

use super::stint::Whereabouts;
use crate::geometry::{Maths, length};
use crate::traffic::{Actor, Announcement, Role};

/// Cars are noticed within this many seconds at the racing line's speed, or more if it could not stop in that, and at
/// least this many lengths.
const NOTICE_SECONDS: f32 = 4.0;
const NOTICE_LENGTHS: f32 = 12.0;
/// A car is racing if it is faster than this many m/s, for a sedan, and points and moves along the track within this cosine.
const RACING_SPEED: f32 = 1.5;
const RACING_ALIGNMENT: f32 = 0.8;

#[derive(Clone, Copy)]
pub(crate) struct Rival<'a> {
    pub actor: &'a Actor,
    /// From our centre to its, along the track, in metres.
    pub ahead: f32,
    /// From bumper to bumper; negative when it is alongside.
    pub gap: f32,
    /// To the left of the racing line.
    pub offset: f32,
    /// The offset at which the two cars would touch.
    pub breadth: f32,
    /// Along the track.
    pub speed: f32,
    /// Across the racing line, to the left.
    pub drift: f32,
    /// From centre to centre when the two touch end to end.
    pub lengths: f32,
    /// It is going along the track, so that racecraft can tell where it will be. The rest are left to avoidance.
    pub is_racing: bool,
}

impl<'a> Rival<'a> {
    /// What it has said that it will do, if it is a racer that is doing so.
    pub fn word(&self) -> Option<&'a Announcement> {
        self.actor.racer.as_deref().filter(|_| self.actor.role == Role::Cooperating && !self.actor.is_swerving)
    }

    /// The seconds until the two overlap, if we keep `speed`.
    pub fn meets_in(&self, speed: f32) -> f32 {
        self.gap.max(0.0) / ((speed - self.speed) * self.ahead.signum()).max(f32::MIN_POSITIVE)
    }
}

/// The cars that are near along the track, nearest first. It takes nothing but what can be seen of them.
pub(crate) fn around<'a>(car: Whereabouts<'a>) -> Vec<Rival<'a>> {
    let (context, line, here) = (car.context, car.racing.line(), &car.odometer.place);
    let (spec, at) = (context.spec(), context.motion.centre.xy());
    let seconds = NOTICE_SECONDS.max(0.25 * NOTICE_SECONDS + 0.5 * car.speed() / context.core.ability.braking);
    let range = (seconds * car.racing.speed_at(here.along).max(car.speed())).max(NOTICE_LENGTHS * spec.length);
    let mut rivals = Vec::new();
    context.world.traffic.near(context.actor(), at, range, |actor| {
        if actor.driver == Some(context.id()) || actor.role == Role::Absent {
            return;
        }
        let (there, away) = (actor.body.centre.at, length(actor.body.centre.at - at));
        let [before, after] = [-away, away].map(|guess| line.project(there, here.along + guess));
        // The walk from the wrong guess may end short of the car.
        let is_nearer = length(before.station.pose.at - there) < length(after.station.pose.at - there);
        let place = if is_nearer { before } else { after };
        let (station, extent) = (&place.station, actor.body.centre.local_direction(place.station.pose.facing).abs());
        let (half_length, half_width) = (actor.body.half.dot(&extent), actor.body.half.dot(&extent.yx()));
        let on_track = (-station.right - half_width..station.left + half_width).contains(&place.offset);
        let level = (actor.low - station.height + place.offset * station.bank.tangent()).abs() < 2.0 * spec.height;
        if on_track && level {
            let ahead = line.between(here.along, place.along);
            let speed = actor.velocity.dot(&station.pose.facing);
            let least = (RACING_SPEED * context.core.ability.speed_scale).max(RACING_ALIGNMENT * actor.speed);
            rivals.push(Rival {
                actor,
                ahead,
                gap: ahead.abs() - half_length - 0.5 * spec.length,
                offset: place.offset,
                breadth: half_width + 0.5 * spec.width,
                drift: station.pose.facing.perp(&actor.velocity),
                speed,
                lengths: half_length + 0.5 * spec.length,
                is_racing: speed > least && extent.x > RACING_ALIGNMENT,
            });
        }
    });
    rivals.sort_by(|a, b| a.gap.total_cmp(&b.gap));
    rivals
}
