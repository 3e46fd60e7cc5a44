//! Driving by the rules of the road: a route of lanes, a line along it, permits for its junctions, and an easy speed.

mod character;
mod conflicts;
mod forbearance;
mod guidance;
mod hairpins;
mod joining;
mod knots;
mod manner;
mod neighbours;
mod passages;
mod passing;
mod permits;
mod route;
mod smoothing;
mod speed;
mod trip;
mod wandering;
mod way;
mod yielding;

pub use character::Character;
pub(crate) use guidance::Purpose;

use crate::context::{Context, Custody, Progress, Proposal, Status, Unreachable};
use crate::geometry::{OriginShift, Shift, Vec2, length};
use crate::network::{RoadNetwork, Spot};
use crate::traffic::Reason;
use guidance::Guidance;
use joining::Approach;
use manner::Manner;
use route::End;
use speed::PASSING_RADII;
use trip::Trip;

/// A driver looks round this often, in seconds, unless its avoidance does so less often still.
const LOOK_INTERVAL: f32 = 0.2;
/// It has been idle if it has not been asked for this many seconds more than its driver has rested.
const IDLE_SECONDS: f32 = 0.1;
/// Laying a way is this much planning work.
const LAYING_WORK: u32 = 1_200;
/// A car has lost its line beyond this many widths of it, or this cosine, unless it is swerving.
const ASTRAY: (f32, f32) = (1.5, 0.3);
/// It is at the end of its route within this many lengths, when it is slower than this many m/s for a sedan.
const AT_END: (f32, f32) = (0.15, 0.15);
/// What stands in a lane leaves no room to stop for this many lengths from its near end.
const TAKEN_LENGTHS: f32 = 3.0;

#[derive(Clone, Debug, Default)]
enum State {
    /// It has yet to find out where it is.
    #[default]
    Unplaced,
    Approaching(Box<Approach>),
    Driving(Box<Trip>),
}

/// One car's driving on roads.
#[derive(Clone, Debug, Default)]
pub(crate) struct Motoring {
    state: State,
    guidance: Guidance,
    /// That of the network which it is on.
    edition: u64,
    /// When it was last asked.
    asked_at: f64,
    since_look: f32,
    pub travelled: f32,
}

/// How a car is to be driven.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Conduct<'a> {
    Lawful(&'a Character),
    /// At up to this many m/s, whatever the limits and the lights.
    Lawless(f32),
}

impl Motoring {
    pub fn advance(&mut self, purpose: Purpose, conduct: Conduct, context: &mut Context) -> Proposal {
        let Some(network) = context.world.roads else {
            self.state = State::Unplaced;
            return Proposal::Stop(Status::Unreachable(Unreachable::NoRoads));
        };
        let was_idle = std::mem::replace(&mut self.asked_at, context.time()) + f64::from(context.step() + IDLE_SECONDS)
            < context.time();
        let is_new_network = std::mem::replace(&mut self.edition, network.edition) != network.edition;
        // Recovery leaves a car on its way, and the game may have put it anywhere.
        if was_idle || is_new_network || context.mind.custody == Custody::Moved {
            self.state = State::Unplaced;
        }
        let manner = |context: &Context| match conduct {
            Conduct::Lawful(character) => {
                Manner::new(character, context.actor().siren.as_ref().map(|_| f32::MAX), context)
            }
            Conduct::Lawless(speed) => Manner::new(&Character::default(), Some(speed), context),
        };
        if !matches!(self.state, State::Driving(_))
            && let Some(proposal) = self.join(manner(context), network, context)
        {
            return proposal;
        }
        let State::Driving(trip) = &mut self.state else { return Proposal::Stop(Status::Planning) };
        let moved = trip.follow_car(context);
        self.travelled += moved;
        if let Some(progress) = &mut context.mind.progress {
            (progress.travelled, progress.remaining) = (self.travelled, (progress.remaining - moved).max(0.0));
        }
        (trip.until_look, self.since_look) = (trip.until_look - context.step(), self.since_look + context.step());
        let mut is_rerouted = self.guidance.search(trip, network, context);
        let is_short =
            trip.is_way_short(1.0, context) && context.afford(LAYING_WORK) || trip.is_way_short(0.5, context);
        let is_due = trip.until_look <= 0.5 * (context.step() - context.world.step);
        if is_due && !trip.is_queuing(self.since_look, context) || is_rerouted || is_short {
            let (manner, elapsed) = (manner(context), std::mem::take(&mut self.since_look));
            is_rerouted |= self.guidance.review(trip, (purpose, elapsed), network, context);
            if is_rerouted || is_short || !manner.is_like(trip.manner()) {
                trip.relay(manner, network, context);
            }
            trip.way.manner.character = Character { speed: trip.manner().character.speed, ..manner.character };
            if !manner.is_lawless {
                trip.look(elapsed, network, context);
                let shown = trip.as_shown(context.mind.road.as_deref_mut(), context.motion.speed.max(0.0), network);
                match &mut context.mind.road {
                    Some(road) => **road = shown,
                    none => *none = Some(shown.into()),
                }
            }
            trip.until_look =
                LOOK_INTERVAL.max(context.actor().reaction - LOOK_INTERVAL) * (0.85 + 0.3 * context.random());
            let remaining =
                if trip.route.end == End::Goal { trip.route.metres_from(trip.mark()) } else { f32::INFINITY };
            let remaining = (remaining - context.spec().axle_to_centre()).max(0.0);
            context.mind.progress = Some(Progress { travelled: self.travelled, remaining, laps: 0 });
        }
        self.drive(purpose, network, context)
    }

    /// Puts the car on a lane if it is by one, and otherwise says how to get there.
    fn join(&mut self, manner: Manner, network: &RoadNetwork, context: &mut Context) -> Option<Proposal> {
        let layout = &*network.layout;
        let start = match &mut self.state {
            State::Approaching(approach) => {
                let proposal = approach.advance(context);
                let has_arrived = matches!(proposal, Proposal::Stop(Status::Arrived));
                let is_rolling_on =
                    matches!(&proposal, Proposal::Drive(intent) if intent.gear() > 0.0) && context.motion.speed >= 0.0;
                let goal = Some(&approach.goal).filter(|_| !has_arrived);
                let start =
                    (has_arrived || is_rolling_on).then(|| joining::route_from_here(goal, layout, &manner, context));
                match start.flatten() {
                    Some(start) => start,
                    None if has_arrived => return Some(Proposal::Stop(Status::Unreachable(Unreachable::StartOffMesh))),
                    None => return Some(proposal),
                }
            }
            _ => match joining::route_from_here(None, layout, &manner, context) {
                Some(start) => start,
                None => {
                    let Some(spot) = joining::nearest_lane(layout, &manner, context) else {
                        return Some(Proposal::Stop(Status::Unreachable(Unreachable::StartOffMesh)));
                    };
                    self.state = State::Approaching(Approach::new(spot, layout, &manner, context).into());
                    return Some(Proposal::Stop(Status::Planning));
                }
            },
        };
        if !context.afford(LAYING_WORK) {
            return Some(Proposal::Stop(Status::Planning));
        }
        self.guidance.restart();
        self.state = State::Driving(Trip::begin(start.0, start.1, manner, network, context).into());
        None
    }

    fn drive(&mut self, purpose: Purpose, network: &RoadNetwork, context: &mut Context) -> Proposal {
        let State::Driving(trip) = &mut self.state else { return Proposal::Stop(Status::Planning) };
        let (manner, me, left) = (&trip.way.manner, context.actor(), trip.way.end - trip.along());
        let is_astray = trip.place.offset.abs() > ASTRAY.0 * manner.width.max(1.0) + me.shift.abs() && !me.is_swerving
            || trip.place.station.pose.facing.dot(&context.motion.pose.facing) < ASTRAY.1;
        let tolerance = match (purpose, trip.route.end) {
            (Purpose::To(_, metres), End::Goal) => metres.max(metres_taken(manner, context)),
            _ => 0.0,
        };
        let is_at_rest = context.motion.speed.abs() < AT_END.1 * context.core.ability.speed_scale;
        let is_at_end = trip.way.is_whole && left < tolerance.max(AT_END.0 * manner.length()) && is_at_rest;
        let is_planning = self.guidance.is_searching() && (is_at_end || is_at_rest && trip.route.end == End::Open);
        let proposal = match trip.route.end {
            _ if is_astray && context.mind.custody != Custody::Diverted => {
                self.state = State::Unplaced;
                return Proposal::Stop(Status::Planning);
            }
            _ if is_planning => Proposal::Stop(Status::Planning),
            End::Goal if is_at_end => Proposal::Stop(Status::Arrived),
            End::Nowhere if is_at_end => Proposal::Stop(Status::Unreachable(Unreachable::NoConnection)),
            End::TurnBack if is_at_end => {
                let (layout, manner) = (&*network.layout, *manner);
                let back = layout.way_back(trip.route[trip.route.last()].lane);
                let spot = back.map(|lane| Spot { lane, along: layout[lane].project(context.at()) });
                self.state = spot.map_or(State::Unplaced, |spot| {
                    State::Approaching(Approach::new(spot, layout, &manner, context).into())
                });
                return Proposal::Stop(Status::Planning);
            }
            _ if manner.is_lawless => {
                let speed = trip.way.speed_at(trip.along()).0;
                return context.follow(&trip.way.line, trip.place, left.max(0.0)).with_speed(speed).into();
            }
            _ => trip.intent(context).into(),
        };
        let is_in_lane = trip.is_in_lane(context);
        if let Some(road) = &mut context.mind.road {
            (road.along, road.is_in_lane, road.is_current) = (trip.along(), is_in_lane, true);
        }
        proposal
    }

    /// Whether it is on a lane, and will not have to turn back before it could stop twice over.
    pub fn leads_on(&self, context: &Context) -> bool {
        let State::Driving(trip) = &self.state else { return false };
        let near = 2.0 * trip.manner().stopping_distance(context.motion.speed) + trip.manner().rider(None).change;
        !(trip.route.end == End::TurnBack && trip.way.is_whole && trip.way.end - trip.along() < near)
    }

    /// Whether its route leads within `metres` of `point` in the next `ahead` metres.
    pub fn leads_by(&self, point: Vec2, ahead: f32, metres: f32) -> bool {
        let State::Driving(trip) = &self.state else { return false };
        trip.way
            .swath
            .samples((trip.along() + metres, trip.along() + ahead), metres)
            .any(|at| length(at - point) < metres)
    }

    /// The lanes that it has yet to drive.
    pub fn lanes(&self) -> impl Iterator<Item = u32> {
        let trip = if let State::Driving(trip) = &self.state { Some(trip) } else { None };
        trip.into_iter().flat_map(|trip| trip.route.onward(trip.mark().leg)).map(|leg| leg.lane)
    }
}

/// How far ahead there is no room to stand, if the car is right behind something that stays.
fn metres_taken(manner: &Manner, context: &Context) -> f32 {
    let found = context.mind.hindrance.filter(|found| found.wait.reason == Reason::Stays);
    let near = found.filter(|found| found.room < 2.0 * PASSING_RADII * manner.turning_radius);
    near.map_or(0.0, |found| found.room + TAKEN_LENGTHS * manner.length())
}

impl Shift for Motoring {
    fn shift(&mut self, by: &mut OriginShift) {
        self.guidance.aim.iter_mut().for_each(|aim| by.in_plan(aim));
        match &mut self.state {
            State::Unplaced => {}
            State::Approaching(approach) => approach.shift(by),
            State::Driving(trip) => trip.shift(by),
        }
    }
}
