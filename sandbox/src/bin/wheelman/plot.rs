//! `wheelman plot`.

use std::path::PathBuf;

use wheelman_sandbox::{OutputFile, Result, curve_plot, load_curve};

use crate::terminal::{refuse_overwriting, say};

#[derive(clap::Args)]
pub struct Options {
    /// Up to eight curve files or presets (default, gentle, sharp), drawn together
    #[arg(required = true, num_args = 1..=8, value_name = "CURVE")]
    curves: Vec<PathBuf>,
    /// Where to write the drawing
    #[arg(long, short, alias = "plot", value_name = "FILE", default_value = "curve.svg")]
    out: PathBuf,
}

pub fn plot(options: &Options) -> Result<()> {
    let named = |file: &PathBuf| Ok((file.display().to_string(), load_curve(file)?));
    let curves = options.curves.iter().map(named).collect::<Result<Vec<_>>>()?;
    refuse_overwriting(options.curves.iter(), [&options.out].into_iter())?;
    let mut file = OutputFile::create(&options.out)?;
    file.write(curve_plot(&curves).as_bytes())?;
    file.finish()?;
    say(format_args!("Wrote {}\n", options.out.display()));
    Ok(())
}
