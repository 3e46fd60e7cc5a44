//! Scenarios: read, checked and ready to simulate.

mod car;
mod height_field;
mod incident;
mod lap;
mod obstacle;
mod roads;
mod written;

use std::path::{Path as FileName, PathBuf};

pub(crate) use car::Entrant;
pub(crate) use incident::{Incident, Mishap};
pub(crate) use obstacle::{Obstacle, Shape};
use wheelman::gltf::Model;
use wheelman::navmesh::NavLink;
use wheelman::{Curve, Path, Point, Up};
use written::{Heading, Syntax, WrittenScenario};

use crate::drive::Drive;
use crate::error::{Checked, Error, Result};
use crate::reading::{Files, Mesh, in_a_model, part_of, read_text};

const MAX_STEPS: f64 = 1.0e7;
/// How far the default ground reaches past everything in the scene, in metres.
const GROUND_MARGIN: f32 = 200.0;

/// A level, the cars in it and their orders.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) file: PathBuf,
    inputs: Vec<PathBuf>,
    pub(crate) step: f64,
    pub(crate) duration: f64,
    pub(crate) seed: u64,
    pub(crate) ground: Ground,
    pub(crate) obstacles: Vec<Obstacle>,
    pub(crate) areas: Vec<Area>,
    pub(crate) links: Vec<NavLink>,
    pub(crate) roads: Option<wheelman::roads::RoadNetwork>,
    pub(crate) cars: Vec<Entrant>,
}

/// A flat slab between two corners `[x, z]`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ground {
    pub min: [f32; 2],
    pub max: [f32; 2],
    pub height: f32,
}

/// Ground with a cost for route planning.
#[derive(Clone, Debug)]
pub(crate) struct Area {
    pub outline: Vec<[f32; 2]>,
    pub cost: f32,
}

impl Scenario {
    /// Reads a scenario in TOML or JSON, with every file that it names. A path file gives one car that laps it.
    pub fn load(file: impl AsRef<FileName>) -> Result<Self> {
        Self::load_with_up(file, None)
    }

    /// The same, with the axis that is `up` in those path files for which the scenario gives none.
    pub fn load_with_up(file: impl AsRef<FileName>, up: Option<Up>) -> Result<Self> {
        let file = file.as_ref();
        let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
        if ["csv", "tsv", "txt", "obj", "gpx"].iter().any(|&known| extension == known) {
            return Self::lapping(file, up);
        }
        if let Some((model, part)) = file.to_str().and_then(in_a_model) {
            return Self::lapping_model(model.as_ref(), part);
        }
        Self::parse(file, &read_text(file).map_err(|cause| Error::input(file, cause))?, up)
    }

    /// The built-in demonstration.
    pub fn demo() -> Result<Self> {
        let demo = Self::parse(FileName::new("demo"), include_str!("../../scenarios/demo.toml"), None)?;
        Ok(Self { inputs: Vec::new(), ..demo })
    }

    /// The files that it was read from.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    /// The longest that a run of it lasts, in seconds.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// Gives every car this steering curve.
    pub fn set_curve(&mut self, curve: &Curve) {
        self.cars.iter_mut().for_each(|car| car.curve = curve.clone());
    }

    fn empty(file: &FileName) -> Self {
        Self {
            file: file.into(),
            inputs: vec![file.into()],
            step: 1.0 / 60.0,
            duration: 120.0,
            seed: 0,
            ground: Ground::default(),
            obstacles: Vec::new(),
            areas: Vec::new(),
            links: Vec::new(),
            roads: None,
            cars: Vec::new(),
        }
    }

    fn parse(file: &FileName, text: &str, up: Option<Up>) -> Result<Self> {
        let syntax = Syntax::of(file, text);
        let heading: Heading = syntax.parse(text).map_err(|cause| Error::input(file, cause))?;
        if heading.waypoints.is_some() {
            return Self::lapping(file, up);
        }
        let resolve = || -> Checked<Self> {
            heading.check()?;
            syntax.parse::<WrittenScenario>(text)?.resolve(Self::empty(file), Files::beside(file, up))
        };
        resolve().map_err(|cause| Error::input(file, cause))
    }

    fn lapping(file: &FileName, up: Option<Up>) -> Result<Self> {
        let path = Path::load_with_up(file, up.unwrap_or_default())?;
        let upright = Files::check_up(&path, up).and_then(|()| Files::fitted(path, up.unwrap_or_default(), None));
        Self::with_a_lap_of(file, upright.map_err(|cause| Error::input(file, cause))?)
    }

    /// The path is that of one `part`, and the whole model is the level.
    fn lapping_model(file: &FileName, part: Option<&str>) -> Result<Self> {
        let model = Model::load(file)?;
        let mut scenario = Self::with_a_lap_of(file, part_of(&model, part)?.path()?)?;
        if model.triangles().is_ok() {
            let mesh = Mesh::of_model(&model).map_err(|cause| Error::input(file, cause))?;
            let height = mesh.vertices.iter().map(|vertex| vertex.y).fold(scenario.ground.height, f32::min);
            scenario.obstacles.push(Obstacle::fixed(Shape::Mesh(mesh.into())));
            scenario.ground = Ground { height, ..scenario.covering_ground() };
        }
        Ok(scenario)
    }

    fn with_a_lap_of(file: &FileName, path: Path) -> Result<Self> {
        let (car, seconds) = lap::entrant(path)?;
        let (height, mut scenario) = (car.at.y, Self::empty(file));
        scenario.duration = seconds.min(MAX_STEPS * scenario.step);
        scenario.cars.push(car);
        scenario.ground = Ground { height, ..scenario.covering_ground() };
        Ok(scenario)
    }

    /// The distinct paths that cars are given.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.drives().filter_map(Drive::path)
    }

    /// The cars' orders, less those that share a path with an earlier one.
    fn drives(&self) -> impl Iterator<Item = &Drive> {
        let mut seen = std::collections::HashSet::new();
        let drives = self.cars.iter().filter_map(|car| car.drive.as_ref()).flat_map(Drive::with_parts);
        drives.filter(move |drive| drive.path().is_none_or(|path| seen.insert(path.waypoints().as_ptr())))
    }

    /// Everything that marks out the scene.
    pub(crate) fn places(&self) -> impl Iterator<Item = Point> {
        let areas = self.areas.iter().flat_map(|area| &area.outline).map(|&[x, z]| Point::new(x, 0.0, z));
        (self.cars.iter().map(|car| car.at))
            .chain(self.drives().flat_map(Drive::places))
            .chain(self.obstacles.iter().flat_map(|obstacle| obstacle.shape.corners()))
            .chain(areas)
            .chain(self.roads.iter().flat_map(|roads| roads.lanes()).flat_map(|lane| lane.points()))
    }

    fn covering_ground(&self) -> Ground {
        let spans = self.places().map(|place| (place, place));
        let (low, high) = spans.reduce(|all, one| (all.0.inf(&one.0), all.1.sup(&one.1))).unwrap_or_default();
        Ground {
            min: [low.x - GROUND_MARGIN, low.z - GROUND_MARGIN],
            max: [high.x + GROUND_MARGIN, high.z + GROUND_MARGIN],
            height: 0.0,
        }
    }
}
