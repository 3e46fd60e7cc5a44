//! A car's `drive`: how it is written, and which of the library's behaviours it stands for.

mod behaviors;
mod go_to;
mod line;
mod race;
mod roads;

pub(crate) use behaviors::Cast;
use behaviors::{Fields, Steering};
use go_to::WrittenGoal;
use line::WrittenLine;
pub(crate) use race::Entry;
use race::WrittenRace;
use roads::{WrittenRoam, WrittenTravel};
use serde::Deserialize;
use wheelman::roads::{Roam, Travel};
use wheelman::{Behavior, FollowPath, GoTo, Park, Path, Point, Target};

use crate::error::{Checked, Place};
use crate::reading::Files;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum WrittenDrive {
    Follow(WrittenLine),
    GoTo(WrittenGoal),
    Race(WrittenRace),
    Travel(WrittenTravel),
    Roam(WrittenRoam),
    Seek(Fields),
    Flee(Fields),
    Arrive(Fields),
    Move(Fields),
    Slow(Fields),
    Pursue(Fields),
    Evade(Fields),
    FollowLeader(Fields),
    Wander(Fields),
    SimpleWander(Fields),
    RelativeWander(Fields),
    Separation(Fields),
    Cohesion(Fields),
    Alignment(Fields),
    Flock(Fields),
    Containment(Fields),
    WallApproach(Fields),
    Queuing(Fields),
    Park(Fields),
    Blend(Fields),
    Balanced(Fields),
    Priority(Fields),
    Strength(Fields),
    Sequence(Fields),
    Tail(Fields),
    Alongside(Fields),
    BrakeCheck(Fields),
    Ram(Fields),
    Pit(Fields),
    Squad(Fields),
    Sight(Fields),
}

/// A car's orders, checked and with their files read.
#[derive(Clone, Debug)]
pub(crate) enum Drive {
    Follow { path: Path, laps: u32 },
    GoTo(Box<GoTo>),
    Race(Entry),
    Travel(Box<Travel>),
    Roam(Box<Roam>),
    Steering(Steering),
}

impl WrittenDrive {
    pub fn resolve(self, files: &mut Files) -> Checked<Drive> {
        self.resolve_at(files, 0)
    }

    /// As a part of `depth` combinators.
    fn resolve_at(self, files: &mut Files, depth: usize) -> Checked<Drive> {
        let mut steering = |name, fields: Fields| fields.resolve(name, files, depth).map(Drive::Steering).at(name);
        match self {
            Self::Follow(line) => line.resolve(files).map(|(path, laps)| Drive::Follow { path, laps }).at("follow"),
            Self::GoTo(goal) => goal.resolve(files).map(|orders| Drive::GoTo(Box::new(orders))).at("go_to"),
            Self::Travel(trip) => trip.resolve().map(|orders| Drive::Travel(Box::new(orders))).at("travel"),
            Self::Roam(roam) => Ok(Drive::Roam(Box::new(roam.resolve()))),
            Self::Race(_) if depth > 0 => Err("race: cannot be a part of a combination".into()),
            Self::Race(race) => race.resolve(files).map(Drive::Race).at("race"),
            Self::Seek(fields) => steering("seek", fields),
            Self::Flee(fields) => steering("flee", fields),
            Self::Arrive(fields) => steering("arrive", fields),
            Self::Move(fields) => steering("move", fields),
            Self::Slow(fields) => steering("slow", fields),
            Self::Pursue(fields) => steering("pursue", fields),
            Self::Evade(fields) => steering("evade", fields),
            Self::FollowLeader(fields) => steering("follow_leader", fields),
            Self::Wander(fields) => steering("wander", fields),
            Self::SimpleWander(fields) => steering("simple_wander", fields),
            Self::RelativeWander(fields) => steering("relative_wander", fields),
            Self::Separation(fields) => steering("separation", fields),
            Self::Cohesion(fields) => steering("cohesion", fields),
            Self::Alignment(fields) => steering("alignment", fields),
            Self::Flock(fields) => steering("flock", fields),
            Self::Containment(fields) => steering("containment", fields),
            Self::WallApproach(fields) => steering("wall_approach", fields),
            Self::Queuing(fields) => steering("queuing", fields),
            Self::Park(fields) => steering("park", fields),
            Self::Blend(fields) => steering("blend", fields),
            Self::Balanced(fields) => steering("balanced", fields),
            Self::Priority(fields) => steering("priority", fields),
            Self::Strength(fields) => steering("strength", fields),
            Self::Sequence(fields) => steering("sequence", fields),
            Self::Tail(fields) => steering("tail", fields),
            Self::Alongside(fields) => steering("alongside", fields),
            Self::BrakeCheck(fields) => steering("brake_check", fields),
            Self::Ram(fields) => steering("ram", fields),
            Self::Pit(fields) => steering("pit", fields),
            Self::Squad(fields) => steering("squad", fields),
            Self::Sight(fields) => steering("sight", fields),
        }
    }
}

impl Drive {
    /// Called once every car and obstacle is in the world.
    pub fn behavior(&self, cast: &Cast) -> Checked<Box<dyn Behavior>> {
        Ok(match self {
            Self::Follow { path, laps } => FollowPath::new(path.clone()).with_laps(*laps).into(),
            Self::GoTo(orders) => orders.clone(),
            Self::Travel(orders) => orders.clone(),
            Self::Roam(orders) => orders.clone(),
            // `Orders` has these, as they need the whole field's line.
            Self::Race(_) => Park.into(),
            Self::Steering(steering) => steering.behavior(cast)?,
        })
    }

    /// These orders and, depth first, all of their parts.
    pub fn with_parts(&self) -> impl Iterator<Item = &Self> {
        let mut open = vec![self];
        std::iter::from_fn(move || {
            let next = open.pop()?;
            open.extend(next.steering().into_iter().flat_map(|steering| steering.parts.iter().rev()));
            Some(next)
        })
    }

    pub fn steering(&self) -> Option<&Steering> {
        if let Self::Steering(steering) = self { Some(steering) } else { None }
    }

    /// Whether it plans on a navmesh.
    pub fn navigates(&self) -> bool {
        self.with_parts().any(|part| matches!(part, Self::GoTo(_) | Self::Steering(Steering { navigates: true, .. })))
    }

    pub fn needs_roads(&self) -> bool {
        self.with_parts().any(|part| matches!(part, Self::Travel(_) | Self::Roam(_)))
    }

    /// Its driver's tag: 1 for the cars that flock, so that they heed only each other.
    pub fn tag(&self) -> u64 {
        self.with_parts().any(|part| matches!(part, Self::Steering(Steering { flocks: true, .. }))).into()
    }

    /// The line that it is given, for plots.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Follow { path, .. } => Some(path),
            Self::Race(entry) => Some(&entry.track),
            _ => None,
        }
    }

    fn goal(&self) -> Option<Point> {
        let target = match self {
            Self::GoTo(orders) => orders.target(),
            Self::Travel(orders) => orders.target(),
            _ => return None,
        };
        if let Target::Point(point) = target { Some(point) } else { None }
    }

    /// Places that the default ground must cover.
    pub fn places(&self) -> impl Iterator<Item = Point> {
        let waypoints = self.path().into_iter().flat_map(Path::waypoints).map(|waypoint| waypoint.position());
        waypoints.chain(self.goal()).chain(self.steering().into_iter().flat_map(|orders| orders.places.iter().copied()))
    }
}
