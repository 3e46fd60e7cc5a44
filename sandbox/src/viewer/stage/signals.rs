//! Traffic lights: for each turn, an arrow that hangs over its lane's stop line, and another on the road before it.

use kiss3d::glamx::{Mat3, Pose3, Quat, Vec2, Vec3};
use kiss3d::scene::SceneNode3d;
use wheelman::Side;
use wheelman::rapier::rapier3d::parry::shape::Cuboid;
use wheelman::roads::{Lane, LanePlace, Light, RoadNetwork, SignalHead};

use super::paint::{Rgb, add_faces, is_blink_on, opaque};
use super::streets::PAINT_LIFT;
use crate::solids::{Triangle, triangles};

const HOUSING: Rgb = [34, 36, 40];
const GREEN: Rgb = [20, 235, 110];
const DIM_GREEN: Rgb = [10, 120, 60];
/// Each light with its colour, and its lamp's place from the bottom.
const ASPECTS: [(Light, Rgb, f32); 4] = [
    (Light::Red, [255, 35, 25], 2.0),
    (Light::Amber, [255, 175, 0], 1.0),
    (Light::Green, GREEN, 0.0),
    (Light::GiveWay, GREEN, 0.0),
];
/// In metres. Lamps are larger than life, to be read from the chase camera.
const LAMP: f32 = 0.7;
const CLEARANCE: f32 = 4.6;
const THICKNESS: f32 = 0.16;
const POLE_FROM_KERB: f32 = 0.6;
/// The arrows on the road are this many metres long, and their middles this far before the line.
const ROAD_ARROW_LENGTH: f32 = 2.0;
const ROAD_ARROW_SETBACK: f32 = 1.7;
/// It points up, within a square of side 1 round the origin.
const ARROW: [[[f32; 2]; 3]; 3] = [
    [[-0.48, -0.02], [0.48, -0.02], [0.0, 0.48]],
    [[-0.18, -0.46], [0.18, -0.46], [0.18, -0.02]],
    [[-0.18, -0.46], [0.18, -0.02], [-0.18, -0.02]],
];

pub(super) struct Signals {
    node: SceneNode3d,
    /// One mesh for each of the [`ASPECTS`].
    lamps: [SceneNode3d; 4],
    shown: Vec<SignalHead>,
}

impl Signals {
    pub fn new(parent: &mut SceneNode3d, roads: &RoadNetwork) -> Self {
        let (mut node, heads) = (parent.add_group(), Vec::from_iter(roads.signal_heads(0.0)));
        let gantries = Vec::from_iter(approaches(roads, &heads).flat_map(|approach| approach.gantry(roads.side())));
        add_faces(&mut node, &gantries, opaque(HOUSING), 0.8);
        let lamps = light_lamps(&mut node, roads, &heads);
        Self { node, lamps, shown: heads }
    }

    /// Whether these roads have their lights where its gantries are.
    pub fn fits(&self, roads: &RoadNetwork) -> bool {
        roads.signal_heads(0.0).map(|head| head.line).eq(self.shown.iter().map(|head| head.line))
    }

    pub fn light(&mut self, roads: &RoadNetwork, time: f64) {
        let heads = Vec::from_iter(roads.signal_heads(time));
        if heads != self.shown {
            self.lamps.iter_mut().for_each(SceneNode3d::remove);
            (self.lamps, self.shown) = (light_lamps(&mut self.node, roads, &heads), heads);
        }
        let [.., giving_way] = &mut self.lamps;
        giving_way.set_emissive(opaque(if is_blink_on(time) { GREEN } else { DIM_GREEN }));
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        self.node.remove();
    }
}

fn light_lamps(parent: &mut SceneNode3d, roads: &RoadNetwork, heads: &[SignalHead]) -> [SceneNode3d; 4] {
    ASPECTS.map(|(light, colour, row)| {
        let faces = Vec::from_iter(approaches(roads, heads).flat_map(|approach| approach.arrows(light, row)));
        add_faces(parent, &faces, opaque([0; 3]), 1.0).set_emissive(opaque(colour)).set_casts_shadows(false)
    })
}

/// The end of a lane with lights. In its frame, +X is to the right, +Y up and +Z back along the lane.
struct Approach<'a> {
    lane: Lane<'a>,
    frame: Pose3,
    /// From left to right.
    heads: Vec<SignalHead>,
}

fn approaches<'a>(roads: &'a RoadNetwork, heads: &'a [SignalHead]) -> impl Iterator<Item = Approach<'a>> {
    heads.chunk_by(|a, b| a.line.lane == b.line.lane).filter_map(|heads| {
        let (line, mut heads) = (heads[0].line, heads.to_vec());
        heads.sort_by(|a, b| pointing(a).x.total_cmp(&pointing(b).x));
        Some(Approach { lane: roads.lane(line.lane).ok()?, frame: frame_at(line, roads), heads })
    })
}

fn frame_at(place: LanePlace, roads: &RoadNetwork) -> Pose3 {
    let [ahead, sky] = [roads.up().direction(place.heading), roads.up().vector()].map(Vec3::from);
    Pose3::from_parts(place.position.coords.into(), Quat::from_mat3(&Mat3::from_cols(ahead.cross(sky), sky, -ahead)))
}

fn pointing(head: &SignalHead) -> Vec2 {
    head.arrow.map_or(Vec2::Y, |side| rightward(side) * Vec2::X)
}

fn rightward(side: Side) -> f32 {
    if side == Side::Right { 1.0 } else { -1.0 }
}

impl Approach<'_> {
    /// A board on a beam, and a pole if the lane is at the kerb.
    fn gantry(&self, kerb: Side) -> Vec<Triangle> {
        let block = |middle: [f32; 2], [width, height]: [f32; 2], back: f32| {
            let faces = triangles(&Cuboid::new(0.5 * Vec3::new(width, height, THICKNESS)));
            faces.into_iter().map(move |face| face.map(|at| self.frame * (at + Vec2::from(middle).extend(back))))
        };
        let (top, reach) = (CLEARANCE + 3.0 * LAMP, 0.5 * self.lane.width() + POLE_FROM_KERB);
        let board = block([0.0, top - 1.5 * LAMP], [self.heads.len() as f32 * LAMP, 3.0 * LAMP], -THICKNESS);
        let beam_length = self.lane.width() + POLE_FROM_KERB;
        let beam = block([0.5 * rightward(kerb) * POLE_FROM_KERB, top], [beam_length, THICKNESS], -THICKNESS);
        let pole = block([rightward(kerb) * reach, 0.5 * top], [THICKNESS, top], -THICKNESS);
        board.chain(beam).chain(pole.filter(|_| self.lane.beside(kerb).is_none())).collect()
    }

    /// The arrows that show `light`.
    fn arrows(&self, light: Light, row: f32) -> Vec<Triangle> {
        let (mut faces, count) = (Vec::new(), self.heads.len() as f32);
        let width = (self.lane.width() / count).min(0.5 * ROAD_ARROW_LENGTH);
        // The lane may slope, so the road's arrows go by its own heights.
        let [tail, tip] = [0.5, -0.5].map(|share| {
            let place = self.lane.place(self.lane.length() - ROAD_ARROW_SETBACK - share * ROAD_ARROW_LENGTH);
            self.frame.inverse() * Vec3::from(place.position.coords) + PAINT_LIFT * Vec3::Y
        });
        for (index, head) in self.heads.iter().enumerate().filter(|(_, head)| head.light == light) {
            let (column, turn) = (index as f32 - 0.5 * (count - 1.0), -pointing(head).perp());
            let arrow = ARROW.map(|face| face.map(|at| turn.rotate(at.into())));
            let on_board = |at: Vec2| Vec3::new(LAMP * (column + at.x), CLEARANCE + LAMP * (row + 0.5 + at.y), 0.0);
            let on_road = |at: Vec2| tail.lerp(tip, 0.5 + at.y) + width * (column + at.x) * Vec3::X;
            faces.extend(arrow.map(|face| face.map(|at| self.frame * on_board(at))));
            faces.extend(arrow.map(|face| face.map(|at| self.frame * on_road(at))));
        }
        faces
    }
}
