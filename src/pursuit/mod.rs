//! Keeping with something that moves: where it has been, where it can go, and how to close on it or get away.

mod approach;
mod detour;
#[cfg(feature = "navmesh")]
mod getaway;
mod intercept;
mod lanes;
mod post;
mod ramming;
#[cfg(feature = "navmesh")]
mod runner;
mod shadow;
mod trail;
mod wake;

pub(crate) use approach::Pursuit;
pub(crate) use detour::Detour;
#[cfg(feature = "navmesh")]
pub(crate) use getaway::Getaway;
pub(crate) use intercept::{SPEED_IN_HAND, closing_speed, predicted};
pub(crate) use post::{Closing, Post};
pub(crate) use ramming::{Ramming, TOUCHING};
pub(crate) use trail::{Berth, Trail};
