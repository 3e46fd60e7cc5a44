//! Tells a player who waits at a junction from something that has stopped for good, which is to be driven round.

use super::neighbours::Neighbours;
use super::trip::Trip;
use crate::context::Context;
use crate::network::{Light, RoadNetwork};
use crate::traffic::{Reason, Role};

/// Something may be waiting if no more than this many metres lie between it and the line, or the next in
/// the queue.
const QUEUE_GAP: f32 = 19.0;
/// It is given this many seconds after the car has come up behind it, or the light has turned green.
const FORBEARANCE: f32 = 8.0;
/// Above this many m/s, a sedan has yet to come up.
const APPROACHING: f32 = 3.0;

impl Trip {
    pub fn review_forbearance(
        &mut self,
        elapsed: f32,
        neighbours: &Neighbours,
        network: &RoadNetwork,
        context: &Context,
    ) {
        let mut bodies = neighbours.bodies(context).skip_while(|(_, other)| !other.is_fixture());
        // A body that no driver knows of is part of the scenery while it stands.
        let found = context.mind.hindrance.filter(|found| found.wait.reason == Reason::Stays);
        let obstacle = match bodies.next() {
            Some((body, other)) => (other.role == Role::Heedless && body.leads.is_some()).then_some(body.contact),
            None => Some(found.map_or(self.intended(), |found| self.along() + found.at)),
        };
        let is_passing = self.route.pass.is_some_and(|pass| self.is_yet_to_end(&pass));
        let Some(obstacle) = obstacle.filter(|_| !is_passing) else { return self.waiting.forbearance = 0.0 };
        let line = self
            .passages()
            .iter()
            .find_map(|passage| Some((passage.gate?, passage.from)).filter(|_| passage.to > obstacle));
        let next = neighbours.bodies(context).find(|(body, other)| body.contact > obstacle && other.is_standing());
        let is_near = |along: f32| (-self.manner().length()..QUEUE_GAP).contains(&(along - obstacle));
        let is_in_queue = next.is_some_and(|(body, other)| is_near(body.contact) && !other.is_fixture());
        let gate = line.filter(|line| is_near(line.1)).map(|line| line.0);
        let is_red =
            gate.is_some_and(|gate| matches!(network.light(gate, context.time()), Some(Light::Red | Light::Amber)));
        self.waiting.forbearance = match gate {
            _ if is_red || is_in_queue => FORBEARANCE,
            Some(_) if context.actor().speed > APPROACHING * self.manner().scale && context.actor().keeps_lane => {
                FORBEARANCE
            }
            Some(_) => (self.waiting.forbearance - elapsed).max(0.0),
            None => 0.0,
        };
    }
}
