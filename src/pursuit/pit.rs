//! The PIT: from beside a target's tail, a swerve into its rear quarter that spins it.

use super::{Closing, Post, Pursuit, TOUCHING};
use crate::context::{ChaseEvent, Context, Proposal, Sighting};
use crate::geometry::{Vec2, length};

/// A blow needs this many widths to swing across, and is best from this many.
const SWING_WIDTHS: (f32, f32) = (0.9, 1.6);
/// The swerve takes this share of the grip.
const SWERVING_SHARE: f32 = 0.85;
/// It turns in until it is this many widths from the target's way, and for a sedan this many m/s quicker than that.
const TURNING_IN_WIDTHS: f32 = 0.7;
const OVERSPEED: f32 = 2.0;
/// It is set within this many lengths and widths of its place.
const SET: (f32, f32) = (0.03, 0.15);
/// It strikes with its nose this share of the target's length ahead of that one's tail.
const OVERLAP: f32 = 0.28;
/// A sedan cannot spin a target that does less than this many m/s.
const LEAST_PACE: f32 = 8.0;
/// The target's way must take less than this share of the grip.
const STRAIGHT_SHARE: f32 = 0.15;
/// A target has spun when its nose is this sine off the way that it moves.
const SPUN: f32 = 0.87;
/// It is watched for this many seconds after the swerve.
const AFTERMATH: f32 = 1.5;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pit {
    /// 1 for the target's left.
    side: Option<f32>,
    strike: Option<Strike>,
}

#[derive(Clone, Copy, Debug)]
struct Strike {
    /// Seconds until the swerve is over; negative after.
    left: f32,
    speed: f32,
    has_touched: bool,
}

impl Pit {
    /// What to do, or else whether the target has spun.
    pub fn advance(
        &mut self,
        pursuit: &mut Pursuit,
        seen: &Sighting,
        (side, speed): (Option<f32>, f32),
        context: &mut Context,
    ) -> Result<Proposal, bool> {
        let (spec, pace) = (context.spec(), length(seen.plan_velocity));
        if let Some(strike) = &mut self.strike {
            strike.left -= context.step();
            if !strike.has_touched && seen.gap(context) <= TOUCHING {
                strike.has_touched = true;
                context.report(ChaseEvent::Struck);
            }
            let has_spun = strike.has_touched && Self::has_spun(seen);
            if has_spun || strike.left < -AFTERMATH {
                return Err(has_spun);
            }
            if let Some(shadow) = pursuit.shadow().filter(|_| strike.left > 0.0) {
                return Ok(shadow.carry_on(seen, strike.speed, context));
            }
            let post = Post { at: Post::astern(spec.length, seen, context), closing: Closing::Hold, speed };
            return Ok(pursuit.drive(seen, post, context));
        }
        let [least, best] =
            [SWING_WIDTHS.0, SWING_WIDTHS.1].map(|widths| Post::abreast(widths * spec.width, seen, context).y);
        if let Some(bearings) = pursuit.bearings() {
            self.side =
                side.or(self.side.filter(|&side| bearings.room_on(side) >= least)).or(Some(bearings.side_for(best)));
        }
        let side = self.side.or(side).unwrap_or(1.0);
        let (ability, level) = (&context.core.ability, Post::astern(-OVERLAP * seen.length(), seen, context).x);
        let post = Post { at: Vec2::new(level, side * best), closing: Closing::Hold, speed };
        let vigour = SWERVING_SHARE * ability.cornering;
        let Some(shadow) = pursuit.shadow().filter(|_| pace > LEAST_PACE * ability.speed_scale) else {
            return Ok(pursuit.drive(seen, post, context));
        };
        let (at, lane, own) = (shadow.bearings.at, shadow.bearings.room_on(side).min(best), context.motion.speed);
        // It is still turning in when it strikes, and straightens up where the target was.
        let turning_in = (2.0 * (lane - TURNING_IN_WIDTHS * spec.width).max(0.0) / vigour).sqrt();
        let closing_in = (2.0 * (lane - shadow.bearings.touching.y).max(0.0) / vigour).sqrt();
        let late = at.x + (own - pace) * closing_in - level;
        let is_ready = lane >= least
            && (side * at.y - lane).abs() < SET.1 * spec.width
            && shadow.bend_within(2.0 * turning_in * pace) * pace * pace < STRAIGHT_SHARE * ability.cornering;
        if is_ready && late.abs() < SET.0 * spec.length {
            let left_at = |metres: f32| {
                let seconds = (metres / own.max(pace)).min(2.0 * turning_in);
                at.y - side * vigour * (0.5 * seconds * seconds - (seconds - turning_in).max(0.0).powi(2))
            };
            shadow.sweep(left_at, 2.0 * (turning_in * own + context.actor().stopping_distance()), context);
            let strike = Strike {
                left: 2.0 * turning_in,
                speed: (own + OVERSPEED * ability.speed_scale).min(speed),
                has_touched: false,
            };
            return Ok(shadow.carry_on(seen, self.strike.insert(strike).speed, context));
        }
        Ok(pursuit.drive(seen, post, context))
    }

    pub fn has_spun(seen: &Sighting) -> bool {
        seen.footprint.centre.facing.perp(&seen.plan_velocity).abs() > SPUN * length(seen.plan_velocity)
    }

    pub fn has_struck(&self) -> bool {
        self.strike.is_some()
    }
}
