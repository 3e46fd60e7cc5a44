use std::io::Write;
use std::num::NonZeroU64;

use wheelman::{Trailer, Up};

use super::OutputFile;
use crate::car_run::Presence;
use crate::error::Result;
use crate::simulation::Simulation;

const HEADER: &str = "time,car,x,y,z,heading,speed,steer,throttle,brake,status\n";
/// Numbers this large no longer fit the quick way of writing them.
const HUGE: f64 = 1.0e12;

/// The motion of every car, as CSV.
#[derive(Debug)]
pub struct Trace {
    file: OutputFile,
    every: NonZeroU64,
    /// The names of the cars and of their trailers, as cells.
    names: Vec<[String; 2]>,
    rows: Vec<u8>,
}

impl Trace {
    /// A trace with rows at time 0, at `every` so many steps, and at the end.
    pub fn new(mut file: OutputFile, every: NonZeroU64) -> Result<Self> {
        file.write(HEADER.as_bytes())?;
        Ok(Self { file, every, names: Vec::new(), rows: Vec::new() })
    }

    /// Writes the rows that are due. Call it at time 0 and after each step.
    pub fn record(&mut self, simulation: &Simulation) -> Result<()> {
        let is_due = simulation.steps() % self.every == 0 || simulation.is_over();
        let new = simulation.cars().iter().skip(self.names.len());
        self.names.extend(new.map(|car| [text_cell(car.name()), text_cell(&format!("{}/trailer", car.name()))]));
        let rows = &mut self.rows;
        rows.clear();
        for (car, names) in simulation.cars().iter().zip(&self.names) {
            let is_due = is_due || car.appeared_at() == Some(simulation.time());
            if !(car.presence == Presence::Leaving || (is_due && car.presence == Presence::Here)) {
                continue;
            }
            let controls = car.controls();
            for (state, name) in std::iter::once(car.state()).chain(car.trailer().map(Trailer::state)).zip(names) {
                let (at, heading) = (state.position(), Up::Y.heading(state.forward()).to_degrees());
                number_cell::<6>(rows, simulation.time());
                rows.extend(name.as_bytes());
                for value in [at.x, at.y, at.z] {
                    number_cell::<5>(rows, value.into());
                }
                for value in [heading, state.speed(), controls.steer(), controls.throttle(), controls.brake()] {
                    number_cell::<4>(rows, value.into());
                }
                // Writing to memory cannot fail.
                let _ = writeln!(rows, "{}", car.status());
            }
        }
        self.file.write(rows)
    }

    /// Puts the file in its place.
    pub fn finish(self) -> Result<()> {
        self.file.finish()
    }
}

/// A cell that a spreadsheet shows as text, and never runs as a formula.
fn text_cell(text: &str) -> String {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    if text.contains([',', ';', '"', '#']) {
        format!("\"{guard}{}\",", text.replace('"', "\"\""))
    } else {
        format!("{guard}{text},")
    }
}

/// As `{:.DECIMALS$},`, in integers: the standard way would be most of the cost of a trace.
fn number_cell<const DECIMALS: u32>(row: &mut Vec<u8>, value: f64) {
    if value.is_nan() || value.abs() >= HUGE {
        return row.extend(format!("{value},").bytes());
    }
    let mut rest = (value.abs() * f64::from(10_u32.pow(DECIMALS)) + 0.5) as u64;
    if value < 0.0 && rest > 0 {
        row.push(b'-');
    }
    let (start, mut digits) = (row.len(), 0);
    while rest > 0 || digits <= DECIMALS {
        if digits == DECIMALS {
            row.push(b'.');
        }
        row.push(b'0' + (rest % 10) as u8);
        (rest, digits) = (rest / 10, digits + 1);
    }
    row[start..].reverse();
    row.push(b',');
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_are_written_as_the_standard_library_would() {
        for value in [0.0, 0.00004, 0.99996, -1.5, 1234.56789, -999_999.937_51, 0.0123, f64::NAN] {
            let mut row = Vec::new();
            super::number_cell::<4>(&mut row, value);
            assert_eq!(String::from_utf8(row).unwrap(), format!("{value:.4},"));
        }
    }
}
