//! No Rapier: a bicycle model of the game's own, among pillars that the driver senses through a `Scene`.

use wheelman::{
    Controls, Drivers, FollowPath, Path, Point, Scene, Solids, Tick, Up, Vector, VehicleSpec, VehicleState,
};

const STEP: f32 = 1.0 / 60.0;
const PILLAR_RADIUS: f32 = 1.5;

struct Pillars(Vec<Point>);

impl Scene for Pillars {
    fn solids(&self, solids: &mut Solids) {
        for &foot in &self.0 {
            solids.cylinder(foot, foot + Vector::y() * 3.0, PILLAR_RADIUS);
        }
    }
}

#[derive(Default)]
struct Bicycle {
    spec: VehicleSpec,
    rear_axle: Point,
    heading: f32,
    speed: f32,
    yaw_rate: f32,
}

impl Bicycle {
    fn state(&self) -> VehicleState {
        let (forward, spin) = (Up::Y.direction(self.heading), Vector::y() * self.yaw_rate);
        let to_centre = forward * (self.spec.length() / 2.0 - self.spec.rear_overhang());
        VehicleState::new(self.rear_axle + to_centre, forward, Vector::y())
            .with_velocity(forward * self.speed + spin.cross(&to_centre))
            .with_angular_velocity(spin)
    }

    fn advance(&mut self, controls: Controls) {
        self.speed += controls.throttle() * self.spec.drive_force(self.speed) / self.spec.mass() * STEP;
        let braking = controls.brake() * self.spec.brake_force() / self.spec.mass() * STEP;
        self.speed -= self.speed.clamp(-braking, braking);
        self.yaw_rate = self.speed * (controls.steer() * self.spec.max_steer()).tan() / self.spec.wheelbase();
        self.heading += self.yaw_rate * STEP;
        self.rear_axle += Up::Y.direction(self.heading) * self.speed * STEP;
    }
}

fn main() -> wheelman::Result<()> {
    let pillars = Pillars(vec![Point::new(45.0, 0.0, 0.0), Point::new(100.0, 0.0, -40.0)]);
    let path = Path::new([[0.0, 0.0, 0.0], [100.0, 0.0, 0.0], [100.0, 0.0, -80.0]])?;
    let mut car = Bicycle::default();
    let mut drivers = Drivers::new();
    let id = drivers.add(car.spec, car.state(), FollowPath::new(path));

    let mut nearest = f32::MAX;
    while !drivers.driver(id)?.status().is_finished() {
        drivers.driver_mut(id)?.set_state(car.state());
        drivers.decide(&Tick::new(STEP).with_scene(&pillars))?;
        car.advance(drivers.driver(id)?.controls());
        nearest = pillars.0.iter().map(|foot| (foot - car.state().position()).norm()).fold(nearest, f32::min);
    }
    let room = nearest - PILLAR_RADIUS - car.spec.width() / 2.0;
    println!(
        "{} after {:.1} s, passing the pillars with {room:.2} m to spare",
        drivers.driver(id)?.status(),
        drivers.time()
    );
    Ok(())
}
