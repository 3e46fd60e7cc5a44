//! The lines that a fleet has paid for.

use crate::geometry::{OriginShift, Shift};

/// A line that a driver has just prepared.
#[derive(Clone, Debug)]
pub(crate) struct Prepared;

#[derive(Clone, Debug, Default)]
pub(crate) struct Lines;

impl Lines {
    /// Takes in what a driver has prepared at `time`.
    pub fn add(&mut self, _prepared: Prepared, _time: f64) {}

    /// Called once a tick, before anybody decides.
    pub fn tidy(&mut self, _time: f64) {}
}

impl Shift for Lines {
    fn shift(&mut self, _by: &mut OriginShift) {}
}
