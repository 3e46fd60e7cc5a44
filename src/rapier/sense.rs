//! A Rapier world as a [`Scene`].

use rapier3d::math::{Pose, Vector as Vec3};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::parry::query::{DefaultQueryDispatcher, RayIntersection};
use rapier3d::prelude::{Collider, ColliderHandle, QueryFilter, QueryPipeline, Ray};

use super::movers::{Movers, Twist};
use super::owners::CarBodies;
use super::solids::report;
use super::things::{Thing, box_of, groups_of, id_of, loose_mass, pose_of};
use super::{Class, Classifier, WorldView, parts};
use crate::scene::{Body, BodyId, Observer, RayHit, Scene, Solids};

#[derive(Clone, Copy)]
pub(super) struct RapierScene<'a> {
    pub world: WorldView<'a>,
    pub classifier: &'a Classifier,
    pub cars: &'a CarBodies,
    pub movers: &'a Movers,
    pub recency: Recency<'a>,
}

/// How much a scene knows of what the game has done since the last step. Each costs more than the one before.
#[derive(Clone, Copy)]
pub(super) enum Recency<'a> {
    Stepped,
    /// It knows what has left a place, but not what has come.
    Moved,
    /// It knows all that is in this [`index`].
    Indexed(&'a Bvh),
}

/// The colliders that are now in `region`, or all, as the broad phase will have them after the next step.
pub(super) fn index(world: &WorldView, region: Option<Aabb>) -> Bvh {
    let boxes = world.colliders.iter().filter_map(|(handle, collider)| {
        let extent = box_of(collider.shape(), &pose_of(collider, world.bodies));
        let is_wanted = extent.mins.cmple(extent.maxs).all() && region.is_none_or(|region| region.intersects(&extent));
        let bounded = |corner: Vec3| corner.clamp(Vec3::splat(-FARTHEST), Vec3::splat(FARTHEST));
        is_wanted.then(|| (handle.into_raw_parts().0 as usize, Aabb::new(bounded(extent.mins), bounded(extent.maxs))))
    });
    let mut boxes: Vec<_> = boxes.collect();
    // Parry builds a tree of one or two leaves only if they are numbered from 0.
    let few = boxes.split_off(if boxes.len() > 2 { boxes.len() } else { 0 });
    let mut tree = Bvh::from_iter(BvhBuildStrategy::Binned, boxes);
    few.into_iter().for_each(|(index, extent)| tree.insert(extent, index as u32));
    tree
}

/// An endless shape is indexed out to this many metres.
const FARTHEST: f32 = 10.0 * crate::geometry::WORLD_LIMIT;

impl RapierScene<'_> {
    /// Whether the observer can hit a collider, and it is no part of a car.
    #[inline]
    pub fn senses(&self, observer: &Observer, handle: ColliderHandle, collider: &Collider) -> bool {
        observer.groups.meets(&groups_of(collider))
            && !self.cars.hides(collider, observer)
            && self.classifier.class(handle, collider, self.world.bodies) != Class::Ignored
    }

    /// Whether it would also stop that car, or bear it.
    #[inline]
    pub fn is_firm(&self, observer: &Observer, handle: ColliderHandle, collider: &Collider) -> bool {
        self.senses(observer, handle, collider) && self.heft(observer, collider).is_none()
    }

    /// The mass and the longest side of a collider's body, if the observer can push that aside.
    #[inline]
    fn heft(&self, observer: &Observer, collider: &Collider) -> Option<(f32, f32)> {
        let handle = collider.parent()?;
        let mass = loose_mass(handle, &self.world).filter(|&mass| observer.pushes(mass, 0.0))?;
        let size = Thing::Body(&self.world.bodies[handle]).extent(&self.world)?.extents().max_element();
        observer.pushes(mass, size).then_some((mass, size))
    }

    /// A pipeline is not `Sync`, so each query makes its own.
    pub fn queries<'q>(&'q self, filter: QueryFilter<'q>) -> QueryPipeline<'q> {
        let WorldView { broad_phase, bodies, colliders, .. } = self.world;
        let stepped = broad_phase.as_query_pipeline(&DefaultQueryDispatcher, bodies, colliders, filter);
        if let Recency::Indexed(bvh) = self.recency { QueryPipeline { bvh, ..stepped } } else { stepped }
    }

    #[inline]
    fn pose(&self, collider: &Collider) -> Pose {
        match self.recency {
            Recency::Stepped => *collider.position(),
            _ => pose_of(collider, self.world.bodies),
        }
    }

    /// The first collider that a ray meets.
    pub fn cast(&self, ray: &crate::scene::Ray) -> Option<(ColliderHandle, RayIntersection)> {
        let is_firm = |handle, collider: &Collider| self.is_firm(ray.observer(), handle, collider);
        let queries = self.queries(QueryFilter::default().predicate(&is_firm));
        let (ray, reach) = (Ray::new(ray.origin().coords.into(), ray.direction().into()), ray.reach());
        if matches!(self.recency, Recency::Stepped) {
            return queries.cast_ray_and_get_normal(&ray, reach, true);
        }
        let near =
            queries.intersect_aabb_conservative(Aabb::from_points([ray.origin, ray.point_at(reach.min(FARTHEST))]));
        let hits = near.filter_map(|(handle, collider)| {
            Some((handle, collider.shape().cast_ray_and_get_normal(&self.pose(collider), &ray, reach, true)?))
        });
        hits.min_by(|a, b| a.1.time_of_impact.total_cmp(&b.1.time_of_impact))
    }
}

impl Scene for RapierScene<'_> {
    fn solids(&self, solids: &mut Solids) {
        let region = Aabb::new(solids.region().min().coords.into(), solids.region().max().coords.into());
        let observer = *solids.observer();
        for (handle, collider) in self.queries(QueryFilter::default()).intersect_aabb_conservative(region) {
            let id = id_of(handle, collider);
            if self.senses(&observer, handle, collider)
                && solids.wants(id)
                && (!self.movers.is_moving(id) || observer.carrier == Some(id))
            {
                let parent = collider.parent().and_then(|body| self.world.bodies.get(body));
                solids.has_loose_things |= parent.is_some_and(|body| body.is_dynamic());
                let give = |solids: &mut Solids| report(collider.shape(), &self.pose(collider), &region, solids);
                match self.heft(&observer, collider) {
                    Some((mass, size)) => solids.loose(mass, size, give),
                    None => give(solids),
                }
            }
        }
    }

    fn ray(&self, ray: &crate::scene::Ray) -> Option<RayHit> {
        let (collider, hit) = self.cast(ray)?;
        let found = RayHit::new(hit.time_of_impact, hit.normal);
        Some(self.world.colliders.get(collider)?.parent().map_or(found, |body| found.with_body(body.into())))
    }

    fn moving_bodies(&self, report: &mut dyn FnMut(Body)) {
        for (id, twist) in self.movers.moving() {
            let Some(thing) = Thing::find(id, &self.world) else { continue };
            let counts = |&(handle, collider, _): &(_, &Collider, _)| {
                self.classifier.class(handle, collider, self.world.bodies) != Class::Ignored
            };
            let mass = thing.body().and_then(|_| loose_mass(id.into(), &self.world)).unwrap_or(f32::INFINITY);
            let colliders = thing.colliders(&self.world).filter(counts).map(|(_, collider, place)| (collider, place));
            parts::boxes(colliders, |place, extent, groups| {
                let mut body = twist.body(id, &place.map_or(*thing.pose(), |place| *thing.pose() * place), extent);
                body.tug = self.cars.tug_of(id.into()).map(BodyId::from);
                report(body.with_groups(groups).with_mass(mass));
            });
        }
    }

    fn body(&self, id: BodyId) -> Option<Body> {
        let thing = Thing::find(id, &self.world)?;
        let twist = self.movers.twist_of(id).unwrap_or_else(|| Twist::stated(thing));
        Some(twist.body(id, thing.pose(), thing.extent(&self.world).unwrap_or(Aabb::new(Vec3::ZERO, Vec3::ZERO))))
    }
}
