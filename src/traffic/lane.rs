//! Turns through a single lane. Cars that come opposite ways never both have one.

use thin_vec::ThinVec;

use super::{Actor, DriverId, Role, Traffic};
use crate::geometry::{Area, OriginShift, Shift, Vec3, Wall, length};

/// Two cars can pass where the gap is this many times as wide as both together.
pub(super) const PASSING_FACTOR: f32 = 1.7;
/// Cars follow each other through until one on the other side has waited this many seconds longer than they have.
const LONGEST_TURN: f32 = 10.0;
/// A car that will park in a lane lets others through first for at most this many seconds.
const LONGEST_COURTESY: f32 = 40.0;
/// Cars that want a lane are looked for this many of a car's lengths beyond its ends.
const INTEREST_LENGTHS: f32 = 28.0;
/// Lanes whose cosine is beyond this either way run along each other.
const ALONG: f32 = 0.3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Turn {
    /// It is not yet near, or something else keeps it from going in.
    #[default]
    Unwanted,
    Wanted,
    /// It waits for this driver.
    Denied(DriverId),
    Held,
}

/// What is left of the single lane that a car is in or coming to.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lane {
    /// Along the middle of the gap; none if there is no lane.
    pub points: ThinVec<Vec3>,
    /// The gap where it is least, in metres.
    pub width: f32,
    /// The car will stop for good at the last point.
    pub parks: bool,
    pub is_inside: bool,
    pub turn: Turn,
    /// Seconds for which it has waited for its turn.
    pub waited: f32,
}

impl Lane {
    pub fn clear(&mut self) {
        self.points.clear();
        (self.turn, self.waited, self.is_inside) = (Turn::Unwanted, 0.0, false);
    }

    pub fn pieces(&self) -> impl Iterator<Item = (Wall, f32)> + Clone {
        self.points
            .windows(2)
            .map(|pair| (Wall { a: pair[0].xy(), b: pair[1].xy(), radius: 0.0 }, 0.5 * (pair[0].z + pair[1].z)))
    }

    /// Whether it runs within `width` of `other`, the same way (`sense` 1) or the opposite (-1).
    fn runs_along(&self, other: &Self, sense: f32, width: f32) -> bool {
        self.points.windows(2).any(|ours| {
            other.points.windows(2).any(|theirs| {
                let [a, b] = [ours, theirs].map(|pair| Wall { a: pair[0].xy(), b: pair[1].xy(), radius: 0.0 });
                let climb = (ours[1].z - ours[0].z).abs() + (theirs[1].z - theirs[0].z).abs();
                let (along, other_along) = (a.b - a.a, b.b - b.a);
                let crosses = || {
                    along.perp(&(b.a - a.a)) * along.perp(&(b.b - a.a)) < 0.0
                        && other_along.perp(&(a.a - b.a)) * other_along.perp(&(a.b - b.a)) < 0.0
                };
                sense * along.dot(&other_along) > ALONG * length(along) * length(other_along)
                    && (ours[0].z - theirs[0].z).abs() < climb + width
                    && (a.distance_to(b.a).min(a.distance_to(b.b)).min(b.distance_to(a.a)).min(b.distance_to(a.b))
                        < width
                        || crosses())
            })
        })
    }

    /// Whether a car that parks at the end of this lane would shut the way through `other`.
    fn shuts(&self, other: &Self, width: f32) -> bool {
        let covers = |through: &Self, parked: &Self| {
            let end = parked.points.last().filter(|_| parked.parks);
            end.is_some_and(|end| through.pieces().any(|(piece, _)| piece.distance_to(end.xy()) < width))
        };
        covers(other, self) && !covers(self, other)
    }
}

impl Traffic {
    /// Whether the driver in `slot`, who wants its lane, may have its turn now.
    pub fn take_turn(&self, slot: usize) -> Turn {
        let (me, lane) = (&self.actors[slot], &self.actors[slot].lane);
        let area = Area::around(lane.points.iter().map(|point| point.xy()));
        let (middle, reach) = (0.5 * (area.min + area.max), INTEREST_LENGTHS * 2.0 * me.body.half.x);
        let (mut holder, mut senior, mut shut_out, mut is_flowing): (Option<&Actor>, Option<&Actor>, _, _) =
            (None, None, None, false);
        let away = |actor: &Actor| length(actor.body.centre.at - me.body.centre.at);
        self.within(middle, 2.0 * length(area.max - middle) + reach, |other| {
            let (theirs, widths) = (&other.lane, 2.0 * (me.body.half.y + other.body.half.y));
            let cannot_pass = lane.width.max(theirs.width) < PASSING_FACTOR * widths;
            if other.driver == me.driver || other.role != Role::Cooperating || !cannot_pass || !me.heeds(other) {
                return;
            }
            let is_opposed = lane.runs_along(theirs, -1.0, 0.5 * widths);
            match theirs.turn {
                Turn::Held
                    if is_opposed
                        && !other.is_fixture()
                        && holder.is_none_or(|nearest| away(other) < away(nearest)) =>
                {
                    holder = Some(other)
                }
                Turn::Held => is_flowing = is_flowing || !is_opposed && lane.runs_along(theirs, 1.0, 0.5 * widths),
                Turn::Denied(_) if is_opposed && senior.is_none_or(|longest| theirs.waited > longest.lane.waited) => {
                    senior = Some(other)
                }
                _ => {}
            }
            let goals = me.destination.zip(other.destination);
            let is_bound_for_the_same_place = goals.is_some_and(|(ours, theirs)| length(ours - theirs) < widths);
            if lane.shuts(theirs, other.body.half.y)
                && (is_opposed || !theirs.is_inside)
                && lane.waited < LONGEST_COURTESY
                && !is_bound_for_the_same_place
            {
                shut_out = Some(other);
            }
        });
        let patience = if is_flowing { LONGEST_TURN } else { 0.0 };
        let outranks = |other: &&Actor| {
            (other.priority, other.lane.waited) > (me.priority, lane.waited + patience)
                && !other.lane.shuts(lane, me.body.half.y)
        };
        let before = holder.or(shut_out.or(senior.filter(outranks)).filter(|_| !lane.is_inside));
        before.and_then(|other| other.driver).map_or(Turn::Held, Turn::Denied)
    }
}

impl Shift for Lane {
    fn shift(&mut self, by: &mut OriginShift) {
        self.points.iter_mut().for_each(|at| by.in_plan(at));
    }
}
