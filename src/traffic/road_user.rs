//! What a driver who keeps the rules of the road shows the others who do.
//!
//! Wherever such a driver leaves its lane (a junction, a change of lane, a wide swing) it needs a permit. Permits have
//! one order, and each driver keeps out of the ground of those before its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Actor, Ground, Role, Stretch, Swath, Traffic, Wait};
use crate::geometry::{Area, Side, shifts};

/// Others know of this many seconds of the way of one who holds no permit.
pub(crate) const FORESIGHT: f32 = 8.0;
/// A car that stands in a queue costs those behind it this many seconds, and any wait beyond the second figure in full.
const QUEUING: (f32, f32) = (2.0, 45.0);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Permit {
    /// How far along its line it reaches.
    pub to: f32,
    /// The lower goes first.
    pub order: f64,
    /// The lane that it leads into.
    pub exit: u32,
}

/// The next stretch that it will want a permit for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wish {
    pub stretch: Stretch,
    /// Nothing but other traffic keeps it from going.
    pub is_ready: bool,
    /// It has waited long enough, and those who can should stop short of it.
    pub insists: bool,
    /// What a green light adds to its rank.
    pub bonus: u8,
}

/// Distances are along its line, for the rear axle.
#[derive(Clone, Debug)]
pub(crate) struct RoadUser {
    pub swath: Arc<Swath>,
    pub along: f32,
    /// All that it holds or may soon need to stop on, and all that it wishes for.
    pub ground: Ground,
    pub wished: Area,
    /// Both, with all that it will soon drive and some room beside that.
    pub foreseen: Area,
    pub permits: Vec<Permit>,
    pub wish: Option<Wish>,
    /// Where it must stop as things are, and where it would if the road were empty.
    pub limit: f32,
    pub intended: f32,
    /// What its limit is for, and whether that is moving on.
    pub wait: Option<Wait>,
    pub follows: bool,
    pub slows_for_bend: bool,
    /// In m/s², m/s and metres: how it likes to drive, and the room that it takes in a queue.
    pub acceleration: f32,
    pub braking: f32,
    pub cruise: f32,
    pub queue_length: f32,
    /// Its size beside a sedan's, up to 1.
    pub scale: f32,
    pub lane: u32,
    pub indicator: Option<Side>,
    /// It is on its line, so that its swath is true.
    pub is_in_lane: bool,
    /// What stands in its way is taken to be queuing too, and is not driven round.
    pub is_patient: bool,
    /// It was told in the last decision, and has changed in more than `along` since it was shown.
    pub is_current: bool,
    pub is_news: bool,
}

impl RoadUser {
    /// The end of its permits.
    pub fn held(&self) -> Option<f32> {
        self.permits.last().map(|permit| permit.to)
    }

    /// Where it would be at rest if it braked now, at its ease or for its limit.
    pub fn committed(&self, speed: f32) -> f32 {
        (self.along + 0.5 * speed * speed / self.braking).min(self.limit.max(self.along))
    }

    /// The seconds that it needs to get to `along`, from `speed`.
    pub fn seconds_to(&self, along: f32, speed: f32) -> f32 {
        self.swath.seconds((self.along, along), speed, self.acceleration)
    }
}

impl Actor {
    /// Itself, with all the way that it wants next as its trajectory, where it has stopped short of that: for one who is
    /// to make room for it.
    pub fn with_wanted_way(&self) -> Option<Self> {
        /// It wants this many of its lengths, which are shown in steps of this share of one.
        const LENGTHS: f32 = 6.0;
        const STEP: f32 = 0.25;
        let (user, mut wanting) = (self.on_road()?, self.clone());
        wanting.trajectory.begin(self.body.half);
        for metres in (0..=(LENGTHS / STEP) as usize).map(|step| step as f32 * STEP * self.size) {
            let along = user.along + metres;
            wanting.trajectory.push(user.swath.body_at(along).centre, metres, 0.0, user.swath.at(along).height);
        }
        (wanting.trajectory.stops, wanting.travelled) = (true, 0.0);
        wanting.trajectory.seal();
        Some(wanting)
    }

    #[inline]
    pub fn foreseen(&self) -> Area {
        self.road.as_ref().map_or(Area::EMPTY, |road| road.foreseen)
    }

    /// What it shows as a road user, for as long as that can be relied on.
    #[inline]
    pub fn on_road(&self) -> Option<&RoadUser> {
        self.road.as_deref().filter(|_| self.keeps_lane && !self.is_fixture())
    }
}

impl Traffic {
    pub fn index_road_users(&mut self) {
        let user = |index: usize| {
            Some(&self.outlines[index]).filter(|car| car.role != Role::Absent && car.foreseen != Area::EMPTY)
        };
        self.road_users.rebuild(self.outlines.len(), |index| Some(user(index)?.foreseen));
    }

    /// Visits, by index, the road users whose ways lead near `area`.
    pub fn road_users_near(&self, area: &Area, visit: impl FnMut(usize)) {
        self.road_users.visit(area, visit);
    }

    /// The seconds of queuing on each lane that has any.
    pub fn delays(&self) -> BTreeMap<u32, f32> {
        let mut lanes = BTreeMap::<u32, (f32, f32)>::new();
        let standing =
            self.actors.iter().zip(&self.outlines).filter(|(_, car)| car.is_standing && car.role != Role::Absent);
        for (actor, _) in standing {
            let Some(user) = &actor.road else { continue };
            let (queue, longest) = lanes.entry(user.lane).or_default();
            (*queue, *longest) = (*queue + QUEUING.0, longest.max(actor.standing - QUEUING.1));
        }
        lanes.into_iter().map(|(lane, (queue, longest))| (lane, queue + longest)).collect()
    }
}

shifts!(RoadUser: swath, ground, wished, foreseen);
