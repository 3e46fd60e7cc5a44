//! Plays out a pass on a car that looks out for nobody, such as a player's, before it is tried.

use super::rivals::Rival;
use super::stint::{Stint, Whereabouts};
use crate::racing::Lane;

/// A pass is played out for this many seconds, in steps of the second figure.
const HORIZON: f32 = 13.0;
const STEP: f32 = 0.25;
/// The other car is taken to keep to the racing line while it crosses it at less than this slope.
const ON_LINE_SLOPE: f32 = 0.03;
/// We must be this many times the touching offset from it while within this many of our lengths.
const CLEAR_SHARE: f32 = 1.3;
const CLOSE_LENGTHS: f32 = 0.5;
/// Until we are out of its way we follow this many seconds behind, and are through once we lead by as much.
const FOLLOWING_SECONDS: f32 = 0.3;
/// It is allowed this share more pace than it has shown.
const PACE_IN_HAND: f32 = 0.03;
/// The racing line is flat out where it gains speed at this share of our engine's rate.
const FLAT_OUT_SHARE: f32 = 0.5;
/// A car that gains less than this share there is at its top speed.
const STEADY_SHARE: f32 = 0.1;
/// Its pace in the corners is averaged over this many seconds.
const PACE_SECONDS: f32 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outlook {
    Passes,
    StaysBehind,
    /// Its line comes across ours while we are beside it.
    Squeezed,
}

/// What a car has been seen to do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Habits {
    /// The share of the racing line's speeds that it keeps.
    pace: f32,
    /// Its last speed, and the most that it seems willing to do, in m/s.
    speed: f32,
    top_speed: f32,
}

impl Habits {
    pub fn new(car: Whereabouts, rival: &Rival) -> Self {
        let (speed, usual) = (rival.speed.max(0.0), car.racing.speed_at(car.odometer.place.along + rival.ahead));
        Self { pace: speed / usual.max(f32::EPSILON), speed, top_speed: f32::INFINITY }
    }

    /// Takes in another look at it, `seconds` after the last.
    pub fn watch(&mut self, car: Whereabouts, rival: &Rival, seconds: f32) {
        let now = Self::new(car, rival);
        if !is_flat_out(car, rival.ahead, now.speed) {
            self.pace += (now.pace - self.pace) * (seconds / PACE_SECONDS).min(1.0);
        } else if (now.speed - self.speed).abs() < STEADY_SHARE * car.push() * seconds {
            self.top_speed = now.speed;
        }
        if now.speed > (1.0 + PACE_IN_HAND) * self.top_speed {
            self.top_speed = f32::INFINITY;
        }
        self.speed = now.speed;
    }
}

/// Whether the racing line is driven with the throttle down, `ahead` metres on.
fn is_flat_out(car: Whereabouts, ahead: f32, speed: f32) -> bool {
    let [here, next] = [0.0, speed * STEP].map(|on| car.racing.speed_at(car.odometer.place.along + ahead + on));
    next * next - here * here > FLAT_OUT_SHARE * 2.0 * car.push() * speed * STEP
}

/// What would come of driving in `lane`, beside a `rival` with these habits.
pub(crate) fn outlook(car: Whereabouts, stint: &Stint, lane: Lane, rival: &Rival, habits: &Habits) -> Outlook {
    let mut ours = stint.clone();
    if lane != ours.shape.lane {
        ours.change_lane(car, lane);
    }
    if lane != ours.shape.lane {
        return Outlook::StaysBehind;
    }
    let (racing, context) = (car.racing, car.context);
    let keeps_to_line = rival.offset.abs() < rival.breadth && rival.drift.abs() < ON_LINE_SLOPE * rival.speed;
    let parallel = Lane::Parallel(Lane::place(racing.lanes(car.station(rival.ahead)), rival.offset)).mix();
    let close = rival.ahead.abs() - rival.gap + CLOSE_LENGTHS * context.spec().length;
    let (mut gone, mut speed, mut ahead, mut their_speed) = (0.0, car.speed(), rival.ahead, rival.speed.max(0.0));
    for _ in 0..(HORIZON / STEP) as usize {
        let theirs = if keeps_to_line { rival.offset } else { parallel.dot(racing.lanes(car.station(ahead))) };
        let is_in_the_way = (ours.shape.offset(racing, car.station(gone)) - theirs).abs() < CLEAR_SHARE * rival.breadth;
        if is_in_the_way && (ahead - gone).abs() < close {
            return Outlook::Squeezed;
        }
        if gone - ahead > close + FOLLOWING_SECONDS * speed && speed > their_speed {
            return Outlook::Passes;
        }
        let gain = car.push() * STEP;

        // However slow in the corners, anybody can hold the throttle down.
        let pace = if is_flat_out(car, ahead, their_speed) { 1.0 } else { (1.0 + PACE_IN_HAND) * habits.pace };
        their_speed =
            (their_speed + gain).min(habits.top_speed).min(pace * racing.speed_at(car.odometer.place.along + ahead));
        speed = ours.speed_at(gone).min(speed + gain);
        if is_in_the_way && (0.0..close + FOLLOWING_SECONDS * speed).contains(&(ahead - gone)) {
            speed = speed.min(their_speed);
        }
        (gone, ahead) = (gone + speed * STEP, ahead + their_speed * STEP);
    }
    if gone - ahead > close { Outlook::Passes } else { Outlook::StaysBehind }
}
