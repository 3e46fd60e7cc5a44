//! Where a driver has found less grip than it expected.
//!
//! A slide lowers the grip everywhere for a moment, and marks the place. The grip is then won back within a few seconds
//! of hard cornering, and the marks stay. Only a like slide in a new place, before that is done, says that it rains.

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use super::nerve::Nerve;
use crate::geometry::{Area, Vec3, length, shifts};

/// The share of the grip measured in a slide that is relied on afterwards, and the least that is ever believed.
const CAUTION: f32 = 0.96;
const LEAST_SHARE: f32 = 0.1;
/// The share won back in a second of hard cornering: after a slide in one place, and after slides everywhere.
const REGAINING: (f32, f32) = (0.12, 0.004);
/// Two slides are alike if neither has less than this share of the other's grip.
const ALIKE: f32 = 0.75;
/// A bend has ended after this many seconds of easy driving.
const BEND_GAP: f32 = 1.0;
/// A slide is noticed about this many seconds after it begins.
const NOTICING: f32 = 0.7;
/// A patch reaches this many car lengths from its middle, and one length up and down.
const PATCH_LENGTHS: f32 = 1.5;
/// A slide within this many times that of a patch is in the same place.
const SAME_PLACE: f32 = 4.0;
const MOST_PATCHES: usize = 128;
/// Oil dries: a patch that is crossed cleanly is tried with this share more, and twice that the next time.
const FIRST_WEAR: f32 = 0.015;
/// One that catches the car a second time is trusted with this share of its grip, and tried with only this much more.
const LASTING: (f32, f32) = (0.94, 0.0005);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Patch {
    at: Vec3,
    grip: f32,
    /// What the next clean crossing adds to the grip.
    wear: f32,
    /// The car has cornered hard on it, without a slide, and has not yet left it.
    #[serde(skip)]
    is_held: bool,
}

impl Patch {
    pub fn is_sane(&self) -> bool {
        self.at.iter().all(|part| part.is_finite()) && (LEAST_SHARE..=1.0).contains(&self.grip) && self.wear >= 0.0
    }

    fn covers(&self, at: Vec3, size: f32) -> bool {
        (self.at - at).xy().norm_squared() < (PATCH_LENGTHS * size).powi(2) && (self.at.z - at.z).abs() < size
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Belief {
    /// Nothing is amiss but for the patches.
    Ordinary,
    /// It slid at this share, and has since driven easily for this many seconds without a break, or for longer.
    Local {
        slid_at: f32,
        easy_for: f32,
    },
    Everywhere,
}

/// Where a car is, as far as marking the ground goes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Whereabouts {
    /// On its line if it has one, since that is where it will come again.
    pub at: Vec3,
    /// The way that it has come in the last second.
    pub came: Vec3,
    /// Its length, in metres.
    pub size: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct Slippery {
    /// The share of the expected grip that is believed in, wherever there is no patch with less.
    share: f32,
    belief: Belief,
    nerve: Nerve,
    /// The seconds since the last slide, and whether that began where no place was marked.
    since_slide: f32,
    is_new_place: bool,
    patches: ThinVec<Patch>,
    /// Counts changes to the patches.
    changes: u32,
}

impl Default for Slippery {
    fn default() -> Self {
        Self {
            share: 1.0,
            belief: Belief::Ordinary,
            nerve: Nerve::new(REGAINING),
            since_slide: f32::INFINITY,
            is_new_place: true,
            patches: ThinVec::new(),
            changes: 0,
        }
    }
}

impl Slippery {
    /// As it was saved.
    pub fn with(share: f32, is_everywhere: bool, patches: Vec<Patch>) -> Self {
        let mut restored = Self { share: share.clamp(LEAST_SHARE, 1.0), patches: patches.into(), ..Self::default() };
        if restored.share < 1.0 && is_everywhere {
            restored.belief = Belief::Everywhere;
            restored.nerve.shake();
        } else if restored.share < 1.0 {
            restored.belief = Belief::Local { slid_at: restored.share, easy_for: f32::INFINITY };
        }
        restored
    }

    pub fn is_everywhere(&self) -> bool {
        self.belief == Belief::Everywhere
    }

    pub fn clear(&mut self) {
        *self = Self { changes: self.changes.wrapping_add(1), ..Self::default() };
    }

    #[inline]
    pub fn share(&self) -> f32 {
        self.share
    }

    #[inline]
    pub fn patches(&self) -> &[Patch] {
        &self.patches
    }

    pub fn changes(&self) -> u32 {
        self.changes
    }

    /// Whether it has nothing to remember or win back.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.belief == Belief::Ordinary && self.patches.is_empty()
    }

    pub fn has_patch_in(&self, area: Area, size: f32) -> bool {
        let area = area.grown(PATCH_LENGTHS * size);
        self.patches.iter().any(|patch| area.overlaps(&Area::around([patch.at.xy()])))
    }

    /// The share that is believed in at a place, for a car of length `size`.
    pub fn share_at(&self, at: Vec3, size: f32) -> f32 {
        self.patches
            .iter()
            .filter(|patch| patch.covers(at, size))
            .fold(self.share, |least, patch| least.min(patch.grip))
    }

    /// The tyres are sliding at this share of the expected grip. `weight` is that of one tick in an average.
    pub fn slide(&mut self, measured: f32, car: Whereabouts, weight: f32) {
        let (measured, believed) = ((CAUTION * measured).max(LEAST_SHARE), self.share_at(car.at, car.size));
        // A car that is simply going too fast slides at the grip that was expected.
        if measured >= believed.min(CAUTION * CAUTION) {
            return;
        }
        if std::mem::take(&mut self.since_slide) > BEND_GAP {
            // In the rain, only a mark that had slowed the car makes a place known.
            let is_near = self.patches.iter().any(|patch| patch.covers(car.at, SAME_PLACE * car.size));
            self.is_new_place = !is_near || self.belief == Belief::Everywhere && believed >= self.share;
        }
        let is_alike = |other: f32| measured.min(other) > ALIKE * measured.max(other);
        self.belief = match self.belief {
            Belief::Local { slid_at, easy_for } if self.is_new_place && easy_for > BEND_GAP && is_alike(slid_at) => {
                Belief::Everywhere
            }
            Belief::Everywhere if is_alike(believed) || !self.is_new_place => Belief::Everywhere,
            _ => Belief::Local { slid_at: measured, easy_for: 0.0 },
        };
        let grip = believed + (measured - believed) * weight;
        match self.belief {
            // A place that is known to be bad says nothing of the rest.
            Belief::Everywhere if !self.is_new_place => {}
            Belief::Everywhere => {
                self.share = grip;
                self.nerve.shake();
            }
            _ => (self.share, self.nerve) = (grip, Nerve::new(REGAINING)),
        }
        let marks = (NOTICING * length(car.came.xy()) / car.size).ceil().min(MOST_PATCHES as f32);
        for mark in 0..=marks as usize {
            self.mark(car.at - car.came * (NOTICING * mark as f32 / marks.max(1.0)), car.size, grip);
        }
    }

    /// The tyres are holding at this share of the expected grip.
    pub fn hold(&mut self, got: f32, car: Whereabouts, weight: f32, step: f32) {
        self.patches.iter_mut().filter(|patch| patch.covers(car.at, car.size)).for_each(|patch| patch.is_held = true);
        // In the rain, holding on where it goes slower still says nothing of the rest.
        let is_sheltered = self.belief == Belief::Everywhere && self.share_at(car.at, car.size) < self.share;
        if self.belief == Belief::Ordinary || is_sheltered {
            return;
        }
        // Cornering harder than was believed possible is proof; holding on is a reason to try a little more.
        self.share = (self.share + self.nerve.growth(step) + (CAUTION * got - self.share).max(0.0) * weight).min(1.0);
        match &mut self.belief {
            _ if self.share == 1.0 => {
                *self = Self { patches: std::mem::take(&mut self.patches), changes: self.changes, ..Self::default() }
            }
            Belief::Local { easy_for, .. } if *easy_for <= BEND_GAP => {
                *easy_for = 0.0;
                self.mark(car.at, car.size, self.share);
            }
            _ => {}
        }
    }

    /// Lets a tick pass, in which little may have been asked of the tyres.
    pub fn pass(&mut self, is_easy: bool, car: Whereabouts, step: f32) {
        self.since_slide += step;
        if let (true, Belief::Local { easy_for, .. }) = (is_easy, &mut self.belief) {
            *easy_for += step;
        }
        if matches!(self.belief, Belief::Local { .. }) {
            return self.patches.iter_mut().for_each(|patch| patch.is_held = false);
        }
        for patch in self.patches.iter_mut().filter(|patch| patch.is_held && !patch.covers(car.at, car.size)) {
            (patch.grip, patch.wear, patch.is_held) = (patch.grip + patch.wear, 2.0 * patch.wear, false);
            self.changes += 1;
        }
        self.patches.retain(|patch| patch.grip < 1.0);
    }

    fn mark(&mut self, at: Vec3, size: f32, grip: f32) {
        let (caution, wear) = if self.is_new_place { (1.0, FIRST_WEAR) } else { LASTING };
        let fresh = Patch { at, grip: (caution * grip).max(LEAST_SHARE), wear, is_held: false };
        match self.patches.iter_mut().find(|patch| patch.covers(at, size / PATCH_LENGTHS)) {
            Some(patch) if patch.grip <= grip => return,
            Some(patch) => *patch = Patch { at: patch.at, ..fresh },
            None => {
                self.patches.drain(..(self.patches.len() + 1).saturating_sub(MOST_PATCHES));
                self.patches.push(fresh);
            }
        }
        self.changes += 1;
    }
}

shifts!(Patch: ; plan at);
shifts!(Slippery: patches);
