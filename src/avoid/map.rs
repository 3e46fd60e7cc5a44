//! The context map: interest and danger over a fan of candidates, open to modules of the user's.

use super::verdict::Verdict;
use crate::context::Context;
use crate::control::Swerve;
use crate::geometry::{Point, Up, Vec2, Vector};
use crate::traffic::Trajectory;

/// Danger that masks counts this many times over, which is more than any interest is worth.
const MASK: f32 = 100.0;

/// Scores the directions that a driver might take. Add one with
/// [`Driver::add_context_module`](crate::Driver::add_context_module).
///
/// Modules run in the order added, after the built-in avoidance. Whatever they choose, the car still brakes for
/// what the built-in avoidance found on that way.
pub trait ContextModule: Send + Sync {
    /// Writes interest, danger and speed caps to the map's candidates.
    fn score(&self, context: &Context, map: &mut ContextMap);

    /// Whether it may want another way even when the intended one is safe. If no module does, the intended way is
    /// scored alone first, and the rest only when it has danger.
    fn adds_interest(&self) -> bool {
        false
    }
}

impl std::fmt::Debug for dyn ContextModule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("ContextModule")
    }
}

/// One way that the car could go: an offset from its line, or a bearing where it has no line.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub(super) swerve: Option<Swerve>,
    pub(super) way: Trajectory,
    pub(super) verdict: Verdict,
    pub(super) up: Up,
    pub(super) direction: Vec2,
    pub(super) angle: f32,
    pub(super) interest: f32,
    pub(super) danger: f32,
    pub(super) speed_cap: f32,
}

impl Candidate {
    /// Not `Default`, which would let a module put a way without a single step into a map.
    pub(super) fn blank() -> Self {
        let (way, verdict, up, direction) = Default::default();
        Self { swerve: None, way, verdict, up, direction, angle: 0.0, interest: 0.0, danger: 0.0, speed_cap: 0.0 }
    }

    /// The level unit vector that it heads along.
    pub fn direction(&self) -> Vector {
        self.up.world(self.direction.push(0.0))
    }

    /// The angle from the intended direction to this one, in radians; positive to the left.
    pub fn angle(&self) -> f32 {
        self.angle
    }

    /// Where the car would be if nothing slowed it: seconds from now, and the ground under its centre.
    pub fn positions(&self) -> impl Iterator<Item = (f32, Point)> {
        self.way.steps.iter().map(|step| (step.time, self.up.point(step.pose.at, step.height)))
    }

    /// How much the driver wants it; 1 for the intended direction, before modules add to it.
    pub fn interest(&self) -> f32 {
        self.interest
    }

    /// From 0 for a clear way. At 1 or more it is masked: taken only if all are, and then with the brakes on.
    pub fn danger(&self) -> f32 {
        self.danger
    }

    /// The most speed on it that modules allow, in m/s.
    pub fn speed_cap(&self) -> f32 {
        self.speed_cap
    }

    /// Adds to the interest.
    pub fn add_interest(&mut self, interest: f32) {
        self.interest += if interest.is_finite() { interest } else { 0.0 };
    }

    /// Raises the danger to at least this.
    pub fn raise_danger(&mut self, danger: f32) {
        self.danger = self.danger.max(danger.min(f32::MAX));
    }

    /// Lowers the speed cap to at most this many m/s.
    pub fn cap_speed(&mut self, speed: f32) {
        self.speed_cap = self.speed_cap.min(speed).max(0.0);
    }

    pub(super) fn shift(&self) -> f32 {
        self.swerve.map_or(0.0, |swerve| swerve.shift)
    }

    /// The least danger that takes more than this much from a candidate's worth.
    pub(super) fn danger_worth(worth: f32) -> f32 {
        worth.min(super::verdict::MASKED).max(worth / MASK).next_up()
    }

    /// Danger masks, and interest chooses.
    pub(super) fn worth(&self) -> f32 {
        self.interest - self.danger * if self.danger >= super::verdict::MASKED { MASK } else { 1.0 }
    }
}

/// The candidates of one decision, from right to left.
#[derive(Clone, Debug)]
pub struct ContextMap {
    /// Those past `count` are spare buffers.
    pub(super) slots: Vec<Candidate>,
    pub(super) count: usize,
    pub(super) chosen: usize,
}

impl ContextMap {
    pub(super) const EMPTY: Self = Self { slots: Vec::new(), count: 0, chosen: 0 };

    /// The candidates.
    pub fn candidates(&self) -> &[Candidate] {
        &self.slots[..self.count]
    }

    /// The candidates, to score.
    pub fn candidates_mut(&mut self) -> impl ExactSizeIterator<Item = &mut Candidate> + DoubleEndedIterator {
        self.slots[..self.count].iter_mut()
    }

    /// The index of the one that the driver took; 0 while they are being scored.
    pub fn chosen(&self) -> usize {
        self.chosen
    }

    pub(super) fn clear(&mut self) {
        (self.count, self.chosen) = (0, 0);
    }

    pub(super) fn next_slot(&mut self) -> &mut Candidate {
        self.count += 1;
        self.slots.resize_with(self.slots.len().max(self.count), Candidate::blank);
        &mut self.slots[self.count - 1]
    }
}
