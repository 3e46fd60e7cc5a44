//! The `wheelman` command.

mod calibrate;
mod plot;
mod run;
mod terminal;
mod view;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use wheelman_sandbox::Error;

/// The exit status for bad input, which clap uses too.
const BAD_INPUT: u8 = 2;

/// Drives AI cars through scenarios. With no command, runs the built-in demo.
#[derive(Parser)]
#[command(name = "wheelman", version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Simulate a scenario, or lap a path file, and print how each car did
    Run(run::Options),
    /// Draw steering curves as SVG
    Plot(plot::Options),
    /// Measure a scenario's vehicle, and find the settings that suit it
    Calibrate(calibrate::Options),
    /// Watch a scenario in a 3D window, and edit curves and paths as the cars drive
    View(view::Options),
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Some(Command::Run(options)) => run::run(&options),
        Some(Command::Plot(options)) => plot::plot(&options),
        Some(Command::Calibrate(options)) => calibrate::calibrate(&options),
        Some(Command::View(options)) => view::view(&options),
        None => run::run(&run::Options::default()),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    let _ = writeln!(std::io::stderr(), "error: {error}");
    if matches!(error, Error::Output { .. }) { ExitCode::FAILURE } else { ExitCode::from(BAD_INPUT) }
}
