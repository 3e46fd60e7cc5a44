//! How far a car could drive in a straight line.

use crate::behavior::Context;
use crate::geometry::{Vec2, Vec3, length};

/// A ray follows the ground through at most this many changes of slope.
const MOST_SLOPES: usize = 4;

/// The metres, up to `reach`, from `from` to the first wall in `direction`.
pub(super) fn free_run(context: &Context, from: Vec2, direction: Vec2, reach: f32) -> f32 {
    let (spec, motion, up) = (context.spec(), context.motion, context.up());
    let lift = Vec3::z() * (0.5 * (spec.max_step + spec.height));
    let is_ground = |normal: Vec3| normal.z >= spec.max_slope.cos();
    let mut normal = if is_ground(motion.roof) { motion.roof } else { Vec3::z() };
    let mut origin = from.push(motion.centre.z - normal.xy().dot(&(from - context.at())) / normal.z) + lift;
    let mut run = 0.0;
    for _ in 0..MOST_SLOPES {
        let ray = direction.push(-normal.xy().dot(&direction) / normal.z).normalize();
        let level = length(ray.xy());
        let Some(hit) = context.scene().ray(up.world(origin).into(), up.world(ray), (reach - run) / level) else { break };
        (run, normal) = (run + hit.distance() * level, up.plan(hit.normal()));
        if hit.body().is_some() && hit.body() == context.mind.passes {
            break;
        } else if !is_ground(normal) {
            return run;
        }
        origin += ray * hit.distance() + lift;
    }
    reach
}
