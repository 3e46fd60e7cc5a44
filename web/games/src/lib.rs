//! Three small games, as the page sees them. The player's car drives itself until a key is pressed.

mod chase;
mod defence;
mod race;
mod stage;

use serde_json::json;
use stage::{Rules, Stage};
use wasm_bindgen::prelude::wasm_bindgen;
use wheelman::{Curve, Point};

/// Those that [`Game::new`] knows.
pub const GAMES: [&str; 3] = ["race", "defence", "chase"];

/// One game in play. Errors are text, which JavaScript throws.
#[wasm_bindgen]
pub struct Game {
    stage: Stage,
    rules: Box<dyn Rules>,
}

fn told<T>(outcome: wheelman::Result<T>) -> Result<T, String> {
    outcome.map_err(|error| error.to_string())
}

#[wasm_bindgen]
impl Game {
    /// Starts `race`, `defence` or `chase`.
    #[wasm_bindgen(constructor)]
    pub fn new(name: &str) -> Result<Game, String> {
        let mut stage = Stage::new();
        let rules: Box<dyn Rules> = match name {
            "race" => Box::new(told(race::GrandPrix::new(&mut stage))?),
            "defence" => Box::new(told(defence::Defence::new(&mut stage))?),
            "chase" => Box::new(told(chase::Chase::new(&mut stage))?),
            _ => return Err(format!("there is no game `{name}`")),
        };
        told(stage.fleet.prepare(&stage.world))?;
        Ok(Self { stage, rules })
    }

    /// A sixtieth of a second, with what the keys ask for, each from -1 to 1.
    pub fn step(&mut self, left: f32, ahead: f32) -> Result<(), String> {
        told(self.rules.update(&mut self.stage).and_then(|()| self.stage.step(left, ahead)))
    }

    /// A click on the ground, in metres.
    pub fn click(&mut self, x: f32, z: f32) {
        self.rules.click(&mut self.stage, Point::new(x, 0.0, z));
    }

    /// Gives every driver the steering curve through these keys, as x, y, x, y and so on.
    pub fn set_curve(&mut self, keys: &[f32]) -> Result<(), String> {
        self.stage.set_curve(told(Curve::new(keys.as_chunks().0.iter().map(|&[x, y]| (x, y))))?);
        Ok(())
    }

    /// The steering curve's value at `x`.
    pub fn sample_curve(&self, x: f32) -> f32 {
        self.stage.curve.sample(x)
    }

    /// What never changes, as JSON.
    pub fn paint(&self) -> String {
        json!(self.rules.paint(&self.stage)).to_string()
    }

    /// All that does, as JSON.
    pub fn frame(&self) -> String {
        let mut frame = self.stage.frame();
        frame["marks"] = json!(self.rules.marks(&self.stage));
        frame["news"] = self.rules.news(&self.stage).into();
        frame.to_string()
    }
}

/// Plays a game for `seconds` with scripted clicks, and hashes the bits of every body's motion in every step.
#[wasm_bindgen]
pub fn lockstep(name: &str, seconds: u32) -> Result<u64, String> {
    /// Those of FNV-1a.
    const BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x0100_0000_01b3;
    let (mut game, mut hash) = (Game::new(name)?, BASIS);
    for step in 0..60 * seconds {
        if step % 240 == 0 {
            let turn = step / 240;
            game.click((30 + turn * 37 % 100) as f32, (turn * 23 % 60) as f32 - 30.0);
        }
        game.step(0.0, 0.0)?;
        for (_, body) in game.stage.world.bodies.iter() {
            let numbers = [body.translation(), body.linvel(), body.angvel()].map(|vector| vector.to_array());
            // Adding nothing makes one of the two zeros.
            let bits = numbers.as_flattened().iter().map(|number| u64::from((number + 0.0).to_bits()));
            hash = bits.fold(hash, |hash, bits| (hash ^ bits).wrapping_mul(PRIME));
        }
    }
    Ok(hash)
}
