//! What a collider means to a driver.

use std::sync::Arc;

use rapier3d::prelude::{Collider, ColliderHandle, RigidBody, RigidBodySet};

use super::things::is_enabled;

/// What a collider means to drivers and to navmesh baking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Class {
    /// Part of the level: driven on or avoided as its shape dictates, and baked into navmeshes while it is at rest.
    Level,
    /// Driven on or avoided like the level, but never baked: debris, a player's car.
    Loose,
    /// Neither avoided, ridden on nor baked: a sensor, a traffic cone. If it is solid, the hull still hits it.
    Ignored,
    /// A bridge, a lift or a ferry: the level while its body lies flat and is 2.5 m or more across both ways, and
    /// otherwise loose, like a gate or a raised drawbridge.
    Platform,
}

impl Class {
    /// The default rule: sensors are ignored, fixed colliders are the level, kinematic ones are platforms, and the rest
    /// are loose.
    pub fn of(collider: &Collider, body: Option<&RigidBody>) -> Self {
        if collider.is_sensor() {
            Self::Ignored
        } else if body.is_none_or(RigidBody::is_fixed) {
            Self::Level
        } else if body.is_some_and(RigidBody::is_kinematic) {
            Self::Platform
        } else {
            Self::Loose
        }
    }
}

type Rule = dyn Fn(ColliderHandle, &Collider, Option<&RigidBody>) -> Class + Send + Sync;

/// The one rule that gives each collider its [`Class`]. The default is [`Class::of`].
#[derive(Clone, Default)]
pub struct Classifier(Option<Arc<Rule>>);

impl Classifier {
    /// A rule of your own, given each enabled collider and the body that it is attached to.
    pub fn new(rule: impl Fn(ColliderHandle, &Collider, Option<&RigidBody>) -> Class + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(rule)))
    }

    pub(super) fn is_custom(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn class(&self, handle: ColliderHandle, collider: &Collider, bodies: &RigidBodySet) -> Class {
        let body = collider.parent().and_then(|parent| bodies.get(parent));
        if !is_enabled(collider, body) {
            return Class::Ignored;
        }
        match &self.0 {
            Some(rule) => rule(handle, collider, body),
            None => Class::of(collider, body),
        }
    }
}

impl std::fmt::Debug for Classifier {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if self.0.is_some() { "Classifier(custom)" } else { "Classifier(default)" })
    }
}
