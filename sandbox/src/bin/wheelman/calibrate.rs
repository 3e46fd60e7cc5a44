//! `wheelman calibrate`.

use std::path::PathBuf;

use wheelman_sandbox::{Result, Scenario};

use crate::terminal::{refuse_overwriting, say};

#[derive(clap::Args)]
pub struct Options {
    /// The scenario that holds the vehicle [default: the built-in demo]
    scenario: Option<PathBuf>,
    /// The car to measure [default: the first]
    #[arg(long, value_name = "NAME")]
    car: Option<String>,
    /// Save the spec, tuning, curve and measurements as TOML
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Save the steering curve as a curve file
    #[arg(long, value_name = "FILE")]
    curve_out: Option<PathBuf>,
}

pub fn calibrate(options: &Options) -> Result<()> {
    let scenario = options.scenario.as_ref().map_or_else(Scenario::demo, Scenario::load)?;
    refuse_overwriting(scenario.inputs().iter(), options.out.iter().chain(&options.curve_out))?;
    let found = scenario.calibrate(options.car.as_deref())?;
    say(&found);
    options.out.as_ref().map(|file| found.save(file)).transpose()?;
    options.curve_out.as_ref().map(|file| found.curve().save(file)).transpose()?;
    Ok(())
}
