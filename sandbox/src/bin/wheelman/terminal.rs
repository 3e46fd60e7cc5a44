//! What the subcommands share: their arguments, and what they print.

use std::io::Write;
use std::path::{Path, PathBuf};

use wheelman_sandbox::{Error, Result};

/// Prints without `println!`'s panic when the reader has gone, as in `wheelman run | head -1`.
pub fn say(text: impl std::fmt::Display) {
    let _ = write!(std::io::stdout(), "{text}");
}

pub fn axis(name: &str) -> Result<wheelman::Up, serde_json::Error> {
    serde_json::from_value(name.to_lowercase().into())
}

/// Refuses an output that would replace an input or another output.
pub fn refuse_overwriting<'a>(
    inputs: impl Iterator<Item = &'a PathBuf>,
    outputs: impl Iterator<Item = &'a PathBuf>,
) -> Result<()> {
    let identity = |file: &Path| file.canonicalize().or_else(|_| std::path::absolute(file)).unwrap_or(file.into());
    let mut taken: Vec<PathBuf> = inputs.map(|file| identity(file)).collect();
    for file in outputs.filter(|file| file.is_file() || !file.exists()) {
        if taken.contains(&identity(file)) {
            return Err(Error::input(file, "is already read or written by this run"));
        }
        taken.push(identity(file));
    }
    Ok(())
}
