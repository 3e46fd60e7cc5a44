//! One driver's own speeds for the stretch ahead, where those that a line was planned with will not do: its vehicle
//! is not just as its spec says, or the ground is not ordinary.

use std::sync::Arc;
use thin_vec::ThinVec;

use super::{Course, Pace};
use crate::geometry::{Area, Vec3, length, shifts};
use crate::path::profile::grip_under;
use crate::path::{Limits, Line, Station};
use crate::vehicle::{Experience, Motion, Surfaces};

/// It reaches past where the car could stop by this many seconds and lengths, and is made this many times as long.
const SECONDS_IN_HAND: f32 = 3.0;
const LENGTHS_IN_HAND: f32 = 6.0;
const RESERVE: f32 = 1.6;
const MOST_STATIONS: f32 = 50_000.0;
/// It begins this many stations behind the car.
const STATIONS_BEHIND: usize = 4;
/// Its acceleration is read over this many more stations each way.
const SLOPE_STATIONS: usize = 3;
/// A stop is reckoned on this share of the brakes.
const BRAKING_SHARE: f32 = 0.7;
/// It is made again when the grip that is believed in everywhere has changed by this share.
const GRIP_RESOLUTION: f32 = 0.01;
/// With no line, the ground straight ahead is looked at in this many places.
const GLANCES: usize = 12;

#[derive(Clone, Copy, Debug)]
struct Spot {
    speed: f32,
    /// Shares of ordinary grip: as the game states it, and with the places that the driver has marked.
    stated: f32,
    grip: f32,
}

/// What a stretch was worked out from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Sources {
    model: u32,
    patches: u32,
    surfaces: u32,
}

/// It takes no room while the grip is the same everywhere.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outlook(Option<Box<Stretch>>);

#[derive(Clone, Debug, Default)]
struct Stretch {
    line: Option<Arc<Line>>,
    /// Where along it the first spot is. There are none if the line's own speeds will do.
    from: f32,
    length: f32,
    spots: Vec<Spot>,
    sources: Sources,
    share: f32,
    /// The least grip on the stretch.
    least: f32,
    /// The surfaces that are near.
    near: ThinVec<usize>,
}

/// Shares of ordinary grip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Footing {
    /// Under the car, as the game states it.
    pub stated: f32,
    /// The least that it would have to stop on.
    pub ahead: f32,
}

impl Outlook {
    /// Looks along `course`, or with none straight ahead.
    #[inline]
    pub fn review(
        &mut self,
        course: Option<&Course>,
        motion: &Motion,
        known: &Experience,
        surfaces: &Surfaces,
    ) -> Footing {
        let is_ordinary = surfaces.is_empty() && known.slippery.patches().is_empty();
        match course {
            Some(course) if !is_ordinary || !known.model.is_plain() || course.line.states_grip => {
                self.0.get_or_insert_default().along(course, motion.speed.abs(), known, surfaces)
            }
            _ if is_ordinary => {
                self.0.iter_mut().for_each(|stretch| stretch.line = None);
                Footing { stated: 1.0, ahead: known.slippery.share() }
            }
            _ => self.0.get_or_insert_default().glance(motion, known, surfaces),
        }
    }

    /// Its speed at `along`, if it has one for that, and the acceleration that keeps to it.
    #[inline]
    pub fn pace(&self, line: &Line, along: f32) -> Option<Pace> {
        self.0.as_ref()?.pace(line, along)
    }
}

impl Stretch {
    fn glance(&mut self, motion: &Motion, known: &Experience, surfaces: &Surfaces) -> Footing {
        self.line = None;
        let (size, speed) = (known.model.spec().length, length(motion.velocity));
        let seconds = stopping(known, speed) / speed.max(f32::EPSILON);
        let ahead = |share: f32| motion.centre + motion.velocity.push(motion.rise) * (share * seconds);
        // On ice a stop is far longer, so the glances spread out.
        let shares = (0..=GLANCES).map(|glance| (2.0 * glance as f32 / GLANCES as f32).powi(2));
        self.near.clear();
        self.near.extend(surfaces.near(Area::around([ahead(0.0).xy(), ahead(4.0).xy()]).grown(size)));
        let stated = |at: Vec3| surfaces.grip(&self.near, at, 0.5 * size).unwrap_or(1.0);
        let grips = shares.map(|share| (share, stated(ahead(share)) * known.slippery.share_at(ahead(share), size)));
        let least =
            grips.filter(|&(share, grip)| share * grip <= 1.0).fold(f32::INFINITY, |least, (_, grip)| least.min(grip));
        Footing { stated: stated(motion.centre), ahead: least }
    }

    fn along(
        &mut self,
        Course { line, place }: &Course,
        speed: f32,
        known: &Experience,
        surfaces: &Surfaces,
    ) -> Footing {
        let (model, share) = (&known.model, known.slippery.share());
        let sources =
            Sources { model: model.revision(), patches: known.slippery.changes(), surfaces: surfaces.changes() };
        let is_same = self.line.as_ref().is_some_and(|last| Arc::ptr_eq(last, line));
        let in_hand = SECONDS_IN_HAND * speed + LENGTHS_IN_HAND * model.spec().length;
        let needs =
            |least: f32| (in_hand + stopping(known, speed) / least.min(1.0)).min(MOST_STATIONS * line.spacing());
        let done = self.past_start(line, place.along);
        let is_short = self.from + self.length < line.length() || line.is_loop() && self.length < line.length();
        if !is_same
            || sources != self.sources
            || (share - self.share).abs() > GRIP_RESOLUTION * share
            || is_short && self.length - done < needs(self.least)
            || done < 0.0 && self.from > 0.0
        {
            (self.line, self.sources, self.share) = (Some(line.clone()), sources, share);
            self.survey(line, place.along, RESERVE * needs(share), known, surfaces);
            if self.least < share {
                self.survey(line, place.along, RESERVE * needs(self.least), known, surfaces);
            }
        }
        let first = (self.past_start(line, place.along) / line.spacing()) as usize;
        let Some(under) = self.spots.get(first).or(self.spots.last()) else {
            return Footing { stated: 1.0, ahead: share };
        };
        let mut ahead = under.grip;
        if self.least < ahead {
            let reach = (stopping(known, speed) + model.spec().length) / line.spacing();
            let within = self.spots.iter().skip(first).take((reach / self.least) as usize + 1).enumerate();
            ahead = within
                .filter(|(steps, spot)| *steps as f32 * spot.grip < reach)
                .fold(ahead, |least, (_, spot)| least.min(spot.grip));
        }
        Footing { stated: under.stated, ahead }
    }

    #[inline]
    fn past_start(&self, line: &Line, along: f32) -> f32 {
        if line.is_loop() { (along - self.from).rem_euclid(line.length()) } else { along - self.from }
    }

    fn survey(&mut self, line: &Line, along: f32, metres: f32, known: &Experience, surfaces: &Surfaces) {
        let (model, stations @ (all, spacing, looped)) = (&known.model, line.once_round());
        let (spec, here) = (model.spec(), ((along / spacing) as usize).min(all.len() - 1));
        let wanted = (metres / spacing) as usize + 2 * STATIONS_BEHIND;
        // All of a short loop is done at once, and twice over so that its first corner reaches back past the seam.
        let is_whole = looped && wanted >= all.len();
        let (first, count) = match looped {
            true if is_whole => (0, 2 * all.len()),
            true => ((here + STATIONS_BEHIND * (all.len() - 1)) % all.len(), wanted),
            false => {
                (here.saturating_sub(STATIONS_BEHIND), wanted.min(all.len() - here.saturating_sub(STATIONS_BEHIND)))
            }
        };
        let indices = (first..first + count).map(|index| index % all.len());
        let centre = |station: &Station| station.pose.offset(spec.axle_to_centre(), 0.0).push(station.height);
        let area = Area::around(indices.clone().map(|index| all[index].pose.at)).grown(spec.length);
        self.near.clear();
        self.near.extend(surfaces.near(area));
        self.spots.clear();
        (self.from, self.length, self.least) = (first as f32 * spacing, count as f32 * spacing, self.share);
        let is_marked = known.slippery.has_patch_in(area, spec.length);
        if model.is_plain() && !line.states_grip && self.near.is_empty() && !is_marked {
            return;
        }
        let limits = Limits::new(model);
        let is_end = !looped && first + count == all.len();
        let mut next = (if is_end || is_whole { f32::INFINITY } else { 0.0 }, &all[first]);
        for index in indices.rev() {
            let (station, at) = (&all[index], centre(&all[index]));
            let stated = surfaces.grip(&self.near, at, 0.5 * spec.length);
            let stated = stated.unwrap_or_else(|| grip_under(stations, index, spec.wheelbase));
            let grip = stated * if is_marked { known.slippery.share_at(at, spec.length) } else { self.share };
            let (mut speed, slope) = limits.in_bend(stations, index, grip);
            if speed > next.0 {
                speed = speed.min(limits.before(next.0, next.1, (grip, slope), spacing));
            }
            (next, self.least) = ((speed, station), self.least.min(grip));
            self.spots.push(Spot { speed, stated, grip });
        }
        self.spots.reverse();
    }

    #[inline]
    fn pace(&self, line: &Line, along: f32) -> Option<Pace> {
        self.line.as_ref().filter(|own| std::ptr::eq(Arc::as_ptr(own), line))?;
        let position = (self.past_start(line, along) / line.spacing()).max(0.0);
        let index = (position as usize).min(self.spots.len().checked_sub(2)?);
        let (from, to) = (self.spots[index].speed, self.spots[index + 1].speed);
        let speed = from + (to - from) * (position - index as f32).min(1.0);
        // Over one station alone, the least ripple in a bend would work the pedals.
        let (first, last) =
            (index.saturating_sub(SLOPE_STATIONS), (index + 1 + SLOPE_STATIONS).min(self.spots.len() - 1));
        let gained = self.spots[last].speed.powi(2) - self.spots[first].speed.powi(2);
        Some(Pace { speed, acceleration: 0.5 * gained / ((last - first) as f32 * line.spacing()) })
    }
}

/// The metres that a stop from `speed` takes on ordinary ground.
fn stopping(known: &Experience, speed: f32) -> f32 {
    0.5 * speed * speed / (BRAKING_SHARE * known.model.braking_from(speed))
}

shifts!(Outlook: 0);
shifts!(Stretch: line);
