//! The queues for the planning budget. Searches are finished in the order asked, so few hold memory at a time.

use std::collections::VecDeque;

use super::Driver;
use crate::context::Work;

/// A share of the budget is never less than this; with many planners they take turns instead.
const LEAST_SHARE: u32 = 2_500;
/// A search keeps its place for this many shares, which is enough for most.
const SHARES_IN_A_TURN: u32 = 32;
/// After that it goes to the back, and this many seconds further for each share that it has had, up to the second
/// figure, so that a few hopeless ones cannot hold up everybody's routes.
const DELAY_PER_SHARE: f64 = 0.0025;
const LONGEST_DELAY: f64 = 1.0;
/// A search that only looks for something better goes this many seconds further back.
const OPTIONAL_DELAY: f64 = 3.0;
/// There is a backlog when more searches than this are due for each that is served.
const BACKLOG: usize = 3;
/// However small the budget, this many units of a job are paid off in each tick, so that cars on given paths still drive.
const LEAST_REPAYMENT: u32 = 2_000;

#[derive(Clone, Debug, Default)]
pub(super) struct Planners {
    /// The slots that want to search, in the order that they are served.
    pub queue: VecDeque<usize>,
    /// And those that wait for a job.
    jobs: VecDeque<usize>,
    /// The units by which jobs have overrun what there was for them.
    debt: u32,
    /// What was taken without asking in the last tick.
    pub taken: u32,
    pub is_backlogged: bool,
}

impl Planners {
    pub fn is_idle(&self) -> bool {
        self.queue.is_empty() && self.jobs.is_empty()
    }

    pub fn forget(&mut self, slot: usize) {
        [&mut self.queue, &mut self.jobs].into_iter().for_each(|queue| queue.retain(|&other| other != slot));
    }

    /// Puts the driver in `slot` into the queues for what it asked for in this tick, and takes back what it had.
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
            work.served = 0;
        }
        (work.units, work.wanted, work.can_wait) = (0, false, false);
        let job = &mut work.job;
        if job.asked > 0 && !std::mem::replace(&mut job.is_queued, true) {
            self.jobs.push_back(slot);
        }
        (job.awaited, job.asked, job.is_granted) = (job.asked, 0, false);
    }

    /// Grants jobs in the order asked while `budget` lasts, and returns what they took of it. One that is larger is paid
    /// off over the next ticks.
    pub fn grant_jobs(&mut self, slots: &mut [Option<Driver>], budget: u32, mut wake: impl FnMut(usize)) -> u32 {
        let mut spent = self.debt;
        while let Some(&slot) = self.jobs.front() {
            if let Some(driver) = &mut slots[slot] {
                let job = &mut driver.mind.work.job;
                if spent > 0 && spent.saturating_add(job.awaited) > budget {
                    break;
                }
                (job.is_queued, job.is_granted, spent) = (false, job.awaited > 0, spent.saturating_add(job.awaited));
                if job.is_granted {
                    driver.wake();
                    wake(slot);
                }
            }
            self.jobs.pop_front();
        }
        self.debt = spent.saturating_sub(budget.max(LEAST_REPAYMENT));
        spent
    }

    /// Sorts the queue, and tells how many at its head `budget` will serve.
    pub fn sort(&mut self, slots: &[Option<Driver>], budget: u32, time: f64) -> usize {
        let due = |slot: &usize| slots[*slot].as_ref().map_or(0.0, |driver| driver.mind.work.due);
        let queue = self.queue.make_contiguous();
        queue.sort_by(|a, b| due(a).total_cmp(&due(b)).then(a.cmp(b)));
        let served = queue.len().min((budget / LEAST_SHARE).max(1) as usize);
        self.is_backlogged = queue.get(BACKLOG * served).is_some_and(|slot| due(slot) <= time);
        served
    }

    /// Shares `budget` among the first `served`.
    pub fn serve(&mut self, slots: &mut [Option<Driver>], served: usize, budget: u32, mut wake: impl FnMut(usize)) {
        let is_scarce = served < self.queue.len();
        for slot in self.queue.drain(..served) {
            let Some(driver) = &mut slots[slot] else { continue };
            let work = &mut driver.mind.work;
            (work.units, work.queued, work.is_scarce) = (budget / served as u32, false, is_scarce);
            work.served += 1;
            driver.wake();
            wake(slot);
        }
    }
}
