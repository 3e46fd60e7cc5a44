//! Chooses among whole lines through the next corners, by where each would leave the car against its rivals.

use super::duel::Duel;
use super::following::{Leader, Manners};
use super::forecast::{Forecast, MOMENT, MOMENTS};
use super::habits::Habits;
use super::play::{Effort, Encounter, MOST_RIVALS, TOW_TIME, play};
use super::rivals::Rival;
use super::sketch::{CELLS, Cells, Run, Sketch};
use super::spots::Placed;
use super::stint::{LANE_CHANGE_STRETCHES, Stint, Whereabouts};
use crate::context::Nearness;
use crate::control::Pace;
use crate::racing::{Contact, Lane};
use crate::traffic::{DriverId, Who};

const LANES: [Lane; 6] =
    [Lane::Racing, Lane::Half(1.0), Lane::Half(-1.0), Lane::Parallel(1.0), Lane::Parallel(-1.0), Lane::Parallel(0.0)];
/// A player leaves no half of the track free, so it is also tried with lanes that go these shares of the way to one,
/// and with gentler moves into each lane.
const SLIGHT: [f32; 4] = [0.8, -0.8, 0.6, -0.6];
/// A car behind counts if it is within this many seconds of arriving, or the second many of us, up to so many cars.
const NOTICE_BEHIND: (f32, f32) = (6.0, 0.8);
const MOST_BEHIND: usize = 3;
/// The habits of a car that is out of sight are kept for this many seconds.
const HABITS_KEPT: f64 = 30.0;

// What things are worth, in seconds. Each pair is for no aggression and for the most.
const PLACE: (f32, f32) = (0.3, 0.9);
const RACING_LINE: f32 = 0.06;
const CHANGE: f32 = 0.04;
/// A second move within this many seconds of the last costs the second figure.
const WEAVING: (f32, f32) = (2.0, 0.5);
const ATTACKING_LANE: f32 = 1.5;
const INSIDE: f32 = 0.15;
const ROOM: f32 = 4.0;
const DEFENCE: f32 = 0.6;
const BEING_CAUGHT: (f32, f32) = (1.5, -0.6);
const CROWDING: f32 = 0.3;
const RUN_INTO: f32 = 5.0;
const SHORTFALL: f32 = 5.0;
const PERIL: f32 = 2.0;
const CLASH: f32 = 100.0;

/// Room is left for the next this many seconds.
const ROOM_TIME: f32 = 5.0;
/// No move may take from a car alongside the room that it has in this many.
const SQUEEZE_TIME: f32 = 1.5;
/// A new line may ask a car to lose this many m/s at once, for a sedan.
const MOST_STRAIN: f32 = 1.0;
/// A sketch is trusted to this share of a speed.
const SKETCH_SLACK: f32 = 0.015;
/// From this aggression, it covers the inside from a car within this many seconds, before a corner this much slower.
const DEFENDING_AGGRESSION: f32 = 0.7;
const DEFENDING_SECONDS: f32 = 0.7;
const BRAKING_ZONE_SHARE: f32 = 0.75;
const CORNER_SECONDS: f32 = 6.0;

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

/// One line, played out.
struct Trial<'a> {
    sketch: Sketch,
    encounters: Vec<Encounter<'a>>,
    /// In seconds.
    worth: f32,
    /// How near it passes a player, from 0 to 1; without end if it would touch one.
    crowding: f32,
}

/// All that lines are tried against.
struct Field<'a> {
    situation: &'a Situation<'a>,
    cells: &'a Cells,
    forecasts: &'a [Forecast<'a>],
    effort: Effort,
    duel: Duel,
    defence: Option<f32>,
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

    /// The pace that keeps it behind the cars that it must, in this tick, and where those are.
    pub fn follow(&mut self, car: Whereabouts) -> (Pace, Nearness) {
        let paces = self.leaders.iter_mut().map(|leader| leader.follow(car));
        paces.fold((Pace::FREE, Nearness::Ahead), |least, next| {
            (if next.0.speed < least.0.speed { next.0 } else { least.0 }, least.1.max(next.1))
        })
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
                self.leaders.push(Leader::new(car, rival, encounter.manners, (meets_in, parts_in), &known));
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

impl<'a> Field<'a> {
    /// The other lines that the car can take up, and that take from no car its room to drop back.
    fn alternatives(&self, stint: &Stint, present: &Trial) -> impl Iterator<Item = Trial<'a>> {
        let (&Situation { car, spots, wish, .. }, cells) = (self.situation, self.cells);
        let (needed, reach) = (stint.speed_needed(car), cells.ahead(CELLS - 1));
        // A sketch errs much as the present line's does.
        let trust = (cells.read(&present.sketch.run.speeds, 0.0) / stint.place.station.speed.max(needed)).min(1.0)
            - SKETCH_SLACK;
        let is_possible = move |sketch: &Sketch| cells.read(&sketch.run.speeds, 0.0) >= trust * needed;
        let first =
            self.forecasts.iter().map(|forecast| &forecast.rival).find(|rival| rival.ahead > -2.0 * rival.lengths);
        let has_player = first.is_some_and(|rival| rival.word().is_none() && rival.is_racing);
        let slight = SLIGHT.map(Lane::Half).into_iter().filter(move |_| has_player);
        let lanes =
            LANES.into_iter().chain(slight).chain(wish.map(|(lane, _)| lane).filter(|lane| !LANES.contains(lane)));
        let changes = lanes
            .filter(move |&lane| lane != stint.shape.lane || stint.shape.bulges_at(car.station(0.0)))
            .flat_map(move |lane| {
                let ways = LANE_CHANGE_STRETCHES
                    .into_iter()
                    .map(move |stretch| Sketch::new(car, cells, stint.shape_into(car, lane, stretch)));
                ways.filter(is_possible).take(if has_player { usize::MAX } else { 1 })
            });
        let bulges = spots
            .iter()
            .filter(move |_| !stint.shape.bulges_at(car.axle_station()))
            .flat_map(move |spot| spot.bulges(car, stint, reach));
        let bulges =
            bulges.map(move |bulge| Sketch::new(car, cells, (stint.shape.with_bulge(bulge), 2.0 * bulge.span)));
        let is_beside_player = self.situation.contact != Contact::Barging
            && self
                .forecasts
                .iter()
                .any(|Forecast { rival, .. }| rival.word().is_none() && rival.is_racing && rival.gap < 0.0);
        let is_fair = move |trial: &Trial| {
            let mut pairs = trial.encounters.iter().zip(&present.encounters);
            !(is_beside_player && trial.crowding > present.crowding)
                && pairs.all(|(new, old)| {
                    let spare = |met: &Encounter| met.least_spare(cells, SQUEEZE_TIME * car.speed());
                    let is_alongside = new.forecast.rival.gap < 0.0 && new.forecast.rival.word().is_some();
                    let squeezes =
                        is_alongside && spare(new) < spare(old).min(0.0) && self.situation.contact != Contact::Barging;
                    !squeezes
                        && self.strain(new, &trial.sketch.run)
                            <= self
                                .strain(old, &present.sketch.run)
                                .max(MOST_STRAIN * car.context.core.ability.speed_scale)
                })
        };
        changes.chain(bulges.filter(is_possible)).map(|sketch| self.try_out(sketch, None)).filter(is_fair)
    }

    /// The m/s that whichever of the two is behind would have to lose at once.
    fn strain(&self, encounter: &Encounter, run: &Run) -> f32 {
        let (rival, speed) = (&encounter.forecast.rival, self.situation.car.speed());
        let (meets_in, parts_in) = encounter.meets_and_parts_in(self.cells, rival.ahead.max(0.0));
        if self.situation.contact == Contact::Barging && rival.gap < 0.0
            || rival.ahead > 0.0 && !encounter.is_respected() && meets_in > 0.0
        {
            0.0
        } else if rival.ahead > 0.0 {
            speed - encounter.manners.speed_up_to(rival.gap, rival.actor.speed, (meets_in, parts_in))
        } else {
            let until = self.cells.at(meets_in.min(ROOM_TIME * speed));
            let slowest = run.speeds[self.cells.at(0.0).min(until)..=until].iter().copied().fold(speed, f32::min);
            rival.speed - encounter.manners.returned(rival, slowest).speed_behind(rival.gap, speed, meets_in)
        }
    }

    /// `leaders` are given for the line that the car is on: those that it was keeping behind.
    fn try_out(&self, sketch: Sketch, leaders: Option<&[Leader]>) -> Trial<'a> {
        let Self { situation, cells, duel, .. } = *self;
        let (car, lane, run) = (situation.car, sketch.shape.lane, &sketch.run);
        let play_out = |run: &Run| {
            let meet = |forecast: &'a Forecast| {
                let rival = &forecast.rival;
                let manners = Manners::new(car, rival, situation.contact).expecting(forecast);
                let is_committed = leaders.is_some_and(|leaders| {
                    rival.gap < 0.0 && rival.word().is_some() || !leaders.iter().any(|leader| leader.is(rival))
                });
                Encounter::new(car, cells, run, forecast, if is_committed { manners.committed() } else { manners })
            };
            let mut encounters: Vec<_> = self.forecasts.iter().map(meet).collect();
            (play(car, cells, run, self.effort, &mut encounters), encounters)
        };
        let (mut outcome, mut encounters) = play_out(run);
        // It cannot count on leaving a lane that it is still moving into.
        let moving = 0.5 * sketch.span * car.racing.line().spacing();
        let is_far_enough = |&(ahead, _): &(f32, f32)| lane != Lane::Racing && ahead > moving;
        if let Some(through) = outcome.through.filter(is_far_enough) {
            let (rejoined, met) = play_out(&sketch.rejoining(car, cells, through));
            if (rejoined.clash.is_none(), rejoined.led, rejoined.reached)
                > (outcome.clash.is_none(), outcome.led, outcome.reached)
            {
                (outcome, encounters) = (rejoined, met);
            }
        }
        let (reach, is_rough) = (cells.ahead(CELLS - 1), situation.contact == Contact::Barging);
        let mut worth =
            outcome.reached * MOMENTS as f32 * MOMENT / reach + situation.by_temper(PLACE) * outcome.led as f32;
        worth -= outcome.clash.filter(|_| !is_rough).map_or(0.0, |seconds| CLASH / (1.0 + seconds));
        worth -= outcome.run_into.filter(|_| !is_rough).map_or(0.0, |seconds| RUN_INTO / (1.0 + seconds));
        worth -= if is_rough {
            0.0
        } else {
            CROWDING * outcome.crowding + SHORTFALL * outcome.shortfall / car.context.spec().length
        };
        // Where no line is sure to miss a player, the best is the furthest from its likeliest place.
        worth -= if outcome.clash.or(outcome.run_into).is_some() && !is_rough { PERIL * outcome.peril } else { 0.0 };
        worth -= if outcome.is_caught { situation.by_temper(BEING_CAUGHT).max(0.0) } else { 0.0 };
        worth += situation.spots.iter().map(|spot| spot.worth_to(car, cells, run, reach)).sum::<f32>();
        worth += situation.wish.filter(|wish| wish.0 == lane).map_or(0.0, |wish| wish.1);
        worth += match lane {
            Lane::Racing if duel.attacks.is_none() => RACING_LINE,
            Lane::Half(side) if duel.attacks.is_some() => {
                ATTACKING_LANE + if side == car.inside(CORNER_SECONDS * car.speed()) { INSIDE } else { 0.0 }
            }
            Lane::Half(side) if self.defence == Some(side) => DEFENCE,
            _ => 0.0,
        };
        for encounter in &encounters {
            let rival = &encounter.forecast.rival;
            let is = |id: Option<DriverId>| id.is_some() && id == rival.actor.driver;
            let is_alongside = rival.is_racing && rival.gap < 0.0 && !is_rough;
            let weight = match rival.word() {
                Some(_) if is(duel.gives_way_to) && !is_rough || is_alongside => ROOM,
                Some(word) if is(duel.attacks) && word.gives_way_to.is_some() => 0.5 * ROOM,
                _ => continue,
            };
            let from = rival.ahead.max(0.0);
            worth -=
                weight * encounter.shared(cells, from, from + ROOM_TIME * car.speed() + 2.0 * rival.lengths).sqrt();
        }
        Trial { sketch, encounters, worth, crowding: outcome.clash.map_or(outcome.crowding, |_| f32::INFINITY) }
    }
}
