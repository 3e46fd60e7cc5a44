//! Police, thieves and formations, on real cars, against a player who takes no notice of them.

mod formations;
mod getaways;
mod pursuit;
mod saving;
mod sight;
mod squads;
mod tactics;

use wheelman::chase::ChaseEvent;
use wheelman::nalgebra::Vector2;
use wheelman::rapier::Car;
use wheelman::{Behavior, Controls, DriverId, EventKind, Park, Status, VehicleSpec};

use crate::rig::{Rig, at};

type Spot = Vector2<f32>;

/// From street to street, in metres.
const PITCH: f32 = 80.0;

fn seeds(count: u64) -> impl Iterator<Item = (u64, fastrand::Rng)> {
    (0..count).map(|seed| (seed, fastrand::Rng::with_seed(seed)))
}

fn within(rng: &mut fastrand::Rng, from: f32, to: f32) -> f32 {
    from + rng.f32() * (to - from)
}

/// A script at the wheel, which steers for the next corner and stops at the last. With none, it leaves the car to its driver.
#[derive(Clone)]
struct Player {
    id: DriverId,
    corners: Vec<Spot>,
    speed: f32,
}

struct Chase {
    rig: Rig,
    player: Option<Player>,
    /// The first contact that the player had no part in, and the first that it had.
    crashed: Option<f64>,
    struck: Option<f64>,
}

impl Chase {
    fn open() -> Self {
        Self { rig: Rig::new(), player: None, crashed: None, struck: None }
    }

    fn among(walls: impl IntoIterator<Item = [(f32, f32); 2]>) -> Self {
        let mut chase = Self { rig: Rig::bare(), ..Self::open() };
        let walls: Vec<_> = walls.into_iter().collect();
        let low = walls.iter().fold((f32::MAX, f32::MAX), |low, [from, _]| (low.0.min(from.0), low.1.min(from.1)));
        let high = walls.iter().fold((f32::MIN, f32::MIN), |high, [_, to]| (high.0.max(to.0), high.1.max(to.1)));
        chase.rig.block(low, high, -1.0, 0.0);
        for [from, to] in walls {
            chase.rig.wall(from, to);
        }
        chase.rig.fleet.bake_navmesh(&chase.rig.world, VehicleSpec::sedan()).unwrap();
        chase
    }

    /// A street along +X, from -100 m.
    fn street(length: f32, width: f32) -> Self {
        Self::among([0.5 * width, -0.5 * width - 1.0].map(|side| [(-100.0, side), (length, side + 1.0)]))
    }

    /// Streets of 14 m, with crossings at multiples of the pitch from the origin, and a wall all round.
    fn town(blocks: u8) -> Self {
        let corners = (0..blocks).flat_map(|i| (0..blocks).map(move |j| (PITCH * f32::from(i), PITCH * f32::from(j))));
        let (near, far) = (-8.0, PITCH * f32::from(blocks) + 7.0);
        let rim = [near, far].map(|side| [[(near, side), (far + 1.0, side + 1.0)], [(side, near), (side + 1.0, far)]]);
        Self::among(corners.map(|(x, y)| [(x + 7.0, y + 7.0), (x + PITCH - 7.0, y + PITCH - 7.0)]).chain(rim.concat()))
    }

    /// A sedan at (x, left, heading in degrees).
    fn car(&mut self, (x, left, heading): (f32, f32, f32), orders: impl Into<Box<dyn Behavior>>) -> DriverId {
        self.rig.add(Car::sedan().at(at(x, left)).heading(heading.to_radians()), 40.0, orders)
    }

    /// The player sets off from the first of `corners`, already at `speed`.
    fn player(&mut self, corners: &[(f32, f32)], speed: f32) -> DriverId {
        let corners: Vec<Spot> = corners.iter().map(|&(x, left)| Spot::new(x, left)).collect();
        let way = corners[1] - corners[0];
        let car = Car::sedan().at(at(corners[0].x, corners[0].y)).heading(way.y.atan2(way.x)).speed(speed);
        let id = self.rig.add(car, 40.0, Park);
        self.player = Some(Player { id, corners, speed });
        id
    }

    fn steer_player(&mut self) {
        let Some(mut player) = self.player.take_if(|player| !player.corners.is_empty()) else { return };
        let (here, nose, speed) = (self.at(player.id), self.nose(player.id), self.rig.speed(player.id));
        let corners = &mut player.corners;
        let left = |corners: &[Spot]| (corners[1] - here).dot(&(corners[1] - corners[0]).normalize());
        if corners.len() > 2 && left(corners) < 8.0 {
            corners.remove(0);
        }
        let aim = corners[1] + (corners[1] - corners[0]).normalize() * (5.0 + 0.5 * speed - left(corners)) - here;
        let there = if corners.len() > 2 { 8.0_f32 } else { 0.0 };
        let wanted = (there * there + 12.0 * (left(corners) - 10.0).max(0.0)).sqrt().min(player.speed);
        // It does not brake in a slide, which would spin it by itself.
        let is_cornering = nose.dot(&aim.normalize()) < 0.95 && (here - corners[0]).norm() < 15.0;
        let wanted = if is_cornering { wanted.min(8.0) } else { wanted };
        let steer = (2.0 * nose.perp(&aim) / aim.norm_squared() * 2.6).atan() / 0.6;
        let pedal = if wanted > 0.0 { wanted - speed } else { -1.0 };
        self.rig.fleet.driver_mut(player.id).unwrap().take_wheel(Controls::new(steer, pedal.max(0.0), -pedal));
        self.player = Some(player);
    }

    fn step(&mut self) {
        self.steer_player();
        self.rig.step();
        let Rig { world, fleet, .. } = &self.rig;
        let chassis = self.player.as_ref().and_then(|player| fleet.chassis(player.id).ok());
        for pair in world.contact_pairs().filter(|pair| pair.total_impulse_magnitude() > 0.0) {
            let is_players =
                [pair.collider1, pair.collider2].iter().any(|&one| world.colliders[one].parent() == chassis);
            if is_players { &mut self.struck } else { &mut self.crashed }.get_or_insert(fleet.time());
        }
    }

    /// Runs until it is `done` or some seconds have passed, and tells which.
    fn until(&mut self, seconds: f64, mut done: impl FnMut(&Self) -> bool) -> bool {
        let end = self.rig.fleet.time() + seconds;
        while self.rig.fleet.time() < end && !done(self) {
            self.step();
        }
        self.rig.fleet.time() < end
    }

    fn run(&mut self, seconds: f64) {
        self.until(seconds, |_| false);
    }

    /// The least and the most that `measure` comes to over some seconds.
    fn range(&mut self, seconds: f64, measure: impl Fn(&Self) -> f32) -> (f32, f32) {
        let mut range = (f32::MAX, f32::MIN);
        self.until(seconds, |chase| {
            range = (range.0.min(measure(chase)), range.1.max(measure(chase)));
            false
        });
        range
    }

    fn events(&self) -> Vec<ChaseEvent> {
        let of_the_chase = |kind| if let EventKind::Chase(event) = kind { Some(event) } else { None };
        self.rig.events.iter().filter_map(|event| of_the_chase(event.kind())).collect()
    }

    fn awaits(&mut self, event: ChaseEvent, seconds: f64) -> bool {
        self.until(seconds, |chase| chase.rig.events.iter().any(|told| told.kind() == EventKind::Chase(event)))
    }

    fn at(&self, id: DriverId) -> Spot {
        let at = self.rig.position(id);
        Spot::new(at.x, -at.z)
    }

    fn nose(&self, id: DriverId) -> Spot {
        let forward = self.rig.fleet.driver(id).unwrap().state().forward();
        Spot::new(forward.x, -forward.z).normalize()
    }

    fn apart(&self, one: DriverId, other: DriverId) -> f32 {
        (self.at(one) - self.at(other)).norm()
    }

    /// How far `car` is ahead of `other`, and to its left.
    fn seen_from(&self, other: DriverId, car: DriverId) -> Spot {
        let (way, nose) = (self.at(car) - self.at(other), self.nose(other));
        Spot::new(nose.dot(&way), nose.perp(&way))
    }

    fn order(&mut self, id: DriverId, orders: impl Into<Box<dyn Behavior>>) {
        self.rig.fleet.driver_mut(id).unwrap().set_behavior(orders);
    }

    #[track_caller]
    fn assert_untouched(&self, case: impl std::fmt::Debug) {
        assert_eq!((self.crashed, self.struck), (None, None), "{case:?}");
    }
}
