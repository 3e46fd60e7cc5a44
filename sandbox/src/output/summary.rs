use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::simulation::Simulation;

/// The most cars that are listed one by one for a reader.
const LISTED_CARS: usize = 24;

/// How a run went. It displays as a table, and serialises as the summary file.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    version: u32,
    simulated_seconds: f64,
    steps: u64,
    ai_seconds: f64,
    physics_seconds: f64,
    cars: Vec<Outcome>,
}

#[derive(Clone, Debug, Serialize)]
struct Outcome {
    name: String,
    status: String,
    appeared_at: Option<f64>,
    finished_at: Option<f64>,
    distance: f64,
    top_speed: f32,
    lap_times: Vec<f32>,
    position: [f32; 3],
}

impl Summary {
    /// The run so far.
    pub fn of(simulation: &Simulation) -> Self {
        let cars = simulation.cars().iter().map(|car| Outcome {
            name: car.name().into(),
            status: car.status_word(),
            appeared_at: car.appeared_at(),
            finished_at: car.finished_at(),
            distance: car.distance(),
            top_speed: car.top_speed(),
            lap_times: car.lap_times().into(),
            position: car.state().position().into(),
        });
        Self {
            version: 1,
            simulated_seconds: simulation.time(),
            steps: simulation.steps(),
            ai_seconds: simulation.ai_time().as_secs_f64(),
            physics_seconds: simulation.physics_time().as_secs_f64(),
            cars: cars.collect(),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut listed: Vec<&Outcome> = self.cars.iter().collect();
        if listed.len() > LISTED_CARS {
            // Those that did not arrive are the ones to look into.
            listed.sort_by_key(|car| car.status == "arrived");
            listed.truncate(LISTED_CARS);
        }
        let wide = listed.iter().map(|car| car.name.chars().count()).fold(3, usize::max);
        let seconds = |time: Option<f64>| time.map_or("-".into(), |time| format!("{time:.2} s"));
        writeln!(f, "{:wide$}  status             time    distance   top speed   best lap", "car")?;
        for Outcome { name, status, finished_at, distance, top_speed, lap_times, .. } in listed {
            let (time, lap) =
                (seconds(*finished_at), seconds(lap_times.iter().copied().map(f64::from).reduce(f64::min)));
            writeln!(f, "{name:wide$}  {status:12} {time:>10} {distance:9.1} m {top_speed:7.1} m/s {lap:>10}")?;
        }
        if self.cars.len() > LISTED_CARS {
            let mut counts = BTreeMap::new();
            self.cars.iter().for_each(|car| *counts.entry(&car.status).or_insert(0) += 1);
            let counts: Vec<String> = counts.iter().map(|(status, count)| format!("{count} {status}")).collect();
            writeln!(f, "and {} more. In all: {}.", self.cars.len() - LISTED_CARS, counts.join(", "))?;
        }
        let Self { simulated_seconds, steps, ai_seconds, physics_seconds, .. } = self;
        write!(f, "Simulated {simulated_seconds:.1} s in {steps} steps: ")?;
        writeln!(f, "drivers took {ai_seconds:.3} s, and physics {physics_seconds:.3} s.")
    }
}
