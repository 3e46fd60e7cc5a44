//! Noticing changes to a world's level colliders with no more than a shared loan of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rapier3d::parry::query::DefaultQueryDispatcher;
use rapier3d::prelude::{Collider, ColliderHandle, Pose, QueryFilter};

use super::shapes::{Placed, aabb, address};
use crate::geometry::{Bounds, OriginShift, Shift};
use crate::navmesh::level::Part;
use crate::navmesh::{Level, PartId, spend};
use crate::rapier::things::{Thing, groups_of, id_of, pose_of};
use crate::rapier::{Class, Classifier, WorldView, up_against};
use crate::scene::{BodyId, Groups};

/// Slots of the collider set that are looked at in a quiet tick, and at most while the count is unaccounted for.
const PATROL: u32 = 128;
const HUNT: u32 = 8192;
/// Free slots that are looked at in every tick, in case one collider came as another went.
const FRESH: usize = 4;
/// Slots looked at for a unit of work, and units for taking a change into the level.
const SLOTS_PER_WORK: u32 = 3;
const CHANGE_WORK: u32 = 40;
/// A collider that moves again within this many seconds is loose, until it has been still for as long.
const SETTLING_TIME: f32 = 1.0;
/// After a shift of the origin, places may differ by this many units in the last place of the shift. That adds up from
/// shift to shift, to at most this many metres.
const SHIFT_ROUNDING: (f32, f32) = (8.0, 0.02);

/// A platform can be driven on if it is this many metres across both ways.
const DECK_BREADTH: f32 = 2.5;

/// Which platforms have been found to be decks, in one look at the world: a ship has many colliders.
#[derive(Clone, Debug, Default)]
struct Decks(BTreeMap<BodyId, bool>);

impl Decks {
    #[inline]
    fn is_level(
        &mut self,
        classifier: &Classifier,
        handle: ColliderHandle,
        collider: &Collider,
        world: &WorldView,
    ) -> bool {
        let is_deck = |thing: Thing| {
            let up = thing.pose().rotation.inverse() * rapier3d::math::Vector::from(up_against(world.gravity).vector());
            let across = [1, 2].map(|turn| (up.abs().max_position() + turn) % 3);
            thing.extent(world).is_some_and(|extent| across.iter().all(|&axis| extent.extents()[axis] >= DECK_BREADTH))
        };
        match classifier.class(handle, collider, world.bodies) {
            Class::Platform => {
                let id = id_of(handle, collider);
                *self.0.entry(id).or_insert_with(|| Thing::find(id, world).is_some_and(is_deck))
            }
            class => class == Class::Level,
        }
    }
}

pub(in crate::rapier) fn has_level(world: &WorldView, classifier: &Classifier) -> bool {
    let mut decks = Decks::default();
    world.colliders.iter().any(|(handle, collider)| decks.is_level(classifier, handle, collider, world))
}

/// All that tells one level collider from another, but for its place.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Identity {
    handle: ColliderHandle,
    shape: u64,
    groups: Groups,
}

impl Identity {
    #[inline]
    fn of(handle: ColliderHandle, collider: &Collider) -> Self {
        Self { handle, shape: address(collider.shared_shape()), groups: groups_of(collider) }
    }
}

/// A level collider that has lately moved.
#[derive(Clone, Copy, Debug)]
struct Moved {
    handle: ColliderHandle,
    pose: Pose,
    /// Seconds since then.
    still: f32,
    /// It has moved more than once, and is not baked.
    is_loose: bool,
}

/// Why a collider is looked at.
#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    Tick,
    /// The game wants the level as it stands.
    Request,
}

/// What was last seen in a slot of the collider set.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Slot {
    #[default]
    Free,
    /// A collider that is not baked.
    Other,
    Level {
        identity: Identity,
        pose: Pose,
        part: PartId,
    },
}

#[derive(Clone, Debug, Default)]
struct Census {
    slots: Vec<Slot>,
    free: BTreeSet<u32>,
    /// These come and go more often than the level does.
    others: BTreeSet<u32>,
    slot_of: BTreeMap<PartId, u32>,
}

/// Keeps a [`Level`] in step with the colliders of a world that are of [`Class::Level`], or are platforms to drive on.
///
/// Rapier's step clears its own record of changes, so the watcher looks for itself. It finds an added collider
/// at once, and a removed one within a tick for every 8,192 colliders. One that was moved, reshaped, disabled or
/// swapped for another takes up to a tick for every 128, unless [`look_at`](Self::look_at) points it out. One that
/// keeps moving, such as a lift or a character, is left out until it has been still for a second.
///
/// ```
/// use wheelman::VehicleSpec;
/// use wheelman::navmesh::NavMesh;
/// use wheelman::rapier::rapier3d::prelude::*;
/// use wheelman::rapier::{Classifier, LevelWatcher};
///
/// let mut world = PhysicsWorld::new();
/// world.colliders.insert(ColliderBuilder::cuboid(50.0, 0.1, 50.0));
/// let mut watcher = LevelWatcher::new(&world, Classifier::default());
/// let mut mesh = NavMesh::bake(watcher.level(), &VehicleSpec::sedan())?;
///
/// // In every tick:
/// let mut work = 20_000;
/// watcher.update(&world, &mut work);
/// for failure in mesh.update(watcher.level(), &mut work) {
///     eprintln!("{failure}");
/// }
/// # Ok::<(), wheelman::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LevelWatcher {
    classifier: Classifier,
    level: Level,
    census: Arc<Census>,
    /// The next slot of the patrol.
    cursor: u32,
    /// Slots looked at since the count of colliders was last accounted for.
    hunted: usize,
    moved: BTreeMap<u32, Moved>,
    /// Places that differ by no more than this many metres are the same.
    slack: f32,
    decks: Decks,
}

impl LevelWatcher {
    /// Takes in all of the world's level colliders. The world need not have been stepped.
    pub fn new<'a>(world: impl Into<WorldView<'a>>, classifier: Classifier) -> Self {
        let world = world.into();
        let (mut census, mut parts, mut places) = (Census::default(), Vec::<Arc<dyn Part>>::new(), Vec::new());
        let mut decks = Decks::default();
        for (handle, collider) in world.colliders.iter() {
            let index = handle.into_raw_parts().0;
            let is_level = decks.is_level(&classifier, handle, collider, &world);
            let pose = pose_of(collider, world.bodies);
            match is_level.then(|| Placed::new(collider, pose)).flatten() {
                Some(placed) => {
                    places.push((index, Identity::of(handle, collider), pose));
                    parts.push(Arc::new(placed));
                }
                None => census.set(index, Slot::Other),
            }
        }
        let (level, ids) = Level::of(parts);
        places
            .into_iter()
            .zip(ids)
            .for_each(|((index, identity, pose), part)| census.set(index, Slot::Level { identity, pose, part }));
        Self {
            classifier,
            level,
            census: Arc::new(census),
            cursor: 0,
            hunted: 0,
            moved: BTreeMap::new(),
            slack: 0.0,
            decks,
        }
    }

    /// The level colliders as they were last seen, for [`NavMesh::bake`](crate::navmesh::NavMesh::bake) and
    /// [`NavMesh::update`](crate::navmesh::NavMesh::update).
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// Looks for changes, and takes what that costs from `work`. Call it once a tick.
    pub fn update<'a>(&mut self, world: impl Into<WorldView<'a>>, work: &mut u32) {
        let world = world.into();
        self.decks.0.clear();
        let mut looked = 0;
        let mut from = 0;
        while let Some((&index, moved)) = self.moved.range_mut(from..).next() {
            moved.still += world.step;
            self.look(&world, index, work);
            (from, looked) = (index + 1, looked + 1);
        }
        // Rapier puts a new collider in a slot that was freed, or else after the last.
        while *work > 0 && self.look(&world, self.census.slots.len() as u32, work) {}
        for likely in [|census| &census.free, |census| &census.others] as [fn(&Census) -> &BTreeSet<u32>; 2] {
            // Each list is gone through once for a mismatch; after that it is the patrol's turn.
            let (mut from, mut count) = (0, 0);
            while let Some(&index) = likely(&self.census).range(from..).next() {
                let wanted = count < FRESH || (count < HUNT as usize && self.hunted == 0 && !self.adds_up(&world));
                if !wanted || *work == 0 {
                    break;
                }
                self.look(&world, index, work);
                (from, count, looked) = (index + 1, count + 1, looked + 1);
            }
        }
        for step in 0..HUNT {
            let adds_up = self.adds_up(&world);
            if *work == 0 || (adds_up && step >= PATROL.min(self.census.slots.len() as u32)) {
                break;
            }
            self.hunted = if adds_up { 0 } else { self.hunted + 1 };
            // A collider that a whole round has not found is beyond the known slots, past some that are free again.
            let end = self.census.slots.len().max(self.hunted / 2);
            self.cursor = if (self.cursor as usize) + 1 < end { self.cursor + 1 } else { 0 };
            self.look(&world, self.cursor, work);
            looked += 1;
        }
        if self.adds_up(&world) {
            self.hunted = 0;
        }
        spend(work, looked / SLOTS_PER_WORK);
    }

    /// Looks now at every collider that is or was in `region`. One that has come there is seen once the world has
    /// been stepped.
    pub fn look_at<'a>(&mut self, world: impl Into<WorldView<'a>>, region: Bounds) {
        let world = world.into();
        if region.min().iter().chain(region.max().iter()).any(|x| x.is_nan()) {
            return;
        }
        self.decks.0.clear();
        let filter = QueryFilter::default();
        let queries =
            world.broad_phase.as_query_pipeline(&DefaultQueryDispatcher, world.bodies, world.colliders, filter);
        let present = queries.intersect_aabb_conservative(aabb(&region)).map(|(handle, _)| handle.into_raw_parts().0);
        let known = self.level.ids_within(&region).into_iter().filter_map(|id| self.census.slot_of.get(&id).copied());
        for index in known.chain(present).collect::<BTreeSet<_>>() {
            self.look_on(Occasion::Request, &world, index, &mut 0);
        }
    }

    /// Looks now at every collider that is or was in the world.
    pub(crate) fn look_at_all(&mut self, world: WorldView) {
        self.decks.0.clear();
        let last = world.colliders.iter().map(|(handle, _)| handle.into_raw_parts().0 + 1).max();
        for index in 0..last.unwrap_or(0).max(self.census.slots.len() as u32) {
            self.look_on(Occasion::Request, &world, index, &mut 0);
        }
    }

    fn adds_up(&self, world: &WorldView) -> bool {
        self.census.slots.len() - self.census.free.len() == world.colliders.len()
    }

    /// Looks at a collider that is known to have moved in this tick.
    pub(crate) fn notice(&mut self, world: &WorldView, collider: ColliderHandle) {
        self.look(world, collider.into_raw_parts().0, &mut 0);
    }

    #[inline]
    fn look(&mut self, world: &WorldView, index: u32, work: &mut u32) -> bool {
        self.look_on(Occasion::Tick, world, index, work)
    }

    fn is_same_place(&self, one: &Pose, other: &Pose) -> bool {
        one.rotation == other.rotation && one.translation.abs_diff_eq(other.translation, self.slack)
    }

    /// Follows a slot whose collider has lately moved, and tells whether that is to be left out.
    fn is_loose(&mut self, index: u32, now: Option<(ColliderHandle, Pose)>, occasion: Occasion, step: f32) -> bool {
        let Some(mut moved) = self.moved.get(&index).copied() else { return false };
        let pose = now.filter(|(handle, _)| *handle == moved.handle).map(|(_, pose)| pose);
        if let Some(pose) = pose.filter(|pose| !self.is_same_place(pose, &moved.pose)) {
            moved = Moved { pose, still: 0.0, is_loose: moved.is_loose || occasion == Occasion::Tick, ..moved };
        }
        if pose.is_none() || moved.still > if occasion == Occasion::Tick { SETTLING_TIME } else { 0.5 * step } {
            self.moved.remove(&index);
            return false;
        }
        self.moved.insert(index, moved);
        moved.is_loose
    }

    /// Brings one slot up to date, and tells whether it holds a collider.
    #[inline]
    fn look_on(&mut self, occasion: Occasion, world: &WorldView, index: u32, work: &mut u32) -> bool {
        let found = world.colliders.get_unknown_gen(index);
        let counts = |&(collider, handle): &(&Collider, ColliderHandle)| {
            self.decks.is_level(&self.classifier, handle, collider, world)
        };
        let level = found.filter(counts).map(|(collider, handle)| (collider, handle, pose_of(collider, world.bodies)));
        let is_loose = self.is_loose(index, level.map(|(_, handle, pose)| (handle, pose)), occasion, world.step);
        let level = level.filter(|_| !is_loose);
        let known = self.census.slots.get(index as usize).copied().unwrap_or_default();
        let same = match (known, level) {
            (Slot::Level { identity, pose: then, .. }, Some((collider, handle, pose))) => {
                let has_moved = !self.is_same_place(&then, &pose);
                if has_moved && identity.handle == handle && occasion == Occasion::Tick {
                    self.moved.insert(index, Moved { handle, pose, still: 0.0, is_loose: false });
                }
                !has_moved && identity == Identity::of(handle, collider)
            }
            (Slot::Other, None) => found.is_some(),
            (Slot::Free, None) => found.is_none(),
            _ => false,
        };
        if !same {
            spend(work, CHANGE_WORK);
            if let Slot::Level { part, .. } = known {
                self.level.remove(part);
            }
            let placed = level.and_then(|(collider, handle, pose)| {
                Some((Placed::new(collider, pose)?, Identity::of(handle, collider), pose))
            });
            let slot = match placed {
                Some((placed, identity, pose)) => {
                    Slot::Level { identity, pose, part: self.level.insert(Arc::new(placed)) }
                }
                None if found.is_some() => Slot::Other,
                None => Slot::Free,
            };
            if slot != known {
                Arc::make_mut(&mut self.census).set(index, slot);
            }
        }
        found.is_some()
    }
}

impl Shift for LevelWatcher {
    fn shift(&mut self, by: &mut OriginShift) {
        let (offset, far) = (rapier3d::math::Vector::from(by.offset()), by.offset().amax());
        self.level.shift(by);
        let mut rounding = 0.0_f32;
        for slot in &mut Arc::make_mut(&mut self.census).slots {
            if let Slot::Level { pose, .. } = slot {
                pose.translation += offset;
                let far = far + pose.translation.abs().max_element();
                rounding = rounding.max(SHIFT_ROUNDING.0 * (far.next_up() - far));
            }
        }
        self.slack = (self.slack + rounding).min(SHIFT_ROUNDING.1).max(rounding).max(self.slack);
        self.moved.values_mut().for_each(|moved| moved.pose.translation += offset);
    }
}

impl Census {
    fn set(&mut self, index: u32, slot: Slot) {
        self.free.extend(self.slots.len() as u32..index);
        self.slots.resize(self.slots.len().max(index as usize + 1), Slot::Free);
        match std::mem::replace(&mut self.slots[index as usize], slot) {
            Slot::Free => _ = self.free.remove(&index),
            Slot::Other => _ = self.others.remove(&index),
            Slot::Level { part, .. } => _ = self.slot_of.remove(&part),
        }
        match slot {
            Slot::Free => _ = self.free.insert(index),
            Slot::Other => _ = self.others.insert(index),
            Slot::Level { part, .. } => _ = self.slot_of.insert(part, index),
        }
    }
}
