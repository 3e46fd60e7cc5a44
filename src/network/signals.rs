//! Traffic lights, and the programs that they run.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, in_range};

/// A phase lasts from the first of these seconds to the second.
const PHASE_SECONDS: std::ops::RangeInclusive<f32> = 0.0..=1.0e9;

/// What one light shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Light {
    /// Stop.
    Red,
    /// Stop, unless it is too late to.
    Amber,
    /// Go.
    Green,
    /// Green, for a turn that must give way.
    GiveWay,
    /// Dark or flashing: the junction's own priorities hold.
    Off,
}

/// The phases that a signal goes through, over and over.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub struct Program {
    offset: f32,
    phases: Vec<(f32, Vec<Light>)>,
    cycle: f32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    offset: f32,
    phases: Vec<(f32, Vec<Light>)>,
}

impl Program {
    /// A program of phases: the seconds that each lasts, and what each of the signal's lights shows meanwhile.
    pub fn new(phases: impl IntoIterator<Item = (f32, Vec<Light>)>) -> Result<Self> {
        let phases = Vec::from_iter(phases);
        for (index, (seconds, lights)) in phases.iter().enumerate() {
            in_range(&format!("phase {index}: seconds"), *seconds, PHASE_SECONDS)?;
            if lights.len() != phases[0].1.len() {
                let cause = format!("has {} lights, and the first has {}", lights.len(), phases[0].1.len());
                return Err(Error::invalid(format!("phase {index}"), cause));
            }
        }
        let cycle = phases.iter().map(|phase| phase.0).sum();
        if cycle <= 0.0 {
            return Err(Error::invalid("program", "needs a phase that lasts some time"));
        }
        Ok(Self { offset: 0.0, phases, cycle })
    }

    /// With its first phase beginning at this time of the drivers' clock, in seconds: for a green wave.
    pub fn with_offset(self, seconds: f32) -> Result<Self> {
        let most = *PHASE_SECONDS.end();
        Ok(Self { offset: in_range("offset", seconds, -most..=most)?, ..self })
    }

    /// When its first phase begins, in seconds.
    pub fn offset(&self) -> f32 {
        self.offset
    }

    /// Each phase's seconds and lights.
    pub fn phases(&self) -> impl ExactSizeIterator<Item = (f32, &[Light])> {
        self.phases.iter().map(|(seconds, lights)| (*seconds, &lights[..]))
    }

    /// The seconds that it takes to go through them all.
    pub fn cycle(&self) -> f32 {
        self.cycle
    }

    /// What the lights show at this time of the drivers' clock.
    pub fn lights_at(&self, time: f64) -> &[Light] {
        let mut left = (time - f64::from(self.offset)).rem_euclid(f64::from(self.cycle)) as f32;
        let now = self.phases.iter().find(|(seconds, _)| {
            left -= seconds;
            left < 0.0
        });
        &now.unwrap_or(&self.phases[0]).1
    }

    pub(super) fn light_count(&self) -> usize {
        self.phases[0].1.len()
    }
}

impl TryFrom<Written> for Program {
    type Error = Error;

    fn try_from(Written { offset, phases }: Written) -> Result<Self> {
        Self::new(phases)?.with_offset(offset)
    }
}

impl From<Program> for Written {
    fn from(Program { offset, phases, .. }: Program) -> Self {
        Self { offset, phases }
    }
}
