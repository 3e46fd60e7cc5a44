//! Grip that belongs to a place, bumps, coarse bends, and cars of unusual weight.

use wheelman::handling::Surface;
use wheelman::rapier::Car;
use wheelman::{GoTo, Point, Region, Registry, Status, VehicleSpec, Waypoint};

use super::*;
use crate::rig::{at, off_oval, oval, path};

const STRAIGHT: f32 = 200.0;
const RADIUS: f32 = 50.0;
const ICE: f32 = 0.5;

/// The middle of the oval's first bend.
fn is_icy(point: Point) -> bool {
    (point - at(STRAIGHT + RADIUS, RADIUS)).xz().norm() < 20.0
}

fn on_oval(track: Path) -> (Rig, DriverId) {
    let mut rig = Rig::new();
    let id = rig.add(Car::sedan(), 100.0, FollowPath::new(track.looped()));
    (rig, id)
}

fn lap(rig: &mut Rig, id: DriverId, grip: f32) -> Lap {
    let mut strayed = 0.0_f32;
    for _ in 0..10_000 {
        rig.fleet.set_surface_grip(id, if is_icy(rig.position(id)) { grip } else { 1.0 }).unwrap();
        rig.step();
        strayed = strayed.max(off_oval(rig.position(id), STRAIGHT, RADIUS));
        let mut kinds = rig.fleet.events().iter().map(|event| event.kind());
        if let Some(EventKind::Lap { seconds, .. }) = kinds.find(|kind| matches!(kind, EventKind::Lap { .. })) {
            return Lap { seconds, strayed };
        }
    }
    panic!("no lap");
}

fn clean_lap() -> f32 {
    let (mut rig, id) = on_oval(path(&oval(STRAIGHT, RADIUS)));
    [(); 2].map(|()| lap(&mut rig, id, 1.0))[1].seconds
}

#[test]
fn one_icy_patch_costs_one_corner_and_is_remembered_in_a_saved_game() -> Result<()> {
    let (mut rig, id) = on_oval(path(&oval(STRAIGHT, RADIUS)));
    let (first, clean) = (lap(&mut rig, id, ICE), clean_lap());
    let (saved, vehicle) = (rig.fleet.to_saved(&Registry::new())?, rig.fleet.remove(id)?);
    rig.fleet = Fleet::restore(&saved, &Registry::new(), |_| Result::<_>::Ok(vehicle.clone()))?;
    let later = [(); 2].map(|()| lap(&mut rig, id, ICE));
    assert!(first.strayed > 3.0, "{first:?}");
    assert!(later.iter().all(|lap| lap.strayed < 1.5 && lap.seconds < 1.13 * clean), "{later:?}, clean {clean}");
    Ok(())
}

#[test]
fn sliding_again_in_the_same_place_is_not_taken_for_rain() {
    let (mut rig, id) = on_oval(path(&oval(STRAIGHT, RADIUS)));
    let mut far_bend = 0.0_f32;
    rig.watch(400.0, |rig| {
        let (at, time) = (rig.position(id), rig.fleet.time() as f32);
        // Each visit finds it a little worse.
        let grip = (0.5 - 0.001 * time).max(0.25);
        rig.fleet.set_surface_grip(id, if is_icy(at) { grip } else { 1.0 }).unwrap();
        far_bend = if time > 330.0 && at.x < -0.8 * RADIUS { far_bend.max(rig.speed(id)) } else { far_bend };
    });
    assert!(far_bend > 0.85 * (VehicleSpec::sedan().grip() * 9.81 * RADIUS).sqrt(), "{far_bend} m/s");
}

#[test]
fn grip_comes_back_after_rain() -> Result<()> {
    let (mut rig, id) = on_oval(path(&oval(STRAIGHT, RADIUS)));
    rig.fleet.set_surface_grip(id, 0.65)?;
    rig.wait(100.0);
    let (laps, clean) = ([(); 14].map(|()| lap(&mut rig, id, 1.0).seconds), clean_lap());
    assert!(laps[1] > 1.08 * clean && laps[13] < 1.01 * clean, "{laps:?}, clean {clean}");
    Ok(())
}

#[test]
fn a_patch_that_has_dried_is_won_back_or_can_be_forgotten() -> Result<()> {
    let (mut rig, id) = on_oval(path(&oval(STRAIGHT, RADIUS)));
    lap(&mut rig, id, ICE);
    let (mut told, clean) = (rig.fleet.clone(), clean_lap());
    let laps = [(); 8].map(|()| lap(&mut rig, id, 1.0).seconds / clean);
    assert!(laps[0] > 1.03 && laps[7] < 1.005, "{laps:?}");
    told.driver_mut(id)?.forget_slides();
    rig.fleet = told;
    assert!([(); 2].map(|()| lap(&mut rig, id, 1.0))[1].seconds < 1.005 * clean);
    Ok(())
}

#[test]
fn ice_that_waypoints_or_a_surface_state_is_slowed_for_the_first_time() -> Result<()> {
    let points = oval(STRAIGHT, RADIUS).into_iter().map(|(x, left)| at(x, left));
    let is_near = |point: Point| (point - at(STRAIGHT + RADIUS, RADIUS)).norm() < 28.0;
    let stated = Path::from_waypoints(
        points.map(|point| Waypoint::new(point).with_grip(if is_near(point) { ICE } else { 1.0 })),
    )?;
    let (by_waypoints, mut by_surface) = (on_oval(stated), on_oval(path(&oval(STRAIGHT, RADIUS))));
    let ice = by_surface.0.fleet.add_surface(Surface::new(Region::circle(at(STRAIGHT + RADIUS, RADIUS), 20.0)?, ICE)?);
    let clean = clean_lap();
    for (mut rig, id) in [by_waypoints, by_surface] {
        let laps = [(); 2].map(|()| lap(&mut rig, id, ICE));
        assert!(laps.iter().all(|lap| lap.strayed < 1.0) && laps[1].seconds < 1.13 * clean, "{laps:?}, clean {clean}");
        if rig.fleet.remove_surface(ice).is_some() {
            assert!(lap(&mut rig, id, 1.0).seconds < 1.005 * clean);
        }
    }
    Ok(())
}

#[test]
fn a_surface_on_a_bridge_does_not_slow_the_road_below() -> Result<()> {
    let (mut rig, id) = on_oval(path(&oval(STRAIGHT, RADIUS)));
    rig.fleet.add_surface(Surface::new(Region::circle(at(STRAIGHT, RADIUS), 100.0)?, 0.2)?.with_heights(4.0, 8.0)?);
    assert!([(); 2].map(|()| lap(&mut rig, id, 1.0))[1].seconds < 1.005 * clean_lap());
    Ok(())
}

#[test]
fn a_goal_on_stated_ice_is_not_overrun() -> Result<()> {
    let mut rig = Rig::new();
    let id = rig.add(Car::sedan(), 25.0, GoTo::new(at(200.0, 0.0)));
    rig.fleet.add_surface(Surface::new(Region::circle(at(200.0, 0.0), 80.0)?, 0.15)?);
    rig.watch(60.0, |rig| {
        assert!(rig.position(id).x < 201.0);
        rig.fleet.set_surface_grip(id, if rig.position(id).x > 120.0 { 0.15 } else { 1.0 }).unwrap();
    });
    assert_eq!(rig.status(id), Status::Arrived);
    Ok(())
}

#[test]
fn a_bend_drawn_with_few_points_is_taken_at_a_steady_speed() {
    let point = |index: u8| f32::from(index) * std::f32::consts::TAU / 18.0;
    let ring: Vec<_> = (0..18).map(point).map(|angle| (50.0 * angle.sin(), 50.0 - 50.0 * angle.cos())).collect();
    let (mut rig, id) = on_oval(path(&ring));
    rig.wait(15.0);
    let (mut least, mut most) = (f32::MAX, 0.0_f32);
    rig.watch(15.0, |rig| {
        assert!(rig.fleet.driver(id).unwrap().controls().brake() < 0.05);
        (least, most) = (least.min(rig.speed(id)), most.max(rig.speed(id)));
    });
    assert!(least > 21.0 && most - least < 0.3, "{least} to {most} m/s");
}

#[test]
fn ripples_in_the_road_are_not_taken_for_ice() {
    let (mut rig, points) = (Rig::bare(), 800);
    let vertex = |index: u32| {
        let (angle, radius) =
            ((index / 2) as f32 * std::f32::consts::TAU / points as f32, 40.0 + 20.0 * (index % 2) as f32);
        Vector::new(radius * angle.sin(), 0.02 * (70.0 * angle).sin(), radius * angle.cos() - RADIUS)
    };
    let quad =
        |index: u32| [[0, 1, 2], [1, 3, 2]].map(|corners| corners.map(|corner| (2 * index + corner) % (2 * points)));
    rig.fix(
        ColliderBuilder::trimesh((0..2 * points).map(vertex).collect(), (0..points).flat_map(quad).collect()).unwrap(),
    );
    let id = rig.add(Car::sedan(), 100.0, FollowPath::new(path(&oval(0.0, RADIUS)).looped()));
    rig.watch(40.0, |rig| assert!(off_oval(rig.position(id), 0.0, RADIUS) < 1.5));
    assert!(rig.speed(id) > 20.5 && rig.fleet.driver(id).unwrap().readout().grip_found() > 0.9);
}

#[test]
fn model_cars_from_two_kilograms_up_hold_their_line() -> Result<()> {
    for (mass, length) in [(2.0, 0.4), (3.5, 0.55), (12.0, 0.8), (50.0, 1.2)] {
        let size = VehicleSpec::kart().with_length(length)?.with_width(0.55 * length)?.with_height(0.35 * length)?;
        let axles =
            size.with_wheelbase(0.6 * length)?.with_rear_overhang(0.2 * length)?.with_max_step(0.03 * length)?;
        let engine = axles.with_mass(mass)?.with_engine_force(6.0 * mass)?.with_power(45.0 * mass)?;
        let (mut rig, spec) = (Rig::new(), engine.with_brake_force(9.0 * mass)?.with_drag(0.005 * mass)?);
        let corners = [(0.0, 0.0), (20.0, 0.0), (20.0, 20.0), (0.0, 20.0)];
        let (id, route) = (rig.send(Car::new(spec), 7.0, &corners), path(&corners));
        rig.watch(20.0, |rig| assert!(distance_from(&route, rig.position(id)) < 1.2 * length, "{mass} kg"));
        assert_eq!(rig.status(id), Status::Arrived, "{mass} kg");
    }
    Ok(())
}

#[test]
fn a_car_is_driven_to_the_weight_that_its_gravity_scale_gives_it() {
    let [light, heavy] = [0.4, 1.5].map(|scale| {
        let (mut rig, id) = on_oval(path(&oval(0.0, RADIUS)));
        rig.body(id).set_gravity_scale(scale, true);
        rig.watch(30.0, |rig| assert!(off_oval(rig.position(id), 0.0, RADIUS) < 1.0, "at {scale}"));
        rig.speed(id) / (VehicleSpec::sedan().grip() * 9.81 * scale * RADIUS).sqrt()
    });
    assert!(light > 0.95 && heavy > 0.95, "{light} and {heavy} of the limit");
}
