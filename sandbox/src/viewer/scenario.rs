//! The window on a scenario, which follows its files.

use std::path::{Path, PathBuf};

use wheelman::Curve;

use super::edits::Setup;
use wheelman::Up;

use super::files::{Kind, Watch};
use super::session::Session;
use super::window::{Next, Viewer};
use crate::car_run::CarRun;
use crate::error::Result;
use crate::names::Names;
use crate::reading::load_curve;
use crate::scenario::Scenario;
use crate::simulation::Simulation;

/// Opens a window on a scenario, or on the demo, and returns when it is closed. `curve` is a preset or a file that
/// every car gets. Call it from the main thread.
pub fn view(scenario: Option<&Path>, curve: Option<&Path>) -> Result<()> {
    view_with_up(scenario, curve, None)
}

/// The same, with the axis that is `up` in those path files for which the scenario gives none.
pub fn view_with_up(scenario: Option<&Path>, curve: Option<&Path>, up: Option<Up>) -> Result<()> {
    let mut live = Live::new(scenario, curve, up)?;
    let mut viewer = Viewer::open(&scenario.map_or("demo".into(), Path::to_string_lossy))?;
    live.introduce(&mut viewer.session);
    loop {
        let (world, fleet) = live.simulation.parts_mut();
        match viewer.advance(world, fleet) {
            Next::Step => live.simulation.step()?,
            Next::Drawn => live.follow_files(&mut viewer.session, Watch::has_changed),
            Next::Restart => live.restart(&mut viewer.session)?,
            Next::Close => return Ok(()),
        }
    }
}

pub(super) struct Live {
    pub simulation: Simulation,
    file: Option<PathBuf>,
    curve: Option<PathBuf>,
    up: Option<Up>,
    /// The last that was read without an error.
    scenario: Scenario,
    watches: Vec<Watch>,
    curve_files: Vec<PathBuf>,
    /// More than a curve has changed since the run began.
    needs_restart: bool,
}

impl Live {
    pub fn new(file: Option<&Path>, curve: Option<&Path>, up: Option<Up>) -> Result<Self> {
        let scenario = read(file, curve, up)?;
        let mut live = Self {
            up,
            simulation: Simulation::new(scenario.clone())?,
            file: file.map(Into::into),
            curve: curve.map(Into::into),
            scenario,
            watches: Vec::new(),
            curve_files: Vec::new(),
            needs_restart: false,
        };
        live.watch();
        Ok(live)
    }

    /// Names the cars, and points the curve editor at the first curve file in use.
    pub fn introduce(&self, session: &mut Session) {
        session.restart(self.names());
        let Some(file) = self.curve_files.first() else { return };
        let curve = Curve::load(file).ok();
        let user = self.simulation.fleet().iter().find(|driver| Some(driver.curve()) == curve.as_ref());
        session.selected = user.map(|driver| driver.id());
        // It is the scenario that gives the file's changes to its cars.
        session.slots[Kind::Curve as usize].link(file, Vec::new());
    }

    fn names(&self) -> Names {
        let mut names = Names::default();
        for car in self.simulation.cars() {
            car.driver().into_iter().for_each(|id| names.set(id, car.name().into()));
        }
        names
    }

    /// A changed curve is swapped in as the cars drive. Any other change starts the run again.
    pub fn follow_files(&mut self, session: &mut Session, mut has_changed: impl FnMut(&mut Watch) -> bool) {
        let changed: Vec<PathBuf> =
            self.watches.iter_mut().filter_map(|watch| has_changed(watch).then(|| watch.file.clone())).collect();
        let Some(first) = changed.first() else { return };
        self.needs_restart |= changed.iter().any(|file| !self.curve_files.contains(file));
        match self.take_up(session) {
            Ok(()) => session.say(format!("Loaded {}", first.display())),
            Err(error) => session.error = Some(error.to_string()),
        }
    }

    fn take_up(&mut self, session: &mut Session) -> Result<()> {
        let scenario = read(self.file.as_deref(), self.curve.as_deref(), self.up)?;
        if self.needs_restart {
            self.simulation = Simulation::new(scenario.clone())?;
            session.restart(self.names());
        } else {
            let cars: Vec<_> = self.simulation.cars().iter().map(CarRun::driver).collect();
            for ((old, new), id) in self.scenario.cars.iter().zip(&scenario.cars).zip(cars) {
                if old.curve != new.curve {
                    let setup = Setup { curve: Some(new.curve.clone()), ..Setup::default() };
                    session.edits.change(self.simulation.parts_mut().1, id.as_slice(), |_| setup.clone());
                }
            }
        }
        (self.scenario, self.needs_restart, session.error) = (scenario, false, None);
        self.watch();
        Ok(())
    }

    /// Reads the files again, and if they are bad starts the last good scenario.
    pub fn restart(&mut self, session: &mut Session) -> Result<()> {
        self.needs_restart = true;
        if let Err(error) = self.take_up(session) {
            self.simulation = Simulation::new(self.scenario.clone())?;
            session.restart(self.names());
            session.error = Some(error.to_string());
        }
        Ok(())
    }

    fn watch(&mut self) {
        let files = self.curve.iter().filter(|name| name.is_file()).chain(self.scenario.inputs());
        self.watches = files.map(Watch::new).collect();
        let files = self.watches.iter().map(|watch| watch.file.clone());
        self.curve_files = files.filter(|file| Curve::load(file).is_ok()).collect();
    }
}

fn read(file: Option<&Path>, curve: Option<&Path>, up: Option<Up>) -> Result<Scenario> {
    let mut scenario = file.map_or_else(Scenario::demo, |file| Scenario::load_with_up(file, up))?;
    if let Some(name) = curve {
        scenario.set_curve(&load_curve(name)?);
    }
    Ok(scenario)
}
