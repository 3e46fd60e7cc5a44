//! The overlays of one driver.

use super::pen::{Ink, Pen};
use super::{Layers, LineKind, traffic};
use crate::avoid::ContextMap;
use crate::context::Status;
use crate::driver::Driver;
use crate::geometry::{Rect, Vec3};
use crate::path::{Line, Station};
use crate::traffic::{Actor, Obstruction, Role, Traffic};

const FORWARDS: Ink = (LineKind::Path, [0.25, 0.6, 1.0, 1.0]);
const REVERSE: Ink = (LineKind::Path, [0.7, 0.45, 1.0, 1.0]);
const ROAD_EDGE: Ink = (LineKind::RoadEdge, [0.85, 0.85, 0.85, 0.6]);
const AIM: Ink = (LineKind::Aim, [1.0, 0.85, 0.2, 1.0]);
const CHOSEN: Ink = (LineKind::ChosenCandidate, [1.0, 1.0, 1.0, 1.0]);
const TRAJECTORY: Ink = (LineKind::Trajectory, [1.0, 0.6, 0.25, 0.9]);
const CONFLICT: Ink = (LineKind::Conflict, [1.0, 0.2, 0.3, 1.0]);

/// The ring round the aim point, as a share of the car's width.
const AIM_RADIUS: f32 = 0.35;
/// A line is drawn in straight pieces that turn by about this many radians, and span at most this many stations.
const PIECE_TURN: f32 = 0.04;
const PIECE_STATIONS: usize = 8;

pub(super) fn draw(pen: &mut Pen, driver: &Driver, traffic: &Traffic, layers: Layers) {
    let Some(actor) = traffic.actors.get(driver.id().slot as usize).filter(|actor| actor.role != Role::Absent) else {
        return;
    };
    published(pen, actor, layers);
    // What a driver found before it stopped driving is out of date.
    let Some(aim) = driver.readout().aim().filter(|_| driver.status() != Status::Manual) else { return };
    if let Some(line) = driver.line().filter(|_| layers.contains(Layers::PATH)) {
        path(pen, line, actor, driver.spec().wheelbase);
    }
    if layers.contains(Layers::AIM) {
        let aim = pen.up.plan(aim.coords);
        pen.line(ground_under(actor), aim, AIM);
        pen.ring(aim, AIM_RADIUS * driver.spec().width, AIM);
    }
    if let Some(map) = driver.context_map().filter(|_| layers.contains(Layers::CONTEXT_MAP)) {
        context_map(pen, map);
    }
    if layers.contains(Layers::CONFLICTS) {
        conflict(pen, driver, actor, traffic);
    }
    if layers.contains(Layers::ZONES) {
        traffic::zones(pen, driver, actor);
    }
    if layers.contains(Layers::WAITS) {
        traffic::wait(pen, actor, traffic);
    }
}

fn ground_under(actor: &Actor) -> Vec3 {
    actor.body.centre.at.push(actor.low)
}

fn path(pen: &mut Pen, line: &Line, actor: &Actor, wheelbase: f32) {
    let facing = if line.reverse { -actor.body.centre.facing } else { actor.body.centre.facing };
    let done = if line.is_loop() { 0.0 } else { line.nearest(ground_under(actor), facing, wheelbase).0 };
    let stations = line.stations();
    let ahead = &stations[((done / line.spacing()) as usize).min(stations.len() - 1)..];
    let beside = |station: &Station, left: f32| station.pose.offset(0.0, left).push(station.height);
    let mut from = 0;
    for (index, to) in ahead.iter().enumerate().skip(1) {
        let start = &ahead[from];
        let turned = start.pose.facing.perp(&to.pose.facing).abs() > PIECE_TURN;
        if turned || index - from >= PIECE_STATIONS || index + 1 == ahead.len() {
            pen.line(beside(start, 0.0), beside(to, 0.0), if line.reverse { REVERSE } else { FORWARDS });
            // Where there is no edge its distance is infinite, and the pen leaves it out.
            pen.line(beside(start, start.left), beside(to, to.left), ROAD_EDGE);
            pen.line(beside(start, -start.right), beside(to, -to.right), ROAD_EDGE);
            from = index;
        }
    }
}

fn context_map(pen: &mut Pen, map: &ContextMap) {
    let up = pen.up;
    for (index, candidate) in map.candidates().iter().enumerate() {
        let danger = candidate.danger().clamp(0.0, 1.0);
        let color = [(0.3 + 1.4 * danger).min(1.0), (1.6 - 1.4 * danger).min(0.9), 0.25, 0.85];
        let ink = if index == map.chosen() { CHOSEN } else { (LineKind::Candidate, color) };
        pen.strip(candidate.positions().map(|(_, at)| up.plan(at.coords)), ink);
    }
}

/// What the others know of a car or a body.
pub(super) fn published(pen: &mut Pen, actor: &Actor, layers: Layers) {
    let way = &actor.trajectory;
    if actor.role == Role::Absent || way.steps.is_empty() {
        return;
    }
    if layers.contains(Layers::TRAJECTORIES) {
        let ahead = &way.steps[way.index_at(actor.travelled)..];
        pen.strip(ahead.iter().map(|step| step.pose.at.push(step.height)), TRAJECTORY);
    }
    if layers.contains(Layers::CLAIMS) {
        traffic::claim(pen, actor);
    }
}

fn conflict(pen: &mut Pen, driver: &Driver, actor: &Actor, traffic: &Traffic) {
    let way = &actor.trajectory;
    let Some(hindrance) = driver.readout().hindrance().filter(|_| !way.steps.is_empty()) else { return };
    let distance = actor.travelled + hindrance.room.max(0.0);
    let (centre, height) = (way.pose_at(distance), way.steps[way.index_at(distance)].height);
    pen.rectangle(&Rect { centre, half: actor.body.half }, height, CONFLICT);
    if let Obstruction::Driver(id) = hindrance.wait.by
        && let Some(other) = traffic.actors.get(id.slot as usize).filter(|other| other.driver == Some(id))
    {
        pen.line(centre.at.push(height), ground_under(other), CONFLICT);
        pen.rectangle(&other.body, other.low, CONFLICT);
    }
}
