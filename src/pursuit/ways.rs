//! Where a target is likely to be, and when.

use super::runner::Runner;
use crate::context::Context;
use crate::geometry::{Vec2, Vec3};

/// Ways are marked every this many lengths, and marks that are as near each other are in one street.
pub(super) const MARK_LENGTHS: f32 = 4.0;
/// A branch is a way if it runs on for this many lengths.
const BRANCH_LENGTHS: f32 = 9.0;
/// A target doubles back this often, for each time that it takes another way.
const DOUBLING_BACK: f32 = 0.05;
/// Less likely places are left out.
const LEAST_ODDS: f32 = 0.01;

#[derive(Clone, Copy, Debug)]
pub(super) struct Way {
    pub at: Vec3,
    pub heading: Vec2,
    /// When the target would be there, and the chance that it will.
    pub seconds: f32,
    pub odds: f32,
}

/// Soonest first. At each fork, the target is taken to be as likely to go one way as another.
pub(super) fn likely_ways(target: &Runner, context: &Context) -> Vec<Way> {
    let (places, size) = (&target.spread.places, context.spec().length);
    // The furthest place that each leads to.
    let mut tips: Vec<usize> = (0..places.len()).collect();
    for (index, place) in places.iter().enumerate().skip(1).rev() {
        let reach = |tip: usize| (places[tip].leads_on, places[tip].cost);
        if reach(tips[index]) >= reach(tips[place.parent]) {
            tips[place.parent] = tips[index];
        }
    }
    let weight = |index: usize| {
        let (tip, from) = (&places[tips[index]], &places[places[index].parent]);
        let is_way =
            tip.leads_on || tip.cost - from.cost > BRANCH_LENGTHS * size || tips[index] == tips[places[index].parent];
        let back = std::iter::successors(Some(tips[index]), |&on| (on != index).then(|| places[on].parent));
        let is_near = |&on: &usize| (places[on].at - places[0].at).norm() < BRANCH_LENGTHS * size;
        let beyond = || back.take_while(|on| !is_near(on)).last().map_or(tip, |on| &places[on]);
        let doubles_back = is_near(&places[index].parent)
            && (beyond().at - places[0].at).xy().normalize().dot(&places[0].heading) < -0.5;
        f32::from(is_way) * if doubles_back { DOUBLING_BACK } else { 1.0 }
    };
    let weights: Vec<f32> = (0..places.len()).map(|index| if index == 0 { 0.0 } else { weight(index) }).collect();
    let mut totals = vec![0.0; places.len()];
    places.iter().zip(&weights).for_each(|(place, weight)| totals[place.parent] += weight);
    let (mut odds, stride) = (vec![1.0_f32; places.len()], MARK_LENGTHS * size);
    let mut levels: Vec<Vec<Way>> = Vec::new();
    for (index, place) in places.iter().enumerate().skip(1) {
        let from = &places[place.parent];
        odds[index] = odds[place.parent] * weights[index] / totals[place.parent].max(f32::EPSILON);
        for level in
            ((from.cost / stride) as usize + 1..=(place.cost / stride) as usize).filter(|_| odds[index] > LEAST_ODDS)
        {
            let cost = level as f32 * stride;
            let at = from.at.lerp(&place.at, (cost - from.cost) / (place.cost - from.cost));
            levels.resize_with(levels.len().max(level + 1), Vec::new);
            match levels[level].iter_mut().find(|way| (way.at - at).norm() < stride) {
                Some(way) => way.odds += odds[index],
                None => levels[level].push(Way {
                    at,
                    heading: place.heading,
                    seconds: target.time(cost),
                    odds: odds[index],
                }),
            }
        }
    }
    levels.concat()
}
