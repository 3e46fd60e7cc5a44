//! How soon a moving car can be at each place in the streets.

use crate::context::aiming::direction_or;
use crate::context::vantage::Vantage;
use crate::context::{Context, Sighting};
use crate::geometry::{Vec2, Vec3, length};
use crate::navigate::Dash;
use crate::navmesh::{Obstruction, Reached, Spread};
use crate::traffic::Tolls;

/// A street corner is taken on a radius of between these many turning radii, and on this share of the grip.
const CORNER_RADII: (f32, f32) = (1.2, 2.5);
const CORNERING_SHARE: f32 = 0.7;
/// It is braked for on this share of the brakes, after this many seconds.
const BRAKING_SHARE: f32 = 0.55;
const DECIDING_TIME: f32 = 0.3;
/// For a sedan at full speed, the seconds that are lost for a radian of turning, and besides for doubling back.
const TURN_TIME: f32 = 1.1;
const ABOUT_TURN_TIME: f32 = 5.0;
/// Points of the car's own route are kept this many samples apart.
const ROUTE_STRIDE: usize = 8;

/// A car, from the first place where it has a choice. Others are taken to handle as the deciding one does.
pub(crate) struct Runner {
    pub spread: Spread,
    /// The way to that place, and the seconds that it takes.
    lead: Vec<Vec3>,
    delay: f32,
    /// In m/s.
    cruise: f32,
}

/// The metres that a car at `speed` is bound to go on for, before it can be round a corner.
fn commitment(speed: f32, context: &Context) -> f32 {
    let ability = &context.core.ability;
    let cornering = CORNERING_SHARE * ability.cornering;
    let radius = (speed * speed / cornering).clamp(CORNER_RADII.0 / ability.lock, CORNER_RADII.1 / ability.lock);
    let braking = (speed * speed - cornering * radius).max(0.0) / (2.0 * BRAKING_SHARE * ability.braking);
    speed * DECIDING_TIME + braking + radius
}

/// The way straight on from a place, as far as a car at `speed` is bound to go.
fn straight_on(from: Vec3, heading: Vec2, speed: f32, context: &Context) -> Vec<Vec3> {
    let (metres, room) = (commitment(speed, context), context.spec().length);
    let run = (Vantage::at(context, from).free_run(heading, metres + room) - room).max(0.0);
    vec![from, from + (heading * run).push(0.0)]
}

impl Runner {
    fn new(
        (lead, heading): (Vec<Vec3>, Vec2),
        (speed, cruise): (f32, f32),
        seconds: f32,
        shut: &[Obstruction],
        context: &mut Context,
    ) -> Option<Self> {
        let metres: f32 = lead.windows(2).map(|pair| length((pair[1] - pair[0]).xy())).sum();
        let (mesh, lost) = (context.navmesh()?, cruise * context.core.ability.speed_scale);
        let tolls = Tolls::at_speed(TURN_TIME * lost, ABOUT_TURN_TIME * lost);
        let gaining = (cruise - speed).max(0.0).powi(2) / (2.0 * cruise * context.model().push(speed).max(1.0));
        let spread = Spread::new(mesh, (*lead.last()?, heading), tolls, shut, seconds * cruise, context.work())?;
        Some(Self { spread, lead, delay: metres / cruise + gaining, cruise })
    }

    /// Another car or body, that was last going the way of `heading` and will do `cruise` m/s for some `seconds`.
    pub fn of(seen: &Sighting, heading: Vec2, cruise: f32, seconds: f32, context: &mut Context) -> Option<Self> {
        let (speed, heading) = (length(seen.plan_velocity), direction_or(seen.plan_velocity, heading));
        // It may take its corner harder than the car would plan to.
        let lead = straight_on(seen.at().push(seen.height), heading, 0.7 * speed, context);
        Self::new((lead, heading), (speed, cruise), seconds, &[], context)
    }

    /// From a place, with no speed to carry it on.
    pub fn from(place: Vec3, heading: Vec2, cruise: f32, seconds: f32, context: &mut Context) -> Option<Self> {
        Self::new((vec![place], heading), (cruise, cruise), seconds, &[], context)
    }

    /// The deciding car, which is bound to go on along any route that it has.
    pub fn own(
        dash: Option<&Dash>,
        cruise: f32,
        seconds: f32,
        shut: &[Obstruction],
        context: &mut Context,
    ) -> Option<Self> {
        let (speed, here) = (context.motion.speed.max(0.0), context.motion.centre);
        let metres = commitment(speed, context);
        let route = dash.into_iter().flat_map(|dash| dash.journey().onwards()).step_by(ROUTE_STRIDE);
        let bound: Vec<_> = route.take_while(|(distance, _)| *distance <= metres).map(|(_, sample)| sample).collect();
        let lead = match bound.last() {
            Some(end) if bound.len() > 1 => {
                (bound.iter().map(|sample| sample.pose.at.push(sample.height)).collect(), end.pose.facing)
            }
            _ => (straight_on(here, context.facing(), speed, context), context.facing()),
        };
        Self::new(lead, (speed, cruise), seconds, shut, context)
    }

    /// The seconds in which it gets to where its spread has this `cost`.
    pub fn time(&self, cost: f32) -> f32 {
        self.delay + cost / self.cruise
    }

    /// The end of the way that keeps open as much as it can of what some places are worth. Each is a place of its
    /// spread, as that [finds](Spread::find) them.
    pub fn best_of(&self, worths: &[(Reached, f32)]) -> Option<Reached> {
        let places = &self.spread.places;
        let (mut sums, mut best) = (vec![0.0; places.len()], vec![None::<usize>; places.len()]);
        worths.iter().for_each(|(place, worth)| sums[place.parent] += worth);
        for (index, place) in places.iter().enumerate().skip(1).rev() {
            sums[place.parent] += sums[index];
            if sums[index] > best[place.parent].map_or(0.0, |other| sums[other]) {
                best[place.parent] = Some(index);
            }
        }
        let way: Vec<usize> = std::iter::successors(Some(0), |&place| best[place]).collect();
        let on_it = worths.iter().filter(|(place, _)| way.contains(&place.parent));
        on_it.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(place, _)| *place)
    }

    /// Gives `dash` the way to one of its places.
    pub fn send(&self, dash: &mut Option<Box<Dash>>, place: &Reached, context: &mut Context) {
        let (way, start) = (self.spread.way_to(place, context.work()), &self.spread.places[0]);
        let reach = 2.0 * context.spec().length;
        let onwards = way.iter().map(|point| (point - start.at).xy()).find(|way| length(*way) > reach);
        let doubles_back = onwards.is_some_and(|way| way.normalize().dot(&start.heading) < -0.5);
        let is_under_way = dash.as_ref().is_some_and(|dash| dash.journey().onwards().next().is_some());
        if doubles_back && is_under_way {
            *dash = None;
        }
        let lead = if doubles_back { &self.lead[..1] } else { &self.lead };
        let corridor = [lead, &way[1..]].concat();
        dash.get_or_insert_with(|| Box::new(Dash::past(place.at, context))).offer(corridor, context);
    }
}
