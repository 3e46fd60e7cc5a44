//! What a route is fitted into: the scene's solids, cars that stand, and what only a navmesh knows.

use std::cell::Cell;

use super::Orders;
use super::aim::Aim;
use crate::context::Context;
use crate::geometry::{Area, Maths, Rect, Vec3, Wall, length};
use crate::navigate::manoeuvre::SURVEY_WORK;
use crate::plan::{Surroundings, spend};
use crate::scene::Survey;
use crate::traffic::Role;

pub(super) const RAY_WORK: u32 = 8;
/// Routes go round a parked car once it has stood for this many seconds.
const SETTLING_TIME: f32 = 1.5;

/// A car that is taken to stay where it is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stayer {
    pub body: Rect,
    pub height: f32,
    pub mass: f32,
    /// It has no wish to move.
    pub is_parked: bool,
}

/// The cars in `area` that routes should go round.
pub(super) fn stayers(context: &Context, aim: &Aim, area: &Area) -> Vec<Stayer> {
    let (middle, mut found) = (0.5 * (area.min + area.max), Vec::new());
    context.world.traffic.near(context.actor(), middle, length(area.max - middle), |actor| {
        let is_target = aim.body == Some(actor.body);
        // One that has only just arrived may be about to get new orders.
        let has_settled = actor.standing > SETTLING_TIME.min(0.5 * context.time() as f32) || actor.driver.is_none();
        // An oncoming car that queues for a single lane may be waiting for us to leave it.
        let awaits_us = || {
            let is_opposed = actor.body.centre.facing.dot(&context.motion.pose.facing) < 0.0;
            is_opposed && actor.is_standing() && context.world.traffic.queues_for_a_lane(actor)
        };
        if (actor.is_fixture() && has_settled || awaits_us()) && !is_target && actor.driver != Some(context.id()) {
            found.push(Stayer {
                body: actor.body,
                height: actor.low,
                mass: actor.mass,
                is_parked: actor.role == Role::Parked,
            });
        }
    });
    found
}

pub(super) struct Sensed<'a, 'w> {
    pub context: &'a Context<'w>,
    #[cfg_attr(not(feature = "navmesh"), expect(dead_code, reason = "only routes on a mesh use it"))]
    pub orders: &'a Orders,
    pub stayers: &'a [Stayer],
    /// Points of the ground that the car should not pass over.
    pub snags: &'a [Vec3],
    /// The way is level as far as has been seen, so there is no need to feel for the ground.
    pub is_flat: Cell<bool>,
}

/// The point of `ground` that is nearest to a wall.
pub(super) fn nearest_to(ground: &[Vec3], wall: &Wall) -> Vec3 {
    let scored = ground.iter().map(|at| ((at.xy() - wall.nearest(at.xy())).norm_squared(), *at));
    scored.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(Vec3::zeros(), |(_, at)| at)
}

impl Sensed<'_, '_> {
    pub fn add_snags(&self, area: &Area, ground: &[Vec3], walls: &mut Vec<Wall>) {
        let spec = self.context.spec();
        let posts = self.snags.iter().map(|at| (Wall { a: at.xy(), b: at.xy(), radius: 0.0 }, at.z));
        let is_here = |(post, height): &(Wall, f32)| {
            let near = nearest_to(ground, post);
            let slack = spec.height + length(near.xy() - post.a) * spec.max_slope.tangent();
            post.area().overlaps(area) && (near.z - height).abs() < slack
        };
        walls.extend(posts.filter(is_here).map(|(post, _)| post));
    }

    pub fn add_stayers(&self, area: &Area, ground: &[Vec3], walls: &mut Vec<Wall>) {
        for stayer in self.stayers.iter().filter(|stayer| stayer.body.area().overlaps(area)) {
            let outline = stayer.body.walls();
            if (nearest_to(ground, &outline[0]).z - stayer.height).abs() < self.context.spec().height {
                walls.extend(outline);
            }
        }
    }
}

impl Surroundings for Sensed<'_, '_> {
    fn walls(&self, area: Area, ground: &[Vec3], budget: &mut u32) -> Vec<Wall> {
        let seen = Survey::glimpse_along(&self.context.prober(), area, ground);
        let mut walls = seen.walls().to_vec();
        self.is_flat.update(|is_flat| is_flat && !seen.has_relief());
        spend(budget, SURVEY_WORK.0 + SURVEY_WORK.1 * walls.len() as u32);
        #[cfg(feature = "navmesh")]
        self.add_rims(&area, ground, &mut walls, budget);
        self.add_stayers(&area, ground, &mut walls);
        self.add_snags(&area, ground, &mut walls);
        walls
    }

    #[cfg(feature = "navmesh")]
    fn patches(&self, area: Area, from: Vec3, budget: &mut u32) -> Vec<crate::plan::Patch> {
        self.costly_patches(&area, from, budget)
    }

    #[cfg(feature = "navmesh")]
    fn verges(&self, area: Area, ground: &[Vec3], budget: &mut u32) -> Vec<Wall> {
        self.costly_borders(&area, ground, budget)
    }

    fn height(&self, near: Vec3, budget: &mut u32) -> f32 {
        if self.is_flat.get() {
            return near.z;
        }
        spend(budget, RAY_WORK);
        let reach = self.context.spec().height;
        let found = self.context.prober().cast(near, reach).map(|footing| footing.at.z);
        found.filter(|height| (height - near.z).abs() < 2.0 * reach).unwrap_or(near.z)
    }
}
