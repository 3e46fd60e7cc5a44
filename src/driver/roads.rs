//! The drivers' roads, and what a car shows on them.

use super::{Driver, Drivers, SpeedLimit};
use crate::geometry::Side;
use crate::network::RoadNetwork;
use crate::traffic::{Actor, Obstruction, Reason, RoadUser, Role, Wait};

/// Queues are counted this often, in seconds.
const DELAY_INTERVAL: f64 = 2.0;
/// The brake lights show from this share of the pedal.
const BRAKE_LIGHT: f32 = 0.05;

/// A car's lamps, for a game to draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lamps {
    /// The side that it is about to turn or move to, on a road. The game does the blinking.
    pub indicator: Option<Side>,
    /// It is braking, or held on its brakes.
    pub brake: bool,
    /// It is in reverse gear.
    pub reverse: bool,
}

impl Drivers {
    /// Gives the drivers roads, in place of any that they had, or takes those away. Its up axis must be theirs,
    /// or each tick is an error.
    pub fn set_roads(&mut self, roads: impl Into<Option<RoadNetwork>>) {
        self.roads = roads.into();
    }

    /// Their roads.
    pub fn roads(&self) -> Option<&RoadNetwork> {
        self.roads.as_ref()
    }

    /// The same, to close lanes and to set lights at any tick.
    pub fn roads_mut(&mut self) -> Option<&mut RoadNetwork> {
        self.roads.as_mut()
    }

    pub(super) fn check_roads(&self) -> crate::Result<()> {
        let Some(up) = self.roads.as_ref().map(RoadNetwork::up).filter(|&up| up != self.up()) else { return Ok(()) };
        let cause = format!("their up axis is {up:?} and the drivers' is {:?}; see `with_up`", self.up());
        Err(crate::Error::invalid("roads", cause))
    }

    pub(super) fn survey_roads(&mut self, step: f32) {
        let Some(roads) = &mut self.roads else { return };
        self.traffic.index_road_users();
        if self.time % DELAY_INTERVAL < f64::from(step) {
            roads.delays = self.traffic.delays().into();
        }
    }
}

impl Driver {
    /// What its lamps show.
    pub fn lamps(&self) -> Lamps {
        let (controls, indicator) = (self.controls(), self.mind.road.as_ref().and_then(|road| road.indicator));
        let reverse = controls.throttle() < 0.0 || self.readout().allowed_speed() < 0.0;
        Lamps { indicator, brake: controls.brake() > BRAKE_LIGHT, reverse }
    }

    pub(super) fn rule_in_force(&self) -> Option<SpeedLimit> {
        /// A limit counts within this many seconds and metres of where the car would come to rest.
        const NEAR: (f32, f32) = (1.5, 1.0);
        let (road, speed) = (self.mind.road.as_ref()?, self.state().speed());
        if road.committed(speed) + NEAR.0 * speed + NEAR.1 < road.limit {
            return Some(if road.slows_for_bend { SpeedLimit::Corner } else { SpeedLimit::Posted });
        }
        Some(match road.wait.map(|wait| (wait.reason, wait.by)) {
            Some((Reason::Signal, _)) => SpeedLimit::Signal,
            Some((_, Obstruction::Driver(id))) => SpeedLimit::Car(id),
            Some((_, Obstruction::Body)) => SpeedLimit::Body,
            None if road.wish.is_none() => SpeedLimit::Goal,
            _ => SpeedLimit::GiveWay,
        })
    }

    /// Shows the others what its behaviour has told of its way along the road, or that it has told nothing.
    #[inline]
    pub(super) fn show_on_road(&mut self, actor: &mut Actor) {
        self.mind.road.take_if(|road| !road.is_current);
        let Some(road) = &mut self.mind.road else {
            return (actor.road, actor.keeps_lane) = (None, false);
        };
        match &mut actor.road {
            Some(shown) if !std::mem::take(&mut road.is_news) => shown.along = road.along + self.mind.rolled,
            Some(shown) => {
                let mut permits = std::mem::take(&mut shown.permits);
                permits.clone_from(&road.permits);
                **shown =
                    RoadUser { permits, swath: road.swath.clone(), along: road.along + self.mind.rolled, ..**road };
            }
            none => *none = Some(road.clone()),
        }
        actor.keeps_lane =
            road.is_in_lane && actor.role == Role::Cooperating && !actor.is_swerving && !actor.is_making_way;
    }

    /// Shows the others what the rules of the road hold it for, if avoidance has found nothing nearer.
    #[inline]
    pub(super) fn show_wait(&self, actor: &mut Actor) {
        let Some(road) = &self.mind.road else { return };
        let (room, found) = (road.limit - road.along, self.avoider.hindrance());
        let (wait, room) = match found.filter(|found| found.room < room || road.wait.is_none()) {
            Some(found) if road.is_patient && found.wait.reason == Reason::Stays => {
                (Some(Wait { reason: Reason::Signal, ..found.wait }), found.room)
            }
            Some(found) => (Some(found.wait), found.room),
            None => (road.wait, room),
        };
        // With leave to go it is no longer held, though it has yet to look again.
        (actor.wait, actor.hold) = (wait, if actor.leave.is_some() { f32::INFINITY } else { actor.travelled + room });
    }
}
