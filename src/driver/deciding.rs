//! One tick of many drivers.

use super::spread::{BATCH, for_each};
use super::{Driver, Drivers, Event, Tick};
use crate::context::World;
use crate::error::{Result, in_range};
use crate::traffic::{CONGESTION_INTERVAL, Outline};
use crate::vehicle::{Controls, checked_gravity};

/// Another thread is worth waking for this many drivers who decide, or for this many that are sensed.
const FEWEST_DECIDING: usize = 48;
const FEWEST_SENSED: usize = 512;
/// In a fleet of fewer than this, every driver decides in every tick: resting would save next to nothing.
const FEWEST_TO_REST: usize = 32;
/// Each driver adds this many units to what looks and jobs may take, since every car needs some as it goes.
const JOB_WORK_FOR_EACH: u32 = 10;
/// Whatever could not wait, at least this share of the budget is left for what can.
const LEAST_SHARE: u32 = 3;
/// This share is held back, since a search finishes the step that it is in when its work runs out.
const OVERRUN_SHARE: u32 = 6;
/// And this share from baking, whose steps are longer.
#[cfg(feature = "navmesh")]
const BAKING_OVERRUN_SHARE: u32 = 4;
/// Small jobs are done without asking, out of at least this share of the budget.
const SPARE_SHARE: u32 = 8;
/// Preparing takes at most this many rounds, each with this many units, in ticks of so many seconds.
const MOST_ROUNDS: usize = 200;
const ROUND_WORK: u32 = 1 << 30;
const NO_TIME: f32 = 1.0e-6;

/// What a tick must know of a driver without looking at it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Beat {
    /// A far car is left alone until then.
    pub wakes_at: f64,
    #[cfg(feature = "rapier")]
    pub is_far: bool,
    /// It is deciding in this tick.
    pub decides: bool,
    /// It has something for the next pass that is made in order.
    has_business: bool,
    /// The planning work that it has taken without asking.
    taken: u32,
    /// It stands, and may be waiting for another.
    is_waiting: bool,
}

impl Beat {
    /// Has the next tick ask the driver whether it is due, since something may have woken it.
    pub(super) fn stir(&mut self) {
        self.wakes_at = 0.0;
    }
}

impl Drivers {
    /// Has every driver decide on its [`Controls`].
    ///
    /// A car with a bad state brakes and says so in its status, and the others drive on. A step or a gravity that
    /// is not above zero is an error, and every car brakes.
    pub fn decide(&mut self, tick: &Tick) -> Result<()> {
        self.decide_reading(tick, &mut vec![(); self.slots.len()], &|(), _| {})
    }

    /// Does now, however long it takes, what the drivers' orders would have them wait for: lines, routes and baking.
    /// Call it at the end of loading, and every car sets off in the first tick. No time passes, whatever the tick's step.
    pub fn prepare(&mut self, tick: &Tick) -> Result<()> {
        self.prepare_reading(tick, &mut vec![(); self.slots.len()], &|(), _| {})
    }

    /// [`decide`](Self::decide), where `read` tells a driver its state from the one of `cars` that has its slot.
    pub(crate) fn decide_reading<C: Send>(
        &mut self,
        tick: &Tick,
        cars: &mut [C],
        read: &(impl Fn(&mut C, &mut Driver) + Sync),
    ) -> Result<()> {
        self.events.clear();
        self.check(tick)?;
        self.events.append(&mut self.untold);
        self.run(tick, self.planning_budget(), cars, read);
        self.time += f64::from(tick.step);
        Ok(())
    }

    pub(crate) fn prepare_reading<C: Send>(
        &mut self,
        tick: &Tick,
        cars: &mut [C],
        read: &(impl Fn(&mut C, &mut Driver) + Sync),
    ) -> Result<()> {
        let tick = Tick { step: NO_TIME, ..*tick };
        self.check(&tick)?;
        self.is_prepared = true;
        std::mem::swap(&mut self.events, &mut self.untold);
        for _ in 0..MOST_ROUNDS {
            self.iter_mut().for_each(Driver::wake);
            self.run(&tick, ROUND_WORK, cars, read);
            if self.planners.is_idle() {
                break;
            }
        }
        std::mem::swap(&mut self.events, &mut self.untold);
        Ok(())
    }

    fn check(&mut self, tick: &Tick) -> Result<()> {
        let checked = in_range("step", tick.step, NO_TIME..=1.0).and(checked_gravity(tick.gravity));
        #[cfg(feature = "roads")]
        let checked = checked.and(self.check_roads());
        if checked.is_err() {
            self.iter_mut().for_each(|driver| *driver.controls_mut() = Controls::STOP);
        }
        checked.map(drop)
    }

    fn run<C: Send>(&mut self, tick: &Tick, budget: u32, cars: &mut [C], read: &(impl Fn(&mut C, &mut Driver) + Sync)) {
        self.beats.resize(self.slots.len(), Beat::default());
        let spare_work = self.share_planning_budget(budget) / self.len().max(1) as u32;
        self.sense(tick, cars, read);
        let are_many = self.beats.iter().filter(|beat| beat.decides).nth(FEWEST_DECIDING).is_some();
        self.think(tick, spare_work, are_many);
        self.arbitrate();
        self.act(tick.step, are_many);
        self.collect();
    }

    /// Returns the units that drivers may take without asking.
    fn share_planning_budget(&mut self, whole: u32) -> u32 {
        let own = JOB_WORK_FOR_EACH * self.len() as u32;
        let mut wake = |slot: usize| self.beats[slot].stir();
        // What could not wait in the last tick will likely be as much in this one.
        let left =
            whole.saturating_add(own).saturating_sub(std::mem::take(&mut self.planners.taken)).max(whole / LEAST_SHARE);
        // Jobs come first and take up to half, or a quarter while cars wait for searches. Re-baking then takes half of the rest.
        let shared = left.min(whole);
        let for_jobs = left - shared + shared / if self.planners.queue.is_empty() { 2 } else { 4 };
        let for_jobs = self.planners.grant_jobs(&mut self.slots, for_jobs, &mut wake);
        let budget = left.saturating_sub(for_jobs).min(whole);
        #[cfg(feature = "navmesh")]
        let held_back = budget / if self.planners.queue.is_empty() { BAKING_OVERRUN_SHARE } else { 2 };
        #[cfg(feature = "navmesh")]
        let budget = budget - self.navigation.update(budget - held_back);
        let served = if budget > 0 { self.planners.sort(&self.slots, budget, self.time) } else { 0 };
        #[cfg(feature = "navmesh")]
        let budget =
            budget - self.navigation.serve_waves(&self.slots, &self.planners.queue, served, self.up, budget / 2);
        self.planners.serve(&mut self.slots, served, budget - budget / OVERRUN_SHARE, wake);
        (whole / SPARE_SHARE).max(if served > 0 || !self.planners.is_idle() { 0 } else { budget })
    }

    /// Takes the snapshot, and finds who is to decide.
    fn sense<C: Send>(&mut self, tick: &Tick, cars: &mut [C], read: &(impl Fn(&mut C, &mut Driver) + Sync)) {
        let (up, time, count) = (self.up, self.time, self.slots.len());
        self.traffic.outlines.resize(count, Outline::default());
        let shown = self.traffic.actors[..count].chunks_mut(BATCH).zip(self.traffic.outlines.chunks_mut(BATCH));
        let own = self.slots.chunks_mut(BATCH).zip(cars.chunks_mut(BATCH));
        let batches = self.beats.chunks_mut(BATCH).zip(own).zip(shown);
        for_each(
            batches,
            &mut Vec::new(),
            count >= FEWEST_SENSED,
            |((beats, (slots, cars)), (actors, outlines)), ()| {
                for (index, beat) in beats.iter_mut().enumerate() {
                    beat.decides = false;
                    if time < beat.wakes_at {
                        continue;
                    }
                    let Some(driver) = &mut slots[index] else {
                        outlines[index] = Outline::default();
                        continue;
                    };
                    read(&mut cars[index], driver);
                    beat.decides = driver.sense(&mut actors[index], (up, time), tick);
                    if beat.decides {
                        outlines[index] = actors[index].outline();
                    }
                    #[cfg(feature = "rapier")]
                    if beat.is_far {
                        beat.follow(driver);
                    }
                }
            },
        );
        self.traffic.index(count, tick.scene, up);
        if time % CONGESTION_INTERVAL < f64::from(tick.step)
            && self.traffic.outlines.iter().any(|car| car.finds_its_way)
        {
            self.traffic.congestion = self.traffic.congestion.with(&self.traffic.actors).into();
        }
        #[cfg(feature = "roads")]
        self.survey_roads(tick.step);
    }

    fn think(&mut self, &Tick { scene, game, step, .. }: &Tick, spare_work: u32, are_many: bool) {
        self.surfaces.prepare(self.up);
        let knots = self.deadlocks.drop_courtesies(&mut self.traffic, &mut self.slots, self.time);
        let world = World {
            scene,
            traffic: &self.traffic,
            #[cfg(feature = "navmesh")]
            navmeshes: &self.navigation.meshes,
            #[cfg(feature = "roads")]
            roads: self.roads.as_ref(),
            game,
            up: self.up,
            surfaces: &self.surfaces,
            step,
            time: self.time,
            is_blind: self.time == 0.0 && !self.is_prepared,
            is_backlogged: self.planners.is_backlogged,
            spare_work,
            is_large: self.slots.len() - self.vacant.len() >= FEWEST_TO_REST,
            lines: &self.lines,
        };
        self.deadlocks.retreat(knots, &world, &mut self.slots);
        let batches = self.slots.chunks_mut(BATCH).zip(self.beats.chunks_mut(BATCH));
        for_each(batches, &mut self.workspaces, are_many, |(slots, beats), workspace| {
            for (slot, beat) in slots.iter_mut().zip(beats).filter(|(_, beat)| beat.decides) {
                beat.has_business = slot.as_mut().is_some_and(|driver| driver.decide(&world, workspace));
            }
        });
    }

    /// Answers the drivers in a fixed order.
    fn arbitrate(&mut self) {
        let due = self.slots.iter_mut().zip(&self.beats).filter(|(_, beat)| beat.has_business);
        due.flat_map(|(slot, _)| slot).for_each(|driver| driver.file(&mut self.traffic));
    }

    /// Has each drive within the claim that it has.
    fn act(&mut self, step: f32, are_many: bool) {
        let most_lent = BATCH / 2 + self.len() / 8;
        let (up, actors) =
            (self.up, self.traffic.actors.chunks_mut(BATCH).zip(self.traffic.outlines.chunks_mut(BATCH)));
        let batches = self.beats.chunks_mut(BATCH).zip(self.slots.chunks_mut(BATCH)).zip(actors);
        for_each(batches, &mut self.workspaces, are_many, |((beats, slots), (actors, outlines)), workspace| {
            for ((beat, slot), (actor, outline)) in
                beats.iter_mut().zip(slots).zip(actors.iter_mut().zip(outlines)).filter(|((beat, _), _)| beat.decides)
            {
                let Some(driver) = slot else { continue };
                if driver.settle(actor, up, step) {
                    *outline = actor.outline();
                }
                driver.avoider.tidy(workspace, most_lent);
                beat.taken = std::mem::take(&mut driver.mind.work.job.taken);
                let (mind, is_slow) = (&driver.mind, driver.state().speed().abs() < 1.0);
                beat.is_waiting = is_slow && (mind.hindrance.is_some() || driver.is_on_road());
                beat.has_business = !(mind.work.is_idle() && mind.prepared.is_empty() && mind.events.is_empty());
                #[cfg(feature = "rapier")]
                beat.follow(driver);
            }
        });
    }

    /// Gathers what they have to tell.
    fn collect(&mut self) {
        self.deadlocks.waiting.clear();
        for (slot, beat) in self.beats.iter_mut().enumerate() {
            if std::mem::take(&mut beat.has_business)
                && let Some(Driver { mind, .. }) = &mut self.slots[slot]
            {
                self.planners.enrol(slot, &mut mind.work, self.time);
                std::mem::take(&mut mind.prepared).into_iter().for_each(|route| self.lines.add(route, self.time));
                self.events.extend(mind.events.drain(..).map(|kind| Event { driver: mind.id, kind }));
            }
            self.planners.taken = self.planners.taken.saturating_add(std::mem::take(&mut beat.taken));
            if beat.is_waiting {
                self.deadlocks.waiting.push(slot);
            }
        }
    }
}
