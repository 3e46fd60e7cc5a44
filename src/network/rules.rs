//! Gives a junction its priorities and its lights, where nothing has said what they are.

use super::lane::{STRAIGHT_ON, rank};
use super::layout::{Layout, Movement};
use super::signals::{Light, Program};
use crate::geometry::{Side, Vec2};

/// Arms face each other within this cosine.
const OPPOSITE: f32 = -0.75;
/// In seconds: green for the major road and for the others, amber, and red all round.
const MAJOR_GREEN: f32 = 22.0;
const MINOR_GREEN: f32 = 16.0;
const AMBER: f32 = 3.0;
const ALL_RED: f32 = 1.5;
/// Amber is longer on a fast road: enough to stop at this many m/s².
const AMBER_BRAKING: f32 = 3.0;

/// How a junction is controlled.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum JunctionControl {
    /// The smaller roads give way to the bigger. Of two alike, the one that runs through goes first, or else the one
    /// that was drawn first.
    #[default]
    GiveWay,
    /// The same, and cars on the smaller roads stop first.
    Stop,
    /// All stop, and go in the order in which they came.
    AllWayStop,
    /// Lights, which give each road its turn.
    Lights,
    /// A roundabout with this radius in metres, to the middle of its lane. Cars on it go first.
    Roundabout(f32),
}

/// A sign on the way into a junction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Sign {
    /// This road goes first, whatever its size.
    Priority,
    /// It gives way.
    GiveWay,
    /// It stops, and gives way.
    Stop,
}

/// One carriageway into a junction.
struct Arm {
    movements: Vec<Movement>,
    facing: Vec2,
    /// Lanes times speed limit.
    size: f32,
    sign: Option<Sign>,
}

impl Arm {
    fn faces(&self, other: &Self) -> bool {
        self.facing.dot(&other.facing) < OPPOSITE
    }
}

impl Layout {
    /// Controls a junction, some of whose lanes may have a `sign`.
    pub(super) fn regulate(
        &mut self,
        movements: &[Movement],
        control: JunctionControl,
        sign: impl Fn(u32) -> Option<Sign>,
    ) {
        let arms = self.arms(movements, sign);
        let Some(first) = arms.first() else { return };
        let is_major = |index: usize, arm: &Arm| match arm.sign {
            Some(sign) => sign == Sign::Priority,
            None => index == 0 || arm.faces(first),
        };
        for (index, arm) in arms.iter().enumerate() {
            let is_major = is_major(index, arm) && control != JunctionControl::AllWayStop;
            for &movement in &arm.movements {
                let side = self.side_of(movement);
                let Some(turn) = &mut self.lanes[movement.turn as usize].turn else { continue };
                turn.rank = match (is_major, side.map(|side| side == self.side)) {
                    _ if control == JunctionControl::AllWayStop => rank::MINOR,
                    (true, None) => rank::MAJOR,
                    (true, Some(true)) => rank::MAJOR_NEAR,
                    (true, Some(false)) => rank::MAJOR_ACROSS,
                    (false, Some(false)) => rank::MINOR_ACROSS,
                    (false, _) => rank::MINOR,
                };
                turn.must_stop = control != JunctionControl::Lights
                    && (arm.sign == Some(Sign::Stop)
                        || !is_major && matches!(control, JunctionControl::Stop | JunctionControl::AllWayStop));
            }
        }
        if control == JunctionControl::Lights {
            self.install_lights(&arms);
        }
    }

    fn side_of(&self, movement: Movement) -> Option<Side> {
        let angle = self.angle_of(movement);
        (angle.abs() >= STRAIGHT_ON).then_some(if angle > 0.0 { Side::Left } else { Side::Right })
    }

    /// The arms, the most important first.
    fn arms(&self, movements: &[Movement], sign: impl Fn(u32) -> Option<Sign>) -> Vec<Arm> {
        let mut arms: Vec<Arm> = Vec::new();
        for &movement in movements {
            let mut lanes = self.abreast(movement.from);
            match arms.iter_mut().find(|arm| lanes.clone().any(|lane| lane == arm.movements[0].from)) {
                Some(arm) => arm.movements.push(movement),
                None => arms.push(Arm {
                    movements: vec![movement],
                    facing: self[movement.from].end().facing,
                    size: lanes.clone().map(|lane| self[lane].limit).sum(),
                    sign: lanes.find_map(&sign),
                }),
            }
        }
        arms.sort_by_cached_key(|arm| {
            let runs_through = arm.movements.iter().any(|&movement| self.side_of(movement).is_none());
            let standing = arm.sign.map_or(0, |sign| if sign == Sign::Priority { 1 } else { -1 });
            std::cmp::Reverse((standing, arm.size.round() as u32, runs_through))
        });
        arms
    }

    /// Arms that face each other have green together.
    fn install_lights(&mut self, arms: &[Arm]) {
        let mut stages: Vec<Vec<&Arm>> = Vec::new();
        for arm in arms {
            match stages.iter_mut().find(|stage| stage.len() == 1 && stage[0].faces(arm)) {
                Some(stage) => stage.push(arm),
                None => stages.push(vec![arm]),
            }
        }
        let all = Vec::from_iter(arms.iter().flat_map(|arm| &arm.movements));
        let mut phases = Vec::new();
        for (index, stage) in stages.iter().enumerate() {
            let own = Vec::from_iter(stage.iter().flat_map(|arm| &arm.movements).map(|movement| movement.turn));
            let lights = |light: &dyn Fn(Movement) -> Light| {
                all.iter().map(|&&way| if own.contains(&way.turn) { light(way) } else { Light::Red }).collect()
            };
            let crosses = |way| stage.len() > 1 && self.side_of(way) == Some(self.side.other());
            let limit = stage.iter().map(|arm| self[arm.movements[0].from].limit).fold(0.0, f32::max);
            phases.extend([
                (
                    if index == 0 { MAJOR_GREEN } else { MINOR_GREEN },
                    lights(&|way| if crosses(way) { Light::GiveWay } else { Light::Green }),
                ),
                (AMBER.max(0.5 * limit / AMBER_BRAKING), lights(&|_| Light::Amber)),
                // With one road only, as at a crossing, the red is the other road's green.
                (if stages.len() == 1 { MINOR_GREEN } else { ALL_RED }, lights(&|_| Light::Red)),
            ]);
        }
        let Ok(program) = Program::new(phases) else { return };
        for (movement, light) in all.iter().zip(0..) {
            let signal = self.signals.len() as u32;
            self.lanes[movement.turn as usize].turn.iter_mut().for_each(|turn| turn.light = Some((signal, light)));
        }
        self.signals.push(program);
    }
}
