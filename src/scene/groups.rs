//! Which things can touch which.

use serde::{Deserialize, Serialize};

/// The layers that something is on, and those that it collides with, one bit for each. Two things touch if each is on
/// a layer of the other's filter. Rapier's `InteractionGroups` convert into them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Groups {
    collision: Test,
    solver: Test,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Test {
    memberships: u32,
    filter: u32,
    /// One filter is enough, if the other side says so too.
    either: bool,
}

impl Test {
    #[inline]
    fn passes(&self, other: &Self) -> bool {
        let (theirs, ours) = (self.memberships & other.filter != 0, other.memberships & self.filter != 0);
        if self.either && other.either { theirs || ours } else { theirs && ours }
    }
}

impl Groups {
    /// On every layer, and colliding with all.
    pub const ALL: Self = Self::new(u32::MAX, u32::MAX);

    /// On the layers of `memberships`, and colliding with those of `filter`.
    pub const fn new(memberships: u32, filter: u32) -> Self {
        let all = Test { memberships: u32::MAX, filter: u32::MAX, either: false };
        Self { collision: Test { memberships, filter, either: false }, solver: all }
    }

    /// With the layers of `solver` as a second test that a pair must pass, as Rapier's solver groups are.
    pub const fn with_solver(self, solver: Self) -> Self {
        Self { solver: solver.collision, ..self }
    }

    /// Whether the two touch.
    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        self.collision.passes(&other.collision) && self.solver.passes(&other.solver)
    }

    /// Groups that meet at least all that either does: those of a body with two colliders.
    pub fn joined(self, other: Self) -> Self {
        let join = |a: Test, b: Test| Test {
            memberships: a.memberships | b.memberships,
            filter: a.filter | b.filter,
            either: a.either || b.either,
        };
        Self { collision: join(self.collision, other.collision), solver: join(self.solver, other.solver) }
    }

    #[cfg(feature = "rapier")]
    #[inline]
    pub(crate) fn by_either_filter(self, either: bool) -> Self {
        Self { collision: Test { either, ..self.collision }, ..self }
    }
}

impl Default for Groups {
    fn default() -> Self {
        Self::ALL
    }
}
