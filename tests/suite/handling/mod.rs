//! Cars that are not just as their specs say: those of the examples, and variations on them.

#[path = "../../../examples/cars/arcade.rs"]
mod arcade;
#[path = "../../../examples/cars/circuit.rs"]
mod circuit;
#[path = "../../../examples/cars/jointed.rs"]
mod jointed;
#[path = "../../../examples/cars/slip_tyre.rs"]
mod slip_tyre;

mod control;
mod ground;
mod learning;
mod measuring;
mod stating;

use std::collections::VecDeque;

use arcade::Arcade;
use jointed::Jointed;
use slip_tyre::{SlipTyre, Wheels};
use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{Calibration, Fleet, Vehicle, calibrate};
use wheelman::{Behavior, Controls, Driver, DriverId, EventKind, FollowPath, Path, Result};

use crate::rig::Rig;

#[derive(Clone, Copy, Debug)]
enum Design {
    Arcade(Arcade),
    Tyres(SlipTyre),
    Jointed,
}

/// A design, and the seconds by which its inputs are late.
#[derive(Clone, Copy, Debug)]
struct Kind(Design, f32);

fn sports_car() -> Kind {
    Kind(Design::Tyres(SlipTyre::default()), 0.0)
}

fn buggy() -> Kind {
    Kind(Design::Arcade(Arcade::default()), 0.0)
}

fn kinds() -> [(&'static str, Kind); 6] {
    let (plain, tyres) = (SlipTyre::default(), |design| Kind(Design::Tyres(design), 0.0));
    let mild = SlipTyre { engine_force: 7000.0, power: 140.0e3, downforce: 0.0, ..plain };
    [
        ("rear drive", sports_car()),
        ("front drive", tyres(SlipTyre { front_drive: 1.0, ..mild })),
        ("gravel", tyres(SlipTyre { front_drive: 0.4, grip: 0.65, peak_slip: 0.25, skidding: 0.95, ..mild })),
        ("van", tyres(SlipTyre { mass: 2200.0, centre_height: 1.0, height: 2.4, drag: 1.6, ..mild })),
        ("late", Kind(Design::Tyres(SlipTyre { front_drive: 0.3, ..mild }), 0.15)),
        ("arcade", buggy()),
    ]
}

enum Works {
    Arcade(Arcade),
    Tyres(Wheels),
    Jointed(Jointed),
}

struct Running {
    works: Works,
    inputs: VecDeque<Controls>,
}

impl Kind {
    fn spawn(self, world: &mut PhysicsWorld) -> Result<(Vehicle, Running)> {
        let (vehicle, works) = match self.0 {
            Design::Arcade(design) => (design.spawn(world, Vector::ZERO, 0.0)?, Works::Arcade(design)),
            Design::Tyres(design) => {
                world.integration_parameters.dt = 1.0 / 120.0;
                design.spawn(world, Vector::ZERO, 0.0).map(|(vehicle, wheels)| (vehicle, Works::Tyres(wheels)))?
            }
            Design::Jointed => Jointed::spawn(world).map(|(vehicle, car)| (vehicle, Works::Jointed(car)))?,
        };
        let inputs = vec![Controls::STOP; (self.1 / world.integration_parameters.dt) as usize].into();
        Ok((vehicle, Running { works, inputs }))
    }

    fn calibrate(self) -> Result<Calibration> {
        calibrate(|world| self.spawn(world), Running::step)
    }
}

impl Running {
    fn step(&mut self, world: &mut PhysicsWorld, fleet: &mut Fleet, id: DriverId) -> Result<()> {
        fleet.drive(&mut *world)?;
        self.inputs.push_back(fleet.driver(id)?.controls());
        let (controls, seconds) = (self.inputs.pop_front().unwrap(), world.integration_parameters.dt);
        match &mut self.works {
            Works::Arcade(design) => design.update(&mut world.bodies[fleet.chassis(id)?], controls, seconds),
            Works::Tyres(wheels) => fleet.set_grounded(id, wheels.update(world, controls))?,
            Works::Jointed(car) => car.update(world, controls),
        }
        world.step();
        Ok(())
    }
}

/// One such car, alone on a plain.
struct Outing {
    rig: Rig,
    id: DriverId,
    car: Running,
}

#[derive(Clone, Copy, Debug)]
struct Lap {
    seconds: f32,
    /// The furthest that it was from the path, in metres.
    strayed: f32,
}

/// How far `at` is from the straight lines between the waypoints.
fn distance_from(path: &Path, at: wheelman::Point) -> f32 {
    let points = || path.waypoints().iter().map(|waypoint| waypoint.position().xz());
    let sides = points().zip(points().cycle().skip(1)).map(|(from, to)| {
        let share = ((at.xz() - from).dot(&(to - from)) / (to - from).norm_squared().max(1.0e-9)).clamp(0.0, 1.0);
        (from + (to - from) * share - at.xz()).norm()
    });
    sides.fold(f32::INFINITY, f32::min)
}

impl Outing {
    fn new(kind: Kind, orders: impl Into<Box<dyn Behavior>>) -> Self {
        let mut rig = Rig::new();
        let (vehicle, car) = kind.spawn(&mut rig.world).unwrap();
        Self { id: rig.fleet.add(vehicle, orders), rig, car }
    }

    fn on_circuit(kind: Kind) -> Self {
        Self::new(kind, FollowPath::new(circuit::circuit().unwrap()))
    }

    fn driver(&mut self) -> &mut Driver {
        self.rig.fleet.driver_mut(self.id).unwrap()
    }

    fn step(&mut self) {
        self.car.step(&mut self.rig.world, &mut self.rig.fleet, self.id).unwrap();
    }

    fn run(&mut self, seconds: f64, mut watch: impl FnMut(&mut Self)) {
        let end = self.rig.fleet.time() + seconds;
        while self.rig.fleet.time() < end {
            self.step();
            watch(self);
        }
    }

    /// The angle from its nose to its velocity, in degrees.
    fn slip(&mut self) -> f32 {
        let state = *self.driver().state();
        if state.velocity().norm() < 5.0 { 0.0 } else { state.velocity().angle(&state.forward()).to_degrees() }
    }

    /// The rest of this lap of the circuit.
    fn lap(&mut self) -> Lap {
        let (path, mut strayed) = (circuit::circuit().unwrap(), 0.0_f32);
        for step in 0..30_000 {
            self.step();
            if step % 10 == 0 {
                strayed = strayed.max(distance_from(&path, self.rig.position(self.id)));
            }
            let mut kinds = self.rig.fleet.events().iter().map(|event| event.kind());
            if let Some(EventKind::Lap { seconds, .. }) = kinds.find(|kind| matches!(kind, EventKind::Lap { .. })) {
                return Lap { seconds, strayed };
            }
        }
        Lap { seconds: f32::INFINITY, strayed }
    }
}
