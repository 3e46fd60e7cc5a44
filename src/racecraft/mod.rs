//! Tactics on a track: the other cars, the lanes past them, and the line that a racer drives.

pub(crate) mod bay;
mod passing;
pub(crate) mod rivals;
mod shape;
pub(crate) mod stint;
pub(crate) mod tactics;

/// Among other cars, it holds its place across the track until it has this share of its racing speed, or for at
/// most this many seconds.
pub(crate) const UP_TO_SPEED: f32 = 0.6;
