//! Stuns and kicks a scenario's cars, each at its time.

use wheelman::rapier::Fleet;
use wheelman::rapier::rapier3d::prelude::{PhysicsWorld, Vector};

use crate::car_run::CarRun;
use crate::scenario::{Incident, Mishap, Scenario};

pub(crate) struct Incidents {
    /// Those that are still to come within the run, each with its car's index; the next last.
    due: Vec<(usize, Incident)>,
    /// The time by which the last shows in its car's motion.
    end: f64,
}

impl Incidents {
    pub fn new(scenario: &Scenario) -> Self {
        let cars = scenario.cars.iter().enumerate();
        let all = cars.flat_map(|(index, car)| car.incidents.iter().map(move |&incident| (index, incident)));
        let mut due: Vec<_> = all.filter(|(_, incident)| incident.time < scenario.duration).collect();
        due.sort_by(|a, b| b.1.time.total_cmp(&a.1.time));
        Self { end: due.first().map_or(0.0, |(_, last)| last.time + 2.0 * scenario.step), due }
    }

    pub fn are_over(&self, time: f64) -> bool {
        time >= self.end
    }

    /// Deals those that are due by `time`. One passes by a car that is not in the world just then.
    pub fn deal(
        &mut self,
        cars: &[CarRun],
        (world, fleet): (&mut PhysicsWorld, &mut Fleet),
        time: f64,
    ) -> wheelman::Result<()> {
        while let Some((index, Incident { mishap, .. })) = self.due.pop_if(|(_, next)| next.time <= time) {
            let Some(id) = cars[index].driver() else { continue };
            match mishap {
                Mishap::Stun { share, seconds } => fleet.driver_mut(id)?.slow(share, seconds)?,
                Mishap::Kick { velocity, spin } => {
                    let chassis = &mut world.bodies[fleet.chassis(id)?];
                    chassis.set_linvel(chassis.linvel() + Vector::from(velocity), true);
                    chassis.set_angvel(chassis.angvel() + Vector::Y * spin, true);
                }
            }
        }
        Ok(())
    }
}
