//! The plugin, and where its systems run.

use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;
use bevy_rapier3d::plugin::systems::{update_pid_controllers, update_vehicle_controllers};
use bevy_rapier3d::prelude::{PhysicsSet, RapierContextSimulation, TimestepMode};

use crate::{DriverEvent, DriverFleet, assets, classes, fleet, navigation, seat, tick, viewers, wheels};

/// Drives every entity that has an [`AiDriver`](crate::AiDriver).
///
/// At start-up it finds the schedule in which Rapier updates its vehicles, and runs there. It may be added before
/// or after `RapierPhysicsPlugin`.
#[derive(Clone, Copy, Debug, Default)]
pub struct WheelmanPlugin;

/// The plugin's systems. They run in this order in `PhysicsSet::SyncBackend`, once before each update of the vehicles.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WheelmanSystems {
    /// Drivers take their orders, sense the world and decide, and [`DriverEvent`]s are sent.
    Decide,
    /// Their controls are written to the wheels.
    Apply,
}

impl Plugin for WheelmanPlugin {
    fn build(&self, app: &mut App) {
        app.add_message::<DriverEvent>().add_systems(PreStartup, join_physics_schedules);
        // This fails if a context exists already, which `equip_contexts` then sees to.
        let _ = app.try_register_required_components::<RapierContextSimulation, DriverFleet>();
        classes::register(app);
        assets::register(app);
    }

    fn finish(&self, app: &mut App) {
        // `AssetPlugin` may have been added after this one.
        assets::register(app);
    }
}

fn join_physics_schedules(mut schedules: ResMut<Schedules>) {
    let vehicles = update_vehicle_controllers.into_system_set().intern();
    let updates_vehicles = |schedule: &Schedule| {
        schedule.graph().systems.iter().any(|(_, system, _)| system.default_system_sets().contains(&vehicles))
    };
    let found = schedules.iter().map(|(_, schedule)| schedule).filter(|schedule| updates_vehicles(schedule));
    let labels: Vec<InternedScheduleLabel> = found.map(Schedule::label).collect();
    if labels.is_empty() {
        log::warn!("No schedule updates Rapier's vehicles, so no `AiDriver` will drive: add `RapierPhysicsPlugin`");
    }
    for label in labels {
        // The last system before the vehicles' own is the first to see every body as it will be stepped.
        let sets = (WheelmanSystems::Decide, WheelmanSystems::Apply)
            .chain()
            .in_set(PhysicsSet::SyncBackend)
            .after(update_pid_controllers)
            .before(update_vehicle_controllers);
        let decide = (
            warn_of_step_mode,
            fleet::equip_contexts,
            classes::install_classifier,
            seat::seat_drivers,
            navigation::bake,
            #[cfg(feature = "roads")]
            crate::roads::lay,
            viewers::tell_fleets,
            tick::decide,
            navigation::publish,
            tick::report,
        );
        schedules.configure_sets(label, sets);
        schedules.add_systems(label, decide.chain().in_set(WheelmanSystems::Decide));
        schedules.add_systems(label, tick::apply.in_set(WheelmanSystems::Apply));
        let round_vehicles = (
            wheels::prepare.after(WheelmanSystems::Apply).before(update_vehicle_controllers),
            wheels::restore.after(update_vehicle_controllers),
        );
        schedules.add_systems(label, round_vehicles.in_set(PhysicsSet::SyncBackend));
    }
}

fn warn_of_step_mode(mode: Option<Res<TimestepMode>>, fleets: Query<&DriverFleet>, mut warned: Local<bool>) {
    let is_unfit = matches!(mode.as_deref(), Some(TimestepMode::Interpolated { .. }));
    if !is_unfit {
        *warned = false;
    } else if fleets.iter().any(|fleet| !fleet.is_empty()) && !std::mem::replace(&mut *warned, true) {
        log::warn!(
            "`TimestepMode::Interpolated` takes any number of steps for one update of the vehicles, so their springs, \
             grip and drivers go wrong with the frame rate: use `Variable`, or `Fixed` with `in_fixed_schedule()`"
        );
    }
}
