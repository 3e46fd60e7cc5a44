//! An elastic band for the rear axle: pulled short, stiff against bending, and pushed off the walls by the footprint.
//!
//! Each round measures the gaps, then moves every knot sideways by Gauss-Newton steps. Costs are in metres of length.

use super::Trip;
use super::banded::Banded;
use super::contacts::{self, Contact, Stance};
use super::corridor::Corridor;
use super::trip::Agility;
use crate::geometry::{Maths, Pose, Vec2, left_of, length};
use crate::plan::spend;

/// Between knots, in car lengths.
const KNOT_SPACING: f32 = 0.3;
/// A line that leaves room for others has far to move, so if it is this many lengths long, its knots are this far apart
/// for at most this many rounds.
const ROUGH: (f32, f32, u32) = (10.0, 0.75, 6);
/// The gaps that a sedan likes and that it needs, in metres, and the cost for each square metre short of them.
const LIKED_GAP: (f32, f32) = (1.1, 8.0);
const NEEDED_GAP: (f32, f32) = (0.45, 300.0);
/// The cost for each square metre short of the room that it leaves for its company.
const BERTH_COST: f32 = 0.15;
/// The gap that it keeps from costly ground, and its cost.
const VERGE_GAP: (f32, f32) = (0.4, 12.0);
/// The share of the lock that it plans on, and the cost of going past that by the whole lock.
const LOCK_SHARE: f32 = 0.8;
const OVERSTEER_COST: f32 = 4000.0;
/// The widest that corners are made for the sake of speed, in turning radii.
const WIDEST_CORNER: f32 = 4.0;
/// The furthest that a knot moves in one round, in knot spacings.
const LONGEST_SHIFT: f32 = 0.9;
/// It has settled when no knot moves by more than this share of the spacing, or after this many rounds by this share of
/// its gap to the walls.
const SETTLED: (f32, u32, f32) = (0.04, 3, 0.15);
/// A rough line is refined once no knot moves by this share of the spacing.
const ROUGHLY_SETTLED: f32 = 0.2;
const MOST_ROUNDS: u32 = 24;
/// Steps in a round, each with the gaps that the one before found too small.
const MOST_STEPS: u32 = 5;
/// Holds back long, shallow moves, which the gaps as measured say nothing about.
const DAMPING: f32 = 0.02;

/// A point of the band.
#[derive(Clone, Copy, Debug)]
pub(super) struct Knot {
    pub pose: Pose,
    pub curvature: f32,
    /// The place along the corridor that it stands for.
    pub along: f32,
}

/// A quantity that costs `weight` for each square unit that it is below zero.
#[derive(Clone, Copy, Debug)]
struct Bound {
    knot: u32,
    value: f32,
    slopes: [f32; 3],
    weight: f32,
    binds: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Band {
    pub knots: Vec<Knot>,
    pub spacing: f32,
    /// The facings that the ends are held to.
    ends: [Option<Vec2>; 2],
    /// The car stops this far short of the last knot.
    pub overhang: f32,
    bounds: Vec<Bound>,
    /// The terms that always count, and then those with the bounds that bind.
    smoothness: Banded,
    system: Banded,
    shifts: Vec<f32>,
    /// From each knot's footprint to the nearest wall.
    gaps: Vec<f32>,
    /// Between knots, in car lengths.
    grain: f32,
    /// Knots measured and steps taken in this round.
    measured: usize,
    steps: u32,
    rounds: u32,
}

impl Band {
    pub fn new(trip: &Trip, corridor: &Corridor, ends: [Option<Vec2>; 2], overhang: f32) -> Self {
        let is_rough = trip.berths != [0.0; 2]
            && corridor.length() > ROUGH.0 * trip.spec.length
            && trip.sight() > ROUGH.1 * trip.spec.length;
        let grain = if is_rough { ROUGH.1 } else { KNOT_SPACING };
        let count = (corridor.length() / (grain * trip.spec.length)).ceil().max(4.0);
        let knot = |index: usize| {
            let along = corridor.length() * index as f32 / count;
            Knot { pose: Pose { at: corridor.at(along).xy(), facing: Vec2::x() }, curvature: 0.0, along }
        };
        let mut band = Self {
            knots: (0..=count as usize).map(knot).collect(),
            spacing: corridor.length() / count,
            ends,
            overhang,
            bounds: Vec::new(),
            smoothness: Banded::default(),
            system: Banded::default(),
            shifts: Vec::new(),
            gaps: Vec::new(),
            grain,
            measured: 0,
            steps: 0,
            rounds: 0,
        };
        band.orient();
        band
    }

    pub fn length(&self) -> f32 {
        self.spacing * (self.knots.len() - 1) as f32
    }

    /// Works while the budget lasts, and tells whether it has settled.
    pub fn relax(&mut self, trip: &Trip, corridor: &Corridor, budget: &mut u32) -> bool {
        let agility = trip.agility();
        while self.rounds < MOST_ROUNDS {
            if *budget == 0 {
                return false;
            }
            if self.measured < self.knots.len() {
                self.measure(&agility, corridor, budget);
            } else if self.step(budget) {
                let is_settled = self.is_settled(trip);
                let is_done = is_settled && self.grain == KNOT_SPACING;
                if is_settled || self.rounds + 1 >= ROUGH.2 {
                    self.grain = KNOT_SPACING;
                }
                self.shift(trip, budget);
                self.rounds = if is_done { MOST_ROUNDS } else { self.rounds + 1 };
                (self.measured, self.steps) = (0, 0);
            }
        }
        true
    }

    /// Whether the shifts that have just been found are small.
    fn is_settled(&self, trip: &Trip) -> bool {
        let least = self.spacing * if self.grain == KNOT_SPACING { SETTLED.0 } else { ROUGHLY_SETTLED };
        let share = if self.rounds >= SETTLED.1 { SETTLED.2 } else { 0.0 };
        let is_small =
            |(shift, gap): (&f32, &f32)| shift.is_nan() || shift.abs() < least.max(share * gap.min(trip.sight()));
        self.shifts.iter().zip(&self.gaps).all(is_small)
    }

    /// Adds the terms of the next knot.
    fn measure(&mut self, agility: &Agility, corridor: &Corridor, budget: &mut u32) {
        let trip = agility.trip;
        let (spec, index, last, h) = (&trip.spec, self.measured, self.knots.len() - 1, self.spacing);
        if index == 0 {
            self.bounds.clear();
            self.gaps.clear();
            self.gaps.resize(last + 1, 0.0);
            self.smoothness.reset(last + 1, DAMPING / spec.scale().powi(2));
        }
        self.measured += 1;
        spend(budget, 1);
        let Knot { pose, curvature, along } = self.knots[index];
        let (done, left) = (index as f32 * h, (last - index) as f32 * h);
        if index < last {
            // A chord grows with its slant, and shrinks as its ends move to the inside of a bend.
            let chord = self.knots[index + 1].pose.at - pose.at;
            self.smoothness.add(index, 0.5 / (h * h), 0.0, [0.0, -1.0, 1.0]);
            self.smoothness.pull(index, if index > 0 { curvature * length(chord) / h } else { 0.0 });
        }
        let is_end = index == 0 || index == last;
        if is_end && self.ends[usize::from(index > 0)].is_none() {
            return;
        }
        let bend = match index {
            0 => [0.0, 0.0, 2.0],
            _ if is_end => [2.0, 0.0, 0.0],
            _ => [1.0, -2.0, 1.0],
        }
        .map(|slope| slope / (h * h));
        let (radius, share) = (spec.turning_radius(), if is_end { 0.5 } else { 1.0 });
        // Left to itself, a corner takes a radius near the root of its stiffness.
        let stiffness = agility.radius_for_speed(done, left).clamp(1.3 * radius, WIDEST_CORNER * radius).powi(2);
        self.smoothness.add(index, share * stiffness, curvature, bend);
        let mut bound = |value: f32, slopes: [f32; 3], weight: f32| {
            self.bounds.push(Bound { knot: index as u32, value, slopes, weight, binds: value < 0.0 });
        };
        // A raw corner is far past the lock, and at full weight would be eased by going through the walls.
        let firmness = (0.01 * 4.0_f32.powi(self.rounds as i32)).min(1.0);
        let (most, side) = (LOCK_SHARE * agility.most_curvature(done), 1.0_f32.copysign(curvature));
        let weight = firmness * OVERSTEER_COST * radius * radius;
        if curvature.abs() > 0.25 * most || most * radius < 0.5 {
            bound(most - curvature.abs(), bend.map(|slope| -side * slope), weight);
        }
        if let Some((rightmost, leftmost)) = agility.swing(done) {
            bound(curvature - rightmost.min(most), bend, weight);
            bound(leftmost.max(-most) - curvature, bend.map(|slope| -slope), weight);
        }
        if is_end || left < self.overhang {
            return;
        }
        let nose = ((spec.axle_to_nose() / h).round() as usize + index).min(last);
        let line_ahead = pose.local(self.knots[nose].pose.at).y;
        let (stance, section) =
            (Stance { pose, curvature, stride: h.min(left - self.overhang), line_ahead }, corridor.section(along));
        let size = spec.scale().sqrt();
        let mut keep = |contact: Contact, (gap, cost): (f32, f32)| {
            if contact.gap < gap * size + LONGEST_SHIFT * h {
                let turn = contact.by_turn / (2.0 * h);
                bound(contact.gap - gap * size, [-turn, contact.by_shift, turn], cost / (size * size));
            }
        };
        let berths = trip.berths;
        // The ends are where they are, whatever the lane.
        let freedom = (done.min(left) / (6.0 * spec.length)).min(1.0);
        let contacts = contacts::of_walls(spec, &stance, section, budget);
        self.gaps[index] = contacts.iter().fold(f32::MAX, |least, contact| contact.gap.min(least));
        for (contact, berth) in
            contacts.into_iter().zip(berths.iter().cycle()).filter(|(contact, _)| contact.gap < f32::MAX)
        {
            if *berth > 0.0 {
                keep(contact, (LIKED_GAP.0 + freedom * berth / size, BERTH_COST));
            }
            keep(contact, LIKED_GAP);
            keep(contact, NEEDED_GAP);
        }
        keep(contacts::of_verges(spec, &pose, section, budget), VERGE_GAP);
    }

    /// Solves for the shifts with the bounds that bind, and tells whether those are still the ones.
    fn step(&mut self, budget: &mut u32) -> bool {
        self.system.clone_from(&self.smoothness);
        for bound in self.bounds.iter().filter(|bound| bound.binds) {
            self.system.add(bound.knot as usize, bound.weight, bound.value, bound.slopes);
        }
        self.shifts.resize(self.knots.len(), 0.0);
        self.system.solve(&mut self.shifts);
        spend(budget, (self.knots.len() / 4 + self.bounds.len() / 10) as u32 + 1);
        self.steps += 1;
        let mut changed = false;
        for bound in &mut self.bounds {
            let shift = |i: usize| self.shifts.get((bound.knot as usize + i).wrapping_sub(1)).copied().unwrap_or(0.0);
            let value = bound.value + (0..3).map(|i| bound.slopes[i] * shift(i)).sum::<f32>();
            // Letting go of bounds only at first keeps the steps from going round in circles.
            let binds = value < 0.0 || bound.binds && self.steps > 2;
            changed |= binds != std::mem::replace(&mut bound.binds, binds);
        }
        !changed || self.steps == MOST_STEPS
    }

    /// Moves the knots and spaces them evenly again.
    fn shift(&mut self, trip: &Trip, budget: &mut u32) {
        /// A move that is too long is scaled down together with this many knots on each side, so as to leave no kink.
        const FADE: f32 = 24.0;
        let longest = LONGEST_SHIFT * self.spacing;
        let mut excess: Vec<f32> = self.shifts.iter().map(|shift| (shift.abs() / longest).max(1.0)).collect();
        for i in (1..excess.len()).chain((0..excess.len() - 1).rev()) {
            let beside = excess[i.saturating_sub(1)].max(excess[(i + 1).min(excess.len() - 1)]);
            excess[i] = excess[i].max(beside * (1.0 - 1.0 / FADE));
        }
        for ((knot, shift), excess) in self.knots.iter_mut().zip(&self.shifts).zip(excess) {
            if shift.is_finite() {
                knot.pose.at += left_of(knot.pose.facing) * (shift / excess);
            }
        }
        self.orient();
        let chords: Vec<f32> = self.knots.windows(2).map(|pair| length(pair[1].pose.at - pair[0].pose.at)).collect();
        let total: f32 = chords.iter().sum();
        let count = (total / (self.grain * trip.spec.length)).ceil().max(4.0);
        let count = if (count - chords.len() as f32).abs() < 0.15 * count { chords.len() } else { count as usize };
        self.spacing = total / count as f32;
        let (mut chord, mut passed, mut even) = (0, 0.0, Vec::with_capacity(count + 1));
        for index in 0..count {
            let wanted = index as f32 * self.spacing;
            while chord + 1 < chords.len() && passed + chords[chord] < wanted {
                (passed, chord) = (passed + chords[chord], chord + 1);
            }
            even.push(self.between(chord, ((wanted - passed) / chords[chord].max(f32::EPSILON)).min(1.0)));
        }
        even.extend(self.knots.last());
        self.knots = even;
        self.orient();
        spend(budget, count as u32);
    }

    /// The curve a `share` of the way from a knot to the next.
    pub fn between(&self, index: usize, share: f32) -> Knot {
        let (a, b) = (&self.knots[index], &self.knots[index + 1]);
        let (chord, rest) = (b.pose.at - a.pose.at, 1.0 - share);
        let (out, back) = (a.pose.facing * length(chord) - chord, b.pose.facing * length(chord) - chord);
        let at = a.pose.at + chord * share + (out * rest - back * share) * (share * rest);
        Knot {
            pose: Pose { at, facing: a.pose.towards(&b.pose, share).facing },
            curvature: a.curvature * rest + b.curvature * share,
            along: a.along * rest + b.along * share,
        }
    }

    /// Works out each knot's facing and curvature from its neighbours.
    fn orient(&mut self) {
        let last = self.knots.len() - 1;
        let chord = |knots: &[Knot], i: usize| {
            let span = knots[i + 1].pose.at - knots[i].pose.at;
            let size = length(span).max(f32::EPSILON);
            (span / size, size)
        };
        let angle = |a: Vec2, b: Vec2| match (a.perp(&b), a.dot(&b)) {
            (sin, cos) if cos > 0.95 => sin * (1.0 + sin * sin / 6.0),
            (sin, cos) => sin.arctangent2(cos),
        };
        let mut before = (self.ends[0].unwrap_or(chord(&self.knots, 0).0), 0.0);
        for index in 0..=last {
            let after = if index < last { chord(&self.knots, index) } else { (self.ends[1].unwrap_or(before.0), 0.0) };
            let knot = &mut self.knots[index];
            knot.curvature = 2.0 * angle(before.0, after.0) / (before.1 + after.1);
            knot.pose.facing = (before.0 * after.1 + after.0 * before.1).try_normalize(0.0).unwrap_or(after.0);
            before = after;
        }
    }
}
