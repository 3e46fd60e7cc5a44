//! Navmeshes baked from Rapier worlds, and kept current with them.

use wheelman::navmesh::{NavMesh, NoRoute};
use wheelman::rapier::rapier3d::parry::utils::Array2;
use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{Class, Classifier, LevelWatcher, bake_navmesh};
use wheelman::{Bounds, VehicleSpec};

const WEST: [f32; 3] = [-20.0, 0.0, 0.0];
const EAST: [f32; 3] = [20.0, 0.0, 0.0];

fn yard() -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.colliders.insert(ColliderBuilder::cuboid(30.0, 0.5, 20.0).translation(Vector::NEG_Y * 0.5));
    world
}

fn barrier() -> ColliderBuilder {
    ColliderBuilder::cuboid(0.5, 2.0, 25.0)
}

fn bake(world: &PhysicsWorld) -> NavMesh {
    let mesh = bake_navmesh(world, VehicleSpec::sedan()).unwrap();
    assert_eq!(mesh.tile_failures().next(), None);
    mesh
}

fn remove(world: &mut PhysicsWorld, collider: ColliderHandle) {
    world.colliders.remove(collider, &mut world.islands, &mut world.bodies, &mut world.soft_bodies, false).unwrap();
}

struct Watched {
    watcher: LevelWatcher,
    mesh: NavMesh,
}

impl Watched {
    fn new(world: &PhysicsWorld) -> Self {
        Self { mesh: bake(world), watcher: LevelWatcher::new(world, Classifier::default()) }
    }

    /// Runs some ticks, and returns the work that they took.
    fn run(&mut self, world: &PhysicsWorld, ticks: u32) -> u32 {
        let tick = |_| {
            let mut work = 20_000;
            self.watcher.update(world, &mut work);
            assert_eq!(self.mesh.update(self.watcher.level(), &mut work), []);
            20_000 - work
        };
        (0..ticks).map(tick).sum()
    }

    fn is_open_after(&mut self, world: &PhysicsWorld, ticks: u32) -> bool {
        self.run(world, ticks);
        self.mesh.route(WEST, EAST).is_ok()
    }
}

#[test]
fn every_shape_is_an_obstacle_of_its_own_size_with_no_ground_inside() {
    let (corners, faces) = Cuboid::new(Vector::splat(6.0)).to_trimesh();
    let cube = || SharedShape::cuboid(3.0, 6.0, 6.0);
    let voxels: Vec<_> = (0..216).map(|i| IVector::new(i % 6, i / 6 % 6, i / 36) - IVector::splat(3)).collect();
    let shapes = [
        ColliderBuilder::ball(6.0),
        ColliderBuilder::cuboid(6.0, 6.0, 6.0),
        ColliderBuilder::capsule_y(3.0, 6.0),
        ColliderBuilder::cylinder(6.0, 6.0),
        ColliderBuilder::cone(12.0, 12.0),
        ColliderBuilder::round_cuboid(5.0, 5.0, 5.0, 1.0),
        ColliderBuilder::round_cylinder(5.0, 5.0, 1.0),
        ColliderBuilder::round_cone(12.0, 10.0, 1.0),
        ColliderBuilder::convex_hull(&corners).unwrap(),
        ColliderBuilder::round_convex_hull(&corners, 0.05).unwrap(),
        ColliderBuilder::trimesh_with_flags(corners.clone(), faces, TriMeshFlags::ORIENTED).unwrap(),
        ColliderBuilder::compound(vec![
            (Pose::translation(-3.0, 0.0, 0.0), cube()),
            (Pose::translation(3.0, 0.0, 0.0), cube()),
        ]),
        ColliderBuilder::voxels(Vector::splat(2.0), &voxels),
    ];
    for (i, shape) in shapes.into_iter().enumerate() {
        let mut world = yard();
        world.colliders.insert(shape);
        let mesh = bake(&world);
        let reach = -mesh.cast_ray(WEST, EAST).unwrap().point().x;
        assert!((6.4..7.6).contains(&reach), "shape {i} reaches {reach}");
        assert_eq!(mesh.nearest_point([0.0; 3], 3.0), None, "shape {i}");
        assert!(mesh.route(WEST, EAST).is_ok(), "shape {i}");
    }
}

#[test]
fn thin_shapes_are_fences() {
    let (a, b, top) = (Vector::new(0.1, 0.7, -40.0), Vector::new(0.1, 0.7, 40.0), Vector::Y * 30.0);
    let fences = [
        ColliderBuilder::segment(a, b),
        ColliderBuilder::polyline(vec![a, Vector::new(4.0, 0.7, 0.0), b], None),
        ColliderBuilder::triangle(a, b, top),
        ColliderBuilder::round_triangle(a, b, top, 0.1),
        ColliderBuilder::new(SharedShape::halfspace(Vector::X)),
    ];
    for (i, fence) in fences.into_iter().enumerate() {
        let mut world = yard();
        world.colliders.insert(fence);
        assert_eq!(bake(&world).route(EAST, WEST), Err(NoRoute::NoConnection), "fence {i}");
    }
}

#[test]
fn height_fields_meshes_and_half_spaces_are_ground() {
    let heights = Array2::from_fn(41, 41, |_, column| 0.2 * (column as f32 * 2.0 - 40.0));
    let field = HeightField::new(heights.clone(), Vector::new(80.0, 1.0, 80.0));
    let (vertices, triangles) = field.to_trimesh();
    let grounds = [
        ColliderBuilder::heightfield(heights, field.scale()),
        ColliderBuilder::trimesh(vertices, triangles).unwrap(),
        ColliderBuilder::new(SharedShape::halfspace(Vector::new(-0.2, 1.0, 0.0).normalize())),
    ];
    for (i, ground) in grounds.into_iter().enumerate() {
        let mut world = PhysicsWorld::new();
        // Turned so that it rises towards -z.
        world.colliders.insert(ground.rotation(Vector::Y * std::f32::consts::FRAC_PI_2).translation(Vector::Y * 3.0));
        let route = bake(&world).route([-30.0, -3.0, 30.0], [30.0, 9.0, -30.0]).unwrap();
        assert!(
            route.length() < 85.0 && route.points().iter().all(|p| (p.y - 3.0 + 0.2 * p.z).abs() < 0.15),
            "ground {i}"
        );
    }
}

#[test]
fn only_the_level_is_baked_or_watched() {
    let mut world = yard();
    world.colliders.insert(barrier().sensor(true));
    world.colliders.insert(barrier().enabled(false));
    world.colliders.insert(barrier().translation(Vector::NAN));
    let (body, _) = world.insert(RigidBodyBuilder::kinematic_position_based(), barrier());
    let mut watched = Watched::new(&world);
    world.bodies[body].set_translation(Vector::X, true);
    world.insert(RigidBodyBuilder::dynamic(), barrier());
    assert!(watched.is_open_after(&world, 10));
    assert_eq!(watched.mesh.revision(), 0);

    let everything = LevelWatcher::new(&world, Classifier::new(|_, _, _| Class::Level));
    assert!(NavMesh::bake(everything.level(), VehicleSpec::sedan()).unwrap().route(WEST, EAST).is_err());
}

#[test]
fn colliders_that_come_move_change_and_go_are_followed() {
    let mut world = yard();
    let mut watched = Watched::new(&world);
    let wall = world.colliders.insert(barrier());
    world.step();
    assert!(!watched.is_open_after(&world, 8));
    let (rollback, saved) = (watched.watcher.clone(), watched.mesh.clone());
    world.colliders[wall].set_translation(Vector::Z * 15.0);
    world.step();
    assert!(watched.is_open_after(&world, 8));
    world.colliders[wall].shape_mut().as_cuboid_mut().unwrap().half_extents.z = 40.0;
    assert!(!watched.is_open_after(&world, 8));
    remove(&mut world, wall);
    assert!(watched.is_open_after(&world, 8));
    assert!(watched.mesh.to_bytes().unwrap() == bake(&world).to_bytes().unwrap());

    let mut earlier = Watched { watcher: rollback, mesh: saved };
    assert!(!earlier.is_open_after(&world, 0) && earlier.is_open_after(&world, 8));
}

#[test]
fn a_mesh_that_was_baked_before_a_change_catches_up_with_a_new_watcher() {
    let mut world = yard();
    let mesh = bake(&world);
    world.colliders.insert(barrier());
    assert!(!Watched { mesh, watcher: LevelWatcher::new(&world, Classifier::default()) }.is_open_after(&world, 10));
}

#[test]
fn a_collider_beyond_slots_that_were_never_seen_is_found() {
    let mut world = yard();
    let mut watched = Watched::new(&world);
    let passing: Vec<_> = (0..3000).map(|_| world.colliders.insert(barrier())).collect();
    world.colliders.insert(barrier());
    passing.into_iter().for_each(|collider| remove(&mut world, collider));
    assert!(!watched.is_open_after(&world, 12));
}

#[test]
fn among_many_idle_colliders_watching_is_cheap_and_changes_are_still_prompt() {
    let mut world = yard();
    let pebble = |i: i32| Vector::new((i % 200) as f32 * 0.1, -5.0, 40.0 + (i / 200) as f32 * 0.1);
    for i in 0..20_000 {
        world.colliders.insert(ColliderBuilder::cuboid(0.01, 0.01, 0.01).translation(pebble(i)));
    }
    let mut watched = Watched::new(&world);
    assert!(watched.run(&world, 10) < 600);
    let wall = world.colliders.insert(barrier());
    assert!(!watched.is_open_after(&world, 6));
    world.colliders[wall].set_translation(Vector::Z * -15.0);
    watched.watcher.look_at(&world, Bounds::new([-1.0; 3], [1.0; 3]));
    assert!(watched.is_open_after(&world, 6));
    remove(&mut world, wall);
    watched.run(&world, 10);
    assert_eq!(watched.mesh.cast_ray(WEST, EAST), None);
}
