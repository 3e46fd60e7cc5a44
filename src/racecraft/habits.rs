//! What a car that announces nothing, such as a player's, has been seen to do.

use super::placing::Placing;
use super::rivals::Rival;
use super::stint::Whereabouts;

/// Its feats are remembered for one or two times this many seconds.
const FEAT_MEMORY: f32 = 30.0;
/// A feat counts once it is this share of what our car can do.
const TELLING: f32 = 0.2;
/// A top speed is forgotten once it has gone this many times as fast.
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

#[derive(Clone, Debug, Default)]
pub(super) struct Habits {
    last_seen: Option<f64>,
    pub placing: Placing,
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

impl Habits {
    pub fn last_seen(&self) -> f64 {
        self.last_seen.unwrap_or(f64::MIN)
    }

    pub fn watch(&mut self, car: Whereabouts, rival: &Rival) {
        let (now, number, ability) = (car.context.time(), car.station(rival.ahead), &car.context.core.ability);
        let (seconds, speed) = ((now - self.last_seen()) as f32, rival.actor.speed);
        self.last_seen = Some(now);
        self.placing.watch(car, rival);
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
            cornering: self.cornering.unwrap_or(1.0),
            braking: most(|feats| feats.braking, self.cornering.is_some()),
            engine: most(|feats| feats.engine, true),
        }
    }

    /// In m/s.
    pub fn top_speed(&self) -> f32 {
        self.top_speed.map_or(f32::INFINITY, |top| IN_HAND.sqrt() * top)
    }
}
