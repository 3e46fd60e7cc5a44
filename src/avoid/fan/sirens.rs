//! The places across the road that a siren gives: the kerb to those who make way, and the lane between them to its car.

use super::{Fan, GRAVE_DANGER, SLIGHT_DANGER};
use crate::avoid::Candidate;
use crate::avoid::verdict::MASKED;
use crate::traffic::ALIGNED;

/// The gap that a siren's car leaves beside those that make way, if it can, in its widths.
const PASSING_GAP: f32 = 0.6;
/// It keeps a shift that is within this many of its widths of the best.
const NEAR_ENOUGH: f32 = 0.08;
/// The shares of the way to its place that a car tries, until one is clear.
const SHARES: [f32; 3] = [1.0, 0.7, 0.4];
/// It moves into no more danger than this, even from a way that has more.
const MOST_DANGER: f32 = 0.85;

impl Fan<'_, '_> {
    /// The shift that a siren asks of this car, whether its own or another's.
    pub(super) fn shift_for_siren(&self) -> Option<f32> {
        let avoider = self.judge.avoider;
        match &avoider.making_way {
            Some(making_way) => making_way.shift().filter(|_| self.on_a_line()),
            None if avoider.has_siren => self.opened_lane(),
            None => None,
        }
    }

    /// The least shift that clears all who are making way ahead, or else the middle of the gap that they leave.
    fn opened_lane(&self) -> Option<f32> {
        let (me, course) = (self.judge.actor, self.judge.intent.course.as_ref()?);
        let (mut least, mut most) = (f32::NEG_INFINITY, f32::INFINITY);
        self.judge.context.world.traffic.near(me, me.body.centre.at, self.judge.horizon, |other| {
            let ahead = course.place.station.pose.local(other.body.centre.at).x;
            if !other.is_making_way || !other.trajectory.stops || ahead < -other.body.half.x - me.body.half.x {
                return;
            }
            let rests = other.trajectory.last();
            let place = course.line.project(rests.pose.at, course.place.along + ahead);
            let (alignment, width) =
                (rests.pose.facing.dot(&place.station.pose.facing), me.body.half.y + other.body.half.y);
            let rise = rests.height - me.low - (place.station.height - course.place.station.height);
            if alignment.abs() < ALIGNED || rise.abs() > me.high - me.low {
                return;
            }
            let is_to_the_left = if place.offset.abs() > width { place.offset } else { other.side * alignment } > 0.0;
            let apart = width + PASSING_GAP * 2.0 * me.body.half.y;
            if is_to_the_left {
                most = most.min(place.offset - apart);
            } else {
                least = least.max(place.offset + apart);
            }
        });
        let shift = if least > most { 0.5 * (least + most) } else { 0.0_f32.max(least).min(most) };
        (shift != 0.0).then_some(shift)
    }

    /// Moves `best` as near to the preferred shift as is clear. Tells whether to look no further.
    pub(super) fn take_place(&mut self, best: &mut Candidate, spare: &mut Candidate) -> bool {
        let near_enough = NEAR_ENOUGH * self.judge.context.spec().width;
        let tolerated = if self.judge.avoider.has_siren { SLIGHT_DANGER } else { GRAVE_DANGER };
        for share in SHARES {
            let step = share * (self.preferred - self.present);
            if step.abs() < near_enough {
                break;
            }
            self.judge.assess_closely(spare, self.swerve(self.present + step, false));
            let is_clear_of_walls = spare.verdict.wall_at >= best.verdict.wall_at.min(spare.way.last().distance);
            if is_clear_of_walls && spare.danger <= best.danger.clamp(tolerated, MOST_DANGER) {
                std::mem::swap(best, spare);
                self.present = best.shift();
                break;
            }
        }
        // A car that is about to stand has no business overtaking.
        let is_stopping = self.judge.avoider.is_making_way() && !best.verdict.is_blocked;
        best.danger < if is_stopping { MASKED } else { SLIGHT_DANGER }
    }
}
