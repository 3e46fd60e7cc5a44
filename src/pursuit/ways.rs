//! Where a target is likely to be, and when.

use super::runner::Runner;
use crate::context::Context;
use crate::context::aiming::direction_or;
use crate::geometry::{Vec2, Vec3};

/// Ways are marked every this many lengths, and marks that are as near each other are in one street.
pub(super) const MARK_LENGTHS: f32 = 4.0;
/// A branch is a way if it runs on for this many lengths.
const BRANCH_LENGTHS: f32 = 9.0;
/// For each time that a target turns off, it doubles back this often, and goes straight on this many times more.
const DOUBLING_BACK: f32 = 0.004;
const STRAIGHT_ON: f32 = 1.5;
/// The odds are carried over this many meetings of branches in a row.
const MOST_JOINS: usize = 6;
/// Less likely places are left out.
const LEAST_ODDS: f32 = 0.005;

#[derive(Clone, Copy, Debug)]
pub(super) struct Way {
    pub at: Vec3,
    pub heading: Vec2,
    /// When the target would be there, and the chance that it will.
    pub seconds: f32,
    pub odds: f32,
}

/// Soonest first.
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
        // Close to the target, the gates that lead on may lie any way from it.
        let fork = if (from.at - places[0].at).norm() < MARK_LENGTHS * size { &places[0] } else { from };
        let back = std::iter::successors(Some(tips[index]), |&on| (on != index).then(|| places[on].parent));
        let far = back.take_while(|&on| (places[on].at - fork.at).norm() > BRANCH_LENGTHS * size).last();
        let straightness =
            direction_or((far.map_or(tip, |on| &places[on]).at - fork.at).xy(), fork.heading).dot(&fork.heading);
        f32::from(is_way)
            * if straightness < -0.5 { DOUBLING_BACK } else { 1.0 + STRAIGHT_ON * straightness.max(0.0).powi(2) }
    };
    let weights: Vec<f32> = (0..places.len()).map(|index| if index == 0 { 0.0 } else { weight(index) }).collect();
    let mut totals = vec![0.0; places.len()];
    places.iter().zip(&weights).for_each(|(place, weight)| totals[place.parent] += weight);
    // A branch ends where it meets another, but the target goes on along that.
    let ends = (1..places.len())
        .filter(|&index| tips[index] == index && !places[index].leads_on && places[index].cost > BRANCH_LENGTHS * size);
    let joins = ends.filter_map(|end| {
        let onwards = target.spread.beside(&places[end]).filter(|&other| places[tips[other]].cost > places[end].cost);
        Some((end, onwards.max_by(|&a, &b| places[tips[a]].cost.total_cmp(&places[tips[b]].cost))?))
    });
    let (joins, mut odds): (Vec<_>, _) = (joins.collect(), vec![0.0_f32; places.len()]);
    for _ in 0..MOST_JOINS {
        let mut next = vec![0.0; places.len()];
        next[0] = 1.0;
        joins.iter().for_each(|&(end, onwards)| next[onwards] += odds[end]);
        for (index, place) in places.iter().enumerate().skip(1) {
            next[index] += next[place.parent].min(1.0) * weights[index] / totals[place.parent].max(f32::EPSILON);
        }
        odds = next;
    }
    let stride = MARK_LENGTHS * size;
    let mut levels: Vec<Vec<Way>> = Vec::new();
    for (index, place) in places.iter().enumerate().skip(1) {
        let from = &places[place.parent];
        let odds = odds[place.parent].min(1.0) * weights[index] / totals[place.parent].max(f32::EPSILON);
        for level in ((from.cost / stride) as usize + 1..=(place.cost / stride) as usize).filter(|_| odds > LEAST_ODDS)
        {
            let cost = level as f32 * stride;
            let at = from.at.lerp(&place.at, (cost - from.cost) / (place.cost - from.cost));
            levels.resize_with(levels.len().max(level + 1), Vec::new);
            match levels[level].iter_mut().find(|way| (way.at - at).norm() < stride) {
                Some(way) => way.odds = (way.odds + odds).min(1.0),
                None => levels[level].push(Way { at, heading: place.heading, seconds: target.time(cost), odds }),
            }
        }
    }
    levels.concat()
}
