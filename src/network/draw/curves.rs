//! The shapes of streets and turns.

use crate::geometry::{Maths, Pose, Vec3, length};
use crate::network::lane::Lane;

/// A curve is drawn in chords that turn by about this many radians.
const CHORD_TURN: f32 = 0.12;
/// A turn runs straight for this share of its shorter leg at each end, so that a long nose has swung in before the
/// stop line of the oncoming lane.
const STRAIGHT_SHARE: f32 = 0.15;
/// Below this many radians, two directions are joined by an S and not by an arc.
const LEAST_ARC: f32 = 0.2;
const S_CHORDS: usize = 8;
/// A gentle corner is rounded over at least this many metres each way, so that it need not be slowed for.
const LEAST_LEAD: f32 = 12.0;
/// But it is cut by no more than this many metres for that.
const MOST_EASING: f32 = 0.5;

fn bezier([a, b, c, d]: [Vec3; 4], chords: usize) -> impl Iterator<Item = Vec3> {
    (0..=chords).map(move |step| {
        let share = step as f32 / chords as f32;
        let middle = b.lerp(&c, share);
        a.lerp(&b, share).lerp(&middle, share).lerp(&middle.lerp(&c.lerp(&d, share), share), share)
    })
}

/// The arc that leaves out `corner`, between two points that are equally far from it and turn it by `angle`.
fn arc(from: Vec3, corner: Vec3, to: Vec3, angle: f32) -> impl Iterator<Item = Vec3> {
    let handle = 4.0 / 3.0 * (0.25 * angle).tangent() / (0.5 * angle).tangent();
    bezier([from, from.lerp(&corner, handle), to.lerp(&corner, handle), to], (angle / CHORD_TURN).ceil() as usize + 1)
}

/// The line with its corners rounded to `radius`, where its sides are long enough.
pub(super) fn rounded(points: &[Vec3], radius: f32) -> Vec<Vec3> {
    let mut line = vec![points[0]];
    for window in points.windows(3) {
        let (corner, [back, on]) = (window[1], [window[0] - window[1], window[2] - window[1]]);
        let angle = (-back.xy()).angle(&on.xy());
        let eased = LEAST_LEAD.min(MOST_EASING / (0.25 * angle).tangent());
        let lead = (radius * (0.5 * angle).tangent()).max(eased).min(0.5 * length(back.xy()).min(length(on.xy())));
        if angle > 0.1 * CHORD_TURN {
            let [from, to] = [back, on].map(|side| corner + side * (lead / length(side.xy())));
            line.extend(arc(from, corner, to, angle));
        } else {
            line.push(corner);
        }
    }
    line.extend(points.last());
    line
}

/// The part of `line` between two distances along it.
pub(in crate::network) fn part(line: &Lane, from: f32, to: f32) -> Lane {
    /// A point within this many metres of an end would give that a direction of its own.
    const END_ROOM: f32 = 0.05;
    let end = |along: f32| {
        let (pose, height) = line.at(along);
        pose.at.push(height)
    };
    let within = line.points.iter().zip(&line.derived.distances);
    let within = within.filter(|(_, along)| (from + END_ROOM..to - END_ROOM).contains(*along)).map(|(point, _)| *point);
    Lane::new(std::iter::once(end(from)).chain(within).chain([end(to)]), line.at(from).0.facing, line.width, line.limit)
}

/// A way from the end of one lane to the start of another.
pub(in crate::network) fn turn_between(from: &Lane, to: &Lane) -> Lane {
    let points = curve_between(from.at(from.length()), to.at(0.0));
    Lane::new(points, from.end().facing, from.width.min(to.width), from.limit.min(to.limit))
}

/// From one pose and height to another.
pub(in crate::network) fn curve_between((leaves, low): (Pose, f32), (joins, high): (Pose, f32)) -> Vec<Vec3> {
    let (start, end) = (leaves.at.push(low), joins.at.push(high));
    let ahead = |pose: &Pose, metres: f32, height: f32| pose.offset(metres, 0.0).push(height);
    let (apart, sine, angle) = (joins.at - leaves.at, leaves.facing.perp(&joins.facing), leaves.angle_to(joins.facing));
    let legs = [apart.perp(&joins.facing) / sine, leaves.facing.perp(&apart) / sine];
    let lead = legs[0].min(legs[1]);
    if angle.abs() > LEAST_ARC && lead > 0.25 * length(apart) && lead < 2.0 * length(apart) {
        let (corner, lead) = (ahead(&leaves, legs[0], 0.5 * (low + high)), (1.0 - STRAIGHT_SHARE) * lead);
        let arc = arc(corner.lerp(&start, lead / legs[0]), corner, corner.lerp(&end, lead / legs[1]), angle.abs());
        Vec::from_iter(std::iter::once(start).chain(arc).chain([end]))
    } else {
        let (handle, rise) = (length(apart) / 3.0, (high - low) / 3.0);
        bezier([start, ahead(&leaves, handle, low + rise), ahead(&joins, -handle, high - rise), end], S_CHORDS)
            .collect()
    }
}
