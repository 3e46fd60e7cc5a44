//! Which bodies belong to the fleet's cars.

use rapier3d::prelude::{Collider, RigidBodyHandle};

use super::WorldView;

/// A car has at most this many bodies, which bounds the search through a long chain.
const MOST_PARTS: usize = 256;

/// A set of bodies that answers in one look, since every wheel's ray asks.
#[derive(Clone, Debug, Default)]
pub(super) struct CarBodies {
    /// By the handle's index: its generation plus one, or 0.
    generations: Vec<u32>,
}

impl CarBodies {
    pub fn clear(&mut self) {
        self.generations.fill(0);
    }

    #[inline]
    pub fn contains(&self, body: RigidBodyHandle) -> bool {
        let (index, generation) = body.into_raw_parts();
        self.generations.get(index as usize) == Some(&generation.wrapping_add(1))
    }

    #[inline]
    pub fn holds(&self, collider: &Collider) -> bool {
        collider.parent().is_some_and(|body| self.contains(body))
    }

    /// Adds a chassis, and every dynamic body that is jointed to it.
    pub fn add(&mut self, chassis: RigidBodyHandle, world: &WorldView) {
        let (mut open, mut next, mut count) = (Vec::new(), Some(chassis), 0);
        while let Some(body) = next.filter(|_| count < MOST_PARTS) {
            if !self.contains(body) && world.bodies.get(body).is_some_and(|body| !body.is_fixed()) {
                let (index, generation) = body.into_raw_parts();
                self.generations.resize(self.generations.len().max(index as usize + 1), 0);
                self.generations[index as usize] = generation.wrapping_add(1);
                count += 1;
                if let Some((impulse, multibody)) = world.joints {
                    open.extend(impulse.attached_joints(body).map(|(a, b, ..)| if a == body { b } else { a }));
                    open.extend(multibody.attached_bodies(body));
                }
            }
            next = open.pop();
        }
    }
}
