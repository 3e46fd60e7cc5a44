//! Watches for reasons to plan again: the level changing, and cars that stay in the way.

use super::Orders;
use super::aim::Aim;
use super::itinerary::Itinerary;
use super::surroundings::stayers;
use crate::context::Context;
use crate::geometry::{Area, Vec3};

/// Seconds between looks for cars in the way, and how many seconds of driving ahead it looks.
const LOOK_INTERVAL: f64 = 0.5;
const LOOK_TIME: f32 = 6.0;
/// A sedan's route is spoilt by anything new within this many metres of the footprint.
const SPOILING_GAP: f32 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum News {
    /// Something stands on the route, this many metres on.
    #[cfg_attr(not(feature = "navmesh"), expect(dead_code, reason = "only routes on a mesh use it"))]
    Spoilt(f32),
    /// The level has changed so as to shut the route, this many metres on and at this place.
    #[cfg_attr(not(feature = "navmesh"), expect(dead_code, reason = "only routes on a mesh use it"))]
    Shut(f32, Vec3),
    /// A car is parked on the route, this many metres on.
    Car(f32),
    /// A driver who wants to move on has long stood on it.
    Stalled,
    /// There may now be a shorter way.
    #[cfg(feature = "navmesh")]
    Opening,
}

/// Which mesh a car plans on, and its revision.
#[cfg(feature = "navmesh")]
pub(super) type Edition = Option<(crate::context::NavMeshId, u64)>;
#[cfg(not(feature = "navmesh"))]
pub(super) type Edition = Option<std::convert::Infallible>;

#[cfg(feature = "navmesh")]
impl Orders {
    pub(super) fn edition(&self, context: &Context) -> Edition {
        self.mesh(context).map(|(id, mesh)| (*id, mesh.revision()))
    }

    /// Whether the mesh is part-way through a change, so that what it says may be about to stop being true.
    pub(super) fn is_baking(&self, context: &Context) -> bool {
        self.mesh(context).is_some_and(|(_, mesh)| !mesh.is_current())
    }

    pub(super) fn is_loading(&self, context: &Context) -> bool {
        self.mesh(context).is_some_and(|(_, mesh)| mesh.is_far_behind())
    }
}

#[cfg(not(feature = "navmesh"))]
impl Orders {
    pub(super) fn edition(&self, _: &Context) -> Edition {
        None
    }

    pub(super) fn is_baking(&self, _: &Context) -> bool {
        false
    }

    pub(super) fn is_loading(&self, _: &Context) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Gate {
    /// The metres of the route that are left where the car must stop.
    pub remaining: f32,
    /// The seconds for which it will still stand there.
    pub patience: f32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Upkeep {
    /// What the route was last checked against.
    pub edition: Edition,
    /// Each car keeps its own beat, so that a change to the level is not checked by all in one tick.
    pub next_look: f64,
    /// Until then, cars that stand on the route are no news.
    pub queues_until: f64,
    /// It is waiting for its route to open again.
    pub gate: Option<Gate>,
}

/// Whether `gap` to something spoils a place on a route that was planned with the gap `planned`.
fn spoils(context: &Context, gap: f32, planned: f32) -> bool {
    gap < (SPOILING_GAP * context.spec().scale()).min(0.5 * planned).min(planned - f32::EPSILON)
}

impl Upkeep {
    #[cfg_attr(not(feature = "navmesh"), expect(unused_variables, reason = "only a mesh has news of the orders"))]
    pub fn news(&mut self, orders: &Orders, aim: &Aim, route: &Itinerary, context: &Context) -> Option<News> {
        if context.time() < self.next_look {
            return None;
        }
        self.next_look = context.time() + LOOK_INTERVAL;
        #[cfg(feature = "navmesh")]
        if let Some(news) = self.level_news(orders, route, context) {
            return Some(news);
        }
        if context.time() < self.queues_until {
            return None;
        }
        let spec = context.spec();
        let reach = LOOK_TIME * context.motion.speed.abs() + 3.0 * spec.length;
        let cars = stayers(context, aim, &Area::around([context.motion.centre.xy()]).grown(reach));
        if cars.is_empty() {
            return None;
        }
        let mut ahead = route.ahead().take_while(|(distance, _)| *distance < reach).step_by(2);
        ahead.find_map(|(distance, sample)| {
            let body = spec.footprint(&sample.pose);
            let around = body.area().grown(SPOILING_GAP * spec.scale());
            let car = cars.iter().find(|car| {
                car.body.area().overlaps(&around)
                    && (car.height - sample.height).abs() < spec.height
                    && spoils(context, body.gap_to(&car.body), sample.gap)
            })?;
            Some(if car.is_parked { News::Car(distance) } else { News::Stalled })
        })
    }

    /// Checks the stretches of the route where the mesh has changed against what is there now.
    #[cfg(feature = "navmesh")]
    fn level_news(&mut self, orders: &Orders, route: &Itinerary, context: &Context) -> Option<News> {
        use super::surroundings::Sensed;
        use crate::plan::Surroundings;
        /// Samples checked with one survey.
        const STRETCH: usize = 64;

        if orders.edition(context) == self.edition {
            return None;
        }
        let known = self.edition.zip(orders.mesh(context)).filter(|((known, _), (id, _))| known == id);
        let Some(((_, revision), (_, mesh))) = known else {
            self.edition = orders.edition(context);
            return Some(News::Spoilt(f32::INFINITY));
        };
        let spec = context.spec();
        self.edition = orders.edition(context);
        let sensed = Sensed { context, orders, stayers: &[], snags: &[], is_flat: false.into() };
        let ahead: Vec<_> = route.ahead().step_by(2).collect();
        let spoilt = ahead.chunks(STRETCH).find_map(|stretch| {
            let area = Area::around(stretch.iter().map(|(_, sample)| sample.pose.at)).grown(spec.length);
            if self.gate.is_none() && !mesh.changed_since(revision, &area) {
                return None;
            }
            let ground: Vec<_> = stretch.iter().step_by(3).map(|(_, at)| at.pose.at.push(at.height)).collect();
            let walls = sensed.walls(area, &ground, &mut { u32::MAX });
            stretch.iter().find(|(_, sample)| {
                let body = spec.footprint(&sample.pose);
                let around = body.area().grown(SPOILING_GAP * spec.scale());
                let mut near = walls.iter().filter(|wall| wall.area().overlaps(&around));
                // The change may be that its link has gone.
                sample.is_flown || near.any(|wall| spoils(context, body.gap_to_wall(wall), sample.gap))
            })
        });
        self.gate = self.gate.filter(|_| spoilt.is_some());
        let news = spoilt.map(|(distance, sample)| News::Shut(*distance, sample.pose.at.push(sample.height)));
        news.or(mesh.opened_since(revision).then_some(News::Opening))
    }
}
