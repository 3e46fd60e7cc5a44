//! The other cars on the track, in the track's terms.

use super::stint::{Stint, Whereabouts};
use crate::geometry::length;
use crate::traffic::{Actor, Role};

/// Cars are noticed within this many seconds at the racing line's speed, and at least this many lengths.
const NOTICE_SECONDS: f32 = 4.0;
const NOTICE_LENGTHS: f32 = 12.0;

#[derive(Clone, Copy)]
pub(crate) struct Rival<'a> {
    pub actor: &'a Actor,
    /// From our centre to its, along the track, in metres.
    pub ahead: f32,
    /// From bumper to bumper; negative when it is alongside.
    pub gap: f32,
    /// To the left of the racing line, and of the way that we are driving.
    pub offset: f32,
    pub aside: f32,
    /// The offset at which the two cars would touch.
    pub breadth: f32,
    /// Along the track.
    pub speed: f32,
    /// Across the racing line, to the left.
    pub drift: f32,
}

impl Rival<'_> {
    /// Whether it will leave room in its turn.
    pub fn cooperates(&self) -> bool {
        self.actor.role == Role::Cooperating && !self.actor.is_standing()
    }

    /// Whether it is under way and will leave no room, as a player may not.
    pub fn is_heedless(&self) -> bool {
        self.actor.role != Role::Cooperating && !self.actor.is_standing()
    }

    /// The seconds until the two overlap, if we keep `speed`.
    pub fn meets_in(&self, speed: f32) -> f32 {
        self.gap.max(0.0) / ((speed - self.speed) * self.ahead.signum()).max(f32::MIN_POSITIVE)
    }

    /// The share by which we would be quicker than it over the same ground, going by the ways that both have
    /// published. Those leave out traffic, so a car that is only held up does not look slow.
    pub fn is_slower_by(&self, us: &Actor) -> Option<f32> {
        /// The first part of the ground says more about present speed than about pace.
        const SKIPPED_SHARE: f32 = 0.4;
        let (our_start, its_start) = (us.travelled + self.ahead.max(0.0), self.actor.travelled - self.ahead.min(0.0));
        let rest = |actor: &Actor, start: f32| actor.trajectory.last().distance - start;
        let shared = rest(us, our_start).min(rest(self.actor, its_start));
        let seconds = |actor: &Actor, start: f32| {
            actor.trajectory.time_at(start + shared) - actor.trajectory.time_at(start + SKIPPED_SHARE * shared)
        };
        let is_known = self.actor.role == Role::Cooperating && shared > self.ahead.abs().max(4.0 * us.body.half.x);
        is_known.then(|| seconds(self.actor, its_start) / seconds(us, our_start).max(f32::EPSILON) - 1.0)
    }
}

/// The cars that are near along the track, nearest first. It takes nothing but what can be seen of them.
pub(crate) fn around<'a>(car: Whereabouts<'a>, stint: &Stint) -> Vec<Rival<'a>> {
    let (context, line, here) = (car.context, car.racing.line(), &car.odometer.place);
    let (spec, at) = (context.spec(), context.motion.centre.xy());
    let range = (NOTICE_SECONDS * car.racing.speed_at(here.along).max(car.speed())).max(NOTICE_LENGTHS * spec.length);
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
        let level = (actor.low - station.height + place.offset * station.bank.tan()).abs() < 2.0 * spec.height;
        if on_track && level {
            let ahead = line.between(here.along, place.along);
            let ours = stint.shape.offset(car.racing, car.station(ahead)) + stint.place.offset;
            rivals.push(Rival {
                actor,
                ahead,
                gap: ahead.abs() - half_length - 0.5 * spec.length,
                offset: place.offset,
                aside: place.offset - ours,
                breadth: half_width + 0.5 * spec.width,
                drift: station.pose.facing.perp(&actor.velocity),
                speed: actor.velocity.dot(&station.pose.facing),
            });
        }
    });
    rivals.sort_by(|a, b| a.gap.total_cmp(&b.gap));
    rivals
}
