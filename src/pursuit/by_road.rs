//! Chases and getaways along the roads, where there are some.

use crate::context::{Context, Proposal, Sighting, Status};
use crate::geometry::{Vec2, Vec3, length, shifts};
use crate::roadcraft::{Conduct, Motoring, Purpose};

/// Something is on the roads within this many metres of a lane.
const ROADSIDE: f32 = 8.0;
/// A pursuer takes to the roads when its target is this many lengths away, and leaves them at the second figure.
const PURSUIT_LENGTHS: (f32, f32) = (14.0, 9.0);
/// A target this many metres above or below may be on another level, however near it is on the map.
const LEVEL_HEIGHT: f32 = 2.5;
/// A getaway leaves them when its way leads past a threat within this many seconds and lengths.
const CUT_OFF_SECONDS: f32 = 2.5;
const CUT_OFF_LENGTHS: f32 = 8.0;
/// It passes a threat by no less than this many lengths.
const BERTH_LENGTHS: f32 = 2.0;
/// Roads that have failed it are not tried again for this many seconds.
const RESPITE: f64 = 6.0;
/// It looks whether the roads are of use this often, in seconds.
const INTERVAL: f32 = 0.3;

#[derive(Clone, Debug, Default)]
pub(crate) struct ByRoad {
    motoring: Option<Box<Motoring>>,
    until_choice: f32,
    rests_until: f64,
}

fn is_on_roads(point: Vec3, context: &Context) -> bool {
    let near = context.world.roads.and_then(|roads| roads.layout.nearest(point, ROADSIDE, |_, _| Some(0.0)));
    near.is_some_and(|(_, metres)| metres < ROADSIDE)
}

impl ByRoad {
    /// Drives towards a target that is far along the roads, at up to `speed` m/s.
    pub fn pursue(&mut self, seen: &Sighting, speed: f32, context: &mut Context) -> Option<Proposal> {
        context.world.roads?;
        let point = seen.at().push(seen.height);
        if context.is_due(&mut self.until_choice, INTERVAL) {
            let lengths = if self.motoring.is_some() { PURSUIT_LENGTHS.1 } else { PURSUIT_LENGTHS.0 };
            let is_far = length(seen.at() - context.at()) > lengths * context.spec().length
                || (point.z - context.motion.centre.z).abs() > LEVEL_HEIGHT;
            self.keep_if(is_far && is_on_roads(point, context), context);
        }
        self.drive(Purpose::To(point, context.spec().length), speed, context)
    }

    /// Drives away from `threats`, unless one of them shuts its way.
    pub fn flee(
        &mut self,
        threats: impl Fn(&Context) -> Vec<Sighting>,
        speed: f32,
        context: &mut Context,
    ) -> Option<Proposal> {
        context.world.roads?;
        let is_due = context.is_due(&mut self.until_choice, INTERVAL);
        if !is_due && self.motoring.is_none() {
            return None;
        }
        let threats: Vec<Vec2> = threats(context).iter().map(Sighting::at).collect();
        if is_due {
            let size = context.spec().length;
            let ahead = CUT_OFF_SECONDS * context.motion.speed.max(0.0) + CUT_OFF_LENGTHS * size;
            let is_ahead = |threat: Vec2| (threat - context.at()).dot(&context.facing()) > size;
            let shuts = |motoring: &Motoring| {
                threats.iter().any(|&at| is_ahead(at) && motoring.leads_by(at, ahead, BERTH_LENGTHS * size))
            };
            if self.motoring.as_deref().is_some_and(shuts) {
                self.rests_until = context.time() + RESPITE;
            }
            self.keep_if(true, context);
        }
        self.drive(Purpose::AwayFrom(&threats), speed, context)
    }

    fn keep_if(&mut self, is_of_use: bool, context: &Context) {
        let is_of_use = is_of_use && context.time() >= self.rests_until && is_on_roads(context.motion.centre, context);
        self.motoring = is_of_use.then(|| self.motoring.take().unwrap_or_default());
    }

    fn drive(&mut self, purpose: Purpose, speed: f32, context: &mut Context) -> Option<Proposal> {
        let motoring = self.motoring.as_mut()?;
        let proposal = motoring.advance(purpose, Conduct::Lawless(speed), context);
        // Turning round, and getting to a lane, are quicker in the ways of a chase.
        let is_over =
            matches!(proposal, Proposal::Stop(status) if status != Status::Planning) || !motoring.leads_on(context);
        if is_over {
            (self.motoring, self.rests_until) = (None, context.time() + 0.25 * RESPITE);
        }
        (!is_over).then_some(proposal)
    }
}

shifts!(ByRoad: motoring);
