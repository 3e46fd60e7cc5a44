//! A driver's share of the planning budget.

use super::Context;

/// One unit is about 0.1 µs of work, by a fixed count.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    pub units: u32,
    /// It asked in this tick, so it joins the queue.
    pub wanted: bool,
    /// The units of the job that it asked for; 0 for a search, which takes what it is given.
    pub job: u32,
    /// The units that it has had in this tick without asking.
    pub taken: u32,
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
}

impl Context<'_> {
    /// The planning work that may be done now. Asking is what earns a share, from the next tick on, so it is 0
    /// the first time; that also keeps plans from being made before a new Rapier world answers queries.
    pub(crate) fn work(&mut self) -> &mut u32 {
        (self.mind.work.wanted, self.mind.work.job) = (true, 0);
        &mut self.mind.work.units
    }

    /// Pays for a job of about `units` that is done in one piece, and tells whether it may be done now. If not, it is
    /// in the queue for as long as it asks again in every tick.
    pub(crate) fn afford(&mut self, units: u32) -> bool {
        let work = &mut self.mind.work;
        if work.units > 0 {
            work.units = work.units.saturating_sub(units);
        } else if work.taken.saturating_add(units) <= self.world.spare_work {
            work.taken += units;
        } else {
            (work.job, work.wanted) = (if work.wanted && work.job == 0 { 0 } else { units }, true);
            return false;
        }
        true
    }
}
