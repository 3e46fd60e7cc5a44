//! How far a car could drive in a straight line.

use super::Context;
use super::aiming::direction_or;
use crate::geometry::{Maths, Vec2, Vec3, length};
use crate::scene::{Footing, Ray};

/// A ray follows the ground through at most this many changes of slope.
const MOST_SLOPES: usize = 4;
/// Away from the car, the ground is looked for within this share of the distance above the car's own slope.
const RELIEF: f32 = 0.15;

/// A place to look from.
pub(crate) struct Vantage<'a, 'c> {
    context: &'a Context<'c>,
    ground: Footing,
    /// The car's navmesh and the place on it, if it is on one.
    #[cfg(feature = "navmesh")]
    meshed: Option<(&'c crate::navmesh::NavMesh, crate::geometry::Point)>,
}

impl<'a, 'c> Vantage<'a, 'c> {
    pub fn new(context: &'a Context<'c>, at: Vec2) -> Self {
        let (prober, spec, away) = (context.prober(), context.spec(), length(at - context.at()));
        let expected = prober.under(context.motion).0.carried_to(at);
        // The car's own level comes first, so that a roof or a bridge is not taken for the ground.
        let mut heights = [0.5 * spec.height, RELIEF * away].into_iter().filter(|_| away > spec.length);
        let ground = heights.find_map(|above| prober.cast(expected.at, above)).unwrap_or(expected);
        Self::on(context, ground)
    }

    /// At a point that is known to be on the ground.
    pub fn at(context: &'a Context<'c>, point: Vec3) -> Self {
        Self::on(context, Footing::level(point))
    }

    fn on(context: &'a Context<'c>, ground: Footing) -> Self {
        #[cfg(feature = "navmesh")]
        let meshed = context
            .navmesh()
            .and_then(|mesh| Some((mesh, mesh.nearest_point(context.up().world(ground.at), context.spec().width)?)));
        Self {
            context,
            ground,
            #[cfg(feature = "navmesh")]
            meshed,
        }
    }

    /// The metres, up to `reach`, to the first wall in `direction`. With a navmesh, drops, closed areas and gaps that
    /// are too narrow count as walls too.
    pub fn free_run(&self, direction: Vec2, reach: f32) -> f32 {
        self.wall(direction, reach).map_or(reach, |wall| wall.distance)
    }

    /// The metres, up to `reach`, to the wall itself, which a navmesh knows only roughly.
    #[cfg(feature = "navmesh")]
    pub fn exact_run(&self, direction: Vec2, reach: f32) -> f32 {
        let rough = self.wall(direction, reach).map_or(reach, |wall| wall.distance + wall.inset);
        let near = rough + 0.5 * self.context.spec().width;
        along_the_ground(self.context, self.ground, direction, near).map_or(rough, |wall| wall.distance)
    }

    /// The metres, up to `reach`, that the middle of the car could move sideways in `direction`.
    pub fn room(&self, direction: Vec2, reach: f32) -> f32 {
        let half = 0.5 * self.context.spec().width;
        self.wall(direction, reach + half).map_or(reach, |wall| (wall.distance + wall.inset - half).clamp(0.0, reach))
    }

    /// The first wall in `direction`, within `reach` metres.
    pub fn wall(&self, direction: Vec2, reach: f32) -> Option<Barrier> {
        #[cfg(feature = "navmesh")]
        if let Some((mesh, start)) = self.meshed {
            let up = self.context.up();
            return mesh.cast_ray(start, start + up.world((direction * reach).push(0.0))).map(|hit| Barrier {
                distance: hit.distance(),
                normal: direction_or(up.plan(hit.normal()).xy(), -direction),
                inset: mesh.settings().clearance(),
            });
        }
        along_the_ground(self.context, self.ground, direction, reach)
    }
}

/// Where a look along the ground ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Barrier {
    pub distance: f32,
    /// Level, and of unit length.
    pub normal: Vec2,
    /// How far the wall itself is behind that place, in metres.
    pub inset: f32,
}

/// One look from a [`Vantage`] at `from`.
pub(crate) fn free_run(context: &Context, from: Vec2, direction: Vec2, reach: f32) -> f32 {
    Vantage::new(context, from).free_run(direction, reach)
}

fn along_the_ground(context: &Context, ground: Footing, direction: Vec2, reach: f32) -> Option<Barrier> {
    let (spec, up) = (context.spec(), context.up());
    let lift = Vec3::z() * (0.5 * (spec.max_step + spec.height));
    let (mut origin, mut gradient, mut run) = (ground.at + lift, ground.gradient, 0.0);
    for _ in 0..MOST_SLOPES {
        let ray = direction.push(gradient.dot(&direction)).normalize();
        let level = length(ray.xy());
        let hit = context.ray(Ray::new(up.world(origin), up.world(ray), (reach - run) / level))?;
        let normal = up.plan(hit.normal());
        run += hit.distance() * level;
        if normal.z < spec.max_slope.cosine() {
            return Some(Barrier { distance: run, normal: direction_or(normal.xy(), -direction), inset: 0.0 });
        }
        (origin, gradient) = (origin + ray * hit.distance() + lift, -normal.xy() / normal.z);
    }
    None
}
