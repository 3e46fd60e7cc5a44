//! How far a car could drive in a straight line.

use crate::context::Context;
use crate::geometry::{Vec2, Vec3, length};
use crate::scene::{Footing, Ray};

/// A ray follows the ground through at most this many changes of slope.
const MOST_SLOPES: usize = 4;
/// Away from the car, the ground is looked for within this share of the distance above the car's own slope.
const RELIEF: f32 = 0.15;

/// A place to look from.
pub(super) struct Vantage<'a, 'c> {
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
        #[cfg(feature = "navmesh")]
        let meshed = (context.navmesh())
            .and_then(|mesh| Some((mesh, mesh.nearest_point(context.up().point(at, ground.at.z), spec.width)?)));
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
        #[cfg(feature = "navmesh")]
        if let Some((mesh, start)) = self.meshed {
            let end = start + self.context.up().world((direction * reach).push(0.0));
            return mesh.cast_ray(start, end).map_or(reach, |hit| hit.distance());
        }
        along_the_ground(self.context, self.ground, direction, reach)
    }
}

/// One look from a [`Vantage`] at `from`.
pub(super) fn free_run(context: &Context, from: Vec2, direction: Vec2, reach: f32) -> f32 {
    Vantage::new(context, from).free_run(direction, reach)
}

fn along_the_ground(context: &Context, ground: Footing, direction: Vec2, reach: f32) -> f32 {
    let (spec, up) = (context.spec(), context.up());
    let lift = Vec3::z() * (0.5 * (spec.max_step + spec.height));
    let (mut origin, mut gradient, mut run) = (ground.at + lift, ground.gradient, 0.0);
    for _ in 0..MOST_SLOPES {
        let ray = direction.push(gradient.dot(&direction)).normalize();
        let level = length(ray.xy());
        let hit = context.ray(Ray::new(up.world(origin), up.world(ray), (reach - run) / level));
        let Some(hit) = hit else { break };
        let normal = up.plan(hit.normal());
        run += hit.distance() * level;
        if normal.z < spec.max_slope.cos() {
            return run;
        }
        (origin, gradient) = (origin + ray * hit.distance() + lift, -normal.xy() / normal.z);
    }
    reach
}
