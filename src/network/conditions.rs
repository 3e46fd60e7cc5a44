//! What changes on a network in play: closures, lights that the game has set, and queues.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::layout::Layout;
use super::signals::{Light, Program};

/// A lane is left sideways, by a car that is in no hurry, only if it is this many metres long.
const CHANGING_LENGTH: f32 = 40.0;

/// What the game has changed. Lanes and signals go by index.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Changes {
    pub closed: BTreeSet<u32>,
    pub programs: BTreeMap<u32, Program>,
    pub lights: BTreeMap<u32, Light>,
}

impl Changes {
    pub fn check(&self, layout: &Layout) -> Result<(), String> {
        if let Some(lane) =
            self.closed.iter().chain(self.lights.keys()).find(|&&lane| lane as usize >= layout.lanes.len())
        {
            return Err(format!("there is no lane {lane}"));
        }
        self.programs.iter().try_for_each(|(&signal, program)| fits(layout, signal, program))
    }
}

pub(super) fn fits(layout: &Layout, signal: u32, program: &Program) -> Result<(), String> {
    match layout.signals.get(signal as usize).map(Program::light_count) {
        None => Err(format!("there is no signal {signal}")),
        Some(count) if count == program.light_count() => Ok(()),
        Some(count) => {
            Err(format!("signal {signal} has {count} lights, and the program has {}", program.light_count()))
        }
    }
}

/// How long a car that takes a lane can drive on; more is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Prospect {
    Closed,
    DeadEnd,
    /// For ever, if it turns back now and then.
    TurningBack,
    Endless,
}

pub(super) fn prospects(layout: &Layout, closed: &BTreeSet<u32>) -> Vec<Prospect> {
    let [endless, turning_back] = [false, true].map(|may_turn_back| endless(layout, closed, may_turn_back));
    let prospect = |lane: usize| match () {
        _ if closed.contains(&(lane as u32)) => Prospect::Closed,
        _ if endless[lane] => Prospect::Endless,
        _ if turning_back[lane] => Prospect::TurningBack,
        _ => Prospect::DeadEnd,
    };
    (0..layout.lanes.len()).map(prospect).collect()
}

impl Layout {
    /// `lane`, and those that there is room to change to from it.
    pub fn within_reach(&self, lane: u32) -> impl Iterator<Item = u32> + Clone {
        let count = if self[lane].length() >= CHANGING_LENGTH { usize::MAX } else { 1 };
        self.abreast(lane).take(count)
    }
}

/// The lanes that are left when those with no way on are taken away, again and again.
fn endless(layout: &Layout, closed: &BTreeSet<u32>, may_turn_back: bool) -> Vec<bool> {
    let count = layout.lanes.len();
    let (mut ways_on, mut feeders) = (vec![0_u32; count], vec![Vec::new(); count]);
    for lane in (0..count as u32).filter(|lane| !closed.contains(lane)) {
        let open = layout.within_reach(lane).filter(|lane| !closed.contains(lane));
        let back = layout.way_back(lane).filter(|_| may_turn_back);
        for next in open.flat_map(|lane| layout[lane].next.iter().copied()).chain(back) {
            ways_on[lane as usize] += 1;
            feeders[next as usize].push(lane as usize);
        }
    }
    let mut dead = Vec::from_iter((0..count).filter(|&lane| ways_on[lane] == 0));
    while let Some(lane) = dead.pop() {
        for &feeder in &feeders[lane] {
            ways_on[feeder] -= 1;
            dead.extend((ways_on[feeder] == 0).then_some(feeder));
        }
    }
    ways_on.into_iter().map(|ways| ways > 0).collect()
}
