use wheelman::navmesh::NavArea;
use wheelman::rapier::Car;
use wheelman::*;

use super::up;
use crate::rig::{Rig, at};

#[test]
fn a_route_goes_round_a_hill_that_is_too_much_for_its_engine() {
    let weak = VehicleSpec::sedan().with_engine_force(2000.0).unwrap();
    for (spec, goes_round) in [(VehicleSpec::sedan(), false), (weak, true)] {
        let mut rig = Rig::land((80, 70), |x, y| 4.5 * (-(x / 18.0).powi(2) - (y / 35.0).powi(4)).exp());
        rig.fleet.bake_navmesh(&rig.world, spec).unwrap();
        let id = rig.add(Car::new(spec).at(at(-65.0, 0.0)), 8.0, GoTo::new(at(65.0, 0.0)));
        let mut highest = 0.0_f32;
        rig.watch(60.0, |rig| highest = highest.max(rig.position(id).y));
        rig.assert_clean();
        assert_eq!(highest < 3.5, goes_round, "{highest}");
    }
}

#[test]
fn a_bridge_that_a_car_fits_on_is_crossed_at_any_angle_to_the_grid() {
    for seed in 0..9 {
        let (mut rig, mut rng) = (Rig::bare(), fastrand::Rng::with_seed(seed));
        let car = [Car::sedan(), Car::kart(), Car::truck()][seed as usize % 3];
        let (half, ends) = (0.75 * car.spec().width(), [rng.f32(), 30.0 * rng.f32()]);
        let half = half * (1.0 + ((ends[1] - ends[0]) / 30.0).powi(2)).sqrt();
        rig.block((-50.0, -40.0), (0.0, 60.0), -1.0, 0.0);
        rig.block((30.0, -40.0), (80.0, 60.0), -1.0, 0.0);
        rig.ribbon([(0.0, ends[0]), (30.0, ends[1])].map(|(x, left)| [at(x, left + half), at(x, left - half)]));
        rig.fleet.bake_navmesh(&rig.world, car.spec()).unwrap();
        rig.add(car.at(at(-35.0, 10.0)), 10.0, GoTo::new(at(65.0, 10.0)));
        rig.run(90.0);
        assert_eq!(rig.fault(), None, "seed {seed}");
    }
}

#[test]
fn a_turn_in_the_road_keeps_out_of_the_mud() {
    for side in [1.0, -1.0] {
        let mut rig = Rig::bare();
        rig.block((-60.0, -40.0), (60.0, 40.0), -1.0, 0.0);
        let mud = [(-50.0, 2.5), (50.0, 2.5), (50.0, 30.0), (-50.0, 30.0)].map(|(x, left)| up(x, side * left, 0.0));
        rig.fleet
            .bake_navmesh_with_areas(&rig.world, VehicleSpec::sedan(), [NavArea::new(mud, 10.0).unwrap()])
            .unwrap();
        let id = rig.add(Car::sedan(), 8.0, GoTo::new(at(-30.0, 0.0)).with_heading(std::f32::consts::PI));
        rig.watch(60.0, |rig| assert!(-side * rig.position(id).z < 2.0, "{}", rig.position(id)));
        rig.assert_clean();
    }
}

#[test]
fn a_route_goes_round_a_kink_that_would_scrape() {
    let mut rig = Rig::bare();
    rig.block((-60.0, -30.0), (60.0, 30.0), -1.0, 0.0);
    rig.road(&[(-1.0, 0.0), (0.0, 0.5), (1.0, 0.0)], 30.0);
    rig.fleet.bake_navmesh(&rig.world, VehicleSpec::kart()).unwrap();
    let id = rig.add(Car::kart().at(at(-20.0, 0.0)), 10.0, GoTo::new(at(20.0, 0.0)));
    rig.watch(30.0, |rig| assert!(rig.position(id).y < 0.1));
    rig.assert_clean();
}

#[test]
fn with_no_mesh_a_route_keeps_the_belly_off_a_ridge() {
    let mut rig = Rig::bare();
    rig.block((-60.0, -30.0), (60.0, 30.0), -1.0, 0.0);
    rig.road(&[(-0.6, 0.0), (0.0, 0.28), (0.6, 0.0)], 2.0);
    rig.add(Car::kart().at(at(-10.0, 0.0)), 10.0, GoTo::new(at(20.0, 0.0)));
    rig.run(30.0);
    rig.assert_clean();
}

#[test]
fn a_car_that_joins_its_line_at_a_bridge_keeps_its_wheels_on_the_ground() {
    let mut rig = Rig::bare();
    rig.block((-40.0, -30.0), (0.0, 30.0), -1.0, 0.0);
    rig.block((0.0, -3.0), (60.0, 3.0), -1.0, 0.0);
    let id = rig.send(Car::sedan().at(at(-1.5, -2.9)).heading(-0.42), 10.0, &[(-30.0, -1.0), (50.0, -1.0)]);
    rig.watch(60.0, |rig| assert!(rig.position(id).y > -0.05, "{}", rig.position(id)));
    rig.assert_clean();
}
