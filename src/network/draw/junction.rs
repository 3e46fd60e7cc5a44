//! Makes room for a junction, and joins its lanes.

use super::curves::turn_between;
use super::graph::Graph;
use crate::geometry::{Maths, length};
use crate::network::lane::{Lane, STRAIGHT_ON, Turn};
use crate::network::layout::Layout;

/// An arm's direction is that of its first this many half widths.
const DIRECTION_BASE: f32 = 3.0;
/// The stop line is this share of the corner radius further back than the corner.
const STOP_LINE_SHARE: f32 = 0.35;
/// Above this many radians apart, two arms run on from one another, and a change of width is spread over this many
/// times itself.
const THROUGH_ANGLE: f32 = 2.2;
const TAPER: f32 = 3.0;
/// A sharp corner begins at most this many of its radii from where the kerbs meet.
const LONGEST_CORNER: f32 = 1.6;
/// Junctions leave at least this share of an edge between them.
const LEAST_STREET: f32 = 0.05;
/// A turn of more than this many radians is left out if there is another.
const SHARPEST_TURN: f32 = 2.6;

/// For each edge, the metres at each end that belong to the junction.
pub(super) fn setbacks(graph: &Graph, corner_radius: f32) -> Vec<[f32; 2]> {
    let mut setbacks = vec![[0.0_f32; 2]; graph.edges.len()];
    for node in &graph.nodes {
        let half = |arm: (usize, usize)| graph.edges[arm.0].street.half_width();
        let direction = |arm| (graph.out_along(arm, DIRECTION_BASE * half(arm)) - graph.out_along(arm, 0.0)).xy();
        for &arm in &node.arms {
            let from_centre = |other: &(usize, usize)| {
                let (ours, theirs, angle) = (half(arm), half(*other), direction(arm).angle(&direction(*other)));
                let per_radius = (0.5 * angle).tangent().abs().recip();
                STOP_LINE_SHARE * corner_radius
                    + if angle > THROUGH_ANGLE {
                        (ours.max(theirs) + corner_radius) * per_radius + TAPER * (ours - theirs).abs()
                    } else {
                        (theirs + ours * angle.cosine()) / angle.sine().max(f32::EPSILON)
                            + corner_radius * per_radius.min(LONGEST_CORNER)
                    }
            };
            let needed = node.arms.iter().filter(|&&other| other != arm).map(from_centre).fold(0.0, f32::max);
            // An arm that was drawn only up to the kerb has some of that already.
            let given = (graph.out_along(arm, 0.0) - node.at).xy().dot(&direction(arm))
                / length(direction(arm)).max(f32::EPSILON);
            setbacks[arm.0][arm.1] = if needed > 0.0 { (needed - given).max(0.0) } else { 0.0 };
        }
    }
    for (pair, edge) in setbacks.iter_mut().zip(&graph.edges) {
        let most = (1.0 - LEAST_STREET) * edge.line.length();
        let share = (most / (pair[0].min(most) + pair[1].min(most))).min(1.0);
        *pair = pair.map(|setback| setback.min(most) * share);
    }
    setbacks
}

/// Joins the lanes of every junction. `carriageways` has each edge's lanes along it and against it, from the kerb.
pub(super) fn connect(graph: &Graph, carriageways: &[[Vec<u32>; 2]], layout: &mut Layout) {
    for (node, junction) in graph.nodes.iter().zip(0..) {
        for &arm in &node.arms {
            let entering = &carriageways[arm.0][1 - arm.1];
            let Some(&first) = entering.first() else { continue };
            let leaving = node.arms.iter().filter(|&&other| other != arm).map(|&(edge, end)| &carriageways[edge][end]);
            // Angles are towards the kerb.
            let angle = |lane: u32| layout.side.sign() * layout[first].end().angle_to(layout[lane].start().facing);
            let mut exits = Vec::from_iter(leaving.filter_map(|lanes| Some((angle(*lanes.first()?), lanes))));
            exits.sort_by(|a, b| a.0.abs().total_cmp(&b.0.abs()));
            exits.truncate(exits.partition_point(|exit| exit.0.abs() < SHARPEST_TURN).max(1));
            for (from, to) in pairs(entering, &exits) {
                let turn = turn_between(&layout[from], &layout[to]);
                layout.join(from, Lane { turn: Some(Turn { junction, ..Turn::default() }), ..turn }, to);
            }
        }
    }
}

/// Which lane leads to which. The `exits` have their angles, the straightest first.
fn pairs(entering: &[u32], exits: &[(f32, &Vec<u32>)]) -> Vec<(u32, u32)> {
    let (count, mut pairs) = (entering.len(), Vec::new());
    let has_straight = exits.first().is_some_and(|exit| exit.0.abs() < STRAIGHT_ON);
    for (index, &(angle, lanes)) in exits.iter().enumerate() {
        let is_straight = index == 0 && (has_straight || exits.len() == 1);
        let is_near = if has_straight { angle > exits[0].0 } else { angle > 0.0 };
        let has_other_side = exits.iter().any(|exit| (exit.0 > 0.0) != (angle > 0.0));
        // With no way straight on, the lanes are shared between the two sides.
        let served = match () {
            _ if is_straight => count,
            _ if has_straight => 1,
            _ if has_other_side => count.div_ceil(2),
            _ => count,
        };
        for number in 0..served {
            let onto = number.min(lanes.len() - 1);
            pairs.push(match is_straight || is_near {
                true => (entering[number], lanes[onto]),
                false => (entering[count - 1 - number], lanes[lanes.len() - 1 - onto]),
            });
        }
    }
    pairs
}
