//! Finds free places to put a car.

use super::{Driver, Drivers, Tick};
use crate::error::Result;
use crate::geometry::separation;
use crate::geometry::{Area, Bounds, Maths, Pose, Rect, Up, Vec2, unit};
use crate::recover::Foothold;
use crate::scene::{Footing, Groups, Observer, Prober, Ray, Survey};
use crate::traffic::DriverId;
use crate::vehicle::{VehicleSpec, VehicleState};

/// The room that a free place has all round, in widths of the car.
const ROOM: f32 = 0.25;
/// The room that a building site leaves to cars, in metres.
const SITE_ROOM: f32 = 0.3;
/// A respawn is sought at this many places back along the route, a length apart.
const PLACES: usize = 24;
/// Places where that is barred do not count, up to this many in all.
const MOST_PASSED_OVER: usize = 2000;
/// Then, away from a road, at half as many in each of these directions, in degrees from the nose.
const BEARINGS: [f32; 8] = [180.0, 135.0, -135.0, 90.0, -90.0, 45.0, -45.0, 0.0];
/// A place is not free if a car will be there within its stopping distance and this many more seconds.
const WARNING_TIME: f32 = 1.0;

/// The car that a place is sought for: its driver, if it has one yet, and its groups.
type Comer = (Option<DriverId>, Groups);
/// Where a driver's car is now, if it is in the world.
pub(crate) type Whereabouts<'a> = &'a dyn Fn(&Driver) -> Option<VehicleState>;
const AS_LAST_TOLD: Whereabouts = &|driver| Some(*driver.state());

impl Drivers {
    /// Whether a car could be put there now: nothing is in the way, and no car is too near to stop for it.
    pub fn is_clear(&self, spec: &VehicleSpec, state: &VehicleState, tick: &Tick) -> bool {
        self.is_clear_for((spec, Groups::ALL, Groups::ALL), state, (tick, AS_LAST_TOLD), self.up())
    }

    /// The same for a car with groups for traffic and for the scenery. A fleet does not know its world's up axis until its first tick.
    pub(crate) fn is_clear_for(
        &self,
        (spec, groups, scenery): (&VehicleSpec, Groups, Groups),
        state: &VehicleState,
        (tick, now): (&Tick, Whereabouts),
        up: Up,
    ) -> bool {
        let prober = Prober::new(tick.scene, up, spec, Observer { groups: scenery, ..Observer::default() });
        state
            .motion(up, spec)
            .is_some_and(|motion| self.is_free(&prober, (&motion.pose, motion.centre.z), (None, groups), now))
    }

    /// Whether something could be built in `site` now: no car is in it, or too near to stop for it.
    pub fn is_free_of_cars(&self, site: Bounds) -> bool {
        let [one, other] = [site.min(), site.max()].map(|corner| self.up().plan(corner.coords));
        let Area { min, max } = Area::around([one.xy(), other.xy()]);
        let body = Rect { centre: Pose::new(0.5 * (min + max), 0.0), half: 0.5 * (max - min) };
        !self.is_in_traffic(&body, SITE_ROOM, (one.z, other.z), self.up(), (None, Groups::ALL), AS_LAST_TOLD)
    }

    /// Where to put a car that has overturned or is lost: at rest, clear of everything, on the level that it was
    /// driving on and facing along its route. `None` if no such place is free just now.
    pub fn respawn_state(&self, id: DriverId, tick: &Tick) -> Result<Option<VehicleState>> {
        self.respawn_state_among(id, tick, AS_LAST_TOLD)
    }

    pub(crate) fn respawn_state_among(
        &self,
        id: DriverId,
        tick: &Tick,
        now: Whereabouts,
    ) -> Result<Option<VehicleState>> {
        let driver = self.driver(id)?;
        let Some(foothold) = driver.recovery.foothold() else { return Ok(None) };
        let (spec, up) = (driver.spec(), self.up());
        let prober = Prober::new(tick.scene, up, spec, driver.mind.observer);
        let on_line = foothold.line.iter().flat_map(|(line, along)| {
            let stations = (0..MOST_PASSED_OVER).map(move |index| line.at(along - index as f32 * spec.length));
            let allowed = stations.filter(|station| !station.bars_respawn && !station.is_flown);
            allowed.take(PLACES).map(|station| (station.pose, station.height + foothold.lift))
        });
        let surface = |at: Vec2, height: f32, above: f32| {
            prober.cast(at.push(height), above).filter(|ground| ground.at.z > height - spec.height)
        };
        let ground = |at: Vec2, height: f32| surface(at, height, 2.0 * spec.max_step);
        let start = surface(foothold.pose.at, foothold.height, 0.5 * spec.height);
        let has_rays = start.is_some() || on_line.clone().any(|(pose, height)| ground(pose.at, height).is_some());
        // Beside a road there may be ground, but it is no place to put a car.
        let keeps_to_line = foothold.line.as_ref().map(|(line, along)| line.at(*along));
        let keeps_to_line = keeps_to_line.is_some_and(|station| station.left.is_finite() || station.bars_respawn);
        let around = (!keeps_to_line).then(|| places_around(&prober, foothold, start)).into_iter().flatten();
        Ok(on_line.chain(around).find_map(|(pose, height)| {
            let body = spec.footprint(&pose);
            let under = surface(body.centre.at, height, 0.5 * spec.height)
                .unwrap_or(Footing::level(body.centre.at.push(height)));
            let supported =
                !has_rays || body.corners().iter().all(|&corner| ground(corner, under.height_at(corner)).is_some());
            (supported && self.is_free(&prober, (&pose, under.at.z), (Some(id), driver.groups()), now)).then(|| {
                let (forward, roof) = (pose.facing.push(under.gradient.dot(&pose.facing)), (-under.gradient).push(1.0));
                VehicleState::new(up.world(under.at), up.world(forward), up.world(roof))
            })
        }))
    }

    /// Whether a car is within `room` metres of `body` between two heights, or is too near to stop for it.
    fn is_in_traffic(
        &self,
        body: &Rect,
        room: f32,
        (bottom, top): (f32, f32),
        up: Up,
        (own, groups): Comer,
        now: Whereabouts,
    ) -> bool {
        let near = |other: &Rect| separation(body, other) < room;
        let level = |low: f32, high: f32| low < top && high > bottom;
        // The traffic lacks the cars that were added since the last tick.
        let cars = self
            .iter()
            .filter(|driver| Some(driver.id()) != own && groups.meets(&driver.groups()))
            .filter_map(|driver| Some((driver.spec(), now(driver)?.motion(up, driver.spec())?)));
        let taken = cars.into_iter().any(|(spec, motion)| {
            near(&spec.footprint(&motion.pose)) && level(motion.centre.z, motion.centre.z + spec.height)
        });
        let mut towed = self
            .iter()
            .filter(|driver| Some(driver.id()) != own && groups.meets(&driver.groups()))
            .flat_map(Driver::trailers);
        let taken = taken
            || towed.any(|trailer| {
                let (spec, at, facing) =
                    (trailer.spec(), up.plan(trailer.state().position().coords), up.plan(trailer.state().forward()));
                let centre = Pose::new(at.xy(), facing.y.arctangent2(facing.x));
                near(&Rect { centre, half: 0.5 * Vec2::new(spec.length, spec.width) })
                    && level(at.z, at.z + spec.height)
            });
        let body_id = own.and_then(|id| self.driver(id).ok()?.mind.observer.body);
        let is_still_there = |driver: &Driver| {
            now(driver)
                .is_some_and(|state| (state.position() - driver.state().position()).norm() < 2.0 * driver.spec().length)
        };
        let mut coming = false;
        self.traffic.crossing(&body.area().grown(room), |index| {
            let other = &self.traffic.actors[index];
            let reach = other.travelled + other.stopping_distance() + WARNING_TIME * other.speed;
            coming |= (own.is_none() || other.driver != own)
                && groups.meets(&other.groups)
                && (body_id.is_none() || other.partner != body_id)
                && other.role != crate::traffic::Role::Absent
                && other
                    .trajectory
                    .between(other.travelled, reach)
                    .map(|(step, _)| step)
                    .any(|step| near(&step.sweep) && level(step.height, step.height + other.high - other.low))
                && other.driver.is_none_or(|id| self.driver(id).is_ok_and(is_still_there));
        });
        taken || coming
    }

    fn is_free(&self, prober: &Prober, (pose, height): (&Pose, f32), own: Comer, now: Whereabouts) -> bool {
        let Prober { spec, up, .. } = *prober;
        let (body, room) = (spec.footprint(pose), ROOM * spec.width);
        // Seen from a little above, the inside of a solid is a hit at no distance.
        let middle = up.point(body.centre.at, height + 0.5 * spec.height);
        let inside = prober.ray(Ray::new(middle, up.vector(), 0.4 * spec.height)).is_some();
        !(inside || self.is_in_traffic(&body, room, (height, height + spec.height), up, own, now))
            && Survey::along(prober, body.area().grown(room), &[body.centre.at.push(height)])
                .iter()
                .all(|wall| body.gap_to_wall(wall) >= room)
    }
}

/// Places that a car could have driven to from its foothold, nearest first and by choice behind it.
fn places_around(prober: &Prober, foothold: &Foothold, ground: Option<Footing>) -> Vec<(Pose, f32)> {
    let (pose, spec) = (foothold.pose, prober.spec);
    let mut walks = BEARINGS.map(|_| Some(ground.unwrap_or(Footing::level(pose.at.push(foothold.height)))));
    let mut places = vec![(pose, foothold.height)];
    for lengths in 1..=PLACES / 2 {
        for (walk, bearing) in walks.iter_mut().zip(BEARINGS) {
            let at = pose.at + unit(pose.heading() + bearing.to_radians()) * (lengths as f32 * spec.length);
            *walk = walk
                .and_then(|from| if ground.is_some() { prober.walk(from, at).ok() } else { Some(from.carried_to(at)) });
            places.extend(walk.map(|footing| (Pose { at, ..pose }, footing.at.z)));
        }
    }
    places
}
