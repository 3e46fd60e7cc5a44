//! Undoes each cycle of drivers who wait for each other: by dropping a courtesy if there is one, or else by the
//! cheapest retreat. A car that is in the way of a retreat forms a cycle with it, and so makes room in its turn.

use super::Driver;
use crate::context::World;
use crate::recover::{Reach, Retreat};
use crate::traffic::{ALIGNED, Leave, Obstruction, Reason, Traffic};

/// A cycle that has been dealt with is left alone for this many seconds, and a courtesy is dropped for as long.
const RESPITE: f64 = 1.5;
/// The most cars of one cycle that look for a retreat, and the most cycles in one tick for which they do.
const MOST_OFFERS: usize = 6;
const MOST_SEARCHES: usize = 2;

#[derive(Clone, Debug, Default)]
pub(super) struct Deadlocks {
    /// The slots of the drivers who stand waiting for another.
    pub waiting: Vec<usize>,
    marks: Vec<usize>,
    /// Slots, and until when they are left alone.
    respites: Vec<(usize, f64)>,
    leaves: Vec<(usize, f64)>,
}

/// A car that might move, and the one that waits for it.
type Pair = (usize, usize);

impl Deadlocks {
    /// Drops a courtesy in each cycle that has one, and returns the others.
    pub fn drop_courtesies(
        &mut self,
        traffic: &mut Traffic,
        slots: &mut [Option<Driver>],
        time: f64,
    ) -> Vec<Vec<Pair>> {
        self.respites.retain(|&(_, until)| time < until);
        for (slot, _) in self.leaves.extract_if(.., |&mut (_, until)| time >= until) {
            traffic.actors[slot].leave = None;
        }
        let mut knots = Vec::new();
        for cycle in traffic.deadlocks(&self.waiting, &mut self.marks) {
            let leave = |&slot: &usize| {
                let car = &traffic.actors[slot];
                let leave = match car.wait.filter(|_| car.leave.is_none()).map(|wait| (wait.reason, wait.by))? {
                    (Reason::GoesFirst, Obstruction::Driver(id)) => Leave::Ahead(id),
                    (Reason::NoRoom, _) => Leave::IntoZone,
                    _ => return None,
                };
                Some((slot, leave, car.delayed))
            };
            let cheapest = cycle
                .iter()
                .filter_map(leave)
                .max_by(|a, b| (a.1 != Leave::IntoZone).cmp(&(b.1 != Leave::IntoZone)).then(a.2.total_cmp(&b.2)));
            let Some((slot, leave, _)) = cheapest else {
                knots.push(Vec::from_iter(cycle.iter().cycle().skip(1).copied().zip(cycle.iter().copied())));
                continue;
            };
            (traffic.actors[slot].leave, traffic.actors[slot].hold) = (Some(leave), f32::INFINITY);
            if let Some(driver) = &mut slots[slot] {
                driver.avoider.look_again();
                driver.wake();
            }
            self.leaves.push((slot, time + RESPITE));
        }
        // A driver who idles in somebody's way waits for nobody, but may as well move.
        for &slot in &self.waiting {
            let Some(idler) = traffic.awaited(slot).filter(|&other| slots[other].as_ref().is_some_and(Driver::is_idle))
            else {
                continue;
            };
            let (car, other) = (&traffic.actors[slot], &traffic.actors[idler]);
            if car.trajectory.steps[0].pose.facing.dot(&other.body.centre.facing) < ALIGNED || car.is_shunting {
                knots.push(vec![(idler, slot)]);
            }
        }
        knots
    }

    /// Has one car of each of `knots` make room.
    pub fn retreat(&mut self, knots: Vec<Vec<Pair>>, world: &World, slots: &mut [Option<Driver>]) {
        let mut searches = 0;
        for mut pairs in knots {
            let members = Vec::from_iter(pairs.iter().map(|&(slot, _)| slot));
            if searches == MOST_SEARCHES
                || members.iter().all(|slot| self.respites.iter().any(|respite| respite.0 == *slot))
            {
                continue;
            }
            searches += 1;
            self.respites.extend(members.iter().map(|&slot| (slot, world.time + RESPITE)));
            // To pull aside for the next in a queue seldom helps.
            let actors = &world.traffic.actors;
            pairs.sort_by_key(|&(_, waiter)| actors[waiter].wait.is_some_and(|wait| wait.reason == Reason::Ahead));
            pairs.truncate(MOST_OFFERS);
            let mut best: Option<(Pair, Retreat)> = None;
            for reach in [Reach::Near, Reach::Far, Reach::Anywhere] {
                for &(slot, waiter) in &pairs {
                    let to_beat = best.as_ref().map_or(f32::INFINITY, |(_, retreat)| retreat.cost);
                    #[cfg(feature = "roads")]
                    let wanting = actors[waiter].with_wanted_way();
                    #[cfg(not(feature = "roads"))]
                    let wanting = None;
                    let other = wanting.as_ref().unwrap_or(&actors[waiter]);
                    let offer = slots[slot]
                        .as_mut()
                        .and_then(|driver| driver.offer_retreat(world, other, &members, reach, to_beat));
                    best = offer.map(|retreat| ((slot, waiter), retreat)).or(best);
                }
            }
            if let Some(((slot, waiter), retreat)) = best
                && let (Some(driver), Some(other)) = (&mut slots[slot], actors[waiter].driver)
            {
                driver.make_room(retreat, other, world.time);
            }
        }
    }
}
