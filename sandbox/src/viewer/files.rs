//! The files that the editors load and save, and noticing when a file changes.

use std::path::{Path as FileName, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use wheelman::{Curve, DriverId, Path, Tuning, Up};

use super::edits::Setup;

const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// `None` for a file that is missing.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(file: &FileName) -> Stamp {
    let about = std::fs::metadata(file).ok()?;
    Some((about.modified().ok()?, about.len()))
}

/// Polls by name, which also follows editors that save by replacing the file.
pub(super) struct Watch {
    pub file: PathBuf,
    reported: Stamp,
    seen: Stamp,
    polled: Instant,
}

impl Watch {
    pub fn new(file: impl Into<PathBuf>) -> Self {
        let file = file.into();
        let now = stamp(&file);
        Self { file, reported: now, seen: now, polled: Instant::now() }
    }

    pub fn has_changed(&mut self) -> bool {
        self.polled.elapsed() >= POLL_INTERVAL && self.poll()
    }

    /// A change counts once it has been seen twice, so that a half-written file is not read.
    pub fn poll(&mut self) -> bool {
        let now = stamp(&self.file);
        let is_settled = std::mem::replace(&mut self.seen, now) == now;
        self.polled = Instant::now();
        is_settled && std::mem::replace(&mut self.reported, now) != now
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Curve,
    Tuning,
    Path,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Curve, Self::Tuning, Self::Path];

    pub fn load(self, file: &FileName, up: Up) -> wheelman::Result<Setup> {
        Ok(match self {
            Self::Curve => Setup { curve: Some(Curve::load(file)?), ..Setup::default() },
            Self::Tuning => Setup { tuning: Some(Tuning::load(file)?), ..Setup::default() },
            Self::Path => Setup { path: Some(Path::load_with_up(file, up)?), ..Setup::default() },
        })
    }

    /// `None` if the setup has no such thing.
    pub fn save(self, setup: &Setup, file: &FileName) -> Option<wheelman::Result<()>> {
        match self {
            Self::Curve => setup.curve.as_ref().map(|curve| curve.save(file)),
            Self::Tuning => setup.tuning.map(|tuning| tuning.save(file)),
            Self::Path => setup.path.as_ref().map(|path| path.save(file)),
        }
    }
}

/// One editor's file.
pub(super) struct Slot {
    /// As it is typed.
    pub name: String,
    /// The file that was last loaded or saved, and the cars that follow its changes.
    pub link: Option<(Watch, Vec<DriverId>)>,
    /// The name of a file that the user has been asked about replacing.
    pub doubted: Option<String>,
    pub error: Option<String>,
}

impl Slot {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), link: None, doubted: None, error: None }
    }

    pub fn link(&mut self, file: &FileName, cars: Vec<DriverId>) {
        *self = Self { link: Some((Watch::new(file), cars)), ..Self::new(&file.to_string_lossy()) };
    }

    pub fn is_doubted(&self) -> bool {
        self.doubted.as_ref() == Some(&self.name)
    }

    /// A file that this editor has neither loaded nor saved is replaced only when it is asked twice.
    pub fn may_write(&mut self) -> bool {
        let file = FileName::new(&self.name);
        let may = self.is_doubted() || !file.exists() || self.link.as_ref().is_some_and(|(own, _)| own.file == file);
        self.doubted = (!may).then(|| self.name.clone());
        may
    }
}
