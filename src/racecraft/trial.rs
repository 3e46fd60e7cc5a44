//! The lines that a racer might take, and what each is worth.

use super::duel::Duel;
use super::following::{Leader, Manners};
use super::forecast::{Forecast, MOMENT, MOMENTS};
use super::play::{Effort, Encounter, play};
use super::sketch::{CELLS, Cells, Run, Sketch};
use super::stint::{LANE_CHANGE_STRETCHES, Stint};
use super::tactics::Situation;
use crate::racing::{Contact, Lane};
use crate::traffic::DriverId;

const LANES: [Lane; 6] =
    [Lane::Racing, Lane::Half(1.0), Lane::Half(-1.0), Lane::Parallel(1.0), Lane::Parallel(-1.0), Lane::Parallel(0.0)];
/// A player leaves no half of the track free, so it is also tried with lanes that go these shares of the way to one,
/// and with gentler moves into each lane.
const SLIGHT: [f32; 4] = [0.8, -0.8, 0.6, -0.6];

// What things are worth, in seconds. Each pair is for no aggression and for the most.
const PLACE: (f32, f32) = (0.3, 0.9);
const RACING_LINE: f32 = 0.06;
const ATTACKING_LANE: f32 = 1.5;
const INSIDE: f32 = 0.15;
const ROOM: f32 = 4.0;
const DEFENCE: f32 = 0.6;
const BEING_CAUGHT: (f32, f32) = (1.5, -0.6);
// Against a player: passing close, being run into, each length short of a margin, and touching.
const CROWDING: f32 = 0.3;
const RUN_INTO: f32 = 5.0;
const SHORTFALL: f32 = 5.0;
const PERIL: f32 = 2.0;
const CLASH: f32 = 100.0;

/// Room is left for the next this many seconds.
pub(super) const ROOM_TIME: f32 = 5.0;
/// No move may take from a car alongside the room that it has in this many.
const SQUEEZE_TIME: f32 = 1.5;
/// A new line may ask a car to lose this many m/s at once, for a sedan.
const MOST_STRAIN: f32 = 1.0;
/// A sketch is trusted to this share of a speed.
const SKETCH_SLACK: f32 = 0.015;
/// The inside is that of the bends within this many seconds.
pub(super) const CORNER_SECONDS: f32 = 6.0;

/// One line, played out.
pub(super) struct Trial<'a> {
    pub sketch: Sketch,
    pub encounters: Vec<Encounter<'a>>,
    /// In seconds.
    pub worth: f32,
    /// How near it passes a player, from 0 to 1; without end if it would touch one.
    crowding: f32,
}

/// All that lines are tried against.
pub(super) struct Field<'a> {
    pub situation: &'a Situation<'a>,
    pub cells: &'a Cells,
    pub forecasts: &'a [Forecast<'a>],
    pub effort: Effort,
    pub duel: Duel,
    pub defence: Option<f32>,
}

impl<'a> Field<'a> {
    /// The other lines that the car can take up, and that take from no car its room to drop back.
    pub fn alternatives(&self, stint: &Stint, present: &Trial) -> impl Iterator<Item = Trial<'a>> {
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
    pub fn try_out(&self, sketch: Sketch, leaders: Option<&[Leader]>) -> Trial<'a> {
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
        if !is_rough {
            worth -= outcome.clash.map_or(0.0, |seconds| CLASH / (1.0 + seconds));
            worth -= outcome.run_into.map_or(0.0, |seconds| RUN_INTO / (1.0 + seconds));
            worth -= CROWDING * outcome.crowding + SHORTFALL * outcome.shortfall / car.context.spec().length;
            // Where no line is sure to miss a player, the best is the furthest from its likeliest place.
            worth -= outcome.clash.or(outcome.run_into).map_or(0.0, |_| PERIL * outcome.peril);
        }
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
