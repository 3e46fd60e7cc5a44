//! What the user has chosen, and all that they can do to a world. It needs no window.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Instant;

use kiss3d::glamx::{Pose3, Quat, Vec3};
use wheelman::debug::Layers;
use wheelman::rapier::Fleet;
use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Ray, RigidBodyBuilder, RigidBodyHandle};
use wheelman::{Behavior, Controls, Driver, DriverId, FollowPath, GoTo, Path, Point, Status, Target};

use super::camera::Camera;
use super::clock::Clock;
use super::editors::Editors;
use super::edits::{Edits, Setup, path_of};
use super::files::{Kind, Slot};
use super::picking::{is_fixed, pick};
use crate::names::Names;
use crate::solids::scenery;

/// With more cars than this, the window opens on an overview.
const MOST_CARS_TO_CHASE: usize = 4;
/// A collider that is longer than this many metres does not widen an overview.
const LARGEST_OVERLOOKED: f32 = 150.0;
/// The side of a dropped block, as a share of the selected car's width.
const BLOCK_SIDE: f32 = 1.1;
/// A key turns the wheel all the way in this many seconds.
const STEERING_TIME: f32 = 0.25;
/// A key is all or nothing, so at speed it asks for only this multiple of the grip.
const KEYBOARD_GRIP: f32 = 1.1;
const GRAVITY: f32 = 9.81;
/// Faster than this many m/s, the key for the other direction brakes.
const GEAR_CHANGE_SPEED: f32 = 0.5;

/// What the driving keys ask for, each from -1 to 1.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Held {
    pub left: f32,
    pub ahead: f32,
}

/// What a click on the scene does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Tool {
    Send,
    Obstacle,
    Path,
}

pub(super) struct Session {
    pub names: Names,
    pub clock: Clock,
    pub camera: Camera,
    pub edits: Edits,
    pub editors: Editors,
    /// By [`Kind`].
    pub slots: [Slot; 3],
    pub selected: Option<DriverId>,
    pub tool: Tool,
    pub layers: Layers,
    pub overlays_on_all: bool,
    pub edits_on_all: bool,
    pub panels: bool,
    /// Shadows and smooth edges are drawn, which is too much for a software renderer.
    pub is_fine: bool,
    pub dropped: Vec<RigidBodyHandle>,
    /// Where the cars are drawn in this frame.
    pub poses: BTreeMap<DriverId, Pose3>,
    pub notice: Option<(String, Instant)>,
    /// Why the scenario on disk is not the one that runs.
    pub error: Option<String>,
    pub wants_restart: bool,
    pub wants_overview: bool,
    /// What cars were doing before they were sent elsewhere.
    orders: BTreeMap<DriverId, Box<dyn Behavior>>,
    inspected: BTreeSet<DriverId>,
    /// The car that the keyboard drives, and how far its wheel is turned.
    wheel: Option<(DriverId, f32)>,
    has_looked: bool,
}

impl Default for Session {
    fn default() -> Self {
        Self {
            names: Names::default(),
            clock: Clock::default(),
            camera: Camera::default(),
            edits: Edits::default(),
            editors: Editors::default(),
            slots: ["curve.toml", "tuning.toml", "path.toml"].map(Slot::new),
            selected: None,
            tool: Tool::Send,
            layers: Layers::PATH | Layers::AIM | Layers::CONTEXT_MAP | Layers::CONFLICTS | Layers::WAITS,
            overlays_on_all: false,
            edits_on_all: false,
            panels: true,
            is_fine: true,
            dropped: Vec::new(),
            poses: BTreeMap::new(),
            notice: None,
            error: None,
            wants_restart: false,
            wants_overview: false,
            orders: BTreeMap::new(),
            inspected: BTreeSet::new(),
            wheel: None,
            has_looked: false,
        }
    }
}

impl Session {
    pub fn driver<'a>(&self, fleet: &'a Fleet) -> Option<&'a Driver> {
        fleet.driver(self.selected?).ok()
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.notice = Some((text.into(), Instant::now()));
    }

    /// Follows what has happened to the fleet and on disk since the last frame.
    pub fn keep_up(&mut self, fleet: &mut Fleet) {
        self.names.meet(fleet);
        if self.driver(fleet).is_none() {
            self.selected = fleet.iter().next().map(Driver::id);
        }
        if self.wheel.is_some_and(|(id, _)| Some(id) != self.selected) {
            self.toggle_wheel(fleet);
        }
        for driver in fleet.iter_mut() {
            let (id, shown) = (driver.id(), self.layers.contains(Layers::CONTEXT_MAP));
            let wanted = shown && (self.overlays_on_all || Some(id) == self.selected);
            if if wanted { self.inspected.insert(id) } else { self.inspected.remove(&id) } {
                driver.set_inspected(wanted);
            }
        }
        for kind in Kind::ALL {
            if self.slots[kind as usize].link.as_mut().is_some_and(|(watch, _)| watch.has_changed()) {
                self.reload(kind, fleet);
            }
        }
    }

    /// Carries on in a world that has been built anew, whose cars have these names.
    pub fn restart(&mut self, names: Names) {
        let old = std::mem::replace(&mut self.names, names);
        let renamed = |id| self.names.find(old.of(id));
        self.edits.restart(renamed);
        self.selected = self.selected.and_then(renamed);
        for (_, cars) in self.slots.iter_mut().filter_map(|slot| slot.link.as_mut()) {
            *cars = cars.iter().copied().filter_map(renamed).collect();
        }
        (self.dropped, self.orders, self.inspected, self.wheel, self.editors) = Default::default();
    }

    pub fn select_next(&mut self, fleet: &Fleet, stride: isize) {
        let cars: Vec<_> = fleet.iter().map(Driver::id).collect();
        if let Some(now) = cars.iter().position(|&id| Some(id) == self.selected) {
            self.selected = Some(cars[(now as isize + stride).rem_euclid(cars.len() as isize) as usize]);
        }
    }

    pub fn chase(&mut self, fleet: &Fleet) {
        if let Some(driver) = self.driver(fleet) {
            self.camera.start_chasing(driver.state().forward().into(), driver.spec().length());
        }
    }

    pub fn aim_camera<'a>(
        &mut self,
        world: &PhysicsWorld,
        fleet: &Fleet,
        paths: impl Iterator<Item = &'a Path>,
        seconds: f32,
    ) {
        self.camera.up = fleet.up();
        let is_first = !std::mem::replace(&mut self.has_looked, true);
        if std::mem::take(&mut self.wants_overview) || is_first {
            let boxes = scenery(world, fleet).map(|(_, collider)| collider.compute_aabb());
            let waypoints = paths.flat_map(Path::waypoints).map(|waypoint| waypoint.position());
            let lanes = fleet.roads().into_iter().flat_map(|roads| roads.lanes()).flat_map(|lane| lane.points());
            self.camera.overlook(
                (boxes.filter(|one| one.extents().length() < LARGEST_OVERLOOKED).flat_map(|one| [one.mins, one.maxs]))
                    .chain(waypoints.chain(lanes).chain(fleet.iter().filter_map(goal_of)).map(|at| at.coords.into()))
                    .chain(self.poses.values().map(|pose| pose.translation)),
            );
        }
        if is_first && (fleet.len() <= MOST_CARS_TO_CHASE || self.wheel.is_some()) {
            self.chase(fleet);
        }
        if let Some(&pose) = self.selected.and_then(|id| self.poses.get(&id)) {
            self.camera.follow(pose, seconds);
        }
    }

    /// Selects the car that the ray meets, or else uses the tool there.
    pub fn click(&mut self, world: &mut PhysicsWorld, fleet: &mut Fleet, ray: &Ray) {
        let Some(hit) = pick(world, ray, |_| true) else { return };
        if let Some(car) =
            fleet.iter().map(Driver::id).find(|&id| hit.body.is_some() && fleet.chassis(id).ok() == hit.body)
        {
            self.selected = Some(car);
            return;
        }
        match (self.tool, self.dropped.iter().position(|&block| Some(block) == hit.body)) {
            (Tool::Send, _) => self.send(fleet, hit.at),
            (Tool::Obstacle, Some(index)) => drop(world.remove_body(self.dropped.swap_remove(index))),
            (Tool::Obstacle, None) => {
                let Some(ground) = pick(world, ray, |collider| is_fixed(world, collider)) else { return };
                let half = 0.5 * BLOCK_SIDE * self.driver(fleet).map(|one| *one.spec()).unwrap_or_default().width();
                let sky = Vec3::from(fleet.up().vector());
                let pose = Pose3::from_parts(ground.at + half * sky, Quat::from_rotation_arc(Vec3::Y, sky));
                let (block, _) =
                    world.insert(RigidBodyBuilder::fixed().pose(pose), ColliderBuilder::cuboid(half, half, half));
                self.dropped.push(block);
            }
            (Tool::Path, _) => {}
        }
    }

    fn send(&mut self, fleet: &mut Fleet, goal: Vec3) {
        if self.wheel.is_some() {
            self.toggle_wheel(fleet);
        }
        let Some(driver) = self.selected.and_then(|id| fleet.driver_mut(id).ok()) else { return };
        self.orders.entry(driver.id()).or_insert_with(|| driver.behavior().boxed_clone());
        driver.set_behavior(GoTo::new(goal.to_array()).or_nearest());
    }

    pub fn was_sent(&self) -> bool {
        self.selected.is_some_and(|id| self.orders.contains_key(&id))
    }

    pub fn resume_orders(&mut self, fleet: &mut Fleet) {
        let Some(driver) = self.selected.and_then(|id| fleet.driver_mut(id).ok()) else { return };
        if let Some(orders) = self.orders.remove(&driver.id()) {
            driver.set_behavior(orders);
        }
    }

    /// The paths that cars follow, or will go back to.
    pub fn paths<'a>(&'a self, fleet: &'a Fleet) -> impl Iterator<Item = &'a Path> {
        let left = self.orders.values().filter_map(|orders| orders.downcast_ref::<FollowPath>());
        fleet.iter().filter_map(path_of).chain(left.map(FollowPath::path))
    }

    pub fn has_wheel(&self) -> bool {
        self.wheel.is_some()
    }

    pub fn toggle_wheel(&mut self, fleet: &mut Fleet) {
        match self.wheel.take() {
            Some((id, _)) => fleet.driver_mut(id).into_iter().for_each(Driver::give_back_wheel),
            // A car that the program itself drives by hand is left to it.
            None => {
                self.wheel = self.driver(fleet).filter(|one| one.status() != Status::Manual).map(|one| (one.id(), 0.0))
            }
        }
    }

    /// Selects a car, takes its wheel and puts the camera behind it.
    pub fn hand_over(&mut self, car: DriverId, fleet: &mut Fleet) {
        if self.wheel.is_some() {
            self.toggle_wheel(fleet);
        }
        self.selected = Some(car);
        self.toggle_wheel(fleet);
        self.chase(fleet);
    }

    /// Works the controls of the car whose wheel the user has, for one step.
    pub fn steer(&mut self, fleet: &mut Fleet, held: Held, step: f32) {
        let Some((id, turned)) = &mut self.wheel else { return };
        let Ok(driver) = fleet.driver_mut(*id) else { return };
        let (spec, speed) = (driver.spec(), driver.state().speed());
        let useful = (KEYBOARD_GRIP * spec.grip() * GRAVITY * spec.wheelbase()).atan2(speed * speed) / spec.max_steer();
        *turned += (held.left - *turned).clamp(-step / STEERING_TIME, step / STEERING_TIME);
        let brakes = held.ahead * speed < -GEAR_CHANGE_SPEED;
        let (throttle, brake) = if brakes { (0.0, 1.0) } else { (held.ahead, 0.0) };
        driver.take_wheel(Controls::new(*turned * useful.min(1.0), throttle, brake));
    }

    /// The cars that an editor acts on. A path is edited for all who follow it.
    fn cars_for(&self, kind: Kind, fleet: &Fleet) -> Vec<DriverId> {
        let path = self.driver(fleet).and_then(path_of);
        let is_edited = |driver: &&Driver| match kind {
            Kind::Path => path.is_some() && path_of(driver) == path,
            _ => self.edits_on_all || Some(driver.id()) == self.selected,
        };
        fleet.iter().filter(is_edited).map(Driver::id).collect()
    }

    pub fn edit(&mut self, kind: Kind, fleet: &mut Fleet, change: impl Fn(&Driver) -> Setup) {
        let cars = self.cars_for(kind, fleet);
        self.edits.change(fleet, &cars, change);
    }

    /// Saves what the selected car has, and gives it to the other cars that follow that file.
    pub fn save(&mut self, kind: Kind, fleet: &mut Fleet) {
        let (Some(setup), cars) = (self.driver(fleet).map(Setup::of), self.cars_for(kind, fleet)) else { return };
        let slot = &mut self.slots[kind as usize];
        let file = PathBuf::from(&slot.name);
        if !slot.may_write() {
            return self.say(format!("{} exists. Save again to replace it.", file.display()));
        }
        match kind.save(&setup, &file) {
            Some(Ok(())) => {
                let followers = slot.link.take().filter(|(old, _)| old.file == file).map(|(_, cars)| cars);
                let all: BTreeSet<_> = followers.into_iter().flatten().chain(cars).collect();
                slot.link(&file, all.into_iter().collect());
                self.reload(kind, fleet);
                self.say(format!("Saved {}", file.display()));
            }
            Some(Err(error)) => slot.error = Some(error.to_string()),
            None => {}
        }
    }

    pub fn load(&mut self, kind: Kind, fleet: &mut Fleet) {
        let (file, cars) = (PathBuf::from(&self.slots[kind as usize].name), self.cars_for(kind, fleet));
        // A file that has never loaded may be something else altogether, so it is not linked and saved over.
        match kind.load(&file, fleet.up()) {
            Ok(_) => {
                self.slots[kind as usize].link(&file, cars);
                self.reload(kind, fleet);
            }
            Err(error) => self.slots[kind as usize].error = Some(error.to_string()),
        }
    }

    /// Gives the linked file's content to its cars. If it is bad they keep what they have.
    pub fn reload(&mut self, kind: Kind, fleet: &mut Fleet) {
        let slot = &mut self.slots[kind as usize];
        let Some((watch, cars)) = &slot.link else { return };
        match kind.load(&watch.file, fleet.up()) {
            Ok(setup) => {
                self.edits.change(fleet, cars, |_| setup.clone());
                let notice = format!("Loaded {}", watch.file.display());
                slot.error = None;
                self.say(notice);
            }
            Err(error) => slot.error = Some(error.to_string()),
        }
    }
}

pub(super) fn goal_of(driver: &Driver) -> Option<Point> {
    match driver.behavior().downcast_ref::<GoTo>()?.target() {
        Target::Point(goal) => Some(goal),
        _ => None,
    }
}
