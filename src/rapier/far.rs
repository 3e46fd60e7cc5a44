//! Takes the bodies of far cars out of the physics, and puts them back.

use super::sense::{RapierScene, Recency};
use super::{Fleet, Viewer, WorldMut};

impl Fleet {
    /// Says who is watching, and so lets cars that are far from all of them do without physics. Call it before each tick,
    /// or whenever a viewer has moved. With no viewers in the list, all cars may be far.
    ///
    /// A [far](crate::Driver::is_far) car's chassis is disabled, and the fleet moves it along its way twice a second,
    /// by the same rules of traffic. It is a physical car again before a viewer, a player or a loose body comes near. See
    /// "Far cars" in `docs/crowds.md`.
    pub fn set_viewers(&mut self, viewers: impl IntoIterator<Item = Viewer>) {
        let known = self.viewers.get_or_insert_default();
        known.clear();
        known.extend(viewers);
    }

    /// Gives every car its physics back with the next [`apply`](Self::apply), for good or until viewers are set again.
    pub fn clear_viewers(&mut self) {
        self.viewers = None;
    }

    /// The [viewers](Self::set_viewers), unless all cars are to be physical.
    pub fn viewers(&self) -> Option<&[Viewer]> {
        self.viewers.as_deref()
    }

    pub(super) fn place_far_cars(&mut self, world: &mut WorldMut) {
        for chassis in self.stranded.drain(..) {
            world.bodies.get_mut(chassis).into_iter().for_each(|body| body.set_enabled(true));
        }
        if self.viewers.is_none() && !self.may_have_far_cars {
            return;
        }
        self.may_have_far_cars = self.viewers.is_some();
        let (view, mounts, mut changed) = (world.view(), &self.mounts, Vec::new());
        let recency = self.stand_in.as_ref().map_or(Recency::Stepped, Recency::Indexed);
        let scene = RapierScene {
            world: view,
            classifier: &self.classifier,
            cars: &self.bodies,
            movers: &self.movers,
            recency,
        };
        // Before a world's first step, a driver knows nothing of its ground.
        let has_stepped = self.drivers.time() > 1.5 * f64::from(view.step);
        let may_be_far = |slot: usize| has_stepped && mounts[slot].as_ref().is_some_and(|mount| mount.is_one_body());
        self.drivers.review_far_cars(self.viewers.as_deref(), (&scene, view.step), may_be_far, &mut changed);
        let moved = (0..mounts.len()).filter(|&slot| self.drivers.beat(slot).is_far && self.drivers.beat(slot).decides);
        changed.extend(moved);
        for slot in changed {
            let (Some(mount), Some(driver)) = (&mut self.mounts[slot], self.drivers.in_slot(slot)) else { continue };
            if !mount.place(driver, world) {
                self.drivers.recall(slot);
            }
        }
    }
}
