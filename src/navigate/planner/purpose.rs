//! Why a route is wanted, and from where.

use crate::geometry::Vec2;
use crate::plan::Sample;

#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "navmesh"), expect(dead_code, reason = "only routes on a mesh use it"))]
pub(in crate::navigate) enum Purpose {
    /// The car has no route that it can keep.
    Needed,
    /// To carry on a route that has been fitted only part of the way.
    NextStage(Splice),
    /// A way has opened, which may be shorter than this many metres.
    ShortCut(f32),
    /// Any way round a driver who has stalled on the route.
    RoundStalled,
    /// Another way than this outline, if that is cheaper than the queue on it.
    RoundQueue(Vec<Vec2>, Splice),
    /// The same from where the car stands, even if it has to turn round.
    OutOfQueue(Vec<Vec2>),
}

/// The place on a car's route from which a new one will carry on.
#[derive(Clone, Debug)]
pub(in crate::navigate) struct Splice {
    pub at: Sample,
    /// The metres from there to the end of the old route.
    pub remaining: f32,
    /// The stretch of the old route that the corridor keeps to, from `at` on.
    pub kept: Vec<Sample>,
}

impl Splice {
    /// Where the corridor is free to leave the old route.
    pub fn fork(&self) -> &Sample {
        self.kept.last().unwrap_or(&self.at)
    }

    pub fn points(&self) -> impl Iterator<Item = crate::geometry::Vec3> {
        self.kept.iter().map(|sample| sample.pose.at.push(sample.height))
    }
}

impl Purpose {
    /// Whether the car has a route to drive on, if nothing comes of this.
    pub fn is_optional(&self) -> bool {
        !matches!(self, Self::Needed)
    }

    pub fn splice(&self) -> Option<&Splice> {
        if let Self::NextStage(splice) | Self::RoundQueue(_, splice) = self { Some(splice) } else { None }
    }

    /// The route with the queue on it.
    pub fn queue(&self) -> Option<&[Vec2]> {
        if let Self::RoundQueue(route, _) | Self::OutOfQueue(route) = self { Some(route) } else { None }
    }

    /// Whether other cars' searches may go first.
    pub fn can_wait(&self) -> bool {
        matches!(self, Self::ShortCut(_) | Self::RoundStalled)
    }
}
