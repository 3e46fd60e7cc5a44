//! One driver in a saved game.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::avoid::{Avoidance, ContextModule};
use crate::behavior::Registry;
use crate::context::{LapCount, Progress, Racing, Status};
use crate::control::Tuning;
use crate::curve::Curve;
use crate::driver::Driver;
use crate::geometry::Vector;
use crate::scene::BodyId;
use crate::traffic::DriverId;
use crate::vehicle::{Controls, Handling, Patch, Slippery, Trailer, TrailerSpec, VehicleSpec, VehicleState};

/// One driver of a [`SavedGame`](crate::SavedGame): enough to tell which car it had, or to make that car again.
#[derive(Clone, Copy, Debug)]
pub struct SavedDriver<'a>(pub(super) &'a Record);

impl SavedDriver<'_> {
    /// The id that it had, and will have again.
    pub fn id(&self) -> DriverId {
        self.0.id
    }

    /// Its [tag](Driver::tag).
    pub fn tag(&self) -> u64 {
        self.0.tag
    }

    /// What it believed its car could do.
    pub fn spec(&self) -> &VehicleSpec {
        &self.0.spec
    }

    /// Its car's state when it last decided: one step before the world's, if that has been stepped since.
    pub fn state(&self) -> VehicleState {
        self.0.state.restored()
    }

    /// What it towed, nearest first, at the same moment.
    pub fn trailers(&self) -> Vec<Trailer> {
        self.0.trailers.iter().map(|(spec, state)| Trailer::new(*spec, state.restored())).collect()
    }

    #[cfg(feature = "rapier")]
    pub(crate) fn is_far(&self) -> bool {
        self.0.far
    }

    #[cfg(feature = "rapier")]
    pub(crate) fn chassis(&self) -> Option<BodyId> {
        self.0.chassis
    }
}

/// JSON has no infinity, so `None` stands for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Record {
    pub id: DriverId,
    pub tag: u64,
    chassis: Option<BodyId>,
    state: State,
    spec: VehicleSpec,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    trailers: Vec<(TrailerSpec, State)>,
    #[serde(default)]
    experience: Experience,
    tuning: Tuning,
    /// An index into the game's curves.
    pub curve: usize,
    avoidance: Avoidance,
    modules: Vec<String>,
    priority: i32,
    #[serde(default)]
    siren: bool,
    /// Its fleet had disabled its chassis.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    far: bool,
    exempt: Vec<DriverId>,
    /// Shares of its speed, and the seconds left of each.
    slowed: Vec<(f32, Option<f32>)>,
    /// Steering, throttle and brake, if somebody else has the wheel.
    manual: Option<[f32; 3]>,
    #[serde(default)]
    manual_handbrake: f32,
    random: u64,
    arrived: bool,
    /// Metres travelled and remaining, and laps.
    progress: Option<(f32, Option<f32>, u32)>,
    /// Of a race that later orders may take up again.
    #[serde(default)]
    race: Option<LapCount>,
    orders: Value,
}

/// A game that has none of this goes on driving to its specs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Experience {
    handling: Handling,
    learning: bool,
    gravity_scale: f32,
    grip_found: f32,
    /// That grip is believed in everywhere, as in rain.
    everywhere: bool,
    patches: Vec<Patch>,
}

impl Default for Experience {
    fn default() -> Self {
        Self {
            handling: Handling::new(),
            learning: false,
            gravity_scale: 1.0,
            grip_found: 1.0,
            everywhere: false,
            patches: Vec::new(),
        }
    }
}

impl Experience {
    fn of(driver: &Driver) -> Self {
        let (slippery, learning) = (&driver.core.known.slippery, driver.is_learning());
        let (grip_found, patches) = (slippery.share(), slippery.patches().into());
        Self {
            handling: driver.handling(),
            learning,
            gravity_scale: driver.gravity_scale(),
            grip_found,
            everywhere: slippery.is_everywhere(),
            patches,
        }
    }

    fn give_to(&self, driver: &mut Driver) -> Result<(), String> {
        if let Some(index) = self.patches.iter().position(|patch| !patch.is_sane()) {
            return Err(format!("patches[{index}]: is out of range"));
        }
        driver.set_handling(&self.handling);
        driver.set_learning(self.learning);
        driver.core.known.slippery = Slippery::with(self.grip_found, self.everywhere, self.patches.clone());
        driver.set_gravity_scale(self.gravity_scale).map_err(|cause| cause.to_string())
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct State {
    /// Position, forward, roof, velocity and angular velocity. One car's NaN must not stop the game being saved.
    vectors: [Option<[f32; 3]>; 5],
    grounded: bool,
}

impl State {
    fn restored(&self) -> VehicleState {
        let [position, forward, roof, velocity, spin] =
            self.vectors.map(|vector| vector.map_or(Vector::repeat(f32::NAN), Vector::from));
        let state = VehicleState::new(position, forward, roof);
        state.with_velocity(velocity).with_angular_velocity(spin).with_grounded(self.grounded)
    }

    fn of(state: &VehicleState) -> Self {
        let all = [state.position().coords, state.forward(), state.roof(), state.velocity(), state.angular_velocity()];
        let vectors = all.map(|vector| vector.iter().all(|part| part.is_finite()).then(|| vector.into()));
        Self { vectors, grounded: state.is_grounded() }
    }
}

fn finite(value: f32) -> Option<f32> {
    value.is_finite().then_some(value)
}

impl Registry {
    /// Names a [`ContextModule`] that drivers have been given. When saving it must be the very one that they share.
    pub fn with_context_module(mut self, name: impl Into<String>, module: Arc<dyn ContextModule>) -> Self {
        self.modules.insert(name.into(), Arc::new(module));
        self
    }

    fn module(&self, name: &str) -> Option<&Arc<dyn ContextModule>> {
        self.modules.get(name)?.downcast_ref()
    }
}

impl Record {
    pub fn of(driver: &Driver, registry: &Registry, curves: &mut Vec<Curve>) -> Result<Self, String> {
        let curve = curves.iter().rposition(|known| known == driver.curve()).unwrap_or_else(|| {
            curves.push(driver.curve().clone());
            curves.len() - 1
        });
        let name_of = |module: &Arc<dyn ContextModule>| {
            let is_it = |name: &&String| registry.module(name).is_some_and(|named| Arc::ptr_eq(named, module));
            registry.modules.keys().find(is_it).cloned().ok_or("a context module needs `Registry::with_context_module`")
        };

        Ok(Self {
            id: driver.id(),
            tag: driver.tag(),
            chassis: driver.mind.observer.body,
            state: State::of(driver.state()),
            spec: *driver.spec(),
            trailers: driver.trailers().iter().map(|trailer| (*trailer.spec(), State::of(trailer.state()))).collect(),
            experience: Experience::of(driver),
            tuning: *driver.tuning(),
            curve,
            avoidance: *driver.avoidance(),
            modules: driver.avoider.modules.iter().map(name_of).collect::<Result<_, _>>()?,
            far: driver.is_far(),
            priority: driver.priority(),
            siren: driver.siren(),
            exempt: driver.avoider.exempt.to_vec(),
            slowed: driver.slowed.iter().map(|&(share, seconds)| (share, finite(seconds))).collect(),
            manual: driver.manual.map(|controls| [controls.steer(), controls.throttle(), controls.brake()]),
            manual_handbrake: driver.manual.map_or(0.0, |controls| controls.handbrake()),
            random: driver.mind.rng.get_seed(),
            arrived: driver.status == Status::Arrived,
            progress: driver
                .progress()
                .and_then(|so_far| Some((finite(so_far.travelled)?, finite(so_far.remaining), so_far.laps))),
            race: driver.mind.racing.as_ref().and_then(|racing| racing.count),
            orders: serde_json::to_value(driver.behavior()).map_err(|cause| cause.to_string())?,
        })
    }

    pub fn driver(&self, registry: &Registry, curves: &[Curve]) -> Result<Driver, String> {
        let behavior = serde_path_to_error::deserialize(&self.orders).map_err(|cause| format!("orders: {cause}"))?;
        let mut driver = Driver::new(self.id, self.spec, SavedDriver(self).state(), behavior, self.random);
        (*driver.tuning_mut(), *driver.avoidance_mut()) = (self.tuning, self.avoidance);
        *driver.curve_mut() = curves[self.curve].clone();
        for name in &self.modules {
            let module = registry.module(name).ok_or_else(|| format!("context module {name:?} is not in the registry"));
            driver.add_context_module(module?.clone());
        }
        self.experience.give_to(&mut driver).map_err(|cause| format!("experience: {cause}"))?;
        driver.set_trailers(&SavedDriver(self).trailers()).map_err(|cause| format!("trailers: {cause}"))?;
        driver.set_tag(self.tag);
        driver.set_priority(self.priority);
        driver.set_siren(self.siren);
        driver.avoider.exempt.extend_from_slice(&self.exempt);
        for &(share, seconds) in &self.slowed {
            driver.slow(share, seconds.unwrap_or(f32::INFINITY)).map_err(|cause| format!("slowed: {cause}"))?;
        }
        driver.mind.racing = self.race.map(|count| Box::new(Racing { count: Some(count), ..Racing::default() }));
        if self.arrived {
            driver.status = Status::Arrived;
        }
        if let Some([steer, throttle, brake]) = self.manual {
            driver.take_wheel(Controls::new(steer, throttle, brake).with_handbrake(self.manual_handbrake));
        }
        driver.mind.progress = self.progress.map(|(travelled, remaining, laps)| Progress {
            travelled,
            remaining: remaining.unwrap_or(f32::INFINITY),
            laps,
        });
        Ok(driver)
    }
}
