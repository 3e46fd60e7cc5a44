use std::f32::consts::PI;

use serde::{Deserialize, Serialize};

use super::mixing::{bearing, redirected};
use crate::behavior::Behavior;
use crate::behavior::steering::settings_of;
use crate::context::{Context, Proposal};
use crate::error::Result;

/// A bearing is scaled up to at most this many radians, short of where left and right meet.
const MOST_ANGLE: f32 = 0.95 * PI;

/// Scales what a part asks for: all of it, or only its steering, its speed or its urgency.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Strength {
    part: Box<dyn Behavior>,
    #[serde(default)]
    settings: StrengthSettings,
}

settings_of!(Strength {
    /// Multiplies the angle from the nose to the part's aim. At anything but 1, a line is no longer followed exactly.
    steering: f32 = 1.0, 0.0..=100.0;
    /// Multiplies the part's speed. It never goes past the driver's limit, or what a bend allows.
    speed: f32 = 1.0, 0.0..=100.0;
    /// Multiplies the part's urgency, and so its say in a combination.
    urgency: f32 = 1.0, 0.0..=1.0e6;
});

impl Strength {
    /// `part`, with nothing scaled yet.
    pub fn new(part: impl Into<Box<dyn Behavior>>) -> Self {
        Self { part: part.into(), settings: StrengthSettings::default() }
    }

    /// With steering, speed and urgency all multiplied by `factor`, from 0 to 100.
    pub fn with_factor(self, factor: f32) -> Result<Self> {
        self.with_steering(factor)?.with_speed(factor)?.with_urgency(factor)
    }

    /// The part.
    pub fn part(&self) -> &dyn Behavior {
        &*self.part
    }

    /// The same, to change.
    pub fn part_mut(&mut self) -> &mut dyn Behavior {
        &mut *self.part
    }
}

impl Behavior for Strength {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        let StrengthSettings { steering, speed, urgency } = self.settings;
        let mut intent = match self.part.propose(context) {
            Proposal::Drive(intent) if intent.is_sane() => intent,
            other => return other,
        };
        if speed != 1.0 {
            let unscaled = if speed < 1.0 { context.speed_of(&intent) } else { intent.speed.abs() };
            intent.speed = (speed * unscaled).copysign(intent.speed);
        }
        if steering != 1.0 {
            let (angle, distance) = bearing(&intent, context);
            intent = redirected(intent, ((steering * angle).clamp(-MOST_ANGLE, MOST_ANGLE), distance), context);
        }
        intent.urgency *= urgency;
        intent.into()
    }

    fn repeats(&self, current: &dyn Behavior) -> bool {
        current
            .downcast_ref::<Self>()
            .is_some_and(|current| self.settings == current.settings && self.part.repeats(current.part()))
    }

    fn shift_origin(&mut self, by: &mut crate::world::OriginShift) {
        self.part.shift_origin(by);
    }

    fn amends(&self, current: &mut dyn Behavior) -> bool {
        current
            .downcast_mut::<Self>()
            .is_some_and(|current| self.settings == current.settings && self.part.amends(current.part_mut()))
    }
}
