//! The speed that a car can carry at each station of a line.

use super::Station;
use crate::vehicle::VehicleSpec;

/// Stands for no speed limit, in m/s. It is finite so that limits can be interpolated.
pub(crate) const NO_LIMIT: f32 = 1000.0;
/// The shares of cornering grip and of braking that a profile plans on. The rest is for corrections.
const CORNERING_SHARE: f32 = 0.975;
const BRAKING_SHARE: f32 = 0.96;
/// Braking in a bend unloads the rear tyres, so however long their grip is, it is planned as at most this.
const TRAIL_BRAKING_ASPECT: f32 = 1.15;
/// Driving out of a bend unloads the front ones likewise. Only racers plan for that.
const DRIVING_ASPECT: f32 = 0.95;
/// The share of braking used to come down to a posted limit.
const LIMIT_BRAKING_SHARE: f32 = 0.6;
/// The share of its weight that a car may lose over a crest.
const CREST_LIGHTNESS: f32 = 0.7;
/// However steep the descent, this share of the brakes is counted on.
const LEAST_BRAKING_SHARE: f32 = 0.1;
/// Banking changes the cornering that is planned on by a factor within these. The core asks the tyres for little
/// more than they give on the level, however steep the bank.
const LEAST_SUPPORT: f32 = 0.1;
const MOST_SUPPORT: f32 = 1.18;
/// A slide on adverse camber feeds itself, so that is counted this many times over.
const ADVERSE_CAUTION: f32 = 1.5;
/// Slopes and crests are measured over this many metres either way.
const SLOPE_BASE: f32 = 2.0;

/// What of a vehicle and its world decides a speed profile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Limits {
    /// In m/s².
    pub cornering: f32,
    pub braking: f32,
    pub gravity: f32,
    grip_aspect: f32,
    /// Drag over mass, in 1/m.
    drag: f32,
    /// The curvature at full lock.
    lock: f32,
    wheelbase: f32,
    yaw_acceleration: f32,
}

impl Limits {
    pub fn new(spec: &VehicleSpec, gravity: f32) -> Self {
        Self {
            cornering: spec.grip * gravity,
            braking: spec.braking(gravity),
            gravity,
            grip_aspect: spec.grip_aspect,
            drag: spec.drag / spec.mass,
            lock: spec.turning_radius().recip(),
            wheelbase: spec.wheelbase,
            yaw_acceleration: spec.yaw_acceleration(gravity),
        }
    }

    /// The share of the planned speeds that is safe with other cornering and braking than was planned for.
    #[inline]
    pub fn pace(&self, cornering: f32, braking: f32) -> f32 {
        (cornering / self.cornering).min(braking / self.braking).sqrt()
    }

    /// The sideways acceleration that is planned on in the bend at `station`, with its banking counted in.
    #[inline]
    pub fn holding(&self, station: &Station) -> f32 {
        if station.bank == 0.0 {
            return CORNERING_SHARE * self.cornering;
        }
        let (grip, tilt) = (self.cornering / self.gravity, station.bank.tan() * station.curvature.signum());
        let tilt = tilt.min(ADVERSE_CAUTION * tilt);
        let support = (1.0 + tilt / grip) / (1.0 - tilt * grip).max(f32::EPSILON);
        CORNERING_SHARE * self.cornering * support.clamp(LEAST_SUPPORT, MOST_SUPPORT)
    }

    /// The lengthwise grip that is planned on, in m/s².
    #[inline]
    pub fn lengthwise(&self, braking: bool) -> f32 {
        self.cornering * self.grip_aspect.min(if braking { TRAIL_BRAKING_ASPECT } else { DRIVING_ASPECT })
    }

    /// The share of it that the tyres have to spare at `speed` in the bend at `station`.
    #[inline]
    pub fn spare(&self, speed: f32, station: &Station) -> f32 {
        let used = speed * speed * station.curvature.abs().min(self.lock) * CORNERING_SHARE / self.holding(station);
        (1.0 - used * used).max(0.0).sqrt()
    }

    /// The deceleration to be had at `speed` at `station`, on ground that climbs by `slope`.
    fn slowing(&self, speed: f32, station: &Station, slope: f32) -> f32 {
        let brakes = BRAKING_SHARE * self.braking.min(self.lengthwise(true) * self.spare(speed, station));
        (brakes + self.gravity * slope).max(LEAST_BRAKING_SHARE * brakes) + self.drag * speed * speed
    }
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

pub(super) fn fill(stations: &mut [Station], spacing: f32, looped: bool, limits: &Limits) {
    let count = stations.len();
    let wheelbase = ((limits.wheelbase / spacing) as usize).min(count);
    let swing = (wheelbase / 3).max(1);
    let mut slopes = Vec::with_capacity(count);
    for index in 0..count {
        // The front tyres reach a bend a wheelbase before the rear axle does.
        let front = if looped { (index + wheelbase) % count } else { (index + wheelbase).min(count - 1) };
        let bend = stations[index].curvature.abs().max(stations[front].curvature.abs()).min(limits.lock);
        let (lie, station) = (Lie::at(stations, index, spacing, looped, limits.gravity), &mut stations[index]);
        // Cornering and a crest both draw on the weight that presses the tyres down.
        let demand = bend / limits.holding(station) + lie.lightness;
        station.speed = (lie.level / demand).sqrt().min(NO_LIMIT);
        // A change of bend needs grip too, to swing the car round.
        let soon = if looped { (index + swing) % count } else { (index + swing).min(count - 1) };
        let change = (stations[soon].curvature - stations[index].curvature).abs().min(2.0 * limits.lock)
            / (swing as f32 * spacing);
        stations[index].speed = stations[index].speed.min((limits.yaw_acceleration / change).sqrt());
        slopes.push(lie.slope);
    }
    // Twice round a loop, so that the first corner reaches back past the seam.
    for step in (0..if looped { 2 * count } else { count - 1 }).rev() {
        let (index, next) = (step % count, stations[(step + 1) % count]);
        let before = |speed: f32, slowing: f32| (speed * speed + 2.0 * slowing * spacing).sqrt();
        let station = &mut stations[index];
        station.speed = station.speed.min(before(next.speed, limits.slowing(next.speed, &next, slopes[index])));
        station.limit = station.limit.min(before(next.limit, LIMIT_BRAKING_SHARE * limits.braking));
    }
}
