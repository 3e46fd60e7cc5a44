//! Running from several pursuers through streets.

use super::runner::Runner;
use crate::context::aiming::turned;
use crate::context::vantage::Vantage;
use crate::context::{Context, Custody, Proposal, Sighting};
use crate::geometry::{Maths, Vec3, length, shifts};
use crate::navigate::Dash;
use crate::navmesh::Reached;

/// It chooses again this often, and compares ways for this far ahead, in seconds.
const CHOICE_INTERVAL: f32 = 0.6;
const HORIZON: f32 = 14.0;
/// A sedan averages at most this many m/s in streets.
const MOST_CRUISE: f32 = 25.0;
/// A pursuer is taken to do between these shares of that, whatever it is seen to do: against a faster one every way would
/// look equally lost.
const THREAT_SHARES: (f32, f32) = (0.8, 0.95);
/// The danger of a place grows by e for each of these seconds sooner that a pursuer can be there.
const MARGIN_TIME: f32 = 1.5;
/// A pursuer's ways are followed for this many seconds.
const THREAT_HORIZON: f32 = HORIZON + 4.0 * MARGIN_TIME;
/// It is at its most when that is there this many seconds first.
const MOST_LATENESS: f32 = 4.0;
/// A danger that is still far off can be put right, so it falls by e over this many seconds.
const DISCOUNT_TIME: f32 = 6.0;
/// Dangers count this many times over once it stands at a dead end.
const TRAPPED: f32 = 3.0;
/// A second way on from a place, if it is as good, takes this share off the danger beyond.
const SECOND_WAY_SHARE: f32 = 0.15;
/// It keeps its route unless that has this many times the danger, or under this many seconds to run.
const LOYALTY: f32 = 1.3;
const RENEWAL_TIME: f32 = 8.0;
/// A street has walls within this many lengths on two opposite sides, by one of this many looks.
const STREET_LENGTHS: f32 = 6.0;
const LOOKS: usize = 4;
/// It has left the streets after this many choices without those.
const OPEN_CHOICES: u8 = 4;

#[derive(Clone, Debug, Default)]
pub(crate) struct Getaway {
    dash: Option<Box<Dash>>,
    until_choice: f32,
    /// How many more choices it makes before it takes the ground for open.
    choices_left: u8,
}

shifts!(Getaway: dash);

fn is_in_a_street(context: &Context) -> bool {
    let (vantage, reach) = (Vantage::new(context, context.at()), STREET_LENGTHS * context.spec().length);
    (0..LOOKS).any(|look| {
        let direction = turned(context.facing(), std::f32::consts::PI * look as f32 / LOOKS as f32);
        vantage.free_run(direction, reach) < reach && vantage.free_run(-direction, reach) < reach
    })
}

impl Getaway {
    /// `None` on open ground, or where it has no route. `threats` gives the nearest few.
    pub fn advance(
        &mut self,
        threats: impl FnOnce(&Context) -> Vec<Sighting>,
        speed: f32,
        context: &mut Context,
    ) -> Option<Proposal> {
        context.navmesh()?;
        self.until_choice -= context.step();
        let is_searching = self.dash.as_ref().is_some_and(|dash| dash.journey().is_searching());
        if self.until_choice <= 0.0 && !is_searching && context.mind.custody != Custody::Diverted {
            let choices = if is_in_a_street(context) { OPEN_CHOICES } else { self.choices_left.saturating_sub(1) };
            if choices == 0 {
                (self.dash, self.choices_left, self.until_choice) = (None, 0, CHOICE_INTERVAL);
            } else if *context.work() > 0 {
                (self.choices_left, self.until_choice) = (choices, CHOICE_INTERVAL);
                self.choose(&threats(context), speed, context);
            }
        }
        let proposal = self.dash.as_mut()?.advance(context, speed);
        if matches!(proposal, Proposal::Stop(status) if status.is_finished()) {
            self.dash = None;
            return None;
        }
        Some(proposal)
    }

    fn choose(&mut self, threats: &[Sighting], speed: f32, context: &mut Context) -> Option<()> {
        let cruise = speed.min(context.max_speed()).min(MOST_CRUISE * context.core.ability.speed_scale).max(1.0);
        let own = Runner::own(self.dash.as_deref(), cruise, HORIZON, &[], context)?;
        let runner = |seen: &Sighting| {
            let speed = length(seen.plan_velocity).clamp(THREAT_SHARES.0 * cruise, THREAT_SHARES.1 * cruise);
            Runner::of(seen, seen.footprint.centre.facing, speed, THREAT_HORIZON, context)
        };
        let threats: Vec<Runner> = threats.iter().filter_map(runner).collect();
        let (places, dangers) = (&own.spread.places, Dangers::of(&own, &threats));
        let best = dangers.safest_from(0);
        let journey = self.dash.as_ref().map(|dash| dash.journey());
        let left = journey.and_then(|journey| journey.onwards().last()).map_or(0.0, |(metres, _)| metres);
        let present = journey.filter(|_| left > RENEWAL_TIME * cruise).and_then(|journey| {
            let route: Vec<Vec3> = journey.onwards().step_by(16).map(|(_, at)| at.pose.at.push(at.height)).collect();
            dangers.along(&route, places, context)
        });
        let is_manoeuvring = journey
            .is_some_and(|journey| journey.goal().is_some() && journey.onwards().next().is_none())
            && context.actor().is_shunting;
        if !is_manoeuvring && present.is_none_or(|present| present > LOYALTY * dangers.whole(best)) {
            own.send(&mut self.dash, &places[best], context);
        }
        Some(())
    }
}

/// For each place of the car's spread.
struct Dangers {
    /// Of the way to it, and of the best way on from it.
    so_far: Vec<f32>,
    beyond: Vec<f32>,
    /// The next place on that way, unless it is best to stop there.
    next: Vec<Option<usize>>,
}

impl Dangers {
    fn of(own: &Runner, threats: &[Runner]) -> Self {
        let places = &own.spread.places;
        let danger = |place: &Reached, time: f32| {
            let arrivals = threats.iter().filter_map(|threat| Some(threat.time(threat.spread.cost_of(place)?)));
            let each = arrivals.map(|arrival| ((time - arrival).min(MOST_LATENESS) / MARGIN_TIME).exponential());
            (each.sum::<f32>() + f32::EPSILON) * (-time / DISCOUNT_TIME).exponential()
        };
        let end = own.time(0.0) + HORIZON;
        let mut so_far = vec![0.0; places.len()];
        for (index, place) in places.iter().enumerate().skip(1) {
            let (time, before) = (own.time(place.cost), own.time(places[place.parent].cost));
            so_far[index] = so_far[place.parent] + danger(place, time) * (time.min(end) - before.min(end));
        }
        let staying = |place: &Reached| {
            let time = own.time(place.cost);
            let standing = TRAPPED * danger(place, end) * (end - time).max(0.0);
            // Each pursuer gets to a dead end some time, however far off it is now.
            let arrival =
                |threat: &Runner| threat.spread.cost_of(place).map_or(THREAT_HORIZON, |cost| threat.time(cost));
            let caught =
                || threats.iter().map(|threat| (-arrival(threat).max(end) / DISCOUNT_TIME).exponential()).sum::<f32>();
            danger(place, time.min(end)) * DISCOUNT_TIME
                + if place.leads_on { 0.0 } else { standing + danger(place, end) + MARGIN_TIME * caught() }
        };
        let (mut beyond, mut next) = (places.iter().map(staying).collect::<Vec<_>>(), vec![None; places.len()]);
        let mut second = vec![f32::INFINITY; places.len()];
        for (index, place) in places.iter().enumerate().skip(1).rev() {
            beyond[index] *= 1.0 - SECOND_WAY_SHARE * (beyond[index] / second[index]).min(1.0);
            let (parent, onwards) = (place.parent, so_far[index] - so_far[place.parent] + beyond[index]);
            if onwards < beyond[parent] {
                second[parent] = if next[parent].is_some() { beyond[parent] } else { f32::INFINITY };
                (beyond[parent], next[parent]) = (onwards, Some(index));
            } else {
                second[parent] = second[parent].min(onwards);
            }
        }
        Self { so_far, beyond, next }
    }

    fn safest_from(&self, place: usize) -> usize {
        std::iter::successors(Some(place), |&place| self.next[place]).last().unwrap_or(place)
    }

    /// Of the whole way through a place.
    fn whole(&self, place: usize) -> f32 {
        let end = self.safest_from(place);
        self.so_far[end] + self.beyond[end]
    }

    /// Of the best way through the end of `route`, if the spread comes there as the route does.
    fn along(&self, route: &[Vec3], places: &[Reached], context: &Context) -> Option<f32> {
        let (end, near) = (route.last()?, STREET_LENGTHS * context.spec().length);
        let nearest =
            (0..places.len()).min_by(|&a, &b| (places[a].at - end).norm().total_cmp(&(places[b].at - end).norm()))?;
        let mut way = std::iter::successors(Some(nearest), |&place| (place > 0).then(|| places[place].parent));
        way.all(|place| route.iter().any(|point| (point - places[place].at).norm() < near)).then(|| self.whole(nearest))
    }
}
