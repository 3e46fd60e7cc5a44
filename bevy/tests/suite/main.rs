//! Headless tests on a real `App`. They are one binary, since linking Bevy is slow.

mod assets;
mod driving;
mod game;
#[cfg(feature = "gizmos")]
mod gizmos;
mod lifecycle;
mod navigation;
mod rigs;
mod stepping;
mod worlds;
