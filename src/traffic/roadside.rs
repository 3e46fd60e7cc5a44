//! Reads what lines a car's way, bit by bit as it comes to it, for single lanes and the mouths of side streets.

mod breadth;

use std::sync::Arc;

pub(crate) use breadth::breadths;

use thin_vec::ThinVec;

use super::lane::PASSING_FACTOR;
use super::{Actor, Lane, Traffic, Zone};
use crate::geometry::{Area, OriginShift, Pose, Rect, Shift, Vec3, Wall};
use crate::path::{Line, Station};
use crate::scene::{Footing, Prober, Survey};

/// The line is read in steps of half a length, this many at a time.
const STEPS: usize = 16;
/// A lane is followed for at most this many lengths ahead of the car.
const LONGEST_LENGTHS: f32 = 100.0;
/// Beside a line that keeps to one side, another car needs this many of its widths to get by.
const KEEPING_FACTOR: f32 = 1.4;
/// A gap in a wall is a side street if it is at most this many lengths long, with this many of wall on each side.
const LONGEST_MOUTH: f32 = 8.0;
const LEAST_WALL: f32 = 1.4;
/// A lane is kept as chords that are true to this share of a width.
const MOST_BOW: f32 = 0.2;

/// One side of the line, as it is being read.
#[derive(Clone, Copy, Debug, Default)]
enum Verge {
    #[default]
    Open,
    /// Walled since this distance, after a gap that began at the other.
    Walled(f32, Option<f32>),
    /// Open since this distance, after a wall.
    Broken(f32),
}

/// Distances are those of the rear axle along the line, and do not wrap on a loop.
#[derive(Clone, Debug, Default)]
pub(crate) struct Roadside {
    line: Option<Arc<Line>>,
    pub along: f32,
    read_to: f32,
    /// The middle of each narrow place of the next lane, by distance, with straight stretches left out.
    narrows: ThinVec<(f32, Vec3)>,
    width: f32,
    verges: [Verge; 2],
    mouths: ThinVec<(f32, f32)>,
}

/// The gap across a line that a car would take, in metres to the left.
struct Gap {
    right: f32,
    left: f32,
    /// Whether there is a wall near on the left and on the right.
    walls: [bool; 2],
}

impl Roadside {
    /// Keeps up with the car, and starts again on another line.
    #[inline]
    pub fn track(&mut self, line: &Arc<Line>, along: f32) {
        if self.line.as_ref().is_some_and(|known| Arc::ptr_eq(known, line)) {
            self.along += line.between(self.along, along);
        } else {
            (self.line, self.along) = (Some(line.clone()), along);
            self.forget();
        }
    }

    /// Reads it all again, from where the car is.
    pub fn forget(&mut self) {
        (self.read_to, self.verges) = (self.along, Default::default());
        self.narrows.clear();
        self.mouths.clear();
    }

    /// From where to where the next lane runs.
    pub fn lane(&self) -> Option<(f32, f32)> {
        Some((self.narrows.first()?.0, self.narrows.last()?.0))
    }

    /// The mouths of side streets ahead, for a car that reaches `nose` and `tail` metres from its axle.
    pub fn zones(&self, nose: f32, tail: f32) -> impl Iterator<Item = Zone> {
        self.mouths.iter().map(move |&(from, to)| {
            let from = from - self.along - nose;
            Zone { line: from - tail, from, to: to - self.along + tail, owner: None, is_outranked: false }
        })
    }

    fn middle_at(&self, along: f32) -> Vec3 {
        let next = self.narrows.partition_point(|narrow| narrow.0 < along).clamp(1, self.narrows.len() - 1);
        let (a, b) = (self.narrows[next - 1], self.narrows[next]);
        a.1.lerp(&b.1, (along - a.0) / (b.0 - a.0))
    }

    /// Where the part of the lane begins that is still ahead of a car of this `length`.
    pub fn entrance(&self, length: f32) -> Option<(f32, Vec3)> {
        let (mouth, end) = self.lane()?;
        let from = self.along.clamp(mouth, (end - length).max(mouth));
        Some((from, self.middle_at(from)))
    }

    /// Writes that part, for a car that stops after `stop` metres.
    pub fn describe(&self, lane: &mut Lane, length: f32, stop: f32) {
        let Some(((mouth, end), (from, entrance))) = self.lane().zip(self.entrance(length)) else { return };
        let to = end.min(self.along + stop + 0.5 * length);
        lane.points.push(entrance);
        lane.points
            .extend(self.narrows.iter().filter(|narrow| from < narrow.0 && narrow.0 < to).map(|narrow| narrow.1));
        lane.points.push(self.middle_at(to.max(from + 0.25 * length)));
        (lane.width, lane.parks, lane.is_inside) = (self.width, to < end, self.along > mouth);
    }

    /// Reads one more stretch, and tells whether there was any to read. The car looks `ahead` metres, and stops after
    /// `stop`. Lanes that are less than `apart` metres from each other are one, and it has left one `clear` metres on.
    pub fn read(
        &mut self,
        prober: &Prober,
        (traffic, me): (&Traffic, &Actor),
        [ahead, stop, apart, clear]: [f32; 4],
    ) -> bool {
        let spec = prober.spec;
        if self.lane().is_some_and(|(_, end)| self.along > end + clear) {
            self.narrows.clear();
        }
        let passed = self.narrows.partition_point(|narrow| narrow.0 < self.along - spec.length);
        self.narrows.drain(..passed.saturating_sub(2));
        self.mouths.retain(|&(_, to)| to > self.along);
        let wanted = self
            .lane()
            .map_or(self.along + ahead, |(_, end)| (end + apart).min(self.along + LONGEST_LENGTHS * spec.length));
        let end = self.along + stop + spec.length;
        let Some(line) = self.line.clone().filter(|_| self.read_to < wanted.min(end)) else { return false };

        let step = 0.5 * spec.length;
        let stations: [Station; STEPS] = std::array::from_fn(|index| line.at(self.read_to + index as f32 * step));
        let ground = stations.map(|station| station.pose.at.push(station.height));
        let enough = PASSING_FACTOR * (spec.width + traffic.widest);
        let area = Area::around(ground.map(|at| at.xy())).grown(enough);
        let seen = Survey::glimpse_along(prober, area, &ground);
        let mut fixtures: Vec<&Actor> = Vec::new();
        traffic.crossing(&area, |index| {
            let other = &traffic.actors[index];
            fixtures.extend(
                (traffic.outlines[index].is_fixture && other.driver != me.driver && me.minds(other)).then_some(other),
            );
        });
        for station in &stations {
            let cars =
                fixtures.iter().filter(|car| (car.low - station.height).abs() < spec.height).map(|car| &car.body);
            // In a bend, a car's nose sweeps outside its wheels' tracks.
            let flare = 0.5 * spec.axle_to_nose().powi(2) * station.curvature.abs().min(spec.turning_radius().recip());
            let reach = enough + 2.0 * flare;
            let mut gap = Gap::across(station, seen.walls(), cars, (0.5 * step, enough), spec.width);
            if !seen.is_level() && station.left.is_infinite() {
                gap.feel_for_drops(prober, station, reach);
            }
            let fits = gap.left > 0.5 * spec.width && gap.right < -0.5 * spec.width;
            let beside = gap.left.max(-gap.right) - 0.5 * spec.width - 2.0 * flare;
            let width = gap.left - gap.right;
            // A given line can be trusted to have its twin on the other side. A found one cannot.
            let is_two_way = me.destination.is_none() && fits && beside > KEEPING_FACTOR * traffic.widest;
            if (spec.width..reach).contains(&width) && !is_two_way && self.read_to < end {
                if self.lane().is_some_and(|(_, last)| self.read_to - last > apart) {
                    break;
                }
                let middle = Pose { at: station.pose.offset(0.0, 0.5 * (gap.left + gap.right)), ..station.pose };
                self.add_narrow(&middle, station.height, (width - 2.0 * flare, step), spec.width);
            }
            self.follow_walls(gap.walls, step, spec.length, spec.width);
            self.read_to += step;
        }
        true
    }

    fn add_narrow(&mut self, middle: &Pose, height: f32, (width, step): (f32, f32), car_width: f32) {
        if self.narrows.is_empty() {
            self.width = width;
            self.narrows.push((self.read_to - 0.5 * step, middle.offset(-0.5 * step, 0.0).push(height)));
        }
        let next = middle.offset(0.5 * step, 0.0).push(height);
        if let [.., (from, a), (to, b)] = self.narrows[..] {
            let straight_on = a.lerp(&b, (self.read_to + 0.5 * step - from) / (to - from));
            // In an even bend, this is how far the lane bows from the longer chord.
            let bow = (straight_on - next).norm() * (0.25 * (to - from) / step).max(1.0);
            if bow < MOST_BOW * car_width {
                self.narrows.pop();
            }
        }
        self.width = self.width.min(width);
        self.narrows.push((self.read_to + 0.5 * step, next));
    }

    fn follow_walls(&mut self, walls: [bool; 2], step: f32, length: f32, width: f32) {
        let here = self.read_to;
        for (verge, is_walled) in self.verges.iter_mut().zip(walls) {
            *verge = match (*verge, is_walled) {
                (Verge::Open, true) => Verge::Walled(here, None),
                (Verge::Broken(since), true) => Verge::Walled(here, (here - since + step > width).then_some(since)),
                (Verge::Walled(since, Some(gap)), true) if here - since > LEAST_WALL * length => {
                    self.mouths.push((gap - step, since));
                    Verge::Walled(since, None)
                }
                (Verge::Walled(since, _), false) if here - since > LEAST_WALL * length => Verge::Broken(here),
                (Verge::Broken(since), false) if here - since < LONGEST_MOUTH * length => Verge::Broken(since),
                (_, false) => Verge::Open,
                (walled, true) => walled,
            };
        }
    }
}

/// The least and the most to the left of `pose` that a wall reaches, within `depth` metres ahead or behind.
#[inline]
fn span(pose: &Pose, wall: &Wall, depth: f32) -> Option<(f32, f32)> {
    let (a, b, depth) = (pose.local(wall.a), pose.local(wall.b), depth + wall.radius);
    if a.x.min(b.x) > depth || a.x.max(b.x) < -depth {
        return None;
    }
    let cut = |end: crate::geometry::Vec2| {
        if end.x.abs() <= depth { end.y } else { a.y + (b.y - a.y) * (depth.copysign(end.x) - a.x) / (b.x - a.x) }
    };
    let (one, other) = (cut(a), cut(b));
    Some((one.min(other) - wall.radius, one.max(other) + wall.radius))
}

impl Gap {
    /// Looks `reach` metres to each side. Where something stands on the line, it is the wider gap beside that.
    fn across<'a>(
        station: &Station,
        walls: &[Wall],
        cars: impl Iterator<Item = &'a Rect>,
        (depth, reach): (f32, f32),
        width: f32,
    ) -> Self {
        let (pose, none) = (&station.pose, (f32::INFINITY, f32::NEG_INFINITY));
        let join = |one: (f32, f32), other: (f32, f32)| (one.0.min(other.0), one.1.max(other.1));
        let (mut gap, mut on_the_line) = (Self { right: -station.right, left: station.left, walls: [false; 2] }, none);
        let cars = cars.filter_map(|car| car.walls().iter().filter_map(|wall| span(pose, wall, depth)).reduce(join));
        let walls = walls.iter().filter_map(|wall| span(pose, wall, depth));
        for ((least, most), is_wall) in walls.map(|span| (span, true)).chain(cars.map(|span| (span, false))) {
            if least > 0.25 * width {
                (gap.left, gap.walls[0]) = (gap.left.min(least), gap.walls[0] || is_wall && least < reach);
            } else if most < -0.25 * width {
                (gap.right, gap.walls[1]) = (gap.right.max(most), gap.walls[1] || is_wall && most > -reach);
            } else {
                on_the_line = join(on_the_line, (least, most));
            }
        }
        match on_the_line {
            (least, most) if least > most => gap,
            (least, most) if gap.left - most > least - gap.right => Self { right: most, ..gap },
            (least, _) => Self { left: least, ..gap },
        }
    }

    fn feel_for_drops(&mut self, prober: &Prober, station: &Station, reach: f32) {
        let Some(ground) = prober.cast(station.pose.at.push(station.height), 0.5 * prober.spec.height) else { return };
        let edge = |side: f32| {
            let last: Footing = prober.walk(ground, station.pose.offset(0.0, side.clamp(-reach, reach))).err()?;
            Some(station.pose.local(last.at.xy()).y)
        };
        if let Some(left) = edge(self.left).filter(|_| self.left > 0.0) {
            self.left = left;
        }
        if self.left - prober.spec.width < reach
            && let Some(right) = edge(self.right).filter(|_| self.right < 0.0)
        {
            self.right = right;
        }
    }
}

impl Shift for Roadside {
    fn shift(&mut self, by: &mut OriginShift) {
        self.line.shift(by);
        self.narrows.iter_mut().for_each(|(_, at)| by.in_plan(at));
    }
}
