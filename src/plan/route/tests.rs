use std::f32::consts::PI;

use super::*;
use crate::VehicleSpec;
use crate::geometry::{Area, Pose, Wall};
use crate::plan::manoeuvre::tests::{block, drivable_gap, pose};

#[derive(Default)]
pub(in crate::plan) struct Plain {
    pub walls: Vec<Wall>,
    pub verges: Vec<Wall>,
}

impl Surroundings for Plain {
    fn walls(&self, area: Area, _: &[Vec3], _: &mut u32) -> Vec<Wall> {
        self.walls.iter().copied().filter(|wall| wall.area().overlaps(&area)).collect()
    }

    fn verges(&self, _: Area, _: &[Vec3], _: &mut u32) -> Vec<Wall> {
        self.verges.clone()
    }

    fn height(&self, near: Vec3, _: &mut u32) -> f32 {
        near.z
    }
}

fn among(blocks: &[[Wall; 4]]) -> Plain {
    Plain { walls: blocks.concat(), ..Plain::default() }
}

fn trip(spec: VehicleSpec, start: Pose, (x, y): (f32, f32)) -> Trip {
    let goal = Goal::Point { at: Vec2::new(x, y), tolerance: 0.5 };
    Trip {
        spec,
        start,
        speed: 0.0,
        yaw_rate: None,
        max_speed: 12.0,
        model: crate::vehicle::Model::new(&spec, 9.81),
        train: Default::default(),
        berths: [0.0; 2],
        goal,
    }
}

/// The legs through `corners`, checked to be drivable, and their least gap.
fn fit(trip: &Trip, corners: &[(f32, f32)], plain: &Plain) -> Result<(Vec<Leg>, f32), Misfit> {
    let inner = corners.iter().map(|&(x, y)| Vec3::new(x, y, 0.0));
    let corridor: Vec<_> = [Vec3::zeros()].into_iter().chain(inner).chain([Vec3::zeros()]).collect();
    let mut fit = RouteFit::new(trip.clone(), &corridor, Effort::Quick);
    let legs = loop {
        if let Poll::Ready(result) = fit.advance(plain, &mut 500) {
            break result?;
        }
    };
    assert!(trip.goal.is_met(&trip.spec, &legs.last().unwrap().end().pose, 0.6));
    let gap = drivable_gap(&trip.spec, trip.start, &legs, &plain.walls);
    Ok((legs, gap))
}

fn tightest(leg: &Leg) -> f32 {
    leg.samples.iter().map(|sample| sample.curvature.abs()).fold(0.0, f32::max).recip()
}

/// A street of this width that turns left at the origin.
fn corner(width: f32) -> Plain {
    among(&[block(-80.0, 0.0, 0.0, 80.0), block(-80.0, -width, width, 80.0)])
}

#[test]
fn corners_are_as_wide_as_the_room_allows() {
    let trip = trip(VehicleSpec::sedan(), pose(-60.0, -4.0, 0.0), (4.0, 60.0));
    let (legs, gap) = fit(&trip, &[(0.0, -0.9), (0.9, 0.0)], &corner(8.0)).unwrap();
    assert!(legs.len() == 1 && gap > 0.6 && tightest(&legs[0]) > 9.0, "{gap} m, radius {}", tightest(&legs[0]));
}

#[test]
fn a_truck_swings_out_for_a_corner_or_says_where_it_cannot() {
    let through = |width: f32| {
        let trip = trip(VehicleSpec::truck(), pose(-60.0, -0.5 * width, 0.0), (0.5 * width, 60.0));
        fit(&trip, &[(0.0, -1.25), (1.25, 0.0)], &corner(width))
    };
    let (legs, gap) = through(6.5).unwrap();
    assert!(legs.len() == 1 && gap > 0.25, "{} legs, {gap} m", legs.len());
    assert!(matches!(through(3.6), Err(Misfit::At(at, _)) if at.norm() < 8.0));
}

#[test]
fn manoeuvres_are_spliced_in_at_both_ends() {
    let goal = Goal::Pose { pose: pose(3.5, 60.0, -0.5 * PI), tolerance: 0.3, heading_tolerance: 0.1 };
    let trip = Trip { goal, ..trip(VehicleSpec::sedan(), pose(-60.0, -3.5, PI), (0.0, 0.0)) };
    let (legs, gap) = fit(&trip, &[(0.0, -0.9), (0.9, 0.0)], &corner(7.0)).unwrap();
    assert!(gap > 0.2 && legs.iter().any(|leg| !leg.reverse && leg.length() > 90.0));
}

#[test]
fn a_moving_car_is_given_no_bend_that_it_cannot_take() {
    let moving = |goal| Trip { speed: 20.0, max_speed: 20.0, ..trip(VehicleSpec::sedan(), Pose::default(), goal) };
    let (legs, _) = fit(&moving((60.0, 60.0)), &[], &Plain::default()).unwrap();
    assert!(legs[0].samples[0].curvature * 400.0 < 9.0);
    assert_eq!(fit(&moving((-60.0, 5.0)), &[], &Plain::default()), Err(Misfit::TooFast));
}

#[test]
fn a_route_begins_with_the_turning_that_the_car_has() {
    let first_bend = |yaw_rate| {
        let truck = trip(VehicleSpec::truck(), Pose::default(), (70.0, 50.0));
        let (legs, _) = fit(&Trip { speed: 10.0, yaw_rate, ..truck }, &[], &Plain::default()).unwrap();
        legs[0].samples[0].curvature
    };
    let (from_any, from_right) = (first_bend(None), first_bend(Some(-0.3)));
    assert!(from_any > 0.0 && from_right < 0.0, "{from_any} and {from_right} a metre");
}

#[test]
fn a_company_keeps_its_lanes_round_a_corner() {
    let gap_in = |lane: f32, width: f32| {
        let alone = trip(VehicleSpec::sedan(), pose(-60.0, -0.5 * width, 0.0), (0.5 * width, 60.0));
        let berths = [lane, 1.0 - lane].map(|share| share * 3.5 * alone.spec.width);
        fit(&Trip { berths, ..alone }, &[(0.0, -0.9), (0.9, 0.0)], &corner(width)).unwrap().1
    };
    assert!(gap_in(1.0, 20.0) > gap_in(0.0, 20.0) + 3.0);
    assert!(gap_in(1.0, 6.0) > 0.45);
}

#[test]
fn it_keeps_off_costly_ground() {
    let plain = Plain { verges: block(30.0, -20.0, 70.0, 20.0).into(), ..Plain::default() };
    let trip = trip(VehicleSpec::sedan(), Pose::default(), (100.0, 0.0));
    let (legs, _) = fit(&trip, &[(30.0, 20.0), (70.0, 20.0)], &plain).unwrap();
    assert!(drivable_gap(&trip.spec, trip.start, &legs, &plain.verges) > 0.0);
}

#[test]
fn random_slaloms_are_driven_forwards_with_room() {
    let mut rng = fastrand::Rng::with_seed(3);
    for round in 0..30 {
        let spec = [VehicleSpec::sedan(), VehicleSpec::truck(), VehicleSpec::kart()][round % 3];
        let (mut blocks, mut corners, mut x) = (Vec::new(), Vec::new(), 0.0);
        for side in [1.0, -1.0].repeat(4) {
            x += spec.length * (4.0 + 4.0 * rng.f32());
            let (tip, depth) = (side * spec.length * 2.0 * rng.f32(), spec.length * rng.f32());
            blocks.push(block(x, tip.min(-side * 99.0), x + depth, tip.max(-side * 99.0)));
            let (out, half) = (tip + side * 0.5 * spec.width, 0.4 * spec.width);
            corners.extend([(x - half, out), (x + depth + half, out)]);
        }
        let trip = trip(spec, Pose::default(), (x + 6.0 * spec.length, 0.0));
        let (legs, gap) = fit(&trip, &corners, &among(&blocks)).unwrap();
        assert!(legs.len() == 1 && gap > 0.45 * spec.scale().sqrt(), "round {round}: {} legs, {gap} m", legs.len());
    }
}

#[test]
fn a_lorry_that_has_just_passed_its_turning_goes_back_to_it() {
    let plain = among(&[block(-52.0, -52.0, 0.0, 0.0), block(14.0, -52.0, 60.0, 0.0), block(-52.0, 13.0, 0.0, 60.0)]);
    for step in 0..12 {
        let start = pose(2.5 + 0.5 * (step % 4) as f32, -2.0, -1.87 + 0.15 * (step / 4) as f32);
        let trip = Trip { berths: [7.5, 0.0], ..trip(VehicleSpec::truck(), start, (-50.0, 6.0)) };
        let (legs, gap) = fit(&trip, &[(1.6, -0.6), (0.0, 1.6)], &plain).unwrap();
        assert!(gap > 0.05 && legs.iter().any(|leg| leg.reverse), "{step}: {gap} m");
    }
}
