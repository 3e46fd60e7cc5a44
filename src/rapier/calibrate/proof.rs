//! A driver tries the figures on a course that asks for everything at once. Whatever it was doing when it failed, it
//! does more gently, until it is clean with something in hand.

use super::Calibration;
use super::bench::{Rig, SpecRole, Upset, refusal};
use super::course::{Attempt, Course, LONGEST_SECONDS, Pedal};
use crate::error::Result;
use crate::vehicle::Quantity;
use crate::vehicle::by_speed::interpolate;

/// A step down leaves these shares of the grip at low and at high speed, of the braking and of the traction.
const STEPS: [f32; 4] = [0.97, 0.97, 0.94, 0.94];
const SLOW_GRIP: usize = 0;
const FAST_GRIP: usize = 1;
const BRAKING: usize = 2;
const TRACTION: usize = 3;
/// A pedal that is blamed goes down by this many steps, for one of the grip.
const BLAMED_STEPS: i32 = 4;
/// To gain a step of grip, it gives up this many of a pedal, at most so many times.
const TRADE: (i32, usize) = (4, 5);
/// The limits are gone through this many times.
const CLIMBS: usize = 2;
/// The most steps down of each.
const LOWEST: Reserve = [40, 40, 32, 32];
/// Between these shares of the highest speed, the one grip gives way to the other.
const MIDDLE_SPEEDS: (f32, f32) = (0.35, 0.75);
/// The look-ahead is tried at these multiples, from this many steps down. Another than the first must stray by at most
/// this share as much.
const LOOK_AHEADS: [f32; 3] = [1.0, 0.6, 1.8];
const TUNING_STEPS: Reserve = [6, 6, 3, 3];
const BETTER_SHARE: f32 = 0.8;

/// How many steps down each limit is.
type Reserve = [i32; 4];

struct Prover<'a> {
    rig: &'a mut dyn Rig,
    course: Course,
    found: Calibration,
    role: SpecRole,
}

/// What is best of `found` for driving at up to `highest` m/s, leaning by up to `most_tilt` radians.
pub(super) fn prove(
    rig: &mut dyn Rig,
    found: Calibration,
    role: SpecRole,
    highest: f32,
    most_tilt: f32,
) -> Result<Calibration> {
    // A slide can be caught and a roll cannot. A `Car` is built with grip to spare at the back.
    let in_hand = match role {
        _ if found.measured.rolls_over => [2, 2, 1, 1],
        SpecRole::Physics => [0; 4],
        _ => [1; 4],
    };
    let mut prover = Prover { course: Course::new(rig, &found, highest, most_tilt)?, rig, found, role };
    if role != SpecRole::Physics {
        prover.choose_look_ahead()?;
    }
    let clean = prover.descend([0; 4])?;
    let best = prover.climb(clean)?;
    let safe = prover.descend(std::array::from_fn(|limit| best[limit] + in_hand[limit]))?;
    prover.with(safe.0)
}

fn limit_of(pedal: Pedal) -> usize {
    if pedal == Pedal::Brake { BRAKING } else { TRACTION }
}

impl Prover<'_> {
    fn with(&self, reserve: Reserve) -> Result<Calibration> {
        let [slow, fast, braking, traction] = std::array::from_fn(|limit| STEPS[limit].powi(reserve[limit]));
        let (grip, highest) = (slow.min(fast), self.course.highest);
        let grip_at =
            |speed: f32| interpolate(&[(MIDDLE_SPEEDS.0 * highest, slow), (MIDDLE_SPEEDS.1 * highest, fast)], speed);
        let Calibration { mut spec, mut tuning, mut handling, .. } = self.found.clone();
        match self.role {
            // A `Car`'s tyres follow its spec, so with less grip there it would only slide sooner.
            SpecRole::Physics if !self.found.measured.rolls_over => tuning.set_effort(grip.sqrt())?,
            SpecRole::Physics => {
                spec.set_grip((grip * spec.grip).max(0.01))?;
                spec.set_brake_force(braking * spec.brake_force)?;
                spec.set_engine_force(traction * spec.engine_force)?;
            }
            SpecRole::Commands | SpecRole::Nothing => {
                spec.set_grip((grip * spec.grip).max(0.01))?;
                handling.scale(Quantity::Grip, grip_at);
                handling.scale(Quantity::Traction, |speed| traction / grip_at(speed));
                handling.scale(Quantity::Braking, |speed| braking / grip_at(speed));
            }
        }
        Ok(Calibration { spec, tuning, handling, ..self.found.clone() })
    }

    fn attempt(&mut self, reserve: Reserve) -> Result<Attempt> {
        let trial = self.with(reserve)?;
        self.course.attempt(self.rig, &trial, 1.0)
    }

    fn choose_look_ahead(&mut self) -> Result<()> {
        /// It may stray this many times too far here, so that the tries can be compared.
        const LENIENCE: f32 = 5.0;
        let (usual, mut trial) = (self.found.tuning.look_ahead_time, self.with(TUNING_STEPS)?);
        let mut to_beat = f32::INFINITY;
        for multiple in LOOK_AHEADS {
            trial.tuning.set_look_ahead_time(multiple * usual)?;
            let outcome = self.course.attempt(self.rig, &trial, LENIENCE)?;
            if let Attempt::Clean { strayed, .. } = outcome
                && strayed < to_beat
            {
                (self.found.tuning, to_beat) = (trial.tuning, BETTER_SHARE * strayed);
            }
        }
        Ok(())
    }

    /// The first that is clean, going down from `reserve`, and its time.
    fn descend(&mut self, mut reserve: Reserve) -> Result<(Reserve, f32)> {
        loop {
            let (fault, remedy) = match self.attempt(reserve)? {
                Attempt::Clean { seconds, .. } => return Ok((reserve, seconds)),
                Attempt::Untidy { pedal, speed, .. }
                    if reserve[SLOW_GRIP].max(reserve[FAST_GRIP]) < LOWEST[SLOW_GRIP] =>
                {
                    // A fault at any speed may have begun at a higher one.
                    reserve[SLOW_GRIP] += i32::from(speed < MIDDLE_SPEEDS.1 * self.course.highest);
                    reserve[FAST_GRIP] += 1;
                    if let Some(limit) = pedal.map(limit_of) {
                        reserve[limit] = (reserve[limit] + BLAMED_STEPS).min(LOWEST[limit]);
                    }
                    continue;
                }
                Attempt::Untidy { upset, speed, .. } => match upset {
                    Some(Upset::Tips) => (format!("tips at {speed:.1} m/s"), "lower its centre of mass"),
                    Some(Upset::Spins) => (format!("spins at {speed:.1} m/s"), "give its rear tyres more grip"),
                    None => (format!("strays at {speed:.1} m/s"), "quicken its steering, or limit its speed"),
                },
                Attempt::Slow => {
                    (format!("is not round in {LONGEST_SECONDS} s"), "check that it pulls away with its wheel turned")
                }
            };
            let found = format!("{fault} with {:.0}% of its grip", 100.0 * STEPS[FAST_GRIP].powi(reserve[FAST_GRIP]));
            return Err(refusal("control on the trial course", &found, remedy));
        }
    }

    /// Takes back whatever was given up for nothing, and gives up pedal for grip where that is quicker.
    fn climb(&mut self, mut best: (Reserve, f32)) -> Result<Reserve> {
        for limit in [[SLOW_GRIP, FAST_GRIP, BRAKING, TRACTION]; CLIMBS].into_iter().flatten() {
            // Long strides first: a car that bounces may fail at one step and be clean at the next.
            let mut stride = best.0[limit];
            while stride > 0 {
                match self.bolder(best, limit, stride)? {
                    Some(better) => (best, stride) = (better, stride.min(better.0[limit])),
                    None => stride /= 2,
                }
            }
        }
        Ok(best.0)
    }

    fn bolder(
        &mut self,
        (mut reserve, to_beat): (Reserve, f32),
        limit: usize,
        stride: i32,
    ) -> Result<Option<(Reserve, f32)>> {
        /// Times within this share of each other are the same.
        const TIE: f32 = 0.001;
        reserve[limit] -= stride;
        for _ in 0..=TRADE.1 {
            match self.attempt(reserve)? {
                Attempt::Clean { seconds, .. } => {
                    return Ok((seconds < (1.0 + TIE) * to_beat).then_some((reserve, seconds)));
                }
                Attempt::Untidy { pedal: Some(pedal), .. }
                    if limit < BRAKING && reserve[limit_of(pedal)] < LOWEST[BRAKING] =>
                {
                    reserve[limit_of(pedal)] += TRADE.0;
                }
                _ => break,
            }
        }
        Ok(None)
    }
}
