//! Which things can touch which.

use serde::{Deserialize, Serialize};

/// The layers that something is on, and those that it collides with, one bit for each. Two things touch if each is on
/// a layer of the other's filter. Rapier's `InteractionGroups` convert into them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Groups {
    /// Memberships and filter, for two tests.
    collision: [u32; 2],
    solver: [u32; 2],
    /// For each test: one filter is enough, if the other side says so too.
    either: [bool; 2],
}

#[inline]
fn passes([memberships, filter]: [u32; 2], other: [u32; 2], either: bool) -> bool {
    let (theirs, ours) = (memberships & other[1] != 0, other[0] & filter != 0);
    if either { theirs || ours } else { theirs && ours }
}

impl Groups {
    /// On every layer, and colliding with all.
    pub const ALL: Self = Self::new(u32::MAX, u32::MAX);

    /// On the layers of `memberships`, and colliding with those of `filter`.
    pub const fn new(memberships: u32, filter: u32) -> Self {
        Self { collision: [memberships, filter], solver: [u32::MAX; 2], either: [false; 2] }
    }

    /// With the layers of `solver` as a second test that a pair must pass, as Rapier's solver groups are.
    pub const fn with_solver(self, solver: Self) -> Self {
        Self { solver: solver.collision, either: [self.either[0], solver.either[0]], ..self }
    }

    /// Whether the two touch.
    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        passes(self.collision, other.collision, self.either[0] && other.either[0])
            && passes(self.solver, other.solver, self.either[1] && other.either[1])
    }

    /// Groups that meet at least all that either does: those of a body with two colliders.
    #[inline]
    pub fn joined(self, other: Self) -> Self {
        Self {
            collision: [0, 1].map(|index| self.collision[index] | other.collision[index]),
            solver: [0, 1].map(|index| self.solver[index] | other.solver[index]),
            either: [0, 1].map(|index| self.either[index] || other.either[index]),
        }
    }

    #[cfg(feature = "rapier")]
    #[inline]
    pub(crate) fn by_either_filter(self, either: bool) -> Self {
        Self { either: [either, self.either[1]], ..self }
    }
}

impl Default for Groups {
    fn default() -> Self {
        Self::ALL
    }
}
