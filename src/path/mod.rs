//! Waypoints as users give them, and the lines that cars drive through them.

mod file;
mod waypoints;

pub use file::*;
pub use waypoints::{Path, PathShape, Waypoint};
