//! The 3D scene, kept in step with a world.

mod car;
mod ground;
mod lines;
mod paint;
mod road;
mod signals;
mod streets;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use car::{CarModel, pose_of};
use kiss3d::color::Color;
use kiss3d::glamx::{Pose3, Quat, Vec3};
use kiss3d::light::{Fog, Light};
use kiss3d::scene::SceneNode3d;
use kiss3d::window::{NumSamples, Window};
use lines::Lines;
pub(super) use paint::car_colour;
use paint::{Rgb, add_faces, opaque, two_sided};
use road::Road;
use signals::Signals;
use streets::Streets;
use wheelman::rapier::Fleet;
use wheelman::rapier::rapier3d::prelude::{Collider, ColliderHandle, PhysicsWorld, SharedShape};
use wheelman::{DriverId, Path};

use super::picking::is_fixed;
use super::session::Session;
use crate::solids::{scenery, triangles};

const SKY: Rgb = [178, 204, 228];
const GROUND: Rgb = [92, 116, 92];
const LIGHT_GROUND: Rgb = [99, 123, 98];
const LEVEL: Rgb = [188, 184, 176];
const MOVING: Rgb = [196, 150, 96];
const DROPPED: Rgb = [245, 135, 40];
const SENSOR: Color = Color::new(0.2, 0.7, 0.9, 0.2);
/// The way that sunlight falls, where Y is up.
const SUNLIGHT: Vec3 = Vec3::new(0.45, -1.0, -0.6);
/// What is at least this many metres both ways, and this many times wider than it is high, is painted as ground.
const GROUND_SPAN: f32 = 30.0;
const GROUND_FLATNESS: f32 = 8.0;

struct Solid {
    node: SceneNode3d,
    /// While this is held, Rapier copies the shape to change it, so its address tells whether it has changed.
    shape: SharedShape,
}

impl Drop for Solid {
    fn drop(&mut self) {
        self.node.remove();
    }
}

pub(super) struct Stage {
    root: SceneNode3d,
    sun: SceneNode3d,
    solids: HashMap<ColliderHandle, Solid>,
    cars: BTreeMap<DriverId, (usize, CarModel)>,
    roads: Vec<Road>,
    network: Option<(Streets, Signals)>,
    /// Where the cars were before the last step.
    earlier: BTreeMap<DriverId, Pose3>,
    lines: Lines,
}

impl Stage {
    pub fn new(window: &mut Window) -> Self {
        window.set_background_color(opaque(SKY));
        window.set_ambient(0.45);
        window.set_shadow_atlas_layers(4);
        let mut root = SceneNode3d::empty();
        let sun = root.add_light(Light::directional(SUNLIGHT.normalize()).with_intensity(2.4));
        let (solids, cars, roads, network, earlier, lines) = Default::default();
        Self { root, sun, solids, cars, roads, network, earlier, lines }
    }

    pub fn root(&mut self) -> &mut SceneNode3d {
        &mut self.root
    }

    /// The distinct paths in use.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.roads.iter().map(|road| &road.path)
    }

    pub fn remember_cars(&mut self, fleet: &Fleet) {
        self.earlier = fleet.iter().filter_map(|driver| Some((driver.id(), pose_of(driver.state())?))).collect();
    }

    /// Adds, moves and removes models to match the world.
    pub fn place(&mut self, world: &PhysicsWorld, fleet: &Fleet, session: &mut Session) {
        let sky = Vec3::from(fleet.up().vector());
        self.sun.set_rotation(Quat::from_rotation_arc(Vec3::Y, sky));
        self.place_solids(world, fleet, session, sky);
        self.place_cars(fleet, session, world.integration_parameters.dt);
        self.place_network(fleet);
        let mut old = std::mem::take(&mut self.roads);
        for path in session.paths(fleet) {
            if !self.paths().any(|known| known == path) {
                let kept = old.iter().position(|road| road.path == *path).map(|index| old.swap_remove(index));
                self.roads.push(kept.unwrap_or_else(|| Road::new(&mut self.root, path, sky)));
            }
        }
    }

    fn place_network(&mut self, fleet: &Fleet) {
        let Some(roads) = fleet.roads() else { return self.network = None };
        self.network.take_if(|(streets, signals)| !(streets.shows(roads) && signals.fits(roads)));
        let root = &mut self.root;
        let (_, signals) = self.network.get_or_insert_with(|| (Streets::new(root, roads), Signals::new(root, roads)));
        signals.light(roads, fleet.time());
    }

    fn place_solids(&mut self, world: &PhysicsWorld, fleet: &Fleet, session: &Session, sky: Vec3) {
        let mut present = HashSet::new();
        for (handle, collider) in scenery(world, fleet).filter(|(_, one)| one.position().translation.is_finite()) {
            let shape = collider.shared_shape();
            if !self.solids.get(&handle).is_some_and(|solid| Arc::ptr_eq(&solid.shape.0, &shape.0)) {
                let is_dropped = collider.parent().is_some_and(|body| session.dropped.contains(&body));
                let colour = if is_dropped { opaque(DROPPED) } else { colour_of(world, collider, sky) };
                let mut node = self.root.add_group();
                if let Some(squares) = (colour == opaque(GROUND)).then(|| ground::chequer(collider, sky)).flatten() {
                    for (faces, colour) in squares.iter().zip([GROUND, LIGHT_GROUND]) {
                        add_faces(&mut node, faces, opaque(colour), 0.95).set_casts_shadows(false);
                    }
                } else {
                    let faces = if shape.is_convex() { triangles(&*shape.0) } else { two_sided(triangles(&*shape.0)) };
                    add_faces(&mut node, &faces, colour, 0.95).set_casts_shadows(!collider.is_sensor());
                }
                self.solids.insert(handle, Solid { node, shape: shape.clone() });
            }
            self.solids.entry(handle).and_modify(|solid| drop(solid.node.set_pose(*collider.position())));
            present.insert(handle);
        }
        self.solids.retain(|handle, _| present.contains(handle));
    }

    fn place_cars(&mut self, fleet: &Fleet, session: &mut Session, step: f32) {
        let blend = session.clock.blend(step);
        session.poses.clear();
        for driver in fleet.iter() {
            let (id, spec, Some(now)) = (driver.id(), driver.spec(), pose_of(driver.state())) else { continue };
            // A car that has been teleported or restarted does not glide there.
            let is_near = |before: &&Pose3| before.translation.distance(now.translation) < spec.length();
            let before = self.earlier.get(&id).filter(is_near).unwrap_or(&now);
            let (at, turn) =
                (before.translation.lerp(now.translation, blend), before.rotation.slerp(now.rotation, blend));
            let (wheels, number) = (fleet.controller(id).ok().flatten(), session.names.number(id));
            if !self.cars.get(&id).is_some_and(|(painted, model)| *painted == number && model.suits(spec)) {
                self.cars.insert(id, (number, CarModel::new(&mut self.root, spec, wheels, car_colour(number))));
            }
            if let Some((_, model)) = self.cars.get_mut(&id) {
                model.place(Pose3::from_parts(at, turn), driver, wheels);
                model.light(driver.lamps(), fleet.time());
            }
            session.poses.insert(id, Pose3::from_parts(at, turn));
        }
        self.cars.retain(|id, _| session.poses.contains_key(id));
    }

    /// Draws the overlays, and fits haze and shadows to the camera.
    pub fn draw_lines(&mut self, window: &mut Window, fleet: &Fleet, session: &Session) {
        if window.shadows_enabled() != session.is_fine {
            window.set_shadows_enabled(session.is_fine);
            window.set_samples(if session.is_fine { NumSamples::Four } else { NumSamples::One });
        }
        let distance = session.camera.distance;
        window.set_fog(Fog::linear(opaque(SKY), 60.0 + 1.5 * distance, 700.0 + 8.0 * distance));
        window.set_shadow_distance(80.0 + 3.0 * distance);
        window.set_first_cascade_far_bound(1.2 * distance);
        self.lines.draw(window, fleet, session);
    }
}

fn colour_of(world: &PhysicsWorld, collider: &Collider, sky: Vec3) -> Color {
    let extents = collider.compute_aabb().extents().min(Vec3::splat(f32::MAX));
    let (height, span) = (extents.dot(sky), Vec3::select(sky.cmpgt(Vec3::ZERO), Vec3::MAX, extents).min_element());
    let is_ground =
        collider.shape().as_halfspace().is_some() || (span > GROUND_SPAN && span > GROUND_FLATNESS * height);
    match (collider.is_sensor(), is_fixed(world, collider)) {
        (true, _) => SENSOR,
        (_, false) => opaque(MOVING),
        _ => opaque(if is_ground { GROUND } else { LEVEL }),
    }
}
