//! Who goes first where two ways meet and either car could still wait: whoever booked that ground first.
//!
//! A car books its way up to a berth where it could stand, and never past the berth of one that it lets go first. So
//! each waits only for earlier bookings, all of which can be driven to their ends.

use super::{Actor, DriverId, Leave, Overlap, Reason, Traffic, Wait};

/// Ways whose cosine is above this run together, and below minus this against each other.
pub(crate) const ALIGNED: f32 = 0.7;
/// A car that has waited this many seconds longer than another is let in ahead of it: into its queue, or across its
/// way within this many lengths.
const SENIORITY: f32 = 4.0;
const SENIOR_LENGTHS: f32 = 5.0;
const MOST_PREDECESSORS: usize = 15;

/// The slots of the drivers that one lets go first.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Predecessors {
    slots: [u32; MOST_PREDECESSORS],
    count: u32,
}

impl Predecessors {
    pub fn add(&mut self, driver: Option<DriverId>) {
        if let (Some(id), Some(free)) = (driver, self.slots.get_mut(self.count as usize)) {
            (*free, self.count) = (id.slot, self.count + 1);
        }
    }

    pub fn contains(&self, driver: Option<DriverId>) -> bool {
        driver.is_some_and(|id| self.slots[..self.count as usize].contains(&id.slot))
    }
}

impl Actor {
    /// Whether it has been kept waiting much longer than `other`.
    pub fn outranks(&self, other: &Self) -> bool {
        self.delayed > other.delayed + SENIORITY
    }
}

impl Traffic {
    /// Whether `me` lets `other` go first. `slips_by` says that it would be gone before the other need even slow.
    pub fn gives_way(&self, me: &Actor, other: &Actor, overlap: &Overlap, slips_by: impl Fn() -> bool) -> bool {
        if me.priority > other.priority || other.driver.is_some_and(|id| me.leave == Some(Leave::Ahead(id))) {
            return false;
        }
        let (ours, theirs) =
            (me.booked - me.travelled > overlap.mine.enters, other.booked - other.travelled > overlap.theirs.enters);
        if !theirs {
            return !ours && self.is_senior(other, me, overlap);
        }
        // Two that booked in one tick have each let the other go first.
        let has_let_us = other.predecessors.contains(me.driver)
            && (!me.predecessors.contains(other.driver) || me.driver < other.driver);
        !(has_let_us && me.priority == other.priority || slips_by())
    }

    /// Whether `other` has long waited for the room that `me` is about to take. Not if that room is to be had only by
    /// our moving on: a ring that lets cars in ahead of its own fills up.
    fn is_senior(&self, other: &Actor, me: &Actor, overlap: &Overlap) -> bool {
        let wants_it = |wait: Wait| match wait.reason {
            Reason::NoRoom => overlap.alignment > ALIGNED,
            Reason::GoesFirst | Reason::InTheWay => overlap.theirs.enters < SENIOR_LENGTHS * 2.0 * other.body.half.x,
            _ => false,
        };
        other.outranks(me) && other.held_by().is_some_and(wants_it) && !self.waits_on(other, me)
    }
}
