use serde::{Deserialize, Serialize};

use super::containment::turn_back;
use super::neighbors::View;
use super::{CRUISE, FARTHEST, FLAT_OUT};
use crate::behavior::Behavior;
use crate::context::vantage::free_run;
use crate::context::{Context, Proposal, Status};
use crate::geometry::{Region, shifts};
use crate::geometry::{Vec2, length};

/// The places that are drawn for each goal; the first that has no drawback is taken, or else the best.
const DRAWS: usize = 24;
/// A goal is reached this many turning radii away, and a new one should be at least twice as far.
const REACHED_RADII: f32 = 2.0;
/// A goal is given up after this many seconds without getting nearer.
const PATIENCE: f32 = 6.0;
/// It holds its direction while something is within this many seconds of travel, and this many lengths more.
const PASSING_TIME: f32 = 1.5;
const PASSING_LENGTHS: f32 = 1.5;
/// A turn to a new goal with a cosine below this is a drawback.
const EASY_TURN: f32 = -0.3;

/// Roams a region, from one random goal in it to the next. It keeps inside as [`Containment`](crate::Containment) does.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AreaWander {
    region: Region,
    #[serde(default)]
    settings: AreaWanderSettings,
    #[serde(skip)]
    rng: Option<fastrand::Rng>,
    #[serde(skip)]
    goal: Option<Goal>,
    /// The direction that it last aimed in.
    #[serde(skip)]
    way: Option<Vec2>,
    /// The seconds that are left of a pause.
    #[serde(skip)]
    resting: f32,
}

#[derive(Clone, Copy, Debug)]
struct Goal {
    at: Vec2,
    /// The nearest that the car has been, and the seconds since.
    nearest: f32,
    waited: f32,
}

settings_of!(AreaWander {
    /// The most speed, in m/s.
    speed: f32 = CRUISE, 0.0..=FLAT_OUT;
    /// The room that it leaves between the car and the edge, in metres.
    margin: f32 = 2.0, 0.0..=FARTHEST;
    /// The seconds that it stands near each goal. At 0 it drives on without slowing.
    pause: f32 = 0.0, 0.0..=3600.0;
});

impl AreaWander {
    /// Orders to roam `region`.
    pub fn new(region: Region) -> Self {
        Self { region, settings: AreaWanderSettings::default(), rng: None, goal: None, way: None, resting: 0.0 }
    }

    /// The region that it roams.
    pub fn region(&self) -> &Region {
        &self.region
    }

    /// Changes the region, at any tick.
    pub fn set_region(&mut self, region: Region) {
        self.region = region;
        self.goal = self.goal.take().map(|goal| Goal { nearest: f32::INFINITY, ..goal });
    }

    fn draw(&mut self, context: &mut Context) -> Goal {
        let rng = self.rng.get_or_insert_with(|| fastrand::Rng::with_seed(context.mind.rng.u64(..)));
        let (up, here, radius) = (context.up(), context.at(), context.spec().turning_radius());
        let area = self.region.area(up);
        let mut best = (i32::MIN, here);
        for _ in 0..DRAWS {
            let at = area.min + (area.max - area.min).component_mul(&Vec2::new(rng.f32(), rng.f32()));
            let (depth, distance) = (self.region.depth(at, up), length(at - here));
            let direction = (at - here) / distance.max(f32::EPSILON);
            let is_open =
                || self.region.joins(here, at, up) && free_run(context, here, direction, distance) >= distance;
            // From the gravest drawback down.
            let drawbacks = [
                depth < 0.0,
                distance < 2.0 * REACHED_RADII * radius,
                depth < 0.0 || !is_open(),
                depth < self.settings.margin + radius,
                direction.dot(&context.facing()) < EASY_TURN,
            ];
            let merit = drawbacks.into_iter().fold(0, |merit, drawback| 2 * merit - i32::from(drawback));
            best = if merit > best.0 { (merit, at) } else { best };
            if merit == 0 {
                break;
            }
        }
        Goal { at: best.1, nearest: length(best.1 - here), waited: 0.0 }
    }
}

/// Whether the car is moving, with something close ahead or beside it.
fn is_passing(context: &Context) -> bool {
    let speed = context.motion.speed;
    let range = PASSING_TIME * speed + PASSING_LENGTHS * context.spec().length;
    let mut is_near = false;
    context.in_view(View { range, field_of_view: std::f32::consts::PI, same_tag: false }, |_, _| is_near = true);
    is_near && speed > context.core.ability.speed_scale
}

impl Behavior for AreaWander {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        let settings = self.settings;
        if self.resting > 0.0 {
            self.resting = self.resting.min(settings.pause) - context.step();
            return Proposal::Stop(Status::Waiting);
        }
        let mut goal = self.goal.take().unwrap_or_else(|| self.draw(context));
        let (distance, spec) = (length(goal.at - context.at()), context.spec());
        let is_stale = goal.nearest.is_infinite() && self.region.depth(goal.at, context.up()) < 0.0;
        goal.waited += context.step();
        if distance < goal.nearest - spec.width {
            (goal.nearest, goal.waited) = (distance, 0.0);
        }
        // In a small region every goal is near, so there it drives half of the way.
        let area = self.region.area(context.up());
        let reached = (REACHED_RADII * spec.turning_radius()).min(0.25 * (area.max - area.min).min());
        let stop = if settings.pause > 0.0 { (distance - 0.8 * reached).max(0.0) } else { f32::INFINITY };
        let has_paused = settings.pause == 0.0 || context.motion.speed.abs() < 0.5 * context.core.ability.speed_scale;
        if distance < reached && has_paused {
            self.resting = settings.pause;
        } else if goal.waited < PATIENCE && !is_stale {
            self.goal = Some(goal);
        }
        // Avoidance swerves by an angle from the aim, so an aim that swung while passing a car would spoil the swerve.
        let straight = goal.at - context.motion.pose.at;
        let way = self.way.filter(|_| is_passing(context) && !context.mind.custody.is_regained()).unwrap_or(straight);
        let mut intent = context.at_ease(context.making_for(goal.at, settings.speed));
        intent.aim = if way == straight { intent.aim } else { context.heading_for(way, 0.0).aim };
        if let Some(back) = turn_back(context, &self.region, settings.margin) {
            let (pose, up) = (&context.motion.pose, context.up());
            let (needed, wanted) = (pose.angle_to(up.plan(back.aim.coords).xy() - pose.at), pose.angle_to(way));
            // A goal that is further round the same way does the job as well.
            intent.aim = if wanted * needed > needed * needed { intent.aim } else { back.aim };
            intent.speed = intent.speed.min(back.speed);
            intent.tightest *= 1.0 + back.urgency;
        }
        self.way = Some(context.up().plan(intent.aim.coords).xy() - context.motion.pose.at);
        intent.with_stop_in(stop).into()
    }

    repeats_by!(region, settings);

    shifts_origin_of!(region, goal);
}

shifts!(Goal: ; map at);
