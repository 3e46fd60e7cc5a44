//! The navmeshes that drivers plan on. Cars with one goal share one search, which is done before they decide.

use std::task::Poll;

use crate::geometry::{OriginShift, Shift, Vec3};
use crate::navmesh::{Corridor, GoalField, NavMesh};
use crate::traffic::DriverId;

/// This many cars that are waiting to plan for one goal make a wave.
const SMALLEST_WAVE: usize = 3;
/// The goals whose searches are kept; the one that was used longest ago goes first.
const MOST_FIELDS: usize = 8;

/// Names a navmesh that drivers have been given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NavMeshId(pub(crate) u64);

#[derive(Clone, Debug, Default)]
pub(crate) struct NavMeshes {
    pub all: Vec<(NavMeshId, NavMesh)>,
    pub waves: Waves,
    added: u64,
}

impl NavMeshes {
    pub fn add(&mut self, mesh: NavMesh) -> NavMeshId {
        self.added += 1;
        self.all.push((NavMeshId(self.added), mesh));
        NavMeshId(self.added)
    }
}

/// A car's need of a corridor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wish {
    pub driver: DriverId,
    pub from: Vec3,
    pub to: (NavMeshId, Vec3),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Waves {
    fields: Vec<(NavMeshId, GoalField)>,
    /// For this tick, each with its goal.
    found: Vec<(DriverId, Vec3, Corridor)>,
}

impl Waves {
    pub fn corridor(&self, driver: DriverId, goal: Vec3) -> Option<&Corridor> {
        self.found.iter().find(|found| (found.0, found.1) == (driver, goal)).map(|found| &found.2)
    }
}

impl NavMeshes {
    /// Finds corridors for those of `served`, whose turn it is to plan, that are in a wave with others or with
    /// `waiting`.
    pub fn serve(&mut self, served: &[Wish], waiting: impl Iterator<Item = Wish> + Clone, work: &mut u32) {
        let Waves { fields, found } = &mut self.waves;
        found.clear();
        fields.retain(|(id, _)| self.all.iter().any(|(known, _)| known == id));
        for wish in served {
            let Some((id, mesh)) = self.all.iter().find(|(id, _)| *id == wish.to.0) else { continue };
            // Which links a car can take is its own affair.
            if !mesh.links().is_empty() {
                continue;
            }
            let mut fellows = served.iter().copied().chain(waiting.clone()).filter(|other| other.to == wish.to);
            let mut field = match fields.iter().position(|(id, field)| (*id, field.goal()) == wish.to) {
                Some(index) => fields.remove(index).1,
                None if fellows.nth(SMALLEST_WAVE - 1).is_some() => GoalField::new(wish.to.1),
                None => continue,
            };
            if let Poll::Ready(Ok(corridor)) = field.corridor(mesh, wish.from, work) {
                found.extend((!corridor.is_stale(mesh)).then_some((wish.driver, wish.to.1, corridor)));
            }
            fields.insert(0, (*id, field));
            fields.truncate(MOST_FIELDS);
        }
    }
}

impl Shift for NavMeshes {
    fn shift(&mut self, by: &mut OriginShift) {
        self.all.iter_mut().for_each(|(_, mesh)| mesh.shift(by));
        self.waves = Waves::default();
    }
}
