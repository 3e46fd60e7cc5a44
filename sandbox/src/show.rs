//! Showing a program that builds its own world and runs its own loop.

use std::io::Write;
use std::path::{Path, PathBuf};

use wheelman::DriverId;
use wheelman::rapier::Fleet;
use wheelman::rapier::rapier3d::prelude::PhysicsWorld;

use crate::error::{Error, Result};
use crate::names::Names;
use crate::output::OutputFile;
use crate::plot::WorldPlot;
#[cfg(feature = "viewer")]
use crate::viewer::Guest;

/// Shows any world and fleet: in a window with the `viewer` feature, and otherwise as a plot.
///
/// When it is dropped it writes the plot to `target/TITLE.svg`, or waits for the window to be closed.
///
/// ```no_run
/// # use wheelman::rapier::{Fleet, rapier3d::prelude::PhysicsWorld};
/// # let (mut world, mut fleet) = (PhysicsWorld::new(), Fleet::new());
/// let mut show = wheelman_sandbox::Show::new("my_game");
/// while fleet.time() < 10.0 {
///     fleet.drive(&mut world)?;
///     world.step();
///     show.frame(&mut world, &mut fleet);
/// }
/// # Ok::<(), wheelman::Error>(())
/// ```
pub struct Show {
    title: String,
    names: Names,
    plot: WorldPlot,
    #[cfg(feature = "viewer")]
    window: Option<Guest>,
}

impl Show {
    /// A show whose window or plot has this title. If no window can be opened, it says so and plots.
    pub fn new(title: impl Into<String>) -> Self {
        let title = title.into();
        Self {
            #[cfg(feature = "viewer")]
            window: Guest::open(&title).inspect_err(explain_plotting).ok(),
            title,
            names: Names::default(),
            plot: WorldPlot::default(),
        }
    }

    /// Names a car, which is otherwise `car 1`, `car 2` and so on.
    pub fn name(&mut self, car: DriverId, name: impl Into<String>) {
        #[cfg(feature = "viewer")]
        if let Some(window) = &mut self.window {
            return window.name(car, name.into());
        }
        self.names.set(car, name.into());
    }

    /// Gives the user the wheel of a car, with the camera behind it. With no window, the car keeps to its orders.
    pub fn hand_over(&mut self, car: DriverId, fleet: &mut Fleet) {
        #[cfg(feature = "viewer")]
        if let Some(window) = &mut self.window {
            window.hand_over(car, fleet);
        }
        let _ = (car, fleet);
    }

    /// Prints a line, and shows it in the window for a while.
    pub fn say(&mut self, text: impl Into<String>) {
        let text = text.into();
        let _ = writeln!(std::io::stdout(), "{text}");
        #[cfg(feature = "viewer")]
        if let Some(window) = &mut self.window {
            window.say(text);
        }
    }

    /// Whether it has a window, and so somebody who watches.
    pub fn has_window(&self) -> bool {
        #[cfg(feature = "viewer")]
        return self.window.is_some();
        #[cfg(not(feature = "viewer"))]
        false
    }

    /// Call it after each step of the world. A window holds the loop to real time, or for as long as it is paused,
    /// and makes the user's changes to the world and the fleet. Closing it ends the program.
    pub fn frame(&mut self, world: &mut PhysicsWorld, fleet: &mut Fleet) {
        #[cfg(feature = "viewer")]
        if let Some(window) = &mut self.window {
            return window.frame(world, fleet);
        }
        self.names.meet(fleet);
        self.plot.record(world, fleet);
    }

    fn write_plot(&self) -> Result<PathBuf> {
        let folder = target_folder();
        std::fs::create_dir_all(&folder).map_err(|cause| Error::Output { file: folder.clone(), cause })?;
        let stem = self.title.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "_");
        let name = folder.join(format!("{stem}.svg"));
        let mut file = OutputFile::create(&name)?;
        file.write(self.plot.to_svg(&self.title, |id| self.names.of(id).into()).as_bytes())?;
        file.finish().map(|()| name)
    }
}

impl Drop for Show {
    fn drop(&mut self) {
        if std::thread::panicking() {
            return;
        }
        #[cfg(feature = "viewer")]
        if let Some(window) = self.window.take() {
            return window.linger();
        }
        let _ = match self.write_plot() {
            Ok(file) => writeln!(std::io::stdout(), "Wrote {}", file.display()),
            Err(error) => writeln!(std::io::stderr(), "error: {error}"),
        };
    }
}

#[cfg(feature = "viewer")]
fn explain_plotting(error: &Error) {
    if let Error::NoWindow(cause) = error {
        let _ = writeln!(std::io::stderr(), "Cannot open a window: {cause}. Writing a plot instead.");
    }
}

/// Cargo's output folder if the program is in one, wherever it was started from.
fn target_folder() -> PathBuf {
    let (program, here) = (std::env::current_exe().unwrap_or_default(), std::env::current_dir().unwrap_or_default());
    let folder = program.ancestors().find(|folder| folder.join(".rustc_info.json").exists());
    folder.map_or(Path::new("target"), |folder| folder.strip_prefix(&here).unwrap_or(folder)).into()
}
