//! Ways that part from a track and rejoin it.

use super::RacingLine;
use crate::error::{Error, Result, in_range};
use crate::geometry::{Point, Up, shifts};
use crate::path::{Path, PathShape, Waypoint};

/// A shortcut, another route or a pit lane, for [`RacingLine::with_branch`].
///
/// Its path has edges, and runs from a point on the track to a later one. Draw both ends in the middle of the track.
#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    path: Path,
    chance: f32,
    least_skill: f32,
    is_pit_lane: bool,
}

impl Branch {
    /// A way that racers take if it is quicker for their car, and the less often the slower it is.
    pub fn new(path: Path) -> Self {
        Self { path, chance: 1.0, least_skill: 0.0, is_pit_lane: false }
    }

    /// A way that a racer takes only for a [pit stop](crate::Race::pit). `limit` holds, in m/s, from its second waypoint
    /// to its last but one.
    pub fn pit_lane(path: &Path, limit: f32) -> Result<Self> {
        let (limit, lane) =
            (in_range("pit lane's limit", limit, 0.1..=1000.0)?, 1..path.waypoints().len().saturating_sub(2));
        if lane.is_empty() {
            return Err(Error::invalid("pit lane", "needs at least four waypoints: an entry, the lane and an exit"));
        }
        let limited = |(index, point): (usize, &Waypoint)| {
            if lane.contains(&index) { point.with_speed_limit(limit) } else { *point }
        };
        let path = Path::from_waypoints(path.waypoints().iter().enumerate().map(limited))?;
        Ok(Self { is_pit_lane: true, ..Self::new(path) })
    }

    /// Taken on at most this share of the laps, from 0 to 1, by the fleet's seed.
    pub fn with_chance(self, chance: f32) -> Result<Self> {
        Ok(Self { chance: in_range("chance", chance, 0.0..=1.0)?, ..self })
    }

    /// Taken only by racers with at least this [skill](crate::Racer::skill).
    pub fn with_least_skill(self, skill: f32) -> Result<Self> {
        Ok(Self { least_skill: in_range("least skill", skill, 0.0..=1.0)?, ..self })
    }

    fn ends(&self) -> [Point; 2] {
        let points = self.path.waypoints();
        [points[0].position(), points[points.len() - 1].position()]
    }

    /// The whole of `track`, with this in place of the part that it goes round.
    pub(super) fn spliced_into(&self, track: &Path, up: Up) -> Result<Path> {
        let (sides, own) = (Sides::of(track), self.path.waypoints());
        if let Some(index) = own.iter().position(|point| point.edges().is_none()) {
            return Err(Error::invalid(format!("branch waypoint {index}"), "has no edges: give the branch a width"));
        }
        let [fork, join] = self.ends().map(|end| sides.nearest(end));
        let width = |distance: f32| sides.at(distance).edges().map_or(0.0, |(left, right)| left + right);
        for (name, end, distance) in [("first", self.ends()[0], fork), ("last", self.ends()[1], join)] {
            if up.plan(sides.at(distance).position() - end).norm() > width(distance) {
                return Err(Error::invalid("branch", format!("its {name} waypoint is not on the track")));
            }
        }
        // The track keeps its own width up to the mouth.
        let (before, after) = (fork - width(fork), join + width(join));
        let snapped = |point: &Waypoint, distance: f32| point.with_position(sides.at(distance).position());
        let mut way = vec![sides.at(before), snapped(&own[0], fork)];
        way.extend(&own[1..own.len() - 1]);
        way.extend([snapped(&own[own.len() - 1], join), sides.at(after)]);
        let span = (join - fork).rem_euclid(sides.length());
        if track.shape() == PathShape::Loop
            && (f32::EPSILON..(0.5 * sides.length()).min(sides.length() - width(fork) - width(join))).contains(&span)
        {
            let rest = sides.between(after, after + (before - after).rem_euclid(sides.length()));
            Ok(Path::from_waypoints(rest.chain(way))?.looped())
        } else if track.shape() == PathShape::Open && 0.0 < before && fork < join && after < sides.length() {
            Path::from_waypoints(sides.between(-1.0, before).chain(way).chain(sides.between(after, f32::INFINITY)))
        } else {
            Err(Error::invalid(
                "branch",
                "must rejoin the track after it leaves it, within half a lap and clear of a stage's ends",
            ))
        }
    }
}

/// A track's waypoints, each with its distance; a loop's end with the first again.
struct Sides(Vec<(f32, Waypoint)>, bool);

impl Sides {
    fn of(track: &Path) -> Self {
        let (points, is_loop) = (track.waypoints(), track.shape() == PathShape::Loop);
        let all = points.iter().chain(is_loop.then(|| &points[0]));
        let measured = all.scan((0.0, points[0].position()), |last, point| {
            *last = (last.0 + (point.position() - last.1).norm(), point.position());
            Some((last.0, *point))
        });
        Self(measured.collect(), is_loop)
    }

    fn length(&self) -> f32 {
        self.0[self.0.len() - 1].0
    }

    fn at(&self, distance: f32) -> Waypoint {
        let distance = if self.1 { distance.rem_euclid(self.length()) } else { distance };
        let index = self.0.partition_point(|side| side.0 <= distance).clamp(1, self.0.len() - 1);
        let ((from, point), (to, next)) = (self.0[index - 1], self.0[index]);
        point.with_position(point.position().lerp(&next.position(), (distance - from) / (to - from).max(f32::EPSILON)))
    }

    fn nearest(&self, point: Point) -> f32 {
        let feet = self.0.windows(2).map(|pair| {
            let (from, side) = (pair[0].1.position(), pair[1].1.position() - pair[0].1.position());
            let share = ((point - from).dot(&side) / side.norm_squared().max(f32::EPSILON)).clamp(0.0, 1.0);
            ((from + side * share - point).norm(), pair[0].0 + share * side.norm())
        });
        feet.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |foot| foot.1)
    }

    /// The waypoints strictly between two distances, which on a loop may be in the next lap.
    fn between(&self, from: f32, to: f32) -> impl Iterator<Item = Waypoint> {
        let once = &self.0[..self.0.len() - usize::from(self.1)];
        let laps = (0..if self.1 { 3 } else { 1 }).map(|lap| lap as f32 * self.length());
        let all = laps.flat_map(move |lap| once.iter().map(move |&(distance, point)| (lap + distance, point)));
        all.filter(move |(distance, _)| from < *distance && *distance < to).map(|(_, point)| point)
    }
}

/// A stretch of a line: where it begins, and its length.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stretch {
    pub from: f32,
    pub span: f32,
}

impl Stretch {
    fn of(branch: &Branch, racing: &RacingLine) -> Self {
        let [from, to] = branch.ends().map(|end| racing.locate(end).along);
        Self { from, span: (to - from).rem_euclid(racing.line().length()).max(f32::EPSILON) }
    }

    /// The metres from its beginning to the place `along` a line. Those before it are negative.
    pub fn entered_by(&self, racing: &RacingLine, along: f32) -> f32 {
        0.5 * self.span + racing.line().between(self.from + 0.5 * self.span, along)
    }
}

/// A branch, with the racing line for the whole of a lap that takes it.
#[derive(Clone, Debug)]
pub(crate) struct Fork {
    pub line: RacingLine,
    /// The branch on that line, and what it goes round on the main one.
    pub own: Stretch,
    pub main: Stretch,
    pub chance: f32,
    pub least_skill: f32,
    pub is_pit_lane: bool,
}

shifts!(Fork: line);

impl Fork {
    pub(super) fn new(branch: &Branch, main: &RacingLine, line: RacingLine) -> Self {
        let Branch { chance, least_skill, is_pit_lane, .. } = *branch;
        Self {
            own: Stretch::of(branch, &line),
            main: Stretch::of(branch, main),
            line,
            chance,
            least_skill,
            is_pit_lane,
        }
    }
}
