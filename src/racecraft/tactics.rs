//! Chooses among whole lines through the next corners, by where each would leave the car against its rivals.

use super::duel::Duel;
use super::following::{Leader, Manners};
use super::forecast::{Forecast, MOMENT, MOMENTS};
use super::habits::Habits;
use super::play::{Effort, MOST_RIVALS, TOW_TIME};
use super::rivals::Rival;
use super::sketch::{Cells, Sketch};
use super::spots::Placed;
use super::stint::{Stint, Whereabouts};
use super::trial::{CORNER_SECONDS, Field, ROOM_TIME, Trial};
use crate::context::Nearness;
use crate::control::Pace;
use crate::racing::{Contact, Lane};
use crate::traffic::{DriverId, Obstruction, Who};

/// A car behind counts if it is within this many seconds of arriving, or the second many of us, up to so many cars.
const NOTICE_BEHIND: (f32, f32) = (6.0, 0.8);
const MOST_BEHIND: usize = 3;
/// The habits of a car that is out of sight are kept for this many seconds.
const HABITS_KEPT: f64 = 30.0;
/// The seconds that a new line must gain.
const CHANGE: f32 = 0.04;
/// A second move within this many seconds of the last costs the second many more.
const WEAVING: (f32, f32) = (2.0, 0.5);
/// From this aggression, it covers the inside from a car within this many seconds, before a corner this much slower.
const DEFENDING_AGGRESSION: f32 = 0.7;
const DEFENDING_SECONDS: f32 = 0.7;
const BRAKING_ZONE_SHARE: f32 = 0.75;

/// What a choice is made from.
pub(crate) struct Situation<'a> {
    pub car: Whereabouts<'a>,
    pub rivals: &'a [Rival<'a>],
    pub spots: &'a [Placed],
    pub aggression: f32,
    pub contact: Contact,
    pub slipstream: f32,
    /// Ours alone, and the laps that we have done.
    pub lap_time: f32,
    pub laps: f64,
    /// A lane that it has reasons of its own to be in, and the seconds that those are worth.
    pub wish: Option<(Lane, f32)>,
    pub may_change: bool,
    /// Since the last choice.
    pub seconds: f32,
}

impl Situation<'_> {
    pub(super) fn by_temper(&self, (calm, fierce): (f32, f32)) -> f32 {
        calm + (fierce - calm) * self.aggression
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tactics {
    duel: Duel,
    habits: Vec<(Who, Habits)>,
    leaders: Vec<Leader>,
    /// Those that it keeps clear of.
    pub pack: Vec<Who>,
    pub is_in_tow: bool,
    since_change: f32,
    /// The side that it has made its one move to.
    defended: Option<f32>,
}

impl Tactics {
    /// Forgets all that is in terms of the line that it was on.
    pub fn change_track(&mut self) {
        *self = Self { habits: std::mem::take(&mut self.habits), ..Self::default() };
    }

    /// The car that it is attacking, and the one that it is leaving room to pass.
    pub fn duel(&self) -> (Option<DriverId>, Option<DriverId>) {
        (self.duel.attacks, self.duel.gives_way_to)
    }

    /// The share of its pace that it is giving up to a car that has beaten it.
    pub fn lift(&self) -> f32 {
        self.duel.lift
    }

    /// The pace that keeps it behind the cars that it must, in this tick, where those are, and which sets the pace.
    pub fn follow(&mut self, car: Whereabouts) -> (Pace, Nearness, Option<Obstruction>) {
        let paces = self.leaders.iter_mut().map(|leader| (leader.follow(car), leader.obstruction()));
        paces.fold((Pace::FREE, Nearness::Ahead, None), |least, ((pace, nearness), by)| {
            let (pace, by) = if pace.speed < least.0.speed { (pace, Some(by)) } else { (least.0, least.2) };
            (pace, least.1.max(nearness), by)
        })
    }

    pub fn follows(&self) -> bool {
        !self.leaders.is_empty()
    }

    /// The least speed that its line or the cars that it follows will bring it to, within its braking distance.
    pub fn floor(&self, car: Whereabouts, stint: &Stint) -> f32 {
        self.leaders.iter().map(Leader::floor).fold(stint.slowest(car), f32::min)
    }

    /// Puts the best line into `stint`.
    pub fn choose(&mut self, situation: &Situation, stint: &mut Stint) {
        let Situation { car, rivals, .. } = *situation;
        self.since_change += situation.seconds;
        self.watch(situation);
        let bears = |rival: &&Rival| {
            rival.ahead > 0.0
                || rival.gap < NOTICE_BEHIND.1 * rival.speed + rival.lengths
                || rival.meets_in(car.speed()) < NOTICE_BEHIND.0
        };
        let mut behind = 0;
        let has_turn = |rival: &&Rival| {
            behind += usize::from(rival.ahead < 0.0 && rival.gap > 0.0);
            rival.ahead > 0.0 || rival.gap <= 0.0 || behind <= MOST_BEHIND
        };
        let near: Vec<Rival> = rivals.iter().filter(bears).filter(has_turn).take(MOST_RIVALS).copied().collect();
        let horizon = MOMENTS as f32 * MOMENT;
        self.pack.clear();
        self.pack.extend(rivals.iter().filter(|rival| rival.is_racing).map(|rival| rival.actor.who()));
        if near.is_empty() && situation.spots.iter().all(|spot| spot.ahead(car, horizon * car.speed()).is_none()) {
            (self.duel, self.defended, self.is_in_tow) = Default::default();
            self.leaders.clear();
            let lane = situation.wish.map_or(Lane::Racing, |(lane, _)| lane);
            if lane != stint.shape.lane && situation.may_change {
                stint.change_lane(car, lane);
            }
            return;
        }

        let cells = &Cells::new(car, horizon);
        let habits =
            |rival: &Rival| self.habits.iter().find(|(who, _)| *who == rival.actor.who()).map(|(_, habits)| habits);
        let forecasts: &Vec<_> = &near.iter().map(|rival| Forecast::new(car, cells, *rival, habits(rival))).collect();
        let effort = Effort { pace: stint.pace * stint.effort(car), tow: situation.slipstream };
        let field =
            Field { situation, cells, forecasts, effort, duel: self.duel, defence: self.defence(situation, stint) };
        let mut present = field.try_out(Sketch::new(car, cells, (stint.shape, 0.0)), Some(&self.leaders));
        if situation.may_change {
            let cost = CHANGE + if self.since_change < WEAVING.0 { WEAVING.1 } else { 0.0 };
            let mut better: Vec<Trial> =
                field.alternatives(stint, &present).filter(|trial| trial.worth > present.worth + cost).collect();
            better.sort_by(|a, b| b.worth.total_cmp(&a.worth));
            let taken =
                better.into_iter().take(2).find(|trial| stint.take(car, (trial.sketch.shape, trial.sketch.span)));
            if let Some(trial) = taken {
                (present, self.since_change) = (trial, 0.0);
            }
        }
        self.duel.review(situation, |id| {
            let theirs = present.encounters.iter().find(|encounter| encounter.forecast.rival.actor.driver == Some(id));
            theirs.is_some_and(|theirs| {
                theirs.shared(cells, 0.4 * ROOM_TIME * car.speed(), ROOM_TIME * car.speed()) == 0.0
            })
        });
        self.note_leaders(&field, &present);
    }

    fn watch(&mut self, &Situation { car, rivals, .. }: &Situation) {
        self.habits.retain(|(_, habits)| habits.last_seen() > car.context.time() - HABITS_KEPT);
        for rival in rivals.iter().filter(|rival| rival.word().is_none() && rival.is_racing) {
            let index = self.habits.iter().position(|(who, _)| *who == rival.actor.who()).unwrap_or_else(|| {
                self.habits.push((rival.actor.who(), Habits::default()));
                self.habits.len() - 1
            });
            self.habits[index].1.watch(car, rival);
        }
    }

    /// The side to cover, if a car is close behind before a braking zone. It stays the same until that has gone.
    fn defence(&mut self, situation: &Situation, stint: &Stint) -> Option<f32> {
        let speed = situation.car.speed();
        let threatens = |rival: &Rival| {
            let is_quicker = rival
                .word()
                .is_none_or(|word| word.lap_time < situation.lap_time && (word.laps - situation.laps) < 0.5);
            rival.ahead < 0.0
                && (0.0..DEFENDING_SECONDS * speed).contains(&rival.gap)
                && rival.speed > 0.9 * speed
                && is_quicker
        };
        let slowest = (1..=5).map(|seconds| stint.speed_at(seconds as f32 * speed)).fold(speed, f32::min);
        let is_worth_it = situation.aggression >= DEFENDING_AGGRESSION && slowest < BRAKING_ZONE_SHARE * speed;
        let side = self.defended.unwrap_or_else(|| situation.car.inside(CORNER_SECONDS * speed));
        self.defended = (is_worth_it && situation.rivals.iter().any(threatens)).then_some(side);
        self.defended
    }

    fn note_leaders(&mut self, Field { situation, cells, .. }: &Field, trial: &Trial) {
        let (known, car) = (std::mem::take(&mut self.leaders), situation.car);
        self.is_in_tow = false;
        // One that has just stopped racing is kept behind until avoidance has had time to see it.
        let is_ours =
            |rival: &Rival| rival.is_racing || known.iter().any(|leader| leader.is(rival) && leader.is_racing);
        for encounter in trial.encounters.iter().filter(|encounter| is_ours(&encounter.forecast.rival)) {
            let rival = &encounter.forecast.rival;
            let (meets_in, parts_in) = encounter.meets_and_parts_in(cells, rival.ahead.max(0.0));
            let is_ahead = rival.ahead > 0.0 && meets_in <= 0.0;
            self.is_in_tow |= is_ahead && rival.gap < TOW_TIME * car.speed();
            let is_beside = (rival.offset - car.odometer.place.offset).abs() > 0.5 * rival.breadth;
            let barges = situation.contact == Contact::Barging && is_beside && rival.gap < rival.lengths;
            if meets_in.is_finite() && (encounter.is_respected() || is_ahead) && !barges {
                let manners =
                    encounter.manners.allowing_for_bends(car, (cells, &trial.sketch.run), encounter.forecast, meets_in);
                self.leaders.push(Leader::new(car, rival, manners, (meets_in, parts_in), &known));
            }
        }
        // Of cars too many to play against, it keeps behind the next few whatever their lines.
        let furthest = trial.encounters.get(MOST_RIVALS - 1).map_or(f32::INFINITY, |met| met.forecast.rival.gap);
        let further =
            situation.rivals.iter().filter(|rival| rival.is_racing && rival.ahead > 0.0 && rival.gap > furthest);
        self.leaders.extend(further.take(MOST_RIVALS).map(|rival| {
            Leader::new(car, rival, Manners::new(car, rival, situation.contact), (0.0, f32::INFINITY), &known)
        }));
    }
}
