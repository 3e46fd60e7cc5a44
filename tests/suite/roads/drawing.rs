//! From lines to lanes, junctions, a surface and paint.

use wheelman::Up;
use wheelman::rapier::rapier3d::prelude::ColliderBuilder;

use super::*;

fn turns(roads: &RoadNetwork) -> usize {
    roads.lanes().filter(Lane::is_turn).count()
}

#[test]
fn junctions_form_where_streets_meet_on_one_level() {
    let with = |other: Street| turns(&plan([street(&[(-90.0, 0.0), (90.0, 0.0)]), other]).build().unwrap());
    assert_eq!(with(street(&[(0.0, -90.0), (0.0, 90.0)])), 12);
    for reaches in [-3.5, 0.0, 2.0] {
        assert_eq!(with(street(&[(0.0, -90.0), (0.0, reaches)])), 6, "drawn to {reaches}");
    }
    assert_eq!(with(street(&[(0.0, -90.0), (0.0, -9.0)])), 0);
    assert_eq!(with(Street::new([[0.0, 6.0, -90.0], [0.0, 6.0, 90.0]]).unwrap()), 0);
    let eight = street(&[(0.0, 0.0), (90.0, 90.0), (90.0, 0.0), (0.0, 90.0), (0.0, 0.0)]);
    assert_eq!(turns(&plan([eight]).build().unwrap()), 12 + 2);
}

#[test]
fn lanes_lie_on_their_side_in_any_world() {
    for (side, up) in [(Side::Right, Up::Y), (Side::Left, Up::Y), (Side::Right, Up::Z)] {
        let line = Street::new([[0.0, 0.0, 0.0], [90.0, 0.0, 0.0]]).unwrap().with_lanes(2, 1).unwrap();
        let roads = StreetPlan::new(side).with_up(up).with_street(line).build().unwrap();
        let to_kerb = up.direction(std::f32::consts::FRAC_PI_2) * if side == Side::Left { 1.0 } else { -1.0 };
        let lanes = roads.lanes().map(|lane| lane.place(9.0));
        let lanes = Vec::from_iter(lanes.map(|place| (place.position.coords.dot(&to_kerb), place.heading.cos())));
        for (found, expected) in lanes.into_iter().zip([(5.25, 1.0), (1.75, 1.0), (-1.75, -1.0)]) {
            assert!((found.0 - expected.0).abs() + (found.1 - expected.1).abs() < 1.0e-3, "{side:?} {up:?} {found:?}");
        }
    }
}

#[test]
fn any_tangle_of_streets_gives_lanes_that_join_up() {
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..150 {
        let streets = Vec::from_iter((0..rng.usize(1..7)).map(|_| {
            let points = Vec::from_iter((0..rng.usize(2..5)).map(|_| (300.0 * rng.f32(), 300.0 * rng.f32())));
            street(&points).with_lanes(rng.u32(1..3), rng.u32(..3)).unwrap()
        }));
        let roads = plan(streets).build().unwrap();
        for lane in roads.lanes() {
            for next in lane.next().map(|next| roads.lane(next).unwrap()) {
                assert!((lane.place(lane.length()).position - next.place(0.0).position).norm() < 0.05);
            }
        }
        let mesh = roads.mesh();
        let corners = mesh.triangles.iter().map(|corners| corners.map(|corner| mesh.vertices[corner as usize]));
        assert!(corners.into_iter().all(|[a, b, c]| (b - a).cross(&(c - a)).y > 0.0));
    }
}

#[test]
fn cars_drive_on_the_surface_alone_over_a_bridge_and_round_a_roundabout() {
    let bridge = [
        [-120.0, 0.0, 0.0],
        [-70.0, 0.0, 0.0],
        [-10.0, 5.0, 0.0],
        [10.0, 5.0, 0.0],
        [70.0, 0.0, 0.0],
        [120.0, 0.0, 0.0],
    ];
    let under = street(&[(120.0, 0.0), (120.0, 70.0), (0.0, 70.0), (0.0, -70.0)]);
    let plan = plan([Street::new(bridge).unwrap(), under, street(&[(120.0, 0.0), (120.0, -60.0)])]);
    let (roads, mut rig) =
        (plan.with_control(at(120.0, 0.0), JunctionControl::Roundabout(16.0)).build().unwrap(), Rig::bare());
    let mesh = roads.mesh();
    let vertices = mesh.vertices.iter().map(|point| point.coords.into()).collect();
    rig.fix(ColliderBuilder::trimesh(vertices, mesh.triangles).unwrap());
    rig.fleet.set_roads(roads);
    let car = rig.sedan((-110.0, -2.0), travel(-2.0, -50.0));
    let track = rig.see_home(car, 70.0);
    assert!(track.iter().any(|at| at.y > 4.5) && track.iter().all(|at| at.y > -0.2));
    assert!(track.iter().any(|at| at.x > 133.0), "it goes round the far side");
}

#[test]
fn paint_says_who_stops_and_who_may_overtake() {
    let count =
        |plan: StreetPlan, kind| plan.build().unwrap().markings().iter().filter(|paint| paint.kind == kind).count();
    let controlled = |control| crossroads().with_control(at(0.0, 0.0), control);
    assert_eq!(count(crossroads(), MarkingKind::GiveWayLine), 2);
    assert_eq!(
        [JunctionControl::Stop, JunctionControl::Lights]
            .map(|control| count(controlled(control), MarkingKind::StopLine)),
        [2, 4]
    );
    assert_eq!([MarkingKind::SolidCentre, MarkingKind::Edge].map(|kind| count(crossroads(), kind)), [4, 8 + 4]);
    assert_eq!(count(crossroads().with_crossing(at(50.0, 0.0)), MarkingKind::SolidCentre), 5);
    let signs = Vec::from_iter(
        controlled(JunctionControl::Stop)
            .build()
            .unwrap()
            .signs()
            .map(|(place, sign)| (place.position.x.abs() < 2.0, sign)),
    );
    assert_eq!(signs, [(true, Sign::Stop); 2]);
    assert_eq!(count(plan([street(&[(0.0, 0.0), (90.0, 0.0)]).with_overtaking(true)]), MarkingKind::BrokenCentre), 1);
}

#[test]
fn what_cannot_be_built_says_why() {
    let fault = |plan: StreetPlan| plan.build().unwrap_err().to_string();
    assert!(fault(plan([])).contains("no lane"));
    assert!(
        fault(crossroads().with_control(at(70.0, 0.0), JunctionControl::Lights)).contains("[70, 0, -0]: no junction")
    );
    assert!(fault(crossroads().with_crossing(at(70.0, 70.0))).contains("no street"));
    assert!(
        fault(crossroads().with_control(at(0.0, 0.0), JunctionControl::Roundabout(120.0))).contains("only 150 m long")
    );
    assert!(fault(crossroads().with_control(at(0.0, 0.0), JunctionControl::Roundabout(f32::NAN))).contains("radius"));
    assert!(fault(plan([Street::new([[0.0, 0.0, 0.0], [0.0, 90.0, 0.0]]).unwrap()])).contains("street 0"));
    assert!(Street::new([[0.0, f32::NAN, 0.0]]).is_err() && Street::new([[0.0; 3]; 0]).is_err());
    assert!(street(&[(0.0, 0.0), (9.0, 0.0)]).with_lanes(0, 0).is_err());
}

#[test]
fn the_last_control_of_a_junction_holds() {
    let with = |controls: &[JunctionControl]| {
        let roads = controls.iter().fold(crossroads(), |plan, &control| plan.with_control(at(0.0, 0.0), control));
        roads.build().map(|roads| (roads.lanes().count(), roads.signals().len())).unwrap()
    };
    for last in [JunctionControl::Lights, JunctionControl::Roundabout(12.0)] {
        assert_eq!(with(&[JunctionControl::Roundabout(10.0), last]), with(&[last]));
    }
}

#[test]
fn roads_with_another_up_axis_are_an_error() {
    let street = Street::new([[-90.0, 0.0, 0.0], [90.0, 0.0, 0.0]]).unwrap();
    let mut rig = town(plan([street]).with_up(wheelman::Up::Z));
    assert!(rig.fleet.drive(&mut rig.world).unwrap_err().to_string().contains("up axis"));
}
