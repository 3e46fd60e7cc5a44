//! Finds free places to put a car.

use super::{Drivers, Tick};
use crate::error::Result;
use crate::geometry::separation;
use crate::geometry::{Pose, Rect, Up};
use crate::scene::{DriverId, Prober, Ray, Survey};
use crate::vehicle::{VehicleSpec, VehicleState};

/// The room that a free place has all round, in widths of the car.
const ROOM: f32 = 0.25;
/// A respawn is sought at this many places back along the route, a length apart.
const PLACES: usize = 24;
/// A place is not free if a car will be there within its stopping distance and this many more seconds.
const WARNING_TIME: f32 = 1.0;

impl Drivers {
    /// Whether a car could be put there now: nothing is in the way, and no car is too near to stop for it.
    pub fn is_clear(&self, spec: &VehicleSpec, state: &VehicleState, tick: &Tick) -> bool {
        self.is_clear_with_up(spec, state, tick, self.up())
    }

    /// A fleet does not know its world's up axis until its first tick.
    pub(crate) fn is_clear_with_up(&self, spec: &VehicleSpec, state: &VehicleState, tick: &Tick, up: Up) -> bool {
        state.motion(up, spec).is_some_and(|motion| self.is_free(spec, (&motion.pose, motion.centre.z, up), None, tick))
    }

    /// Where to put a car that has overturned or is lost: at rest, clear of everything, on the level that it was
    /// driving on and facing along its route. `None` if no such place is free just now.
    pub fn respawn_state(&self, id: DriverId, tick: &Tick) -> Result<Option<VehicleState>> {
        let driver = self.driver(id)?;
        let Some(foothold) = driver.recovery.foothold() else { return Ok(None) };
        let (spec, up) = (driver.spec(), self.up());
        let prober = Prober { scene: tick.scene, up, spec, passes: None };
        let place = |back: f32| match &foothold.line {
            Some((line, along)) => {
                let station = line.at(along - back);
                (station.pose, station.height + foothold.lift)
            }
            None => (Pose { at: foothold.pose.offset(-back, 0.0), ..foothold.pose }, foothold.height),
        };
        let places = || (0..PLACES).map(|index| place(index as f32 * spec.length));
        let ground = |at: crate::geometry::Vec2, height: f32| {
            prober.cast(at.push(height), 2.0 * spec.max_step).filter(|ground| ground.at.z > height - spec.height)
        };
        let has_rays = places().any(|(pose, height)| ground(pose.at, height).is_some());
        Ok(places().find_map(|(pose, height)| {
            let body = spec.footprint(&pose);
            let under =
                ground(body.centre.at, height).unwrap_or(crate::scene::Footing::level(body.centre.at.push(height)));
            let supported =
                !has_rays || body.corners().iter().all(|&corner| ground(corner, under.height_at(corner)).is_some());
            (supported && self.is_free(spec, (&pose, under.at.z, up), Some(id), tick)).then(|| {
                let (forward, roof) = (pose.facing.push(under.gradient.dot(&pose.facing)), (-under.gradient).push(1.0));
                VehicleState::new(up.world(under.at), up.world(forward), up.world(roof))
            })
        }))
    }

    fn is_free(
        &self,
        spec: &VehicleSpec,
        (pose, height, up): (&Pose, f32, Up),
        own: Option<DriverId>,
        tick: &Tick,
    ) -> bool {
        let (body, room) = (spec.footprint(pose), ROOM * spec.width);
        let near = |other: &Rect| separation(&body, other) < room;
        let level = |low: f32, high: f32| low < height + spec.height && high > height;
        // Drivers' own states include the cars that were added since the last tick.
        let cars = self
            .iter()
            .filter(|driver| Some(driver.id()) != own)
            .filter_map(|driver| Some((driver.spec(), driver.state().motion(up, driver.spec())?)));
        let taken = cars.into_iter().any(|(spec, motion)| {
            near(&spec.footprint(&motion.pose)) && level(motion.centre.z, motion.centre.z + spec.height)
        });
        let mut coming = false;
        self.traffic.crossing(&body.area().grown(room), |index| {
            let other = &self.traffic.actors[index];
            let reach = other.travelled + other.stopping_distance() + WARNING_TIME * other.speed;
            let steps = other.trajectory.steps[other.trajectory.index_at(other.travelled)..].iter();
            coming |= (own.is_none() || other.driver != own)
                && other.role != crate::scene::Role::Absent
                && steps
                    .take_while(|step| step.distance <= reach)
                    .any(|step| near(&step.sweep) && level(step.height, step.height + other.high - other.low));
        });
        let prober = Prober { scene: tick.scene, up, spec, passes: None };
        // Seen from a little above, the inside of a solid is a hit at no distance.
        let middle = up.point(body.centre.at, height + 0.5 * spec.height);
        let inside = tick.scene.ray(&Ray::new(middle, up.vector(), 0.4 * spec.height)).is_some();
        !(taken || coming || inside)
            && Survey::along(&prober, body.area().grown(room), &[body.centre.at.push(height)])
                .iter()
                .all(|wall| body.gap_to_wall(wall) >= room)
    }
}
