//! What a car that announces nothing, such as a player's, has been seen to do.

use std::collections::VecDeque;

use super::rivals::Rival;
use super::stint::Whereabouts;
use crate::racing::Lane;

/// So many of its places across the track are remembered on straights, and as many in bends. Those of both count for
/// either while it has fewer than the second many.
const PLACE_MEMORY: (usize, usize) = (100, 35);
/// A bend takes this share of the grip at the racing line's speed.
const BEND_LOAD: f32 = 0.4;
/// Its feats are remembered for one or two times this many seconds.
const FEAT_MEMORY: f32 = 30.0;
/// It may follow the racing line's moves across the track by any of these shares.
const FIDELITIES: [f32; 9] = [1.3, 1.2, 1.1, 1.0, 0.9, 0.75, 0.6, 0.35, 0.0];
/// Of two accounts that fit alike, a car near the racing line follows that, and one far from it keeps its place.
const NEAR_LINE: f32 = 0.35;
const PREFERENCE: f32 = 0.12;
/// A feat counts once it is this share of what our car can do. It is allowed this many times what it has shown.
const TELLING: f32 = 0.2;
const IN_HAND: f32 = 1.05;
/// Its limits in a bend are known once it has slowed for one by this share of its speed.
const REAL_BEND: f32 = 0.15;
/// The weight of the latest such bend against those before it.
const LATEST_BEND: f32 = 0.3;
/// It is at its top speed if it gains less than this share of what we could, for this many seconds.
const STEADY: (f32, f32) = (0.08, 1.0);

/// Shares of our car's cornering, brakes and engine.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Feats {
    pub cornering: f32,
    pub braking: f32,
    pub engine: f32,
}

/// It keeps between `least` and `most` to the left of `fidelity` times the racing line's place, with the verges at ±1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Manner {
    pub fidelity: f32,
    pub least: f32,
    pub most: f32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Habits {
    last_seen: Option<f64>,
    /// On straights and in bends: the racing line's place across the track, and its own.
    places: [VecDeque<(f32, f32)>; 2],
    is_near_line: bool,
    /// In this spell and the last, and the seconds of this one.
    feats: [Feats; 2],
    spell: f32,
    speed: f32,
    /// The most speed since it last gained any, and the most cornering since it began to slow from that.
    peak: f32,
    hardest: f32,
    /// The mean of the hardest cornering in each of its last few real bends.
    cornering: Option<f32>,
    steady: f32,
    top_speed: Option<f32>,
}

/// Whether the racing line is in a bend `ahead` metres on.
pub(super) fn is_bend(car: Whereabouts, ahead: f32) -> bool {
    let (speed, station) =
        (car.racing.speed_at(car.odometer.place.along + ahead), car.racing.station(car.station(ahead)));
    speed * speed * station.curvature.abs() > BEND_LOAD * car.context.core.ability.grip
}

impl Habits {
    pub fn last_seen(&self) -> f64 {
        self.last_seen.unwrap_or(f64::MIN)
    }

    pub fn watch(&mut self, car: Whereabouts, rival: &Rival) {
        let (now, number, ability) = (car.context.time(), car.station(rival.ahead), &car.context.core.ability);
        let (seconds, speed, lanes) = ((now - self.last_seen()) as f32, rival.actor.speed, car.racing.lanes(number));
        let (line, own) = (Lane::place_or_beyond(lanes, 0.0), Lane::place_or_beyond(lanes, rival.offset));
        let places = &mut self.places[usize::from(is_bend(car, rival.ahead))];
        places.truncate(PLACE_MEMORY.0 - 1);
        places.push_front((line, own));
        (self.last_seen, self.is_near_line) = (Some(now), (own - line).abs() < NEAR_LINE);
        let gain = (speed - std::mem::replace(&mut self.speed, speed)) / seconds;
        if !(f32::EPSILON..STEADY.1).contains(&seconds) {
            return;
        }
        self.spell += seconds;
        if self.spell > FEAT_MEMORY {
            (self.feats, self.spell) = ([Feats::default(), self.feats[0]], 0.0);
        }
        let (model, feats) = (car.context.model(), &mut self.feats[0]);
        let (push, bend) = (model.push(speed) + model.drag(speed), car.racing.station(number).curvature.abs());
        self.hardest = self.hardest.max(rival.speed * rival.speed * bend / ability.grip);
        feats.braking = feats.braking.max(-gain / ability.full_braking);
        feats.engine = feats.engine.max((gain + model.drag(speed)) / push);
        if gain > 0.0 {
            if speed < (1.0 - REAL_BEND) * self.peak && self.hardest > TELLING {
                self.cornering =
                    Some(self.cornering.map_or(self.hardest, |mean| mean + LATEST_BEND * (self.hardest - mean)));
            }
            (self.peak, self.hardest) = (speed, 0.0);
        }
        let has_room =
            car.racing.speed_at(car.odometer.place.along + rival.ahead + 2.0 * speed) > (1.0 + REAL_BEND) * speed;
        let is_steady = has_room && gain.abs() < STEADY.0 * push && speed * speed * bend < TELLING * ability.grip;
        self.steady = if is_steady { self.steady + seconds } else { 0.0 };
        self.top_speed =
            if self.steady > STEADY.1 { Some(speed) } else { self.top_speed.filter(|top| speed < IN_HAND * top) };
    }

    /// The most that it is expected to do.
    pub fn feats(&self) -> Feats {
        let most = |of: fn(&Feats) -> f32, is_known: bool| {
            let shown = of(&self.feats[0]).max(of(&self.feats[1]));
            if is_known && shown > TELLING { shown } else { shown.max(1.0) }
        };
        Feats {
            cornering: self.cornering.map_or(1.0, |mean| mean),
            braking: most(|feats| feats.braking, self.cornering.is_some()),
            engine: most(|feats| feats.engine, true),
        }
    }

    /// In m/s.
    pub fn top_speed(&self) -> f32 {
        self.top_speed.map_or(f32::INFINITY, |top| IN_HAND.sqrt() * top)
    }

    /// The account that best fits its places in bends, or on straights.
    pub fn manner(&self, is_bend: bool) -> Manner {
        let (kind, is_near_line) = (usize::from(is_bend), self.is_near_line);
        let others = if self.places[kind].len() < PLACE_MEMORY.1 { PLACE_MEMORY.0 } else { 0 };
        let places = self.places[kind].iter().chain(self.places[1 - kind].iter().take(others));
        let fit = |fidelity: f32| {
            let strays = places.clone().map(|(line, own)| own - fidelity * line);
            let (least, most) =
                strays.fold((f32::MAX, f32::MIN), |(least, most), stray| (least.min(stray), most.max(stray)));
            (
                most - least + PREFERENCE * if is_near_line { (1.0 - fidelity).abs() } else { fidelity },
                Manner { fidelity, least, most },
            )
        };
        FIDELITIES.map(fit).into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map_or(fit(0.0).1, |best| best.1)
    }
}
