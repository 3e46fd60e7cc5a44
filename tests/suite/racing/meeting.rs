//! A race, with a referee for contact and for the edges of the track.

use wheelman::{Drivers, EventKind, Registry, Tick, Tuning};

use super::*;

pub struct Meeting {
    pub world: PhysicsWorld,
    pub fleet: Fleet,
    pub track: Path,
    pub standings: Standings,
    pub cars: Vec<DriverId>,
    pub events: Vec<(DriverId, EventKind)>,
    /// The least room between two cars, and the furthest that one's centre has been from the middle of the track.
    pub closest: f32,
    pub widest: f32,
}

impl Meeting {
    pub fn new(track: &Path, line: &RacingLine, laps: u32) -> Self {
        let mut world = PhysicsWorld::new();
        world.colliders.insert(ColliderBuilder::cuboid(2000.0, 1.0, 2000.0).translation(Vec3::NEG_Y));
        let (fleet, track, standings) = (Fleet::new(), track.clone(), Standings::new(line, laps));
        Self { world, fleet, track, standings, cars: Vec::new(), events: Vec::new(), closest: f32::MAX, widest: 0.0 }
    }

    /// A sedan on the first straight.
    pub fn enter(&mut self, ahead: f32, left: f32, orders: impl Into<Box<dyn Behavior>>) -> Result<DriverId> {
        let height = self.track.waypoints()[0].position().y;
        self.cars.push(self.fleet.add(Car::sedan().at([ahead, height, -left]).spawn(&mut self.world)?, orders));
        Ok(self.cars[self.cars.len() - 1])
    }

    pub fn grid(&mut self, field: impl IntoIterator<Item = Race>) -> Result<()> {
        let slot = |place: usize| (-5.0 - 8.0 * place as f32, if place.is_multiple_of(2) { 2.5 } else { -2.5 });
        field
            .into_iter()
            .enumerate()
            .try_for_each(|(place, race)| self.enter(slot(place).0, slot(place).1, race).map(drop))
    }

    pub fn step(&mut self) -> Result<()> {
        assert!(
            self.fleet.time() < 500.0,
            "it never ends: {:?}",
            self.fleet.iter().map(|car| (car.status(), car.progress())).collect::<Vec<_>>()
        );
        let positions = self.fleet.iter().map(|driver| (driver.id(), driver.state().position()));
        self.standings.update(self.fleet.time(), positions)?;
        self.fleet.drive(&mut self.world)?;
        self.world.step();
        self.events.extend(self.fleet.events().iter().map(|event| (event.driver(), event.kind())));
        let hull = |id: DriverId| Ok(&self.world.colliders[self.world.bodies[self.fleet.chassis(id)?].colliders()[0]]);
        let hulls = self.cars.iter().copied().map(hull).collect::<Result<Vec<_>>>()?;
        for (index, one) in hulls.iter().enumerate() {
            for other in hulls[..index].iter().filter(|other| other.translation().distance(one.translation()) < 6.0) {
                let apart = distance(one.position(), one.shape(), other.position(), other.shape()).expect("two boxes");
                self.closest = self.closest.min(apart.distance);
            }
        }
        if ((self.fleet.time() * 60.0).round() as u32).is_multiple_of(8) {
            let racing = self
                .fleet
                .iter()
                .filter(|driver| self.standings.of(&driver.id()).is_some_and(|car| car.finish_time().is_none()));
            self.widest =
                racing.map(|driver| distance_to(&self.track, driver.state().position())).fold(self.widest, f32::max);
        }
        Ok(())
    }

    pub fn until(&mut self, done: impl Fn(&Self) -> bool) -> Result<()> {
        while !done(self) {
            self.step()?;
        }
        Ok(())
    }

    pub fn finish(&mut self) -> Result<()> {
        self.until(|meeting| meeting.standings.is_over())
    }

    pub fn has_finished(&self, id: DriverId) -> bool {
        self.standings.of(&id).is_some_and(|car| car.finish_time().is_some())
    }

    pub fn race(&self, id: DriverId) -> &Race {
        self.fleet.driver(id).ok().and_then(|driver| driver.behavior().downcast_ref()).expect("a racer")
    }

    pub fn race_mut(&mut self, id: DriverId) -> &mut Race {
        self.fleet.driver_mut(id).ok().and_then(|driver| driver.behavior_mut().downcast_mut()).expect("a racer")
    }

    /// Goes through a saved game, with new cars.
    pub fn reload(&mut self, registry: &Registry) -> Result<()> {
        let text = serde_json::to_string(&self.fleet.to_saved(registry)?).expect("JSON");
        self.cars.iter().try_for_each(|&id| self.fleet.despawn(id, &mut self.world))?;
        self.fleet = Fleet::restore(&serde_json::from_str(&text).expect("what it wrote"), registry, |driver| {
            Car::new(*driver.spec()).in_state(driver.state()).spawn(&mut self.world)
        })?;
        Ok(())
    }

    #[track_caller]
    pub fn assert_clean(&self) {
        assert!(self.closest > 0.1, "two cars came within {} m", self.closest);
        assert!(self.widest < HALF_WIDTH, "a car was {} m from the middle", self.widest);
    }
}

/// A player: a driver in a world of its own, who sees nobody.
pub struct Hands {
    drivers: Drivers,
    own: DriverId,
    car: DriverId,
}

impl Hands {
    pub fn new(meeting: &Meeting, car: DriverId, way: Path, effort: f32) -> Result<Self> {
        let mut drivers = Drivers::new();
        let own = drivers.add(VehicleSpec::sedan(), *meeting.fleet.driver(car)?.state(), FollowPath::new(way));
        *drivers.driver_mut(own)?.tuning_mut() = Tuning::default().with_effort(effort)?.with_max_speed(32.0)?;
        Ok(Self { drivers, own, car })
    }

    pub fn controls(&mut self, meeting: &Meeting) -> Result<Controls> {
        self.drivers.driver_mut(self.own)?.set_state(*meeting.fleet.driver(self.car)?.state());
        self.drivers.decide(&Tick::new(1.0 / 60.0))?;
        Ok(self.drivers.driver(self.own)?.controls())
    }
}
