use serde::{Deserialize, Serialize};

use super::LONGEST;
use crate::behavior::Behavior;
use crate::behavior::combine::ask;
use crate::behavior::steering::tracked::{Tracked, without_threat};
use crate::behavior::steering::{FARTHEST, FLAT_OUT, settings_of};
use crate::context::aiming::direction_or;
use crate::context::{ChaseEvent, Context, Proposal, Sighting, Target};
use crate::geometry::{Maths, OriginShift, Point, Shift, Vector, length, unit};
use crate::pursuit::Search;
use crate::scene::Ray;
use crate::settings::{Degrees, any};

/// It looks this often, in seconds.
const LOOK_INTERVAL: f32 = 0.2;
/// It looks from this share of its car's height, at a point as far above the target's underside.
const EYE_HEIGHT: f32 = 0.8;
/// Within this many lengths it notices a target on any side.
const EARSHOT_LENGTHS: f32 = 2.5;

/// Carries out a part only while the driver knows where a target is. When walls hide that, it drives to the last known
/// place, searches the ways that lead on, and gives up, with an [event](ChaseEvent) for each.
///
/// Before it has seen the target and after it has given up it has no opinion, so put it ahead of a patrol in a
/// [`Priority`](crate::Priority).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sight {
    target: Tracked,
    part: Box<dyn Behavior>,
    #[serde(default)]
    settings: SightSettings,
    #[serde(default)]
    contact: Option<Contact>,
    #[serde(skip)]
    sees: bool,
    #[serde(skip)]
    until_look: f32,
    #[serde(skip)]
    search: Search,
}

/// What it knows of the target.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Contact {
    place: Point,
    /// In radians.
    heading: f32,
    /// The seconds since anybody saw it.
    unseen: f32,
    lost: bool,
    /// It has been to the place.
    searching: bool,
}

settings_of!(Sight {
    /// How far it sees, in metres.
    range: f32 = 120.0, 0.0..=FARTHEST;
    /// The angle about its nose within which it notices the target, in radians (degrees in files). Once it has, it
    /// keeps an eye on that all round.
    field_of_view: f32 = 160.0_f32.to_radians(), Degrees(0.0..=360.0);
    /// For this many seconds after the target is hidden, as round a corner, it still knows where that is.
    memory: f32 = 3.0, 0.0..=LONGEST;
    /// It gives up this many seconds after it has lost the target.
    search_time: f32 = 45.0, 0.0..=LONGEST;
    /// The most speed in a search, in m/s.
    search_speed: f32 = 20.0, 0.0..=FLAT_OUT;
    /// Whether it tells, and is told by, other drivers who look for the same target.
    radio: bool = true, any();
});

impl Sight {
    /// Orders to carry out `part` while `target` is in sight.
    pub fn new(target: impl Into<Target>, part: impl Into<Box<dyn Behavior>>) -> Self {
        let (settings, contact, sees, until_look, search) = Default::default();
        Self { target: Tracked::new(target), part: part.into(), settings, contact, sees, until_look, search }
    }

    /// Its target.
    pub fn target(&self) -> Target {
        self.target.get()
    }

    /// The part.
    pub fn part(&self) -> &dyn Behavior {
        &*self.part
    }

    /// The same, to change.
    pub fn part_mut(&mut self) -> &mut dyn Behavior {
        &mut *self.part
    }

    /// Whether this driver itself has the target in sight.
    pub fn sees_target(&self) -> bool {
        self.sees
    }

    /// Where it last knew the target to be; `None` before it has seen it, and after it has given up.
    pub fn last_known_place(&self) -> Option<Point> {
        self.contact.map(|contact| contact.place)
    }

    fn look(&self, seen: &Sighting, context: &Context) -> bool {
        let (spec, up, way) = (context.spec(), context.up(), seen.at() - context.at());
        let (eye, distance) = (context.motion.centre.z + EYE_HEIGHT * spec.height, length(way));
        let is_noticed = self.contact.is_some_and(|contact| !contact.lost)
            || distance < EARSHOT_LENGTHS * spec.length
            || way.dot(&context.facing()) >= ((0.5 * self.settings.field_of_view).cosine() - f32::EPSILON) * distance;
        let line: Vector = up.world(way.push(seen.height - context.motion.centre.z));
        let is_clear = || {
            let ray =
                Ray::new(up.point(context.at(), eye), line.try_normalize(0.0).unwrap_or(up.vector()), line.norm());
            context.ray(ray).is_none_or(|hit| hit.body().is_some() && hit.body() == seen.body)
        };
        // A Rapier world answers no query before its first step.
        context.time() > 0.0 && is_noticed && line.norm() <= self.settings.range && is_clear()
    }
}

impl Behavior for Sight {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        let seen = match self.target.follow(context) {
            Ok(seen) => seen,
            Err(why) => {
                (self.contact, self.sees) = (None, false);
                return without_threat(why);
            }
        };
        let (settings, subject) = (self.settings, seen.quarry());
        if context.is_due(&mut self.until_look, LOOK_INTERVAL) {
            self.sees = self.look(&seen, context);
        }
        context.call(subject).sees = self.sees && settings.radio;
        let is_seen = self.sees || settings.radio && context.fellows(subject).any(|(_, call)| call.sees);
        let was_known = self.contact.is_some_and(|contact| !contact.lost);
        let unseen = self.contact.filter(|_| !is_seen).map_or(0.0, |contact| contact.unseen + context.step());
        if is_seen || was_known && unseen <= settings.memory {
            if !was_known {
                context.report(ChaseEvent::Spotted);
            }
            let heading = direction_or(seen.plan_velocity, seen.footprint.centre.facing);
            let heading = heading.y.arctangent2(heading.x);
            self.contact = Some(Contact { place: seen.position(), heading, unseen, lost: false, searching: false });
            return ask(&mut *self.part, context, !was_known);
        }
        let Some(contact) = &mut self.contact else { return Proposal::NoOpinion };
        (contact.unseen, contact.lost) = (unseen, true);
        if was_known {
            self.search = Search::default();
            context.report(ChaseEvent::LostSight);
        }
        if unseen > settings.memory + settings.search_time {
            self.contact = None;
            context.report(ChaseEvent::GaveUp);
            return Proposal::NoOpinion;
        }
        let clue = (context.up().plan(contact.place.coords), unit(contact.heading));
        self.search.advance((clue, subject), &mut contact.searching, settings.search_speed, context)
    }

    fn repeats(&self, current: &dyn Behavior) -> bool {
        current.downcast_ref::<Self>().is_some_and(|current| {
            (current.target, current.settings) == (self.target, self.settings) && self.part.repeats(current.part())
        })
    }

    /// New orders for the same target do not make it forget where that is.
    fn amends(&self, current: &mut dyn Behavior) -> bool {
        let Some(current) = current
            .downcast_mut::<Self>()
            .filter(|current| current.target().is_within(Target::SMALL_MOVE, self.target()))
        else {
            return false;
        };
        current.settings = self.settings;
        current.target.set(self.target());
        if !self.part.repeats(current.part()) && !self.part.amends(current.part_mut()) {
            current.part = self.part.clone();
        }
        true
    }

    fn shift_origin(&mut self, by: &mut OriginShift) {
        self.target.shift(by);
        self.part.shift_origin(by);
        self.contact.iter_mut().for_each(|contact| contact.place.shift(by));
        self.search.shift(by);
    }
}
