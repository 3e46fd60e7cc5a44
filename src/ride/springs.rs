//! The speed at which a car's springs and tyres can follow the ground.
//!
//! The body lags the wheels by about the time that its springs take to answer. So they move by as much as the ground
//! sags or bulges over the distance driven in that time, whether it does so in a kink, a curve or a ripple.

use super::trail::{Ground, Trail};
use crate::context::Context;
use crate::path::profile::{NO_LIMIT, support};

/// The sag of the springs at rest, in heights of the highest kerb.
const STATIC_SAG: f32 = 0.42;
/// The share of the room under the belly which a dip may take, and of the sag which a crest may. The rest is for braking and bends.
const DIP_SHARE: f32 = 0.45;
const CREST_SHARE: f32 = 0.7;
/// In a bend a crest leaves the tyres at least this share of the car's weight, whatever air is allowed.
const LEAST_LOAD: f32 = 0.4;
/// The share of the cornering that the ground gives which is planned on, where that is less than on the level.
const CORNERING_SHARE: f32 = 0.85;
/// Ground is judged over up to this many spots either way.
const WIDEST_WINDOW: usize = 8;
/// A crest takes grip only if it lasts for this many: ripples give back what they take.
const CREST_WINDOW: usize = 3;
/// A sedan crawls over anything at this many m/s.
const CRAWL: f32 = 1.5;

pub(super) struct Springs {
    /// The seconds by which the body lags.
    lag: f32,
    /// In metres: the room under the belly, the sag at rest, and the bulge that the driver's liking for air adds.
    clearance: f32,
    sag: f32,
    hop: f32,
    overhang: f32,
    crawl: f32,
}

impl Springs {
    pub fn of(context: &Context) -> Self {
        let (spec, ability) = (context.spec(), &context.core.ability);
        let step = spec.ride_height();
        let lag = (2.0 * STATIC_SAG * step / ability.gravity).sqrt();
        Self {
            lag,
            clearance: spec.ground_clearance(),
            sag: STATIC_SAG * step,
            hop: 0.25 * ability.gravity * context.core.tuning.air * lag,
            overhang: spec.longer_overhang(),
            crawl: CRAWL * ability.speed_scale,
        }
    }

    /// The speed into the ground, in m/s, at which a landing just uses up the room under the belly.
    pub fn softest_landing(&self) -> f32 {
        2.0 * self.clearance / self.lag
    }

    /// The steepest that it can come down on its wheels and not on its nose, as a slope.
    pub fn steepest_landing(&self) -> f32 {
        self.clearance / self.overhang.max(self.clearance)
    }

    /// The seconds in which a nose with nothing under it falls far enough for the belly to catch on the lip.
    pub fn tipping_time(&self, gravity: f32) -> f32 {
        2.0 * (self.clearance / gravity).sqrt()
    }

    /// The most speed for a wheel that passes the spot `index`.
    pub fn limit(&self, trail: &Trail, index: usize, context: &Context) -> f32 {
        let (spots, spacing) = (&trail.spots, trail.spacing);
        let is_felt = |index: usize| spots.get(index).is_some_and(|spot| spot.ground == Ground::Felt);
        if index == 0 || !(index - 1..=index + 1).all(is_felt) {
            return NO_LIMIT;
        }
        let sags = |window: usize| {
            let [before, here, after] = [index - window, index, index + window].map(|index| spots[index].heights);
            let [left, right] = [0, 1].map(|side| 0.5 * (before[side] + after[side]) - here[side]);
            (left.max(right), -0.5 * (left + right))
        };
        // In a dip the overhangs come down to the ground at any speed.
        let room = DIP_SHARE * (self.clearance - 2.0 * self.overhang / spacing * sags(1).0.max(0.0));
        let (most_bulge, mut before) = (CREST_SHARE * self.sag + self.hop, 0.0);
        let (mut speed, mut crest) = (NO_LIMIT, f32::INFINITY);
        for window in
            (1..=WIDEST_WINDOW.min(index)).take_while(|window| is_felt(index - window) && is_felt(index + window))
        {
            let (dip, bulge) = sags(window);
            let used = (dip / room.max(f32::EPSILON)).max(bulge / most_bulge);
            if window <= CREST_WINDOW {
                crest = crest.min(2.0 * bulge / (window as f32 * spacing).powi(2));
            }
            if used > 1.0 {
                speed = (window as f32 - (used - 1.0) / (used - before)) * spacing / self.lag;
                break;
            }
            before = used;
        }
        let in_bend = if spots[index].states_bank { NO_LIMIT } else { self.in_bend(trail, index, crest, context) };
        speed.min(in_bend).max(self.crawl)
    }

    /// The same for the bend there, if a side slope or a crest of this curvature takes grip from it.
    fn in_bend(&self, trail: &Trail, index: usize, crest: f32, context: &Context) -> f32 {
        let (ability, spots) = (&context.core.ability, &trail.spots);
        let bend = spots[index - 1].pose.facing.perp(&spots[index + 1].pose.facing) / (2.0 * trail.spacing);
        let level = context.model().cornering(context.motion.speed);
        let support = support(level / ability.gravity, trail.tilt(index, context.spec()) * bend.signum());
        let demand = bend.abs().min(ability.lock) / (CORNERING_SHARE * level * support);
        let lightness = (crest.max(0.0) / ability.gravity).min(demand * (LEAST_LOAD.recip() - 1.0));
        let is_ordinary = support > CORNERING_SHARE && lightness < (1.0 - CORNERING_SHARE) * demand;
        if is_ordinary { NO_LIMIT } else { context.core.tuning.effort * (demand + lightness).sqrt().recip() }
    }
}
