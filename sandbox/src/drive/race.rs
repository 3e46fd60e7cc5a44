//! The `race` drive.

use serde::Deserialize;
use wheelman::racing::{Contact, LineSettings};
use wheelman::{Path, Race, Racer, Up};

use super::behaviors::Cast;
use super::line::WrittenLine;
use crate::error::Checked;
use crate::reading::{Coordinates, Files, NameOr};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a `path`")]
pub(crate) struct WrittenRace {
    path: NameOr<Vec<Coordinates<3>>>,
    closed: Option<bool>,
    laps: Option<u32>,
    width: Option<f32>,
    up: Option<Up>,
    margin: Option<f32>,
    run_off: Option<f32>,
    skill: Option<f32>,
    aggression: Option<f32>,
    contact: Option<Contact>,
    mistakes: Option<f32>,
    rubber_band: Option<f32>,
    rival: Option<String>,
}

/// A car's entry for a race.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub track: Path,
    pub laps: u32,
    pub settings: LineSettings,
    pub racer: Racer,
    rival: Option<String>,
}

impl WrittenRace {
    pub fn resolve(self, files: &mut Files) -> Checked<Entry> {
        let (settings, racer) = self.settings().map_err(|cause| cause.to_string())?;
        if self.rubber_band.is_some() && self.rival.is_none() {
            return Err("rubber_band: needs a `rival` to be tied to".into());
        }
        let Self { path, closed, laps, width, up, rival, .. } = self;
        let (track, laps) = WrittenLine { path, closed, there_and_back: false, laps, width, up }.resolve(files)?;
        Ok(Entry { track, laps, settings, racer, rival })
    }

    fn settings(&self) -> wheelman::Result<(LineSettings, Racer)> {
        let (line, racer) = (LineSettings::default(), Racer::default());
        Ok((
            line.with_margin(self.margin.unwrap_or(line.margin()))?
                .with_run_off(self.run_off.unwrap_or(line.run_off()))?,
            racer
                .with_skill(self.skill.unwrap_or(racer.skill()))?
                .with_aggression(self.aggression.unwrap_or(racer.aggression()))?
                .with_contact(self.contact.unwrap_or(racer.contact()))?
                .with_mistakes(self.mistakes.unwrap_or(racer.mistakes()))?
                .with_rubber_band(self.rubber_band.unwrap_or(racer.rubber_band()))?,
        ))
    }
}

impl Entry {
    /// The `race` of the car that is called `own`, tied to its rival if it has one.
    pub fn with_rival(&self, race: Race, own: &str, cast: &Cast) -> Checked<Race> {
        let Some(name) = &self.rival else { return Ok(race) };
        let rival = cast.get(name.as_str()).filter(|_| name != own);
        Ok(race.with_rival(*rival.ok_or_else(|| format!("rival: no other car is named {name:?}"))?))
    }
}
