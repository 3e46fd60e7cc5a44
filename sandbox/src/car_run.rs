//! How one car of a scenario is doing.

use wheelman::{Controls, Driver, DriverId, Status, Trailer, Up, VehicleState};

use crate::scenario::Entrant;

/// A finished car slower than this many m/s is at rest.
const RESTING_SPEED: f32 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Presence {
    Pending,
    Here,
    Leaving,
    Gone,
}

/// One car: how it is now (or was when it despawned), and how it has done so far.
#[derive(Clone, Debug)]
pub struct CarRun {
    name: String,
    /// From when it appears, and still after it has gone.
    pub(crate) id: Option<DriverId>,
    pub(crate) presence: Presence,
    state: VehicleState,
    trailer: Option<Trailer>,
    controls: Controls,
    status: Status,
    appeared_at: Option<f64>,
    finished_at: Option<f64>,
    distance: f64,
    /// Its speed over the last step. A body at rest on ray-cast springs reports a vertical velocity, but stays put.
    pace: f32,
    top_speed: f32,
    pub(crate) lap_times: Vec<f32>,
}

impl CarRun {
    pub(crate) fn pending(entrant: &Entrant) -> Self {
        Self {
            name: entrant.name.clone(),
            id: None,
            presence: Presence::Pending,
            state: VehicleState::new(entrant.at, Up::Y.direction(entrant.heading), Up::Y.vector()),
            trailer: None,
            controls: Controls::STOP,
            status: Status::Waiting,
            appeared_at: None,
            finished_at: None,
            distance: 0.0,
            pace: 0.0,
            top_speed: 0.0,
            lap_times: Vec::new(),
        }
    }

    pub(crate) fn appear(&mut self, driver: &Driver) {
        (self.id, self.presence, self.state) = (Some(driver.id()), Presence::Here, *driver.state());
    }

    pub(crate) fn note(&mut self, driver: &Driver, time: f64, step: f32) {
        let moved = (driver.state().position() - self.state.position()).norm();
        self.pace = if self.appeared_at.is_some() { moved / step } else { driver.state().speed().abs() };
        self.appeared_at.get_or_insert(time);
        self.distance += f64::from(moved);
        (self.state, self.controls, self.status) = (*driver.state(), driver.controls(), driver.status());
        self.trailer = driver.trailers().first().copied();
        self.top_speed = self.top_speed.max(self.state.speed().abs());
        self.finished_at = self.status.is_finished().then(|| self.finished_at.unwrap_or(time));
    }

    pub(crate) fn is_done(&self) -> bool {
        match self.presence {
            Presence::Pending => false,
            Presence::Here => self.status.is_finished() && self.pace < RESTING_SPEED,
            Presence::Leaving | Presence::Gone => true,
        }
    }

    /// Its name in the scenario.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its driver in the [`fleet`](crate::Simulation::fleet), unless it has despawned or is yet to appear.
    pub fn driver(&self) -> Option<DriverId> {
        self.id.filter(|_| self.presence != Presence::Gone)
    }

    /// Where it is and how it moves.
    pub fn state(&self) -> &VehicleState {
        &self.state
    }

    /// What it tows.
    pub fn trailer(&self) -> Option<&Trailer> {
        self.trailer.as_ref()
    }

    /// Its driver's inputs.
    pub fn controls(&self) -> Controls {
        self.controls
    }

    /// What its driver is doing; waiting, if it is yet to appear.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Its status in a word, which is `pending` until it appears.
    pub(crate) fn status_word(&self) -> String {
        if self.presence == Presence::Pending { "pending".into() } else { self.status.to_string() }
    }

    /// When it came into the world, in seconds.
    pub fn appeared_at(&self) -> Option<f64> {
        self.appeared_at
    }

    /// When its driver finished, in seconds.
    pub fn finished_at(&self) -> Option<f64> {
        self.finished_at
    }

    /// How far it has moved, in metres.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// The fastest that it has gone, in m/s.
    pub fn top_speed(&self) -> f32 {
        self.top_speed
    }

    /// The time of each completed lap, in seconds.
    pub fn lap_times(&self) -> &[f32] {
        &self.lap_times
    }
}
