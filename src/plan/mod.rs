//! Drivable routes and manoeuvres.
//!
//! Searches here are resumable: `advance` spends from a budget of work and returns [`Poll::Pending`] when that runs
//! out. A unit of work is about 0.1 µs, by a fixed count. A step that has begun is finished, so a call may do a few
//! hundred units more than it was given.
//!
//! [`Poll::Pending`]: std::task::Poll::Pending

mod inching;
mod leg;
mod manoeuvre;
mod route;
mod shots;
mod walls;

pub(crate) use inching::inch_out;
pub(crate) use leg::{Leg, Sample};
pub(crate) use manoeuvre::{Effort, Goal, Manoeuvre, ManoeuvreSearch, NoWay, Patch};
pub(crate) use route::{Misfit, RouteFit, Surroundings, Trip};
#[cfg(feature = "roads")]
pub(crate) use shots::{Shot, dubins};

#[inline]
pub(crate) fn spend(budget: &mut u32, work: u32) {
    *budget = budget.saturating_sub(work);
}
