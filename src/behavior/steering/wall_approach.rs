use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use super::{CRUISE, FARTHEST, FLAT_OUT};
use crate::behavior::Behavior;
use crate::context::aiming::{direction_or, turned};
use crate::context::vantage::free_run;
use crate::context::{Context, Proposal};
use crate::geometry::Side;
use crate::geometry::{Area, Pose, Rect, Vec2, Wall, length};
use crate::scene::Survey;
use crate::settings::any;

/// The walls are surveyed this often, in seconds.
const SURVEY_INTERVAL: f32 = 0.25;
/// It aims this many turning radii ahead, or this many seconds if that is further.
const AIM_RADII: f32 = 2.2;
const AIM_TIME: f32 = 1.2;
/// It minds walls ahead that are within this many times the distance to its aim.
const SIGHT_AIMS: f32 = 6.0;
/// It looks for them from this share of a width towards the wall, since its flank would meet them first.
const FLANK_SHARE: f32 = 0.85;
/// The way to the aim may cut this share of the offset off a corner.
const CORNER_CUT: f32 = 0.15;
/// The circle of aims is searched in this many steps, and the step that holds the answer is halved this many times.
const STEPS: usize = 24;
const HALVINGS: usize = 8;

/// Closes on the nearest wall and drives along it at a set offset, round its corners too. With no wall in range it
/// has no opinion.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WallApproach {
    settings: WallApproachSettings,
    #[serde(skip)]
    walls: Vec<Wall>,
    #[serde(skip)]
    until_survey: f32,
    /// The side that it found the wall on.
    #[serde(skip)]
    side: Option<Side>,
}

settings_of!(WallApproach {
    /// The most speed, in m/s.
    speed: f32 = CRUISE, 0.0..=FLAT_OUT;
    /// The room between the wall and the side of the car, in metres.
    offset: f32 = 2.0, 0.0..=FARTHEST;
    /// How far beyond the offset it looks for a wall, in metres.
    range: f32 = 30.0, 0.1..=500.0;
    /// The side to keep the wall on. By default it is the side that the wall is first found on.
    side: Option<Side> = None, any();
});

impl WallApproach {
    /// With the default settings.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Behavior for WallApproach {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        let (settings, spec, pose) = (self.settings, context.spec(), context.motion.pose);
        let offset = settings.offset + 0.5 * spec.width;
        let reach = (AIM_RADII * spec.turning_radius()).max(AIM_TIME * context.motion.speed);
        self.until_survey -= context.step();
        if self.until_survey <= 0.0 || context.mind.custody.is_regained() {
            let area = Area::around([pose.at]).grown(offset + settings.range.max(1.5 * reach));
            self.walls = Survey::along(&context.prober(), area, &[context.motion.centre]);
            self.until_survey = SURVEY_INTERVAL;
        }
        let distances = self.walls.iter().map(|wall| (wall.distance_to(pose.at), wall));
        let nearest = distances.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|(away, _)| *away <= offset + settings.range);
        let Some((distance, wall)) = nearest else {
            self.side = None;
            return Proposal::NoOpinion;
        };
        let towards = direction_or(wall.nearest(pose.at) - pose.at, pose.facing);
        let found_on = if pose.facing.perp(&towards) > 0.0 { Side::Left } else { Side::Right };
        let side = settings.side.unwrap_or(*self.side.get_or_insert(found_on));

        let is_clear = |turn: f32| {
            let facing = turned(towards, turn);
            let way = Rect {
                centre: Pose { at: pose.at + facing * (0.5 * reach), facing },
                half: Vec2::new(0.5 * reach, 0.0),
            };
            let least = (1.0 - CORNER_CUT) * offset.min(distance);
            let mut near =
                self.walls.iter().filter(|wall| length(wall.nearest(pose.at) - pose.at) - wall.radius < reach + offset);
            near.all(|wall| wall.distance_to(pose.at + facing * reach) >= offset && way.gap_to_wall(wall) >= least)
        };
        // Swinging away from the wall, the first aim that is clear lies on the line to drive.
        let step = -side.sign() * TAU / STEPS as f32;
        let turn = match (0..STEPS).find(|&count| is_clear(count as f32 * step)) {
            Some(0) => 0.0,
            Some(count) => (1..=HALVINGS).fold(count as f32 * step, |clear, halving| {
                let less = clear - step / (1 << halving) as f32;
                if is_clear(less) { less } else { clear }
            }),
            // The passage is narrower than two offsets.
            None => step * (STEPS / 4) as f32,
        };
        // It will have turned before a wall ahead. Avoidance, told only a direction, would swerve away from the wall.
        let (direction, sight) = (turned(towards, turn), SIGHT_AIMS * reach);
        let flank = context.at() + towards * (FLANK_SHARE * spec.width.min(distance));
        let free = free_run(context, flank, direction, sight);
        let stop = if free < sight { (free - spec.length).max(spec.turning_radius()) } else { f32::INFINITY };
        context.heading_for(direction, settings.speed).with_stop_in(stop).into()
    }

    repeats_by!(settings);

    shifts_origin_of!(walls);
}
