//! Colours, and meshes to put them on.

use kiss3d::color::Color;
use kiss3d::glamx::Vec3;
use kiss3d::procedural::RenderMesh;
use kiss3d::scene::SceneNode3d;

use crate::solids::Triangle;

/// sRGB.
pub(in crate::viewer) type Rgb = [u8; 3];

pub(super) const TARMAC: Rgb = [62, 66, 74];
pub(super) const MARKING: Rgb = [215, 218, 220];
/// In seconds.
const BLINK_PERIOD: f64 = 0.7;

const CARS: [Rgb; 8] = [
    [235, 80, 50],
    [250, 195, 40],
    [50, 140, 235],
    [45, 190, 130],
    [215, 115, 190],
    [240, 240, 235],
    [140, 105, 225],
    [90, 205, 225],
];

pub(in crate::viewer) fn car_colour(number: usize) -> Rgb {
    CARS[number % CARS.len()]
}

pub(super) fn is_blink_on(time: f64) -> bool {
    time % BLINK_PERIOD < 0.5 * BLINK_PERIOD
}

/// kiss3d takes linear light.
pub(super) fn linear([red, green, blue, alpha]: [f32; 4]) -> Color {
    Color::new(red.powf(2.2), green.powf(2.2), blue.powf(2.2), alpha)
}

pub(super) fn opaque(colour: Rgb) -> Color {
    let [red, green, blue] = colour.map(|part| f32::from(part) / 255.0);
    linear([red, green, blue, 1.0])
}

/// Adds flat-shaded faces, whose fronts wind anticlockwise.
pub(super) fn add_faces(parent: &mut SceneNode3d, faces: &[Triangle], colour: Color, roughness: f32) -> SceneNode3d {
    let normal = |[a, b, c]: &Triangle| (b - a).cross(c - a).try_normalize();
    let (corners, normals): (Vec<Vec3>, Vec<Vec3>) =
        faces.iter().filter_map(|face| normal(face).map(|normal| face.map(|at| (at, normal)))).flatten().unzip();
    if corners.is_empty() {
        return parent.add_group();
    }
    let mesh = RenderMesh::new(corners, Some(normals), None, None);
    parent.add_render_mesh(mesh, Vec3::ONE).set_color(colour).set_roughness(roughness).set_metallic(0.0)
}

/// Both sides of each face, for surfaces that have no inside or no known winding.
pub(super) fn two_sided(faces: Vec<Triangle>) -> Vec<Triangle> {
    faces.into_iter().flat_map(|[a, b, c]| [[a, b, c], [a, c, b]]).collect()
}
