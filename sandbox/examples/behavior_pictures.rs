//! Runs each scenario in `scenarios/behaviors` and draws it, for the manual's page on behaviours.

use std::path::Path;

use wheelman_sandbox::{OutputFile, RunPlot, Scenario, Simulation};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let sandbox = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pictures = sandbox.join("../docs/images/behaviors");
    std::fs::create_dir_all(&pictures)?;
    for entry in std::fs::read_dir(sandbox.join("scenarios/behaviors"))? {
        let entry = entry?;
        let (mut simulation, mut plot) = (Simulation::new(Scenario::load(entry.path())?)?, RunPlot::new());
        plot.record(&simulation);
        while !simulation.is_over() {
            simulation.step()?;
            plot.record(&simulation);
        }
        let mut picture = OutputFile::create(pictures.join(entry.file_name()).with_extension("svg"))?;
        picture.write(plot.to_thumbnail(&simulation).as_bytes())?;
        picture.finish()?;
    }
    println!("Wrote the pictures in docs/images/behaviors");
    Ok(())
}
