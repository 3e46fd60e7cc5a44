//! Whether a building would shut a way.

use std::cell::RefCell;

use super::NavMesh;
use super::search::connects;
use super::search::graph::Graph;
use crate::geometry::{Area, Bounds, Point, Vec2, Vec3, WORLD_LIMIT};

/// What voxels and simplified outlines may take from a gap, in cells.
const BAKING_LOSS: f32 = 2.0;
/// The room that a vehicle takes to swing into a gap, in its lengths.
const SWING: f32 = 0.3;

/// A box, in the plan frame.
struct Block {
    ground: Area,
    low: f32,
    high: f32,
}

impl NavMesh {
    /// Whether building `obstacle` would leave any of `starts` without the route to `goal` that it has now. The
    /// mesh is not changed.
    ///
    /// It errs towards yes, so that a gap which it lets through is still there once baked and leaves a vehicle as long
    /// as the mesh's `reach` room to turn into it. It knows only of what has been baked; `Fleet::would_cut_off` knows
    /// of all that has been built.
    pub fn would_cut_off(
        &self,
        obstacle: Bounds,
        starts: impl IntoIterator<Item = impl Into<Point>>,
        goal: impl Into<Point>,
    ) -> bool {
        let (block, goal) = (self.block(obstacle), self.plan(goal));
        let (before, mut after) = (Graph::new(self), Graph::new(self));
        self.build(&block, SWING * self.settings().reach, &mut after);
        let mut starts = starts.into_iter().map(|start| self.plan(start));
        starts.any(|start| {
            self.any_way(|leaps| {
                let is_shut = self.buries(&block, [start, goal]) || !connects(&after, start, goal, leaps);
                is_shut && connects(&before, start, goal, leaps)
            })
        })
    }

    /// The same for the mesh as it will be once it has caught up with `level`, where that can be told without baking.
    #[cfg(feature = "rapier")]
    pub(crate) fn will_cut_off(
        &self,
        level: &super::Level,
        obstacle: Bounds,
        starts: &[Point],
        goal: Point,
    ) -> Option<bool> {
        /// More new parts than this are quicker to bake.
        const MOST_PARTS: usize = 16;
        let added = level.added_since(self.backlog.baked_for?).filter(|added| added.len() <= MOST_PARTS)?;
        let (block, goal, mut is_exact) = (self.block(obstacle), self.plan(goal), true);
        let (mut before, mut after) = (Graph::new(self), Graph::new(self));
        let starts = Vec::from_iter(starts.iter().map(|&start| self.plan(start)));
        let mut roofs = Vec::new();
        for part in added.into_iter().filter(|part| self.groups.meets(&part.groups())) {
            let new = self.block(part.bounds()?);
            roofs.extend(self.build(&new, 0.0, &mut before));
            self.build(&new, 0.0, &mut after);
            starts.iter().all(|&start| !self.buries(&new, [start, goal])).then_some(())?;
            is_exact &= part.fills_its_bounds();
        }
        let is_current = self.backlog.baked_for == Some(level.stamp());
        self.build(&block, SWING * self.settings().reach, &mut after);
        let is_in_doubt = std::cell::Cell::new(false);
        let is_cut_off = starts.iter().any(|&start| {
            self.any_way(|leaps| {
                let is_shut = self.buries(&block, [start, goal]) || !connects(&after, start, goal, leaps);
                // What can be driven onto may open ways, too.
                let may_bridge =
                    || roofs.len() > MOST_PARTS || roofs.iter().any(|&roof| connects(&before, roof, start, leaps));
                let is_sure = is_shut && is_exact && connects(&before, start, goal, leaps) && !may_bridge();
                is_in_doubt.update(|doubt| doubt || is_shut && !is_sure && !is_current);
                is_sure
            })
        });
        (is_cut_off || !is_in_doubt.get()).then_some(is_cut_off)
    }

    /// Not every vehicle can take a link, so one is no substitute for a way on the ground.
    fn any_way(&self, holds: impl Fn(&[super::Leap]) -> bool) -> bool {
        let leaps: Vec<_> = self.leaps().collect();
        holds(&[]) || !leaps.is_empty() && holds(&leaps)
    }

    fn block(&self, bounds: Bounds) -> Block {
        let (one, other) = (self.plan(bounds.min()), self.plan(bounds.max()));
        let ground = Area::around([one.xy(), other.xy()].map(|at| at.map(|x| x.clamp(-WORLD_LIMIT, WORLD_LIMIT))));
        Block { ground, low: one.z, high: other.z }
    }

    fn is_in_the_way(&self, block: &Block, (low, high): (f32, f32)) -> bool {
        block.low < high + self.settings().height && block.high > low + self.settings().max_step
    }

    fn buries(&self, block: &Block, points: [Vec3; 2]) -> bool {
        points
            .iter()
            .any(|at| block.ground.overlaps(&Area::around([at.xy()])) && self.is_in_the_way(block, (at.z, at.z)))
    }

    /// Cuts `block` out of `graph`, with at least so many metres to `spare`. Returns a point of each polygon there from which
    /// its top could be driven onto.
    fn build(&self, block: &Block, spare: f32, graph: &mut Graph) -> Vec<Vec3> {
        let (settings, roofs) = (self.settings(), RefCell::new(Vec::new()));
        let margin =
            f32::from(settings.clearance_cells()) * settings.cell_size + spare.max(BAKING_LOSS * settings.cell_size);
        let Area { min, max } = block.ground.grown(margin);
        let outline = [min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)];
        graph.cut(&outline, None, |graph, id| {
            let places = outline.into_iter().chain([(min + max) * 0.5]);
            let heights = places.map(|at| graph.approach(id, at.push(0.0)).0.at.z);
            let (low, high) = heights.fold((f32::MAX, f32::MIN), |(low, high), z| (low.min(z), high.max(z)));
            let edge = (block.high <= high + settings.max_step)
                .then(|| graph.approach(id, ((min + max) * 0.5).push(0.0)).0.at);
            roofs.borrow_mut().extend(edge);
            self.is_in_the_way(block, (low, high))
        });
        roofs.into_inner()
    }
}
