//! Keeping with something that moves: where it has been, where it can go, and how to close on it or get away.

mod about_turn;
mod approach;
mod brake_check;
#[cfg(feature = "roads")]
mod by_road;
mod detour;
mod formation;
#[cfg(feature = "navmesh")]
mod getaway;
mod intercept;
mod lanes;
mod parking;
mod pit;
mod post;
mod ramming;
#[cfg(feature = "navmesh")]
mod runner;
mod search;
mod shadow;
mod squad;
mod trail;
mod wake;
#[cfg(feature = "navmesh")]
mod ways;

pub(crate) use approach::Pursuit;
pub(crate) use brake_check::BrakeCheck;
#[cfg(feature = "roads")]
pub(crate) use by_road::ByRoad;
pub(crate) use detour::Detour;
pub(crate) use formation::Formation;
#[cfg(feature = "navmesh")]
pub(crate) use getaway::Getaway;
pub(crate) use intercept::{SPEED_IN_HAND, closing_speed, predicted};
pub(crate) use pit::Pit;
pub(crate) use post::{Closing, Post};
pub(crate) use ramming::{Ramming, TOUCHING};
pub(crate) use search::Search;
pub(crate) use squad::{Briefing, Member};
pub(crate) use trail::{Berth, Trail};
pub(crate) use wake::STANDING_SPEED;
