//! Every way that leads from a moving car, as a tree of the cheapest.

use rustc_hash::FxHashMap;

use super::frontier::Frontier;
use super::graph::{Graph, Obstruction, Spot};
use super::{LOCATE_WORK, SETTLE_WORK, TOLL_WORK, leaps};
use crate::geometry::{Vec2, Vec3};
use crate::navmesh::tiles::PolygonId;
use crate::navmesh::{NavMesh, spend};
use crate::traffic::Tolls;

/// It is done in one go, so it settles no more polygons than this.
const MOST_POLYGONS: u32 = 1200;

/// The middle of the gate by which a polygon is reached.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reached {
    polygon: PolygonId,
    pub at: Vec3,
    /// In metres, and never less than its parent's.
    pub cost: f32,
    /// The direction in which the way comes to it.
    pub heading: Vec2,
    /// An earlier place; the first is its own.
    pub parent: usize,
    /// The spread ended here, though the ground goes on.
    pub leads_on: bool,
}

pub(crate) struct Spread {
    graph: Graph,
    frontier: Frontier,
    numbers: FxHashMap<PolygonId, usize>,
    pub places: Vec<Reached>,
}

impl Spread {
    /// From a point of the ground and a heading, round anything that is `shut`, for `most` metres.
    pub fn new(
        mesh: &NavMesh,
        (from, heading): (Vec3, Vec2),
        tolls: Tolls,
        shut: &[Obstruction],
        most: f32,
        work: &mut u32,
    ) -> Option<Self> {
        let mut graph = Graph::new(mesh);
        spend(work, LOCATE_WORK + shut.iter().map(|shut| graph.obstruct(shut)).sum::<u32>());
        let start = graph.snap(from)?;
        let mut frontier = Frontier::new(start, None).heading(heading, tolls);
        let (mut places, mut numbers) = (Vec::<Reached>::new(), FxHashMap::<PolygonId, usize>::default());
        for _ in 0..MOST_POLYGONS {
            let Some(polygon) = frontier.settle(&graph) else { break };
            spend(work, SETTLE_WORK + TOLL_WORK);
            let ((gate, before), count) = (frontier.entry(polygon)?, places.len());
            if *numbers.entry(polygon).or_insert(count) < count {
                continue;
            }
            let (middle, parent) = (0.5 * (gate.left + gate.right), *numbers.get(&before)?);
            let (cost, heading) = frontier.arrival(polygon, middle, graph.cell(polygon).cost)?;
            let cost = cost.max(places.get(parent).map_or(0.0, |parent| parent.cost));
            places.push(Reached { polygon, at: graph.ground(polygon, middle), cost, heading, parent, leads_on: false });
            if frontier.least_open() > most {
                break;
            }
        }
        for place in &mut places {
            place.leads_on = graph.cell(place.polygon).gates.iter().any(|gate| !frontier.has_settled(gate.to));
        }
        Some(Self { graph, frontier, numbers, places })
    }

    /// The places whose polygons border on that of one of them.
    pub fn beside(&self, place: &Reached) -> impl Iterator<Item = usize> {
        self.graph.cell(place.polygon).gates.iter().filter_map(|gate| self.numbers.get(&gate.to).copied())
    }

    /// The cost of a place that another spread on the same mesh has reached.
    pub fn cost_of(&self, place: &Reached) -> Option<f32> {
        let rate = self.frontier.has_seen(place.polygon).then(|| self.graph.cell(place.polygon).cost)?;
        self.frontier.arrival(place.polygon, place.at.xy(), rate).map(|(cost, _)| cost)
    }

    /// Any point of the ground, if it has been reached. Its parent is the place of its polygon.
    pub fn find(&self, point: Vec3) -> Option<Reached> {
        let Spot { polygon, at } = self.graph.snap(point)?;
        let (cost, heading) = self.frontier.arrival(polygon, at.xy(), self.graph.cell(polygon).cost)?;
        Some(Reached { polygon, at, cost, heading, parent: *self.numbers.get(&polygon)?, leads_on: false })
    }

    /// The corners of the way to one of its places.
    pub fn way_to(&self, place: &Reached, work: &mut u32) -> Vec<Vec3> {
        let end = Spot { polygon: place.polygon, at: place.at };
        let (corridor, spent) = leaps::corridor(&self.graph, self.frontier.way_to(place.polygon), end, true);
        spend(work, spent);
        corridor.points
    }
}
