//! Which bodies belong to the fleet's cars.

use rapier3d::prelude::{Collider, RigidBody, RigidBodyHandle};
use thin_vec::ThinVec;

use super::WorldView;
use super::things::jointed_to;
use crate::scene::Observer;

/// A car has at most this many bodies, which bounds the search through a long chain.
const MOST_PARTS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Belonging {
    /// It is the car that the driver in this slot shows the others, or within that.
    Car(u32),
    /// It is hitched to this chassis, and others must see it for themselves.
    Towed(RigidBodyHandle),
}

/// A map of bodies that answers in one look, since every wheel's ray asks.
#[derive(Clone, Debug, Default)]
pub(super) struct CarBodies {
    /// By the handle's index, with its generation.
    slots: Vec<Option<(u32, Belonging)>>,
}

impl CarBodies {
    #[inline]
    fn get(&self, body: RigidBodyHandle) -> Option<Belonging> {
        let (index, generation) = body.into_raw_parts();
        self.slots.get(index as usize)?.filter(|slot| slot.0 == generation).map(|slot| slot.1)
    }

    pub fn set(&mut self, body: RigidBodyHandle, belonging: Belonging) {
        let (index, generation) = body.into_raw_parts();
        self.slots.resize(self.slots.len().max(index as usize + 1), None);
        self.slots[index as usize] = Some((generation, belonging));
    }

    pub fn remove(&mut self, body: RigidBodyHandle) {
        if self.get(body).is_some() {
            self.slots[body.into_raw_parts().0 as usize] = None;
        }
    }

    #[inline]
    pub fn contains(&self, body: RigidBodyHandle) -> bool {
        self.slot_of(body).is_some()
    }

    #[inline]
    pub fn slot_of(&self, body: RigidBodyHandle) -> Option<usize> {
        if let Belonging::Car(slot) = self.get(body)? { Some(slot as usize) } else { None }
    }

    #[inline]
    pub fn holds(&self, collider: &Collider) -> bool {
        collider.parent().is_some_and(|body| self.contains(body))
    }

    /// Whether a collider is some car's, or the observer's own trailer's.
    #[inline]
    pub fn hides(&self, collider: &Collider, observer: &Observer) -> bool {
        match collider.parent().and_then(|body| self.get(body)) {
            Some(Belonging::Towed(tug)) => observer.body == Some(tug.into()),
            belonging => belonging.is_some(),
        }
    }

    pub fn tug_of(&self, body: RigidBodyHandle) -> Option<RigidBodyHandle> {
        if let Belonging::Towed(tug) = self.get(body)? { Some(tug) } else { None }
    }

    /// Adds to `parts` every dynamic body that enabled joints hold to `chassis`, that no other car has and that `may_be` one.
    pub fn find_parts(
        &self,
        chassis: RigidBodyHandle,
        world: &WorldView,
        parts: &mut ThinVec<RigidBodyHandle>,
        may_be: impl Fn(&RigidBody) -> bool,
    ) {
        let (mut next, mut done) = (Some(chassis), 0);
        while let Some(body) = next.filter(|_| parts.len() < MOST_PARTS) {
            for other in jointed_to(body, world) {
                let is_free = other != chassis && self.get(other).is_none() && !parts.contains(&other);
                if is_free && world.bodies.get(other).is_some_and(|body| body.is_dynamic() && may_be(body)) {
                    parts.push(other);
                }
            }
            (next, done) = (parts.get(done).copied(), done + 1);
        }
    }
}
