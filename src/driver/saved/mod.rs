//! Saved games: every driver's orders, settings and progress, and nothing that it can work out again.

mod file;
mod one;
mod roads;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use one::SavedDriver;

use super::Drivers;
use crate::behavior::{Registry, Saving};
use crate::curve::Curve;
use crate::error::{Error, Result};
use crate::geometry::Up;
use crate::path::Path;
use crate::scene::{BodyId, Renaming};
use crate::traffic::{Actor, DriverId};
use crate::vehicle::Surfaces;

/// The latest that a clock may read, in seconds: some 30,000 years.
const LATEST: f64 = 1.0e12;

/// A record of every driver's orders, settings and progress, from which the cars plan afresh. Later releases read it.
///
/// It comes from [`Drivers::to_saved`], and goes to [`Drivers::restore`] or `Fleet::restore`. Keep it in a file of
/// its own, or inside your own saved game through serde, in any format.
#[derive(Clone, Debug)]
pub struct SavedGame(Record);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a saved game")]
struct Record {
    version: u32,
    time: f64,
    seed: u64,
    up: Up,
    planning_budget: u32,
    /// The ids that the next drivers will have, so that an id which was stale stays so.
    vacant: Vec<DriverId>,
    paths: Vec<Path>,
    curves: Vec<Curve>,
    #[serde(default)]
    surfaces: Surfaces,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    roads: Option<roads::Record>,
    drivers: Vec<one::Record>,
}

impl SavedGame {
    /// The drivers' [`time`](Drivers::time), in seconds.
    pub fn time(&self) -> f64 {
        self.0.time
    }

    /// Every driver.
    pub fn drivers(&self) -> impl ExactSizeIterator<Item = SavedDriver<'_>> {
        self.0.drivers.iter().map(SavedDriver)
    }
}

impl Record {
    /// Refuses what serde cannot: parts that do not fit together.
    fn check(&self) -> Result<(), String> {
        if !(0.0..=LATEST).contains(&self.time) {
            return Err(format!("time: must be from 0 to {LATEST}, not {}", self.time));
        }
        let ids = self.drivers.iter().map(|driver| &driver.id).chain(&self.vacant);
        let mut slots: Vec<u32> = ids.map(|id| id.slot).collect();
        slots.sort_unstable();
        if !slots.iter().zip(0..).all(|(&slot, expected)| slot == expected) {
            return Err("drivers: an id is repeated or missing".into());
        }
        match self.drivers.iter().position(|driver| driver.curve >= self.curves.len()) {
            Some(index) => Err(format!("drivers[{index}].curve: there is no such curve")),
            None => Ok(()),
        }
    }
}

fn refusal(index: usize, tag: u64, cause: String) -> Error {
    Error::invalid(format!("saved game: drivers[{index}] (tag {tag})"), cause)
}

impl Drivers {
    /// A record of every driver, to [`restore`](Self::restore) in another run of the game. Whatever could not be
    /// restored with this `registry` is an error now, and not when the player comes back.
    pub fn to_saved(&self, registry: &Registry) -> Result<SavedGame> {
        let (saving, mut curves) = (Saving::begin(registry, Vec::new()), Vec::new());
        let write = |(index, driver): (usize, &super::Driver)| {
            one::Record::of(driver, registry, &mut curves).map_err(|cause| refusal(index, driver.tag(), cause))
        };
        let drivers = self.iter().enumerate().map(write).collect::<Result<_>>()?;
        let saved = SavedGame(Record {
            version: file::VERSION,
            time: self.time(),
            seed: self.seed,
            up: self.up(),
            planning_budget: self.planning_budget(),
            vacant: self.vacant.clone(),
            paths: saving.finish(),
            curves,
            surfaces: self.surfaces.clone(),
            roads: self.saved_roads()?,
            drivers,
        });
        #[cfg(feature = "roads")]
        let registry = &self.roads().into_iter().fold(registry.clone(), Registry::with_roads);
        Self::restore(&saved, registry).map(|_| saved)
    }

    /// The drivers of a saved game, with the ids and the clock that they had. Add their navmeshes again, in the
    /// same order.
    pub fn restore(saved: &SavedGame, registry: &Registry) -> Result<Self> {
        Self::restore_among(saved, registry, BTreeMap::new())
    }

    /// The same, where more bodies than the registry's have new ids.
    pub(crate) fn restore_among(
        SavedGame(saved): &SavedGame,
        registry: &Registry,
        mut bodies: BTreeMap<BodyId, BodyId>,
    ) -> Result<Self> {
        bodies.extend(&registry.bodies);
        let _context = (Saving::begin(registry, saved.paths.clone()), Renaming::begin(bodies));
        let (mut drivers, count) = (Self::new(), saved.drivers.len() + saved.vacant.len());
        (drivers.time, drivers.seed, drivers.vacant) = (saved.time, saved.seed, saved.vacant.clone());
        drivers.surfaces = saved.surfaces.clone();
        drivers.set_up(saved.up);
        saved.roads.iter().try_for_each(|roads| drivers.restore_roads(roads, registry))?;
        drivers.set_planning_budget(saved.planning_budget);
        drivers.slots.resize_with(count, || None);
        drivers.traffic.actors.resize_with(count, Actor::default);
        for (index, record) in saved.drivers.iter().enumerate() {
            let driver = record.driver(registry, &saved.curves).map_err(|cause| refusal(index, record.tag, cause))?;
            drivers.slots[record.id.slot as usize] = Some(driver);
        }
        Ok(drivers)
    }
}
