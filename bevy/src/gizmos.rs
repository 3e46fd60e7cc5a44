//! wheelman's debug drawing, on gizmos.

use bevy::prelude::*;
use bevy_rapier3d::prelude::PhysicsSet;
use wheelman::debug::{Layers, Line};

use crate::DriverFleet;

/// Draws the drivers' paths, aims, predictions and navmeshes. Add it after `DefaultPlugins`.
#[derive(Clone, Copy, Debug, Default)]
pub struct DriverGizmosPlugin;

/// The gizmo group that [`DriverGizmosPlugin`] draws in. Change it, or switch it off, in the `GizmoConfigStore`.
#[derive(GizmoConfigGroup, Reflect, Clone, Debug, Default)]
#[non_exhaustive]
pub struct DriverGizmos {
    /// What to draw; everything at first.
    #[reflect(ignore)]
    pub layers: Layers,
    /// The one car to draw, without the navmeshes; `None` draws all.
    pub only: Option<Entity>,
}

impl Plugin for DriverGizmosPlugin {
    fn build(&self, app: &mut App) {
        app.init_gizmo_group::<DriverGizmos>().add_systems(PostUpdate, draw.after(PhysicsSet::Writeback));
    }
}

fn draw(mut gizmos: Gizmos<DriverGizmos>, fleets: Query<&DriverFleet>) {
    if !gizmos.config.enabled {
        return;
    }
    let DriverGizmos { layers, only } = *gizmos.config_ext;
    let mut sink = |line: Line| {
        gizmos.line(line.start().into(), line.end().into(), Srgba::from_f32_array(line.color()));
    };
    for fleet in &fleets {
        match only.map(|car| fleet.of(car)) {
            None => fleet.debug_draw(layers, &mut sink),
            Some(Some(driver)) => drop(fleet.debug_draw_driver(driver.id(), layers, &mut sink)),
            Some(None) => {}
        }
    }
}
