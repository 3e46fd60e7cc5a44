//! Where a car and its way lie against the way of one siren.

use crate::avoid::Avoidance;
use crate::context::Context;
use crate::control::{Course, Intent};
use crate::geometry::{Pose, Vec2};
use crate::path::Station;
use crate::traffic::{ALIGNED, Abreast, Actor, Reason, Siren};

/// A car is in a siren's street within this many of the two cars' mean widths of its way, or of a sedan's if that is more.
const STREET_WIDTHS: f32 = 4.5;
const SEDAN_WIDTH: f32 = 1.8;
/// It is on that way within this many mean widths.
const ON_WAY_WIDTHS: f32 = 1.3;
/// It waits this many of the siren's widths further back, as that may be driving down the middle.
const SETBACK_WIDTHS: f32 = 2.0;
/// It does not take more than this share of its braking to stop for that.
const BRAKING_SHARE: f32 = 0.7;
/// It reads its own way for this many seconds and lengths, in steps of this many of its widths.
const FORESIGHT_SECONDS: f32 = 3.5;
const FORESIGHT_LENGTHS: f32 = 4.0;
const STEP_WIDTHS: f32 = 0.75;
/// Bounds the work for a car that has been flung.
pub(super) const MOST_STEPS: usize = 256;

/// The metres of its own way that a car compares with a siren's.
pub(super) fn foresight(context: &Context) -> f32 {
    let me = context.actor();
    (FORESIGHT_SECONDS * me.speed).max(2.0 * me.stopping_distance()) + FORESIGHT_LENGTHS * context.spec().length
}

/// A driver, and one siren that it may hear.
pub(super) struct Listener<'a> {
    pub context: &'a Context<'a>,
    pub settings: &'a Avoidance,
    pub intent: &'a Intent,
    pub course: &'a Course,
    /// The siren's car.
    pub car: &'a Actor,
    pub siren: &'a Siren,
    /// It is making way for this one already.
    pub is_heeded: bool,
}

impl Listener<'_> {
    pub fn hears(&self) -> bool {
        self.siren.is_near(self.context.actor().body.centre.at, foresight(self.context))
            && (self.in_its_street().is_some() || self.entry().is_some())
    }

    /// The mean of the two cars' widths: how far apart their middles are when they touch.
    pub fn mean_width(&self) -> f32 {
        self.context.actor().body.half.y + self.car.body.half.y
    }

    pub fn street_reach(&self) -> f32 {
        STREET_WIDTHS * self.mean_width().max(SEDAN_WIDTH)
    }

    pub fn station(&self, ahead: f32) -> Station {
        self.course.line.at(self.course.place.along + ahead)
    }

    /// The place on the siren's way that is abreast of `pose`, if that is within earshot and yet to be passed.
    fn abreast_of(&self, pose: &Pose, height: f32) -> Option<Abreast> {
        let (me, here) = (self.context.actor(), &self.course.place.station);
        let abreast = self.siren.abreast_of(pose.at.push(height + me.low - here.height), self.context.spec().height)?;
        let earshot = if self.is_heeded { f32::INFINITY } else { self.siren.earshot };
        let passed = if self.is_heeded { -(me.body.half.x + self.car.body.half.x) } else { 0.0 };
        (passed..earshot).contains(&abreast.along).then_some(abreast)
    }

    /// Where the siren will pass, if the car is going along its street in either direction.
    pub fn in_its_street(&self) -> Option<Abreast> {
        let (body, here) = (self.context.actor().body.centre, &self.course.place.station);
        let abreast = self.abreast_of(&body, here.height)?;
        let is_along =
            abreast.pose.facing.dot(&here.pose.facing).abs() > ALIGNED && body.facing.dot(&here.pose.facing) > ALIGNED;
        (is_along && abreast.apart < self.street_reach()).then_some(abreast)
    }

    /// The direction of the siren's way, if the point that is `ahead` metres along its line is on that.
    fn on_its_way(&self, ahead: f32) -> Option<Vec2> {
        let station = self.station(ahead);
        let abreast = self.abreast_of(&station.pose, station.height)?;
        (abreast.apart < ON_WAY_WIDTHS * self.mean_width()).then_some(abreast.pose.facing)
    }

    /// Whether its line runs across `direction` after `ahead` metres.
    fn runs_across(&self, direction: Vec2, ahead: f32) -> bool {
        self.station(ahead).pose.facing.dot(&direction).abs() < ALIGNED
    }

    fn steps(&self, from: f32, to: f32) -> impl Iterator<Item = f32> + use<> {
        let step = STEP_WIDTHS * self.context.spec().width;
        (0..=((to - from) / step) as usize).take(MOST_STEPS).map(move |index| from + index as f32 * step)
    }

    /// The metres that it can drive before its nose enters the siren's way, if it is not on that already.
    fn entry(&self) -> Option<f32> {
        let nose = self.context.spec().axle_to_nose();
        let mut ahead = self.steps(0.0, foresight(self.context).min(self.intent.stop) + nose);
        let (entry, direction) = ahead.find_map(|ahead| Some((ahead, self.on_its_way(ahead)?)))?;
        // One that joins it from a side street may have turned by then.
        let crosses = self.runs_across(direction, entry) || self.runs_across(direction, 0.0);
        (entry > nose && crosses).then_some(entry - nose)
    }

    /// Where to wait for the siren to cross, unless it is too late to keep out of its way.
    pub fn line_before_crossing(&self) -> Option<f32> {
        let speed = self.context.actor().speed;
        let pulling_up = 0.5 * speed * speed / (BRAKING_SHARE * self.context.core.ability.braking);
        let entry = self.entry().filter(|&entry| entry > pulling_up)?;
        Some((entry - SETBACK_WIDTHS * 2.0 * self.car.body.half.y).max(pulling_up))
    }

    /// Whether the car would lie across the siren's way if it stopped after `stop` metres.
    pub fn would_stand_across(&self, stop: f32) -> bool {
        let spec = self.context.spec();
        self.steps(stop - spec.rear_overhang, stop + spec.axle_to_nose())
            .any(|ahead| self.on_its_way(ahead).is_some_and(|direction| self.runs_across(direction, ahead)))
    }

    /// Whether something that will not move is in the way to its stop.
    pub fn is_obstructed(&self) -> bool {
        let reason = self.context.mind.hindrance.map(|hindrance| hindrance.wait.reason);
        matches!(reason, Some(Reason::Stays | Reason::Stalled))
    }

    /// Whether the siren stands waiting for this car, or for somebody who does.
    pub fn holds_it_up(&self) -> bool {
        self.context.world.traffic.waits_from(self.car).any(|ahead| ahead.driver == Some(self.context.id()))
    }
}
