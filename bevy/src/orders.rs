//! Orders that name entities and assets, and keeping a driver's behaviour in step with them.

use std::fmt;
use std::sync::Arc;

use bevy::prelude::*;
use bevy_rapier3d::prelude::RapierRigidBodySet;
use bevy_rapier3d::rapier::prelude::RigidBodyHandle;
use wheelman::world::{OriginShift, Shift};
use wheelman::{Behavior, Context, Driver, Evade, Fault, FollowPath, GoTo, Path, Proposal, Pursue, Status, Target, Up};

use crate::PathAsset;

type Recipe = dyn Fn(&mut Lookup) -> Result<Box<dyn Behavior>> + Send + Sync;

/// What an [`AiDriver`](crate::AiDriver) is to do. Every wheelman behaviour converts into it.
#[derive(Clone)]
pub struct Orders(Arc<Recipe>);

impl Orders {
    /// Orders made from entities and paths that `recipe` looks up. They are made again when one of those changes.
    ///
    /// [`GoTo`], [`Pursue`], [`Evade`] and [`FollowPath`] then keep their progress, and any other behaviour starts
    /// afresh. A rigid body that moves is not a change. If `recipe` fails, the car brakes and the error is logged.
    pub fn new<B: Into<Box<dyn Behavior>>>(recipe: impl Fn(&mut Lookup) -> Result<B> + Send + Sync + 'static) -> Self {
        Self(Arc::new(move |lookup| recipe(lookup).map(Into::into)))
    }

    /// A behaviour that is aimed at an entity: `Orders::aimed_at(player, GoTo::new)`. See [`Lookup::target`].
    pub fn aimed_at<B: Into<Box<dyn Behavior>>>(
        entity: Entity,
        behavior: impl Fn(Target) -> B + Send + Sync + 'static,
    ) -> Self {
        Self::new(move |lookup| Ok(behavior(lookup.target(entity))))
    }

    /// A behaviour on a path asset: `Orders::along(track, FollowPath::new)`. The car waits until it has loaded.
    pub fn along<B: Into<Box<dyn Behavior>>>(
        path: Handle<PathAsset>,
        behavior: impl Fn(Path) -> B + Send + Sync + 'static,
    ) -> Self {
        Self::new(move |lookup| Ok(behavior(lookup.path(&path)?)))
    }
}

impl<B: Into<Box<dyn Behavior>>> From<B> for Orders {
    fn from(behavior: B) -> Self {
        let behavior = behavior.into();
        Self::new(move |_| Ok(behavior.clone()))
    }
}

impl fmt::Debug for Orders {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Orders")
    }
}

/// Where entities and assets are found.
#[derive(Clone, Copy)]
pub(crate) struct Sources<'a> {
    pub bodies: &'a RapierRigidBodySet,
    pub position: &'a dyn Fn(Entity) -> Option<Vec3>,
    pub paths: Option<&'a Assets<PathAsset>>,
    /// Where the origin now is among the paths' points.
    pub origin: Vec3,
}

impl Sources<'_> {
    fn target(&self, entity: Entity) -> Option<Target> {
        let body = self.bodies.entity2body().get(&entity).map(|&body| Target::from(body));
        body.or_else(|| (self.position)(entity).map(Target::from))
    }

    fn path(&self, id: AssetId<PathAsset>) -> Option<&Path> {
        Some(&self.paths?.get(id)?.0)
    }
}

/// What a recipe asked for, and the answers that it got.
#[derive(Clone, Debug, Default)]
struct Asked {
    targets: Vec<(Entity, Option<Target>)>,
    paths: Vec<(AssetId<PathAsset>, Option<Path>)>,
}

impl Asked {
    fn has_changed(&mut self, sources: Sources) -> bool {
        let target_changed = |&(entity, known): &(Entity, Option<Target>)| match (known, sources.target(entity)) {
            // The behaviour sees for itself that a body has gone.
            (Some(Target::Body(_)), None) => false,
            // A point that is not a number never equals itself.
            (Some(Target::Point(known)), Some(Target::Point(now))) => known.map(f32::to_bits) != now.map(f32::to_bits),
            (known, now) => known != now,
        };
        let path_changed = |(id, known): &mut (AssetId<PathAsset>, Option<Path>)| {
            // Kept even if equal: clones compare at once, and equal copies point by point.
            sources.path(*id).is_some_and(|now| known.replace(now.clone()).as_ref() != Some(now))
        };
        self.targets.iter().any(target_changed) || self.paths.iter_mut().any(path_changed)
    }
}

/// Turns entities and handles into what behaviours take, in [`Orders::new`].
pub struct Lookup<'a> {
    sources: Sources<'a>,
    asked: Asked,
}

impl Lookup<'_> {
    /// An entity with a `RigidBody` is that body, with its size and velocity. Any other is the point where its
    /// `GlobalTransform` is. Once it is despawned, the driver reports `TargetGone`.
    pub fn target(&mut self, entity: Entity) -> Target {
        let target = self.sources.target(entity);
        self.asked.targets.push((entity, target));
        target.unwrap_or(RigidBodyHandle::invalid().into())
    }

    /// The path, or an error while it has not loaded. Pass that on with `?`, and the car waits for it.
    pub fn path(&mut self, path: &Handle<PathAsset>) -> Result<Path> {
        let found = self.sources.path(path.id()).cloned();
        self.asked.paths.push((path.id(), found.clone()));
        let mut path = found.ok_or("the path has not loaded")?;
        if self.sources.origin != Vec3::ZERO {
            path.shift(&mut OriginShift::new(self.sources.origin, Up::Y)?);
        }
        Ok(path)
    }
}

impl fmt::Debug for Lookup<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lookup").finish_non_exhaustive()
    }
}

/// Stands in for orders that cannot be made, with the status that says why.
#[derive(Clone)]
pub(crate) struct StandBy(pub Status);

impl Behavior for StandBy {
    fn propose(&mut self, _: &mut Context) -> Proposal {
        Proposal::Stop(self.0)
    }

    fn repeats(&self, current: &dyn Behavior) -> bool {
        current.downcast_ref::<Self>().is_some_and(|current| current.0 == self.0)
    }
}

/// The orders that a driver was last given.
#[derive(Clone, Debug, Default)]
pub(crate) struct Briefing {
    orders: Option<Arc<Orders>>,
    asked: Asked,
    pub error: Option<Arc<str>>,
}

impl Briefing {
    pub fn awaits_a_path(&self) -> bool {
        self.asked.paths.iter().any(|(_, path)| path.is_none())
    }

    /// Gives the driver its behaviour anew if the orders, or anything that they name, have changed.
    pub fn update(&mut self, orders: &Arc<Orders>, driver: &mut Driver, sources: Sources) {
        let is_same = self.orders.as_ref().is_some_and(|known| Arc::ptr_eq(known, orders));
        if is_same && !self.asked.has_changed(sources) {
            return;
        }
        let mut lookup = Lookup { sources, asked: Asked::default() };
        let made = (orders.0)(&mut lookup);
        *self = Self { orders: Some(orders.clone()), asked: lookup.asked, error: None };
        match made {
            Ok(behavior) if is_same && amend(driver.behavior_mut(), &*behavior) => {}
            Ok(behavior) => driver.set_behavior(behavior),
            Err(_) if self.awaits_a_path() => {
                driver.set_behavior(StandBy(Status::Waiting));
            }
            Err(error) => {
                self.error = Some(describe("its orders", &error));
                driver.set_behavior(StandBy(Status::Faulted(Fault::BadIntent)));
            }
        }
    }
}

/// Moves the target or the path of `current` to that of `new`, if both are of a kind that has progress to keep.
fn amend(current: &mut dyn Behavior, new: &dyn Behavior) -> bool {
    fn both<'a, B: Behavior>(current: &'a mut dyn Behavior, new: &'a dyn Behavior) -> Option<(&'a mut B, &'a B)> {
        current.downcast_mut().zip(new.downcast_ref())
    }
    if let Some((current, new)) = both::<GoTo>(current, new) {
        current.set_target(new.target());
    } else if let Some((current, new)) = both::<Pursue>(current, new) {
        current.set_target(new.target());
    } else if let Some((current, new)) = both::<Evade>(current, new) {
        current.set_target(new.target());
    } else if let Some((current, new)) = both::<FollowPath>(current, new).filter(|(a, b)| a.laps() == b.laps()) {
        current.set_path(new.path().clone());
    } else {
        return false;
    }
    true
}

/// One line: Bevy's errors go on with a backtrace.
pub(crate) fn describe(what: &str, error: &dyn fmt::Display) -> Arc<str> {
    format!("{what}: {}", error.to_string().lines().next().unwrap_or_default()).into()
}
