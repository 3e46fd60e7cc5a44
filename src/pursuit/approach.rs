//! Chooses how to get to a post by a target: straight across, along its way, or by a route.

use super::about_turn::AboutTurn;
use super::intercept::intercept;
use super::parking::Parking;
use super::post::Bearings;
use super::shadow::Shadow;
use super::wake::{STANDING_SPEED, Wake};
use super::{Closing, Detour, Post};
use crate::context::aiming::{direction_or, turned};
use crate::context::vantage::Vantage;
use crate::context::{Context, Custody, Proposal, Sighting, Status};
use crate::geometry::{Pose, Vec2, length, shifts};
use crate::navigate::Dash;

/// It chooses again this often, in seconds.
const CHOICE_INTERVAL: f32 = 0.25;
/// Under this many m/s, for a sedan, a target can be driven up to from any side.
const SLOW_SPEED: f32 = 3.0;
/// Ground is open if no more than one of this many looks round meets a wall within this many turning radii.
const LOOKS: usize = 8;
const OPEN_RADII: f32 = 6.0;
/// Even there, it keeps to the target's way within this many seconds and lengths of it, unless that is all but caught.
const NEAR: (f32, f32) = (1.5, 4.0);
/// Its run is not clear while another pursuer is within this many lengths and seconds of the target.
const CROWDING: (f32, f32) = (15.0, 4.0);
/// It gets out of the way of a target that it will meet within this many seconds more than it needs to stop.
const MEETING_TIME: f32 = 2.5;
/// It lets by another pursuer who will be there within this many seconds, and this many lengths to the side.
const TURNING_TIME: f32 = 5.0;
const STREET_LENGTHS: f32 = 4.0;
/// Behind another pursuer it leaves this many lengths, centre to centre, and this many seconds.
const FILE_SPACING: (f32, f32) = (2.2, 0.6);
/// A target that moves is unreachable once it has been so for this many seconds: it may only be in the air.
const UNREACHABLE_TIME: f32 = 3.0;
/// Within this many widths of its target it may be touching that.
const JOSTLING_WIDTHS: f32 = 0.15;
/// It is in place within this many lengths and widths (twice those at rest), this share of the way to the target, and for a sedan this many m/s.
const IN_PLACE: (f32, f32) = (0.5, 0.45);
const IN_PLACE_SHARE: f32 = 0.1;
const KEEPING_PACE: f32 = 2.0;
/// The furthest ahead that it predicts, unless it is told otherwise, in seconds.
const FORESIGHT: f32 = 10.0;

#[derive(Clone, Debug, Default)]
enum Approach {
    /// With a detour round what is in the way of a slow target.
    #[default]
    Straight,
    Shadow(Box<Shadow>),
    /// For the pursuers behind a target that has gone by.
    Waiting,
    /// After it.
    TurningRound(AboutTurn),
    Route(Box<Dash>),
    Parking(Box<Parking>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Pursuit {
    wake: Option<Box<Wake>>,
    approach: Approach,
    detour: Detour,
    #[cfg(feature = "roads")]
    by_road: super::ByRoad,
    until_choice: f32,
    /// The furthest ahead that it predicts, in seconds.
    pub foresight: Option<f32>,
    /// With no way to the target it is `Unreachable`, and not just `Waiting`.
    pub says_when_cut_off: bool,
    cut_off_for: f32,
}

impl Pursuit {
    /// Keeps track of the target, without driving.
    pub fn watch(&mut self, seen: &Sighting, context: &mut Context) {
        context.mind.is_jostled |= seen.gap(context) < JOSTLING_WIDTHS * context.spec().width;
        if Wake::follow(&mut self.wake, seen, context) || context.mind.custody.is_regained() {
            self.break_off();
        }
        if let Approach::Shadow(shadow) = &mut self.approach {
            shadow.observe(seen, context);
        }
    }

    /// Drops its line or route, as the car is being driven elsewhere.
    pub fn break_off(&mut self) {
        (self.approach, self.until_choice) = (Approach::Straight, 0.0);
    }

    /// Where the car is, if it is going the target's way.
    pub fn bearings(&self) -> Option<Bearings> {
        if let Approach::Shadow(shadow) = &self.approach {
            (!shadow.is_oncoming).then_some(shadow.bearings)
        } else {
            None
        }
    }

    pub(super) fn shadow(&mut self) -> Option<&mut Shadow> {
        if let Approach::Shadow(shadow) = &mut self.approach { (!shadow.is_oncoming).then_some(shadow) } else { None }
    }

    /// The target's centre, facing the way that it goes.
    pub fn head(&self, seen: &Sighting) -> Pose {
        self.wake.as_ref().map_or(seen.footprint.centre, |wake| wake.trail.head())
    }

    /// Where the car is, in the terms of [`Post::at`].
    pub fn place(&self, seen: &Sighting, context: &Context) -> Vec2 {
        self.bearings().map_or_else(|| self.head(seen).local(context.at()), |bearings| bearings.at)
    }

    /// Whether the car has taken up a post, and is not just passing through it.
    pub fn is_at(&self, post: Vec2, seen: &Sighting, context: &Context) -> bool {
        let (off, spec, pace) = (self.place(seen, context) - post, context.spec(), length(seen.plan_velocity));
        off.x.abs() < IN_PLACE.0 * spec.length + IN_PLACE_SHARE * post.x.abs()
            && off.y.abs() < IN_PLACE.1 * spec.width * if pace < STANDING_SPEED { 2.0 } else { 1.0 }
            && (context.motion.speed.abs() - pace).abs() < KEEPING_PACE * context.core.ability.speed_scale
            && (self.bearings().is_some()
                || pace < STANDING_SPEED && seen.shares_floor(context)
                || post.y == 0.0 && context.motion.velocity.dot(&seen.plan_velocity) > 0.0)
    }

    /// Makes for `post`, having [watched](Self::watch) in this tick.
    pub fn drive(&mut self, seen: &Sighting, mut post: Post, context: &mut Context) -> Proposal {
        if post.closing != Closing::Escort {
            self.take_turn(seen, &mut post, context);
            if self.bearings().is_some() {
                // What the target kicks up is no reason to let it go.
                context.mind.pushing.scatter();
            }
        }
        if context.mind.custody != Custody::Diverted && context.is_due(&mut self.until_choice, CHOICE_INTERVAL) {
            self.choose(seen, &post, context);
        }
        #[cfg(feature = "roads")]
        if self.bearings().is_none()
            && let Some(proposal) = self.by_road.pursue(seen, post.speed, context)
        {
            // A route that is not being driven goes stale.
            (self.approach, self.detour) = (Approach::Straight, Detour::default());
            return proposal;
        }
        let foresight = self.foresight.unwrap_or(FORESIGHT);
        let proposal = match &mut self.approach {
            Approach::Shadow(shadow) if shadow.is_oncoming => Some(shadow.let_by(context)),
            Approach::Shadow(shadow) => {
                Some(shadow.keep(seen, self.wake.as_ref().map_or(0.0, |wake| wake.loss()), &post, context))
            }
            Approach::Waiting => Some(Proposal::Stop(Status::Waiting)),
            Approach::TurningRound(turn) => Some(turn.advance(context).with_speed(post.speed).into()),
            Approach::Route(dash) => Some(match dash.advance(context, post.speed) {
                Proposal::Stop(Status::Arrived) => Proposal::Stop(Status::Waiting),
                proposal => proposal,
            }),
            Approach::Parking(parking) => Some(parking.advance(seen, post.speed, context)),
            Approach::Straight => self.detour.advance(context, seen, post.speed),
        };
        let is_cut_off = matches!(proposal, Some(Proposal::Stop(status)) if status.is_held_up());
        self.cut_off_for = if is_cut_off { self.cut_off_for + context.step() } else { 0.0 };
        let may_say_so = self.says_when_cut_off
            && (self.cut_off_for > UNREACHABLE_TIME || length(seen.plan_velocity) < STANDING_SPEED);
        if is_cut_off && !may_say_so {
            return Proposal::Stop(Status::Waiting);
        }
        proposal.unwrap_or_else(|| {
            let intent = intercept(seen, &post, foresight, context);
            let is_held =
                intent.speed.max(context.motion.speed.abs()).max(length(seen.plan_velocity)) < 0.5 * STANDING_SPEED;
            if is_held && post.closing == Closing::Hold { Proposal::Stop(Status::Waiting) } else { intent.into() }
        })
    }

    /// Tells other pursuers where the car is, and moves a post astern to behind those that are nearer.
    fn take_turn(&self, seen: &Sighting, post: &mut Post, context: &mut Context) {
        let behind = self.bearings().map(|bearings| -bearings.at.x);
        context.call(seen.quarry()).behind = behind;
        let (Some(own), true) = (behind, post.is_astern() && post.closing != Closing::HemIn) else { return };
        let others = context.fellows(seen.quarry()).filter(|(_, call)| call.is_astern);
        let before = others.filter_map(|(_, call)| call.behind).filter(|&other| other < own).reduce(f32::max);
        context.call(seen.quarry()).is_astern = true;
        if let Some(before) = before {
            let spacing = FILE_SPACING.0 * context.spec().length + FILE_SPACING.1 * length(seen.plan_velocity);
            (post.at.x, post.closing) = (post.at.x.min(-before.max(0.0) - spacing), Closing::Hold);
        }
    }

    fn choose(&mut self, seen: &Sighting, post: &Post, context: &mut Context) {
        let Some(wake) = &self.wake else { return };
        let (spec, pace, apart) = (context.spec(), length(seen.plan_velocity), length(seen.at() - context.at()));
        if matches!(&self.approach, Approach::TurningRound(turn) if turn.is_under_way(context)) {
            return;
        }
        let is_slow = pace < SLOW_SPEED * context.core.ability.speed_scale;
        let is_straight = post.is_astern() && !matches!(post.closing, Closing::Escort | Closing::HemIn);
        // Pursuers who all cut across to one place would meet there.
        let crowding = CROWDING.0 * spec.length + CROWDING.1 * pace;
        let is_alone = context.fellows(seen.quarry()).all(|(car, _)| length(car.body.centre.at - seen.at()) > crowding);
        let is_open = !is_slow && (is_alone || post.closing == Closing::Escort) && is_open_between(seen, context);
        let is_near = apart < NEAR.0 * pace + NEAR.1 * spec.length && post.closing != Closing::Catch;
        if is_straight && (is_slow || is_open && (!is_near || self.foresight == Some(0.0))) {
            return self.approach = Approach::Straight;
        }
        let meets_soon = apart
            < (context.motion.speed.max(0.0) + pace)
                * (MEETING_TIME + context.motion.speed / context.core.ability.braking);
        let (head, at) = (wake.trail.head(), wake.trail.head().offset(post.at.x, post.at.y));
        let is_usable = |shadow: &Shadow| match shadow.is_oncoming {
            true => meets_soon && pace >= STANDING_SPEED && !(is_open && post.closing == Closing::Ram),
            // By a target that stands, a post takes a manoeuvre unless the car is already rolling into it.
            false => {
                pace >= STANDING_SPEED
                    || shadow.can_reach(post) && (!context.actor().is_standing() || self.is_at(post.at, seen, context))
            }
        };
        let shadow = Shadow::new(wake, seen, post, context).filter(is_usable);
        let approach = match (shadow, std::mem::take(&mut self.approach)) {
            (_, Approach::Parking(parking)) if pace < STANDING_SPEED && parking.is_for(at, context) => {
                Approach::Parking(parking)
            }
            (Some(shadow), _) => Approach::Shadow(Box::new(shadow)),
            (None, _) if pace < STANDING_SPEED => Approach::Parking(Box::new(Parking::new(
                (Pose { at, ..head }, seen.height),
                post.closing == Closing::Escort,
                context,
            ))),
            (None, _) if is_open => Approach::Straight,
            (None, _) if is_met_by_a_pursuer(seen, context) => Approach::Waiting,
            (None, _) if let Some(turn) = AboutTurn::after(&wake.trail, context) => Approach::TurningRound(turn),
            (None, Approach::Route(mut dash)) => {
                dash.set_target(seen.target());
                Approach::Route(dash)
            }
            (None, _) => Approach::Route(Box::new(Dash::after(seen.target()))),
        };
        self.approach = approach;
        if !matches!(self.approach, Approach::Straight) {
            self.detour = Detour::default();
        }
        if !matches!(self.approach, Approach::Route(_) | Approach::Parking(..)) {
            context.mind.progress = None;
        }
    }
}

/// Whether one who is on the target's tail is about to come by, so that this is no time to turn round.
fn is_met_by_a_pursuer(seen: &Sighting, context: &Context) -> bool {
    let (pose, spec) = (context.motion.pose, context.spec());
    context.fellows(seen.quarry()).filter(|(_, call)| call.behind.is_some()).any(|(car, _)| {
        let (place, coming) = (pose.local(car.body.centre.at), -car.velocity.dot(&pose.facing));
        let is_in_the_street = place.y.abs() < spec.length * STREET_LENGTHS && place.x > -spec.length;
        is_in_the_street && coming > SLOW_SPEED * context.core.ability.speed_scale && place.x < TURNING_TIME * coming
    })
}

/// Whether there is room to turn any way at a place.
pub(super) fn is_open(vantage: &Vantage, facing: Vec2, context: &Context) -> bool {
    let reach = OPEN_RADII * context.spec().turning_radius();
    let directions = (0..LOOKS).map(|look| turned(facing, std::f32::consts::TAU * look as f32 / LOOKS as f32));
    directions.filter(|&direction| vantage.free_run(direction, reach) < reach).count() <= 1
}

/// Whether the car has a clear run at its target, and room to come round if it misses.
fn is_open_between(seen: &Sighting, context: &Context) -> bool {
    let (way, here) = (seen.at() - context.at(), Vantage::new(context, context.at()));
    let (towards, reach) = (direction_or(way, context.facing()), length(seen.footprint.half));
    let beyond = seen.at() + direction_or(seen.plan_velocity, towards) * (2.0 * reach);
    is_open(&here, context.facing(), context)
        && here.free_run(towards, length(way) - reach) >= length(way) - reach
        && is_open(&Vantage::at(context, beyond.push(seen.height)), towards, context)
        && seen.shares_floor(context)
}

#[cfg(feature = "roads")]
shifts!(Pursuit: wake, approach, detour, by_road);
#[cfg(not(feature = "roads"))]
shifts!(Pursuit: wake, approach, detour);

impl crate::geometry::Shift for Approach {
    fn shift(&mut self, by: &mut crate::geometry::OriginShift) {
        match self {
            Self::Straight | Self::Waiting => {}
            Self::Shadow(shadow) => shadow.shift(by),
            Self::TurningRound(turn) => turn.shift(by),
            Self::Route(dash) => dash.shift(by),
            Self::Parking(parking) => parking.shift(by),
        }
    }
}
