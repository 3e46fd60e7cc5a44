//! Scenarios for wheelman: read one, simulate it step by step, and record what happens.
//!
//! ```
//! use wheelman_sandbox::{Scenario, Simulation};
//!
//! let mut simulation = Simulation::new(Scenario::demo()?)?;
//! while simulation.time() < 2.0 {
//!     simulation.step()?;
//! }
//! assert!(simulation.cars().iter().all(|car| car.distance() > 1.0));
//! # Ok::<(), wheelman_sandbox::Error>(())
//! ```

mod arrivals;
mod calibrate;
mod car_run;
mod drive;
mod error;
mod incidents;
mod level;
mod names;
mod navigation;
mod orders;
mod output;
mod plot;
mod polygon;
mod race;
mod reading;
mod scenario;
mod show;
mod simulation;
mod solids;
mod standing;
#[cfg(feature = "viewer")]
mod viewer;

pub use car_run::CarRun;
pub use error::{Error, Result};
pub use output::{OutputFile, Summary, Trace};
pub use plot::{RunPlot, curve_plot};
pub use reading::load_curve;
pub use scenario::Scenario;
pub use show::Show;
pub use simulation::Simulation;
#[cfg(feature = "viewer")]
pub use viewer::{view, view_with_up};
