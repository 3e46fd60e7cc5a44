//! Saying with a component what a collider means to drivers.

use std::sync::{Arc, PoisonError, RwLock};

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use wheelman::rapier::{Class, Classifier};

use crate::DriverFleet;

/// Overrides what a collider, or every collider of a rigid body, means to drivers: a cone to drive through, or a
/// kinematic gate to bake into the navmesh. A collider's own comes before its body's.
///
/// The first use of it replaces any classifier that you have given the [`DriverFleet`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable, on_insert = note, on_remove = forget)]
pub struct ObstacleClass(pub Class);

/// By the `user_data` that bevy_rapier gives colliders and bodies, which is their entity's bits. It is shared with
/// the classifiers because replacing one has the whole level read again.
#[derive(Resource, Clone, Default)]
pub(crate) struct Classes(Arc<RwLock<HashMap<u128, Class>>>);

pub(crate) fn register(app: &mut App) {
    app.init_resource::<Classes>();
}

fn note(world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let (Some(classes), Some(class)) = (world.get_resource::<Classes>(), world.get::<ObstacleClass>(entity)) {
        classes.0.write().unwrap_or_else(PoisonError::into_inner).insert(entity.to_bits().into(), class.0);
    }
}

fn forget(world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(classes) = world.get_resource::<Classes>() {
        classes.0.write().unwrap_or_else(PoisonError::into_inner).remove(&u128::from(entity.to_bits()));
    }
}

/// Only once the component is in use, so that other games pay nothing for it.
pub(crate) fn install_classifier(
    classes: Res<Classes>,
    _in_use: Populated<(), With<ObstacleClass>>,
    mut fleets: Query<&mut DriverFleet>,
) {
    for mut fleet in fleets.iter_mut().filter(|fleet| !fleet.reads_classes) {
        let Classes(classes) = classes.clone();
        fleet.reads_classes = true;
        fleet.set_classifier(Classifier::new(move |_, collider, body| {
            let classes = classes.read().unwrap_or_else(PoisonError::into_inner);
            let given = classes.get(&collider.user_data).or_else(|| classes.get(&body?.user_data));
            given.copied().unwrap_or_else(|| Class::of(collider, body))
        }));
    }
}
