//! The speed that a car can carry at each station of a line.

use super::Station;
use crate::geometry::Maths;
use crate::vehicle::{Capability, Model, Quantity};

/// Stands for no speed limit, in m/s. It is finite so that limits can be interpolated.
pub(crate) const NO_LIMIT: f32 = 1000.0;
/// The shares of cornering grip and of braking that a profile plans on. The rest is for corrections.
const CORNERING_SHARE: f32 = 0.975;
const BRAKING_SHARE: f32 = 0.96;
/// The share of braking used to come down to a posted limit.
const LIMIT_BRAKING_SHARE: f32 = 0.6;
/// The share of its weight that a car may lose over a crest.
const CREST_LIGHTNESS: f32 = 0.7;
/// A crest takes at most this many times the grip that its bend does. On a straight, it is for the scout to judge.
const MOST_CREST_DEMAND: f32 = 4.0;
/// However steep the descent, this share of the brakes is counted on.
const LEAST_BRAKING_SHARE: f32 = 0.1;
/// Adverse camber leaves at least this share of the cornering, and banking may press a car down with this many times
/// its weight.
const LEAST_SUPPORT: f32 = 0.1;
const MOST_LOAD: f32 = 2.5;
/// A slide on adverse camber feeds itself, so that is counted this many times over.
const ADVERSE_CAUTION: f32 = 1.5;
/// Slopes and crests are measured over this many metres either way.
const SLOPE_BASE: f32 = 2.0;

/// The figures by which one vehicle's speeds are scaled to another's, in m/s².
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Basis {
    pub cornering: f32,
    pub braking: f32,
}

impl Basis {
    pub fn of(model: &Model) -> Self {
        let speed = model.typical_speed();
        Self { cornering: model.cornering(speed), braking: model.at(speed).braking }
    }
}

/// The factor by which ground that rises by `tilt` a metre towards the outside of a bend changes the cornering of
/// tyres with this `grip`.
#[inline]
pub(crate) fn support(grip: f32, tilt: f32) -> f32 {
    let tilt = tilt.min(ADVERSE_CAUTION * tilt);
    let by_grip = (1.0 + tilt / grip) / (1.0 - tilt * grip).max(f32::EPSILON);
    let by_springs = (MOST_LOAD * (1.0 + tilt * tilt).sqrt() - 1.0) / (grip * tilt.max(f32::EPSILON));
    by_grip.min(by_springs.max(1.0)).max(LEAST_SUPPORT)
}

/// The sideways acceleration that is planned on in the bend at `station`, where the level would give `cornering`.
#[inline]
pub(crate) fn holding(cornering: f32, station: &Station, gravity: f32) -> f32 {
    if station.bank == 0.0 {
        return CORNERING_SHARE * cornering;
    }
    CORNERING_SHARE * cornering * support(cornering / gravity, station.bank.tangent() * station.curvature.signum())
}

/// What a vehicle allows along a line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits<'a> {
    pub model: &'a Model,
    /// The curvature at full lock, at a crawl.
    lock: f32,
    top_speed: f32,
    /// A change of bend within this many metres is lost in its lag.
    lagging: f32,
    /// The least that it has at any speed, in m/s² and rad/s².
    cornering: f32,
    yaw_acceleration: f32,
}

/// Stations, their spacing in metres, and whether they run once round a loop.
pub(crate) type Stations<'a> = (&'a [Station], f32, bool);

impl<'a> Limits<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self {
            model,
            lock: model.shape().turning_radius().recip(),
            lagging: model.at(model.typical_speed()).lag() * model.typical_speed(),
            top_speed: model.top_speed(),
            cornering: model.least(|speed| model.at(speed).cornering),
            yaw_acceleration: model.least(|speed| model.yaw_acceleration(speed)),
        }
    }

    /// The share of their lengthwise grip that tyres which can do `here` have to spare in the bend at `station`.
    #[inline]
    pub fn spare(&self, speed: f32, here: &Capability, station: &Station) -> f32 {
        let holding = holding(here.cornering, station, self.model.gravity());
        let used = speed * speed * station.curvature.abs().min(self.lock) * CORNERING_SHARE / holding;
        (1.0 - used * used).max(0.0).sqrt()
    }

    /// The speed that the bend at a station allows on this share of ordinary grip, and the sine of the climb there.
    #[inline]
    pub fn in_bend(&self, (stations, spacing, looped): Stations, index: usize, grip: f32) -> (f32, f32) {
        let (model, count, station) = (self.model, stations.len(), &stations[index]);
        let ahead =
            |steps: usize| &stations[if looped { (index + steps) % count } else { (index + steps).min(count - 1) }];
        let wheelbase = ((model.spec().wheelbase / spacing) as usize).min(count);
        // The front tyres reach a bend a wheelbase before the rear axle does.
        let bend = station.curvature.abs().max(ahead(wheelbase).curvature.abs()).min(self.lock);
        let lie = Lie::at(stations, index, spacing, looped, model.gravity());
        // A change of bend needs grip too, to swing the car round.
        let swing = (wheelbase / 3).max((self.lagging / spacing) as usize).max(1);
        let change = (ahead(swing).curvature - station.curvature).abs().min(2.0 * self.lock) / (swing as f32 * spacing);
        let allowed = |cornering: f32, yaw_acceleration: f32| {
            // Cornering and a crest both draw on the weight that presses the tyres down.
            let demand = bend / holding(grip * cornering, station, model.gravity());
            let demand = demand + lie.lightness.min(MOST_CREST_DEMAND * demand);
            (lie.level / demand).min(grip * yaw_acceleration / change).sqrt().min(NO_LIMIT)
        };
        let least = allowed(self.cornering, self.yaw_acceleration);
        let speed = model.fastest(least, |speed| allowed(model.at(speed).cornering, model.yaw_acceleration(speed)));
        if !model.knows(Quantity::Lock) && !model.spec().is_tracked() {
            return (speed, lie.slope);
        }
        // The nose must turn further than the bend while that tightens.
        let speed = speed.min(model.fastest_within_lock(bend));
        let (brisk, tightening) =
            (speed.min(self.top_speed), (ahead(swing).curvature - station.curvature) / (swing as f32 * spacing));
        let nose = station.curvature + model.at(brisk).drift * brisk * tightening;
        (speed.min(model.fastest_within_lock(nose.abs())), lie.slope)
    }

    /// The speed from which it can slow to `speed` at `station` within `metres`, on ground that climbs by `slope`.
    #[inline]
    pub fn before(&self, speed: f32, station: &Station, (grip, slope): (f32, f32), metres: f32) -> f32 {
        let here = self.model.at(speed).on(grip);
        let brakes = BRAKING_SHARE * here.braking.min(here.retardation * self.spare(speed, &here, station));
        let slowing =
            (brakes + self.model.gravity() * slope).max(LEAST_BRAKING_SHARE * brakes) + self.model.drag(speed);
        (speed * speed + 2.0 * slowing * metres).sqrt()
    }
}

/// The least grip that the path states under a car whose rear axle is at a station.
#[inline]
pub(crate) fn grip_under((stations, spacing, looped): Stations, index: usize, wheelbase: f32) -> f32 {
    let front = index + (wheelbase / spacing) as usize + 1;
    stations[index].grip.min(stations[if looped { front % stations.len() } else { front.min(stations.len() - 1) }].grip)
}

/// How the ground lies along a line at one station.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lie {
    /// The sine and cosine of the climb.
    pub slope: f32,
    pub level: f32,
    /// The share of its grip that a crest takes from a car, over the square of its speed.
    pub lightness: f32,
}

impl Lie {
    pub fn at(stations: &[Station], index: usize, spacing: f32, looped: bool, gravity: f32) -> Self {
        let count = stations.len();
        let reach = ((SLOPE_BASE / spacing) as usize).clamp(1, count.div_ceil(2));
        let base = reach as f32 * spacing;
        let (before, here, after) = if looped {
            ((index + count - reach) % count, index, (index + reach) % count)
        } else {
            let here = index.max(reach).min(count.saturating_sub(reach + 1));
            (here.saturating_sub(reach), here, (here + reach).min(count - 1))
        };
        let [before, here, after] = [before, here, after].map(|i| stations[i].height);
        let slope = (after - before) / (2.0 * base);
        let crest = ((2.0 * here - before - after) / (base * base)).max(0.0);
        let level = (1.0 + slope * slope).sqrt().recip();
        Self { slope: slope * level, level, lightness: crest / (CREST_LIGHTNESS * gravity) }
    }
}

pub(super) fn fill(stations: &mut [Station], spacing: f32, looped: bool, model: &Model) {
    let (count, limits, braking) = (stations.len(), Limits::new(model), Basis::of(model).braking);
    let mut grounds = Vec::with_capacity(count);
    for index in 0..count {
        let grip = grip_under((stations, spacing, looped), index, model.spec().wheelbase);
        let (speed, slope) = limits.in_bend((stations, spacing, looped), index, grip);
        stations[index].speed = speed;
        grounds.push((grip, slope));
    }
    // Twice round a loop, so that the first corner reaches back past the seam.
    for step in (0..if looped { 2 * count } else { count - 1 }).rev() {
        let (index, next) = (step % count, stations[(step + 1) % count]);
        let (station, gently) = (&mut stations[index], LIMIT_BRAKING_SHARE * braking * grounds[index].0.min(1.0));
        station.speed = station.speed.min(limits.before(next.speed, &next, grounds[index], spacing));
        station.limit = station.limit.min((next.limit * next.limit + 2.0 * gently * spacing).sqrt());
    }
}
