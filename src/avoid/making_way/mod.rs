//! One driver's making way for a siren: when it begins and ends, and what it does to the intent.

mod hearing;
mod lining_up;
mod pulling_over;

use std::sync::Arc;

use super::Avoider;
use crate::context::{Context, Proposal, Status};
use crate::control::Intent;
use crate::geometry::shifts;
use crate::path::Line;
use crate::traffic::{DriverId, Obstruction, Reason, Wait};
use hearing::Listener;
use lining_up::{course_on, line_past, line_up, straight_on};

/// A driver stands for one siren for at most this many seconds.
const LONGEST_WAIT: f32 = 20.0;
/// One that turns out to be holding the siren up drives on for this many seconds before it tries another place.
const CLEARING_SECONDS: f32 = 2.0;
/// A stop within this many lengths has been reached.
const REACHED_LENGTHS: f32 = 0.05;

#[derive(Clone, Debug)]
pub(super) struct MakingWay {
    siren: DriverId,
    /// The metres to the left of its line that it pulls over to, if it is in the siren's street.
    shift: Option<f32>,
    /// The metres to where it will wait. With none, it drives on.
    stop: Option<f32>,
    /// That stop comes before any of its own.
    is_held: bool,
    /// The line to pull over from, for orders that give only an aim.
    line: Option<Arc<Line>>,
    /// The line along which its place was measured.
    measured_on: Option<Arc<Line>>,
    /// Seconds for which it has stood, and for which it must still drive on.
    waited: f32,
    clearing: f32,
}

impl MakingWay {
    fn new(siren: DriverId) -> Self {
        Self {
            siren,
            shift: None,
            stop: None,
            is_held: false,
            line: None,
            measured_on: None,
            waited: 0.0,
            clearing: 0.0,
        }
    }

    pub fn shift(&self) -> Option<f32> {
        self.shift
    }

    pub fn wait(&self) -> Option<Wait> {
        self.is_held.then_some(Wait { by: Obstruction::Driver(self.siren), reason: Reason::Siren })
    }

    fn advance(&mut self, context: &Context) {
        let (me, step, reached) = (context.actor(), context.step(), REACHED_LENGTHS * context.spec().length);
        self.stop = self.stop.map(|stop| if stop < reached { 0.0 } else { stop - me.speed * step });
        self.waited += if self.is_held && me.is_standing() { step } else { 0.0 };
        self.clearing -= step;
    }

    /// Decides where to wait, unless it has a place that is still good.
    fn reconsider(&mut self, listener: &Listener) {
        if self.stop.is_some_and(|stop| listener.would_stand_across(stop)) || listener.holds_it_up() {
            self.clearing = CLEARING_SECONDS;
        }
        let is_patient = self.waited < LONGEST_WAIT;
        let may_stop = is_patient && self.clearing <= 0.0;
        let measured_on = self.measured_on.replace(listener.course.line.clone());
        let is_rerouted =
            self.stop != Some(0.0) && measured_on.is_some_and(|line| !Arc::ptr_eq(&line, &listener.course.line));
        if !may_stop || self.stop.is_none() || is_rerouted || listener.is_obstructed() {
            (self.stop, self.shift, self.line) = (None, None, None);
        }
        if self.shift.is_none()
            && is_patient
            && !listener.is_obstructed()
            && let Some(place) = listener.place_to_pull_over()
        {
            (self.shift, self.stop) = (Some(place.shift), may_stop.then_some(place.stop));
        }
        if let Some(line) = listener.line_before_crossing().filter(|_| may_stop) {
            self.stop = Some(self.stop.map_or(line, |stop| stop.min(line)));
        }
        if listener.intent.course.is_some() {
            self.line = None;
        } else if self.stop.is_some() && self.shift.is_some() {
            self.line = Some(listener.course.line.clone());
        } else {
            // An aim needs a line only to pull over from, so nothing was measured.
            (self.shift, self.measured_on) = (None, None);
        }
    }

    fn apply(&mut self, context: &Context, intent: &mut Intent) {
        line_up(context, intent, self.line.as_ref());
        self.is_held = self.stop.is_some_and(|stop| stop < intent.stop);
        intent.stop = intent.stop.min(self.stop.map_or(f32::INFINITY, |stop| stop.max(0.0)));
    }
}

impl Avoider {
    /// Whether there is any siren to think about.
    #[inline]
    pub fn may_make_way(&self, context: &Context) -> bool {
        self.making_way.is_some() || self.line_past.is_some() || !context.world.traffic.sirens.is_empty()
    }

    /// Fits a behaviour's proposal to its own siren or to those that the car hears, if it `is_free` to.
    pub fn make_way(&mut self, context: &Context, proposal: &mut Proposal, is_free: bool) {
        self.line_up_to_pass(context, proposal, is_free);
        let heeds = is_free && self.heeds_sirens(context);
        let intent = match proposal {
            Proposal::Drive(intent) if heeds && intent.gear() > 0.0 => intent,
            // A car that stops to plan keeps its place.
            Proposal::Stop(Status::Planning) if heeds => {
                return self.making_way.iter_mut().for_each(|making_way| making_way.advance(context));
            }
            _ => return self.making_way = None,
        };
        self.making_way.iter_mut().for_each(|making_way| making_way.advance(context));
        // A Rapier world answers no query before its first step.
        if self.until_look <= context.step() && context.time() > 0.0 {
            self.listen(context, intent);
        }
        self.making_way.iter_mut().for_each(|making_way| making_way.apply(context, intent));
    }

    fn line_up_to_pass(&mut self, context: &Context, proposal: &mut Proposal, is_free: bool) {
        match proposal {
            Proposal::Drive(intent) if is_free && self.has_siren && self.settings.swerving && intent.gear() > 0.0 => {
                if self.until_look <= context.step() {
                    self.line_past = line_past(context, intent, self.line_past.take());
                }
                line_up(context, intent, self.line_past.as_ref());
            }
            _ => self.line_past = None,
        }
    }

    pub(super) fn heeds_sirens(&self, context: &Context) -> bool {
        let (me, terrain) = (context.actor(), &context.mind.terrain);
        let is_chased = context.world.traffic.sirens().any(|(_, siren)| me.is_among(siren.quarry, &[]));
        let is_busy = self.is_going_round() || terrain.nears_jump || terrain.flight.is_some();
        self.settings.heeds_sirens
            && self.settings.traffic
            && !(self.has_siren || is_chased || me.racer.is_some() || is_busy)
    }

    fn listen(&mut self, context: &Context, intent: &Intent) {
        let (me, range) = (context.actor(), hearing::foresight(context));
        let mut near = context.world.traffic.sirens();
        if !near.any(|(_, siren)| siren.is_near(me.body.centre.at, range)) {
            return self.making_way = None;
        }
        let kept = self.making_way.as_ref().and_then(|making_way| making_way.line.clone());
        let course = intent
            .course
            .clone()
            .unwrap_or_else(|| course_on(context, kept.unwrap_or_else(|| straight_on(context, intent))));
        let heeded = self.making_way.as_ref().map(|making_way| making_way.siren);
        let heard = context.world.traffic.sirens().filter(|(car, _)| me.minds(car)).filter_map(|(car, siren)| {
            let is_heeded = car.driver == heeded;
            let listener =
                Listener { context, settings: &self.settings, intent, course: &course, car, siren, is_heeded };
            Some((car.driver?, listener)).filter(|(_, listener)| listener.hears())
        });
        let Some((siren, listener)) = heard.min_by_key(|(_, listener)| !listener.is_heeded) else {
            return self.making_way = None;
        };
        // A place that was good for one siren will do for the next.
        let making_way = self.making_way.get_or_insert_with(|| Box::new(MakingWay::new(siren)));
        if making_way.siren != siren {
            (making_way.siren, making_way.waited) = (siren, 0.0);
        }
        making_way.reconsider(&listener);
    }
}

shifts!(MakingWay: line, measured_on);
