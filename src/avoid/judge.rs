//! Senses round a car once, and then scores any number of candidates against it.

use super::meeting::{Party, meet, meet_with_trailers};
use super::obstacles::Surroundings;
use super::rollout::{append_sequel, roll};
use super::verdict::Verdict;
use super::{Avoider, Candidate};
use crate::context::Context;
use crate::control::{Course, Intent, Swerve};
use crate::geometry::{Area, Pose, Rect, Wall, length, separation};
use crate::traffic::{Actor, Obstruction, Reason, Role, Slab, Trajectory, Wait, Zone, last_berth};

const SCENERY: Wait = Wait { by: Obstruction::Scenery, reason: Reason::Stays };

/// A car is on the ground of its line within this many widths of it.
const JOINED_WIDTHS: f32 = 0.3;
/// The margin to walls grows by this many metres for each m/s.
const MARGIN_PER_SPEED: f32 = 0.008;
/// A new way must be clear by this many more widths than the present one, which is what stops dithering.
const CHANGE_MARGIN: f32 = 0.2;
/// The same for a sharp swerve, which is tried when no gentle one will do.
const SHARP_CHANGE_MARGIN: f32 = 0.08;
/// And for a place that was measured to fit.
const MEASURED_CHANGE_MARGIN: f32 = 0.05;
/// The margin on a line that was fitted between obstacles, in metres.
const EXACT_MARGIN: f32 = 0.035;
/// And to walls, for a car that inches away from one.
const INCHING_MARGIN: f32 = 0.002;
/// A car stops this share of its turning radius short of a lasting obstacle, so that it can still steer round.
const STANDOFF_RADII: f32 = 0.75;
const EXACT_STANDOFF_WIDTHS: f32 = 0.1;
/// It looks at least this many lengths ahead, and this many times as far as it needs to stop.
const LEAST_LENGTHS: f32 = 4.0;
const STOPPING_FACTOR: f32 = 1.25;
/// It looks ahead as if it had gained this many m/s. It books all that it sees, so looking further holds others up.
const SPEED_IN_HAND: f32 = 6.0;
/// A wall within this many widths of a track's edge is its barrier, to a car that heads along it within this cosine.
const BARRIER_WIDTHS: f32 = 0.15;
const ON_TRACK_ALIGNMENT: f32 = 0.95;
const OFF_ROAD_DANGER: f32 = 0.9;
/// Worth any gentle swerve, but no sharp one, and less than a wall that is near.
const PUSHING_DANGER: f32 = 0.35;
/// Cars are at close quarters if they come within this many widths, plus this many seconds at the speed between them, in
/// the next so many seconds.
const CLOSE_WIDTHS: f32 = 0.3;
const CLOSE_DOUBT: f32 = 0.05;
const CLOSE_SECONDS: f32 = 0.4;

/// In counting work, a way is taken to come near at most this many walls.
const MOST_WALLS_MET: u32 = 8;
/// In a crowd only this many of the nearest are reckoned with, and of those that are on one way only the second figure.
/// The arbiter knows of all.
const MOST_NEIGHBOURS: usize = 40;
const MOST_MET: usize = 16;

/// Buffers that one thread reuses from driver to driver.
#[derive(Clone, Debug, Default)]
pub(super) struct Senses {
    surroundings: Surroundings,
    neighbours: Vec<usize>,
    zones: Vec<Zone>,
    area: Area,
}

impl Senses {
    /// Notes what a car that is going nowhere stands on, and what lies on or beside it.
    pub fn feel_round(&mut self, context: &mut Context) {
        self.surroundings.gather_round(context);
        let terrain = &mut context.mind.terrain;
        (terrain.is_uneven, terrain.has_loose_things) =
            (!self.surroundings.is_level(), self.surroundings.has_loose_things());
    }

    /// Whether `way` keeps `margin` from all the scenery in `area`, and that is of the kind that the car last found.
    pub fn is_clear(&mut self, context: &Context, (area, way): (Area, &Trajectory), margin: f32) -> bool {
        let (around, known) = (&mut self.surroundings, &context.mind.terrain);
        let room = margin + MARGIN_PER_SPEED * context.actor().speed;
        around.look(context, area.grown(room), way);
        (around.is_level() || known.is_uneven)
            && (!around.has_loose_things() || known.has_loose_things)
            && around.first_wall(way, room, |_, _| false).is_none()
            && around.first_light_thing(way, margin).is_none()
    }
}

pub(super) struct Judge<'a> {
    pub context: &'a Context<'a>,
    pub intent: &'a Intent,
    pub avoider: &'a Avoider,
    pub actor: &'a Actor,
    pub horizon: f32,
    pub exact: bool,
    /// It makes way for sirens.
    pub makes_way: bool,
    /// The swerve that the car is making from this intent, and the danger that was last found on it.
    pub swerve: Option<Swerve>,
    pub danger: f32,
    /// A candidate is not looked at any further once it has more danger than this.
    pub hopeless: f32,
    /// The planning work that it has done.
    pub work: u32,
    senses: &'a mut Senses,
}

impl<'a> Judge<'a> {
    pub fn new(context: &'a Context<'a>, intent: &'a Intent, avoider: &'a Avoider, senses: &'a mut Senses) -> Self {
        let (ability, spec, speed) = (&context.core.ability, context.spec(), context.motion.speed.abs());
        let expected = ability.cruise(intent).min(speed + SPEED_IN_HAND * ability.speed_scale);
        let stopping = speed * avoider.delay() + 0.5 * speed * speed / Avoider::braking(context.core, context.motion);
        let horizon = (expected * avoider.settings.horizon)
            .max(STOPPING_FACTOR * stopping + spec.length)
            .max(LEAST_LENGTHS * spec.length + 2.0 * context.actor().tail());
        let exact = intent.is_pivot() || intent.course.as_ref().is_some_and(|course| course.line.exact);
        let makes_way = avoider.heeds_sirens(context);
        senses.area = Area::EMPTY;
        Self {
            context,
            intent,
            avoider,
            actor: context.actor(),
            horizon,
            exact,
            makes_way,
            swerve: None,
            danger: 0.0,
            hopeless: f32::INFINITY,
            work: 0,
            senses,
        }
    }

    pub fn is_on_level_floor(&self) -> bool {
        self.avoider.settings.obstacles && self.senses.surroundings.is_level()
    }

    pub fn has_loose_things(&self) -> bool {
        self.avoider.settings.obstacles && self.senses.surroundings.has_loose_things()
    }

    /// What will not keep out of its way comes first, however far off.
    fn remoteness(&self) -> impl Fn(&usize) -> (bool, u32, usize) + use<'a> {
        let (outlines, at) = (&self.context.world.traffic.outlines, self.actor.body.centre.at);
        move |&index| {
            let other = &outlines[index];
            (other.role != Role::Heedless, (other.at - at).norm_squared().to_bits(), index)
        }
    }

    pub fn put_nearest_first(&mut self) {
        let remoteness = self.remoteness();
        self.senses.neighbours.sort_unstable_by_key(remoteness);
    }

    pub fn neighbours(&self) -> impl ExactSizeIterator<Item = &'a Actor> {
        let actors = &self.context.world.traffic.actors;
        self.senses.neighbours.iter().map(|&index| &actors[index])
    }

    /// Whether the car is moving, and another is very near or soon may be.
    pub fn is_at_close_quarters(&self) -> bool {
        let me = self.actor;
        let is_close = |other: &Actor| {
            let (apart, closing) = (other.body.centre.at - me.body.centre.at, me.velocity - other.velocity);
            let soon = (apart.dot(&closing) / closing.norm_squared().max(f32::EPSILON)).clamp(0.0, CLOSE_SECONDS);
            let nearest = Rect { centre: Pose { at: me.body.centre.at + closing * soon, ..me.body.centre }, ..me.body };
            let reach = CLOSE_WIDTHS * self.context.spec().width + CLOSE_DOUBT * length(closing);
            separation(&nearest, &other.body) < reach && !me.races(other)
        };
        !me.is_standing() && self.neighbours().any(is_close)
    }

    /// Makes sure that all within `spread` metres of `way` has been sensed.
    pub fn sense(&mut self, way: &Trajectory, spread: f32) {
        let needed = way.towed.iter().fold(way.area, |area, towed| area.joined(&towed.area));
        let needed = needed.grown(self.context.spec().width);
        if self.senses.area.joined(&needed) == self.senses.area {
            return;
        }
        let (area, remoteness) = (self.senses.area.joined(&needed.grown(spread)), self.remoteness());
        let (Senses { surroundings, neighbours, .. }, traffic) = (&mut *self.senses, self.context.world.traffic);
        if self.avoider.settings.obstacles {
            self.work += surroundings.look(self.context, area, way);
        }
        neighbours.clear();
        if self.avoider.settings.traffic {
            traffic.crossing(&area, |index| {
                if index != self.context.id().slot as usize {
                    neighbours.push(index);
                }
            });
            let counts =
                |other: &Actor| self.actor.minds(other) && !other.is_among(self.intent.quarry, &self.avoider.exempt);
            neighbours.retain(|&index| counts(&traffic.actors[index]));
            if neighbours.len() > MOST_NEIGHBOURS {
                neighbours.select_nth_unstable_by_key(MOST_NEIGHBOURS, &remoteness);
                neighbours.truncate(MOST_NEIGHBOURS);
            }
            if neighbours.len() > MOST_MET {
                neighbours.sort_unstable_by_key(remoteness);
            }
        }
        self.senses.area = area;
    }

    /// Rolls the candidate forward, and finds what is on its way. `is_change` says that it is not the present way.
    pub fn assess(&mut self, candidate: &mut Candidate, swerve: Option<Swerve>, is_change: bool) {
        let is_sharp = swerve.is_some_and(|swerve| swerve.vigour > 0.5 * self.context.core.ability.cornering);
        let widths = if is_sharp { SHARP_CHANGE_MARGIN } else { CHANGE_MARGIN };
        self.assess_with(candidate, swerve, is_change.then_some(widths));
    }

    /// The same for a change to a place that was measured to fit, and so needs little margin against dithering.
    pub fn assess_closely(&mut self, candidate: &mut Candidate, swerve: Swerve) {
        self.assess_with(candidate, Some(swerve), Some(MEASURED_CHANGE_MARGIN));
    }

    /// A change of way has a `change_margin`, in widths.
    fn assess_with(&mut self, candidate: &mut Candidate, swerve: Option<Swerve>, change_margin: Option<f32>) {
        let (context, spec, is_change) = (self.context, self.context.spec(), change_margin.is_some());
        let rolled = roll(context, self.intent, swerve, self.horizon, &mut candidate.way);
        let (way, steps) = (&candidate.way, candidate.way.steps.len() as u32);
        self.sense(way, 0.0);
        self.work += steps * (4 + self.senses.surroundings.wall_count().min(MOST_WALLS_MET)) / 4;
        let size = Avoider::size(spec);
        let clearance = self.avoider.settings.clearance * size + spec.width * change_margin.unwrap_or(0.0);
        // A tall body leans further over its wheels.
        let least_margin = EXACT_MARGIN * size * spec.scale().max(1.0).sqrt();
        let (margin, standoff) = if self.exact {
            (least_margin, EXACT_STANDOFF_WIDTHS * spec.width)
        } else {
            (clearance, STANDOFF_RADII * spec.turning_radius())
        };
        let mut verdict = Verdict { standoff, ..Verdict::default() };
        if self.avoider.settings.obstacles {
            // A racer's line keeps off the barriers, and to brake for one while turning in would slide the car into it.
            let track = self.intent.course.as_ref().filter(|Course { line, place }| {
                line.is_paced
                    && swerve.is_none_or(|swerve| swerve.shift == 0.0)
                    && place.offset.abs() < spec.width
                    && place.station.pose.facing.dot(&way.steps[0].pose.facing) > ON_TRACK_ALIGNMENT
            });
            let is_barrier = |wall: &Wall, contact: f32| {
                track.is_some_and(|Course { line, place }| {
                    let there = line.project(wall.nearest(way.pose_at(contact).at), place.along + contact);
                    let edge = if there.offset > 0.0 { there.station.left } else { there.station.right };
                    there.offset.abs() - wall.radius > (edge - BARRIER_WIDTHS * spec.width).max(0.5 * spec.width)
                })
            };
            let room = margin + if self.exact { 0.0 } else { MARGIN_PER_SPEED * self.actor.speed };
            let room = if self.exact && context.mind.is_inching { INCHING_MARGIN * size } else { room };
            let wall = self.senses.surroundings.first_wall(way, room, is_barrier);
            // The far side of a gap is no wall to a car that flies over it.
            let flown = context.mind.terrain.flight.map_or(0.0..0.0, |flight| flight.lip - spec.length..flight.landing);
            let wall = wall.filter(|at| !flown.contains(at));
            // Along a forward line, the scout feels for edges.
            let on_its_line = self.intent.course.as_ref().is_some_and(|course| {
                let facing = course.place.station.pose.facing.dot(&way.steps[0].pose.facing);
                swerve.is_none_or(|swerve| swerve.shift == 0.0)
                    && course.place.offset.abs() < 2.0 * spec.width
                    && facing > 0.8
                    && !course.line.reverse
            });
            // But the line's ground is not yet that of a car which is still joining it.
            let is_joining = |course: &Course| {
                course.place.offset.abs() > JOINED_WIDTHS * spec.width && context.mind.terrain.flight.is_none()
            };
            let unfelt = match &self.intent.course {
                Some(course) if on_its_line && is_joining(course) => {
                    Some(2.0 * context.core.ability.reach(self.actor.speed))
                }
                _ => (!on_its_line).then_some(f32::INFINITY),
            };
            let edge = unfelt.and_then(|unfelt| {
                let found =
                    self.senses.surroundings.first_edge(context, way, wall.unwrap_or(f32::INFINITY).min(unfelt));
                found.filter(|&distance| distance < unfelt)
            });
            if let Some(distance) = edge.or(wall) {
                verdict.wall_at = distance;
                verdict.stop_within(distance - standoff, 0.0, SCENERY);
                // When it is too late to keep the margin, a way that only shaves that is better than one that hits.
                let stopping = self.actor.stopping_on(is_change);
                let touch = (edge.is_none() && distance < stopping)
                    .then(|| self.senses.surroundings.first_wall(way, least_margin, is_barrier).unwrap_or(stopping));
                let too_late = touch.map_or(distance, |touch| touch.min(stopping.next_down()).max(distance));
                verdict.blocked_at(too_late, self.horizon, stopping);
            }
            if let Some(distance) = self.senses.surroundings.first_light_thing(way, margin) {
                verdict.light_at = distance;
                verdict.raise(PUSHING_DANGER, distance);
            }
        }
        if swerve.is_some_and(|swerve| swerve.shift != 0.0) && rolled.on_road_for.is_finite() {
            verdict.raise(OFF_ROAD_DANGER, rolled.on_road_for);
        }
        // A turn that would take it off its road is left to recovery, which can reverse.
        let turning_round = self
            .intent
            .course
            .as_ref()
            .is_some_and(|course| course.place.station.pose.facing.dot(&way.steps[0].pose.facing) < 0.0);
        if turning_round
            && rolled.on_road_for > way.steps[1.min(way.steps.len() - 1)].distance
            && rolled.on_road_for.is_finite()
            && self.avoider.settings.recovery
        {
            verdict.stop_within(0.0, 0.0, SCENERY);
        }
        let first_leg = way.last().distance;
        if let Some(course) =
            self.intent.course.as_ref().filter(|_| verdict.wall_at.is_infinite() && way.towed.is_empty())
        {
            append_sequel(course, &mut candidate.way);
            self.sense(&candidate.way, 0.0);
        }
        let party = Party {
            actor: self.actor,
            traffic: context.world.traffic,
            way: &candidate.way,
            first_leg,
            slab: Slab { bumper: spec.max_step, roof: spec.height },
            horizon: self.horizon,
            margin: margin.max(0.5 * self.avoider.settings.clearance * size),
            standoff,
            is_change,
            makes_way: self.makes_way,
        };
        let Senses { neighbours, zones, .. } = &mut *self.senses;
        zones.clear();
        let is_swerve = swerve.is_some_and(|swerve| swerve.shift != 0.0);
        let others = neighbours.iter().map(|&index| &party.traffic.actors[index]);
        let others =
            others.filter(|other| is_swerve || !party.actor.races(other) && !party.actor.shares_rules_with(other));
        if !party.way.towed.is_empty() {
            others.clone().for_each(|other| meet_with_trailers(&party, other, &mut verdict));
        }
        for other in others.filter(|other| party.is_near(other)).take(MOST_MET) {
            if verdict.danger > self.hopeless {
                break;
            }
            self.work += 2 + steps / 2;
            zones.extend(meet(&party, other, &mut verdict));
        }
        verdict.crossings = zones.len();
        self.book(party.way, &mut verdict);
        (candidate.swerve, candidate.verdict, candidate.danger, candidate.speed_cap) =
            (swerve, verdict, verdict.danger, f32::INFINITY);
    }

    /// Books `way` up to the last place where the car could stand in nobody's way, and holds it short of a zone that it
    /// has no room to leave.
    fn book(&mut self, way: &Trajectory, verdict: &mut Verdict) {
        let (me, zones, end) = (self.actor, &mut self.senses.zones, way.last().distance);
        if let Some(wait) = self.avoider.siren_wait().or(self.avoider.passage.wait()) {
            verdict.stop_within(self.intent.stop, 0.0, wait);
        }
        // Where ways cross everywhere, a long car would never find a place to stand. A queue is another matter: it may last.
        if verdict.berth_before.is_none_or(|wait| wait.reason != Reason::Ahead) {
            zones.retain(|zone| !zone.is_outranked);
        }
        verdict.zone = zones.iter().copied().min_by(|a, b| a.from.total_cmp(&b.from));
        verdict.book_within(verdict.wall_at - verdict.standoff, SCENERY);
        let Some(before) = verdict.berth_before.filter(|_| verdict.berth < end) else {
            // Nothing is known to be in the way, so a zone that runs out of sight is put off only while it is far.
            let (berth, _) = last_berth(zones, end, me.braking_distance());
            let is_far = berth > 2.0 * (me.stopping_distance() + me.body.half.x) + me.speed * self.avoider.delay();
            return verdict.berth = if is_far && !way.stops { berth } else { end };
        };
        if me.leave.is_some() {
            return;
        }
        if matches!(before.by, Obstruction::Driver(_)) && matches!(before.reason, Reason::Ahead | Reason::Stalled) {
            zones.extend(self.avoider.passage.zones(self.context.spec()));
        }
        if let (berth, Some(zone)) = last_berth(zones, verdict.berth, me.braking_distance()) {
            let wait = match (before.reason, zone.owner) {
                (Reason::Ahead, _) => Wait { reason: Reason::NoRoom, ..before },
                (Reason::Stays | Reason::Stalled, Some(by)) => Wait { by, reason: Reason::GoesFirst },
                _ => before,
            };
            (verdict.berth, verdict.zone) = (berth, Some(zone));
            verdict.stop_within(berth, 0.0, wait);
        }
    }
}
