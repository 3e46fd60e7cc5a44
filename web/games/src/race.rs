//! Three laps against seven racers, from the back of the grid.

use std::f32::consts::TAU;

use serde_json::Value;
use wheelman::racing::{RacingLine, Standings};
use wheelman::rapier::Car;
use wheelman::{DriverId, Path, Point, Race, Racer, Result, Up, VehicleSpec};

use crate::stage::{PLAYER, Rules, Stage, stroke};

const COLOURS: [u32; 8] = [0xe5484d, 0x3e8bff, 0xf4f4f5, 0xb264e8, 0x22c3c3, 0xff8a3d, 0xff7ab8, PLAYER];
const LAPS: u32 = 3;
const POINTS: u16 = 180;
/// In metres.
const WIDTH: f32 = 13.0;
/// In seconds.
const START: f64 = 2.0;

pub struct GrandPrix {
    track: Path,
    standings: Standings<DriverId>,
}

/// The library's sines are the same on every platform, which the standard ones are not.
fn centre(index: u16) -> Point {
    let angle = TAU * f32::from(index) / f32::from(POINTS);
    let wave = |times: f32| Up::Y.direction(times * angle).x;
    let at = Up::Y.direction(angle - 1.1) * (105.0 + 26.0 * wave(3.0) + 11.0 * wave(5.0));
    Point::new(1.5 * at.x, 0.0, at.z)
}

impl GrandPrix {
    pub fn new(stage: &mut Stage) -> Result<Self> {
        stage.add_ground([0.0; 2], [3000.0; 2]);
        stage.camera.1 = 150.0;
        let track = Path::new((0..POINTS).map(centre))?.with_width(WIDTH)?.looped();
        let line = RacingLine::new(&track, &VehicleSpec::sedan())?;
        for (place, (colour, slot)) in
            (0_u8..).zip(COLOURS.into_iter().zip(line.grid(COLOURS.len(), &VehicleSpec::sedan())))
        {
            let racer = Racer::default().with_skill(0.3 + 0.1 * f32::from(place))?;
            let race = Race::new(&line).with_laps(LAPS).with_racer(racer).with_start(START);
            stage.player = Some(stage.add_car(&Car::sedan().in_state(slot), race, colour)?);
        }
        let mut standings = Standings::new(&line, LAPS);
        standings.set_start(START);
        Ok(Self { track, standings })
    }
}

impl Rules for GrandPrix {
    fn update(&mut self, Stage { fleet, .. }: &mut Stage) -> Result<()> {
        self.standings.update(fleet.time(), fleet.iter().map(|driver| (driver.id(), driver.state().position())))
    }

    fn paint(&self, _: &Stage) -> Vec<Value> {
        let lap = || self.track.waypoints().iter().cycle().take(usize::from(POINTS) + 1).map(|point| point.position());
        let across = Up::Y.vector().cross(&(centre(1) - centre(0))).normalize() * 0.5 * WIDTH;
        vec![
            stroke(lap(), WIDTH + 1.0, "#e8e8e8"),
            stroke(lap(), WIDTH, "#4a4f57"),
            stroke([centre(0) - across, centre(0) + across], 0.8, "#fff"),
        ]
    }

    fn news(&self, stage: &Stage) -> String {
        match stage.player.and_then(|id| self.standings.of(&id)) {
            Some(you) if you.finish_time().is_some() => format!("You finished in place {}", you.place()),
            Some(you) if you.is_wrong_way() => "Wrong way".into(),
            Some(you) if stage.fleet.time() > START => {
                format!("Lap {} of {LAPS}, place {}", you.laps() + 1, you.place())
            }
            _ => "Ready".into(),
        }
    }
}
