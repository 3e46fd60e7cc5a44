//! The user's changes to cars' curves, tunings and paths: undone, redone, and kept through restarts.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use wheelman::rapier::Fleet;
use wheelman::{Curve, Driver, DriverId, FollowPath, Path, Tuning};

const MAX_UNDOS: usize = 200;

/// Any of the things that can be edited.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Setup {
    pub curve: Option<Curve>,
    pub tuning: Option<Tuning>,
    #[serde(skip)]
    pub path: Option<Path>,
}

impl Setup {
    pub fn of(driver: &Driver) -> Self {
        Self { curve: Some(driver.curve().clone()), tuning: Some(*driver.tuning()), path: path_of(driver).cloned() }
    }

    fn or(self, other: Self) -> Self {
        Self { curve: self.curve.or(other.curve), tuning: self.tuning.or(other.tuning), path: self.path.or(other.path) }
    }

    fn give_to(self, driver: &mut Driver) {
        if let Some(curve) = self.curve {
            *driver.curve_mut() = curve;
        }
        if let Some(tuning) = self.tuning {
            *driver.tuning_mut() = tuning;
        }
        if let (Some(path), Some(orders)) = (self.path, driver.behavior_mut().downcast_mut::<FollowPath>()) {
            orders.set_path(path);
        }
    }
}

pub(super) fn path_of(driver: &Driver) -> Option<&Path> {
    driver.behavior().downcast_ref::<FollowPath>().map(FollowPath::path)
}

type Setups = BTreeMap<DriverId, Setup>;

#[derive(Default)]
pub(super) struct Edits {
    changes: Setups,
    /// What the changed cars had before.
    originals: Setups,
    undos: Vec<Setups>,
    redos: Vec<Setups>,
    /// A drag is under way, and all its changes are undone as one.
    in_gesture: bool,
    /// Changed cars that have not been seen since a restart.
    awaited: BTreeSet<DriverId>,
}

impl Edits {
    /// Gives each of these cars what `change` makes of it.
    pub fn change(&mut self, fleet: &mut Fleet, cars: &[DriverId], change: impl Fn(&Driver) -> Setup) {
        for &id in cars {
            let Ok(driver) = fleet.driver_mut(id) else { continue };
            let (before, change) = (Setup::of(driver), change(driver));
            if change.clone().or(before.clone()) == before {
                continue;
            }
            if !std::mem::replace(&mut self.in_gesture, true) {
                self.undos.drain(..self.undos.len().saturating_sub(MAX_UNDOS - 1));
                self.undos.push(self.changes.clone());
                self.redos.clear();
            }
            let original = self.originals.remove(&id).unwrap_or_default();
            self.originals.insert(id, original.or(before));
            let earlier = self.changes.remove(&id).unwrap_or_default();
            self.changes.insert(id, change.clone().or(earlier));
            change.give_to(driver);
        }
    }

    pub fn end_gesture(&mut self) {
        self.in_gesture = false;
    }

    pub fn can_undo(&self) -> bool {
        !self.undos.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redos.is_empty()
    }

    pub fn undo(&mut self, fleet: &mut Fleet) {
        if let Some(earlier) = self.undos.pop() {
            let undone = self.switch_to(earlier, fleet);
            self.redos.push(undone);
        }
    }

    pub fn redo(&mut self, fleet: &mut Fleet) {
        if let Some(later) = self.redos.pop() {
            let replaced = self.switch_to(later, fleet);
            self.undos.push(replaced);
        }
    }

    /// Touches only what differs, as a program may have changed the rest since.
    fn switch_to(&mut self, changes: Setups, fleet: &mut Fleet) -> Setups {
        let replaced = std::mem::replace(&mut self.changes, changes);
        for (id, original) in &self.originals {
            let [from, to] = [&replaced, &self.changes].map(|all| all.get(id).cloned().unwrap_or_default());
            let wanted = to.clone().or(original.clone());
            let differences = Setup {
                curve: wanted.curve.filter(|_| from.curve != to.curve),
                tuning: wanted.tuning.filter(|_| from.tuning != to.tuning),
                path: wanted.path.filter(|_| from.path != to.path),
            };
            fleet.driver_mut(*id).into_iter().for_each(|driver| differences.clone().give_to(driver));
        }
        self.in_gesture = false;
        replaced
    }

    /// The world has been built anew; `renamed` tells which of its cars each old one is.
    pub fn restart(&mut self, renamed: impl Fn(DriverId) -> Option<DriverId>) {
        for all in [&mut self.changes, &mut self.originals].into_iter().chain(&mut self.undos).chain(&mut self.redos) {
            *all = std::mem::take(all).into_iter().filter_map(|(id, setup)| Some((renamed(id)?, setup))).collect();
        }
        self.awaited = self.originals.keys().copied().collect();
    }

    /// Gives the cars of a restarted world their changes. What the scenario itself has changed meanwhile wins.
    pub fn adopt(&mut self, fleet: &mut Fleet) {
        self.awaited.retain(|&id| {
            let Ok(driver) = fleet.driver_mut(id) else { return true };
            let fresh = Setup::of(driver);
            let old = self.originals.insert(id, fresh.clone()).unwrap_or(fresh.clone());
            if let Some(change) = self.changes.get_mut(&id) {
                change.curve.take_if(|_| old.curve != fresh.curve);
                change.tuning.take_if(|_| old.tuning != fresh.tuning);
                change.path.take_if(|_| old.path != fresh.path);
                change.clone().give_to(driver);
            }
            false
        });
    }

    /// The curves and tunings, for [`from_text`](Self::from_text) in another process.
    pub fn to_text(&self) -> String {
        serde_json::to_string(&self.changes.iter().collect::<Vec<_>>()).unwrap_or_default()
    }

    pub fn from_text(text: &str) -> Self {
        let changes: Setups = serde_json::from_str::<Vec<_>>(text).unwrap_or_default().into_iter().collect();
        let undos = if changes.is_empty() { Vec::new() } else { vec![Setups::new()] };
        Self { awaited: changes.keys().copied().collect(), changes, undos, ..Self::default() }
    }
}
