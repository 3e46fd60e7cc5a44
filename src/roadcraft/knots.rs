//! A route as evenly spaced points, with its moves across the road.

use super::route::{Mark, Route};
use crate::geometry::{Pose, Side, Vec2};
use crate::network::Layout;

/// A lane shorter than this many metres may point anywhere.
const TRUSTED_LENGTH: f32 = 2.0;
/// A vehicle that all but fills its lane keeps towards the kerb, to leave this share of its width on the other side.
const OFFSIDE_ROOM: f32 = 0.13;

#[derive(Clone, Copy, Debug)]
pub(super) struct Knot {
    /// The middle of the lane.
    pub pose: Pose,
    pub height: f32,
    pub mark: Mark,
    pub lane: u32,
    /// How far to the left of that the car means to be.
    pub aside: f32,
    /// The side that it is moving to here.
    pub moves_to: Option<Side>,
    /// It is part of a swing or a pass.
    pub is_aside: bool,
}

impl Knot {
    pub fn target(&self) -> Vec2 {
        self.pose.offset(0.0, self.aside)
    }
}

pub(super) struct Knots {
    pub all: Vec<Knot>,
    pub spacing: f32,
    /// The metres to the start of each leg that they reach, from the first of the route.
    pub starts: Vec<f32>,
    /// The metres to the end of the route, if they reach it.
    pub end: Option<f32>,
}

impl Knots {
    /// For up to `metres` of the route, with `overrun` more before its start and after its end, for a vehicle of this
    /// `width`.
    pub fn along(route: &Route, layout: &Layout, (metres, overrun): (f32, f32), spacing: f32, width: f32) -> Self {
        let mut knots = Self { all: Vec::new(), spacing, starts: Vec::new(), end: None };
        let mut start = overrun;
        for (leg, number) in route.legs.iter().zip(route.first..) {
            let (lane, end) = (&layout[leg.lane], start + (leg.to - leg.from).max(0.0));
            let is_last = number == route.last() && end <= metres;
            knots.starts.push(start);
            while knots.metres() < if is_last { end + overrun } else { end.min(metres) } {
                let mark = Mark { leg: number, along: leg.from + knots.metres() - start };
                let (mut pose, height) = lane.at(mark.along);
                if let Some(last) = knots.all.last().filter(|_| lane.length() < TRUSTED_LENGTH) {
                    let end = lane.at(mark.along.min(lane.length())).0.at;
                    pose = Pose { at: end + last.pose.facing * (mark.along - lane.length()).max(0.0), ..last.pose };
                }
                pose.at =
                    pose.offset(0.0, layout.side.sign() * (0.5 * (width - lane.width) + OFFSIDE_ROOM * width).max(0.0));
                knots.all.push(Knot {
                    pose,
                    height,
                    mark,
                    lane: leg.lane,
                    aside: 0.0,
                    moves_to: None,
                    is_aside: false,
                });
            }
            (start, knots.end) = (end, is_last.then_some(end));
            if start > metres {
                break;
            }
        }
        for (leg, start) in route.legs.iter().zip(knots.starts.clone()) {
            let Some(swing) = leg.swing else { continue };
            knots.step(start - swing.before, swing.before + swing.after, -swing.aside);
            // The first leg has the knots before it too.
            let first = if start > overrun || leg != &route.legs[0] { (start / spacing).ceil() as usize } else { 0 };
            knots.all.iter_mut().skip(first).for_each(|knot| knot.aside += swing.aside);
        }
        if let Some((pass, from)) = route.pass.and_then(|pass| Some((pass, knots.metres_to(pass.start, route)?))) {
            let [out, alongside, back] = pass.parts;
            knots.step(from, out, pass.aside);
            knots.step(from + out + alongside, back, -pass.aside);
            knots.between(from, from + out + alongside).for_each(|(_, knot)| knot.is_aside = true);
        }
        knots
    }

    fn metres(&self) -> f32 {
        self.all.len() as f32 * self.spacing
    }

    pub fn metres_to(&self, mark: Mark, route: &Route) -> Option<f32> {
        Some(self.starts.get((mark.leg - route.first) as usize)? + mark.along - route[mark.leg].from)
    }

    fn between(&mut self, from: f32, to: f32) -> impl Iterator<Item = (f32, &mut Knot)> {
        let spacing = self.spacing;
        let all = self.all.iter_mut().enumerate().map(move |(index, knot)| (index as f32 * spacing, knot));
        all.skip((from / spacing).ceil() as usize).take_while(move |(metres, _)| *metres <= to)
    }

    /// Moves all from `from` on `aside`, smoothly over `ramp` metres.
    fn step(&mut self, from: f32, ramp: f32, aside: f32) {
        for (metres, knot) in self.between(from, f32::INFINITY) {
            let share = ((metres - from) / ramp).min(1.0);
            knot.aside += aside * share * share * (3.0 - 2.0 * share);
            if share < 1.0 {
                (knot.moves_to, knot.is_aside) = (Some(if aside > 0.0 { Side::Left } else { Side::Right }), true);
            }
        }
    }

    /// The knot that is nearest to so many metres along.
    pub fn at(&self, metres: f32) -> &Knot {
        &self.all[((metres / self.spacing + 0.5) as usize).min(self.all.len() - 1)]
    }
}
