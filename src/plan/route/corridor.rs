//! A corridor and what lines it, in short sections, so that a deck and the road beneath it never mix.

use crate::VehicleSpec;
use crate::geometry::{Area, Pose, Vec2, Vec3, Wall, length};
use crate::plan::Patch;
use crate::plan::walls::WallIndex;

/// In car lengths: the longest section, and how far a line may stray from the corridor.
const SECTION_LENGTHS: f32 = 12.0;
const STRAY_LENGTHS: f32 = 3.0;

/// What a route is fitted into.
pub(crate) trait Surroundings {
    /// The walls in `area`, for a car whose way runs through the points `ground`.
    fn walls(&self, area: Area, ground: &[Vec3], budget: &mut u32) -> Vec<Wall>;

    /// The borders in `area` of ground that costs more than that way does, each with the costly side on its left.
    fn verges(&self, _area: Area, _ground: &[Vec3], _budget: &mut u32) -> Vec<Wall> {
        Vec::new()
    }

    /// The costly ground in `area`, on the level of `from`.
    fn patches(&self, _area: Area, _from: Vec3, _budget: &mut u32) -> Vec<Patch> {
        Vec::new()
    }

    /// The height of the ground near a point.
    fn height(&self, near: Vec3, budget: &mut u32) -> f32;
}

#[derive(Clone, Debug)]
pub(super) struct Section {
    /// How far along the corridor it ends.
    end: f32,
    /// Where a footprint's centre may be.
    area: Area,
    pub index: WallIndex,
    pub verges: Vec<Wall>,
}

impl Section {
    pub fn holds(&self, at: Vec2) -> bool {
        self.area.overlaps(&Area { min: at, max: at })
    }
}

#[derive(Clone, Debug)]
pub(super) struct Corridor {
    points: Vec<Vec3>,
    /// How far along each point is, on the map.
    distances: Vec<f32>,
    sections: Vec<Section>,
}

impl Corridor {
    /// Through at least one point.
    pub fn new(points: Vec<Vec3>) -> Self {
        let mut total = 0.0;
        let steps = points.windows(2).map(|pair| {
            total += length(pair[1].xy() - pair[0].xy());
            total
        });
        Self { distances: std::iter::once(0.0).chain(steps).collect(), points, sections: Vec::new() }
    }

    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    pub fn length(&self) -> f32 {
        self.distances[self.distances.len() - 1]
    }

    pub fn at(&self, along: f32) -> Vec3 {
        let next = self.distances.partition_point(|&distance| distance <= along);
        if next == 0 || next == self.points.len() {
            return self.points[next.saturating_sub(1)];
        }
        let (from, to) = (self.distances[next - 1], self.distances[next]);
        self.points[next - 1].lerp(&self.points[next], (along - from) / (to - from))
    }

    /// Points on the ground from one distance to another, about half a car apart.
    pub fn ground(&self, spec: &VehicleSpec, from: f32, to: f32) -> Vec<Vec3> {
        let steps = ((to - from) / (0.5 * spec.length)).ceil().max(1.0);
        (0..=steps as usize).map(|step| self.at(from + (to - from) * step as f32 / steps)).collect()
    }

    /// Gathers what lines the corridor while the budget lasts, and tells whether that is done.
    pub fn survey(&mut self, trip: &super::Trip, surroundings: &impl Surroundings, budget: &mut u32) -> bool {
        let spec = &trip.spec;
        loop {
            if self.sections.last_mut().is_some_and(|last| !last.index.build(budget)) {
                return false;
            }
            let start = self.sections.last().map_or(0.0, |last| last.end);
            if start >= self.length() && !self.sections.is_empty() {
                return true;
            }
            if *budget == 0 {
                return false;
            }
            let (mut end, height) = (start + spec.length, self.at(start).z);
            while end < start + SECTION_LENGTHS * spec.length && (self.at(end).z - height).abs() < spec.height {
                end += spec.length;
            }
            let area = Area::around(self.ground(spec, start, end).iter().map(|at| at.xy()));
            let area = area.grown((STRAY_LENGTHS * spec.length).max(trip.sight() + spec.length));
            let (half, sight) = (spec.footprint(&Pose::default()).half, trip.sight());
            let ground = self.ground(spec, start - spec.length, end + spec.length);
            let walls = surroundings.walls(area.grown(length(half) + sight), &ground, budget);
            let verges = surroundings.verges(area, &ground, budget);
            self.sections.push(Section { end, area, index: WallIndex::new(walls, &area, half, sight), verges });
        }
    }

    pub fn section(&self, along: f32) -> &Section {
        &self.sections[self.sections.partition_point(|section| section.end < along).min(self.sections.len() - 1)]
    }
}
