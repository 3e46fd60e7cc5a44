//! Evens out a line: its spacing, its noise, and bends too tight for the car.

use super::rounding::{Knot, turn};
use crate::geometry::Maths;

/// Curvature noise that is left after smoothing, in 1/m for a sedan.
const QUIET_CURVATURE: f64 = 0.0008;
/// The most passes spent on opening tight bends. It bounds how far a hairpin that cannot be opened shrinks.
const OPENING_PASSES: usize = 120;
/// A tight bend is opened together with this many knots on either side.
const OPENING_REACH: isize = 3;
/// And that changes nothing more than this many knots from it.
const OPENING_ROOM: isize = 48;

/// Evenly spaced knots. A loop's run once round, and `lap` is what one round adds to a knot.
pub(super) struct Chain {
    pub knots: Vec<Knot>,
    pub spacing: f64,
    lap: Option<Knot>,
}

impl Chain {
    pub fn new(knots: &[Knot], lap: Option<Knot>, spacing: f64) -> Self {
        let closing = lap.map(|lap| knots[0] + lap);
        let sides = || knots.iter().zip(knots[1..].iter().chain(&closing));
        let total: f64 = sides().map(|(a, b)| (b - a).xy().norm()).sum();
        let spans = ((total / spacing).ceil() as usize).max(4);
        let spacing = total / spans as f64;
        let (mut even, mut reached) = (Vec::with_capacity(spans + 1), 0.0);
        for (a, b) in sides() {
            let side = (b - a).xy().norm();
            while even.len() < spans && even.len() as f64 * spacing < reached + side {
                even.push(a.lerp(b, (even.len() as f64 * spacing - reached) / side));
            }
            reached += side;
        }
        even.resize(spans + usize::from(lap.is_none()), knots[knots.len() - 1]);
        Self { knots: even, spacing, lap }
    }

    /// Any knot, with an open chain continued by turning it about its ends, which keeps them in place.
    #[inline]
    pub fn get(&self, index: isize) -> Knot {
        let count = self.knots.len() as isize;
        let inside = |index: isize| self.knots[index.clamp(0, count - 1) as usize];
        match self.lap {
            _ if (0..count).contains(&index) => inside(index),
            Some(lap) => inside(index.rem_euclid(count)) + lap * index.div_euclid(count) as f64,
            None if index < 0 => 2.0 * inside(0) - inside(-index),
            None => 2.0 * inside(count - 1) - inside(2 * (count - 1) - index),
        }
    }

    pub fn curvature(&self, index: isize) -> f64 {
        turn(&self.get(index - 1), &self.get(index), &self.get(index + 1)) / self.spacing
    }

    fn blurred(&self, width: f64) -> Self {
        let width = width.min(self.spacing * self.knots.len() as f64 / 16.0).max(f64::MIN_POSITIVE);
        let reach = (3.5 * width / self.spacing) as isize;
        let weights: Vec<f64> =
            (-reach..=reach).map(|i| (-0.5 * (i as f64 * self.spacing / width).powi(2)).exponential()).collect();
        let total: f64 = weights.iter().sum();
        let padded = Vec::from_iter((-reach..self.knots.len() as isize + reach).map(|index| self.get(index)));
        let blur = |near: &[Knot]| near.iter().zip(&weights).map(|(knot, weight)| knot * *weight).sum::<Knot>() / total;
        Self { knots: padded.windows(weights.len()).map(blur).collect(), ..*self }
    }

    /// Smooths over about `width` metres. A blur alone pulls bends inwards, so that pull is measured with a
    /// second blur and given back.
    pub fn smoothed(&self, width: f64) -> Self {
        let once = self.blurred(width);
        let twice = once.blurred(width);
        let restore = |((once, twice), given): ((&Knot, &Knot), &Knot)| {
            Knot::new(2.0 * once.x - twice.x, 2.0 * once.y - twice.y, once.z, given.w)
        };
        Self::new(
            &once.knots.iter().zip(&twice.knots).zip(&self.knots).map(restore).collect::<Vec<_>>(),
            self.lap,
            self.spacing,
        )
    }

    /// Pulls the line taut wherever it bends by more than `most` per metre.
    pub fn opened(self, most: f64) -> Self {
        let (count, mut stretches) = (self.knots.len() as isize, Vec::<(isize, isize)>::new());
        for tight in (0..count).filter(|&index| self.curvature(index).abs() > most) {
            let from =
                stretches.pop_if(|last| last.1 >= tight - OPENING_ROOM).map_or(tight - OPENING_ROOM, |last| last.0);
            stretches.push((from, tight + OPENING_ROOM));
        }
        let Some((first, last)) = stretches.first().zip(stretches.last()) else { return self };
        if last.1 - first.0 >= count && stretches.len() == 1 || self.lap.is_some() && (first.0 < 0 || last.1 > count) {
            return self.pulled_taut(most);
        }
        let (mut knots, mut done) = (Vec::with_capacity(self.knots.len()), 0);
        for (from, to) in stretches.into_iter().map(|(from, to)| (from.max(0) as usize, to.min(count) as usize)) {
            knots.extend_from_slice(&self.knots[done..from]);
            knots.extend(Self { knots: self.knots[from..to].to_vec(), lap: None, ..self }.pulled_taut(most).knots);
            done = to;
        }
        knots.extend_from_slice(&self.knots[done..]);
        Self::new(&knots, self.lap, self.spacing)
    }

    /// The same, working on all of it in every pass.
    fn pulled_taut(mut self, most: f64) -> Self {
        for _ in 0..OPENING_PASSES {
            let count = self.knots.len() as isize;
            let mut pull = vec![0.0; self.knots.len()];
            for tight in (0..count).filter(|&index| self.curvature(index).abs() > most) {
                for index in tight - OPENING_REACH..=tight + OPENING_REACH {
                    let slot = if self.lap.is_some() { index.rem_euclid(count) } else { index.clamp(0, count - 1) };
                    let strength = 0.6 * (1.0 - (index - tight).abs() as f64 / (OPENING_REACH + 1) as f64);
                    pull[slot as usize] = f64::max(pull[slot as usize], strength);
                }
            }
            if pull.iter().all(|&pull| pull == 0.0) || self.spacing * count as f64 * most < 1.0 {
                break;
            }
            let taut = |(index, &pull): (isize, &f64)| {
                self.get(index).lerp(&(0.5 * (self.get(index - 1) + self.get(index + 1))), pull)
            };
            let knots: Vec<Knot> = (0..).zip(&pull).map(taut).collect();
            // Just over the old spacing, or rounding would add a knot on each pass.
            self = Self::new(&knots, self.lap, self.spacing * (1.0 + 0.5 / count as f64));
        }
        self
    }
}

/// The width in metres that smooths the jitter out of a recording, for a car `scale` times a sedan's size.
/// It is zero for waypoints that are too far apart to be a recording.
pub(super) fn width_for_noise(knots: &[Knot], scale: f64) -> f64 {
    /// Median over standard deviation, for the size of a fourth difference of Gaussian noise.
    const MEDIAN_TO_DEVIATION: f64 = 0.6745 * 8.367;
    /// In metres, for a sedan.
    const WIDEST_SPACING: f64 = 4.0;
    const WIDEST_SMOOTHING: f64 = 6.0;
    const FEWEST_SAMPLES: usize = 16;
    let median = |mut values: Vec<f64>| {
        let middle = values.len() / 2;
        *values.select_nth_unstable_by(middle, f64::total_cmp).1
    };
    if knots.len() < FEWEST_SAMPLES {
        return 0.0;
    }
    let spacing = median(knots.windows(2).map(|pair| (pair[1] - pair[0]).xy().norm()).collect());
    let sideways = |k: &[Knot]| {
        let wobble = (k[0] - 4.0 * k[1] + 6.0 * k[2] - 4.0 * k[3] + k[4]).xy();
        (k[4] - k[0]).xy().try_normalize(0.0).map_or(0.0, |along| along.perp(&wobble).abs())
    };
    let noise = median(knots.windows(5).map(sideways).collect()) / MEDIAN_TO_DEVIATION;
    if spacing > WIDEST_SPACING * scale {
        return 0.0;
    }
    // A Gaussian of width w leaves curvature noise of about noise * sqrt(spacing) / w^2.5.
    (noise * spacing.sqrt() * scale / QUIET_CURVATURE).raised_to(0.4).min(WIDEST_SMOOTHING * scale)
}
