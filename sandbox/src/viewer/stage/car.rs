//! A car's model, made to its spec: +X is forward and +Y up, from the ground under its centre.

use std::f32::consts::{FRAC_PI_2, TAU};

use kiss3d::glamx::{Mat3, Pose3, Quat, Vec3};
use kiss3d::scene::SceneNode3d;
use wheelman::rapier::rapier3d::control::DynamicRayCastVehicleController;
use wheelman::rapier::rapier3d::parry::shape::Cylinder;
use wheelman::roads::Lamps;
use wheelman::{Driver, Side, VehicleSpec, VehicleState};

use super::paint::{Rgb, add_faces, is_blink_on, opaque};
use crate::solids::{Triangle, triangles};

const GLASS: Rgb = [30, 42, 58];
const TYRE: Rgb = [28, 28, 30];
const SPOKES: Rgb = [215, 218, 222];
const HEADLAMP: Rgb = [255, 245, 205];
const TAIL_LAMP: Rgb = [110, 15, 15];
const BRAKE_LAMP: Rgb = [255, 30, 20];
const INDICATOR: Rgb = [255, 170, 0];
/// For a vehicle whose wheels are not known: their radius as a share of its length, and their track of its width.
const WHEEL_RADIUS: f32 = 0.078;
const TRACK: f32 = 0.89;
const TYRE_WIDTH: f32 = 0.15;
/// A vehicle that is taller than this many metres is drawn as a lorry.
const LORRY_HEIGHT: f32 = 2.0;

/// A level slice of a block, in shares of the car's size: its height, its back and front, and its half width.
type Slice = (f32, f32, f32, f32);

pub(super) struct CarModel {
    node: SceneNode3d,
    /// Front left, front right, rear left, rear right.
    wheels: [SceneNode3d; 4],
    tail_lamps: SceneNode3d,
    indicators: [(Side, SceneNode3d); 2],
    size: Vec3,
    radius: f32,
    rolled: f32,
    drawn_at: Option<Vec3>,
}

pub(super) fn pose_of(state: &VehicleState) -> Option<Pose3> {
    let forward = Vec3::from(state.forward()).try_normalize()?;
    let right = forward.cross(state.roof().into()).try_normalize()?;
    let rotation = Quat::from_mat3(&Mat3::from_cols(forward, right.cross(forward), right)).normalize();
    Some(Pose3::from_parts(state.position().coords.into(), rotation)).filter(|pose| pose.translation.is_finite())
}

fn size_of(spec: &VehicleSpec) -> Vec3 {
    Vec3::new(spec.length(), spec.height(), spec.width())
}

impl CarModel {
    pub fn new(
        parent: &mut SceneNode3d,
        spec: &VehicleSpec,
        wheels: Option<&DynamicRayCastVehicleController>,
        colour: Rgb,
    ) -> Self {
        let (mut node, size) = (parent.add_group(), size_of(spec));
        let block = |slices: &[Slice]| loft(slices, size, 0.0);
        let (body, glass) = if spec.height() > LORRY_HEIGHT {
            let frame = block(&[(0.14, -0.5, 0.5, 0.38), (0.36, -0.5, 0.5, 0.38)]);
            let cab = block(&[(0.36, 0.23, 0.5, 0.48), (0.58, 0.23, 0.5, 0.48)]);
            let roof = block(&[(0.8, 0.23, 0.46, 0.45), (0.85, 0.23, 0.43, 0.42)]);
            let load = block(&[(0.36, -0.5, 0.21, 0.5), (1.0, -0.5, 0.21, 0.5)]);
            ([frame, cab, roof, load].concat(), block(&[(0.58, 0.23, 0.495, 0.47), (0.8, 0.23, 0.46, 0.45)]))
        } else {
            let hull =
                [(0.17, -0.47, 0.47, 0.4), (0.3, -0.5, 0.5, 0.43), (0.52, -0.5, 0.495, 0.45), (0.64, -0.47, 0.4, 0.42)];
            let roof = block(&[(0.95, -0.25, 0.07, 0.34), (1.0, -0.23, 0.04, 0.31)]);
            ([block(&hull), roof].concat(), block(&[(0.64, -0.37, 0.23, 0.4), (0.95, -0.25, 0.07, 0.34)]))
        };
        add_faces(&mut node, &body, opaque(colour), 0.5);
        // On a red car, tail lamps would not show without something dark round them.
        let surround = block(&[(0.37, -0.502, -0.48, 0.42), (0.54, -0.502, -0.48, 0.42)]);
        add_faces(&mut node, &[glass, surround].concat(), opaque(GLASS), 0.3);
        let lamps = |back: f32, front: f32| {
            [-0.29, 0.29].map(|side| loft(&[(0.41, back, front, 0.1), (0.5, back, front, 0.1)], size, side)).concat()
        };
        add_faces(&mut node, &lamps(0.48, 0.503), opaque(HEADLAMP), 0.5).set_emissive(opaque(HEADLAMP));
        let tail_lamps = add_faces(&mut node, &lamps(-0.504, -0.48), opaque(TAIL_LAMP), 0.5);
        let indicators = [(Side::Left, -0.42), (Side::Right, 0.42)].map(|(side, right)| {
            let corner = |(back, front)| loft(&[(0.44, back, front, 0.09), (0.58, back, front, 0.09)], size, right);
            let faces = [(-0.508, -0.44), (0.44, 0.508)].map(corner).concat();
            (side, add_faces(&mut node, &faces, opaque(INDICATOR), 0.5).set_emissive(opaque(INDICATOR)))
        });
        let radius = wheels.and_then(|own| own.wheels().first()).map_or(WHEEL_RADIUS * size.x, |wheel| wheel.radius);
        let wheels = [(); 4].map(|()| wheel(&mut node, radius, TYRE_WIDTH * size.z));
        Self { node, wheels, tail_lamps, indicators, size, radius, rolled: 0.0, drawn_at: None }
    }

    pub fn suits(&self, spec: &VehicleSpec) -> bool {
        self.size == size_of(spec)
    }

    pub fn light(&mut self, lamps: Lamps, time: f64) {
        self.tail_lamps.set_emissive(opaque(if lamps.brake { BRAKE_LAMP } else { [0; 3] }));
        for (side, node) in &mut self.indicators {
            node.set_visible(lamps.indicator == Some(*side) && is_blink_on(time));
        }
    }

    pub fn place(&mut self, pose: Pose3, driver: &Driver, own: Option<&DynamicRayCastVehicleController>) {
        let (spec, controls) = (driver.spec(), driver.controls());
        let moved = pose.translation - self.drawn_at.replace(pose.translation).unwrap_or(pose.translation);
        self.rolled = (self.rolled + moved.dot(pose.rotation * Vec3::X) / self.radius) % TAU;
        self.node.set_pose(pose);
        for (index, node) in self.wheels.iter_mut().enumerate() {
            let (at, steering) = match own.and_then(|own| own.wheels().get(index)) {
                // Its springs have no length until they have first been updated.
                Some(wheel) if wheel.raycast_info().suspension_length > 0.0 => {
                    let spring = wheel.direction_cs * wheel.raycast_info().suspension_length;
                    (wheel.chassis_connection_point_cs + spring, wheel.steering)
                }
                _ => {
                    let (front, side) = (f32::from(index < 2), if index % 2 == 0 { -0.5 } else { 0.5 });
                    let ahead = spec.rear_overhang() - 0.5 * spec.length() + front * spec.wheelbase();
                    let at = Vec3::new(ahead, self.radius, side * TRACK * spec.width());
                    (at, front * controls.steer() * spec.max_steer())
                }
            };
            node.set_pose(Pose3::from_parts(at, Quat::from_rotation_y(steering) * Quat::from_rotation_z(-self.rolled)));
        }
    }
}

impl Drop for CarModel {
    fn drop(&mut self) {
        self.node.remove();
    }
}

/// A tyre round Z, with spokes that show it turning.
fn wheel(parent: &mut SceneNode3d, radius: f32, width: f32) -> SceneNode3d {
    let mut node = parent.add_group();
    let turned = |faces: Vec<Triangle>, by: Quat| faces.iter().map(|face| face.map(|at| by * at)).collect::<Vec<_>>();
    let tyre = turned(triangles(&Cylinder::new(0.5 * width, radius)), Quat::from_rotation_x(FRAC_PI_2));
    add_faces(&mut node, &tyre, opaque(TYRE), 0.9);
    let spoke = || loft(&[(0.0, -0.14, 0.14, 0.53), (0.72, -0.14, 0.14, 0.53)], Vec3::new(radius, radius, width), 0.0);
    let spokes = [0.0, 1.0, 2.0].map(|third| turned(spoke(), Quat::from_rotation_z(third * TAU / 3.0)));
    add_faces(&mut node, &spokes.concat(), opaque(SPOKES), 0.5);
    node
}

/// A closed block through these slices from the bottom up, moved `right` by a share of the width.
fn loft(slices: &[Slice], size: Vec3, right: f32) -> Vec<Triangle> {
    let ring = |&(height, back, front, half): &Slice| {
        [(front, half), (front, -half), (back, -half), (back, half)]
            .map(|(x, z)| size * Vec3::new(x, height, z + right))
    };
    let rings: Vec<[Vec3; 4]> = slices.iter().map(ring).collect();
    let sides = rings.windows(2).flat_map(|pair| {
        (0..4)
            .map(move |corner| [pair[0][corner], pair[0][(corner + 1) % 4], pair[1][(corner + 1) % 4], pair[1][corner]])
    });
    let ends = rings.first().map(|&[a, b, c, d]| [d, c, b, a]).into_iter().chain(rings.last().copied());
    sides.chain(ends).flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect()
}
