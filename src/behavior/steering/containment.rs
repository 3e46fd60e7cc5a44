use std::f32::consts::PI;

use serde::{Deserialize, Serialize};

use super::FARTHEST;
use crate::behavior::Behavior;
use crate::context::aiming::turned;
use crate::context::{Context, Proposal};
use crate::control::Intent;
use crate::geometry::Region;
use crate::geometry::{Up, Vec2, left_of};

/// It keeps room to run straight on for this many seconds, and then to turn full circle on this share of its grip.
const LEAD_TIME: f32 = 0.7;
const TURNING_SHARE: f32 = 0.6;
/// The least speed that it turns back at, in m/s for a sedan.
const CRAWL: f32 = 4.0;
/// Where there is no room at its speed, it tries this share of it, at most this many times.
const SLOWER: f32 = 0.75;
const MOST_SLOWINGS: usize = 10;
/// Half a turn is searched in this many steps, and the step that holds the answer is halved this many times.
const TURN_STEPS: usize = 12;
const HALVINGS: usize = 5;
/// A turn of this many radians has an urgency of 1; urgency grows with the square.
const URGENT_TURN: f32 = 0.1;
/// It turns this share more than it must, so that it leaves the edge and does not hug it.
const REBOUND: f32 = 0.5;

/// Stays inside a region, turning early enough for its speed. Well inside it has no opinion, so put it first in a
/// [`Priority`](crate::Priority).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Containment {
    region: Region,
    #[serde(default)]
    settings: ContainmentSettings,
}

settings_of!(Containment {
    /// The room that it leaves between the car and the edge, in metres.
    margin: f32 = 1.0, 0.0..=FARTHEST;
});

impl Containment {
    /// Orders to stay inside `region`.
    pub fn new(region: Region) -> Self {
        Self { region, settings: ContainmentSettings::default() }
    }

    /// The region that it stays in.
    pub fn region(&self) -> &Region {
        &self.region
    }

    /// Changes the region, at any tick.
    pub fn set_region(&mut self, region: Region) {
        self.region = region;
    }
}

impl Behavior for Containment {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        turn_back(context, &self.region, self.settings.margin).map_or(Proposal::NoOpinion, Proposal::Drive)
    }

    repeats_by!(region, settings);

    shifts_origin_of!(region);
}

/// The room that a car needs at one speed.
struct Room<'a> {
    region: &'a Region,
    up: Up,
    at: Vec2,
    lead: f32,
    radius: f32,
    margin: f32,
    /// The depth that the straight run must keep: the margin, or what the car has if that is less.
    least_depth: f32,
}

impl Room<'_> {
    /// Whether a car that heads in `direction` can run on and then turn full circle. A longer run is tried too, since
    /// one that is leaving an edge has no room to turn yet.
    fn suffices(&self, direction: Vec2) -> bool {
        let depth = |at: Vec2| self.region.depth(at, self.up);
        let runs = [0.0, 1.0, 2.0].map(|radii| self.at + direction * (self.lead + radii * self.radius));
        let across = left_of(direction) * self.radius;
        runs.into_iter()
            .take_while(|&end| depth(end) >= self.least_depth && self.region.joins(self.at, end, self.up))
            .any(|end| [end + across, end - across].into_iter().any(|hub| depth(hub) >= self.radius + self.margin))
    }

    /// The least turn from `facing` that leaves room, preferring the side that the car is `leaning` to.
    fn least_turn(&self, facing: Vec2, leaning: f32) -> Option<f32> {
        if self.suffices(facing) {
            return Some(0.0);
        }
        let to_one_side = |side: f32| {
            let (step, suffices) = (side * PI / TURN_STEPS as f32, |turn| self.suffices(turned(facing, turn)));
            let enough = (1..=TURN_STEPS).map(|count| count as f32 * step).find(|&turn| suffices(turn))?;
            Some((1..=HALVINGS).fold(enough, |enough, halving| {
                let less = enough - step / (1 << halving) as f32;
                if suffices(less) { less } else { enough }
            }))
        };
        let effort = |turn: &f32| (turn - leaning).abs();
        [1.0, -1.0].into_iter().filter_map(to_one_side).min_by(|a, b| effort(a).total_cmp(&effort(b)))
    }
}

/// What the car must do to stay in `region`, if anything.
pub(super) fn turn_back(context: &Context, region: &Region, margin: f32) -> Option<Intent> {
    let (spec, ability, up, at) = (context.spec(), &context.core.ability, context.up(), context.at());
    let (depth, margin, crawl) = (region.depth(at, up), margin + 0.5 * spec.width, CRAWL * ability.speed_scale);
    let mut speed = context.motion.speed.max(crawl);
    let inward = || region.inward(at, up);
    let urgent = |intent: Intent, turn: f32| intent.with_urgency((turn / URGENT_TURN).powi(2));
    if depth < 0.0 {
        let comfortable = (ability.braking * -depth).sqrt().max(crawl);
        return Some(urgent(context.heading_for(inward(), comfortable), PI));
    }
    for slowings in 0..MOST_SLOWINGS {
        let radius = (speed * speed / (TURNING_SHARE * ability.cornering)).max(spec.turning_radius());
        let lead = LEAD_TIME * speed + 0.5 * spec.length;
        let room = Room { region, up, at, lead, radius, margin, least_depth: depth.min(margin) };
        match room.least_turn(context.facing(), context.leaning()) {
            Some(0.0) if slowings == 0 => return None,
            Some(turn) => {
                let aim = turn + (REBOUND * turn).clamp(-URGENT_TURN, URGENT_TURN);
                let intent = context.heading_for(turned(context.facing(), aim.clamp(-0.9 * PI, 0.9 * PI)), speed);
                return Some(urgent(intent, if slowings == 0 { turn } else { PI }));
            }
            None if speed > crawl => speed = (SLOWER * speed).max(crawl),
            None => break,
        }
    }
    // There is no room to turn here, so all that it can do is keep off the edge ahead.
    let ahead = at + context.facing() * (0.5 * spec.length + spec.turning_radius());
    let way = context.facing() + region.inward(ahead, up);
    let is_near = region.depth(ahead, up) < margin;
    Some(urgent(context.heading_for(if is_near { way + inward() } else { context.facing() }, speed), URGENT_TURN))
}
