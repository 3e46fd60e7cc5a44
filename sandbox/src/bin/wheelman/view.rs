//! `wheelman view`.

use std::path::PathBuf;

use wheelman_sandbox::Result;

#[derive(clap::Args)]
pub struct Options {
    /// A scenario (TOML or JSON), or a path file (CSV, OBJ or TOML) to lap [default: the built-in demo]
    scenario: Option<PathBuf>,
    /// Give every car this steering curve: default, gentle, sharp or a file, which the editor then saves to
    #[arg(long, value_name = "CURVE")]
    curve: Option<PathBuf>,
    /// The axis that is up in path files with 3D points: x, y or z [default: y]
    #[arg(long, value_name = "AXIS", value_parser = crate::terminal::axis)]
    up: Option<wheelman::Up>,
}

#[cfg(feature = "viewer")]
pub fn view(options: &Options) -> Result<()> {
    wheelman_sandbox::view_with_up(options.scenario.as_deref(), options.curve.as_deref(), options.up)
}

#[cfg(not(feature = "viewer"))]
pub fn view(_: &Options) -> Result<()> {
    Err(wheelman_sandbox::Error::NoWindow("this build has no viewer: build it with `--features viewer`".into()))
}
