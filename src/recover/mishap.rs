//! Notices a car that has overturned or fallen, and remembers where it last drove well.

use std::sync::Arc;

use crate::context::{Context, Custody, Flight, Status};
use crate::control::Intent;
use crate::geometry::{Maths, OriginShift, Pose, Shift};
use crate::path::Line;

/// A car whose roof points up by less than this, for this many seconds, while slower than this many m/s, has overturned.
const LEAST_UPRIGHTNESS: f32 = 0.35;
const OVERTURNED_TIME: f32 = 1.0;
const OVERTURNED_SPEED: f32 = 3.0;
/// A car that has fallen this many of its heights below its line is lost, as is one in the air for this many seconds.
const LOST_HEIGHTS: f32 = 2.0;
const LONGEST_FLIGHT: f32 = 8.0;
/// A place is remembered as good every this many seconds.
const MEMORY_INTERVAL: f32 = 0.25;

/// Where the car last drove upright and on the ground.
#[derive(Clone, Debug, Default)]
pub(crate) struct Foothold {
    pub pose: Pose,
    pub height: f32,
    /// With the place along it, or the start of the run-up that it was on.
    pub line: Option<(Arc<Line>, f32)>,
    /// The car's height over that line, which is not zero where waypoints ignore the terrain.
    pub lift: f32,
    /// False for a car that has yet to touch the ground.
    pub is_firm: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Mishaps {
    pub foothold: Option<Foothold>,
    remembered: f32,
    tipped: f32,
    flown: f32,
    has_fallen: bool,
}

impl Mishaps {
    pub fn observe(&mut self, context: &Context, intent: Option<&Intent>) -> Option<Status> {
        let (motion, step, spec) = (context.motion, context.step(), context.spec());
        let upright = motion.roof.z > LEAST_UPRIGHTNESS;
        let is_slow = || motion.velocity.norm() < OVERTURNED_SPEED || self.tipped > OVERTURNED_TIME;
        self.tipped = if !upright && is_slow() { self.tipped + step } else { 0.0 };
        let falling = !motion.grounded && context.state.velocity().dot(&context.up().vector()) < -OVERTURNED_SPEED;
        self.flown = if falling { self.flown + step } else { 0.0 };
        self.remembered += step;
        if self.tipped > OVERTURNED_TIME {
            return Some(Status::Overturned);
        }
        let course = intent.and_then(|intent| intent.course.as_ref());
        let lift = course.map_or(0.0, |course| motion.centre.z - course.place.station.height);
        let depth = LOST_HEIGHTS * spec.height;
        let is_on = |line: &Arc<Line>| course.is_some_and(|course| Arc::ptr_eq(line, &course.line));
        if context.mind.custody == Custody::Moved {
            // A car that has been put somewhere else, or given new orders, has left no road.
            self.foothold.take_if(|foothold| !foothold.line.as_ref().is_some_and(|(line, _)| is_on(line)));
            self.has_fallen = false;
        }
        let is_below = |foothold: &&Foothold| motion.centre.z < foothold.height - depth && !context.mind.is_far;
        self.has_fallen = self.foothold.as_ref().filter(is_below).is_some_and(|foothold| {
            let is_off_line = course.is_none() || lift < foothold.lift.min(0.0) - depth;
            let may_land = |flight: Flight| !motion.grounded && motion.centre.z > flight.floor - depth;
            // With no line to be under, only the time in the air tells a fall from a descent.
            let longest_hop = (2.0 * depth / context.core.ability.gravity).sqrt() + context.core.tuning.air;
            let has_left_road = match foothold.line {
                Some(_) => is_off_line,
                None => foothold.is_firm && self.flown > longest_hop,
            };
            self.has_fallen || has_left_road && !context.mind.terrain.flight.is_some_and(may_land)
        });
        if self.flown > LONGEST_FLIGHT || self.has_fallen {
            return Some(Status::Lost);
        }
        if (self.remembered > MEMORY_INTERVAL && motion.grounded || self.foothold.is_none())
            && motion.roof.z > context.prober().steepest.cosine()
        {
            let run_up = context.mind.terrain.flight.filter(|flight| flight.lip > -spec.length);
            let made = run_up.map_or(0.0, |flight| flight.run - flight.lip);
            let line = course.filter(|course| !course.line.reverse);
            let line = line.map(|course| (course.line.clone(), course.place.along - made));
            // A car that is stunned, or pulls up, is still on its road.
            let line = if intent.is_none() { self.foothold.take().and_then(|last| last.line) } else { line };
            let foothold =
                Foothold { pose: motion.pose, height: motion.centre.z, line, lift, is_firm: motion.grounded };
            (self.foothold, self.remembered) = (Some(foothold), 0.0);
        }
        None
    }
}

impl Shift for Foothold {
    fn shift(&mut self, by: &mut OriginShift) {
        self.pose.shift(by);
        self.height += by.rise();
        self.line.iter_mut().for_each(|(line, _)| line.shift(by));
    }
}
