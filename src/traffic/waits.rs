//! The graph of who waits for whom, and its cycles.

use super::{Actor, DriverId, Role, Traffic, Turn};

/// A chain of waits is followed for this many cars, and a queue for this many.
const LONGEST_CHAIN: usize = 256;
const LONGEST_QUEUE: usize = 24;
/// A car is in a deadlock only once it has stood for this many seconds, and so has looked for a way round.
const SETTLING_TIME: f32 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Obstruction {
    /// A wall, a ledge or a drop.
    Scenery,
    Driver(DriverId),
    /// A moving body.
    Body,
}

impl Obstruction {
    pub fn of(actor: &Actor) -> Self {
        actor.driver.map_or(Self::Body, Self::Driver)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    /// It is not going to move.
    Stays,
    /// It wants to move, but has long been unable to.
    Stalled,
    /// It is across the way, or facing the car on it.
    InTheWay,
    /// It is ahead in the same queue.
    Ahead,
    /// It goes first where the two ways meet.
    GoesFirst,
    /// It leaves no room to stand beyond a zone.
    NoRoom,
    /// It has the turn in a single lane.
    HasTheLane,
    /// It has its siren on.
    Siren,
    /// A light or a stop sign.
    #[cfg(feature = "roads")]
    Signal,
    /// The traffic in a junction, or in the lane beyond it.
    #[cfg(feature = "roads")]
    GiveWay,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wait {
    pub by: Obstruction,
    pub reason: Reason,
}

/// A courtesy that a car may drop, because it has led to a deadlock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Leave {
    /// To go before this driver.
    Ahead(DriverId),
    /// To enter a zone with no room to leave it.
    IntoZone,
}

impl Traffic {
    pub fn holder(&self, wait: Option<Wait>) -> Option<&Actor> {
        if let Obstruction::Driver(id) = wait?.by { self.driver(id) } else { None }
    }

    /// `car`, the one that it waits for, and so on.
    pub fn chain<'a>(&'a self, car: &'a Actor) -> impl Iterator<Item = &'a Actor> {
        std::iter::successors(Some(car), |car| self.holder(car.wait)).take(LONGEST_CHAIN)
    }

    /// The same, for as long as they stand.
    pub fn waits_from<'a>(&'a self, car: &'a Actor) -> impl Iterator<Item = &'a Actor> {
        std::iter::successors(Some(car), |car| self.holder(car.held_by())).take(LONGEST_CHAIN)
    }

    /// Whether `car` waits for `other`, or for somebody who does.
    pub fn waits_on(&self, car: &Actor, other: &Actor) -> bool {
        self.chain(car).skip(1).any(|ahead| ahead.driver == other.driver)
    }

    /// Whether `car` waits for its turn in a single lane, or behind somebody who does.
    pub fn queues_for_a_lane(&self, car: &Actor) -> bool {
        self.chain(car).take(LONGEST_QUEUE).any(|ahead| matches!(ahead.lane.turn, Turn::Denied(_)))
    }

    /// The slot of the driver that the one in `slot` stands waiting for.
    pub fn awaited(&self, slot: usize) -> Option<usize> {
        let car = &self.actors[slot];
        let wait = car.held_by().filter(|_| car.role == Role::Cooperating && car.standing > SETTLING_TIME);
        Some(self.holder(wait)?.driver?.slot as usize)
    }

    /// Each cycle of drivers who stand waiting, as slots of which each waits for the next. `marks` is a buffer.
    pub fn deadlocks(&self, waiting: &[usize], marks: &mut Vec<usize>) -> Vec<Vec<usize>> {
        const UNSEEN: usize = usize::MAX;
        marks.resize(self.actors.len(), UNSEEN);
        let (mut cycles, mut is_clean) = (Vec::new(), true);
        for &start in waiting {
            let mut next = Some(start);
            while let Some(slot) = next.filter(|&slot| marks[slot] == UNSEEN) {
                next = self.awaited(slot);
                marks[slot] = if next.is_some() { start } else { UNSEEN };
                is_clean &= next.is_none();
            }
            if let Some(first) = next.filter(|&slot| marks[slot] == start) {
                let onwards = |&slot: &usize| self.awaited(slot).filter(|&slot| slot != first);
                cycles.push(std::iter::successors(Some(first), onwards).collect());
            }
        }
        if !is_clean {
            marks.fill(UNSEEN);
        }
        cycles
    }
}
