//! One search that serves every vehicle bound for the same goal.

use std::sync::Arc;
use std::task::Poll;

use super::frontier::Frontier;
use super::graph::Graph;
use super::{Corridor, LOCATE_WORK, MAX_RESTARTS, NoRoute, SETTLE_WORK, leaps};
use crate::geometry::Vec3;
use crate::navmesh::{NavMesh, spend};

/// The ways to one goal on one mesh, without its links. It spreads from the goal only as far as it is asked about, and starts afresh
/// when the mesh has changed. Clones share what was found until one of them spreads further.
#[derive(Clone, Debug)]
pub(crate) struct GoalField {
    goal: Vec3,
    spread: Option<Arc<(Graph, Frontier)>>,
    /// Since it last gave an answer.
    restarts: u8,
}

impl GoalField {
    pub fn new(goal: Vec3) -> Self {
        Self { goal, spread: None, restarts: 0 }
    }

    pub fn goal(&self) -> Vec3 {
        self.goal
    }

    /// The corridor from `start`, whose length is the distance left. Ask again while it is pending.
    pub fn corridor(&mut self, mesh: &NavMesh, start: Vec3, work: &mut u32) -> Poll<Result<Corridor, NoRoute>> {
        if *work == 0 {
            return Poll::Pending;
        }
        if self.restarts < MAX_RESTARTS && self.spread.take_if(|spread| spread.0.revision != mesh.revision()).is_some()
        {
            self.restarts += 1;
        }
        let outcome = self.search(mesh, start, work);
        if outcome.is_ready() {
            self.restarts = 0;
        }
        outcome
    }

    fn search(&mut self, mesh: &NavMesh, start: Vec3, work: &mut u32) -> Poll<Result<Corridor, NoRoute>> {
        let spread = match &mut self.spread {
            Some(spread) => spread,
            none => {
                let graph = Graph::new(mesh);
                let frontier = Frontier::new(graph.snap(self.goal).ok_or(NoRoute::GoalOffMesh)?, None);
                none.insert(Arc::new((graph, frontier)))
            }
        };
        let start = spread.0.snap(start).ok_or(NoRoute::StartOffMesh)?;
        while !spread.1.has_settled(start.polygon) {
            if *work == 0 {
                return Poll::Pending;
            }
            spend(work, SETTLE_WORK);
            let (graph, frontier) = Arc::make_mut(spread);
            frontier.settle(graph).ok_or(NoRoute::NoConnection)?;
        }
        let (mut corridor, spent) = leaps::corridor(&spread.0, spread.1.way_to(start.polygon), start, true);
        spend(work, LOCATE_WORK + spent);
        corridor.points.reverse();
        Poll::Ready(Ok(corridor))
    }
}
