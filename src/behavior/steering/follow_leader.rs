use serde::{Deserialize, Serialize};

use super::catch_up::CatchUp;
use super::tracked::Tracked;
use super::{FARTHEST, FLAT_OUT};
use crate::behavior::Behavior;
use crate::context::aiming::direction_or;
use crate::context::{Context, Proposal, Sighting, Status, Target};
use crate::control::{Intent, Pace};
use crate::geometry::{Pose, Shift, Vec2, length};
use crate::pursuit::{Berth, Trail};
use crate::pursuit::{Detour, Formation};
use crate::traffic::{ALIGNED, Actor};

/// The trail reaches this many lengths past the follower's place.
const TRAIL_LENGTHS: f32 = 12.0;
/// A small error in the gap is made good over this many seconds, and a large one on this share of the brakes.
const SETTLING_TIME: f32 = 0.8;
const CLOSING_SHARE: f32 = 0.4;
/// A body that is slower than this many m/s keeps the heading that it had, and any leader that is counts as standing.
const STANDING_SPEED: f32 = 0.5;
/// A car is in the leader's way within this many seconds of the leader's travel, and this many widths of its sides.
const WARNING_TIME: f32 = 6.0;
const CLEAR_WIDTHS: f32 = 1.0;
/// The speed at which it gets out of the way or goes round to the back, in m/s for a sedan.
const SHUNTING_SPEED: f32 = 6.0;
/// Going round, it turns in this many turning radii behind its place.
const RUN_UP_RADII: f32 = 3.5;
/// It drives the trail as a line from when it is the first many lengths behind its place until it is within the second.
const CATCHING_UP: (f32, f32) = (4.0, 1.0);

/// Keeps a place behind, beside or ahead of a leader, along the way that the leader drives, and stops when that stops.
/// Followers of one leader close to single file where their places do not fit, and open out again. Out of its place in
/// front of the leader, it gets out of the way. From another floor, or from behind walls, it first finds a route to the
/// leader. It never finishes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FollowLeader {
    target: Tracked,
    #[serde(default)]
    settings: FollowLeaderSettings,
    #[serde(skip)]
    trail: Option<(Target, Trail)>,
    /// It is driving down this side of the leader (1 for left), to turn in behind.
    #[serde(skip)]
    going_round: Option<f32>,
    #[serde(skip)]
    detour: Detour,
    #[serde(skip)]
    catch_up: Option<CatchUp>,
    /// For any place but one in line behind.
    #[serde(skip)]
    formation: Option<Box<Formation>>,
}

settings_of!(FollowLeader {
    /// The most speed, in m/s. By default only the driver limits it.
    speed: f32 = FLAT_OUT, 0.0..=FLAT_OUT;
    /// How far behind the leader it keeps, centre to centre, in metres; negative ahead of it. Avoidance may keep it
    /// further off.
    gap: f32 = 12.0, -FARTHEST..=FARTHEST;
    /// How far to the left of the leader's way it keeps, in metres; negative to the right.
    offset: f32 = 0.0, -FARTHEST..=FARTHEST;
});
target_of!(FollowLeader);

impl FollowLeader {
    /// Orders to follow `leader`.
    pub fn new(leader: impl Into<Target>) -> Self {
        Self {
            target: Tracked::new(leader),
            settings: FollowLeaderSettings::default(),
            trail: None,
            going_round: None,
            detour: Detour::default(),
            catch_up: None,
            formation: None,
        }
    }

    fn updated_trail(&mut self, context: &Context, leader: &Sighting) -> Trail {
        let kept = self
            .trail
            .take()
            .filter(|(of, _)| of.is_within(Target::SMALL_MOVE, self.target.get()))
            .map(|(_, trail)| trail);
        let facing = match &kept {
            _ if leader.driver.is_some() => leader.footprint.centre.facing,
            _ if length(leader.plan_velocity) > STANDING_SPEED => leader.plan_velocity.normalize(),
            Some(trail) => trail.head().facing,
            None => direction_or(leader.at() - context.at(), context.facing()),
        };
        let head = Pose { at: leader.at(), facing };
        let mut trail = kept.unwrap_or_else(|| Trail::new(head, leader.height));
        trail.extend(head, leader.height, self.settings.gap + TRAIL_LENGTHS * context.spec().length, context.at());
        trail
    }

    fn keep_station(&mut self, context: &Context, leader: &Sighting, trail: &Trail) -> Proposal {
        let (settings, spec, ability) = (self.settings, context.spec(), &context.core.ability);
        let (radius, car) = (spec.turning_radius(), Pose { at: context.at(), facing: context.facing() });
        let berth @ Berth { back, left, .. } = trail.locate(car, radius);
        let (lengths, clear) = (0.5 * (spec.length + leader.length()), leader.width() + CLEAR_WIDTHS * spec.width);
        let gap = settings.gap.max(lengths + spec.width);
        let pace = leader.plan_velocity.dot(&trail.head().facing).max(0.0);
        let (excess, alignment) = (back - gap, berth.facing.dot(&car.facing));
        let shunting = (SHUNTING_SPEED * ability.speed_scale).min(settings.speed);
        // Whichever side it is on, or is already making for.
        let side = 1.0_f32.copysign(left + radius * berth.facing.perp(&car.facing));
        let (reach, mut catch_up) = (ability.reach(context.motion.speed), self.catch_up.take());

        // A leader that is turning round, or working its way past, needs the room that there is.
        let is_busy = |car: &Actor| car.is_shunting || alignment < ALIGNED && back < lengths && car.wait.is_some();
        if leader.driver.and_then(|id| context.world.traffic.driver(id)).is_some_and(is_busy)
            && pace < shunting
            && length(leader.at() - car.at) < gap + RUN_UP_RADII * radius
        {
            self.going_round = None;
            return Proposal::Stop(Status::Waiting);
        }

        // From there no forward move leads to its place.
        let is_misplaced = excess < -spec.length && back < lengths || left.abs() > excess.max(spec.length);
        if excess > RUN_UP_RADII * radius || alignment > 0.0 && pace >= STANDING_SPEED {
            self.going_round = None;
        } else if is_misplaced && pace < STANDING_SPEED || alignment < 0.0 && excess < 0.0 {
            self.going_round.get_or_insert(side);
        }
        if let Some(side) = self.going_round {
            let lane = side * (2.0 * radius).max(clear);
            return context.making_for(trail.at(back + 2.0 * reach).offset(0.0, lane), shunting).into();
        }

        let is_ahead = back < lengths;
        let lane = if is_ahead { side * (clear + 0.5 * spec.width) } else { 0.0 };
        // Only its direction is passed on: the core would drive straight past a point inside the turning circle.
        let aim = trail.at(back + spec.axle_to_centre() - reach.max(excess.min((left - lane).abs()))).offset(0.0, lane);
        let in_the_way = is_ahead && left.abs() < clear && -back < lengths + WARNING_TIME * pace;
        if in_the_way && pace >= STANDING_SPEED {
            return context
                .heading_for(aim - context.motion.pose.at, shunting.max(pace.min(settings.speed)))
                .with_urgency(2.0)
                .into();
        }
        // Beside a bend its own way is longer or shorter than the leader's.
        let [newer, older] = [-0.5, 0.5].map(|share| trail.at(back + share * reach).offset(0.0, lane));
        let pace_here = if lane == 0.0 { pace } else { pace * (length(newer - older) / reach).clamp(0.5, 2.0) };
        let behind = if is_ahead { excess } else { excess + (left - lane).abs().min(excess.max(0.0)) * 0.5 };
        let closing =
            Pace::stopping(behind.abs(), CLOSING_SHARE * ability.braking, SETTLING_TIME).speed.copysign(behind);
        let speed = (pace_here + closing).clamp(0.0, settings.speed);
        let stop = if pace < STANDING_SPEED { behind.max(0.0) + pace * WARNING_TIME } else { f32::INFINITY };
        if speed < 0.5 * STANDING_SPEED * ability.speed_scale && context.motion.speed < STANDING_SPEED {
            return Proposal::Stop(Status::Waiting);
        }
        let is_on_trail = alignment > ALIGNED && (left - lane).abs() < spec.length;
        let is_behind = if catch_up.is_some() {
            excess > CATCHING_UP.1 * spec.length && (left - lane).abs() < 2.0 * radius
        } else {
            excess > CATCHING_UP.0 * spec.length && is_on_trail
        };
        if is_behind {
            let intent = CatchUp::follow(&mut catch_up, trail, (back, lane), context);
            self.catch_up = catch_up;
            if let Some(intent) = intent {
                return Intent { stop, ..intent.with_speed(speed) }.into();
            }
        }
        Intent { stop, ..context.heading_for(aim - context.motion.pose.at, speed) }.into()
    }
}

impl Behavior for FollowLeader {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        let leader = match self.target.follow(context) {
            Ok(leader) => leader,
            Err(why) => return Proposal::Stop(why),
        };
        let (spec, FollowLeaderSettings { speed, gap, offset }) = (context.spec(), self.settings);
        if offset != 0.0 || gap < 0.0 {
            return self.formation.get_or_insert_default().keep(&leader, Vec2::new(-gap, offset), speed, context);
        }
        (self.formation, context.call(leader.quarry()).place) = (None, Some(Vec2::new(-gap, 0.0)));
        let trail = self.updated_trail(context, &leader);
        let is_on_trail = trail.passes(context.motion.centre, spec.length, spec.height);
        let is_astray = !is_on_trail || self.detour.is_under_way();
        let detour = is_astray.then(|| self.detour.change_floors(context, &leader, speed, Some(&trail))).flatten();
        self.catch_up.take_if(|_| detour.is_some());
        let proposal = detour.unwrap_or_else(|| self.keep_station(context, &leader, &trail));
        self.trail = Some((self.target.get(), trail));
        proposal
    }

    repeats_by!(target, settings);

    amends_target!();

    fn shift_origin(&mut self, by: &mut crate::world::OriginShift) {
        self.target.shift(by);
        self.detour.shift(by);
        self.catch_up.shift(by);
        self.formation.shift(by);
        if let Some((target, trail)) = &mut self.trail {
            target.shift(by);
            trail.shift(by);
        }
    }
}
