//! A driver's share of the planning budget.

use super::Context;

/// One unit is about 0.1 µs of work, by a fixed count.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    /// For a search, which does as much as it is given.
    pub units: u32,
    /// It asked in this tick, so it joins the queue.
    pub wanted: bool,
    /// It drives on meanwhile, so cars that stand for their plans come first.
    pub can_wait: bool,
    /// Others had to go without when it last had a share.
    pub is_scarce: bool,
    /// It is in the queue for a share.
    pub queued: bool,
    /// The shares that it has had since it began asking.
    pub served: u32,
    /// Its place in the queue, as a time.
    pub due: f64,
    pub job: Job,
}

impl Work {
    /// Whether it has neither had nor asked for anything from a queue.
    #[inline]
    pub fn is_idle(&self) -> bool {
        let Job { asked, awaited, is_granted, .. } = self.job;
        !(self.wanted || self.can_wait || is_granted) && (self.units | self.served | asked | awaited) == 0
    }
}

/// For work that is done in one piece.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Job {
    /// The units that it has asked for in this tick, and those that it is waiting for.
    pub asked: u32,
    pub awaited: u32,
    pub is_queued: bool,
    /// Its turn has come.
    pub is_granted: bool,
    /// The units that it has had in this decision without asking.
    pub taken: u32,
}

impl Context<'_> {
    /// The planning work that may be done now. Asking is what earns a share, from the next tick on, so it is 0
    /// the first time; that also keeps plans from being made before a new Rapier world answers queries.
    pub(crate) fn work(&mut self) -> &mut u32 {
        self.mind.work.wanted = true;
        &mut self.mind.work.units
    }

    pub(crate) fn can_afford(&self, units: u32) -> bool {
        let job = &self.mind.work.job;
        job.is_granted || job.taken.saturating_add(units) <= self.world.spare_work
    }

    /// Joins the queue for a job of about `units`. It stays there for as long as it asks again each time that it decides.
    pub(crate) fn ask_for(&mut self, units: u32) {
        self.mind.work.job.asked = self.mind.work.job.asked.max(units);
    }

    /// Pays for work that is done, whether or not it could afford that; out of its grant, if it `is_the_job`.
    pub(crate) fn spend(&mut self, units: u32, is_the_job: bool) {
        let job = &mut self.mind.work.job;
        let paid = if is_the_job && std::mem::take(&mut job.is_granted) { job.awaited } else { 0 };
        job.taken = job.taken.saturating_add(units.saturating_sub(paid));
    }

    /// Pays for a job if it can, or else asks for it. Tells whether it may be done now.
    pub(crate) fn afford(&mut self, units: u32) -> bool {
        let can = self.can_afford(units);
        if can {
            self.spend(units, true)
        } else {
            self.ask_for(units)
        }
        can
    }
}
