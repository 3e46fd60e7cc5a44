//! The lanes that a car means to drive, and where it changes between them.

use super::manner::Manner;
use crate::network::{Layout, Spot, Stage};

/// This share of a length is left after a change of lane.
const BERTH: f32 = 0.9;
/// A change is moved only while there is this many times the road that it takes.
const SOONER: f32 = 1.15;

/// A move across the road onto a leg, about the leg's start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Swing {
    /// How far to the left of the leg it begins, in metres.
    pub aside: f32,
    /// The metres that it takes before the leg's start, and after it.
    pub before: f32,
    pub after: f32,
}

/// A move out round something, and back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pass {
    /// It begins at this place of this leg.
    pub start: Mark,
    pub aside: f32,
    /// In metres: out, alongside and back.
    pub parts: [f32; 3],
}

/// A stretch of one lane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Leg {
    pub lane: u32,
    pub from: f32,
    pub to: f32,
    pub swing: Option<Swing>,
}

/// A place on a route: a leg by its number since the route began, and metres along that one's lane.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) struct Mark {
    pub leg: u32,
    pub along: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    /// More is to be added.
    Open,
    Goal,
    TurnBack,
    /// No lane leads on.
    Nowhere,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Route {
    /// At least one.
    pub legs: Vec<Leg>,
    /// The number of the first.
    pub first: u32,
    pub pass: Option<Pass>,
    pub end: End,
}

impl std::ops::Index<u32> for Route {
    type Output = Leg;

    fn index(&self, leg: u32) -> &Leg {
        &self.legs[(leg - self.first) as usize]
    }
}

impl Route {
    /// From a place to the end of its lane.
    pub fn from(Spot { lane, along }: Spot, swing: Option<Swing>, layout: &Layout) -> Self {
        Self {
            legs: vec![Leg { lane, from: along, to: layout[lane].length(), swing }],
            first: 0,
            pass: None,
            end: End::Open,
        }
    }

    pub fn last(&self) -> u32 {
        self.first + self.legs.len() as u32 - 1
    }

    pub fn spot(&self, mark: Mark) -> Spot {
        Spot { lane: self[mark.leg].lane, along: mark.along }
    }

    /// The legs from this one on.
    pub fn onward(&self, leg: u32) -> &[Leg] {
        &self.legs[((leg - self.first) as usize).min(self.legs.len())..]
    }

    pub fn metres_from(&self, mark: Mark) -> f32 {
        self.onward(mark.leg).iter().map(|leg| leg.to - leg.from).sum::<f32>() - (mark.along - self[mark.leg].from)
    }

    /// Replaces all after `mark` with `stages`, which end so many metres along the last lane, or else at its end.
    /// Each change of lane is put at the last place for it.
    pub fn branch(
        &mut self,
        mark: Mark,
        stages: &[Stage],
        (end, to): (End, Option<f32>),
        layout: &Layout,
        manner: &Manner,
    ) {
        let index = (mark.leg - self.first) as usize;
        self.legs.truncate(index + 1);
        self.legs[index].to = layout[self.legs[index].lane].length();
        self.pass.take_if(|pass| pass.start > mark);
        self.end = end;
        let mut streets = vec![(index, mark.along)];
        for &stage in stages {
            let lane = stage.lane();
            streets.extend(matches!(stage, Stage::Ahead(_)).then_some((self.legs.len(), 0.0)));
            self.legs.push(Leg { lane, from: 0.0, to: layout[lane].length(), swing: None });
        }
        let count = self.legs.len();
        self.legs[count - 1].to = to.unwrap_or(self.legs[count - 1].to);
        let ends = Vec::from_iter(streets.iter().skip(1).map(|street| street.0).chain([count]));
        for ((first, entry), end) in streets.into_iter().zip(ends) {
            place_changes(&mut self.legs[first..end], entry, first != index, layout, manner);
        }
    }

    /// Moves the change onto the leg after `mark` so that it begins there, and takes up to `ramp` metres. It is left as it is
    /// if the two lanes are not side by side there, or if that would be no sooner.
    pub fn hasten(&mut self, mark: Mark, ramp: f32, layout: &Layout) -> bool {
        let index = (mark.leg - self.first) as usize;
        let [old, new, ..] = &mut self.legs[index..] else { return false };
        let Some(latest) = new.swing.map(|swing| (old.to + swing.after - mark.along, swing.before + swing.after))
        else {
            return false;
        };
        let (ramp, before) = (ramp.min(latest.0), (*old, *new));
        let is_done =
            latest.0 > SOONER * latest.1 && change(old, new, (mark.along, mark.along + 0.5 * ramp, ramp), layout);
        if !is_done {
            (*old, *new) = before;
        }
        is_done
    }

    /// Leaves the lane at `mark` for the one beside it, and comes back at the last place.
    pub fn step_aside(&mut self, mark: Mark, (lane, ramp): (u32, f32), layout: &Layout, manner: &Manner) -> bool {
        let index = (mark.leg - self.first) as usize;
        let (mut old, mut new) = (self.legs[index], Leg { lane, from: 0.0, to: layout[lane].length(), swing: None });
        let back = old;
        if mark.along + 2.0 * ramp + manner.rider(None).reserve > back.to
            || !change(&mut old, &mut new, (mark.along, mark.along + 0.5 * ramp, ramp), layout)
        {
            return false;
        }
        let mut pair = [new, Leg { from: 0.0, ..back }];
        place_changes(&mut pair, new.from + 0.5 * ramp, false, layout, manner);
        self.legs.splice(index..=index, [old, pair[0], pair[1]]);
        true
    }

    /// Forgets what lies more than `kept` metres behind `mark`.
    pub fn trim(&mut self, mark: Mark, kept: f32) {
        if self.pass.is_some() {
            return;
        }
        let index = (mark.leg - self.first) as usize;
        let behind: f32 = self.legs[..index].iter().map(|leg| leg.to - leg.from).sum();
        let mut spare = behind + mark.along - self.legs[index].from - kept;
        while self.first < mark.leg && spare >= self.legs[0].to - self.legs[0].from {
            let leg = self.legs.remove(0);
            (spare, self.first) = (spare - (leg.to - leg.from), self.first + 1);
        }
        let (leg, spare) = (&mut self.legs[0], spare.max(0.0));
        leg.from += spare;
        leg.swing = leg.swing.map(|swing| Swing { before: swing.before + spare, after: swing.after - spare, ..swing });
    }
}

/// Has a car go from `old` to `new` at `switch` along the former, in a move that begins at `start` and takes `ramp`
/// metres. Tells whether the two are side by side there.
fn change(old: &mut Leg, new: &mut Leg, (start, switch, ramp): (f32, f32, f32), layout: &Layout) -> bool {
    let at = layout[old.lane].at(switch).0.at;
    (old.to, new.from) = (switch, layout[new.lane].project(at).min(new.to));
    let apart = layout[new.lane].at(new.from).0.local(at);
    new.swing = Some(Swing { aside: apart.y, before: switch - start, after: start + ramp - switch });
    apart.x.abs() < apart.y.abs()
}

/// Places the changes between the `legs` of one street, from `entry` on. If there is too little room, and the car
/// `may_begin_early`, they reach back into the junction before.
fn place_changes(legs: &mut [Leg], entry: f32, may_begin_early: bool, layout: &Layout, manner: &Manner) {
    let [first, .., last] = *legs else { return };
    let (rider, count, lane) = (manner.rider(None), (legs.len() - 1) as f32, &layout[first.lane]);
    let exit = lane.project(layout[last.lane].at(last.to).0.at).max(entry);
    // A car that has to wait for a gap does so as far on as it can, and where there is room, can stand between changes.
    let (ramp, spare) = (rider.change, exit - rider.reserve - entry - count * rider.change);
    let berth = (spare / count).clamp(0.0, BERTH * manner.length());
    let mut start = (exit - rider.reserve - count * (ramp + berth)).max(if may_begin_early { -ramp } else { entry });
    if lane.derived.is_shared {
        start = start.min(entry);
    }
    for index in 1..legs.len() {
        let [old, new] = &mut legs[index - 1..=index] else { return };
        let latest = layout[old.lane].length().min(exit);
        change(old, new, (start, (start + 0.5 * ramp).min(latest).max(old.from.max(0.0)), ramp), layout);
        start = new.from + new.swing.map_or(0.0, |swing| swing.after) + berth;
    }
}
