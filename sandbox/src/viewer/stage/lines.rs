//! The overlays.

use std::time::{Duration, Instant};

use kiss3d::camera::Camera3d;
use kiss3d::glamx::Vec3;
use kiss3d::window::Window;
use wheelman::debug::{Layers, Line, LineKind};
use wheelman::rapier::Fleet;

use super::paint::linear;
use crate::viewer::edits::path_of;
use crate::viewer::session::{Session, goal_of};

/// Lines are moved this share of the way to the eye, so that the ground does not cut into their width.
const TOWARDS_EYE: f32 = 0.008;
/// Listing a large navmesh's lines takes too long to do in every frame.
const NAVMESH_INTERVAL: Duration = Duration::from_millis(500);
const MAX_NAVMESH_LINES: usize = 30_000;
/// kiss3d blends lines with the sky, not with what is under them, so faint ones are mixed with this instead.
const BACKDROP: [f32; 3] = [0.28, 0.36, 0.3];
const GOAL: [f32; 4] = [0.3, 1.0, 0.55, 1.0];

#[derive(Default)]
pub(super) struct Lines {
    navmesh: Vec<Line>,
    listed: Option<Instant>,
}

impl Lines {
    pub fn draw(&mut self, window: &mut Window, fleet: &Fleet, session: &Session) {
        let (camera, scale) = (&session.camera, window.scale_factor() as f32);
        let eye = camera.eye();
        let (sight, nearest) = ((camera.focus - eye).normalize(), 2.0 * camera.clip_planes().0);
        let mut stroke = |from: Vec3, to: Vec3, colour: [f32; 4], width: f32| {
            // kiss3d throws a line across the window if it passes behind the eye.
            let [first, last] = [from, to].map(|end| (end - eye).dot(sight) - nearest);
            if first.max(last) > 0.0 {
                let ends = [(from, first), (to, last)];
                let [from, to] =
                    ends.map(|(end, depth)| if depth < 0.0 { from.lerp(to, first / (first - last)) } else { end });
                let [red, green, blue] =
                    [0, 1, 2].map(|part| BACKDROP[part] + (colour[part] - BACKDROP[part]) * colour[3]);
                // Thin lines go over the wide ones that they run along.
                let share = TOWARDS_EYE * (1.0 + 1.0 / width);
                let colour = linear([red, green, blue, 1.0]);
                window.draw_line(from.lerp(eye, share), to.lerp(eye, share), colour, width * scale, false);
            }
        };
        for goal in session.driver(fleet).and_then(goal_of).into_iter().map(|goal| Vec3::from(goal.coords)) {
            let top = goal + camera.sky() * 0.03 * goal.distance(eye);
            let tip =
                goal.lerp(top, 0.8) + camera.sky().cross(eye - goal).normalize_or_zero() * 0.4 * goal.distance(top);
            [(goal, top), (top, tip), (tip, goal.lerp(top, 0.6))]
                .into_iter()
                .for_each(|(a, b)| stroke(a, b, GOAL, 2.5));
        }
        let is_paved = session.driver(fleet).and_then(path_of).is_some();
        let mut sink = |line: Line| {
            let width = match line.kind() {
                LineKind::Path | LineKind::Conflict | LineKind::Wait => 3.0,
                LineKind::NavMeshPolygon => 1.0,
                // The stage paints the road.
                LineKind::RoadEdge if is_paved => return,
                _ => 1.8,
            };
            stroke(line.start().coords.into(), line.end().coords.into(), line.color(), width);
        };
        if session.layers.contains(Layers::NAVMESH) {
            self.list_navmesh(fleet, camera.focus);
            self.navmesh.iter().copied().for_each(&mut sink);
        }
        let layers = session.layers.with(Layers::NAVMESH, false);
        if session.overlays_on_all {
            return fleet.debug_draw(layers, &mut sink);
        }
        // What the others will do is part of why the selected car does what it does.
        let (mut everyone, mut own) = (Layers::NONE, layers);
        for layer in [Layers::TRAJECTORIES, Layers::CLAIMS, Layers::WAITS] {
            (everyone, own) = (everyone.with(layer, layers.contains(layer)), own.with(layer, false));
        }
        fleet.debug_draw(everyone, &mut sink);
        if let Some(id) = session.selected {
            let _ = fleet.debug_draw_driver(id, own, &mut sink);
        }
    }

    fn list_navmesh(&mut self, fleet: &Fleet, focus: Vec3) {
        if self.listed.is_some_and(|listed| listed.elapsed() < NAVMESH_INTERVAL) {
            return;
        }
        self.navmesh.clear();
        fleet.debug_draw(Layers::NAVMESH, &mut self.navmesh);
        if self.navmesh.len() > MAX_NAVMESH_LINES {
            let away = |line: &Line| focus.distance_squared(line.start().coords.into());
            self.navmesh.select_nth_unstable_by(MAX_NAVMESH_LINES, |a, b| away(a).total_cmp(&away(b)));
            self.navmesh.truncate(MAX_NAVMESH_LINES);
        }
        self.listed = Some(Instant::now());
    }
}
