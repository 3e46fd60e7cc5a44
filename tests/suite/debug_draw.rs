//! Overlays and explanations, of real cars.

use wheelman::debug::{Layers, Line, LineKind};
use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, Vector};
use wheelman::rapier::{Car, Fleet};
use wheelman::{Curve, DriverId, FollowPath, Park, Path, Point, Tuning, Up};

struct Road {
    world: PhysicsWorld,
    fleet: Fleet,
    car: DriverId,
}

impl Road {
    /// A car that goes 60 m along, then 40 m to the left.
    fn new(up: Up) -> Self {
        let (mut world, mut fleet, sky) = (PhysicsWorld::new(), Fleet::new(), Vector::from(up.vector()));
        world.gravity = -9.81 * sky;
        let half = 200.0 * (1.0 - sky) + sky;
        world.insert(RigidBodyBuilder::fixed().translation(-sky), ColliderBuilder::cuboid(half.x, half.y, half.z));
        let path = Path::new([(0.0, 0.0), (60.0, 0.0), (60.0, 40.0)].map(|(along, left)| place(up, along, left)));
        let car = fleet.add(Car::sedan().spawn(&mut world).unwrap(), FollowPath::new(path.unwrap()));
        Self { world, fleet, car }
    }

    fn step(&mut self) -> Point {
        self.fleet.drive(&mut self.world).unwrap();
        self.world.step();
        self.fleet.driver(self.car).unwrap().state().position()
    }

    fn drive(&mut self, seconds: usize) -> Vec<Point> {
        (0..60 * seconds).map(|_| self.step()).collect()
    }

    fn lines(&self, layers: Layers) -> Vec<Line> {
        let mut lines = Vec::new();
        self.fleet.debug_draw(layers, &mut lines);
        lines
    }

    fn why(&self) -> String {
        self.fleet.explain(self.car, |_| "the van").unwrap()
    }
}

fn place(up: Up, along: f32, left: f32) -> Point {
    (up.direction(0.0) * along + up.direction(std::f32::consts::FRAC_PI_2) * left).into()
}

#[test]
fn the_path_runs_from_the_car_to_the_goal_whichever_way_is_up() {
    for up in [Up::X, Up::Y, Up::Z] {
        let mut road = Road::new(up);
        assert!(road.lines(Layers::ALL).is_empty(), "nothing has been decided yet");
        let at = *road.drive(3).last().unwrap();
        let path = road.lines(Layers::PATH);
        assert!(path.iter().all(|line| line.kind() == LineKind::Path));
        assert!(path.windows(2).all(|pair| pair[0].end() == pair[1].start()));
        assert!((path[0].start() - at).norm() < 2.0);
        assert!((path.last().unwrap().end() - place(up, 60.0, 40.0)).norm() < 0.5);
        let aim = road.fleet.driver(road.car).unwrap().readout().aim().unwrap();
        assert!((road.lines(Layers::AIM)[0].end() - aim).norm() < 0.2);
        assert!(road.lines(Layers::NONE).is_empty());
    }
}

#[test]
fn the_text_names_what_limits_the_speed() {
    let mut road = Road::new(Up::Y);
    road.fleet.driver_mut(road.car).unwrap().tuning_mut().set_max_speed(15.0).unwrap();
    let mut told = String::new();
    for _ in 0..1200 {
        road.step();
        told += &road.why();
    }
    let places = ["cruising speed", "a corner", "the goal", "arrived"].map(|words| told.find(words).expect(words));
    assert!(places.is_sorted(), "{places:?}");
    road.fleet.remove(road.car).unwrap();
    assert!(road.fleet.explain(road.car, |_| "").is_err());
    assert!(road.fleet.debug_draw_driver(road.car, Layers::ALL, &mut Vec::new()).is_err());
}

#[test]
fn a_car_in_the_way_is_named_and_drawn() {
    let mut road = Road::new(Up::Y);
    // The road is too narrow to pass on.
    let lane = Path::new([[0.0, 0.0, 0.0], [150.0, 0.0, 0.0]]).unwrap().with_width(3.0).unwrap();
    let van = Car::sedan().at([20.0, 0.0, 0.0]).spawn(&mut road.world).unwrap();
    let van = road.fleet.add(van, FollowPath::new(lane.clone()));
    road.fleet.driver_mut(van).unwrap().tuning_mut().set_max_speed(4.0).unwrap();
    road.fleet.driver_mut(road.car).unwrap().set_behavior(FollowPath::new(lane));
    road.drive(6);
    assert!(road.why().ends_with("by the van"), "{}", road.why());
    let van = road.fleet.driver(van).unwrap().state().position();
    assert!(road.lines(Layers::CONFLICTS).iter().any(|line| (line.end() - van).norm() < 0.5));
    assert!(road.lines(Layers::TRAJECTORIES).iter().any(|line| line.end().x > van.x + 2.0));
    let edges: Vec<_> = road.lines(Layers::PATH).into_iter().filter(|line| line.kind() == LineKind::RoadEdge).collect();
    assert!(!edges.is_empty() && edges.iter().all(|line| (line.start().z.abs() - 1.5).abs() < 0.1));
}

#[test]
fn looking_shows_the_candidates_and_changes_no_motion() {
    let [mut plain, mut watched] = [(); 2].map(|()| {
        let mut road = Road::new(Up::Y);
        road.fleet.add(Car::sedan().at([30.0, 0.0, 0.0]).spawn(&mut road.world).unwrap(), Park);
        road
    });
    watched.fleet.driver_mut(watched.car).unwrap().set_inspected(true);
    let mut kinds = std::collections::HashSet::new();
    for _ in 0..360 {
        assert_eq!(plain.step(), watched.step());
        assert!(plain.lines(Layers::CONTEXT_MAP).is_empty());
        watched.fleet.debug_draw(Layers::ALL, &mut |line: Line| {
            assert!(line.color().iter().all(|part| (0.0..=1.0).contains(part)));
            kinds.insert(line.kind());
        });
    }
    assert!(kinds.contains(&LineKind::Candidate) && kinds.contains(&LineKind::ChosenCandidate));
}

#[cfg(feature = "navmesh")]
#[test]
fn the_navmesh_has_an_edge_round_an_obstacle() {
    let mut road = Road::new(Up::Y);
    road.world.insert(RigidBodyBuilder::fixed().translation(Vector::Z * 20.0), ColliderBuilder::cuboid(2.0, 2.0, 2.0));
    road.fleet.bake_navmesh(&road.world, wheelman::VehicleSpec::sedan()).unwrap();
    let lines = road.lines(Layers::NAVMESH);
    let is_round_it = |line: &Line| (2.0..6.0).contains(&(line.start() - Point::new(0.0, 0.0, 20.0)).norm());
    assert!(lines.iter().any(|line| line.kind() == LineKind::NavMeshEdge && is_round_it(line)));
    assert!(lines.iter().any(|line| line.kind() == LineKind::NavMeshPolygon));
}

#[test]
fn a_curve_that_is_edited_under_way_changes_the_driven_line() {
    let [mut plain, mut edited] = [(); 2].map(|()| Road::new(Up::Y));
    assert_eq!(plain.drive(2), edited.drive(2));
    let curve: &mut Curve = edited.fleet.driver_mut(edited.car).unwrap().curve_mut();
    curve.move_key(curve.keys().len() - 1, 1.0, 0.4).unwrap();
    let [plain, edited] = [plain, edited].map(|mut road| road.drive(8).iter().map(|at| at.x).fold(0.0, f32::max));
    assert!(edited > plain + 1.0, "less steering runs wide: {edited} against {plain}");
}

#[test]
fn a_saved_tuning_loads_and_a_bad_one_names_its_place() {
    let folder = tempfile::tempdir().unwrap();
    let (file, tuning) = (folder.path().join("tuning.toml"), Tuning::classic().with_speed_band(2.3).unwrap());
    tuning.save(&file).unwrap();
    assert_eq!(Tuning::load(&file).unwrap(), tuning);
    let error = Tuning::from_bytes("wild.toml", b"version = 1\npedal_gain = 99").unwrap_err().to_string();
    assert!(error.contains("wild.toml") && error.contains("pedal_gain"), "{error}");
}
