//! Stands the car on the real ground all along a route, which has been fitted on the map alone.

use super::{Orders, Planner, Stage, Step};
use crate::context::Context;
use crate::geometry::{Maths, Pose, Vec2, Vec3, left_of, length};
use crate::navigate::surroundings::RAY_WORK;
use crate::plan::{Leg, RouteFit, spend};
use crate::scene::{DROP_STEPS, Footing, spanning_slots};
use crate::vehicle::VehicleSpec;

/// The share of the room under the body that the ground may take. The rest is for the springs.
const USABLE_CLEARANCE: f32 = 0.75;
/// Where under half of that room is taken, the next stance is this many lengths on.
const STRIDE: f32 = 0.2;
/// The car may stand on ground that is this many radians steeper than it climbs, as the mesh is no more exact.
const SLOPE_SLACK: f32 = 0.05;
/// Snags are kept this many widths apart.
const SNAG_SPACING: f32 = 0.3;
/// What a stance counts for if it has no ground or is too steep, beside one that takes all the usable room.
const UNDRIVABLE: f32 = 10.0;
/// How many times a route is fitted again round snags, before the least bad is taken.
const MOST_REFITS: u32 = 5;

impl Planner {
    /// Fits the route again round its snags, or else takes the least bad.
    pub(super) fn refit(
        &mut self,
        done: Inspection,
        again: Option<Box<RouteFit>>,
        orders: &Orders,
        context: &Context,
        budget: &mut u32,
    ) -> Step {
        self.snags.extend(&done.snags);
        let best = self.snagged.take().filter(|best| best.severity <= done.severity).unwrap_or(Box::new(done));
        if best.snags.is_empty() || self.refits == MOST_REFITS {
            return self.take_route(best.legs, orders, context, budget);
        }
        (self.snagged, self.refits) = (Some(best), self.refits + 1);
        again.map_or_else(|| self.search(orders, context, budget), |fit| Ok(Stage::Fitting(fit)))
    }
}

/// The search of a route for snags: places where the body would touch, a wheel would hang, or the car would slide.
#[derive(Clone, Debug)]
pub(super) struct Inspection {
    pub legs: Vec<Leg>,
    pub snags: Vec<Vec3>,
    /// How bad the worst of them is: over 1.
    pub severity: f32,
    /// The next leg and sample.
    next: (usize, usize),
    /// The plane of the wheels at the last stance, and the metres to the next.
    footing: Option<Footing>,
    until_stance: f32,
}

impl Inspection {
    pub fn new(legs: Vec<Leg>) -> Self {
        Self { legs, snags: Vec::new(), severity: 0.0, next: (0, 0), footing: None, until_stance: 0.0 }
    }

    /// Works while the budget lasts, and tells whether it is done.
    pub fn advance(&mut self, context: &Context, budget: &mut u32) -> bool {
        let spec = context.spec();
        while let Some(leg) = self.legs.get_mut(self.next.0).filter(|_| *budget > 0) {
            let is_last = self.next.1 + 1 == leg.samples.len();
            let (spacing, sample) = (leg.spacing, &mut leg.samples[self.next.1]);
            self.next = if is_last { (self.next.0 + 1, 0) } else { (self.next.0, self.next.1 + 1) };
            self.until_stance -= spacing;
            if self.until_stance <= 0.0 || is_last {
                let drawn = || context.prober().cast(sample.pose.at.push(sample.height), 0.5 * spec.height);
                let Some(near) = self.footing.or_else(drawn) else { continue };
                let Stance { footing, severity, worst } = Stance::at(&sample.pose, &near, context, budget);
                (self.footing, self.until_stance) = (footing, if severity < 0.5 { STRIDE * spec.length } else { 0.0 });
                self.severity = self.severity.max(severity);
                let is_new = |snag: &Vec3| (snag - worst).norm() > SNAG_SPACING * spec.width;
                if severity > 1.0 && self.snags.iter().rev().take(8).all(is_new) {
                    self.snags.push(worst);
                }
            }
            // A line that strays from its corridor on a slope is not at the corridor's height.
            let felt = self.footing.map(|footing| footing.height_at(sample.pose.at));
            sample.height =
                felt.filter(|felt| (felt - sample.height).abs() > 0.5 * spec.height).unwrap_or(sample.height);
        }
        self.next.0 == self.legs.len()
    }
}

struct Stance {
    /// The plane of the wheels, if they all have ground.
    footing: Option<Footing>,
    /// The share of the usable room that the ground takes at the `worst` place.
    severity: f32,
    worst: Vec3,
}

impl Stance {
    /// At `pose`, on ground that carries on from `near`.
    fn at(pose: &Pose, near: &Footing, context: &Context, budget: &mut u32) -> Self {
        let (spec, prober) = (context.spec(), context.prober());
        let reach = (2.0 * DROP_STEPS * spec.ride_height()).min(spec.height);
        let mut ground = |at: Vec2, plane: &Footing| {
            spend(budget, RAY_WORK);
            let expected = plane.height_at(at);
            // What stands higher is an obstacle, and has been seen to.
            let found = prober.surface_between(at, expected + reach, expected - reach)?;
            Some(if found < expected + 0.9 * reach { found } else { expected })
        };
        let (track, mut heights) = (VehicleSpec::HALF_TRACK * spec.width, [0.0; 4]);
        let wheels = [(0.0, track), (0.0, -track), (spec.wheelbase, track), (spec.wheelbase, -track)];
        for (height, (ahead, left)) in heights.iter_mut().zip(wheels) {
            let Some(found) = spanning_slots(spec, |further| ground(pose.offset(ahead + further, left), near)) else {
                return Self {
                    footing: None,
                    severity: UNDRIVABLE,
                    worst: near.carried_to(pose.offset(ahead, left)).at,
                };
            };
            *height = found;
        }
        let [rear_left, rear_right, front_left, front_right] = heights;
        let plane = Footing {
            at: pose.offset(0.5 * spec.wheelbase, 0.0).push(0.25 * heights.iter().sum::<f32>()),
            gradient: pose.facing * (front_left + front_right - rear_left - rear_right) / (2.0 * spec.wheelbase)
                + left_of(pose.facing) * (rear_left + front_left - rear_right - front_right) / (4.0 * track),
        };
        if length(plane.gradient).arctangent() > spec.max_slope + SLOPE_SLACK {
            return Self { footing: Some(plane), severity: UNDRIVABLE, worst: plane.at };
        }
        let mut stance = Self { footing: Some(plane), severity: 0.0, worst: plane.at };
        for ahead in [-spec.rear_overhang, 0.5 * spec.wheelbase, spec.axle_to_nose()] {
            for at in [-0.5, 0.0, 0.5].map(|side| pose.offset(ahead, side * spec.width)) {
                let rise = ground(at, &plane).map_or(0.0, |height| height - plane.height_at(at));
                let severity = rise / (USABLE_CLEARANCE * spec.ground_clearance());
                if severity > stance.severity {
                    (stance.severity, stance.worst) = (severity, plane.carried_to(at).at);
                }
            }
        }
        stance
    }
}
