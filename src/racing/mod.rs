//! Racing lines, and the timing of a race. The behaviour that drives them is [`Race`](crate::Race).

mod lanes;
mod line;
mod odometer;
mod optimise;
mod pace;
mod program;
mod spline;
mod standings;
mod track;

pub(crate) use lanes::{Across, Lane};
pub use line::{LineSettings, RacingLine};
pub(crate) use odometer::Odometer;
pub(crate) use pace::flat_out;
pub use standings::{SavedStandings, Standing, Standings};
