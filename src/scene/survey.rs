//! Slices a scene's solids at the car's level, into walls on the map.

use std::cell::Cell;
use std::collections::VecDeque;

use super::solids::Piece;
use super::{Footing, Ground, Prober, Solids};
use crate::geometry::{Area, Maths, Vec2, Vec3, Wall, length};
use crate::vehicle::{Motion, VehicleSpec};

/// The most cells along each side of a survey of the ground.
const MOST_CELLS: f32 = 32.0;
/// A slice narrower than this many metres is one wall.
const THIN: f32 = 0.02;

/// Buffers for turning part of a scene into walls.
#[derive(Clone, Debug, Default)]
pub(crate) struct Survey {
    solids: Solids,
    pub ground: Ground,
    pub walls: Vec<Wall>,
    /// The outlines of what the car can push aside.
    pub light: Vec<Wall>,
}

thread_local! {
    /// Buffers alone: nothing in them is read again.
    static SPARE: Cell<Survey> = Cell::default();
}

/// Walls in buffers that go back to their thread when this is dropped.
pub(crate) struct Glimpse(Survey);

impl Glimpse {
    pub fn walls(&self) -> &[Wall] {
        &self.0.walls
    }

    /// Whether there is anything that the car can push aside.
    pub fn has_light_things(&self) -> bool {
        !self.0.light.is_empty()
    }

    /// Whether there is any ground that slopes, or lies above the car's.
    pub fn has_relief(&self) -> bool {
        self.0.solids.uneven
    }

    /// Whether the ground is known to be level, and without holes.
    pub fn is_level(&self) -> bool {
        self.0.level_floor().is_some()
    }
}

impl Drop for Glimpse {
    fn drop(&mut self) {
        SPARE.set(std::mem::take(&mut self.0));
    }
}

impl Survey {
    /// Asks the scene about `area`, for a car whose wheels are at `level` and will be between two heights.
    pub fn gather(&mut self, prober: &Prober, area: Area, level: f32, (low, high): (f32, f32)) {
        let spec = prober.spec;
        self.solids.begin(prober.up, area, (low - spec.height, high + spec.height), level, prober.steepest);
        (self.solids.ignored_body, self.solids.observer) = (prober.ignored_body, prober.observer);
        prober.scene.solids(&mut self.solids);
        if prober.is_fussy {
            self.solids.pieces.extend(&self.solids.light);
        }
        self.light.clear();
        self.ground.0.clear();
        self.walls.clear();
    }

    /// Whether nothing steep was gathered, at any height.
    pub fn is_bare(&self) -> bool {
        self.solids.pieces.is_empty() && self.solids.light.is_empty()
    }

    /// The planning work that gathering and slicing have taken.
    pub fn work(&self) -> u32 {
        let (rays, pieces) = (self.ground.0.len() as u32, self.solids.pieces.len() as u32);
        5 + self.solids.faces / 3 + 4 * rays.saturating_sub(1) + pieces * (4 + rays) / 16
    }

    /// Whether any of what was gathered is not fixed.
    pub fn has_loose_things(&self) -> bool {
        self.solids.has_loose_things
    }

    /// The height of the ground, if what was gathered shows it to be level and without holes.
    pub fn level_floor(&self) -> Option<f32> {
        self.solids.level_floor()
    }

    /// Adds to `walls` whatever of the gathered solids lies between bumper and roof of a car on `ground`.
    pub fn slice(&mut self, spec: &VehicleSpec) {
        slice(&self.solids.pieces, &self.ground, spec, &mut self.walls);
        slice(&self.solids.light, &self.ground, spec, &mut self.light);
    }

    /// The walls in `area` for a car whose way runs through `heights`, which are points on the ground.
    pub fn along(prober: &Prober, area: Area, heights: &[Vec3]) -> Vec<Wall> {
        Self::glimpse_along(prober, area, heights).walls().to_vec()
    }

    /// The same without allocating, for what every driver does as it goes.
    pub fn glimpse_along(prober: &Prober, area: Area, heights: &[Vec3]) -> Glimpse {
        let mut survey = SPARE.take();
        let range = heights.iter().fold((f32::MAX, f32::MIN), |(low, high), at| (low.min(at.z), high.max(at.z)));
        survey.gather(prober, area, range.0, range);
        let footing = |at: &Vec3| prober.cast(*at, 0.5 * prober.spec.height).unwrap_or(Footing::level(*at));
        match survey.level_floor() {
            _ if survey.is_bare() => {}
            Some(floor) if range.1 < floor + prober.spec.max_step => {
                survey.ground.0.push(Footing::level(area.min.push(floor)))
            }
            _ => survey.ground.0.extend(heights.iter().map(footing)),
        }
        survey.slice(prober.spec);
        Glimpse(survey)
    }

    /// The walls in `area` on the ground that a car can reach from where it is, with ledges and drops as walls too.
    pub fn around(prober: &Prober, area: Area, motion: &Motion) -> Vec<Wall> {
        let mut survey = Self::default();
        let (level, relief) = (motion.centre.z, 0.5 * length(area.max - area.min) * prober.spec.max_slope.tangent());
        survey.gather(prober, area, level, (level - relief, level + relief));
        match (survey.level_floor(), prober.under(motion)) {
            (Some(floor), _) => survey.ground.0.push(Footing::level(area.min.push(floor))),
            (None, (start, false)) => survey.ground.0.push(start),
            (None, (start, true)) => {
                let edges = survey.flood(prober, area, start);
                survey.slice(prober.spec);
                // Where a true wall explains the edge, it is the more exact of the two.
                let unexplained = |edge: &Wall| {
                    survey.walls.iter().all(|wall| wall.distance_to(0.5 * (edge.a + edge.b)) > 0.25 * prober.spec.width)
                };
                let edges: Vec<Wall> = edges.into_iter().filter(unexplained).collect();
                return [survey.walls, edges].concat();
            }
        }
        survey.slice(prober.spec);
        survey.walls
    }

    /// Spreads over the ground from `start`, and returns the edges that stopped it.
    fn flood(&mut self, prober: &Prober, area: Area, start: Footing) -> Vec<Wall> {
        let cell = prober.spec.width.max((area.max - area.min).max() / MOST_CELLS);
        let mut seen = std::collections::BTreeSet::from([(0, 0)]);
        let (mut open, mut edges) = (VecDeque::from([((0, 0), start)]), Vec::new());
        while let Some(((x, y), footing)) = open.pop_front() {
            self.ground.0.push(footing);
            for (dx, dy) in [(1, 0), (0, 1), (-1, 0), (0, -1)] {
                let next = (x + dx, y + dy);
                let to = start.at.xy() + Vec2::new(next.0 as f32, next.1 as f32) * cell;
                if seen.contains(&next) || !area.overlaps(&Area::around([to])) {
                    continue;
                }
                match prober.walk(footing, to) {
                    Ok(found) => {
                        seen.insert(next);
                        open.push_back((next, found));
                    }
                    Err(last) => {
                        let across = Vec2::new(dy as f32, dx as f32) * (0.25 * cell);
                        edges.push(Wall { a: last.at.xy() - across, b: last.at.xy() + across, radius: 0.0 });
                    }
                }
            }
        }
        edges
    }
}

fn slice(pieces: &[Piece], terrain: &Ground, spec: &VehicleSpec, walls: &mut Vec<Wall>) {
    let (bumper, roof) = (spec.max_step, spec.height);
    for piece in pieces {
        match *piece {
            Piece::Upright { wall, low, high } => {
                let Some(footing) = terrain.nearest_by(|at| wall.distance_to(at)) else { return };
                let ground = footing.height_at(wall.nearest(footing.at.xy()));
                if high > ground + bumper && low < ground + roof {
                    walls.push(wall);
                }
            }
            Piece::Ball { centre, radius } => {
                let away = |at: Vec2| length(at - centre.xy());
                // A ray that has landed on top of a boulder has not found the ground that it lies on.
                let beside = terrain.nearest_by(|at| if away(at) > radius { away(at) } else { f32::MAX });
                let is_steep = |beside: &&Footing| {
                    away(beside.at.xy()) > radius
                        && beside.height_at(centre.xy()) - centre.z < radius * spec.max_slope.cosine()
                };
                let Some(footing) = beside.filter(is_steep).or(terrain.nearest_by(away)) else { return };
                let height = centre.z - footing.height_at(centre.xy());
                let square = radius * radius - (height - height.max(bumper).min(roof)).powi(2);
                walls.extend((square > 0.0).then(|| Wall { a: centre.xy(), b: centre.xy(), radius: square.sqrt() }));
            }
            Piece::Face(corners) => {
                let base = span(&corners.map(|corner| corner.xy()));
                let Some(footing) = terrain.nearest_by(|at| base.distance_to(at)) else { return };
                let raised = corners.map(|corner| corner.xy().push(corner.z - footing.height_at(corner.xy())));
                slice_face(raised, bumper, roof, walls);
            }
        }
    }
}

/// The segment between the two points that lie furthest apart.
fn span(points: &[Vec2]) -> Wall {
    let furthest = |from: Vec2| {
        points.iter().copied().fold(from, |best, p| if length(p - from) > length(best - from) { p } else { best })
    };
    let a = furthest(points[0]);
    Wall { a, b: furthest(a), radius: 0.0 }
}

/// Adds the outline of the part of a triangle that lies between two heights.
fn slice_face(corners: [Vec3; 3], low: f32, high: f32, walls: &mut Vec<Wall>) {
    let (mut outline, mut count) = ([Vec2::zeros(); 6], 0);
    for (a, b) in [(corners[0], corners[1]), (corners[1], corners[2]), (corners[2], corners[0])] {
        if a.z.max(b.z) > low && a.z.min(b.z) < high {
            for end in [a, b] {
                let cut = end.z.max(low).min(high);
                outline[count] = if cut == end.z { end.xy() } else { a.xy().lerp(&b.xy(), (cut - a.z) / (b.z - a.z)) };
                count += 1;
            }
        }
    }
    let outline = &outline[..count];
    if outline.is_empty() {
        return;
    }
    let whole = span(outline);
    if outline.iter().all(|&point| whole.distance_to(point) < THIN) {
        return walls.push(whole);
    }
    let sides = outline.iter().zip(outline.iter().cycle().skip(1));
    walls.extend(sides.filter(|(a, b)| a != b).map(|(&a, &b)| Wall { a, b, radius: 0.0 }));
}
