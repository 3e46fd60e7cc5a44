//! Times the ticks of a fleet, and reports its contacts.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use wheelman::rapier::Fleet;
use wheelman::rapier::rapier3d::prelude::*;

#[derive(Default)]
pub struct Meter {
    pub contacts: usize,
    touching: BTreeSet<[(u32, u32); 2]>,
    /// In `decide` and `apply`; and in the wheels and Rapier's step.
    thinking: Duration,
    physics: Duration,
    worst: Duration,
    ticks: u32,
}

impl Meter {
    /// Drives the fleet, and steps the world.
    pub fn tick(&mut self, fleet: &mut Fleet, world: &mut PhysicsWorld) -> wheelman::Result<()> {
        let start = Instant::now();
        fleet.decide(&*world)?;
        fleet.apply(&mut *world);
        let thinking = start.elapsed();
        fleet.update_vehicles(&mut *world);
        world.step();
        self.physics += start.elapsed() - thinking;
        (self.thinking, self.worst, self.ticks) = (self.thinking + thinking, self.worst.max(thinking), self.ticks + 1);

        let active = world.contact_pairs().filter(|pair| pair.has_any_active_contact());
        let now: BTreeSet<_> =
            active.map(|pair| [pair.collider1, pair.collider2].map(ColliderHandle::into_raw_parts)).collect();
        for pair in now.difference(&self.touching) {
            println!("contact at {:.2} s", fleet.time());
            let bodies = pair.iter().filter_map(|&(index, _)| world.colliders.get_unknown_gen(index)?.0.parent());
            for id in bodies.filter_map(|body| fleet.driver_of(body)) {
                println!("  at {:.0?}: {}", fleet.driver(id)?.state().position(), fleet.explain(id, |_| "a car")?);
            }
            self.contacts += 1;
        }
        self.touching = now;
        Ok(())
    }

    /// The drivers' time over the physics'.
    pub fn cost(&self) -> f64 {
        self.thinking.div_duration_f64(self.physics)
    }

    /// The drivers' mean time for a tick.
    pub fn mean_ms(&self) -> f64 {
        1000.0 * self.thinking.as_secs_f64() / f64::from(self.ticks)
    }

    /// And their longest.
    pub fn worst_ms(&self) -> f64 {
        1000.0 * self.worst.as_secs_f64()
    }
}
