//! What planners rely on. The public API is tested in the suite.

use std::task::Poll;

use approx::assert_abs_diff_eq;

use super::*;
use crate::geometry::{Area, Bounds, Pose, Rect, Up, Vec2, Vec3};

fn at(x: f32, y: f32) -> Vec3 {
    Vec3::new(x, y, 0.0)
}

fn block(x0: f32, y0: f32, x1: f32, y1: f32) -> Bounds {
    Bounds::new([x0, y0, 0.0], [x1, y1, 4.0])
}

/// With z up, so that the world is the plan frame.
fn bake(half: f32, blocks: &[Bounds]) -> (Level, NavMesh) {
    let mut level = Level::new();
    for &bounds in [Bounds::new([-half, -half, -1.0], [half, half, 0.0])].iter().chain(blocks) {
        level.add_box(bounds).unwrap();
    }
    let mesh = NavMesh::bake(&level, BakeSettings::default().with_up(Up::Z).unwrap()).unwrap();
    (level, mesh)
}

/// A lane 5 m wide along the x axis, and a long way round.
fn lane() -> (Level, NavMesh) {
    bake(70.0, &[block(-30.0, 2.5, 30.0, 40.0), block(-30.0, -80.0, 30.0, -2.5)])
}

fn across() -> CorridorSearch {
    CorridorSearch::new(at(-50.0, 0.0), at(50.0, 0.0))
}

#[test]
fn an_obstruction_closes_a_lane_only_if_it_plugs_it() {
    let mesh = lane().1;
    let length = |obstruction| across().avoiding([obstruction]).finish(&mesh).unwrap().length;
    let truck = Rect { centre: Pose::new(Vec2::new(5.0, 0.0), 0.0), half: Vec2::new(4.0, 1.25) };
    assert!(length(Obstruction::rect(truck, 0.0)) > 140.0);
    assert!(length(Obstruction::rect(truck, 0.0).with_toll(50.0)) > 140.0);
    assert!(length(Obstruction::rect(truck, 0.0).with_toll(1.0)) < 100.5);
    assert!(length(Obstruction::rect(truck, 6.0)) < 100.01, "it is on another level");
    assert!((100.01..101.0).contains(&length(Obstruction::disc(at(-42.0, 0.0), 1.0))));
    assert!(length(Obstruction::disc(at(0.0, 2.0), 0.5)) < 100.1);
    assert!(length(Obstruction::disc(at(f32::NAN, 0.0), f32::INFINITY)) < 100.01);
}

#[test]
fn corridors_keep_clear_of_any_obstructions() {
    let (mesh, mut rng) = (lane().1, fastrand::Rng::with_seed(1));
    for round in 0..300 {
        let discs: Vec<_> =
            (0..12).map(|_| (at(34.0 + 28.0 * rng.f32(), 40.0 * rng.f32() - 20.0), 2.0 * rng.f32())).collect();
        let search = CorridorSearch::new(at(50.0, -40.0), at(45.0, 40.0));
        let blocked = discs.iter().map(|&(centre, radius)| Obstruction::disc(centre, radius));
        let tolls = discs.iter().take(round % 3).map(|disc| Obstruction::disc(disc.0, 6.0).with_toll(0.1));
        let corridor = search.avoiding(blocked.chain(tolls)).finish(&mesh).unwrap();
        assert!(corridor.length < 90.0, "round {round}: {}", corridor.length);
        for leg in corridor.points.windows(2) {
            let leg = crate::geometry::Wall { a: leg[0].xy(), b: leg[1].xy(), radius: 0.0 };
            assert!(discs.iter().all(|disc| leg.distance_to(disc.0.xy()) > disc.1 + 0.85), "round {round}");
        }
    }
}

#[test]
fn a_search_in_slices_gives_the_same_corridor_and_heeds_a_rebake() {
    let (mut level, mut mesh) = lane();
    let run = |mut search: CorridorSearch, mesh: &NavMesh| loop {
        if let Poll::Ready(corridor) = search.advance(mesh, &mut 1) {
            break corridor.unwrap();
        }
    };
    let mut search = across();
    assert!(search.advance(&mesh, &mut 17).is_pending());
    assert_eq!(run(search.clone(), &mesh), across().finish(&mesh).unwrap());
    level.add_box(block(0.0, -3.0, 1.0, 3.0)).unwrap();
    mesh.update(&level, &mut { u32::MAX });
    assert!(run(search, &mesh).length > 140.0);
}

#[test]
fn a_goal_that_is_shut_in_is_known_without_searching_the_world() {
    let walls = [(-9.0, -9.0, 9.0, -8.0), (-9.0, 8.0, 9.0, 9.0), (-9.0, -9.0, -8.0, 9.0), (8.0, -9.0, 9.0, 9.0)];
    let mesh = bake(1000.0, &walls.map(|(x0, y0, x1, y1)| block(x0, y0, x1, y1))).1;
    let outcome = CorridorSearch::new(at(300.0, 0.0), at(0.0, 0.0)).advance(&mesh, &mut 1000);
    assert_eq!(outcome, Poll::Ready(Err(NoRoute::NoConnection)));
}

#[test]
fn changes_tell_where_they_were_and_whether_a_way_opened() {
    let (mut level, mut mesh) = lane();
    let (through, beside) = (across().finish(&mesh).unwrap(), CorridorSearch::new(at(-60.0, 0.0), at(-60.0, 50.0)));
    let beside = beside.finish(&mesh).unwrap();
    for obstacle in [block(10.0, -3.0, 10.2, 3.0), block(40.0, 5.0, 50.0, 15.0), block(40.0, 10.0, 40.1, 10.1)] {
        let revision = mesh.revision();
        let part = level.add_box(obstacle).unwrap();
        mesh.update(&level, &mut { u32::MAX });
        assert!(through.is_stale(&mesh) && !beside.is_stale(&mesh) && !mesh.opened_since(revision));
        let revision = mesh.revision();
        level.remove(part);
        mesh.update(&level, &mut { u32::MAX });
        assert!(mesh.opened_since(revision) && !mesh.opened_since(mesh.revision()));
    }
}

#[test]
fn a_field_serves_a_wave_and_follows_the_mesh() {
    let (mut level, mut mesh) = lane();
    let mut field = GoalField::new(at(50.0, 0.0));
    for _ in 0..2 {
        for i in 0..64 {
            let start = at(-65.0 + 4.0 * (i / 8) as f32, 8.0 * (i % 8) as f32 - 30.0);
            let Poll::Ready(Ok(shared)) = field.corridor(&mesh, start, &mut 10_000) else { panic!("no corridor") };
            let own = CorridorSearch::new(start, field.goal()).finish(&mesh).unwrap();
            assert_abs_diff_eq!(shared.length, own.length, epsilon = 0.02 * own.length);
            assert_eq!(shared.points[0].xy(), start.xy());
        }
        level.add_box(block(0.0, -3.0, 1.0, 3.0)).unwrap();
        mesh.update(&level, &mut { u32::MAX });
    }
}

#[test]
fn the_ground_and_its_edges_are_those_of_one_level() {
    let mesh = lane().1;
    assert_eq!(mesh.ground(at(0.0, 10.0), 0.0), None);
    assert_abs_diff_eq!(mesh.ground(Vec3::new(0.0, 10.0, 4.2), 0.0).unwrap().at.z, 4.0, epsilon = 0.03);
    let mut edges = Vec::new();
    mesh.edges_near(at(0.0, 0.0), &Area::around([Vec2::zeros()]).grown(10.0), &mut edges);
    assert!(
        edges.len() >= 2 && edges.iter().flatten().all(|end| end.z.abs() < 0.03 && (1.1..2.1).contains(&end.y.abs()))
    );
}

/// A checksum does not keep out a file that was written wrongly in the first place.
#[test]
fn a_shape_that_queries_would_trip_over_is_refused() {
    use shape::{Shape, Sheet};
    let faults: [fn(&mut Shape); 7] = [
        |shape| shape.faces[0].sheet = 1,
        |shape| shape.faces[0].cost = f32::NAN,
        |shape| shape.faces[0].corners.clear(),
        |shape| shape.faces[0].corners.reverse(),
        |shape| shape.faces[0].corners[0].across = Some(7),
        |shape| shape.faces[0].corners[2].cell = [200; 2],
        |shape| shape.sheets[0] = Sheet::Uneven { base: 0.0, step: 1.0, first: [0; 2], width: 0, steps: vec![1] },
    ];
    for fault in faults {
        let mut shape = Shape::open(0.0, 1.0);
        assert_eq!(shape.check(), Ok(()));
        fault(&mut shape);
        assert!(shape.check().is_err());
    }
}
