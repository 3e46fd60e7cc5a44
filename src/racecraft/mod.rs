//! Tactics on a track: the other cars, the lines past them, and the one that a racer drives.
//!
//! Racers keep clear of each other by two rules. Of two cars whose announced lines meet, the one behind is able to drop
//! in behind before they do. And no car announces a line that would take that ability from another.

pub(crate) mod bay;
mod duel;
mod following;
mod forecast;
mod habits;
mod placing;
mod play;
pub(crate) mod rivals;
mod shape;
mod sketch;
pub(crate) mod spots;
pub(crate) mod stint;
pub(crate) mod tactics;
mod trial;

/// Among other cars, it holds its place across the track until it has this share of its racing speed.
pub(crate) const UP_TO_SPEED: f32 = 0.6;
