//! Baking, queries and updates, with no physics engine.

mod scene;

use std::f32::consts::TAU;

use approx::assert_abs_diff_eq;
use wheelman::nalgebra::{Isometry3, Vector2};
use wheelman::navmesh::{BakeSettings, Level, NavArea, NavMesh, NoRoute, PartId, Route};
use wheelman::{Bounds, Point, Up, Vector, VehicleSpec};

use scene::*;

/// Boxes of all sizes, some overlapping, as `[x0, z0, x1, z1]`.
fn clutter(seed: u64, count: usize) -> (Scene, Vec<[f32; 4]>) {
    let (mut scene, mut rng) = (Scene::new(seed, 70.0, 70.0), fastrand::Rng::with_seed(seed));
    let boxes = (0..count).map(|_| {
        let [x, z] = [(); 2].map(|()| rng.f32() * 120.0 - 65.0);
        let [x1, z1] = [x, z].map(|from| from + 0.1 + 22.0 * rng.f32().powi(4));
        scene.wall(x, z, x1, z1);
        [x, z, x1, z1]
    });
    let boxes = boxes.collect();
    (scene, boxes)
}

fn hills(level: &mut Level, height: impl Fn(f32, f32) -> f32) {
    let vertices = (0..61 * 61).map(|i| ((i % 61) as f32 * 2.0 - 60.0, (i / 61) as f32 * 2.0 - 60.0));
    let squares = (0..60 * 61).filter(|i| i % 61 < 60);
    let triangles = squares.flat_map(|i| [[i, i + 1, i + 62], [i, i + 62, i + 61]]);
    level.add_surface(vertices.map(|(x, z)| [x, height(x, z), z]), triangles).unwrap();
}

/// Updates with a small budget until all is baked, and counts the ticks.
fn settle(mesh: &mut NavMesh, level: &Level) -> usize {
    let done = (1..10_000).find(|_| {
        assert_eq!(mesh.update(level, &mut 3000), []);
        mesh.is_current()
    });
    done.unwrap()
}

#[test]
fn a_sedan_passes_a_lane_twice_its_width_at_any_angle_and_not_one_of_its_own_width() {
    for seed in 0..60 {
        for (half, passes) in [(1.8, true), (0.9, false)] {
            let mut scene = Scene::new(seed, 24.0, 7.0);
            scene.wall(-15.0, half, 15.0, 8.0);
            scene.wall(-15.0, -8.0, 15.0, -half);
            let route = scene.route(&scene.bake(), [-20.0, 0.0, 0.0], [20.0, 0.0, 0.0]);
            assert_eq!(route.is_ok_and(|route| route.length() < 40.2), passes, "seed {seed}, half width {half}");
        }
    }
}

/// The shortest way over the mesh's ground, by brute force between the corners of its edge.
fn shortest(edges: &[[Vector2<f32>; 2]], from: Vector2<f32>, to: Vector2<f32>) -> f32 {
    let inward = |[a, b]: [Vector2<f32>; 2]| Vector2::new(a.y - b.y, b.x - a.x).normalize();
    let corners = edges.iter().flat_map(|&one| {
        let turning_right =
            edges.iter().filter(move |next| next[0] == one[1] && inward(one).perp(&inward(**next)) < -1e-3);
        turning_right.map(move |&next| one[1] + (inward(one) + inward(next)) * 0.005)
    });
    let mut open: Vec<_> = corners.chain([to]).map(|at| (at, f32::INFINITY)).chain([(from, 0.0)]).collect();
    let apart =
        |a: Vector2<f32>, b: Vector2<f32>, c: Vector2<f32>, d| (b - a).perp(&(c - a)) * (b - a).perp(&(d - a)) < 0.0;
    loop {
        let estimate = |i: usize| open[i].1 + (open[i].0 - to).norm();
        let best = (0..open.len()).min_by(|&a, &b| estimate(a).total_cmp(&estimate(b))).unwrap();
        let (at, cost) = open.swap_remove(best);
        if at == to {
            return cost;
        }
        for (next, known) in &mut open {
            let via = cost + (*next - at).norm();
            if via < *known && !edges.iter().any(|&[a, b]| apart(at, *next, a, b) && apart(a, b, at, *next)) {
                *known = via;
            }
        }
    }
}

/// Small obstacles make holes in regions and outlines that cross, both of which fail in rerecast alone.
#[test]
fn routes_through_clutter_keep_clear_and_are_near_the_shortest() {
    let mut excess = Vec::new();
    for seed in 1..7 {
        let (scene, boxes) = clutter(seed, 20 * seed as usize);
        let mesh = scene.bake();
        let map = |point: Point| Vector2::new(point.x, -point.z);
        let edges: Vec<_> = mesh.edges().filter(|edge| edge[0].y < 1.0).map(|edge| edge.map(map)).collect();
        for trip in 0..16 {
            let [from, to] =
                [0, 100].map(|n| mesh.random_point(scene.at([-68.0, 0.0, -68.0]), f32::INFINITY, trip + n).unwrap());
            let route = mesh.route(from, to).unwrap();
            for p in scene.trace(&route) {
                let gap =
                    |b: &[f32; 4]| (b[0] - p.x).max(p.x - b[2]).max(0.0).hypot((b[1] - p.z).max(p.z - b[3]).max(0.0));
                let least = boxes.iter().map(gap).fold(f32::MAX, f32::min);
                assert!(least > 0.45, "seed {seed}, trip {trip}: {least} m from a box");
            }
            excess.push(route.length() / shortest(&edges, map(from), map(to)) - 1.0);
        }
    }
    let (mean, worst) = (excess.iter().sum::<f32>() / excess.len() as f32, excess.iter().fold(0.0, |a, &b| b.max(a)));
    println!("over the shortest: mean {mean}, worst {worst}");
    assert!(excess.iter().all(|&excess| excess > -0.002) && mean < 0.02 && worst < 0.2, "{excess:?}");
}

#[test]
fn dense_clutter_fails_no_tile() {
    for seed in 1..13 {
        assert!(clutter(seed, 60 * seed as usize).0.bake().polygons().count() > 50);
    }
}

#[test]
fn routes_over_open_ground_are_straight() {
    let mesh = Scene::new(0, 1000.0, 1000.0).bake();
    for seed in 0..100 {
        let [from, to] = [0, 1000].map(|n| mesh.random_point([0.0; 3], 900.0, seed + n).unwrap());
        assert_eq!(mesh.route(from, to).unwrap().points().len(), 2, "from {from} to {to}");
    }
    // Along seams and through the corners of tiles.
    for to in [[288.0, 0.0, 0.0], [0.0, 0.0, -288.0], [288.0, 0.0, 288.0], [-288.0, 0.0, 288.0], [0.0; 3]] {
        assert_abs_diff_eq!(mesh.route([0.0; 3], to).unwrap().length(), Vector::from(to).norm(), epsilon = 0.01);
        assert_eq!(mesh.cast_ray([0.0; 3], to), None);
    }
}

#[test]
fn a_route_climbs_a_thin_ramp_to_the_deck_overhead() {
    for seed in 0..10 {
        let mut scene = Scene::new(seed, 100.0, 30.0);
        scene.road([0.0, 5.0], [40.0, 5.0], 20.0);
        scene.road([40.0, 5.0], [80.0, 0.0], 4.0);
        let route = scene.route(&scene.bake(), [20.0, 0.0, 0.0], [20.0, 5.0, 0.0]).unwrap();
        assert!((110.0..130.0).contains(&route.length()), "seed {seed}: {}", route.length());
        let trace = scene.trace(&route);
        assert_abs_diff_eq!(trace[trace.len() - 1].y, 5.0, epsilon = 0.05);
        for p in trace {
            let ramp = ((80.0 - p.x) / 8.0).clamp(0.0, 5.0);
            let on_ramp = (p.y - ramp).abs() < 0.25 && (p.z.abs() < 3.6 || p.x < 40.0 || ramp < 0.4);
            let on_ground = p.y.abs() < 0.15 && (ramp > 1.3 || p.z.abs() > 4.0);
            assert!(on_ramp || on_ground, "seed {seed}: {p}");
        }
    }
}

/// The corners of neighbouring tiles do not match here, and one limit for steps and slopes would close the hills.
#[test]
fn hills_are_one_piece_and_routes_follow_them() {
    let height = |x: f32, z: f32| 3.5 * (x / 9.0).sin() * (z / 11.0).cos();
    let mut scene = Scene::empty(0);
    hills(&mut scene.level, height);
    let mesh = scene.bake();
    assert!(mesh.edges().flatten().all(|point| point.x.abs().max(point.z.abs()) > 57.0));
    let route = mesh.route([-50.0, height(-50.0, -40.0), -40.0], [50.0, height(50.0, 45.0), 45.0]).unwrap();
    assert!((1.01..1.1).contains(&(route.length() / 100.0_f32.hypot(85.0))), "it winds round the steepest ground");
    let heedless =
        NavMesh::bake(&scene.level, mesh.settings().with_easy_slope(80.0_f32.to_radians()).unwrap()).unwrap();
    let straight = heedless.route(route.points()[0], *route.points().last().unwrap()).unwrap();
    assert_abs_diff_eq!(straight.length(), 100.0_f32.hypot(85.0), epsilon = 0.05);
    assert!(scene.trace(&route).iter().all(|p| (p.y - height(p.x, p.z)).abs() < 0.3));
}

#[test]
fn steps_slopes_and_headroom_have_their_limits() {
    for seed in 0..4 {
        let passes = |build: &dyn Fn(&mut Scene) -> f32| {
            let mut scene = Scene::new(seed, 20.0, 5.0);
            let height = build(&mut scene);
            scene.route(&scene.bake(), [-15.0, 0.0, 0.0], [15.0, height, 0.0]).is_ok()
        };
        for (kerb, expected) in [(0.18, true), (0.28, false)] {
            let build = |scene: &mut Scene| (scene.solid([0.0, 0.0, -6.0], [20.0, kerb, 6.0]), kerb).1;
            assert_eq!(passes(&build), expected, "a kerb of {kerb}");
        }
        for (degrees, expected) in [(29.0_f32, true), (33.0, false)] {
            let top = 10.0 * degrees.to_radians().tan();
            let build = |scene: &mut Scene| {
                scene.road([-5.0, 0.0], [5.0, top], 5.0);
                scene.road([5.0, top], [20.0, top], 5.0);
                top
            };
            assert_eq!(passes(&build), expected, "a slope of {degrees}");
        }
        for (roof, expected) in [(1.55, true), (1.3, false)] {
            let build = |scene: &mut Scene| (scene.solid([-5.0, roof, -6.0], [5.0, 5.0, 6.0]), 0.0).1;
            assert_eq!(passes(&build), expected, "a roof at {roof}");
        }
    }
}

#[test]
fn an_unreachable_goal_is_told_with_its_reason() {
    let mut scene = Scene::new(3, 400.0, 400.0);
    scene.wall(-70.0, -40.0, 10.0, 40.0);
    for [x0, z0, x1, z1] in
        [[50.0, -10.0, 70.0, -9.0], [50.0, 9.0, 70.0, 10.0], [50.0, -10.0, 51.0, 10.0], [69.0, -10.0, 70.0, 10.0]]
    {
        scene.wall(x0, z0, x1, z1);
    }
    let (mesh, outside, indoors, yard) = (scene.bake(), [30.0, 0.0, 0.0], [-30.0, 0.0, 0.0], [58.0, 0.0, 0.0]);
    assert_eq!(scene.route(&mesh, outside, indoors), Err(NoRoute::GoalOffMesh));
    assert_eq!(scene.route(&mesh, indoors, outside), Err(NoRoute::StartOffMesh));
    assert_eq!(scene.route(&mesh, outside, yard), Err(NoRoute::NoConnection));
    assert_eq!(scene.route(&mesh, yard, outside), Err(NoRoute::NoConnection));
    let nearest = mesh.route_or_nearest(scene.at(outside), scene.at(yard)).unwrap();
    assert!(!nearest.is_complete());
    assert_abs_diff_eq!(scene.trace(&nearest).last().unwrap().x, 48.9, epsilon = 0.6);
    assert!((0..50).all(|seed| {
        let point = scene.place.inverse() * mesh.random_point(scene.at(yard), 40.0, seed).unwrap();
        (51.0..69.0).contains(&point.x) && point.z.abs() < 9.0
    }));
}

#[test]
fn areas_are_skirted_crossed_or_followed_as_their_costs_say() {
    for seed in 0..8 {
        let scene = Scene::new(seed, 70.0, 45.0);
        let route = |area: NavArea| {
            let mesh = NavMesh::bake_with_areas(&scene.level, VehicleSpec::sedan(), [area]).unwrap();
            scene.route(&mesh, [-50.0, 0.0, 0.0], [50.0, 0.0, 0.0])
        };
        let (patch, band) = (scene.outline(-20.0, -20.0, 20.0, 20.0), scene.outline(-5.0, -50.0, 5.0, 50.0));
        for area in [NavArea::new(patch, 10.0), NavArea::closed(patch)] {
            let round = route(area.unwrap()).unwrap();
            assert!(scene.trace(&round).iter().all(|p| p.x.abs().max(p.z.abs()) > 20.3));
            assert!(round.cost() < 116.0, "seed {seed}: {}", round.cost());
        }
        assert_abs_diff_eq!(route(NavArea::new(band, 3.0).unwrap()).unwrap().cost(), 124.5, epsilon = 2.5);
        assert_eq!(route(NavArea::closed(band).unwrap()), Err(NoRoute::NoConnection));
        assert!(route(NavArea::closed(band).unwrap().with_heights(3.0, 9.0).unwrap()).is_ok());
        let road = route(NavArea::new(scene.outline(-60.0, 10.0, 60.0, 16.0), 0.25).unwrap()).unwrap();
        assert!(road.cost() < 47.0, "seed {seed}: {}", road.cost());
    }
}

#[test]
fn rays_and_nearest_points_find_the_edge() {
    let mut scene = Scene::new(0, 60.0, 60.0);
    scene.wall(40.0, -20.0, 50.0, 20.0);
    let mesh = scene.bake();
    let hit = mesh.cast_ray([-10.0, 0.0, 3.0], [55.0, 0.0, 3.0]).unwrap();
    assert_abs_diff_eq!(hit.distance(), 48.9, epsilon = 0.25);
    assert_abs_diff_eq!(hit.normal(), -Vector::x(), epsilon = 0.01);
    assert_eq!(mesh.cast_ray([-10.0, 0.0, 3.0], [38.0, 0.0, 30.0]), None);
    assert_abs_diff_eq!(mesh.nearest_point([41.0, 0.0, 3.0], 3.0).unwrap(), hit.point(), epsilon = 0.01);
    assert_eq!(mesh.nearest_point([41.0, 0.0, 3.0], 1.0), None);
    assert_abs_diff_eq!(mesh.nearest_point([5000.0, 0.0, 0.0], f32::INFINITY).unwrap().x, 58.8, epsilon = 0.4);
}

#[test]
fn a_build_that_is_allowed_never_seals_the_goal() {
    let mut scene = Scene::new(0, 30.0, 10.0);
    let (start, goal, mut rng) = ([-25.0, 0.0, 0.0], [25.0, 0.0, 0.0], fastrand::Rng::with_seed(1));
    let (mut mesh, mut refused) = (scene.bake(), 0);
    assert!(!mesh.would_cut_off(Bounds::new([0.0, 3.0, -20.0], [2.0, 4.0, 20.0]), [start], goal), "a gantry");
    assert!(mesh.would_cut_off(Bounds::new([24.5, 0.0, -0.5], [25.5, 2.0, 0.5]), [start], goal), "on the goal");
    for _ in 0..80 {
        let corner = Point::new(rng.f32() * 30.0 - 15.0, 0.0, rng.f32() * 20.0 - 11.0);
        let tower = Bounds::new(corner, corner + Vector::new(2.0, 4.0, 2.0));
        if mesh.would_cut_off(tower, [start], goal) {
            refused += 1;
        } else {
            scene.level.add_box(tower).unwrap();
            settle(&mut mesh, &scene.level);
            assert!(mesh.route(start, goal).is_ok());
        }
    }
    assert!((1..50).contains(&refused), "{refused}");
}

#[test]
fn updates_in_small_slices_give_the_same_mesh_as_a_fresh_bake() {
    let (mut scene, _) = clutter(5, 40);
    let (mut mesh, before) = (scene.bake(), scene.bake().to_bytes().unwrap());
    let wall = scene.wall(0.0, -90.0, 1.0, 140.0);
    mesh.update(&scene.level, &mut 3000);
    let mut twin = mesh.clone();
    assert!(settle(&mut mesh, &scene.level) > 10);
    settle(&mut twin, &scene.level);
    assert!(mesh.to_bytes().unwrap() == scene.bake().to_bytes().unwrap());
    assert_eq!(mesh.revision(), twin.revision());
    assert_eq!(scene.route(&mesh, [-68.0, 0.0, -68.0], [68.0, 0.0, -68.0]), Err(NoRoute::NoConnection));

    assert!(scene.level.remove(wall) && !scene.level.remove(wall));
    settle(&mut mesh, &scene.level);
    assert!(mesh.to_bytes().unwrap() == before);
    assert!(twin.to_bytes().unwrap() != before);

    let revision = mesh.revision();
    mesh.mark_changed(Bounds::new([f32::MIN; 3], [f32::MAX; 3]));
    settle(&mut mesh, &scene.level);
    assert_eq!(mesh.revision(), revision);
    mesh.set_areas([NavArea::closed(scene.outline(0.0, -80.0, 1.0, 80.0)).unwrap()]).unwrap();
    settle(&mut mesh, &scene.level);
    assert_eq!(scene.route(&mesh, [-68.0, 0.0, -68.0], [68.0, 0.0, -68.0]), Err(NoRoute::NoConnection));
}

#[test]
fn a_tile_that_fails_keeps_its_polygons_and_is_reported() {
    let mut scene = Scene::new(0, 40.0, 40.0);
    let mut mesh = scene.bake();
    let floor = |n: u8| scene.solid([10.0, 2.0 * f32::from(n), 10.0], [14.0, 2.0 * f32::from(n) + 0.1, 14.0]);
    let floors: Vec<_> = (1..80).map(floor).collect();
    let failed = mesh.update(&scene.level, &mut { u32::MAX });
    assert!(failed.len() == 1 && failed[0].cause().contains("floors") && mesh.tile_failures().eq(&failed));
    assert!(failed[0].bounds().overlaps(&Bounds::new([12.0, 0.0, 12.0], [12.0, 0.0, 12.0])));
    assert_eq!(mesh.cast_ray([0.0; 3], [30.0, 0.0, 30.0]), None);
    assert!(floors[1..].iter().all(|&floor| scene.level.remove(floor)));
    settle(&mut mesh, &scene.level);
    assert_eq!(mesh.tile_failures().count(), 0);
}

#[test]
fn a_saved_mesh_loads_the_same_and_catches_up_with_its_level() {
    let (mut scene, _) = clutter(2, 30);
    scene.road([-60.0, 0.0], [-30.0, 4.0], 5.0);
    let mud = NavArea::new(scene.outline(0.0, 0.0, 20.0, 20.0), 4.0).unwrap();
    let mesh = NavMesh::bake_with_areas(&scene.level, VehicleSpec::truck(), [mud]).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("level.navmesh");
    mesh.save(&file).unwrap();
    let mut loaded = NavMesh::load(&file).unwrap();
    assert!(
        loaded.polygons().eq(mesh.polygons()) && loaded.areas() == mesh.areas() && loaded.settings() == mesh.settings()
    );
    settle(&mut loaded, &scene.level);
    assert_eq!(loaded.revision(), 0);

    scene.wall(-20.0, 30.0, 20.0, 40.0);
    let mut stale = NavMesh::load(&file).unwrap();
    settle(&mut stale, &scene.level);
    assert_eq!(stale.nearest_point(scene.at([0.0, 0.0, 35.0]), 2.0), None);

    let bytes = mesh.to_bytes().unwrap();
    for at in (0..bytes.len()).step_by(97) {
        let mut damaged = bytes.clone();
        damaged[at] ^= 4;
        assert!(NavMesh::from_bytes("mesh", &damaged).is_err() && NavMesh::from_bytes("mesh", &bytes[..at]).is_err());
    }
    std::fs::write(&file, [&bytes[..16], &[9], &bytes[17..]].concat()).unwrap();
    let message = NavMesh::load(&file).unwrap_err().to_string();
    assert!(message.contains("level.navmesh") && message.contains("version 9"), "{message}");
}

#[test]
fn any_axis_may_be_up() {
    for (up, turns) in [(Up::Y, 0), (Up::Z, 1), (Up::X, 2)] {
        let at = |mut point: [f32; 3]| (point.rotate_right(turns), point).1;
        let mut level = Level::new();
        level.add_box(Bounds::new(at([-30.0, -1.0, -30.0]), at([30.0, 0.0, 30.0]))).unwrap();
        level.add_box(Bounds::new(at([-1.0, 0.0, -14.0]), at([1.0, 3.0, 14.0]))).unwrap();
        let mesh = NavMesh::bake(&level, BakeSettings::default().with_up(up).unwrap()).unwrap();
        assert_abs_diff_eq!(
            mesh.route(at([-20.0, 0.0, 0.0]), at([20.0, 0.0, 0.0])).unwrap().length(),
            51.0,
            epsilon = 0.7
        );
    }
}

#[test]
fn bad_input_is_refused_or_answered() {
    let mut level = Level::new();
    assert_eq!(
        NavMesh::bake(&level, VehicleSpec::kart()).unwrap().route([0.0; 3], [1.0; 3]),
        Err(NoRoute::StartOffMesh)
    );
    let mut mesh = Scene::new(0, 20.0, 20.0).bake();
    for bad in [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN] {
        let (far, here) = ([bad, 0.0, bad], [1.0, 0.0, 1.0]);
        let message = level.add_surface([here, far, here], [[0, 1, 2]]).unwrap_err().to_string();
        assert!(message.contains("vertex 1"), "{message}");
        assert!(NavArea::closed([here, far, here]).is_err() && NavArea::new([here; 3], bad).is_err());
        assert_eq!(
            (mesh.route(far, here), mesh.route_or_nearest(here, far)),
            (Err(NoRoute::StartOffMesh), Err(NoRoute::GoalOffMesh))
        );
        assert!(mesh.cast_ray(here, far).is_some() && mesh.cast_ray(far, here).is_some());
        assert!(mesh.nearest_point(far, bad).is_none() && mesh.random_point(far, bad, 0).is_none());
        assert!(!mesh.would_cut_off(Bounds::new(far, far), [here, far], [5.0, 0.0, 5.0]));
        mesh.mark_changed(Bounds::new(far, here));
    }
    assert!(level.add_solid([[0.0; 3]], [[0, 0, 1]]).unwrap_err().to_string().contains("triangle 0"));
    assert!(NavMesh::bake(&level, BakeSettings::default().with_clearance(40.0).unwrap()).is_err());

    level.add_box(Bounds::new([-1.0e6, -1.0, -1.0e6], [1.0e6, 0.0, 1.0e6])).unwrap();
    assert!(NavMesh::bake(&level, VehicleSpec::sedan()).unwrap_err().to_string().contains("bounds"));
    let part = BakeSettings::default().with_bounds(Some(Bounds::new([-50.0; 3], [50.0; 3]))).unwrap();
    assert!(NavMesh::bake(&level, part).unwrap().route([-40.0, 0.0, 0.0], [40.0, 0.0, 0.0]).is_ok());
    assert!(mesh.update(&level, &mut { u32::MAX })[0].cause().contains("bounds"));
}
