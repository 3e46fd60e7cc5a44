//! The triangles of a collider, for one column of the world at a time.

use std::f32::consts::{PI, TAU};

use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::shape::{AxisMask, Shape, SupportMap, TriMesh, TriMeshFlags, Triangle, TypedShape, Voxels};
use rapier3d::parry::transformation::try_convex_hull;
use rapier3d::prelude::{Collider, Pose, SharedShape, Vector};

use crate::geometry::{Bounds, Maths, Point, WORLD_LIMIT};
use crate::navmesh::hash::{mix, mix_floats};
use crate::navmesh::level::{BOX_TRIANGLES, Part, TriangleSink, box_corners};
use crate::rapier::things::{box_of, groups_of};
use crate::scene::Groups;

/// Sides round a circle of 1 m radius, which then strays 2 cm; and the most round a circle and round a ball.
const SIDES: f32 = 16.0;
const MAX_SIDES: f32 = 256.0;
const MAX_BALL_SIDES: u32 = 48;
/// Directions in which a rounded shape is probed.
const LONGITUDES: u32 = 32;
const LATITUDES: u32 = 8;
/// A half-space whose normal has less of an upward part than this is a wall, of this height in metres.
const WALL_FACING: f32 = 0.1;
const WALL_HEIGHT: f32 = 1.0e4;

/// A collider as it was when it was seen.
pub(super) struct Placed {
    pose: Pose,
    /// While this is held, Rapier copies the shape to change it, so its address tells whether it has changed.
    shape: SharedShape,
    bounds: Option<Bounds>,
    groups: Groups,
    /// It is a mesh that has an inside.
    encloses: bool,
}

fn point(v: Vector) -> Point {
    v.to_array().into()
}

fn vector(p: Point) -> Vector {
    Vector::new(p.x, p.y, p.z)
}

pub(super) fn aabb(bounds: &Bounds) -> Aabb {
    Aabb::new(vector(bounds.min()), vector(bounds.max()))
}

/// Stands for a shape.
#[inline]
pub(super) fn address(shape: &SharedShape) -> u64 {
    std::sync::Arc::as_ptr(&shape.0).addr() as u64
}

/// As in Rapier, a mesh has an inside only if it is flagged so: a closed one may well be a room. The flag is also set on
/// open surfaces for the sake of their normals, and mirroring turns a mesh inside out.
fn encloses(mesh: &TriMesh) -> bool {
    /// The faces of a closed mesh cancel out to within this share of their area.
    const OPENING: f64 = 1.0e-4;
    if !mesh.flags().contains(TriMeshFlags::ORIENTED) {
        return false;
    }
    let (mut open, mut area, mut volume) = (nalgebra::Vector3::<f64>::zeros(), 0.0, 0.0);
    for Triangle { a, b, c } in mesh.triangles() {
        let [a, b, c] = [a, b, c].map(|corner| point(corner - mesh.vertices()[0]).coords.cast::<f64>());
        let face = (b - a).cross(&(c - a));
        (open, area, volume) = (open + face, area + face.norm(), volume + a.dot(&face));
    }
    open.norm() < OPENING * area && volume > 0.0
}

fn is_endless(shape: &dyn Shape) -> bool {
    let parts = shape.as_compound().map_or(&[][..], |compound| compound.shapes());
    shape.as_halfspace().is_some() || parts.iter().any(|part| part.1.as_halfspace().is_some())
}

impl Placed {
    /// `None` if the collider is nowhere, as with a position that is no number.
    pub fn new(collider: &Collider, pose: Pose) -> Option<Self> {
        let (shape, groups) = (collider.shared_shape().clone(), groups_of(collider));
        let encloses = shape.as_trimesh().is_some_and(encloses);
        if !pose.translation.is_finite() || !pose.rotation.is_finite() {
            return None;
        }
        if is_endless(&*shape.0) {
            return Some(Self { pose, shape, bounds: None, groups, encloses });
        }
        let Aabb { mins, maxs } = box_of(&*shape.0, &pose);
        let [min, max] = [mins, maxs].map(|end| point(end).map(|x| x.clamp(-WORLD_LIMIT, WORLD_LIMIT)));
        mins.cmple(maxs).all().then(|| Self { pose, shape, bounds: Some(Bounds::new(min, max)), groups, encloses })
    }
}

impl Part for Placed {
    fn bounds(&self) -> Option<Bounds> {
        self.bounds
    }

    fn fingerprint(&self) -> u64 {
        let place = self.pose.translation.to_array().into_iter().chain(self.pose.rotation.to_array());
        mix_floats(mix(0, address(&self.shape)), place)
    }

    fn groups(&self) -> Groups {
        self.groups
    }

    fn fills_its_bounds(&self) -> bool {
        /// Of their volume.
        const SHARE: f32 = 0.99;
        let volume = self.bounds.map_or(f32::INFINITY, |bounds| (bounds.max() - bounds.min()).product());
        self.shape.as_cuboid().is_some_and(|cuboid| (2.0 * cuboid.half_extents).element_product() > SHARE * volume)
    }

    fn triangles(&self, column: &Bounds, sink: &mut TriangleSink) {
        let own = self.bounds.map_or(*column, |bounds| bounds.grown(1.0));
        let within = Bounds::new(column.min().sup(&own.min()), column.max().inf(&own.max()));
        triangles((&*self.shape.0, self.encloses), &self.pose, &aabb(&within), sink);
    }
}

fn sides(radius: f32) -> u32 {
    (SIDES * radius.sqrt()).clamp(SIDES, MAX_SIDES).max(SIDES) as u32
}

fn triangles((shape, solid): (&dyn Shape, bool), pose: &Pose, within: &Aabb, sink: &mut TriangleSink) {
    let local = || within.transform_by(&pose.inverse());
    let mut give = |corners: [Vector; 3], solid| sink(corners.map(|corner| point(pose * corner)), solid);
    let corners = |triangle: &Triangle| [triangle.a, triangle.b, triangle.c];
    let (vertices, faces) = match shape.as_typed_shape() {
        TypedShape::Triangle(triangle) => return give(corners(triangle), false),
        TypedShape::Segment(segment) => return give([segment.a, segment.b, segment.b], false),
        TypedShape::Polyline(line) => {
            let local = local();
            let segments = line.bvh().intersect_aabb(&local).map(|i| line.segment(i));
            return segments.for_each(|segment| give([segment.a, segment.b, segment.b], false));
        }
        TypedShape::TriMesh(mesh) => {
            return mesh.bvh().intersect_aabb(&local()).for_each(|i| give(corners(&mesh.triangle(i)), solid));
        }
        TypedShape::HeightField(field) => {
            return field.map_elements_in_local_aabb(&local(), &mut |_, triangle| give(corners(triangle), false));
        }
        TypedShape::Voxels(voxels) => return voxel_faces(voxels, &local(), |face| give(face, true)),
        TypedShape::HalfSpace(half) => return half_space(pose.translation, pose.rotation * half.normal, within, sink),
        TypedShape::Compound(compound) => {
            let mut near: Vec<_> = match is_endless(shape) {
                true => (0..compound.shapes().len() as u32).collect(),
                false => compound.bvh().intersect_aabb(&local()).collect(),
            };
            near.sort_unstable();
            let parts = near.into_iter().map(|i| &compound.shapes()[i as usize]);
            return parts.for_each(|(place, part)| {
                triangles((&*part.0, part.as_trimesh().is_some_and(encloses)), &(pose * place), within, sink)
            });
        }
        TypedShape::Cuboid(cuboid) => cuboid_faces(&cuboid.local_aabb()),
        TypedShape::ConvexPolyhedron(polyhedron) => polyhedron.to_trimesh(),
        TypedShape::Cylinder(cylinder) => cylinder.to_trimesh(sides(cylinder.radius)),
        TypedShape::Cone(cone) => cone.to_trimesh(sides(cone.radius)),
        TypedShape::Ball(ball) => {
            let sides = sides(ball.radius).min(MAX_BALL_SIDES);
            ball.to_trimesh(sides, sides / 4 * 2)
        }
        TypedShape::Capsule(capsule) => {
            let sides = sides(capsule.radius).min(MAX_BALL_SIDES);
            capsule.to_trimesh(sides, sides / 4 * 2)
        }
        // Rounded shapes and users' own.
        _ => shape.as_support_map().and_then(hull).unwrap_or_else(|| cuboid_faces(&shape.compute_local_aabb())),
    };
    let middle = vertices.iter().sum::<Vector>() / vertices.len() as f32;
    for face in faces {
        let [a, b, c] = face.map(|i| vertices[i as usize]);
        give(if (b - a).cross(c - a).dot(a - middle) >= 0.0 { [a, b, c] } else { [a, c, b] }, true);
    }
}

fn cuboid_faces(aabb: &Aabb) -> (Vec<Vector>, Vec<[u32; 3]>) {
    (box_corners(&Bounds::new(point(aabb.mins), point(aabb.maxs))).map(vector).to_vec(), BOX_TRIANGLES.to_vec())
}

/// The directions straddle the axes, so that flat faces keep all their corners.
fn hull(shape: &dyn SupportMap) -> Option<(Vec<Vector>, Vec<[u32; 3]>)> {
    let directions = (0..LONGITUDES * LATITUDES).map(|i| {
        let (east, north) = (TAU * (i / LATITUDES) as f32 / LONGITUDES as f32, (i % LATITUDES) as f32);
        let (east, down) = (east + PI / LONGITUDES as f32, PI * (north + 0.1) / (LATITUDES as f32 - 0.8));
        Vector::new(down.sine() * east.cosine(), down.cosine(), down.sine() * east.sine())
    });
    let points: Vec<_> = directions.map(|direction| shape.local_support_point(direction)).collect();
    points.iter().all(|point| point.is_finite()).then(|| try_convex_hull(&points).ok())?
}

fn voxel_faces(voxels: &Voxels, within: &Aabb, mut give: impl FnMut([Vector; 3])) {
    const FACES: [AxisMask; 6] =
        [AxisMask::X_NEG, AxisMask::X_POS, AxisMask::Y_NEG, AxisMask::Y_POS, AxisMask::Z_NEG, AxisMask::Z_POS];
    for voxel in voxels.voxels_intersecting_local_aabb(within).filter(|voxel| !voxel.state.is_empty()) {
        let Aabb { mins, maxs } = voxels.voxel_aabb(voxel.grid_coords);
        let corners = box_corners(&Bounds::new(point(mins), point(maxs)));
        let free = BOX_TRIANGLES.iter().enumerate().filter(|(i, _)| voxel.state.free_faces().contains(FACES[i / 2]));
        free.for_each(|(_, face)| give(face.map(|i| vector(corners[i as usize]))));
    }
}

/// A patch of a half-space's surface across a column, whose longest side is its height.
fn half_space(origin: Vector, normal: Vector, column: &Aabb, sink: &mut TriangleSink) {
    let axis = column.extents().max_position();
    let (up, reach) = (Vector::AXES[axis], column.extents().min_element());
    let middle = column.center() + up * (origin - column.center())[axis];
    let is_wall = normal[axis].abs() < WALL_FACING;
    let (middle, one, other) = if is_wall {
        let along = normal.cross(up).normalize();
        (middle - normal * normal.dot(middle - origin), along * reach, normal.cross(along) * WALL_HEIGHT)
    } else {
        let onto = |v: Vector| v - up * (normal.dot(v) / normal[axis]);
        let [one, other] = [1, 2].map(|turn| onto(Vector::AXES[(axis + turn) % 3] * reach));
        (origin + onto(middle - origin), one, other * normal[axis].signum())
    };
    let [a, b, c, d] = [-one - other, one - other, one + other, other - one].map(|offset| point(middle + offset));
    sink([a, b, c], !is_wall);
    sink([a, c, d], !is_wall);
}
