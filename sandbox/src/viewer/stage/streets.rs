//! The tarmac and the paint of a road network.

use kiss3d::glamx::Vec3;
use kiss3d::scene::SceneNode3d;
use wheelman::roads::{Marking, RoadNetwork};

use super::paint::{MARKING, Rgb, TARMAC, add_faces, opaque};
use crate::plot::{dashes, is_centre};
use crate::solids::Triangle;

const CENTRE_LINE: Rgb = [232, 196, 80];
/// Metres over the road, which keep the ground and each layer apart in depth.
const TARMAC_LIFT: f32 = 0.02;
const CENTRE_LINE_LIFT: f32 = 0.035;
pub(super) const PAINT_LIFT: f32 = 0.05;

pub(super) struct Streets {
    node: SceneNode3d,
    roads: RoadNetwork,
}

impl Streets {
    pub fn new(parent: &mut SceneNode3d, roads: &RoadNetwork) -> Self {
        let (mut node, sky) = (parent.add_group(), Vec3::from(roads.up().vector()));
        let (mesh, markings) = (roads.mesh(), roads.markings());
        let corner = |index: u32| Vec3::from(mesh.vertices[index as usize].coords);
        let paint = |centre: bool| {
            let chosen = markings.iter().filter(|marking| is_centre(marking.kind) == centre);
            Vec::from_iter(chosen.flat_map(|marking| faces_of(marking, sky)))
        };
        for (faces, colour, lift) in [
            (mesh.triangles.iter().map(|face| face.map(corner)).collect(), TARMAC, TARMAC_LIFT),
            (paint(true), CENTRE_LINE, CENTRE_LINE_LIFT),
            (paint(false), MARKING, PAINT_LIFT),
        ] {
            add_faces(&mut node, &faces, opaque(colour), 0.95).set_casts_shadows(false).set_position(lift * sky);
        }
        Self { node, roads: roads.clone() }
    }

    /// Whether it is still a likeness of these roads.
    pub fn shows(&self, roads: &RoadNetwork) -> bool {
        self.roads.shares_lanes_with(roads)
    }
}

impl Drop for Streets {
    fn drop(&mut self) {
        self.node.remove();
    }
}

fn faces_of(marking: &Marking, sky: Vec3) -> Vec<Triangle> {
    let (mut faces, mut start) = (Vec::new(), 0.0);
    for pair in marking.points.windows(2) {
        let [from, to] = [pair[0], pair[1]].map(|point| Vec3::from(point.coords));
        let Some(left) = sky.cross(to - from).try_normalize() else { continue };
        let (side, end) = (0.5 * marking.width * left, start + from.distance(to));
        for stretch in painted_between(start, end, dashes(marking.kind)) {
            let [back, front] = stretch.map(|along| from + (to - from).normalize() * (along - start));
            faces.extend([[back - side, front - side, front + side], [back - side, front + side, back + side]]);
        }
        start = end;
    }
    faces
}

/// The stretches that have paint, in metres along a line.
fn painted_between(start: f32, end: f32, dashes: Option<[f32; 2]>) -> Vec<[f32; 2]> {
    let Some([paint, gap]) = dashes else { return vec![[start, end]] };
    let period = paint + gap;
    let starts = ((start / period) as u32..=(end / period) as u32).map(|dash| dash as f32 * period);
    starts.map(|dash| [dash.max(start), (dash + paint).min(end)]).filter(|[from, to]| from < to).collect()
}
