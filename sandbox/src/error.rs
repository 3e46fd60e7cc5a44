use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// The result of anything in the sandbox that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, where and why.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file that was named cannot be used.
    #[error("{}: {cause}", file.display())]
    #[non_exhaustive]
    Input {
        /// The file, as it was named.
        file: PathBuf,
        /// The place in it, and what is wrong there.
        cause: String,
    },
    /// Writing failed part-way.
    #[error("{}: {cause}", file.display())]
    #[non_exhaustive]
    Output {
        /// The file, as it was named.
        file: PathBuf,
        /// The system's error.
        cause: std::io::Error,
    },
    /// A window cannot be opened, for this reason.
    #[error("cannot open a window: {0}. To draw a run without one, use `wheelman run --plot run.svg`")]
    NoWindow(String),
    /// The library refused something.
    #[error(transparent)]
    Library(#[from] wheelman::Error),
}

impl Error {
    /// An [`Input`](Self::Input) of your own.
    pub fn input(file: &Path, cause: impl ToString) -> Self {
        Self::Input { file: file.into(), cause: cause.to_string() }
    }
}

/// A check within a file. Its error gathers the place, from the inside out.
pub(crate) type Checked<T> = std::result::Result<T, String>;

pub(crate) trait Place<T> {
    /// Puts `place` in front of the error.
    fn at(self, place: impl Display) -> Checked<T>;
}

impl<T, E: Display> Place<T> for std::result::Result<T, E> {
    fn at(self, place: impl Display) -> Checked<T> {
        self.map_err(|cause| format!("{place}: {cause}"))
    }
}

/// Passes a number within `range`, which NaN never is.
pub(crate) fn within<T: PartialOrd + Display>(what: &str, value: T, range: RangeInclusive<T>) -> Checked<T> {
    if range.contains(&value) {
        return Ok(value);
    }
    Err(format!("{what}: must be from {} to {}, not {value}", range.start(), range.end()))
}
