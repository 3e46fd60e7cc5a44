//! Chooses lanes for a car with no goal: by chance, or away from threats.

use super::guidance::Purpose;
use super::manner::Manner;
use super::route::{End, Mark, Route};
use crate::context::Context;
use crate::geometry::{Maths, Side, Vec2, length};
use crate::network::{Prospect, Rider, RoadNetwork, Stage};

/// A lane's chance is halved by this many seconds of toll, and again by each change of lane that it takes.
const HALVING_TOLL: f32 = 3.0;
/// A turn whose toll is more than this many seconds is taken only if there is no other.
const PROHIBITIVE_TOLL: f32 = 60.0;
/// A getaway weighs a street by where it is this many metres on, and loses this many metres for each second of toll.
const GETAWAY: (f32, f32) = (70.0, 3.0);
/// Bounds the work among very short lanes.
const MOST_STAGES: usize = 128;

/// What a turn leads to, whether there is room to get to it, whether its toll is bearable, and its worth.
type Score = (Prospect, bool, bool, f32);

/// Replaces `route` after `from` with at least so many metres and legs.
pub(super) fn wander(
    route: &mut Route,
    from: Mark,
    (purpose, (metres, legs)): (Purpose, (f32, u32)),
    (manner, rider): (&Manner, &Rider),
    network: &RoadNetwork,
    context: &mut Context,
) {
    let layout = &*network.layout;
    let (mut lane, mut entry, mut stages, mut left) = (route[from.leg].lane, from.along, Vec::new(), metres);
    while (left > 0.0 || stages.len() < legs as usize || layout[lane].turn.is_some()) && stages.len() < MOST_STAGES {
        let room = layout[lane].length() - entry;
        let most = ((room - rider.reserve) / rider.change).max(0.0) as usize;
        let mut best: Option<(Score, Side, usize, u32)> = None;
        for side in [Side::Left, Side::Right] {
            let open = layout.beside(lane, side).take_while(|&lane| !network.is_closed(lane));
            for (changes, source) in
                std::iter::once(lane).chain(open).enumerate().skip(usize::from(side == Side::Right))
            {
                for &next in &layout[source].next {
                    let exit =
                        layout[next].next.first().copied().filter(|_| layout[next].turn.is_some()).unwrap_or(next);
                    let toll = rider.toll(network, next) + if exit == next { 0.0 } else { rider.toll(network, exit) };
                    let worth = match purpose {
                        Purpose::AwayFrom(threats) => {
                            safety(exit, threats, network) - GETAWAY.1 * (toll + changes as f32)
                        }
                        // The greatest of these falls to each in proportion to its chance.
                        _ => {
                            context.random().logarithm()
                                * (toll / HALVING_TOLL + changes as f32).min(PROHIBITIVE_TOLL).power_of_two()
                        }
                    };
                    let prospect = network.prospect(next).min(network.prospect(exit));
                    let is_sound = toll < PROHIBITIVE_TOLL;
                    let score = (
                        if is_sound { prospect } else { prospect.min(Prospect::TurningBack) },
                        changes <= most,
                        is_sound,
                        worth,
                    );
                    if prospect != Prospect::Closed && best.is_none_or(|best| score > best.0) {
                        best = Some((score, side, changes, next));
                    }
                }
            }
        }
        let can_turn_back = layout.way_back(lane).is_some_and(|back| network.prospect(back) > Prospect::DeadEnd);
        let Some((_, side, changes, next)) = best.filter(|best| best.0.0 > Prospect::DeadEnd || !can_turn_back) else {
            // It drives to near the end first, so that it does not just go to and fro by the junction.
            let to =
                (layout[lane].length() - rider.turning_place(layout[lane].length())).max(entry) + manner.standoff();
            let end =
                if can_turn_back { (End::TurnBack, Some(to.min(layout[lane].length()))) } else { (End::Nowhere, None) };
            return route.branch(from, &stages, end, layout, manner);
        };
        stages.extend(layout.beside(lane, side).take(changes).map(Stage::Sideways).chain([Stage::Ahead(next)]));
        (lane, entry, left) = (next, 0.0, left - room);
    }
    route.branch(from, &stages, (End::Open, None), layout, manner);
}

/// How far from the nearest threat a car gets on `lane`, in metres. A lane that leads past one is as bad as that is near.
fn safety(lane: u32, threats: &[Vec2], network: &RoadNetwork) -> f32 {
    let lane = &network.layout[lane];
    let away = |share: f32| {
        let at = lane.at(share * GETAWAY.0).0.at;
        threats.iter().map(|threat| length(threat - at)).fold(f32::MAX, f32::min)
    };
    away(1.0).min(2.0 * away(0.5))
}
