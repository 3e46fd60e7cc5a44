//! Obstacle avoidance: how far a candidate gets among things at rest.

use crate::context::Context;
use crate::geometry::{Area, Rect, Wall};
use crate::scene::{Footing, Survey};
use crate::traffic::{Trajectory, first_contact};

/// The ground is taken to climb or fall by at most this share of the distance ahead.
const RELIEF: f32 = 0.3;

/// The walls and the ground round one car.
#[derive(Clone, Debug, Default)]
pub(super) struct Surroundings {
    survey: Survey,
    /// The ground under the car, and whether rays find it; looked up when first needed.
    footing: Option<(Footing, bool)>,
}

impl Surroundings {
    /// Senses `area`, at the height of the ground along `way`. Returns the planning work that that took.
    pub fn look(&mut self, context: &Context, area: Area, way: &Trajectory) -> u32 {
        let (prober, level) = (context.prober(), context.motion.centre.z);
        let relief = RELIEF * way.last().distance;
        self.footing = None;
        self.survey.gather(&prober, area, level, (level - relief, level + relief));
        if self.survey.is_bare() {
            return self.survey.work();
        }
        if let Some(floor) = self.survey.level_floor() {
            self.survey.ground.0.push(Footing::level(area.min.push(floor)));
        } else {
            let (mut footing, felt) = self.footing(context);
            self.survey.ground.0.push(footing);
            for pair in way.steps.windows(2) {
                let (to, rise) = (pair[1].pose.at, pair[1].height - pair[0].height);
                // The top of an obstacle is not ground, so there the last slope carries on.
                let found = felt.then(|| prober.stride(&footing, to, rise)).flatten();
                let guess = || {
                    if rise == 0.0 {
                        footing.carried_to(to)
                    } else {
                        Footing { at: to.push(footing.at.z + rise), ..footing }
                    }
                };
                footing = found.unwrap_or_else(guess);
                self.survey.ground.0.push(footing);
            }
        }
        self.survey.slice(context.spec());
        self.survey.work()
    }

    /// Gathers what is within a width of the car, or a height of its roof.
    pub fn gather_round(&mut self, context: &Context) {
        let (spec, level) = (context.spec(), context.motion.centre.z);
        let area = context.actor().body.area().grown(spec.width);
        self.survey.gather(&context.prober(), area, level, (level, level + spec.height));
    }

    pub fn wall_count(&self) -> u32 {
        self.survey.walls.len() as u32
    }

    pub fn is_level(&self) -> bool {
        self.survey.level_floor().is_some()
    }

    pub fn has_loose_things(&self) -> bool {
        self.survey.has_loose_things()
    }

    fn footing(&mut self, context: &Context) -> (Footing, bool) {
        *self.footing.get_or_insert_with(|| context.prober().under(context.motion))
    }

    /// How far along `way` the car comes within `margin` of a wall, unless that `is_harmless` at that distance.
    pub fn first_wall(&self, way: &Trajectory, margin: f32, is_harmless: impl Fn(&Wall, f32) -> bool) -> Option<f32> {
        way.units().filter_map(|way| first_of(&self.survey.walls, way, margin, &is_harmless)).reduce(f32::min)
    }

    /// The same for things that it can push aside.
    pub fn first_light_thing(&self, way: &Trajectory, margin: f32) -> Option<f32> {
        first_of(&self.survey.light, way, margin, |_, _| false)
    }

    /// How far along `way`, up to `limit`, a front wheel comes to a drop or a ledge.
    pub fn first_edge(&mut self, context: &Context, way: &Trajectory, mut limit: f32) -> Option<f32> {
        if self.survey.level_floor().is_some() || !context.motion.grounded {
            return None;
        }
        let (prober, (under, true)) = (context.prober(), self.footing(context)) else { return None };
        let mut first = None;
        for side in [way.half.y, -way.half.y] {
            let (mut footing, mut reached) = (under, 0.0);
            for step in way.steps.iter().take_while(|step| step.distance - 2.0 * way.half.x < limit) {
                match prober.walk(footing, step.pose.offset(0.8 * way.half.x, side)) {
                    Ok(found) => (footing, reached) = (found, step.distance),
                    // That corner is over the edge already, which is no reason not to drive away from it.
                    Err(_) if step.distance == 0.0 => {}
                    Err(last) => {
                        limit = limit
                            .min((reached + (last.at - footing.at).norm()).min(step.distance) - way.half.y)
                            .max(0.0);
                        first = Some(limit);
                        break;
                    }
                }
            }
        }
        first
    }
}

fn first_of(walls: &[Wall], way: &Trajectory, margin: f32, is_harmless: impl Fn(&Wall, f32) -> bool) -> Option<f32> {
    let near = walls.iter().filter(|wall| way.hull.gap_to_wall(wall) <= margin);
    near.fold(None, |first, wall| {
        let gap = |rect: &Rect| rect.gap_to_wall(wall);
        first_contact(way, (margin, first.unwrap_or(f32::INFINITY)), gap, |_, _| true)
            .filter(|&contact| !is_harmless(wall, contact))
            .or(first)
    })
}
