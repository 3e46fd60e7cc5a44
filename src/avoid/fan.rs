//! Chooses among the ways round the intent.

mod sirens;

use super::judge::Judge;
use super::modules::falloff;
use super::{Candidate, ContextMap};
use crate::control::{Course, Swerve};
use crate::geometry::{Maths, Pose, unit};
use crate::traffic::{ALIGNED, Actor, Role};

/// Offsets from a line, in widths of the car, and bearings from an aim, in degrees; each to both sides.
const OFFSETS: [f32; 9] = [0.4, 0.85, 1.3, 1.75, 2.3, 3.0, 4.0, 5.5, 7.5];
const BEARINGS: [f32; 9] = [5.0, 11.0, 19.0, 30.0, 45.0, 65.0, 90.0, 120.0, 160.0];
pub(super) const MOST_CANDIDATES: usize = 2 * OFFSETS.len() + 1;
/// An offset's direction is the angle that it makes this many widths ahead.
const OFFSET_BASE: f32 = 9.0;
/// The shares of grip that a swerve takes when there is time, and when there is not.
const GENTLE_SHARE: f32 = 0.3;
const SHARP_SHARE: f32 = 0.7;
/// A gentle swerve leaves room to gain this many m/s, and a sharp one is shaped for at least this many.
const GENTLE_GAIN: f32 = 3.0;
const CRAWL: f32 = 2.5;
/// A sedan that pulls over to stand gains no speed beyond this many m/s, and takes this share of its grip.
const PULLING_OVER_SPEED: f32 = 4.0;
const PULLING_OVER_SHARE: f32 = 0.45;
/// Less danger than this is not worth a swerve, and more than this is worth a sharp one.
const SLIGHT_DANGER: f32 = 0.06;
const GRAVE_DANGER: f32 = 0.42;
/// The danger of a way round traffic that only leads to a wall.
const DEAD_END_DANGER: f32 = 0.9;
/// No verdict's danger is greater.
const CERTAIN_CONTACT: f32 = 2.0;
/// Interest lost by leaving the present way for a wider one or the other side, by the side that the driver does
/// not keep to, and by that side when something comes head-on.
const HYSTERESIS: f32 = 0.05;
const OTHER_SIDE: f32 = 0.002;
const OTHER_SIDE_HEAD_ON: f32 = 0.12;
/// Above this many m/s, for a sedan, a swerve on top of a bend or of braking for one ends off the road.
const RACING_SPEED: f32 = 18.0;
/// A car needs about this many lengths after an obstacle to be back on its line.
const RETURN_LENGTHS: f32 = 2.5;
/// It is back on it within this many widths.
const BACK_ON_LINE: f32 = 0.3;

/// After this much planning work on the gentle ways, or on the sharp ones, the best so far will do.
pub(super) const MOST_WORK: u32 = 2_000;

/// What may make a car change its way in this look.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Liberty {
    /// Nothing: a change has just been refused, or it is making a jump.
    KeepOn,
    /// New danger.
    Evade,
    /// Also a way that is merely slow.
    Improve,
}

/// Whether the present way was compared with the whole fan.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fanning {
    Needless,
    /// It waits for the planning budget.
    Awaited,
    Done,
}

struct Fan<'j, 'a> {
    judge: &'j mut Judge<'a>,
    /// The shift that the driver would like best.
    preferred: f32,
    head_on: bool,
    present: f32,
    /// A way that meets a wall within this distance does not get past the traffic that is in the way now.
    past_traffic: f32,
    /// The present way is slow, but not shut.
    is_only_delayed: bool,
    /// The present way leaves room to stop before any wall.
    is_clear_of_walls: bool,
}

/// Leaves the way to take in `best`.
pub(super) fn choose(
    judge: &mut Judge,
    best: &mut Candidate,
    spare: &mut Candidate,
    map: &mut ContextMap,
    liberty: Liberty,
) -> Fanning {
    let avoider = judge.avoider;
    let mut fan = Fan {
        present: judge.swerve.map_or(0.0, |swerve| swerve.shift),
        judge,
        preferred: 0.0,
        head_on: false,
        past_traffic: 0.0,
        is_only_delayed: false,
        is_clear_of_walls: false,
    };
    fan.reassess(best, spare);
    map.clear();
    let is_launching = fan.judge.context.mind.racing.as_ref().is_some_and(|racing| racing.is_launching);
    if fan.judge.exact || !avoider.settings.swerving || is_launching || liberty == Liberty::KeepOn {
        fan.consult_modules(best, map);
        return Fanning::Needless;
    }
    let for_siren = fan.shift_for_siren();
    (fan.preferred, fan.head_on) = (for_siren.unwrap_or_else(|| fan.keeping_to_side()), best.verdict.head_on);
    if for_siren.is_some() && fan.take_place(best, spare) {
        fan.consult_modules(best, map);
        return Fanning::Needless;
    }
    if fan.judge.context.mind.queues() && fan.present == 0.0 && best.danger < super::verdict::MASKED {
        fan.consult_modules(best, map);
        return Fanning::Needless;
    }
    if fan.judge.swerve.is_some() && fan.preferred == 0.0 {
        // The way back is a swerve too, which keeps its shape if the car has to brake on it.
        let is_far = |course: &Course| course.place.offset.abs() > BACK_ON_LINE * fan.judge.context.spec().width;
        let back = fan.judge.intent.course.as_ref().is_some_and(is_far).then(|| fan.swerve(0.0, false));
        fan.judge.assess(spare, back, fan.present != 0.0);
        if spare.danger <= (0.5 * SLIGHT_DANGER).max(0.5 * best.danger).min(SLIGHT_DANGER) && avoider.modules.is_empty()
        {
            std::mem::swap(best, spare);
            fan.present = 0.0;
        }
    }
    fan.consult_modules(best, map);
    let wants_more = avoider.modules.iter().any(|module| module.adds_interest());
    let restless = best.danger > SLIGHT_DANGER
        || (best.shift() - fan.preferred).abs() > 0.5 * fan.unit()
        || best.swerve.is_some() && !avoider.modules.is_empty();
    let alarmed = best.danger > fan.judge.danger + GRAVE_DANGER - SLIGHT_DANGER
        || best.danger >= super::verdict::MASKED
        || best.danger > SLIGHT_DANGER && fan.judge.danger <= SLIGHT_DANGER;
    // Passing something that stands at the goal would only miss the goal.
    let at_goal = best.danger < super::verdict::MASKED
        && best.swerve.is_none()
        && fan.judge.intent.stop
            < best.verdict.danger_at.min(fan.judge.horizon) + RETURN_LENGTHS * fan.judge.context.spec().length;
    let is_only_slower = best.verdict.is_following() && best.danger < 0.5 * super::verdict::MASKED && !wants_more;
    if at_goal
        || is_only_slower && best.swerve.is_none() && fan.is_at_the_limit()
        || !(alarmed || wants_more || restless && liberty == Liberty::Improve)
        || best.danger < super::verdict::MASKED && fan.present == 0.0 && fan.is_queuing_for_a_lane(best)
    {
        return Fanning::Needless;
    }
    // Claims keep it clear of other drivers meanwhile, but of nothing else. A second try at the same danger can wait.
    let holder = fan.judge.context.world.traffic.holder(best.verdict.nearest().map(|limit| limit.wait));
    let is_urgent = best.danger >= super::verdict::MASKED
        && fan.judge.danger < super::verdict::MASKED
        && !fan.judge.actor.is_standing()
        && holder.is_none_or(|holder| holder.role != Role::Cooperating);
    if !is_urgent && !fan.judge.context.can_afford(avoider.fan_work) {
        return Fanning::Awaited;
    }
    fan.judge.sense(&best.way, fan.spread());
    fan.judge.put_nearest_first();
    fan.is_clear_of_walls = best.verdict.wall_at > fan.judge.actor.braking_distance();
    if best.verdict.danger_at < best.verdict.wall_at
        && best.verdict.danger > SLIGHT_DANGER
        && best.verdict.danger < super::verdict::MASKED
    {
        fan.is_only_delayed = !best.verdict.is_blocked;
        fan.past_traffic = best.verdict.danger_at + (1.0 + RETURN_LENGTHS) * fan.judge.context.spec().length;
    }
    for sharp in [false, true] {
        if avoider.modules.is_empty() && !avoider.inspected {
            fan.search(best, spare, sharp);
        } else if !sharp || best.danger > GRAVE_DANGER {
            fan.score_all(best, map, sharp);
        }
        if best.danger <= GRAVE_DANGER {
            break;
        }
    }
    Fanning::Done
}

impl Fan<'_, '_> {
    fn on_a_line(&self) -> bool {
        self.judge.intent.course.is_some()
    }

    /// Whether the car is behind another on the way to a single lane, or one that waits for a siren. To pass that one
    /// would shut the way.
    fn is_queuing_for_a_lane(&self, present: &Candidate) -> bool {
        let (me, traffic) = (self.judge.actor, self.judge.context.world.traffic);
        // What it must stop for soonest may be another, such as the one who has the lane.
        let is_on_way = |other: &&Actor| {
            let apart = me.body.centre.local(other.body.centre.at);
            apart.x > 0.0
                && apart.x < present.verdict.danger_at + 2.0 * (me.body.half.x + other.body.half.x)
                && present.way.pose_at(apart.x).local(other.body.centre.at).y.abs() < other.body.half.y
        };
        let nearest = traffic.holder(present.verdict.nearest().map(|limit| limit.wait));
        nearest.into_iter().chain(self.judge.neighbours().filter(is_on_way)).any(|ahead| {
            let is_in_line = !ahead.is_fixture() && ahead.body.centre.facing.dot(&me.body.centre.facing) > ALIGNED;
            is_in_line && (traffic.queues_for_a_lane(ahead) || ahead.is_making_way && self.judge.makes_way)
        })
    }

    /// Whether the line's bends, within the horizon, leave no grip for overtaking at speed.
    fn is_at_the_limit(&self) -> bool {
        const SAMPLES: usize = 8;
        let (ability, speed) = (&self.judge.context.core.ability, self.judge.actor.speed);
        let Some(course) = self.judge.intent.course.as_ref().filter(|_| speed > RACING_SPEED * ability.speed_scale)
        else {
            return false;
        };
        let ahead = |sample: usize| course.place.along + self.judge.horizon * sample as f32 / SAMPLES as f32;
        (0..=SAMPLES).any(|sample| course.line.at(ahead(sample)).speed < speed / (1.0 - GENTLE_SHARE).sqrt())
    }

    /// The shift between neighbouring candidates near the middle.
    fn unit(&self) -> f32 {
        if self.on_a_line() { 2.0 * OFFSETS[0] * self.judge.context.spec().width } else { BEARINGS[1].to_radians() }
    }

    fn spread(&self) -> f32 {
        if self.on_a_line() { OFFSETS[OFFSETS.len() - 1] * self.judge.context.spec().width } else { self.judge.horizon }
    }

    fn angle(&self, shift: f32) -> f32 {
        if self.on_a_line() { (shift / (OFFSET_BASE * self.judge.context.spec().width)).arctangent() } else { shift }
    }

    fn swerve(&self, shift: f32, sharp: bool) -> Swerve {
        let (ability, speed) = (&self.judge.context.core.ability, self.judge.actor.speed);
        let (wanted, share) = if sharp {
            (CRAWL * ability.speed_scale, SHARP_SHARE)
        } else if self.judge.avoider.is_making_way() {
            (PULLING_OVER_SPEED * ability.speed_scale, PULLING_OVER_SHARE)
        } else {
            (speed + GENTLE_GAIN * ability.speed_scale, GENTLE_SHARE)
        };
        Swerve {
            shift,
            speed: wanted.min(ability.cruise(self.judge.intent)).max(speed),
            vigour: share * ability.cornering,
        }
    }

    /// Scores the present way again. A swerve is reshaped for more speed, if that is no worse.
    fn reassess(&mut self, best: &mut Candidate, spare: &mut Candidate) {
        let Some(present) = self.judge.swerve.filter(|_| !self.judge.exact) else {
            return self.judge.assess(best, None, false);
        };
        let gentle = self.swerve(present.shift, false);
        self.judge.assess(best, Some(gentle), false);
        if best.danger > self.judge.danger.min(SLIGHT_DANGER) && gentle != present {
            self.judge.assess(spare, Some(present), false);
            if spare.danger < best.danger - 0.01 {
                std::mem::swap(best, spare);
            }
        }
    }

    /// The shift that takes our half of the room to pass a driver who comes head-on along our line.
    fn keeping_to_side(&self) -> f32 {
        /// The gap that two cars leave between them, in widths.
        const PASSING_GAP: f32 = 0.6;
        let Some(course) = &self.judge.intent.course else { return 0.0 };
        let (me, side) = (&course.place.station.pose, self.judge.avoider.settings.side.sign());
        let oncoming = |other: &&Actor| {
            other.role == Role::Cooperating
                && other.velocity.dot(&me.facing) < -0.9 * other.speed
                && !other.is_standing()
                && me.local(other.body.centre.at).x > 0.0
        };
        let shares = self.judge.neighbours().filter(oncoming).filter_map(|other| {
            let place =
                course.line.project(other.body.centre.at, course.place.along + me.local(other.body.centre.at).x);
            let width = self.judge.actor.body.half.y + other.body.half.y;
            let level =
                (place.station.height - course.place.station.height + self.judge.actor.low - other.low).abs() < width;
            let nearer_than_goal = course.line.between(course.place.along, place.along) < 2.0 * self.judge.intent.stop;
            let on_our_line = place.offset.abs() < 0.5 * width
                || (0.0..0.5 * width - other.shift * -side).contains(&(place.offset * -side));
            let facing_us = other.velocity.dot(&place.station.pose.facing) < -0.95 * other.speed;
            (level && nearer_than_goal && on_our_line && facing_us).then_some(0.5 * width * (1.0 + PASSING_GAP))
        });
        side * shares.fold(0.0, f32::max)
    }

    fn interest(&self, shift: f32) -> f32 {
        let settings = &self.judge.avoider.settings;
        let angle = self.angle(shift) - self.angle(self.preferred);
        // A little of the cost is linear, or the last metre back to the line would be worth nothing.
        let mut interest = falloff(angle, settings.interest_angle) - 0.1 * angle.abs();
        let nearer =
            (shift - self.preferred).abs() < (self.present - self.preferred).abs() && shift * self.present >= 0.0;
        if shift != self.present && !nearer {
            interest -= HYSTERESIS;
        }
        if shift * settings.side.sign() < 0.0 {
            interest -= if self.head_on { OTHER_SIDE_HEAD_ON } else { OTHER_SIDE };
        }
        interest
    }

    /// The fan's shifts from right to left, less those that the road has no room for.
    fn shifts(&self) -> impl Iterator<Item = f32> + use<> {
        let width = self.judge.context.spec().width;
        let sizes = if self.on_a_line() { OFFSETS.map(|offset| offset * width) } else { BEARINGS.map(f32::to_radians) };
        let (left, right) = self.judge.intent.course.as_ref().map_or((f32::INFINITY, f32::INFINITY), |course| {
            let ahead =
                (0..4).map(|quarter| course.line.at(course.place.along + 0.25 * quarter as f32 * self.judge.horizon));
            ahead.fold((0.0, 0.0), |(left, right), station| (station.left.max(left), station.right.max(right)))
        });
        sizes
            .map(|size| -size)
            .into_iter()
            .rev()
            .chain([0.0])
            .chain(sizes)
            .filter(move |&shift| shift == 0.0 || (-right..left).contains(&shift))
    }

    fn assess(&mut self, candidate: &mut Candidate, shift: f32, sharp: bool) {
        self.judge.assess(candidate, Some(self.swerve(shift, sharp)), shift != self.present);
        // Queues that spread over the whole street from both ends never clear.
        let (verdict, is_off_side) =
            (&candidate.verdict, (shift - self.present) * self.judge.avoider.settings.side.sign() < 0.0);
        let wall_at = verdict.wall_at;
        let cannot_return = verdict.is_blocked || verdict.berth < self.past_traffic.min(candidate.way.last().distance);
        let jumps_the_queue = self.past_traffic > 0.0 && cannot_return && (is_off_side || self.is_only_delayed);
        if (wall_at < self.past_traffic || jumps_the_queue) && shift != 0.0 {
            candidate.raise_danger(DEAD_END_DANGER);
        }
        // Whatever the traffic does, a car has a claim to stop in. It must not give that up for a wall.
        if shift != self.present && self.is_clear_of_walls && wall_at < self.judge.actor.swerving_distance() {
            candidate.raise_danger(CERTAIN_CONTACT);
        }
        self.label(candidate);
        candidate.interest -= if sharp { 0.5 * HYSTERESIS } else { 0.0 };
    }

    fn label(&self, candidate: &mut Candidate) {
        let (context, intent) = (self.judge.context, self.judge.intent);
        let pose = Pose { at: context.motion.pose.at, facing: context.motion.pose.facing };
        let heading = pose.heading() + pose.angle_to(context.up().plan(intent.aim.coords).xy() - pose.at);
        (candidate.up, candidate.angle, candidate.interest) =
            (context.up(), self.angle(candidate.shift()), self.interest(candidate.shift()));
        candidate.direction = match &intent.course {
            Some(course) => {
                unit(course.place.station.pose.heading() + self.angle(candidate.shift() - course.place.offset))
            }
            None => unit(heading + candidate.angle),
        };
    }

    /// Tries candidates from the most interesting down, until none that is left could win even if it were clear.
    fn search(&mut self, best: &mut Candidate, spare: &mut Candidate, sharp: bool) {
        if !sharp {
            best.interest = self.interest(best.shift());
        }
        let most = self.judge.work + MOST_WORK;
        let mut order = [(f32::MIN, 0.0); MOST_CANDIDATES];
        order.iter_mut().zip(self.shifts()).for_each(|(slot, shift)| *slot = (self.interest(shift), shift));
        order.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.total_cmp(&b.1)));
        for (interest, shift) in order {
            if interest <= best.worth() || self.judge.work > most {
                break;
            }
            if sharp || shift != self.present {
                // Most ways through a crowd are shown to be no better by the first few cars on them.
                self.judge.hopeless = Candidate::danger_worth(interest - best.worth());
                self.assess(spare, shift, sharp);
                self.judge.hopeless = f32::INFINITY;
                if spare.worth() > best.worth() {
                    std::mem::swap(best, spare);
                }
            }
        }
    }

    /// Scores every candidate, for modules and for drawing.
    fn score_all(&mut self, best: &mut Candidate, map: &mut ContextMap, sharp: bool) {
        map.clear();
        for shift in self.shifts() {
            let slot = map.next_slot();
            self.assess(slot, shift, sharp);
            if shift == best.shift() && (!sharp || best.verdict.danger <= slot.danger) {
                slot.clone_from(best);
                self.label(slot);
                (slot.danger, slot.speed_cap) = (slot.verdict.danger, f32::INFINITY);
            }
        }
        self.judge.avoider.modules.iter().for_each(|module| module.score(self.judge.context, map));
        let ranked = map.candidates().iter().enumerate().rev().max_by(|a, b| a.1.worth().total_cmp(&b.1.worth()));
        map.chosen = ranked.map_or(0, |(index, _)| index);
        best.clone_from(&map.slots[map.chosen]);
    }

    /// Lets the modules score the present way alone.
    fn consult_modules(&self, best: &mut Candidate, map: &mut ContextMap) {
        if !self.judge.avoider.modules.is_empty() || self.judge.avoider.inspected {
            self.label(best);
            map.next_slot().clone_from(best);
            self.judge.avoider.modules.iter().for_each(|module| module.score(self.judge.context, map));
            best.clone_from(&map.slots[0]);
        }
    }
}
