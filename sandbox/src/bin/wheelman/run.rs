//! `wheelman run`.

use std::io::{IsTerminal, Write};
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use wheelman_sandbox::{Error, OutputFile, Result, RunPlot, Scenario, Simulation, Summary, Trace, load_curve};

use crate::terminal::{refuse_overwriting, say};

/// Runs shorter than this show no progress.
const QUIET_TIME: Duration = Duration::from_secs(2);
const TERMINAL_INTERVAL: Duration = Duration::from_millis(250);
const LOG_INTERVAL: Duration = Duration::from_secs(10);

#[derive(clap::Args, Default)]
pub struct Options {
    /// A scenario (TOML or JSON), or a path file (CSV, OBJ or TOML) to lap [default: the built-in demo]
    scenario: Option<PathBuf>,
    /// Write every car's motion as CSV
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Steps between the trace's rows [default: 1]
    #[arg(long, value_name = "STEPS")]
    trace_every: Option<NonZeroU64>,
    /// Write the results and timings as JSON
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// Draw the scene, the driven lines, and speed, steering and pedals over time, as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Give every car this steering curve: default, gentle, sharp or a file
    #[arg(long, value_name = "CURVE")]
    curve: Option<PathBuf>,
    /// The axis that is up in path files with 3D points: x, y or z [default: y]
    #[arg(long, value_name = "AXIS", value_parser = crate::terminal::axis)]
    up: Option<wheelman::Up>,
    /// Threads for the drivers; the motion is the same on any number [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
}

pub fn run(options: &Options) -> Result<()> {
    let mut scenario =
        options.scenario.as_ref().map_or_else(Scenario::demo, |file| Scenario::load_with_up(file, options.up))?;
    if let Some(name) = &options.curve {
        scenario.set_curve(&load_curve(name)?);
    }
    let outputs = [&options.trace, &options.summary, &options.plot];
    refuse_overwriting(scenario.inputs().iter().chain(&options.curve), outputs.into_iter().flatten())?;
    let [trace, summary_file, plot_file] = outputs.map(|name| name.as_ref().map(OutputFile::create).transpose());
    let every = options.trace_every.unwrap_or(NonZeroU64::MIN);
    let (mut trace, summary_file) = (trace?.map(|file| Trace::new(file, every)).transpose()?, summary_file?);
    let mut plot = plot_file?.map(|file| (file, RunPlot::new()));

    if let Some(threads) = options.threads {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into()).use_current_thread().build_global();
        pool.map_err(|cause| Error::input("--threads".as_ref(), cause))?;
    }
    let mut simulation = Simulation::new(scenario)?;
    let mut progress = Progress::new();
    loop {
        trace.as_mut().map(|trace| trace.record(&simulation)).transpose()?;
        if let Some((_, plot)) = &mut plot {
            plot.record(&simulation);
        }
        if simulation.is_over() {
            break;
        }
        simulation.step()?;
        progress.show(&simulation);
    }
    drop(progress);

    let summary = Summary::of(&simulation);
    trace.map(Trace::finish).transpose()?;
    if let Some(mut file) = summary_file {
        file.write(format!("{:#}\n", serde_json::json!(summary)).as_bytes())?;
        file.finish()?;
    }
    if let Some((mut file, plot)) = plot {
        file.write(plot.to_svg(&simulation).as_bytes())?;
        file.finish()?;
    }
    say(summary);
    Ok(())
}

/// A line on standard error: rewritten in place on a terminal, and added now and then to a log.
struct Progress {
    due: Instant,
    is_on_screen: bool,
}

impl Progress {
    fn new() -> Self {
        Self { due: Instant::now() + QUIET_TIME, is_on_screen: false }
    }

    fn show(&mut self, simulation: &Simulation) {
        if Instant::now() < self.due {
            return;
        }
        let (time, duration, cars) = (simulation.time(), simulation.scenario().duration(), simulation.cars());
        let finished = cars.iter().filter(|car| car.status().is_finished()).count();
        let line = format!("{time:.1} s of at most {duration:.0} s; {finished} of {} cars finished", cars.len());
        let mut stream = std::io::stderr();
        self.is_on_screen = stream.is_terminal();
        self.due = Instant::now() + if self.is_on_screen { TERMINAL_INTERVAL } else { LOG_INTERVAL };
        let _ = if self.is_on_screen { write!(stream, "\r{line:72}") } else { writeln!(stream, "{line}") };
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.is_on_screen {
            let _ = write!(std::io::stderr(), "\r{:72}\r", "");
        }
    }
}
