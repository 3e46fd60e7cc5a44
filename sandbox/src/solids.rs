//! Any Rapier world as something to draw.

use std::collections::HashSet;

use wheelman::rapier::Fleet;
use wheelman::rapier::rapier3d::parry::shape::{Cuboid, Shape, TypedShape};
use wheelman::rapier::rapier3d::prelude::{Collider, ColliderHandle, PhysicsWorld, Vector};

/// The corners round a round shape.
const SIDES: u32 = 24;
/// A half-space is drawn this many metres to each side.
pub(crate) const ENDLESS: f32 = 2000.0;

pub(crate) type Triangle = [Vector; 3];

/// Every enabled collider that is not on the chassis of one of the fleet's cars.
pub(crate) fn scenery<'a>(
    world: &'a PhysicsWorld,
    fleet: &Fleet,
) -> impl Iterator<Item = (ColliderHandle, &'a Collider)> + use<'a> {
    let cars: HashSet<_> = fleet.iter().filter_map(|driver| fleet.chassis(driver.id()).ok()).collect();
    world.colliders.iter_enabled().filter(move |(_, collider)| !collider.parent().is_some_and(|on| cars.contains(&on)))
}

/// A shape's surface, in its own frame. Rounded shapes are drawn without their border.
pub(crate) fn triangles(shape: &dyn Shape) -> Vec<Triangle> {
    let (corners, faces) = match shape.as_typed_shape() {
        TypedShape::Compound(compound) => {
            let parts = compound.shapes().iter();
            return parts
                .flat_map(|(pose, part)| triangles(&*part.0).into_iter().map(move |face| face.map(|at| pose * at)))
                .collect();
        }
        TypedShape::HalfSpace(half) => {
            let (along, across) = half.normal.any_orthonormal_pair();
            let [a, b, c, d] = [along + across, across - along, -along - across, along - across].map(|at| at * ENDLESS);
            return vec![[a, b, c], [a, c, d]];
        }
        TypedShape::Voxels(voxels) => voxels.to_trimesh(),
        TypedShape::Triangle(face) => return vec![[face.a, face.b, face.c]],
        TypedShape::TriMesh(mesh) => (mesh.vertices().to_vec(), mesh.indices().to_vec()),
        TypedShape::HeightField(field) => field.to_trimesh(),
        TypedShape::Cuboid(cuboid) => cuboid.to_trimesh(),
        TypedShape::RoundCuboid(round) => {
            Cuboid::new(round.inner_shape.half_extents + round.border_radius).to_trimesh()
        }
        TypedShape::Ball(ball) => ball.to_trimesh(SIDES, SIDES / 2),
        TypedShape::Capsule(capsule) => capsule.to_trimesh(SIDES, SIDES / 2),
        TypedShape::Cylinder(cylinder) => cylinder.to_trimesh(SIDES),
        TypedShape::RoundCylinder(round) => round.inner_shape.to_trimesh(SIDES),
        TypedShape::Cone(cone) => cone.to_trimesh(SIDES),
        TypedShape::RoundCone(round) => round.inner_shape.to_trimesh(SIDES),
        TypedShape::ConvexPolyhedron(hull) => hull.to_trimesh(),
        TypedShape::RoundConvexPolyhedron(round) => round.inner_shape.to_trimesh(),
        _ => shape.compute_local_aabb().to_trimesh(),
    };
    faces.into_iter().map(|face| face.map(|corner| corners[corner as usize])).collect()
}
