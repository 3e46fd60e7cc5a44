//! A Rapier world as a [`Scene`].

use rapier3d::math::{Pose, Vector as Vec3};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::query::DefaultQueryDispatcher;
use rapier3d::parry::shape::{Shape, Triangle, TypedShape};
use rapier3d::prelude::{Collider, ColliderHandle, QueryFilter, QueryPipeline, Ray, RigidBody, RigidBodyHandle};

use super::owners::CarBodies;
use super::{Class, Classifier, WorldView};
use crate::geometry::{Point, Vector};
use crate::scene::{Body, BodyId, RayHit, Scene, Solids};

/// A body that is slower than this, in m/s and in rad/s, is sensed by its true shape, as if at rest.
const RESTING_SPEED: f32 = 0.2;
const CONE_SIDES: u32 = 12;

impl From<RigidBodyHandle> for BodyId {
    fn from(handle: RigidBodyHandle) -> Self {
        let (index, generation) = handle.into_raw_parts();
        Self::new(u64::from(generation) << 32 | u64::from(index))
    }
}

impl From<BodyId> for RigidBodyHandle {
    fn from(id: BodyId) -> Self {
        Self::from_raw_parts(id.number() as u32, (id.number() >> 32) as u32)
    }
}

impl From<RigidBodyHandle> for crate::Target {
    fn from(handle: RigidBodyHandle) -> Self {
        Self::Body(handle.into())
    }
}

impl From<Vec3> for crate::Target {
    fn from(point: Vec3) -> Self {
        Vector::from(point).into()
    }
}

pub(super) struct RapierScene<'a> {
    pub world: WorldView<'a>,
    pub classifier: &'a Classifier,
    pub cars: &'a CarBodies,
}

fn is_moving(body: &RigidBody) -> bool {
    !body.is_fixed()
        && body.linvel().length_squared().max(body.angvel().length_squared()) > RESTING_SPEED * RESTING_SPEED
}

impl RapierScene<'_> {
    fn senses(&self, handle: ColliderHandle, collider: &Collider) -> bool {
        !self.cars.holds(collider) && self.classifier.class(handle, collider, self.world.bodies) != Class::Ignored
    }

    /// A pipeline is not `Sync`, so each query makes its own.
    fn queries<'q>(&'q self, filter: QueryFilter<'q>) -> QueryPipeline<'q> {
        self.world.broad_phase.as_query_pipeline(
            &DefaultQueryDispatcher,
            self.world.bodies,
            self.world.colliders,
            filter,
        )
    }

    /// The box, in the body's own axes, round those of its colliders that count.
    fn boxed(
        &self,
        handle: RigidBodyHandle,
        body: &RigidBody,
        counts: impl Fn(ColliderHandle, &Collider) -> bool,
    ) -> Option<Body> {
        let parts = body
            .colliders()
            .iter()
            .filter_map(|&part| self.world.colliders.get(part).filter(|collider| counts(part, collider)));
        let local = |collider: &Collider| {
            collider.shape().compute_aabb(collider.position_wrt_parent().unwrap_or(&Pose::IDENTITY))
        };
        let extent = parts.map(local).reduce(|all, one| all.merged(&one))?;
        Some(as_body(handle, body, extent))
    }
}

fn as_body(handle: RigidBodyHandle, body: &RigidBody, extent: Aabb) -> Body {
    let centre = *body.position() * extent.center();
    Body::new(handle.into(), Vector::from(centre), extent.extents())
        .with_rotation(body.position().rotation)
        .with_velocity(body.velocity_at_point(centre))
        .with_angular_velocity(body.angvel())
}

impl Scene for RapierScene<'_> {
    fn solids(&self, solids: &mut Solids) {
        let region = Aabb::new(solids.region().min().coords.into(), solids.region().max().coords.into());
        for (handle, collider) in self.queries(QueryFilter::default()).intersect_aabb_conservative(region) {
            if self.senses(handle, collider)
                && collider.parent().is_none_or(|body| solids.wants(body.into()))
                && !collider.parent().and_then(|body| self.world.bodies.get(body)).is_some_and(is_moving)
            {
                report(collider.shape(), collider.position(), &region, solids);
            }
        }
    }

    fn ray(&self, ray: &crate::scene::Ray) -> Option<RayHit> {
        let senses = |handle, collider: &Collider| self.senses(handle, collider);
        let (ray, reach) = (Ray::new(ray.origin().coords.into(), ray.direction().into()), ray.reach());
        let (collider, hit) =
            self.queries(QueryFilter::default().predicate(&senses)).cast_ray_and_get_normal(&ray, reach, true)?;
        let found = RayHit::new(hit.time_of_impact, hit.normal);
        Some(self.world.colliders.get(collider)?.parent().map_or(found, |body| found.with_body(body.into())))
    }

    fn moving_bodies(&self, report: &mut dyn FnMut(Body)) {
        for handle in self.world.islands.active_bodies().filter(|&handle| !self.cars.contains(handle)) {
            let moving = self.world.bodies.get(handle).filter(|body| is_moving(body));
            if let Some(body) =
                moving.and_then(|body| self.boxed(handle, body, |part, collider| self.senses(part, collider)))
            {
                report(body);
            }
        }
    }

    fn body(&self, id: BodyId) -> Option<Body> {
        let body = self.world.bodies.get(id.into())?;
        let point = || as_body(id.into(), body, Aabb::new(Vec3::ZERO, Vec3::ZERO));
        Some(self.boxed(id.into(), body, |_, collider| !collider.is_sensor()).unwrap_or_else(point))
    }
}

fn report(shape: &dyn Shape, pose: &Pose, region: &Aabb, solids: &mut Solids) {
    let placed = |local: Vec3| Point::from(Vector::from(*pose * local));
    let local_region = || region.transform_by(&pose.inverse());
    let triangle =
        |solids: &mut Solids, triangle: &Triangle| solids.triangle([triangle.a, triangle.b, triangle.c].map(placed));
    let mesh = |solids: &mut Solids, (points, faces): (Vec<Vec3>, Vec<[u32; 3]>)| {
        faces.iter().for_each(|face| solids.triangle(face.map(|index| placed(points[index as usize]))));
    };
    match shape.as_typed_shape() {
        TypedShape::Ball(ball) => solids.ball(placed(Vec3::ZERO), ball.radius),
        TypedShape::Cuboid(cuboid) => solids.cuboid(placed(Vec3::ZERO), 2.0 * cuboid.half_extents, pose.rotation),
        TypedShape::Cylinder(cylinder) => {
            solids.cylinder(
                placed(Vec3::Y * cylinder.half_height),
                placed(Vec3::NEG_Y * cylinder.half_height),
                cylinder.radius,
            );
        }
        TypedShape::Capsule(capsule) => {
            let ends = [capsule.segment.a, capsule.segment.b].map(placed);
            solids.cylinder(ends[0], ends[1], capsule.radius);
            ends.into_iter().for_each(|end| solids.ball(end, capsule.radius));
        }
        TypedShape::Cone(cone) => mesh(solids, cone.to_trimesh(CONE_SIDES)),
        TypedShape::Triangle(face) => triangle(solids, face),
        TypedShape::ConvexPolyhedron(hull) => {
            for face in hull.faces() {
                let first = face.first_vertex_or_edge as usize;
                let ring = &hull.vertices_adj_to_face()[first..first + face.num_vertices_or_edges as usize];
                for pair in ring.windows(2).skip(1) {
                    solids.triangle([ring[0], pair[0], pair[1]].map(|index| placed(hull.points()[index as usize])));
                }
            }
        }
        TypedShape::TriMesh(mesh) => {
            mesh.bvh().intersect_aabb(&local_region()).for_each(|index| triangle(solids, &mesh.triangle(index)))
        }
        TypedShape::HeightField(field) => {
            field.map_elements_in_local_aabb(&local_region(), &mut |_, face| triangle(solids, face))
        }
        TypedShape::Compound(compound) => {
            for (offset, part) in
                compound.bvh().intersect_aabb(&local_region()).map(|index| &compound.shapes()[index as usize])
            {
                report(&**part, &(*pose * *offset), region, solids);
            }
        }
        TypedShape::Voxels(voxels) => {
            for voxel in voxels.voxels_intersecting_local_aabb(&local_region()).filter(|voxel| !voxel.state.is_empty())
            {
                solids.cuboid(placed(voxel.center), voxels.voxel_size(), pose.rotation);
            }
        }
        TypedShape::Polyline(wire) => {
            for segment in wire.bvh().intersect_aabb(&local_region()).map(|index| wire.segment(index)) {
                solids.cylinder(placed(segment.a), placed(segment.b), WIRE_RADIUS);
            }
        }
        TypedShape::Segment(segment) => solids.cylinder(placed(segment.a), placed(segment.b), WIRE_RADIUS),
        TypedShape::HalfSpace(half) => {
            // A slab under the plane, just large enough to fill the region.
            let (normal, size) = (pose.rotation * half.normal, 2.0 * region.extents().length());
            let surface = region.center() - normal * normal.dot(region.center() - pose.translation);
            let rotation = rapier3d::math::Rotation::from_rotation_arc(Vec3::Y, normal);
            solids.cuboid(Vector::from(surface - normal * (0.5 * size)), Vec3::splat(size), rotation);
        }
        TypedShape::RoundCylinder(round) => {
            let (end, radius) =
                (Vec3::Y * (round.inner_shape.half_height + round.border_radius), round.inner_shape.radius);
            solids.cylinder(placed(end), placed(-end), radius + round.border_radius);
        }
        TypedShape::RoundTriangle(round) => {
            report_rounded(&round.inner_shape, round.border_radius, pose, region, solids)
        }
        TypedShape::RoundCone(round) => report_rounded(&round.inner_shape, round.border_radius, pose, region, solids),
        TypedShape::RoundConvexPolyhedron(round) => {
            report_rounded(&round.inner_shape, round.border_radius, pose, region, solids)
        }
        // A rounded box is as good as its bounds, and of a custom shape nothing else is known.
        TypedShape::RoundCuboid(_) | TypedShape::Custom(_) => {
            let extent = shape.compute_local_aabb();
            solids.cuboid(placed(extent.center()), extent.extents(), pose.rotation);
        }
    }
}

/// Lines have no thickness in Rapier; this many metres gives them faces.
const WIRE_RADIUS: f32 = 0.01;

/// A rounded shape is its core, moved by the border in every direction; the six along the axes come near enough.
fn report_rounded(core: &dyn Shape, border: f32, pose: &Pose, region: &Aabb, solids: &mut Solids) {
    for shift in Vec3::AXES.into_iter().flat_map(|axis| [axis * border, axis * -border]) {
        report(core, &Pose::from_parts(pose.translation + shift, pose.rotation), region, solids);
    }
}
