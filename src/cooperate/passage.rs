//! Takes turns with opposing cars through a passage that is too narrow for two.

use std::sync::Arc;

use super::narrows::Narrows;
use crate::context::{Context, Hindrance, Obstruction};
use crate::control::{Course, Intent};
use crate::geometry::length;
use crate::path::{Line, Station};
use crate::traffic::{Actor, Claim, DriverId, Role};

/// A car waits this many of its turning radii and a length before the mouth, which leaves room to drive out round it.
const WAITING_RADII: f32 = 3.0;
/// It shows its interest from this many lengths before that, beyond what it needs to stop.
const INTEREST_LENGTHS: f32 = 14.0;
/// Cars follow each other through until one on the other side has waited this many seconds longer than they have.
const LONGEST_TURN: f32 = 8.0;
/// A car that stands outside for this many seconds with its turn gives it up.
const UNUSED_TURN: f32 = 3.0;
/// A car that will park in a passage lets others through first for at most this many seconds.
const LONGEST_COURTESY: f32 = 40.0;
/// Backing out, in m/s for a sedan.
const BACKING_SPEED: f32 = 3.0;
/// The stretches of its line that a car may read in one look.
const READS_PER_LOOK: usize = 3;
/// Seconds between looks at the other claims.
const LOOK_INTERVAL: f32 = 0.2;

#[derive(Clone, Debug, Default)]
pub(super) struct Passage {
    narrows: Option<Narrows>,
    pub claim: Option<Claim>,
    /// The car whose turn it is waiting out.
    pub waits_for: Option<DriverId>,
    /// The way back out, and how far along it the car is.
    retreat: Option<(Arc<Line>, f32)>,
    /// It has tried to back out, and cannot.
    cornered: bool,
    until_look: f32,
}

impl Passage {
    pub fn is_retreating(&self) -> bool {
        self.retreat.is_some()
    }

    /// Shortens `intent` to wait for the car's turn, or replaces it to back out.
    pub fn review(&mut self, context: &Context, intent: &mut Intent) {
        let Some(course) = &intent.course else { return *self = Self::default() };
        self.track(context, course);
        self.until_look -= context.step();
        let Some(narrows) = &mut self.narrows else { return };
        let (spec, speed) = (context.spec(), context.motion.speed.max(0.0));
        let setback = WAITING_RADII * spec.turning_radius() + spec.length;
        let stopping = speed * (LOOK_INTERVAL + speed / context.core.ability.braking);
        // A line is read only once, so not before a new Rapier world answers queries.
        if self.until_look <= 0.0 && context.time() > 0.0 {
            self.until_look = LOOK_INTERVAL;
            for _ in 0..READS_PER_LOOK {
                narrows.read(context, setback + stopping + INTEREST_LENGTHS * spec.length, intent.stop);
            }
            self.renew_claim(context, intent.stop);
            self.negotiate(context, setback, stopping);
        }
        let (Some(narrows), Some(_)) = (&self.narrows, self.waits_for) else { return self.retreat = None };
        let to_mouth = narrows.next.map_or(f32::INFINITY, |(mouth, _)| mouth - narrows.along);
        if self.retreat.is_none() && to_mouth < 0.5 * setback && speed < 0.5 && self.must_make_room(context) {
            self.retreat = Some((way_back(context, narrows, setback - to_mouth), 0.0));
        }
        let Some((line, along)) = &mut self.retreat else {
            // Too late for the proper place, it still pulls up without a skid.
            intent.stop =
                intent.stop.min((to_mouth - setback).max(0.45 * speed * speed / context.core.ability.braking));
            return;
        };
        let place = line.project(context.motion.pose.at, *along);
        *along = place.along;
        self.cornered |= context.actor().standing > UNUSED_TURN
            && context
                .mind
                .hindrance
                .is_some_and(|hindrance| hindrance.room < spec.width && !is_on_its_way(context, hindrance));
        *intent = context
            .follow(line, place, line.length() - place.along)
            .with_speed(-BACKING_SPEED * context.core.ability.speed_scale);
    }

    /// Keeps up with the car along its line. Inside a passage it keeps the line that it came in by.
    fn track(&mut self, context: &Context, course: &Course) {
        if let Some(narrows) = &mut self.narrows {
            if Arc::ptr_eq(&narrows.line, &course.line) {
                return narrows.along += course.line.between(narrows.along, course.place.along);
            }
            let place = narrows.line.project(context.motion.pose.at, narrows.along);
            let same_way = place.station.pose.facing.dot(&context.motion.pose.facing) > 0.5
                && place.offset.abs() < context.spec().length;
            if same_way && (self.retreat.is_some() || self.claim.is_some_and(|claim| claim.depth > 0.0)) {
                return narrows.along += narrows.line.between(narrows.along, place.along);
            }
        }
        self.narrows = (!course.line.reverse).then(|| Narrows::new(course.line.clone(), course.place.along));
        if self.narrows.is_none() {
            *self = Self::default();
        }
    }

    fn renew_claim(&mut self, context: &Context, stop: f32) {
        let Some((narrows, (mouth, end))) = self.narrows.as_ref().and_then(|narrows| Some((narrows, narrows.next?)))
        else {
            // A new line is read a stretch at a time, and may well lead to the same passage.
            let is_reading = self.narrows.as_ref().is_some_and(|narrows| narrows.is_reading());
            (self.claim, self.cornered) = (self.claim.filter(|_| is_reading), false);
            return;
        };
        let (lead, rests_at) = (context.spec().axle_to_centre(), narrows.along + stop);
        let last = (end + 0.5 * context.spec().length).min(rests_at + lead).max(mouth + lead);
        let points = std::array::from_fn(|index| {
            let station = narrows.line.at(mouth + (last - mouth) * index as f32 / (Claim::POINTS - 1) as f32);
            station.pose.at.push(station.height)
        });
        let fresh = Claim {
            points,
            parks: rests_at < end,
            depth: narrows.along - mouth,
            granted: false,
            waited: 0.0,
            cornered: self.cornered,
        };
        let same =
            self.claim.filter(|claim| claim.alignment(&fresh, context.spec().width).is_some_and(|cosine| cosine > 0.0));
        let (granted, waited) = same.map_or((false, 0.0), |claim| (claim.granted, claim.waited));
        self.claim = Some(Claim { granted, waited, ..fresh });
    }

    /// Visits the others that want the same passage, with whether each comes the other way.
    fn rivals<'a>(&self, context: &Context<'a>, mut visit: impl FnMut(&'a Actor, &'a Claim, bool)) {
        let Some(claim) = &self.claim else { return };
        let (middle, spec) = (claim.points[Claim::POINTS / 2].xy(), context.spec());
        let extent = claim.points.iter().map(|point| length(point.xy() - middle)).fold(0.0, f32::max);
        context.world.traffic.within(middle, extent + 2.0 * INTEREST_LENGTHS * spec.length, |other| {
            if let Some(theirs) = other.claim.as_ref().filter(|_| other.driver != Some(context.id()))
                && let Some(cosine) =
                    claim.alignment(theirs, 0.5 * spec.width + other.body.half.y).filter(|cosine| cosine.abs() > 0.5)
            {
                visit(other, theirs, cosine < 0.0);
            }
        });
    }

    fn negotiate(&mut self, context: &Context, setback: f32, stopping: f32) {
        let (Some(mut claim), me) = (self.claim, context.actor()) else { return self.waits_for = None };
        let due = -claim.depth < setback + stopping + context.spec().length;
        // Of two sides that have both set off, the one that is further in goes on.
        let order = |actor: &Actor, claim: &Claim| {
            (
                (claim.cornered, actor.priority),
                (claim.depth / context.spec().length).floor() as i32,
                std::cmp::Reverse(actor.driver),
            )
        };
        let (mut ours, mut theirs, mut longest, mut shut_out) =
            (claim.granted.then(|| order(me, &me.claim.unwrap_or(claim))), None, None, None);
        self.rivals(context, |other, rival, opposed| {
            match (opposed, rival.granted) {
                (false, true) => ours = ours.max(Some(order(other, rival))),
                (true, true) => theirs = theirs.max(Some(order(other, rival))),
                (true, false) if longest.is_none_or(|(waited, _)| rival.waited > waited) && rival.waited > 0.0 => {
                    longest = Some((rival.waited, other.driver))
                }
                _ => {}
            }
            let covers = |through: &Claim, parked: &Claim| {
                parked.parks && through.direction_near(parked.points[Claim::POINTS - 1], other.body.half.y).is_some()
            };
            if covers(rival, &claim) && !covers(&claim, rival) && (opposed || rival.depth < 0.0) {
                shut_out = other.driver;
            }
        });
        let is_inside = claim.depth > -0.5 * setback;
        let keeps_turn = claim.granted && (is_inside || me.standing < UNUSED_TURN);
        let patience = if ours.is_some() { LONGEST_TURN } else { 0.0 };
        self.waits_for = match theirs {
            Some(leader) if Some(leader) > ours || !keeps_turn && !is_inside => leader.2.0,
            _ if keeps_turn || is_inside => None,
            _ if shut_out.is_some() && claim.waited < LONGEST_COURTESY => shut_out,
            _ => longest
                .filter(|&(waited, _)| {
                    waited > claim.waited + patience
                        && !(claim.waited > 0.0 && waited > LONGEST_COURTESY + claim.waited)
                })
                .and_then(|(_, driver)| driver),
        };
        claim.granted = self.waits_for.is_none() && (keeps_turn || is_inside || due && me.standing < UNUSED_TURN);
        let is_waiting = self.waits_for.is_some() && shut_out != self.waits_for && (due || me.is_standing());
        claim.waited = if claim.granted {
            0.0
        } else {
            claim.waited + LOOK_INTERVAL * f32::from(is_waiting || claim.parks && self.waits_for.is_some())
        };
        self.claim = Some(claim);
    }

    /// Whether somebody with the turn is coming the other way.
    fn must_make_room(&self, context: &Context) -> bool {
        let mut coming = false;
        self.rivals(context, |_, rival, opposed| coming |= opposed && rival.granted);
        coming
    }
}

/// Whether what is in the way is a driver who will move.
fn is_on_its_way(context: &Context, hindrance: Hindrance) -> bool {
    let Obstruction::Driver(id) = hindrance.by else { return false };
    context.world.traffic.driver(id).is_some_and(|other| other.role == Role::Cooperating)
}

/// The last `distance` metres of the line, to be driven in reverse.
fn way_back(context: &Context, narrows: &Narrows, distance: f32) -> Arc<Line> {
    let spacing = narrows.line.spacing().max(0.1 * context.spec().length);
    let station = |index: usize| {
        let station = narrows.line.at(narrows.along - index as f32 * spacing);
        Station::new(station.pose.reversed(), station.height, -station.curvature)
    };
    let mut line =
        Line::new((0..=(distance / spacing) as usize + 1).map(station).collect(), spacing, false, context.model());
    (line.reverse, line.exact) = (true, true);
    Arc::new(line)
}
