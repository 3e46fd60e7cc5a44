//! Which overlays to draw.

use std::ops::{BitOr, BitOrAssign};

/// A set of overlays. Join them with `|`. The default is [`ALL`](Self::ALL).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layers(u32);

impl Layers {
    /// Nothing.
    pub const NONE: Self = Self(0);
    /// What is left of the line that a car is following, with the road's edges.
    pub const PATH: Self = Self(1);
    /// The point that its behaviour aims at.
    pub const AIM: Self = Self(1 << 1);
    /// The polygons and the edge of every navmesh.
    pub const NAVMESH: Self = Self(1 << 2);
    /// The candidates of its last decision, if it is [inspected](crate::Driver::set_inspected).
    pub const CONTEXT_MAP: Self = Self(1 << 3);
    /// Where others expect each car and moving body to go.
    pub const TRAJECTORIES: Self = Self(1 << 4);
    /// Where a car must be able to stop, and for whom.
    pub const CONFLICTS: Self = Self(1 << 5);
    /// The ground on which each car and moving body is sure to be able to stop.
    pub const CLAIMS: Self = Self(1 << 6);
    /// The next ground on a car's way where it must not stop, and its single lane or roundabout.
    pub const ZONES: Self = Self(1 << 7);
    /// An arrow from each car that stands waiting to the driver that it waits for.
    pub const WAITS: Self = Self(1 << 8);
    /// Everything, including layers that later versions add.
    pub const ALL: Self = Self(u32::MAX);

    /// Whether it has all of `other`.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// The same set with `other` switched on or off.
    pub const fn with(self, other: Self, on: bool) -> Self {
        Self(if on { self.0 | other.0 } else { self.0 & !other.0 })
    }
}

impl Default for Layers {
    fn default() -> Self {
        Self::ALL
    }
}

impl BitOr for Layers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.with(other, true)
    }
}

impl BitOrAssign for Layers {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
