//! Drawings of runs and of curves, as SVG.

mod chart;
mod curves;
mod map;
mod page;
mod roads;
mod routes;
mod run;
mod samples;
mod svg;
#[cfg(test)]
mod tests;
mod thumbnail;
mod world;

#[cfg(feature = "viewer")]
pub(crate) use chart::ticks;
pub use curves::curve_plot;
#[cfg(feature = "viewer")]
pub(crate) use roads::{dashes, is_centre};
pub use run::RunPlot;
#[cfg(feature = "viewer")]
pub(crate) use svg::label;
pub(crate) use world::WorldPlot;
