//! A 3D window on any world and fleet, with editors for what designers tune by eye.

mod camera;
mod clock;
mod editors;
mod edits;
mod files;
mod guest;
mod keys;
mod picking;
mod scenario;
mod session;
mod stage;
#[cfg(test)]
mod tests;
mod ui;
mod window;

pub(crate) use guest::Guest;
pub use scenario::{view, view_with_up};
