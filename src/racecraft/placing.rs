//! Where across the track a car that announces nothing tends to be. Places have the verges at ±1.

use std::collections::VecDeque;

use super::rivals::Rival;
use super::stint::Whereabouts;
use crate::racing::Lane;

/// So many of its places are remembered on straights, and as many in bends. Those of both count for either while it has
/// fewer than the second many.
const MEMORY: (usize, usize) = (100, 35);
/// A bend takes this share of the grip at the racing line's speed.
const BEND_LOAD: f32 = 0.4;
/// It may follow the racing line's moves across the track by any of these shares.
const FIDELITIES: [f32; 9] = [1.3, 1.2, 1.1, 1.0, 0.9, 0.75, 0.6, 0.35, 0.0];
/// Of two accounts that fit alike, a car near the racing line follows that, and one far from it keeps its place.
const NEAR_LINE: f32 = 0.35;
const PREFERENCE: f32 = 0.12;
/// Its last lap is averaged over this many sightings to each side, which takes out a weave. At most the second many are
/// kept, and none from before a gap of the third many seconds of its way.
const SMOOTHING: usize = 16;
const LONGEST_TRAIL: usize = 2000;
const LONGEST_GAP: f32 = 3.0;

/// The racing line's place, and the car's.
type Places = (f32, f32);

/// It keeps between `least` and `most` to the left of `fidelity` times the racing line's place.
#[derive(Clone, Copy, Debug)]
struct Manner {
    fidelity: f32,
    least: f32,
    most: f32,
}

/// Sightings on straights and in bends, the latest first.
#[derive(Clone, Debug, Default)]
struct Sightings([VecDeque<Places>; 2]);

#[derive(Clone, Debug, Default)]
pub(super) struct Placing {
    seen: Sightings,
    /// The same, less the means of its last lap there.
    against_last_lap: Sightings,
    /// Distances along the track, each with the sums of the places so far.
    trail: VecDeque<(f64, Places)>,
    is_near_line: bool,
}

/// Whether the racing line is in a bend `ahead` metres on.
fn is_bend(car: Whereabouts, ahead: f32) -> bool {
    let (speed, station) =
        (car.racing.speed_at(car.odometer.place.along + ahead), car.racing.station(car.station(ahead)));
    speed * speed * station.curvature.abs() > BEND_LOAD * car.context.core.ability.grip
}

impl Sightings {
    fn note(&mut self, is_bend: bool, places: Places) {
        self.0[usize::from(is_bend)].truncate(MEMORY.0 - 1);
        self.0[usize::from(is_bend)].push_front(places);
    }

    /// The account that fits best.
    fn manner(&self, is_bend: bool, is_near_line: bool) -> Manner {
        let (own, others) = (&self.0[usize::from(is_bend)], &self.0[usize::from(!is_bend)]);
        let places = own.iter().chain(others.iter().filter(|_| own.len() < MEMORY.1));
        let fit = |fidelity: f32| {
            let strays = places.clone().map(|(line, own)| own - fidelity * line);
            let (least, most) =
                strays.fold((f32::MAX, f32::MIN), |(least, most), stray| (least.min(stray), most.max(stray)));
            let oddness = if is_near_line { (1.0 - fidelity).abs() } else { fidelity };
            (most - least + PREFERENCE * oddness, Manner { fidelity, least, most })
        };
        FIDELITIES.map(fit).into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map_or_else(|| fit(0.0).1, |best| best.1)
    }
}

impl Placing {
    pub fn watch(&mut self, car: Whereabouts, rival: &Rival) {
        let (lanes, is_bend) = (car.racing.lanes(car.station(rival.ahead)), is_bend(car, rival.ahead));
        let (line, own) = (Lane::place_or_beyond(lanes, 0.0), Lane::place_or_beyond(lanes, rival.offset));
        self.seen.note(is_bend, (line, own));
        self.is_near_line = (own - line).abs() < NEAR_LINE;
        if let Some(last) = self.last_lap(car, rival.ahead) {
            self.against_last_lap.note(is_bend, (line - last.0, own - last.1));
        }
        let distance = car.odometer.distance + f64::from(rival.ahead);
        if self
            .trail
            .back()
            .is_some_and(|last| !(0.0..f64::from(LONGEST_GAP * rival.speed)).contains(&(distance - last.0)))
        {
            self.trail.clear();
        }
        let sums = self.trail.back().map_or((0.0, 0.0), |last| last.1);
        self.trail.drain(..self.trail.len().saturating_sub(LONGEST_TRAIL));
        self.trail.push_back((distance, (sums.0 + line, sums.1 + own)));
    }

    /// The mean places about the point that is `ahead` metres on, a lap ago.
    fn last_lap(&self, car: Whereabouts, ahead: f32) -> Option<Places> {
        let distance = car.odometer.distance + f64::from(ahead - car.racing.line().length());
        let middle = self.trail.partition_point(|sighting| sighting.0 < distance);
        let (from, to) = (self.trail.get(middle.checked_sub(SMOOTHING)?)?.1, self.trail.get(middle + SMOOTHING)?.1);
        Some(((to.0 - from.0) / (2 * SMOOTHING) as f32, (to.1 - from.1) / (2 * SMOOTHING) as f32))
    }

    /// Gives the places that it will keep between, for a distance ahead and the racing line's place there.
    pub fn bounds(&self, car: Whereabouts) -> impl Fn(f32, f32) -> Places {
        let accounts = [false, true].map(|is_bend| {
            let usual = self.seen.manner(is_bend, self.is_near_line);
            let is_known = self.against_last_lap.0[usize::from(is_bend)].len() >= MEMORY.1;
            let repeated = is_known.then(|| self.against_last_lap.manner(is_bend, self.is_near_line));
            (usual, repeated.filter(|repeated| repeated.most - repeated.least < usual.most - usual.least))
        });
        move |ahead, line| {
            let (usual, repeated) = accounts[usize::from(is_bend(car, ahead))];
            let (manner, last) =
                repeated.and_then(|manner| Some((manner, self.last_lap(car, ahead)?))).unwrap_or((usual, (0.0, 0.0)));
            let middle = last.1 + manner.fidelity * (line - last.0);
            (middle + manner.least, middle + manner.most)
        }
    }
}
