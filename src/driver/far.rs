//! Which cars need no physics just now.

use super::deciding::Beat;
use super::{Driver, Drivers};
use crate::error::{Result, in_range};
use crate::geometry::{Point, Up, Vec2, checked_point, shifts};
use crate::scene::Scene;
use crate::traffic::{Outline, Role};

/// A car has its physics back this many seconds of its travel, and this many of its widths, before it comes into range.
const LEAD: (f32, f32) = (0.7, 3.0);
/// It has them too when its way comes within this many metres of the way of anything that does not keep to a claim.
const UNRULY_ROOM: f32 = 12.0;
/// It leaves them only at this many times those distances, so that one on the rim does not come and go.
const LEAVING_FACTOR: f32 = 1.1;

/// Somebody who can see cars: a camera, or a player of a networked game.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewer {
    position: Point,
    range: f32,
}

impl Viewer {
    /// One at `position` who sees cars for `range` metres on the map, whatever their height.
    pub fn new(position: impl Into<Point>, range: f32) -> Result<Self> {
        Ok(Self { position: checked_point("viewer", position)?, range: in_range("range", range, 0.0..=f32::INFINITY)? })
    }

    /// Where it is.
    pub fn position(&self) -> Point {
        self.position
    }

    /// How far it sees, in metres.
    pub fn range(&self) -> f32 {
        self.range
    }

    #[inline]
    fn is_near(&self, car: &Outline, up: Up, factor: f32) -> bool {
        let (at, lead): (Vec2, _) = (up.plan(self.position.coords).xy(), LEAD.0 * car.speed + LEAD.1 * car.width);
        (car.at - at).norm_squared() < (factor * (self.range + lead)).powi(2)
    }
}

shifts!(Viewer: position);

impl Beat {
    pub fn follow(&mut self, driver: &Driver) {
        (self.is_far, self.wakes_at) = (driver.is_far(), driver.sleeps_until());
    }
}

impl Drivers {
    /// How things stood with the driver in `slot` after the last tick.
    #[inline]
    pub(crate) fn beat(&self, slot: usize) -> Beat {
        self.beats.get(slot).copied().unwrap_or_default()
    }

    /// Takes the physics from the cars that have just decided, need none and `may_be_far`, and gives them back to those
    /// that need them, or to all if there are no `viewers`. Adds the slots of both to `changed`.
    pub(crate) fn review_far_cars(
        &mut self,
        viewers: Option<&[Viewer]>,
        (scene, step): (&dyn Scene, f32),
        may_be_far: impl Fn(usize) -> bool,
        changed: &mut Vec<usize>,
    ) {
        let (up, time, traffic) = (self.up, self.time - f64::from(step), &self.traffic);
        let is_seen =
            |car: &Outline, factor| viewers.is_none_or(|all| all.iter().any(|one| one.is_near(car, up, factor)));
        for (slot, car) in traffic.outlines.iter().enumerate().filter(|(_, car)| car.role != Role::Absent) {
            if car.is_unruly {
                let is_far = |other: &usize| self.beats.get(*other).is_some_and(|beat| beat.is_far);
                traffic.crossing(&car.area.grown(UNRULY_ROOM), |other| changed.extend(Some(other).filter(is_far)));
            }
            let Some(beat) = self.beats.get(slot) else { continue };
            let can_glide = || self.slots[slot].as_ref().is_some_and(Driver::can_glide) && may_be_far(slot);
            let is_left_alone = || {
                let mut is_alone = true;
                let around = car.area.grown(LEAVING_FACTOR * UNRULY_ROOM + LEAD.0 * car.speed);
                traffic.crossing(&around, |other| is_alone &= !traffic.outlines[other].is_unruly);
                is_alone
            };
            let changes = if beat.is_far {
                is_seen(car, 1.0) || beat.decides && !can_glide()
            } else {
                beat.decides && !is_seen(car, LEAVING_FACTOR) && can_glide() && is_left_alone()
            };
            changed.extend(changes.then_some(slot));
        }
        changed.sort_unstable();
        changed.dedup();
        for &slot in changed.iter() {
            let Some(driver) = &mut self.slots[slot] else { continue };
            if driver.is_far() {
                driver.come_near(&mut self.traffic.actors[slot], scene, (up, time));
            } else {
                driver.go_far(time);
            }
            (self.beats[slot].is_far, self.beats[slot].wakes_at) = (driver.is_far(), 0.0);
        }
    }

    /// Has a far car take up its physics where it last decided.
    pub(crate) fn recall(&mut self, slot: usize) {
        if let (Some(driver), Some(beat)) =
            (self.slots[slot].as_mut().filter(|driver| driver.is_far()), self.beats.get_mut(slot))
        {
            driver.stop_gliding();
            beat.follow(driver);
        }
    }
}
