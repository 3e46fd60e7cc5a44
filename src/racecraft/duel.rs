//! Two racers settling a place. The quicker sits on the other's bumper and then attacks; that one leaves it room, and
//! is out-braked if it cannot shake it off.

use super::rivals::Rival;
use super::tactics::Situation;
use crate::traffic::DriverId;

/// Each pair is for no aggression and for the most. The share by which a car must be quicker to attack.
const ADVANTAGE_NEEDED: (f32, f32) = (0.005, 0.001);
/// It first follows for as long as that advantage takes to be worth this many seconds, up to the second figure.
const PRESSURE: (f32, f32) = (0.15, 12.0);
/// The seconds for which a car that is attacked holds its line and its pace.
const RESISTANCE: (f32, f32) = (0.0, 10.0);
/// A car is within reach at this many seconds, plus the second figure at the speed between the two; and out of it at
/// twice that.
const REACH: (f32, f32) = (0.6, 4.0);
/// A car that is quicker by this share waits for no other duel, and one that leads by this share of a lap is lapping.
const OUTCLASSED: f32 = 0.1;
const LAPPING: f64 = 0.5;
/// An attack is given up after this many seconds, and not tried again for the second figure.
const LONGEST_ATTACK: (f32, f32) = (25.0, 4.0);
/// Of two like cars, the one behind drops back after this many seconds side by side.
const LONGEST_ABREAST: (f32, f32) = (2.0, 6.0);
/// A beaten car gives up this share of its pace each second, up to the second figure.
const LIFT: (f32, f32) = (0.08, 0.14);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Duel {
    pub attacks: Option<DriverId>,
    pub gives_way_to: Option<DriverId>,
    /// The seconds for which it has followed a slower car, has been attacked, has been in this duel, and has had a car
    /// alongside.
    pressure: f32,
    resisted: f32,
    lasted: f32,
    abreast: f32,
    /// The share of its pace that it is giving up.
    pub lift: f32,
}

impl Situation<'_> {
    /// The share by which we are quicker than a racer; without end if we are lapping it.
    fn advantage_over(&self, rival: &Rival) -> Option<f32> {
        let word = rival.word().filter(|_| rival.is_racing)?;
        let lead = self.laps - word.laps;
        Some(if lead.abs() > LAPPING { f32::MAX.copysign(lead as f32) } else { word.lap_time / self.lap_time - 1.0 })
    }

    fn reach(&self, rival: &Rival) -> f32 {
        let speed = self.car.speed();
        REACH.0 * speed + rival.lengths + REACH.1 * (speed - rival.speed).max(0.0)
    }
}

impl Duel {
    /// `has_room` says whether a rival's line and ours leave room for both.
    pub fn review(&mut self, situation: &Situation, has_room: impl Fn(DriverId) -> bool) {
        let (me, seconds, rivals) = (situation.car.context.id(), situation.seconds, situation.rivals);
        let before = (self.attacks, self.gives_way_to);
        let attacker = rivals.iter().find(|rival| rival.word().is_some_and(|word| word.attacks == Some(me)));
        let is_outclassed = |rival: &Rival| situation.advantage_over(rival) < Some(-OUTCLASSED);
        self.resisted = attacker.map_or(0.0, |_| self.resisted + seconds);
        let gives_way = |rival: &&Rival| self.resisted > situation.by_temper(RESISTANCE) || is_outclassed(rival);
        self.gives_way_to = attacker.filter(gives_way).and_then(|rival| rival.actor.driver);
        self.attacks = if attacker.is_some() { None } else { self.quarry(situation) };
        self.lasted = if before == (self.attacks, self.gives_way_to) { self.lasted + seconds } else { 0.0 };

        let alongside =
            rivals.iter().find(|rival| rival.gap < 0.25 * rival.lengths && situation.advantage_over(rival).is_some());
        self.abreast = alongside.map_or(0.0, |_| self.abreast + seconds);
        let is_beaten = match attacker {
            Some(rival) => {
                self.gives_way_to.is_some_and(has_room) && rival.speed < (1.0 + LIFT.1) * situation.car.speed()
            }
            None => {
                let is_behind = alongside.is_some_and(|rival| {
                    rival.ahead > 0.0 && rival.word().is_some_and(|word| word.gives_way_to.is_none())
                });
                is_behind && self.attacks.is_none() && self.abreast > situation.by_temper(LONGEST_ABREAST)
            }
        };
        self.lift = (self.lift + LIFT.0 * seconds * if is_beaten { 1.0 } else { -4.0 }).clamp(0.0, LIFT.1);
    }

    /// The car to attack.
    fn quarry(&mut self, situation: &Situation) -> Option<DriverId> {
        let needed = situation.by_temper(ADVANTAGE_NEEDED);
        let is_slower = |rival: &&Rival| situation.advantage_over(rival) > Some(needed) && situation.may_change;
        if let Some(rival) =
            situation.rivals.iter().find(|rival| self.attacks.is_some() && rival.actor.driver == self.attacks)
        {
            let is_through = rival.ahead < 0.0 && rival.gap > 0.25 * rival.lengths;
            let is_given_up = self.lasted > LONGEST_ATTACK.0 && rival.gap > 0.0;
            self.pressure = if is_given_up { -LONGEST_ATTACK.1 } else { 0.0 };
            let goes_on = !is_through && !is_given_up && rival.gap < 2.0 * situation.reach(rival) && is_slower(&rival);
            return self.attacks.filter(|_| goes_on);
        }
        let next = situation
            .rivals
            .iter()
            .find(|rival| rival.ahead > -rival.lengths && rival.is_racing && (rival.ahead > 0.0 || is_slower(rival)));
        let Some(rival) = next.filter(is_slower).filter(|rival| rival.gap < situation.reach(rival)) else {
            self.pressure = self.pressure.min(0.0);
            return None;
        };
        self.pressure += situation.seconds;
        let (advantage, word) = (situation.advantage_over(rival)?, rival.word()?);
        let is_free = word.gives_way_to.is_none() && (word.attacks.is_none() || advantage > OUTCLASSED);
        rival.actor.driver.filter(|_| is_free && self.pressure > (PRESSURE.0 / advantage).min(PRESSURE.1))
    }
}
