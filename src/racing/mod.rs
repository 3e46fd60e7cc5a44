//! Racing lines, and the timing of a race. The behaviour that drives them is [`Race`](crate::Race).

mod branch;
mod contact;
mod drawn;
mod grid;
mod lanes;
mod line;
mod marshal;
mod odometer;
mod optimise;
mod pace;
mod program;
mod spline;
mod spot;
mod standings;
mod track;

pub use branch::Branch;
pub(crate) use branch::{Fork, Stretch};
pub(crate) use lanes::{Across, Lane};
pub use line::{LineSettings, RacingLine};
pub(crate) use marshal::Marshal;
pub(crate) use odometer::Odometer;
pub(crate) use pace::flat_out;
pub use spot::Spot;
pub use standings::{SavedStandings, Standing, Standings};

pub use contact::Contact;
