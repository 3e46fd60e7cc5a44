//! A turn round in one sweep, without stopping, after a target that has gone by the other way.

use std::f32::consts::PI;
use std::sync::Arc;

use super::Trail;
use crate::context::Context;
use crate::context::vantage::Vantage;
use crate::control::Intent;
use crate::geometry::{Maths, Pose, Vec2, Vec3, left_of, shifts};
use crate::path::Line;
use crate::traffic::ALIGNED;

/// The sweep is of between these many turning radii, and leaves this many widths to the walls.
const SWEEP_RADII: (f32, f32) = (1.2, 1.8);
const WALL_WIDTHS: f32 = 0.3;
const SWEEP_STEPS: usize = 12;
/// The target's way must be within this many lengths.
const NEAR_LENGTHS: f32 = 3.0;
/// It brakes for the sweep on this share of its brakes, and moves across for it by this share of the distance.
const BRAKING_SHARE: f32 = 0.8;
const SLANT: f32 = 0.3;
/// The line runs on for this many lengths.
const EXIT_LENGTHS: f32 = 6.0;

#[derive(Clone, Debug)]
pub(super) struct AboutTurn {
    line: Arc<Line>,
    along: f32,
    /// How far along the line the car has come round.
    round_at: f32,
}

shifts!(AboutTurn: line);

impl AboutTurn {
    /// `None` unless the car faces back along `trail`, and has the room.
    pub fn after(trail: &Trail, context: &Context) -> Option<Self> {
        let (spec, ability, motion) = (context.spec(), &context.core.ability, context.motion);
        let berth = trail.locate(Pose { at: motion.pose.at, facing: -motion.pose.facing }, 0.0);
        let is_on_it = berth.back > 0.0 && berth.left.abs() < NEAR_LENGTHS * spec.length && motion.speed > -1.0;
        if !is_on_it || berth.facing.dot(&motion.pose.facing) > -ALIGNED {
            return None;
        }
        let (street, height) = (Pose { at: motion.pose.at, facing: -berth.facing }, motion.centre.z);
        // The nose swings wider than the rear axle does.
        let swing =
            |radius: f32| (radius + 0.5 * spec.width).hypotenuse(spec.axle_to_nose()) - radius - 0.5 * spec.width;
        let [tightest, widest] = [SWEEP_RADII.0, SWEEP_RADII.1].map(|radii| radii * spec.turning_radius());
        let braking =
            (motion.speed.powi(2) - ability.cornering * tightest).max(0.0) / (2.0 * BRAKING_SHARE * ability.braking);
        let (margin, most) = (WALL_WIDTHS * spec.width, 2.0 * (widest + spec.width));
        let room = |ahead: f32, side: f32| {
            let places = [0.0, tightest, tightest + spec.length].map(|more| street.offset(ahead + more, 0.0));
            let rooms =
                places.map(|at| Vantage::at(context, at.push(height)).room(left_of(street.facing) * side, most));
            rooms.into_iter().fold(most, f32::min) - margin
        };
        let side = 1.0_f32.copysign(room(braking, 1.0) - room(braking, -1.0));
        let radius = (0.5 * (room(braking, side) - swing(tightest))).clamp(tightest, widest);
        let across = (2.0 * radius + swing(tightest) - room(braking, side)).max(0.0);
        let run = braking.max(across / SLANT);
        let needed = run + radius + spec.length;
        let is_roomy = across <= room(run, -side).max(0.0)
            && 2.0 * radius + swing(tightest) - across <= room(run, side) + 0.5 * margin
            && Vantage::at(context, street.at.push(height)).free_run(street.facing, needed) >= needed;
        let start = Pose { at: street.offset(run, -side * across), ..street };
        let sweep = (0..=SWEEP_STEPS)
            .map(|step| start.rolled(PI * radius * step as f32 / SWEEP_STEPS as f32, side / radius).at);
        let ends = [motion.pose.offset(-spec.length, 0.0), motion.pose.at].into_iter().take(if run > spec.length {
            2
        } else {
            1
        });
        let exit = start.offset(-EXIT_LENGTHS * spec.length, 2.0 * radius * side);
        let ground =
            |at: Vec2| context.prober().cast(at.push(height), spec.height).map_or(height, |footing| footing.at.z);
        let points: Vec<Vec3> = ends.chain(sweep).chain([exit]).map(|at| at.push(ground(at))).collect();
        is_roomy.then(|| {
            let line = Arc::new(Line::sketched(&points, context.model()));
            Self { round_at: line.length() - EXIT_LENGTHS * spec.length - 0.5 * radius, line, along: spec.length }
        })
    }

    pub fn is_under_way(&self, context: &Context) -> bool {
        let station = self.line.at(self.along);
        self.along < self.round_at && station.pose.local(context.motion.pose.at).y.abs() < context.spec().length
    }

    pub fn advance(&mut self, context: &Context) -> Intent {
        let place = self.line.project(context.motion.pose.at, self.along);
        self.along = place.along;
        context.follow(&self.line, place, f32::INFINITY)
    }
}
