//! The one error type of the crate.

use std::path::PathBuf;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, where and why.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value is out of range or makes no sense.
    #[error("{what}: {cause}")]
    #[non_exhaustive]
    Invalid {
        /// The setting or argument.
        what: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A file's content is wrong.
    #[error("{}{}: {cause}", file.display(), line.map(|n| format!(", line {n}")).unwrap_or_default())]
    #[non_exhaustive]
    File {
        /// The file, as it was named.
        file: PathBuf,
        /// The line, counted from 1, if the fault is on one.
        line: Option<usize>,
        /// What is wrong there.
        cause: String,
    },
    /// A file could not be read or written.
    #[error("{}: {cause}", file.display())]
    #[non_exhaustive]
    Io {
        /// The file, as it was named.
        file: PathBuf,
        /// The system's error.
        cause: std::io::Error,
    },
    /// The id is of a driver that has been removed.
    #[error("no such driver: it has been removed")]
    UnknownDriver,
}

impl Error {
    /// An [`Invalid`](Self::Invalid) of your own, for a closure that has to return this crate's error.
    pub fn invalid(what: impl Into<String>, cause: impl Into<String>) -> Self {
        Self::Invalid { what: what.into(), cause: cause.into() }
    }
}

/// Passes a number within `range`, which NaN never is.
pub(crate) fn in_range(what: &str, value: f32, range: std::ops::RangeInclusive<f32>) -> Result<f32> {
    if range.contains(&value) {
        return Ok(value);
    }
    let (least, most) = range.into_inner();
    Err(Error::invalid(what, format!("must be from {least} to {most}, not {value}")))
}
