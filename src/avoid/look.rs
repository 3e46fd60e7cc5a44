//! When a driver looks round, and the way that it then asks for.

use std::sync::Arc;

use super::fan::{self, Fanning, Liberty};
use super::judge::Judge;
use super::verdict::{Booking, Verdict};
use super::{Avoider, ContextMap, Decision, Standing, Subject, WRONG_WAY, Workspace, rollout, verdict};
use crate::context::Context;
use crate::control::{Course, Intent, Quarry};
use crate::geometry::{Vec2, length};
use crate::scene::BodyId;
use crate::traffic::Request;

/// A way that is merely slow is compared with the others this often, in seconds.
const FAN_INTERVAL: f32 = 0.55;
/// A car that has long stood looks and compares less often, by up to this factor after as many seconds.
const MOST_DOZING: f32 = 4.0;
/// At close quarters it looks again after this share of its usual interval, before a small error becomes a contact.
const CLOSE_LOOK_SHARE: f32 = 0.35;
/// An aim is looked at again at once when it has swung by this many widths where the car could stop, within these
/// limits in radians.
const SWING_WIDTHS: f32 = 0.5;
const SWING: (f32, f32) = (0.04, 0.32);
/// The least planning work that a look is expected to take.
const LOOK_WORK: u32 = 50;
/// A comparison of ways is expected to take as much as the last one did, and at least as much as this many looks do now.
const LOOKS_IN_A_FAN: u32 = 7;
/// Stands for a turn on the spot to the left, beside the gears 1 and -1.
const PIVOTING_GEAR: f32 = 2.0;

impl Avoider {
    fn is_due(&mut self, context: &Context) -> bool {
        self.until_look -= context.step();
        self.until_fan -= context.step();
        let due = self.until_look <= 0.0 || self.lull > 0.0;
        if due {
            let interval = self.settings.think_interval.max(context.world.step);
            self.until_look = if self.lull > 0.0 { self.lull } else { interval - (-self.until_look) % interval };
        }
        due
    }

    /// For a car that is braking to a stand: tells the others so.
    pub fn stand(&mut self, context: &mut Context, workspace: &mut Workspace) {
        let moved = || length(context.motion.velocity) > 0.0;
        (self.standing, self.awaits_fan) = (Standing::Granted, false);
        if (self.is_due(context) && moved()) || !matches!(self.taken.subject, Subject::Stop) {
            let form = self.application.insert(workspace.forms.pop().unwrap_or_default());
            rollout::coast(context, &mut form.way);
            let metres = form.way.last().distance;
            form.request = Request { least: metres, wanted: metres, ..Request::default() };
            (form.decision, form.booking) =
                (Decision { subject: Subject::Stop, ..Decision::default() }, (&Verdict::default()).into());
            self.standing = Standing::Asking;
        }
        context.mind.hindrance = None;
        if context.mind.is_far {
            workspace.senses.feel_round(context);
        }
    }

    /// Looks round if it is time to, and tells whether it must hear from the arbiter before it drives `intent`.
    #[inline]
    pub fn review(&mut self, context: &mut Context, intent: &Intent, workspace: &mut Workspace) -> bool {
        let (speed, step) = (intent.pace_of(context.motion), context.step());
        if speed < -WRONG_WAY {
            self.stand(context, workspace);
            return self.is_asking();
        }
        let metres = if step > context.world.step { context.mind.rolled } else { speed * step };
        self.taken.found.limits.advance(metres, step);
        self.claim -= metres.max(0.0);
        let subject = self.new_subject(context, intent);
        // A car that has gained more speed than it asked for must not outrun its claim.
        let is_short = self.claim_before.is_none()
            && self.claim
                < context.actor().braking_distance().min(intent.stop).min(self.taken.found.limits.room_in(0.0))
                    - context.spec().width;
        let may_fan = self.awaits_fan && context.can_afford(self.fan_work);
        let is_due = self.is_due(context) || is_short || may_fan;
        let can_wait = match (&self.taken.subject, &subject) {
            (Subject::Nothing | Subject::Stop, _) => context.actor().is_standing() && !context.mind.work.wanted,
            (Subject::Aim { gear: before, .. }, Some(Subject::Aim { gear, .. })) => gear == before,
            _ => false,
        };
        if can_wait && !is_due && !context.can_afford(self.look_work.max(LOOK_WORK)) {
            // Of many that set off or turn together, each waits for its own turn to look.
            self.standing = Standing::Refused;
        } else if !is_due && subject.is_none() {
            self.standing = Standing::Granted;
        } else if subject.is_some() || is_short || may_fan || !self.glance(context, intent, workspace) {
            self.look(context, intent, subject, workspace);
        }
        if self.awaits_fan {
            context.ask_for(self.fan_work);
        }
        self.is_asking()
    }

    /// What `intent` is about, if that is not what was last looked at.
    #[inline]
    fn new_subject(&self, context: &Context, intent: &Intent) -> Option<Subject> {
        let Some(course) = &intent.course else {
            let towards = context.up().plan(intent.aim.coords).xy() - context.motion.pose.at;
            let direction = towards.try_normalize(0.0).unwrap_or(Vec2::x());
            let angle =
                (SWING_WIDTHS * context.spec().width / context.actor().stopping_distance()).clamp(SWING.0, SWING.1);
            let now = if intent.is_pivot() { PIVOTING_GEAR.copysign(intent.pivot) } else { intent.gear() };
            let is_same = matches!(self.taken.subject, Subject::Aim { direction: before, gear } if gear == now && before.dot(&direction) >= 1.0 - 0.5 * angle * angle);
            return (!is_same).then_some(Subject::Aim { direction, gear: now });
        };
        let is_same = matches!(&self.taken.subject, Subject::Line(line) if Arc::ptr_eq(line, &course.line));
        (!is_same).then(|| Subject::Line(course.line.clone()))
    }

    fn look(&mut self, context: &mut Context, intent: &Intent, subject: Option<Subject>, workspace: &mut Workspace) {
        let (Workspace { senses, best, spare, map, forms }, me) = (workspace, context.actor());
        if let Some(Quarry::Body(number)) = intent.quarry {
            context.mind.ignored_body = Some(BodyId::new(number));
        }
        let mut judge = Judge::new(context, intent, self, senses);
        let is_aside = |course: &Course| {
            self.taken.swerve.is_some_and(|swerve| course.place.offset * swerve.shift.signum() > me.body.half.y)
        };
        let carries_on = match (&subject, &self.taken.subject) {
            (None, _) | (Some(Subject::Aim { .. }), Subject::Aim { .. }) => true,
            // A new line that leads on from the old one is no reason to drop a swerve.
            (Some(Subject::Line(_)), Subject::Line(_)) => intent.course.as_ref().is_some_and(is_aside),
            _ => false,
        };
        if carries_on && !intent.is_pivot() {
            (judge.swerve, judge.danger) = (self.taken.swerve, self.taken.danger);
        }
        let liberty = match self.standing {
            Standing::Refused if subject.is_none() && self.claim_before.is_some() => Liberty::KeepOn,
            _ if context.mind.terrain.flight.is_some() => Liberty::KeepOn,
            _ if self.until_fan <= 0.0 || self.awaits_fan => Liberty::Improve,
            _ => Liberty::Evade,
        };
        let fanning = fan::choose(&mut judge, best, spare, map, liberty);
        let (dozing, is_level) = (me.standing.clamp(1.0, MOST_DOZING), judge.is_on_level_floor());
        let (has_loose_things, is_close, work) = (judge.has_loose_things(), judge.is_at_close_quarters(), judge.work);
        self.plan_glances(best, intent, context);
        if self.lull > 0.0 {
            // A far car keeps to its way exactly, and to its own beat.
        } else if is_close {
            self.distrust();
            self.until_look = self.until_look.min(CLOSE_LOOK_SHARE * self.settings.think_interval);
        } else if me.is_fixture() && best.verdict.limits.room_in(0.0) < me.body.half.y {
            self.until_look = dozing * self.settings.think_interval;
        }
        (context.mind.terrain.is_uneven, context.mind.ignored_body) = (!is_level, None);
        context.mind.terrain.has_loose_things = has_loose_things;
        if best.verdict.light_at < me.stopping_distance() + me.body.half.x {
            context.mind.pushing.scatter();
        }
        self.awaits_fan = fanning == Fanning::Awaited;
        if fanning == Fanning::Done {
            (self.until_fan, self.fan_work) = (FAN_INTERVAL * dozing, work);
        } else {
            self.look_work = work;
            if self.awaits_fan {
                self.fan_work = self.fan_work.max((LOOKS_IN_A_FAN * work).min(fan::MOST_WORK));
            }
        }
        context.spend(work, fanning == Fanning::Done);
        if context.world.is_blind {
            (self.until_look, self.until_fan) = (self.until_look - self.settings.think_interval, 0.0);
            self.distrust();
        }
        if self.inspected {
            (**self.map.get_or_insert_with(|| Box::new(ContextMap::EMPTY))).clone_from(map);
        }

        let is_new = subject.is_some() || best.shift() != self.taken.swerve.map_or(0.0, |swerve| swerve.shift);
        let can_keep_on = !me.is_standing() && matches!(self.taken.subject, Subject::Line(_) | Subject::Aim { .. });
        let mut request = self.request(context, intent, (&best.way, 0.0), &best.verdict.limits);
        // Turning onto a new way takes time and grip from the brakes.
        let turning_in = me.stopping_distance().min(best.way.last().distance).max(request.least);
        if is_new && can_keep_on && best.way.parts_from(&me.trajectory, me.travelled, turning_in, me.margin) {
            request = Request { least: turning_in, wanted: request.wanted.max(turning_in), is_change: true, ..request };
        }
        if subject.is_some() && request.is_change && best.verdict.wall_at < me.swerving_distance() {
            // The way that it was on left room to stop, and the new one does not.
            return self.standing = Standing::Refused;
        }
        let is_masked = best.danger >= verdict::MASKED && best.danger > best.verdict.danger;
        let decision = Decision {
            subject: subject.unwrap_or_else(|| self.taken.subject.clone()),
            swerve: best.swerve,
            found: (&best.verdict).into(),
            danger: best.danger,
            speed_cap: if is_masked { 0.0 } else { best.speed_cap },
        };
        let booking = Booking {
            quarry: intent.quarry,
            is_new,
            is_shunting: intent.course.as_ref().is_some_and(|course| !course.line.sequel.is_empty())
                && best.way.last().distance > intent.stop + me.body.half.y
                || intent.is_pivot(),
            ..(&best.verdict).into()
        };
        request.head = best.way.head_over(0.0, request.wanted);
        let form = self.application.insert(forms.pop().unwrap_or_default());
        std::mem::swap(&mut form.way, &mut best.way);
        (form.request, form.decision, form.booking, self.standing) = (request, decision, booking, Standing::Asking);
    }
}
