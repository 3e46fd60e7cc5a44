//! Plays one line out against the other cars' forecasts.

use super::following::Manners;
use super::forecast::{Forecast, MOMENT, MOMENTS};
use super::sketch::{CELLS, Cells, Row, Run};
use super::stint::Whereabouts;

/// Lines are played out against this many cars.
pub(super) const MOST_RIVALS: usize = 9;
/// A line is judged by where it leaves the car this many seconds after the last moment, at its last speed.
const SEQUEL: f32 = 1.0;
/// A player may get further than its forecast by this share of the way, and by the second share of how far it strays
/// across the track once the third many seconds have gone.
const DOUBT: (f32, f32, f32) = (0.005, 0.8, 2.0);
/// The second of those applies in full once it has lost this share of its speed.
const BRAKED: f32 = 0.4;
/// A car is in the queue behind another within this many seconds.
const QUEUE_TIME: f32 = 0.6;
/// A pass is tried after up to this many meetings of the two lines.
const MOST_TRIES: u32 = 4;
/// A player is expected to use this share of its brakes for a car that is in line ahead.
const LIFTING: f32 = 0.8;
/// A tow reaches this many seconds behind a car.
pub(super) const TOW_TIME: f32 = 1.0;

/// One rival, as it bears on one line.
pub(super) struct Encounter<'a> {
    pub forecast: &'a Forecast<'a>,
    pub manners: Manners,
    /// From each cell, the metres to the next in which there is no room for both side by side.
    to_meeting: Row,
    /// And to the end of that stretch.
    to_parting: Row,
    /// In each cell, the metres across the track that are left over side by side.
    spare: Row,
    /// The car keeps able to drop in behind it until it is this many metres from here, and then commits to a pass.
    held_until: f32,
}

impl<'a> Encounter<'a> {
    pub fn new(car: Whereabouts, cells: &Cells, run: &Run, forecast: &'a Forecast<'a>, manners: Manners) -> Self {
        let (Forecast { rival, right, left, .. }, nose) = (forecast, car.context.core.ability.nose);
        let abreast =
            if rival.is_racing { rival.actor.body.half.min() + 0.5 * car.context.spec().width } else { rival.breadth };
        let (mut to_meeting, mut next, mut last_apart) = ([0.0; CELLS], f32::INFINITY, f32::NAN);
        let (mut to_parting, mut spare, mut end) = ([0.0; CELLS], [0.0; CELLS], f32::INFINITY);
        for cell in (0..CELLS).rev() {
            let apart = (right[cell] - run.offsets[cell]).max(run.offsets[cell] - left[cell]);
            // A nose swings wide in a bend, and sticks out where the two lines are at an angle.
            let angle = ((std::mem::replace(&mut last_apart, apart) - apart).abs() / cells.step).min(0.5);
            let swing = 0.5 * cells.bends[cell].abs() * nose * nose
                + if last_apart.is_finite() && angle < 0.5 { angle * 0.5 * rival.lengths } else { 0.0 };
            spare[cell] = apart - abreast - manners.side_room - swing;
            let meets = spare[cell] < 0.0;
            end = cells.step + if meets && next > 0.0 && cell + 1 < CELLS { 0.0 } else { end };
            next = if meets { 0.0 } else { next + cells.step };
            (to_meeting[cell], to_parting[cell]) = (next, end);
        }
        // A racer leaves room for a car that gets alongside, so there is no need to bet on a pass.
        let held_until = if rival.word().is_some() && rival.is_racing && rival.ahead > 0.0 {
            f32::INFINITY
        } else {
            f32::NEG_INFINITY
        };
        Self { forecast, manners, to_meeting, to_parting, spare, held_until }
    }

    /// Whether the car must keep able to drop in behind it now.
    pub fn is_respected(&self) -> bool {
        self.forecast.rival.ahead < self.held_until
    }

    /// The metres that the car in front, which is `ahead`, has to go until the two cannot be side by side.
    #[inline]
    pub fn meets_in(&self, cells: &Cells, ahead: f32) -> f32 {
        let lengths = self.forecast.rival.lengths;
        let cell = cells.at(ahead - 0.5 * lengths);
        cells.ahead(cell) + self.to_meeting[cell] - ahead - 0.5 * lengths - cells.step
    }

    /// That, and the metres until its tail is where they can be again; without end unless the car is to pass there.
    #[inline]
    pub fn meets_and_parts_in(&self, cells: &Cells, ahead: f32) -> (f32, f32) {
        let parting = self.parting(cells, ahead);
        (self.meets_in(cells, ahead), if parting < self.held_until { f32::INFINITY } else { parting - ahead })
    }

    #[inline]
    fn parting(&self, cells: &Cells, ahead: f32) -> f32 {
        let tail = cells.at(ahead - 0.5 * self.forecast.rival.lengths);
        // Each cell of one stretch must give the very same number.
        cells.ahead(tail + (self.to_parting[tail] / cells.step).round().min(CELLS as f32 * 9.0) as usize)
            + 0.5 * self.forecast.rival.lengths
    }

    /// The gap that the car must have when it cuts in at a `moment`.
    fn margin(&self, cells: &Cells, moment: usize) -> f32 {
        let (Forecast { rival, moments, right, left, .. }, manners) = (self.forecast, &self.manners);
        let ((there, speed), seconds) = (moments[moment], moment as f32 * MOMENT);
        if rival.word().is_some() {
            return manners.standoff + manners.delay * speed;
        }
        let straying = (left[cells.at(there)] - right[cells.at(there)]).max(0.0);
        // A pass that goes wrong is easily given up, unless the other is braking too.
        let slowed = ((1.0 - speed / rival.speed.max(moments[moment / 2].1)) / BRAKED).clamp(0.0, 1.0);
        let doubt = DOUBT.0 * speed * seconds + DOUBT.1 * straying * (seconds / DOUBT.2).min(1.0) * slowed;
        manners.standoff + doubt
    }

    /// The least room to spare side by side in the next `metres`.
    pub fn least_spare(&self, cells: &Cells, metres: f32) -> f32 {
        self.spare[cells.at(0.0)..=cells.at(metres.max(0.0))].iter().copied().fold(f32::MAX, f32::min)
    }

    /// The share of the way between two distances on which there is no room for both.
    pub fn shared(&self, cells: &Cells, from: f32, to: f32) -> f32 {
        let row = &self.to_meeting[cells.at(from)..=cells.at(to.max(from))];
        row.iter().filter(|&&metres| metres == 0.0).count() as f32 / row.len() as f32
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Outcome {
    /// Metres along the racing line.
    pub reached: f32,
    /// How many of the cars that are ahead or alongside it ends clear ahead of.
    pub led: u32,
    /// When it would touch a car that will not back out, in seconds.
    pub clash: Option<f32>,
    /// How far along the track the two would then overlap, in metres.
    overlap: f32,
    /// The metres by which it misses its margin, in front of such a car or behind, after being alongside.
    pub shortfall: f32,
    /// From 0 with a car's width to spare beside such a car, to 1 with none.
    pub crowding: f32,
    /// The same for its likeliest place, and up to 2 right on that.
    pub peril: f32,
    /// Such a car runs up behind it.
    pub is_caught: bool,
    /// And when it would then be run into, in seconds.
    pub run_into: Option<f32>,
    /// The metres to where it is first clear ahead of a car that will not back out, with no squeeze on the way; and its speed.
    pub through: Option<(f32, f32)>,
    /// For each encounter in which it is squeezed, the metres to where that one is out of the squeeze.
    squeezes: [Option<f32>; MOST_RIVALS],
}

/// How the car is being driven: the share of its limit speeds, and of its drag that a tow takes away.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub pace: f32,
    pub tow: f32,
}

/// What comes of the line, if the car commits to the first pass of each rival that is clean and respects it until then.
/// `through` is as if it committed at the first chance to get clear.
pub(super) fn play(
    car: Whereabouts,
    cells: &Cells,
    run: &Run,
    effort: Effort,
    encounters: &mut [Encounter],
) -> Outcome {
    let (mut through, mut tries) = (None, 0);
    let mut least_bad: Option<(Outcome, [f32; MOST_RIVALS])> = None;
    loop {
        let outcome = once(car, cells, run, effort, encounters);
        (through, tries) = (through.or(outcome.through), tries + 1);
        if least_bad.is_none_or(|(least, _)| {
            outcome.overlap + outcome.shortfall <= least.overlap + least.shortfall
                && (outcome.clash >= least.clash || outcome.clash.is_none() || outcome.overlap < 0.5 * least.overlap)
        }) {
            least_bad =
                Some((outcome, std::array::from_fn(|index| encounters.get(index).map_or(0.0, |met| met.held_until))));
        }
        let mut is_settled = true;
        for (encounter, squeeze) in encounters.iter_mut().zip(outcome.squeezes) {
            let rival = &encounter.forecast.rival;
            let is_in_play = rival.ahead > 0.0 || rival.word().is_none() && rival.gap < rival.lengths;
            if let Some(until) = squeeze.filter(|_| is_in_play && encounter.held_until < f32::INFINITY) {
                let is_next = until > encounter.held_until && tries < MOST_TRIES;
                (encounter.held_until, is_settled) = (if is_next { until } else { f32::INFINITY }, false);
            }
        }
        if is_settled && let Some((outcome, holds)) = least_bad {
            // Where it is too late to back out, it goes on.
            for (encounter, held_until) in
                encounters.iter_mut().zip(holds).filter(|(met, _)| met.forecast.rival.word().is_none())
            {
                encounter.held_until = held_until;
            }
            return Outcome { through, ..outcome };
        }
    }
}

/// A rival that is in line behind the car, and so must look out for it.
#[derive(Clone, Copy, Default)]
struct Pursuer {
    /// Its speed, while it is there; and the metres that this has cost it.
    speed: Option<f32>,
    lag: f32,
    /// It has been alongside since the lines last met.
    was_alongside: bool,
}

fn once(car: Whereabouts, cells: &Cells, run: &Run, Effort { pace, tow }: Effort, encounters: &[Encounter]) -> Outcome {
    let (model, braking) = (car.context.model(), car.context.core.ability.full_braking);
    let (top, mut outcome) = (pace * car.context.max_speed(), Outcome::default());
    let (mut gone, mut speed, mut pursuers) = (0.0, car.speed(), [Pursuer::default(); MOST_RIVALS]);
    for moment in 0..MOMENTS {
        let stretch = run.stretches[cells.at(gone)];
        let (mut wanted, mut push) =
            (pace * cells.read(&run.speeds, gone + speed * MOMENT / stretch), model.push(speed));
        push = push.min(run.traction(cells, gone, speed / pace));
        for ((encounter, pursuer), squeeze) in encounters.iter().zip(&mut pursuers).zip(&mut outcome.squeezes) {
            let (Forecast { rival, moments, right, left, likely }, manners) = (encounter.forecast, &encounter.manners);
            let (there, their_speed) = (moments[moment].0 - pursuer.lag, moments[moment].1);
            let (ahead, meeting) = ((there - gone) * stretch, encounter.meets_and_parts_in(cells, there.max(gone)));
            let (gap, meets, is_heedless) = (ahead.abs() - rival.lengths, meeting.0 <= 0.0, rival.word().is_none());
            let is_respected = there < encounter.held_until;
            if is_respected && (ahead > 0.0 && pursuer.speed.is_none() || is_heedless && (gap < 0.0 || !meets)) {
                wanted = wanted.min(manners.speed_up_to(ahead - rival.lengths, their_speed, meeting));
                push += if meets && gap < TOW_TIME * speed { tow * model.drag(speed) } else { 0.0 };
            }
            if is_heedless && gap < manners.standoff {
                let spare = cells.read(&encounter.spare, gone) / car.context.spec().width;
                outcome.crowding = outcome.crowding.max((1.0 - spare).min(1.0));
                let apart =
                    (cells.read(likely, gone) - cells.read(&run.offsets, gone)).abs() / car.context.spec().width;
                outcome.peril = outcome.peril.max((2.0 - apart) * (1.0 - moment as f32 / MOMENTS as f32));
            }
            let is_clear = ahead < 0.0 && gap > manners.standoff;
            if is_clear && is_heedless && (rival.ahead > 0.0 || rival.gap < manners.standoff) && squeeze.is_none() {
                outcome.through.get_or_insert((gone, speed));
            }
            let is_squeezed = match pursuer.speed {
                _ if !meets => {
                    (pursuer.speed, pursuer.was_alongside) = (None, pursuer.was_alongside || gap < 0.0);
                    false
                }
                Some(last) if is_heedless => {
                    let (cell, behind) = (cells.at(gone), -ahead - rival.lengths);
                    let [right, left] = [right, left].map(|edge| (edge[cell] - run.offsets[cell]).abs());
                    let is_in_its_way = right.max(left) < car.context.spec().width && behind > 0.0;
                    let keeping_off = speed + (behind - manners.standoff) / (2.0 * MOMENT);
                    let least = if is_in_its_way { last - LIFTING * rival.actor.braking * MOMENT } else { their_speed };
                    let eased = keeping_off.max(least).min(their_speed);
                    (pursuer.speed, pursuer.lag) = (Some(eased), pursuer.lag + (their_speed - eased) * MOMENT);
                    outcome.is_caught |= keeping_off < their_speed && rival.ahead < 0.0;
                    if behind < 0.0 {
                        outcome.run_into.get_or_insert(moment as f32 * MOMENT);
                    }
                    rival.ahead > 0.0 && behind < 0.0
                }
                Some(_) => false,
                None => {
                    let (seconds, margin) = (moment as f32 * MOMENT, encounter.margin(cells, moment));
                    let needed = if ahead > 0.0 { 0.0 } else { margin };
                    if is_heedless && std::mem::take(&mut pursuer.was_alongside) && outcome.shortfall == 0.0 {
                        outcome.shortfall = (margin - gap).max(0.0);
                    }
                    let is_close = gap < needed && (moment > 0 || ahead > 0.0 || gap < 0.0);
                    let is_clash = is_close && is_heedless && gap < manners.standoff;
                    if is_clash && seconds <= *outcome.clash.get_or_insert(seconds) + MOMENT {
                        outcome.overlap = outcome.overlap.max(manners.standoff - gap);
                    }
                    pursuer.speed = (ahead < 0.0 && gap > 0.0).then_some(their_speed);
                    is_close || ahead > 0.0 && !is_respected
                }
            };
            if is_squeezed {
                squeeze.get_or_insert_with(|| encounter.parting(cells, there.max(gone)));
            }
        }
        let next =
            wanted.min(speed + pace * pace * push * MOMENT).min(top.max(speed)).max(speed - braking * MOMENT).max(0.0);
        if moment + 1 < MOMENTS {
            (gone, speed) = (gone + 0.5 * (speed + next) * MOMENT / stretch, next);
        }
    }
    outcome.reached = gone + SEQUEL * speed;
    for ((Encounter { forecast, .. }, pursuer), squeeze) in encounters.iter().zip(pursuers).zip(&mut outcome.squeezes) {
        let (rival, (there, speed)) = (&forecast.rival, forecast.moments[MOMENTS - 1]);
        if gone + pursuer.lag - there > rival.lengths || pursuer.speed.is_some() {
            outcome.led += u32::from(rival.ahead > 0.0 || rival.gap < 0.0);
        } else if rival.ahead > 0.0 {
            squeeze.get_or_insert(f32::INFINITY);
            if rival.is_racing && gone < there - rival.lengths {
                // Every line that ends in the queue behind a car is as good as the next.
                outcome.reached = outcome.reached.min(there - rival.lengths + (SEQUEL - QUEUE_TIME) * speed);
            }
        }
    }
    outcome
}
