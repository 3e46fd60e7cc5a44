//! Plays one line out against the other cars' forecasts.

use super::following::Manners;
use super::forecast::{Forecast, MOMENT, MOMENTS};
use super::sketch::{CELLS, Cells, Row, Run};
use super::stint::Whereabouts;

/// A line is judged by where it leaves the car this many seconds after the last moment, at its last speed.
const SEQUEL: f32 = 1.0;
/// A tow reaches this many seconds behind a car.
pub(super) const TOW_TIME: f32 = 1.0;

/// One rival, as it bears on one line.
pub(super) struct Encounter<'a> {
    pub forecast: &'a Forecast<'a>,
    pub manners: Manners,
    /// From each cell, the metres to the next in which there is no room for both side by side.
    to_meeting: Row,
    /// It is not passed cleanly, so the car keeps able to drop in behind.
    pub is_respected: bool,
}

impl<'a> Encounter<'a> {
    pub fn new(car: Whereabouts, cells: &Cells, run: &Run, forecast: &'a Forecast<'a>, manners: Manners) -> Self {
        let (Forecast { rival, right, left, .. }, nose) = (forecast, car.context.core.ability.nose);
        let abreast =
            if rival.is_racing { rival.actor.body.half.min() + 0.5 * car.context.spec().width } else { rival.breadth };
        let (mut to_meeting, mut next, mut last_apart) = ([0.0; CELLS], f32::INFINITY, f32::NAN);
        for cell in (0..CELLS).rev() {
            let apart = (right[cell] - run.offsets[cell]).max(run.offsets[cell] - left[cell]);
            // A nose swings wide in a bend, and sticks out where the two lines are at an angle.
            let angle = ((std::mem::replace(&mut last_apart, apart) - apart).abs() / cells.step).min(0.5);
            let swing = 0.5 * cells.bends[cell].abs() * nose * nose
                + if last_apart.is_finite() && angle < 0.5 { angle * 0.5 * rival.lengths } else { 0.0 };
            next = if apart < abreast + manners.side_room + swing { 0.0 } else { next + cells.step };
            to_meeting[cell] = next;
        }
        Self { forecast, manners, to_meeting, is_respected: false }
    }

    /// The metres that the car in front, which is `ahead`, has to go until the two cannot be side by side.
    #[inline]
    pub fn meets_in(&self, cells: &Cells, ahead: f32) -> f32 {
        let lengths = self.forecast.rival.lengths;
        let cell = cells.at(ahead - 0.5 * lengths);
        cells.ahead(cell) + self.to_meeting[cell] - ahead - 0.5 * lengths - cells.step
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
    /// How many cars it ends clear ahead of.
    pub led: u32,
    /// When it would touch a car that will not back out, in seconds.
    pub clash: Option<f32>,
    /// Such a car runs up behind it.
    pub is_caught: bool,
    /// The encounters in which it is squeezed, and that it does not end clear ahead of: one bit for each.
    squeezed: u32,
    unpassed: u32,
}

/// How the car is being driven: the share of its limit speeds, and of its drag that a tow takes away.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub pace: f32,
    pub tow: f32,
}

/// What comes of the line, if the car commits to every pass that is clean and respects the rest.
pub(super) fn play(
    car: Whereabouts,
    cells: &Cells,
    run: &Run,
    effort: Effort,
    encounters: &mut [Encounter],
) -> Outcome {
    loop {
        let outcome = once(car, cells, run, effort, encounters);
        let mut is_settled = true;
        for (index, encounter) in encounters.iter_mut().enumerate().filter(|(_, encounter)| !encounter.is_respected) {
            let rival = &encounter.forecast.rival;
            let is_in_play = rival.ahead > 0.0 || rival.word().is_none() && rival.gap < encounter.manners.standoff;
            let fails = (outcome.squeezed | if rival.ahead > 0.0 { outcome.unpassed } else { 0 }) >> index & 1 == 1;
            encounter.is_respected = is_in_play && fails;
            is_settled &= !encounter.is_respected;
        }
        if is_settled {
            return outcome;
        }
    }
}

fn once(car: Whereabouts, cells: &Cells, run: &Run, Effort { pace, tow }: Effort, encounters: &[Encounter]) -> Outcome {
    let (model, braking) = (car.context.model(), car.context.core.ability.full_braking);
    let (top, mut outcome) = (pace * car.context.max_speed(), Outcome::default());
    let (mut gone, mut speed) = (0.0, car.speed());
    // Those that are in line behind it, and so must look out for it.
    let mut in_line = 0;
    for moment in 0..MOMENTS {
        let stretch = run.stretches[cells.at(gone)];
        let (mut wanted, mut push) =
            (pace * cells.read(&run.speeds, gone + speed * MOMENT / stretch), model.push(speed));
        for (index, encounter) in encounters.iter().enumerate() {
            let (Forecast { rival, moments, .. }, manners, bit) = (encounter.forecast, &encounter.manners, 1 << index);
            let (there, their_speed) = moments[moment];
            let (ahead, meets_in) = ((there - gone) * stretch, encounter.meets_in(cells, there.max(gone)));
            let (gap, meets) = (ahead.abs() - rival.lengths, meets_in <= 0.0);
            let is_heedless = rival.word().is_none();
            if ahead > 0.0 && (meets || encounter.is_respected) && in_line & bit == 0
                || encounter.is_respected && is_heedless && gap < 0.0
            {
                wanted = wanted.min(manners.speed_behind(ahead - rival.lengths, their_speed, meets_in));
                push += if meets && gap < TOW_TIME * speed { tow * model.drag(speed) } else { 0.0 };
            }
            if in_line & bit != 0 {
                outcome.is_caught |= is_heedless && meets && gap < manners.standoff;
                outcome.squeezed |=
                    u32::from(is_heedless && meets && gap < manners.standoff && rival.ahead > 0.0) << index;
                in_line &= if meets { u32::MAX } else { !bit };
            } else if meets {
                let needed = if ahead > 0.0 { 0.0 } else { manners.standoff + manners.delay * their_speed };
                if gap < needed && (moment > 0 || ahead > 0.0 || gap < 0.0) {
                    outcome.squeezed |= bit;
                    outcome.clash =
                        outcome.clash.or((is_heedless && gap < manners.standoff).then_some(moment as f32 * MOMENT));
                }
                in_line |= if ahead < 0.0 && gap > 0.0 { bit } else { 0 };
            }
        }
        let next =
            wanted.min(speed + pace * pace * push * MOMENT).min(top.max(speed)).max(speed - braking * MOMENT).max(0.0);
        if moment + 1 < MOMENTS {
            (gone, speed) = (gone + 0.5 * (speed + next) * MOMENT / stretch, next);
        }
    }
    for (index, Encounter { forecast, .. }) in encounters.iter().enumerate() {
        let is_led = gone - forecast.moments[MOMENTS - 1].0 > forecast.rival.lengths || in_line >> index & 1 == 1;
        outcome.led += u32::from(is_led);
        outcome.unpassed |= u32::from(!is_led) << index;
    }
    Outcome { reached: gone + SEQUEL * speed, ..outcome }
}
