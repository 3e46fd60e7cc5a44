//! A plot of any world and fleet, for programs that run their own loop.

use std::collections::BTreeMap;

use wheelman::rapier::Fleet;
use wheelman::rapier::rapier3d::prelude::{Collider, PhysicsWorld};
use wheelman::roads::RoadNetwork;
use wheelman::{DriverId, FollowPath, Path, Point, Status, Up, Vector, VehicleSpec, VehicleState};

use super::map::Map;
use super::page::{CHART_HEIGHT, MARGIN, PAGE_WIDTH, draw_charts, draw_legend};
use super::roads;
use super::samples::{SAMPLES_IN_ALL, Sample};
use super::svg::{Frame, SERIES, Svg, label};
use crate::solids::{Triangle, scenery, triangles};

/// The seconds between samples at first, and between looks at the level and the paths.
const SAMPLE_INTERVAL: f64 = 0.04;
const LEVEL_INTERVAL: f64 = 0.5;
/// What rises less than this many metres above the lowest car is ground.
const KERB: f32 = 0.25;
/// A collider that is longer than this many metres does not widen the map.
const LARGEST_FITTED: f32 = 60.0;
const MAX_PATHS: usize = 64;
const MAX_DRAWN_TRIANGLES: usize = 100_000;

struct Seen {
    track: Vec<Sample>,
    state: VehicleState,
    spec: VehicleSpec,
    status: Status,
}

/// Gathers a run and draws it, with the level as it last was.
#[derive(Default)]
pub(crate) struct WorldPlot {
    cars: BTreeMap<DriverId, Seen>,
    level: Vec<Collider>,
    paths: Vec<Path>,
    roads: Option<RoadNetwork>,
    up: Up,
    time: f64,
    next_sample: f64,
    next_level: f64,
    samples: usize,
    halvings: i32,
}

impl WorldPlot {
    pub fn record(&mut self, world: &PhysicsWorld, fleet: &Fleet) {
        (self.time, self.up) = (fleet.time(), fleet.up());
        let is_due = self.time >= self.next_sample;
        if is_due {
            self.next_sample = self.time + SAMPLE_INTERVAL * 2.0_f64.powi(self.halvings);
        }
        for driver in fleet.iter() {
            let (state, spec, status, controls) = (*driver.state(), *driver.spec(), driver.status(), driver.controls());
            let seen = self.cars.entry(driver.id()).or_insert(Seen { track: Vec::new(), state, spec, status });
            (seen.state, seen.status) = (state, status);
            if is_due || seen.track.is_empty() {
                let (steer, pedal) = (controls.steer(), controls.throttle().abs() - controls.brake());
                let at = upright(self.up, state.position().coords).into();
                seen.track.push(Sample { time: self.time as f32, at, speed: state.speed(), steer, pedal });
                self.samples += 1;
            }
        }
        if self.samples > SAMPLES_IN_ALL {
            (self.samples, self.halvings) = (self.samples / 2, self.halvings + 1);
            self.cars.values_mut().for_each(|car| car.track = car.track.iter().copied().step_by(2).collect());
        }
        if self.time >= self.next_level {
            self.next_level = self.time + LEVEL_INTERVAL;
            self.level = scenery(world, fleet).map(|(_, collider)| collider.clone()).collect();
            self.roads = fleet.roads().cloned();
            for orders in fleet.iter().filter_map(|driver| driver.behavior().downcast_ref::<FollowPath>()) {
                if self.paths.len() < MAX_PATHS && !self.paths.contains(orders.path()) {
                    self.paths.push(orders.path().clone());
                }
            }
        }
    }

    pub fn to_svg(&self, title: &str, name: impl Fn(DriverId) -> String) -> String {
        let mut svg = Svg::default();
        let tracks: Vec<Vec<Sample>> = self.cars.values().map(|car| car.track.clone()).collect();
        let top_speed = tracks.iter().flatten().map(|sample| sample.speed.abs()).fold(1.0, f32::max);
        let paths: Vec<Path> = self.paths.iter().filter_map(|path| path.reoriented(self.up, Up::Y).ok()).collect();
        let page = Frame { left: MARGIN, top: 60.0, width: PAGE_WIDTH - 2.0 * MARGIN, height: CHART_HEIGHT };
        svg.title([page.left, 40.0], title);
        let count = if tracks.len() == 1 { "1 car".into() } else { format!("{} cars", tracks.len()) };
        svg.note([page.right(), 40.0], &format!("{count}, {:.1} s", self.time), "end");

        let fitted =
            self.level.iter().map(Collider::compute_aabb).filter(|all| all.extents().length() < LARGEST_FITTED);
        let lanes = self.roads.iter().flat_map(RoadNetwork::lanes).flat_map(|lane| lane.points());
        let places = (tracks.iter().flatten().map(|sample| sample.at))
            .chain(paths.iter().flat_map(Path::waypoints).map(|waypoint| waypoint.position()))
            .chain(lanes.map(|at| upright(self.up, at.coords).into()))
            .chain(fitted.flat_map(|all| [all.mins, all.maxs]).map(|at| upright(self.up, at.into()).into()));
        let map = Map::fitting(places, page);
        map.begin(&mut svg);
        let floor = tracks.iter().flatten().map(|sample| sample.at.y).fold(f32::MAX, f32::min);
        paths.iter().for_each(|path| map.draw_road(&mut svg, path));
        let is_under_roads = |collider: &Collider| self.roads.is_some() && is_terrain(collider);
        self.draw_level(&mut svg, &map, floor, is_under_roads);
        self.roads.iter().for_each(|network| roads::draw(&mut svg, &map, network));
        self.draw_level(&mut svg, &map, floor, |collider| !is_under_roads(collider));
        paths.iter().for_each(|path| map.draw_path(&mut svg, path));
        let width = if tracks.len() > SERIES.len() { 1.5 } else { 3.0 };
        tracks.iter().for_each(|track| map.draw_track(&mut svg, track, top_speed, width));
        for (index, (&id, car)) in self.cars.iter().enumerate() {
            let [at, forward, roof] =
                [car.state.position().coords, car.state.forward(), car.state.roof()].map(|v| upright(self.up, v));
            let name = (tracks.len() <= SERIES.len()).then(|| name(id));
            let start = car.track.first().map_or(at.into(), |sample| sample.at);
            map.draw_car(&mut svg, index, start, (&VehicleState::new(at, forward, roof), &car.spec), name.as_deref());
        }
        map.end(&mut svg, top_speed);

        let entries = self.cars.iter().map(|(&id, car)| format!("{}: {}", label(&name(id)), car.status));
        let bottom = draw_legend(&mut svg, page, map.frame.bottom(), entries);
        let bottom = draw_charts(&mut svg, Frame { top: bottom, ..page }, &tracks, self.time as f32, top_speed);
        svg.finish(PAGE_WIDTH, bottom + MARGIN)
    }

    fn draw_level(&self, svg: &mut Svg, map: &Map, floor: f32, is_drawn: impl Fn(&Collider) -> bool) {
        let mut faces: Vec<([Point; 3], &Collider)> = Vec::new();
        for collider in self.level.iter().filter(|collider| is_drawn(collider)) {
            let placed =
                |face: Triangle| face.map(|at| Point::from(upright(self.up, (collider.position() * at).into())));
            let raised = triangles(collider.shape()).into_iter().map(placed);
            let raised = raised.filter(|face| face.iter().any(|corner| corner.y > floor + KERB));
            faces.extend(raised.map(|face| (face, collider)).take(MAX_DRAWN_TRIANGLES - faces.len()));
        }
        let level = |face: &[Point; 3]| face.iter().map(|corner| corner.y).sum::<f32>() / 3.0 - floor;
        faces.sort_by(|a, b| level(&a.0).total_cmp(&level(&b.0)));
        let highest = faces.last().map_or(0.0, |(face, _)| level(face)).max(1.0);
        for (face, collider) in &faces {
            let colour = if collider.is_sensor() {
                "#d5e8d0".into()
            } else if is_terrain(collider) {
                // Higher is darker.
                let grey = (218.0 - 60.0 * level(face) / highest) as u8;
                format!("#{grey:02x}{grey:02x}{:02x}", grey.saturating_add(6))
            } else {
                "#7b8794".into()
            };
            let style = format!("fill='{colour}' stroke='{colour}' stroke-width='0.6'");
            svg.shape("polygon", face.map(|corner| map.pixel(corner)), &style);
        }
    }
}

fn is_terrain(collider: &Collider) -> bool {
    collider.shape().as_trimesh().is_some() || collider.shape().as_heightfield().is_some()
}

/// The same vector in a world with Y up, which is what the map draws.
fn upright(up: Up, v: Vector) -> Vector {
    let ahead = up.direction(0.0);
    Vector::new(v.dot(&ahead), v.dot(&up.vector()), v.dot(&ahead.cross(&up.vector())))
}
