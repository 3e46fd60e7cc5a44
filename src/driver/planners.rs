//! The queue for the planning budget. Searches are finished in the order asked, so few hold memory at a time.

use std::collections::VecDeque;

use super::Driver;
use crate::context::Work;

/// A share of the budget is never less than this; with many planners they take turns instead.
const LEAST_SHARE: u32 = 5_000;
/// A search keeps its place for this many shares, which is enough for most.
const SHARES_IN_A_TURN: u32 = 16;
/// After that it goes to the back, and this many seconds further for each share that it has had, up to the second
/// figure, so that a few hopeless ones cannot hold up everybody's routes.
const DELAY_PER_SHARE: f64 = 0.005;
const LONGEST_DELAY: f64 = 1.0;
/// A search that only looks for something better goes this many seconds further back.
const OPTIONAL_DELAY: f64 = 3.0;
/// There is a backlog when more searches than this are due for each that is served.
const BACKLOG: usize = 6;
/// Stands for the job of a driver who has stopped asking.
const UNWANTED: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(super) struct Planners {
    /// The slots that want to plan, in the order that they are served.
    pub queue: VecDeque<usize>,
    pub is_backlogged: bool,
}

impl Planners {
    /// Puts the driver in `slot` into the queue if it asked for work in this tick, and takes back what it had.
    #[inline]
    pub fn enrol(&mut self, slot: usize, work: &mut Work, time: f64) {
        if work.wanted && !work.queued {
            self.queue.push_back(slot);
            work.queued = true;
            if work.served.is_multiple_of(SHARES_IN_A_TURN) {
                let delay = (f64::from(work.served) * DELAY_PER_SHARE).min(LONGEST_DELAY);
                work.due = time + delay + if work.can_wait { OPTIONAL_DELAY } else { 0.0 };
            }
        } else if !work.wanted {
            (work.served, work.job) = (0, UNWANTED);
        }
        (work.units, work.taken, work.wanted, work.can_wait) = (0, 0, false, false);
    }

    /// Sorts the queue, and tells how many at its head `budget` will serve.
    pub fn sort(&mut self, slots: &mut [Option<Driver>], budget: u32, time: f64) -> usize {
        self.queue.retain(|&slot| {
            slots[slot].as_mut().is_some_and(|driver| {
                driver.mind.work.queued = driver.mind.work.job != UNWANTED;
                driver.mind.work.queued
            })
        });
        let work = |slot: &usize| slots[*slot].as_ref().map_or_else(Work::default, |driver| driver.mind.work);
        let queue = self.queue.make_contiguous();
        queue.sort_by(|a, b| work(a).due.total_cmp(&work(b).due).then(a.cmp(b)));
        let left = queue.iter().scan(budget, |left, slot| {
            *left = left.checked_sub(Some(work(slot).job).filter(|&job| job > 0).unwrap_or(LEAST_SHARE))?;
            Some(*left)
        });
        let served = left.count().max(1).min(queue.len());
        self.is_backlogged = queue.get(BACKLOG * served).is_some_and(|slot| work(slot).due <= time);
        served
    }

    /// Gives the first `served` what their jobs take, and shares the rest of `budget` among their searches. Returns
    /// what is left.
    pub fn serve(&mut self, slots: &mut [Option<Driver>], served: usize, budget: u32) -> u32 {
        let is_scarce = served < self.queue.len();
        let jobs = self.queue.iter().take(served).flat_map(|&slot| &slots[slot]).map(|driver| driver.mind.work.job);
        let (left, searches) =
            jobs.fold((budget, 0), |(left, searches), job| (left.saturating_sub(job), searches + u32::from(job == 0)));
        for slot in self.queue.drain(..served) {
            if let Some(work) = slots[slot].as_mut().map(|driver| &mut driver.mind.work) {
                work.units = if work.job > 0 { work.job } else { left / searches };
                (work.queued, work.is_scarce, work.served) = (false, is_scarce, work.served + 1);
            }
        }
        if searches > 0 || is_scarce { 0 } else { left }
    }
}
