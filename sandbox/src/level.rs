//! The ground and the obstacles, put into a Rapier world as a game would put them.

use wheelman::rapier::rapier3d::parry::shape::HeightFieldFlags;
use wheelman::rapier::rapier3d::parry::utils::Array2;
use wheelman::rapier::rapier3d::prelude::{
    Collider, ColliderBuilder, ColliderHandle, PhysicsWorld, Pose, RigidBodyBuilder, RigidBodyHandle, SharedShape,
    TriMeshFlags, Vector,
};
use wheelman::rapier::{Class, Classifier, Fleet};

use crate::error::{Checked, Place};
use crate::scenario::{Ground, Obstacle, Scenario, Shape};

/// In metres.
const GROUND_THICKNESS: f32 = 2.0;
/// A collider's `user_data` counts among these from 1, if it has been given a class.
const CLASSES: [Class; 4] = [Class::Level, Class::Loose, Class::Ignored, Class::Platform];

pub(crate) struct Level {
    /// The obstacles that come or go during the run.
    timed: Vec<Timed>,
    /// The meshes and height fields that are there throughout, which cars may start on.
    pub terrain: Vec<ColliderHandle>,
}

struct Timed {
    body: RigidBodyHandle,
    appears: f64,
    vanishes: f64,
    waiting: Option<Collider>,
    present: Option<ColliderHandle>,
}

impl Level {
    pub fn build(scenario: &Scenario, world: &mut PhysicsWorld) -> Checked<Self> {
        let Ground { min, max, height } = scenario.ground;
        let (low, high) = (Vector::new(min[0], height - GROUND_THICKNESS, min[1]), Vector::new(max[0], height, max[1]));
        let half = 0.5 * (high - low);
        world
            .insert(RigidBodyBuilder::fixed().translation(low + half), ColliderBuilder::cuboid(half.x, half.y, half.z));

        let (mut timed, mut terrain) = (Vec::new(), Vec::new());
        for (index, obstacle) in scenario.obstacles.iter().enumerate() {
            let (body, collider) = parts(obstacle).at(format_args!("obstacles[{index}]"))?;
            let Obstacle { appears, vanishes, .. } = *obstacle;
            if appears == 0.0 && vanishes.is_infinite() {
                let is_terrain = matches!(obstacle.shape, Shape::Mesh(_) | Shape::HeightField(_))
                    && !obstacle.sensor
                    && obstacle.class != Some(Class::Ignored);
                terrain.extend(Some(world.insert(body, collider).1).filter(|_| is_terrain));
            } else {
                let body = world.insert_body(body);
                timed.push(Timed { body, appears, vanishes, waiting: Some(collider), present: None });
            }
        }
        Ok(Self { timed, terrain })
    }

    /// Adds and removes the colliders whose time has come.
    pub fn update(&mut self, world: &mut PhysicsWorld, time: f64) {
        self.timed.retain_mut(|obstacle| {
            if time >= obstacle.vanishes {
                obstacle.present.and_then(|collider| world.remove_collider(collider));
                return false;
            }
            if let Some(collider) = obstacle.waiting.take_if(|_| time >= obstacle.appears) {
                obstacle.present = Some(world.insert_collider(collider, Some(obstacle.body)));
            }
            true
        });
    }
}

/// Has the fleet take obstacles for what the scenario says that they are.
pub(crate) fn classify(scenario: &Scenario, fleet: &mut Fleet) {
    if scenario.obstacles.iter().any(|obstacle| obstacle.class.is_some()) {
        fleet.set_classifier(Classifier::new(|_, collider, body| {
            let given = (collider.user_data as usize).checked_sub(1).and_then(|index| CLASSES.get(index));
            given.copied().unwrap_or_else(|| Class::of(collider, body))
        }));
    }
}

fn parts(obstacle: &Obstacle) -> Checked<(RigidBodyBuilder, Collider)> {
    let raised = |at: wheelman::Point, height: f32| Vector::new(at.x, at.y + 0.5 * height, at.z);
    let (centre, heading, collider) = match &obstacle.shape {
        Shape::Box { at, size, heading } => {
            (raised(*at, size.y), *heading, ColliderBuilder::cuboid(0.5 * size.x, 0.5 * size.y, 0.5 * size.z))
        }
        Shape::Cylinder { at, radius, height } => {
            (raised(*at, *height), 0.0, ColliderBuilder::cylinder(0.5 * height, *radius))
        }
        Shape::Prism { outline, pieces, height } => {
            let centre = middle(outline, *height);
            let solids: Vec<_> = pieces.iter().filter_map(|piece| solid(piece, *height, centre)).collect();
            if solids.is_empty() {
                return Err("outline: is too thin to be solid".into());
            }
            (centre, 0.0, ColliderBuilder::compound(solids))
        }
        Shape::HeightField(field) => {
            let heights = Array2::from_fn(field.rows.len(), field.rows[0].len(), |row, column| field.rows[row][column]);
            let flags = HeightFieldFlags::FIX_INTERNAL_EDGES;
            (field.at.coords.into(), 0.0, ColliderBuilder::heightfield_with_flags(heights, field.size.into(), flags))
        }
        Shape::Mesh(mesh) => {
            let vertices = mesh.vertices.iter().map(|at| Vector::new(at.x, at.y, at.z)).collect();
            // Without it, a body that scrapes the ground catches on the edges between triangles.
            let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
            (
                Vector::ZERO,
                0.0,
                ColliderBuilder::trimesh_with_flags(vertices, mesh.triangles.clone(), flags).at("mesh")?,
            )
        }
    };
    let body = match (obstacle.mass, obstacle.velocity) {
        (Some(_), velocity) => RigidBodyBuilder::dynamic().linvel(velocity.unwrap_or_default().into()),
        (None, Some(velocity)) => RigidBodyBuilder::kinematic_velocity_based().linvel(velocity.into()).can_sleep(false),
        (None, None) => RigidBodyBuilder::fixed(),
    };
    let number = CLASSES.iter().position(|&class| Some(class) == obstacle.class).map_or(0, |index| index + 1);
    let collider = obstacle.mass.into_iter().fold(collider, ColliderBuilder::mass).user_data(number as u128);
    let collider = collider.sensor(obstacle.sensor).restitution(obstacle.restitution).build();
    Ok((body.translation(centre).rotation(Vector::Y * heading), collider))
}

fn middle(outline: &[[f32; 2]], height: f32) -> Vector {
    outline.iter().map(|&[x, z]| Vector::new(x, 0.5 * height, z)).sum::<Vector>() / outline.len() as f32
}

/// One convex piece of a prism, about its own middle so that the hull keeps its precision far from the origin.
fn solid(piece: &[[f32; 2]], height: f32, body_centre: Vector) -> Option<(Pose, SharedShape)> {
    let centre = middle(piece, height);
    let corners: Vec<Vector> =
        piece.iter().flat_map(|&[x, z]| [0.0, height].map(|y| Vector::new(x, y, z) - centre)).collect();
    Some((Pose::from_translation(centre - body_centre), SharedShape::convex_hull(&corners)?))
}
