//! Who goes where: a driver's claim, its zones, and whom it waits for.

use super::LineKind;
use super::pen::{Ink, Pen};
use crate::driver::Driver;
use crate::geometry::{Pose, Rect, Vec2, Vec3};
use crate::traffic::{Actor, Traffic, Turn};

const CLAIM: Ink = (LineKind::Claim, [0.3, 0.95, 0.55, 0.9]);
const ZONE: Ink = (LineKind::Zone, [1.0, 0.9, 0.1, 0.9]);
const SHUT_ZONE: Ink = (LineKind::Zone, [1.0, 0.35, 0.1, 1.0]);
const WAIT: Ink = (LineKind::Wait, [1.0, 0.4, 0.9, 1.0]);

/// The ground that the car covers from one distance along its way to another.
fn band(pen: &mut Pen, actor: &Actor, (from, to): (f32, f32), ink: Ink) {
    let way = &actor.trajectory;
    let place = |distance: f32| (way.pose_at(distance), way.steps[way.index_at(distance)].height);
    let between = way.steps.iter().map(|step| step.distance).filter(|&distance| from < distance && distance < to);
    let places = Vec::from_iter([from].into_iter().chain(between).chain([to]).map(place));
    let corner = |(pose, height): (Pose, f32), ahead: f32, left: f32| {
        pose.offset(ahead * way.half.x, left * way.half.y).push(height)
    };
    let side = |left: f32| {
        let flank = places.iter().map(move |&place| corner(place, 0.0, left));
        [corner(place(from), -1.0, left)].into_iter().chain(flank).chain([corner(place(to), 1.0, left)])
    };
    pen.strip(side(1.0).chain(side(-1.0).rev()).chain(side(1.0).take(1)), ink);
}

pub(super) fn claim(pen: &mut Pen, actor: &Actor) {
    band(pen, actor, (actor.travelled, actor.claim_end()), CLAIM);
}

pub(super) fn zones(pen: &mut Pen, driver: &Driver, actor: &Actor) {
    if let Some((from, to)) = driver.zone().filter(|&(_, to)| to > actor.travelled) {
        let stretch = (from.max(actor.travelled), to.min(actor.trajectory.last().distance));
        band(pen, actor, stretch, if actor.hold <= from { SHUT_ZONE } else { ZONE });
    }
    let lane = &actor.lane;
    for (piece, height) in lane.pieces() {
        let Some(facing) = (piece.b - piece.a).try_normalize(0.0) else { continue };
        let half = 0.5 * Vec2::new((piece.b - piece.a).norm(), lane.width);
        let ground = Rect { centre: Pose { at: piece.a.lerp(&piece.b, 0.5), facing }, half };
        pen.rectangle(&ground, height, if matches!(lane.turn, Turn::Denied(_)) { SHUT_ZONE } else { ZONE });
    }
    if let Some(ring) = actor.ring {
        pen.ring(ring.centre.push(actor.low), ring.radius, ZONE);
    }
}

/// An arrow from roof to roof.
pub(super) fn wait(pen: &mut Pen, actor: &Actor, traffic: &Traffic) {
    let Some(holder) = traffic.holder(actor.held_by()) else { return };
    let [from, to] = [actor, holder].map(|car| car.body.centre.at.push(car.high));
    let Some(back) = (from - to).try_normalize(0.0) else { return };
    pen.line(from, to, WAIT);
    for side in [-0.5, 0.5] {
        pen.line(to + holder.body.half.y * (back + side * back.cross(&Vec3::z())), to, WAIT);
    }
}
