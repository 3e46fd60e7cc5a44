//! A path's waypoints, as handles in the scene.

use kiss3d::egui::{Color32, Painter, PointerButton, Pos2, Response, Stroke};
use kiss3d::glamx::Vec3;
use wheelman::rapier::rapier3d::prelude::PhysicsWorld;
use wheelman::{Path, PathShape, Waypoint};

use super::graph::{LINE, LIVE};
use crate::viewer::camera::Camera;
use crate::viewer::picking::ground_at;

/// In points.
const GRAB_RADIUS: f32 = 11.0;
const MAX_HANDLES: usize = 5000;
/// A dragged waypoint follows ground that is within this many metres of its height.
const CLIMB: f32 = 1.5;

#[derive(Default)]
pub(in crate::viewer) struct PathEditor {
    dragged: Option<usize>,
}

impl PathEditor {
    pub fn is_dragging(&self) -> bool {
        self.dragged.is_some()
    }

    /// Returns the path if the user has changed it.
    pub fn show(
        &mut self,
        (scene, painter): (&Response, &Painter),
        camera: &Camera,
        world: &PhysicsWorld,
        path: &Path,
    ) -> Option<Path> {
        let places: Vec<_> = path.waypoints().iter().map(|one| camera.on_screen(place(one))).collect();
        let handles = || places.iter().enumerate().filter_map(|(index, at)| Some((index, (*at)?)));
        let handle_at = |pointer: Pos2| {
            let near = handles().map(|(index, at)| (index, at.distance(pointer))).filter(|one| one.1 < GRAB_RADIUS);
            near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
        };
        if scene.drag_started_by(PointerButton::Primary) {
            self.dragged = scene.ctx.input(|input| input.pointer.press_origin()).and_then(handle_at);
        }
        let lit = self.dragged.or_else(|| scene.hover_pos().and_then(handle_at));
        for (index, at) in handles().filter(|(_, at)| scene.rect.contains(*at)).take(MAX_HANDLES) {
            let (radius, fill) = if lit == Some(index) { (7.0, LIVE) } else { (4.5, LINE) };
            painter.circle(at, radius, fill, Stroke::new(1.5, Color32::WHITE));
        }

        let dragged = self.dragged;
        self.dragged.take_if(|_| !scene.dragged());
        let (pointer, mut waypoints) = (scene.interact_pointer_pos()?, path.waypoints().to_vec());
        let moved = |like: Waypoint| Some(like.with_position(under(pointer, camera, world, place(&like))?.to_array()));
        match (dragged, handle_at(pointer)) {
            // The camera may be moving, and a waypoint that is only held should stay put.
            (Some(index), _) if scene.drag_delta().length() > 0.0 || scene.drag_started() => {
                *waypoints.get_mut(index)? = moved(*waypoints.get(index)?)?;
            }
            (None, Some(index)) if scene.secondary_clicked() => drop(waypoints.remove(index)),
            (None, None) if scene.double_clicked() => {
                let count = places.len();
                let stretches = (0..count - usize::from(path.shape() != PathShape::Loop)).filter_map(|index| {
                    let (from, to) = (places[index]?, places[(index + 1) % count]?);
                    Some((index, from.distance(pointer) + to.distance(pointer) - from.distance(to)))
                });
                let (before, _) = stretches.min_by(|a, b| a.1.total_cmp(&b.1))?;
                waypoints.insert(before + 1, moved(without_wait(&waypoints[before]))?);
            }
            _ => return None,
        }
        Some(Path::from_waypoints(waypoints).ok()?.with_shape(path.shape()))
    }
}

fn place(waypoint: &Waypoint) -> Vec3 {
    waypoint.position().coords.into()
}

fn without_wait(like: &Waypoint) -> Waypoint {
    let plain = Waypoint::new(like.position());
    let edged = like.edges().map_or(plain, |(left, right)| plain.with_edges(left, right));
    like.speed_limit().map_or(edged, |limit| edged.with_speed_limit(limit))
}

/// The ground under the pointer at about the height of `level`, so that a waypoint does not leap onto a roof.
fn under(pointer: Pos2, camera: &Camera, world: &PhysicsWorld, level: Vec3) -> Option<Vec3> {
    let (ray, sky) = (camera.ray_through(pointer), camera.sky());
    let distance = (level - ray.origin).dot(sky) / ray.dir.dot(sky);
    let at = (distance > 0.0 && distance.is_finite()).then(|| ray.point_at(distance))?;
    let at = ground_at(world, at, sky, CLIMB).filter(|ground| ground.distance(at) <= CLIMB).unwrap_or(at);
    Some((at * 100.0).round() / 100.0)
}
