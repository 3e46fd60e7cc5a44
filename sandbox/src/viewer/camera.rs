//! One camera that orbits a point or chases a car.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use kiss3d::camera::Camera3d;
use kiss3d::egui::{self, Pos2};
use kiss3d::event::WindowEvent;
use kiss3d::glamx::glam::camera::rh::proj::opengl;
use kiss3d::glamx::{Mat4, Pose3, Vec2, Vec3};
use kiss3d::window::Canvas;
use wheelman::Up;
use wheelman::rapier::rapier3d::prelude::Ray;

/// In radians.
const FIELD_OF_VIEW: f32 = 0.85;
const PITCHES: (f32, f32) = (0.05, 1.55);
const CHASE_PITCH: f32 = 0.36;
const OVERVIEW_PITCH: f32 = 0.95;
const RADIANS_A_POINT: f32 = 0.006;
/// In metres.
const DISTANCES: (f32, f32) = (1.0, 20_000.0);
/// The chase camera is this many car lengths away at first, and looks this share of its distance ahead.
const CHASE_LENGTHS: f32 = 5.5;
const CHASE_LEAD: f32 = 0.22;
/// How fast it swings behind the car, in 1/s.
const SWING_RATE: f32 = 2.5;
const ZOOM_A_POINT: f32 = 0.012;
/// An overview is from this many radii away, which leaves room for the panels.
const OVERVIEW_RADII: f32 = 2.6;

pub(super) struct Camera {
    pub up: Up,
    pub focus: Vec3,
    pub distance: f32,
    heading: f32,
    pitch: f32,
    /// While it chases: how far the user has turned it from straight behind.
    chase: Option<f32>,
    /// The window, in points.
    pub size: Vec2,
}

impl Default for Camera {
    fn default() -> Self {
        let size = Vec2::ONE;
        Self { up: Up::Y, focus: Vec3::ZERO, distance: 50.0, heading: 0.0, pitch: OVERVIEW_PITCH, chase: None, size }
    }
}

impl Camera {
    pub fn is_chasing(&self) -> bool {
        self.chase.is_some()
    }

    pub fn stop_chasing(&mut self) {
        self.chase = None;
    }

    pub fn start_chasing(&mut self, forward: Vec3, length: f32) {
        (self.chase, self.pitch, self.distance) = (Some(0.0), CHASE_PITCH, CHASE_LENGTHS * length);
        self.heading = if forward.is_finite() { self.up.heading(forward) } else { 0.0 };
    }

    pub fn follow(&mut self, car: Pose3, seconds: f32) {
        let Some(turned) = self.chase else { return };
        let behind = self.up.heading(car.rotation * Vec3::X) + turned;
        self.heading += ((behind - self.heading + PI).rem_euclid(TAU) - PI) * (1.0 - (-SWING_RATE * seconds).exp());
        self.focus = car.translation + self.ahead() * CHASE_LEAD * self.distance;
    }

    /// Looks at all these places, from the side that plots are drawn from.
    pub fn overlook(&mut self, places: impl Iterator<Item = Vec3>) {
        let spans = places.filter(|at| at.is_finite()).map(|at| (at, at));
        let (low, high) = spans.reduce(|all, one| (all.0.min(one.0), all.1.max(one.1))).unwrap_or_default();
        (self.chase, self.heading, self.pitch, self.focus) = (None, FRAC_PI_2, OVERVIEW_PITCH, low.midpoint(high));
        self.distance = (OVERVIEW_RADII * 0.5 * low.distance(high)).clamp(40.0, DISTANCES.1);
    }

    pub fn turn(&mut self, drag: egui::Vec2) {
        let left = -drag.x * RADIANS_A_POINT;
        (self.heading, self.chase) = (self.heading + left, self.chase.map(|turned| turned + left));
        self.pitch = (self.pitch + drag.y * RADIANS_A_POINT).clamp(PITCHES.0, PITCHES.1);
    }

    pub fn pan(&mut self, drag: egui::Vec2) {
        let metres = 2.0 * self.distance * (0.5 * FIELD_OF_VIEW).tan() / self.size.y;
        let left = self.sky().cross(self.ahead());
        self.focus += metres * (left * drag.x + self.ahead() * drag.y / self.pitch.sin().max(0.3));
        self.chase = None;
    }

    pub fn zoom(&mut self, scroll: f32) {
        self.distance = (self.distance * (-scroll * ZOOM_A_POINT).exp()).clamp(DISTANCES.0, DISTANCES.1);
    }

    pub fn sky(&self) -> Vec3 {
        self.up.vector().into()
    }

    fn ahead(&self) -> Vec3 {
        self.up.direction(self.heading).into()
    }

    /// Where a point of the world is in the window, unless it is behind the camera.
    pub fn on_screen(&self, at: Vec3) -> Option<Pos2> {
        let clip = self.projection() * (self.view_transform() * at).extend(1.0);
        let at = 0.5 * self.size * (Vec2::ONE + Vec2::new(clip.x, -clip.y) / clip.w);
        (clip.w > 0.0 && at.is_finite()).then_some(Pos2::new(at.x, at.y))
    }

    pub fn ray_through(&self, at: Pos2) -> Ray {
        let slope = (2.0 * Vec2::new(at.x, at.y) - self.size) / self.size.y * (0.5 * FIELD_OF_VIEW).tan();
        let direction = self.view_transform().rotation.inverse() * Vec3::new(slope.x, -slope.y, -1.0);
        Ray::new(self.eye(), direction.normalize())
    }

    fn projection(&self) -> Mat4 {
        let (near, far) = self.clip_planes();
        opengl::perspective(FIELD_OF_VIEW, self.size.x / self.size.y, near, far)
    }
}

impl Camera3d for Camera {
    // The mouse reaches it through egui, which knows what is over the scene.
    fn handle_event(&mut self, _: &Canvas, _: &WindowEvent) {}

    fn update(&mut self, _: &Canvas) {}

    fn eye(&self) -> Vec3 {
        self.focus + self.distance * (self.sky() * self.pitch.sin() - self.ahead() * self.pitch.cos())
    }

    fn view_transform(&self) -> Pose3 {
        Pose3::look_at_rh(self.eye(), self.focus, self.sky())
    }

    fn transformation(&self) -> Mat4 {
        self.projection() * self.view_transform().to_mat4()
    }

    fn inverse_transformation(&self) -> Mat4 {
        self.transformation().inverse()
    }

    /// They follow the distance, so that roads keep clear of the ground in depth from near and far.
    fn clip_planes(&self) -> (f32, f32) {
        (0.04 * self.distance, 2000.0 + 20.0 * self.distance)
    }

    fn view_transform_pair(&self, _: usize) -> (Pose3, Mat4) {
        (self.view_transform(), self.projection())
    }
}
