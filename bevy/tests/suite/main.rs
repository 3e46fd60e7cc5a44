//! Headless tests on a real `App`. They are one binary, since linking Bevy is slow.

mod assets;
mod crowds;
mod custom;
mod driving;
mod game;
#[cfg(feature = "gizmos")]
mod gizmos;
mod lifecycle;
mod loading;
mod navigation;
mod rigs;
#[cfg(feature = "roads")]
mod roads;
mod stepping;
mod worlds;
