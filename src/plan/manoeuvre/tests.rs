use std::f32::consts::{FRAC_PI_2, PI, TAU};

use super::*;
use crate::geometry::Rect;

pub(in crate::plan) fn block(x0: f32, y0: f32, x1: f32, y1: f32) -> [Wall; 4] {
    let (low, high) = (Vec2::new(x0, y0), Vec2::new(x1, y1));
    Rect { centre: Pose::new((low + high) / 2.0, 0.0), half: (high - low) / 2.0 }.walls()
}

pub(in crate::plan) fn pose(x: f32, y: f32, heading: f32) -> Pose {
    Pose::new(Vec2::new(x, y), heading)
}

/// Checks that the legs join up and can be steered, and returns their least gap to the walls.
pub(in crate::plan) fn drivable_gap(spec: &VehicleSpec, start: Pose, legs: &[Leg], walls: &[Wall]) -> f32 {
    let (mut last, mut least) = (start, f32::MAX);
    for leg in legs {
        assert!(length(leg.samples[0].pose.at - last.at) < 0.02);
        assert!(leg.samples[0].pose.angle_to(last.facing).abs() < 0.03);
        for pair in leg.samples.windows(2) {
            let (from, to) = (pair[0].pose, pair[1].pose);
            let moved = from.towards(&to, 0.5).local_direction(to.at - from.at) / leg.spacing;
            assert!((moved - Vec2::new(if leg.reverse { -1.0 } else { 1.0 }, 0.0)).norm() < 0.06, "{moved:?} {from:?}");
            assert!(from.angle_to(to.facing).abs() / leg.spacing < 1.0 / spec.turning_radius(), "{from:?}");
            least = walls.iter().map(|wall| spec.footprint(&to).gap_to_wall(wall)).fold(least, f32::min);
        }
        last = leg.end().pose;
    }
    least
}

fn solve(start: Pose, goal: &Goal, walls: &[Wall], slice: u32) -> (Result<Manoeuvre, NoWay>, u32) {
    let spec = VehicleSpec::sedan();
    let area = ManoeuvreSearch::area(&spec, &start, goal);
    let mut search = ManoeuvreSearch::new(&spec, start, 0.0, goal.clone(), walls.to_vec(), area);
    let mut work = 0;
    loop {
        let mut budget = slice;
        let poll = search.advance(&mut budget);
        work += slice - budget;
        if let Poll::Ready(result) = poll {
            return (result, work);
        }
    }
}

fn at(pose: Pose) -> Goal {
    Goal::Pose { pose, tolerance: 0.2, heading_tolerance: 0.05 }
}

/// The legs to a pose and their least gap.
fn park(start: Pose, end: Pose, walls: &[Wall]) -> (Vec<Leg>, f32) {
    let legs = solve(start, &at(end), walls, 20_000).0.unwrap().legs;
    assert!(length(legs.last().unwrap().end().pose.at - end.at) < 0.15);
    let gap = drivable_gap(&VehicleSpec::sedan(), start, &legs, walls);
    (legs, gap)
}

#[test]
fn it_turns_round_in_a_street_with_room_to_spare() {
    let (legs, gap) = park(pose(0.0, -1.5, 0.0), pose(-8.0, 1.5, PI), &block(-50.0, -4.0, 50.0, 4.0));
    assert!(legs.len() == 3 && gap > 0.2, "{} legs, {gap} m", legs.len());
}

#[test]
fn it_turns_round_in_streets_little_wider_than_it_is_long() {
    for (half_width, far) in [(3.0, -16.0), (2.7, -8.0), (2.7, -30.0)] {
        let walls = block(-90.0, -half_width, 90.0, half_width);
        assert!(park(pose(0.0, 0.0, 0.0), pose(far, 0.0, PI), &walls).1 > 0.045);
    }
}

#[test]
fn it_parks_in_a_short_space_whatever_the_slices_of_work() {
    let walls = [block(-12.0, -0.9, -1.4, 0.9), block(4.0, -0.9, 12.0, 0.9), block(-20.0, -2.0, 20.0, -1.2)].concat();
    let (start, end) = (pose(-6.0, 3.0, 0.0), pose(0.0, 0.0, 0.0));
    let (legs, gap) = park(start, end, &walls);
    assert!(gap > 0.045);
    assert_eq!(solve(start, &at(end), &walls, 7).0.unwrap().legs, legs);
}

#[test]
fn it_leaves_a_wall_that_it_is_touching_or_alongside() {
    for (start, least) in [(pose(0.0, 0.93, 0.0), 0.02), (pose(0.0, 3.39, -FRAC_PI_2), -0.02)] {
        assert!(park(start, pose(15.0, 8.0, 0.0), &block(-60.0, -1.0, 60.0, 0.0)).1 > least);
    }
}

#[test]
fn a_point_inside_the_turning_circle_is_reached_without_a_loop() {
    let point = Vec2::new(1.3, 3.0);
    let legs = solve(Pose::default(), &Goal::Point { at: point, tolerance: 0.5 }, &[], 20_000).0.unwrap().legs;
    assert!(legs.iter().map(Leg::length).sum::<f32>() < 15.0);
    assert!(length(legs.last().unwrap().end().pose.offset(1.3, 0.0) - point) <= 0.25);
}

#[test]
fn it_rejoins_a_line_beyond_an_obstacle() {
    let line: Vec<_> = (1..8).map(|i| (pose(4.0 * i as f32, 0.0, 0.0), -4.0 * i as f32)).collect();
    let walls = block(4.0, -2.0, 10.0, 2.0);
    let way = solve(Pose::default(), &Goal::Join(line.clone()), &walls, 20_000).0.unwrap();
    assert!(drivable_gap(&VehicleSpec::sedan(), Pose::default(), &way.legs, &walls) > 0.2);
    let last = way.legs.last().unwrap();
    assert!(!last.reverse && length(last.end().pose.at - line[way.joins].0.at) < 0.02);
}

#[test]
fn it_says_promptly_why_there_is_no_way() {
    let goal = at(pose(20.0, 0.0, 0.0));
    let garage = [block(16.0, 0.85, 17.0, 2.0), block(16.0, -2.0, 17.0, -0.85)].concat();
    let garage = [&garage[..], &block(17.0, -1.3, 25.0, 1.3)[2..], &block(17.0, -1.3, 25.0, 1.3)[..1]].concat();
    for (walls, why) in [
        (&block(21.0, -5.0, 22.0, 5.0)[..], NoWay::GoalObstructed),
        (&block(12.0, -6.0, 30.0, 6.0), NoWay::CutOff),
        (&garage, NoWay::TooTight),
    ] {
        let (result, work) = solve(Pose::default(), &goal, walls, 20_000);
        assert_eq!(result, Err(why));
        assert!(work < if why == NoWay::TooTight { 3_000_000 } else { 20_000 }, "{why:?} took {work}");
    }
}

#[test]
fn nonsense_ends_in_a_refusal() {
    for bad in [f32::NAN, f32::INFINITY, 1.0e30] {
        assert!(solve(pose(bad, 0.0, 0.0), &at(pose(5.0, 5.0, 0.0)), &block(8.0, 8.0, 9.0, 9.0), 20_000).0.is_err());
    }
}

#[test]
fn ways_among_random_pillars_are_drivable_and_clear() {
    let mut rng = fastrand::Rng::with_seed(9);
    let mut random = || pose(rng.f32() * 40.0, rng.f32() * 40.0, rng.f32() * TAU);
    for _ in 0..40 {
        let (start, end) = (random(), random());
        let mut walls: Vec<_> = (0..30).map(|_| random().at).map(|at| Wall { a: at, b: at, radius: 0.8 }).collect();
        walls.retain(|wall| {
            [start, end].iter().all(|pose| VehicleSpec::sedan().footprint(pose).gap_to_wall(wall) > 0.3)
        });
        assert!(park(start, end, &walls).1 > 0.045);
    }
}
