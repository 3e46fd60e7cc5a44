//! The trials at one speed: how the car answers the wheel there, and how hard it can corner.

use super::bench::{Rig, Upset, refusal};
use super::straight::{Drive, at_speed};
use super::turning::{Answer, HOLD_SECONDS, answer};
use crate::curve::Curve;
use crate::error::Result;
use crate::geometry::Maths;
use crate::vehicle::VehicleSpec;

/// The first step of the wheel asks for this share of the spec's grip, up to one gravity, and of the lock. One that
/// upsets the car is halved, so many times.
const GENTLE_SHARE: f32 = 0.2;
const GENTLE_LOCK: f32 = 0.4;
const MOST_HALVINGS: i32 = 5;
/// The second takes this share of what the car can do, since that is where it will be driven.
const WORKING_SHARE: f32 = 0.55;
/// On the skid pad, the cornering that is asked for starts at this share of gravity and grows at this rate a second.
const FIRST_GRIP: f32 = 0.08;
const RAMP_RATE: f32 = 0.12;
const MOST_GRIP: f32 = 20.0;
/// It is averaged over this many seconds. Asking for this multiple of the most that came shows that no more will.
const AVERAGING: f32 = 0.3;
const PLATEAU: f32 = 1.8;
/// The wheel also turns by this many times the rear tyres' slip.
const SLIP_PLATEAU: f32 = 0.6;
/// The lock has run out before the tyres if it gives this share of what gentle steering foretells.
const LINEAR_SHARE: f32 = 0.83;
/// After a roll-over, it is tried with this share of the cornering, and so on, so many times.
const HOLD_EASING: f32 = 0.97;
const MOST_HOLDS: usize = 20;

/// What all these trials share.
#[derive(Clone, Copy)]
pub(super) struct Trial<'a> {
    pub spec: VehicleSpec,
    /// From a share of the lock to an input.
    pub curve: &'a Curve,
    pub drive: &'a Drive,
    pub gravity: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Limit {
    /// In m/s².
    pub most: f32,
    /// It went over before it slid.
    pub tips: bool,
    /// It ran out of steering first, so the tyres have more.
    pub at_lock: bool,
    /// The most that it leant, in radians.
    pub leant: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Cornering {
    pub answer: Answer,
    /// The angle of the wheels that full steering acts like.
    pub lock: f32,
    pub limit: Limit,
}

impl Trial<'_> {
    /// `lock` is a guess, from a lower speed.
    pub fn cornering(&self, rig: &mut dyn Rig, speed: f32, lock: f32) -> Result<Cornering> {
        let gentle = GENTLE_SHARE * self.spec.grip.min(1.0) * self.gravity;
        let (first, lock) = self.step(rig, speed, (self.angle_for(gentle, speed) / lock).min(GENTLE_LOCK))?;
        let limit = self.skid_pad(rig, speed, (lock, first.drift))?;
        let (answer, lock) =
            self.step(rig, speed, (self.angle_for(WORKING_SHARE * limit.most, speed) / lock).min(1.0))?;
        Ok(Cornering { answer, lock, limit })
    }

    fn angle_for(&self, cornering: f32, speed: f32) -> f32 {
        (self.spec.wheelbase * cornering / (speed * speed)).arctangent()
    }

    /// The answer to about this share of the lock, and the lock that it shows.
    fn step(&self, rig: &mut dyn Rig, speed: f32, share: f32) -> Result<(Answer, f32)> {
        let halved = (0..=MOST_HALVINGS).map(|halvings| share / 2.0_f32.powi(halvings));
        // Too little may be lost in a dead zone.
        for share in halved.chain([(4.0 * share).min(1.0)]) {
            if let Some(answer) = answer(rig, self.spec, self.drive, speed, self.curve.sample(share))? {
                return Ok((answer, answer.angle / share));
            }
        }
        let found = format!("spins, tips or does not turn at {speed:.1} m/s, however little it is steered");
        Err(refusal(
            "steering",
            &found,
            "give the rear tyres more grip than the front, lower the centre of mass, or limit its speed",
        ))
    }

    /// The hardest that the car can go on cornering at `speed`.
    fn skid_pad(&self, rig: &mut dyn Rig, speed: f32, response: (f32, f32)) -> Result<Limit> {
        let (mut found, mut upset) = self.ramp(rig, speed, response, f32::INFINITY)?;
        let (tips, mut held) = (found.tips, found.most);
        // A car that is going over corners harder for a moment than it can keep up.
        for _ in (0..MOST_HOLDS).take_while(|_| tips) {
            held *= HOLD_EASING;
            (found, upset) = self.ramp(rig, speed, response, held)?;
            if !upset {
                break;
            }
        }
        Ok(Limit { tips, at_lock: found.at_lock && !upset && !tips, ..found })
    }

    /// Turns ever harder, until the car gives no more or has held `enough` m/s². Also says whether it was upset.
    fn ramp(&self, rig: &mut dyn Rig, speed: f32, (lock, drift): (f32, f32), enough: f32) -> Result<(Limit, bool)> {
        let mut bench = at_speed(rig, self.spec, self.drive, speed)?;
        let by_lock = speed * speed * lock.min(1.0).tangent() / self.spec.wheelbase;
        let first = if enough.is_finite() { 0.7 * enough } else { (FIRST_GRIP * self.gravity).min(0.5 * by_lock) };
        let (mut asked, mut got, mut most, mut at_lock, mut held_for) = (first, 0.0, 0.0_f32, false, 0.0);
        let usual_slip = bench.most_slip;
        // Soft tyres have their peak at a slip that may be many times the angle which the bend itself needs.
        let plateau = PLATEAU + SLIP_PLATEAU * drift.max(0.0) * speed / self.spec.wheelbase;
        while asked < plateau * most.max(first)
            && asked < MOST_GRIP * self.gravity
            && !at_lock
            && held_for < HOLD_SECONDS
        {
            let share = self.angle_for(asked, bench.speed()) / lock;
            bench.most_slip = usual_slip + drift.max(0.0) * got / bench.speed();
            bench.cruise(self.curve.sample(share), speed, self.drive)?;
            if let Some(upset) = bench.upset() {
                return Ok((Limit { most, tips: upset == Upset::Tips, at_lock: false, leant: bench.leant }, true));
            }
            got += (bench.acceleration.y - got) * (bench.step / AVERAGING).min(1.0);
            (most, at_lock) = (most.max(got), share >= 1.0);
            if held_for > 0.0 || bench.acceleration.y >= enough && got > 0.9 * enough {
                held_for += bench.step;
            } else {
                asked *= 1.0 + RAMP_RATE * bench.step;
            }
        }
        let at_lock = at_lock && got > 0.97 * most && most > LINEAR_SHARE * asked;
        Ok((Limit { most: most.min(enough), tips: false, at_lock, leant: bench.leant }, false))
    }
}
