//! Chooses a lane: to leave room, to pass, or to defend. Keeping cars apart is still avoidance's job.

use super::passing::{Habits, Outlook, outlook};
use super::rivals::Rival;
use super::stint::{Stint, Whereabouts};
use crate::racing::Lane;
use crate::scene::BodyId;
use crate::traffic::{DriverId, Role};

/// A car is beside our way, not on it, from this share of the offset at which the two would touch.
const BESIDE_SHARE: f32 = 0.75;
/// A car behind is left room within this many of our lengths plus this many seconds, and one ahead within the first.
const ROOM_LENGTHS: f32 = 0.4;
const ROOM_SECONDS: f32 = 0.1;
/// Room is kept for this many seconds after the need for it.
const ROOM_KEPT: f32 = 0.5;
/// Each pair is for no aggression and for the most. A car is left room this many seconds before it draws level.
const CONCEDING_SECONDS: (f32, f32) = (5.0, 2.0);
/// One that is clearly quicker, and has pulled out, is left room from this many seconds behind.
const YIELDING_GAP_SECONDS: (f32, f32) = (2.0, 1.0);
/// The share by which we must be quicker to attack.
const ADVANTAGE_NEEDED: (f32, f32) = (0.06, 0.015);
/// The advantage is averaged over this many seconds, and counted up to this share.
const ADVANTAGE_SECONDS: f32 = 1.5;
const MOST_ADVANTAGE: f32 = 0.3;
/// We pull out this many seconds before we would have to brake, and no nearer than the second figure behind.
const PULL_OUT_SECONDS: f32 = 2.5;
const ATTACK_GAP_SECONDS: f32 = 1.3;
/// A side is kept for at least this many seconds.
const COMMITMENT: f32 = 3.0;
/// A car this near the middle, where the verges are at 1, leaves the choice of side to the next corner.
const MIDDLE: f32 = 0.2;
const CORNER_SECONDS: f32 = 6.0;
/// Something at rest is passed by a lane if it is within this many times the touching offset of the racing line.
const STALLED_SHARE: f32 = 1.6;
/// A car that is off the racing line looks this much slower than it is.
const LANE_HANDICAP: f32 = 0.06;
/// After this many seconds abreast, the car that is beaten drops back, by this share of the other's speed.
const LONGEST_ABREAST: (f32, f32) = (0.0, 3.0);
const LIFT_SHARE: f32 = 0.12;
/// A car that is quicker by this share has beaten us, and one so close behind has first call on the passing lane.
const CLEARLY_QUICKER: f32 = 0.05;
const FIRST_CALL_SECONDS: f32 = 1.5;
/// From this aggression, it covers the inside from a car within this many seconds, before a corner this much slower.
const DEFENDING_AGGRESSION: f32 = 0.7;
const DEFENDING_SECONDS: f32 = 0.7;
const BRAKING_ZONE_SHARE: f32 = 0.75;

#[derive(Clone, Copy, Debug)]
struct Quarry {
    who: (Option<DriverId>, Option<BodyId>),
    advantage: f32,
    /// The side that we are passing on, and for how many seconds we have been.
    attack: Option<(f32, f32)>,
    habits: Habits,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tactics {
    quarry: Option<Quarry>,
    /// The seconds for which room is still left on the left and on the right.
    room: [f32; 2],
    /// The car that it is left for will leave none in return.
    is_one_sided: bool,
    abreast_for: f32,
    /// The pass that is under way has been played out, room and all.
    has_played_out: bool,
    /// The speed to drop back to.
    pub lifting_to: Option<f32>,
}

/// What a choice is made from.
pub(crate) struct Situation<'a> {
    pub car: Whereabouts<'a>,
    pub stint: &'a Stint,
    pub rivals: &'a [Rival<'a>],
    pub aggression: f32,
    /// Since the last choice.
    pub seconds: f32,
}

impl Situation<'_> {
    fn by_temper(&self, (calm, fierce): (f32, f32)) -> f32 {
        calm + (fierce - calm) * self.aggression
    }

    fn is_owed_room(&self, rival: &Rival) -> bool {
        let speed = self.car.speed();
        let close = ROOM_LENGTHS * self.car.context.spec().length;
        let near = if rival.ahead > 0.0 {
            rival.gap < close || rival.meets_in(speed) < CONCEDING_SECONDS.1
        } else {
            // While our line crosses its lane it cannot close up, so a quicker car would never earn its room.
            rival.gap < close + ROOM_SECONDS * speed
                || rival.meets_in(speed) < self.by_temper(CONCEDING_SECONDS)
                || rival.gap < self.by_temper(YIELDING_GAP_SECONDS) * speed && self.is_clearly_quicker(rival)
        };
        near && rival.aside.abs() > BESIDE_SHARE * rival.breadth && !rival.actor.is_standing()
    }

    /// The metres that it takes to slow to `rival`'s speed.
    fn braking_for(&self, rival: &Rival) -> f32 {
        0.5 * (self.car.speed().powi(2) - rival.speed.max(0.0).powi(2)).max(0.0) / self.car.context.core.ability.braking
    }

    fn is_within_reach(&self, rival: &Rival) -> bool {
        let (speed, theirs, spec) = (self.car.speed(), rival.speed.max(0.0), self.car.context.spec());
        let reach = ATTACK_GAP_SECONDS * speed + self.braking_for(rival) + PULL_OUT_SECONDS * (speed - theirs).max(0.0);
        let is_to_pass = rival.ahead > 0.0 || rival.is_heedless() && rival.gap < spec.length;
        let matters = !rival.actor.is_standing() || rival.offset.abs() < STALLED_SHARE * rival.breadth;
        is_to_pass && rival.gap < reach + 3.0 * spec.length && matters
    }

    /// The share by which we would be faster than `rival`, where it is now.
    fn advantage_over(&self, rival: &Rival) -> f32 {
        let reachable = (self.car.speed().powi(2) + 2.0 * self.car.push() * rival.ahead).sqrt();
        let ours = self.stint.speed_at(rival.ahead).min(reachable);
        let seen = ours / rival.speed.max(f32::EPSILON) - 1.0;
        let told = rival.is_slower_by(self.car.context.actor()).filter(|_| !rival.actor.is_standing());
        told.unwrap_or(seen).clamp(-MOST_ADVANTAGE, MOST_ADVANTAGE)
    }

    fn is_clearly_quicker(&self, rival: &Rival) -> bool {
        let told = rival.is_slower_by(self.car.context.actor()).map(|slower| slower < -CLEARLY_QUICKER);
        told.unwrap_or(rival.speed > (1.0 + CLEARLY_QUICKER) * self.stint.speed_at(rival.ahead))
    }

    /// Whether `rival` keeps to the racing line, where it is and as far as it has said.
    fn is_on_the_line(&self, rival: &Rival) -> bool {
        let (way, along) = (&rival.actor.trajectory, self.car.odometer.place.along + rival.ahead);
        let offset = |share: f32| {
            let on = share * (way.last().distance - rival.actor.travelled);
            self.car.racing.line().project(way.pose_at(rival.actor.travelled + on).at, along + on).offset
        };
        rival.actor.role != Role::Cooperating
            || [0.0, 0.5, 1.0].iter().all(|&share| offset(share).abs() < 0.5 * rival.breadth)
    }

    /// The side with more room beside `rival` over the next few seconds.
    fn side_to_pass(&self, rival: &Rival) -> f32 {
        const SECONDS_AHEAD: [f32; 3] = [0.0, 1.5, 3.0];
        let (racing, actor) = (self.car.racing, rival.actor);
        // A driver says where it is going. Anybody else is taken to keep to the racing line if they are on it.
        let place = |seconds: f32| {
            let on = seconds * rival.speed.max(0.0);
            let (ahead, offset) = if actor.role == Role::Cooperating {
                let on = on.min(actor.trajectory.last().distance - actor.travelled);
                let along = self.car.odometer.place.along + rival.ahead + on;
                (on, racing.line().project(actor.trajectory.pose_at(actor.travelled + on).at, along).offset)
            } else {
                (if rival.offset.abs() < 0.5 * rival.breadth { on } else { 0.0 }, rival.offset)
            };
            Lane::place(racing.lanes(self.car.station(rival.ahead + ahead)), offset)
        };
        let mean = SECONDS_AHEAD.map(place).iter().sum::<f32>() / SECONDS_AHEAD.len() as f32;
        if mean.abs() > MIDDLE { -mean.signum() } else { self.car.inside(CORNER_SECONDS * self.car.speed()) }
    }

    fn outlook(&self, lane: Lane, rival: &Rival, habits: &Habits) -> Outlook {
        outlook(self.car, self.stint, lane, rival, habits)
    }

    /// The side and the lane in which a whole pass on a heedless car is on. Off the line a car loses time, so
    /// until there is one it waits in the other's wake.
    fn way_past(&self, rival: &Rival, quarry: &Quarry) -> Option<(f32, Lane)> {
        let first = quarry.attack.map_or_else(|| self.side_to_pass(rival), |(side, _)| side);
        let present = quarry.attack.map(|_| (first, self.stint.shape.lane));
        let others = [first, -first].map(|side| [(side, Lane::Half(side)), (side, Lane::Parallel(side))]);
        let mut ways = present.into_iter().chain(others.into_iter().flatten());
        ways.find(|&(_, lane)| self.outlook(lane, rival, &quarry.habits) == Outlook::Passes)
    }

    fn defence(&self) -> Option<Lane> {
        let speed = self.car.speed();
        let threatens =
            |rival: &Rival| rival.ahead < 0.0 && rival.gap < DEFENDING_SECONDS * speed && rival.speed > 0.9 * speed;
        let slowest = (2..=5).map(|seconds| self.stint.speed_at(seconds as f32 * speed)).fold(speed, f32::min);
        let worth_it = slowest < BRAKING_ZONE_SHARE * speed && self.rivals.iter().any(threatens);
        (self.aggression >= DEFENDING_AGGRESSION && worth_it)
            .then(|| Lane::Half(self.car.inside(CORNER_SECONDS * speed)))
    }
}

impl Tactics {
    /// The lane that the cars beside us leave, if there are any.
    pub fn leave_room(&mut self, situation: &Situation) -> Option<Lane> {
        self.room = self.room.map(|left| left - situation.seconds);
        self.is_one_sided &= self.room.iter().any(|&left| left > 0.0);
        for rival in situation.rivals.iter().filter(|rival| situation.is_owed_room(rival)) {
            self.is_one_sided |= !rival.cooperates();
            self.room[usize::from(rival.aside < 0.0)] = ROOM_KEPT;
        }
        match (self.room.map(|left| left > 0.0), situation.stint.shape.lane) {
            ([false, false], _) => None,
            ([true, true], Lane::Racing) => Some(situation.car.parallel()),
            ([true, true], present) => Some(present),
            ([left, _], _) => Some(lane_on(if left { -1.0 } else { 1.0 }, !self.is_one_sided)),
        }
    }

    /// The lane to race in, if the other cars decide it.
    pub fn choose(&mut self, situation: &Situation) -> Option<Lane> {
        let (attack, room) = (self.attack(situation), self.leave_room(situation));
        if self.has_played_out
            && situation.rivals.iter().filter(|rival| situation.is_owed_room(rival)).all(Rival::is_heedless)
        {
            (self.lifting_to, self.room) = (None, [0.0; 2]);
            return attack;
        }
        let close = ROOM_LENGTHS * situation.car.context.spec().length;
        let abreast = situation.rivals.first().filter(|rival| rival.gap < close && !rival.actor.is_standing());
        self.abreast_for = abreast.map_or(0.0, |_| self.abreast_for + situation.seconds);
        let has_won = |rival: &&Rival| {
            // A clearly slower car drops back for us. If we did for it too, each would slow the other to a stop.
            let concedes = rival.is_slower_by(situation.car.context.actor()).is_some_and(|by| by > CLEARLY_QUICKER);
            let is_through =
                rival.ahead > 0.0 && !concedes && self.quarry.is_none_or(|quarry| quarry.advantage < CLEARLY_QUICKER);
            self.abreast_for > situation.by_temper(LONGEST_ABREAST)
                && (is_through || situation.is_clearly_quicker(rival))
        };
        let squeezes = |rival: &&Rival| {
            let is_near = rival.ahead > 0.0 && rival.gap < close + situation.braking_for(rival);
            let habits = self.quarry.map_or(Habits::new(situation.car, rival), |quarry| quarry.habits);
            let is_beside = rival.aside.abs() > BESIDE_SHARE * rival.breadth;
            is_near
                && is_beside
                && rival.is_heedless()
                && situation.outlook(situation.stint.shape.lane, rival, &habits) == Outlook::Squeezed
        };
        self.lifting_to = abreast
            .filter(has_won)
            .or(situation.rivals.iter().find(squeezes))
            .map(|rival| (1.0 - LIFT_SHARE) * rival.speed.max(0.0));
        if let (
            Some(Lane::Half(side) | Lane::Parallel(side @ (-1.0 | 1.0))),
            Some(Quarry { attack: Some(attack), .. }),
        ) = (room, &mut self.quarry)
        {
            attack.0 = side;
        }
        room.or(attack).or_else(|| situation.defence())
    }

    fn attack(&mut self, situation: &Situation) -> Option<Lane> {
        let known = self.quarry.take();
        self.has_played_out = false;
        let rival = situation.rivals.iter().find(|rival| situation.is_within_reach(rival))?;
        let (who, now) = ((rival.actor.driver, rival.actor.body_id), situation.advantage_over(rival));
        let mut quarry = known.filter(|known| known.who == who).unwrap_or(Quarry {
            who,
            advantage: 0.3 * now,
            attack: None,
            habits: Habits::new(situation.car, rival),
        });
        quarry.advantage += (now - quarry.advantage) * (situation.seconds / ADVANTAGE_SECONDS).min(1.0);
        if rival.is_heedless() {
            quarry.habits.watch(situation.car, rival, situation.seconds);
            let best = situation.way_past(rival, &quarry);
            self.quarry = Some(Quarry { attack: best.map(|(side, _)| (side, 0.0)), ..quarry });
            self.has_played_out = best.is_some();
            return best.map(|(_, lane)| lane);
        }
        let handicap = if situation.is_on_the_line(rival) { 0.0 } else { LANE_HANDICAP };
        let has_first_call = |other: &Rival| {
            let is_near = other.ahead < 0.0 && other.gap < FIRST_CALL_SECONDS * other.speed;
            is_near && rival.speed > 0.7 * situation.car.speed() && situation.is_clearly_quicker(other)
        };
        let may_attack = quarry.advantage > situation.by_temper(ADVANTAGE_NEEDED) + handicap
            && !situation.rivals.iter().any(has_first_call);
        quarry.attack = match quarry.attack {
            Some((side, seconds)) if seconds < COMMITMENT => Some((side, seconds + situation.seconds)),
            Some(attack) if quarry.advantage > 0.0 && rival.aside.abs() > BESIDE_SHARE * rival.breadth => Some(attack),
            _ if may_attack => Some((situation.side_to_pass(rival), 0.0)),
            _ => None,
        };
        self.quarry = Some(quarry);
        quarry.attack.map(|(side, _)| lane_on(side, rival.cooperates()))
    }
}

/// Half of the track is enough beside a car that keeps to the other half. Anything else gets all the room there is.
fn lane_on(side: f32, is_shared: bool) -> Lane {
    if is_shared { Lane::Half(side) } else { Lane::Parallel(side) }
}
