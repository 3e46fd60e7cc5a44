use super::shots::Roll;
use crate::geometry::Pose;

/// A place along a [`Leg`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sample {
    /// The rear axle, facing the way that the car faces, in reverse too.
    pub pose: Pose,
    pub height: f32,
    /// What the wheels are set for, in 1/m: positive with the wheels to the left, in reverse too.
    pub curvature: f32,
    /// From the footprint to the nearest wall, in metres, up to a metre or two.
    pub gap: f32,
}

/// A stretch driven in one direction. The car stops between one leg and the next.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Leg {
    pub reverse: bool,
    /// The distance from each sample to the next, in metres.
    pub spacing: f32,
    /// At least two.
    pub samples: Vec<Sample>,
}

impl Leg {
    pub fn length(&self) -> f32 {
        self.spacing * (self.samples.len() - 1) as f32
    }

    pub fn end(&self) -> Sample {
        self.samples[self.samples.len() - 1]
    }

    /// The legs that `rolls` make from `start`, with samples at most `spacing` apart. Their gaps are left at 0.
    pub(super) fn along(start: Pose, height: f32, rolls: &[Roll], spacing: f32) -> Vec<Self> {
        let mut from = start;
        let leg = |rolls: &[Roll]| {
            let length: f32 = rolls.iter().map(|roll| roll.distance.abs()).sum();
            let steps = (length / spacing).ceil().max(2.0) as usize;
            let spacing = length / steps as f32;
            let mut samples = Vec::with_capacity(steps + 1);
            let mut passed = 0.0;
            for roll in rolls {
                while samples.len() < steps && samples.len() as f32 * spacing < passed + roll.distance.abs() {
                    let into = (samples.len() as f32 * spacing - passed).copysign(roll.distance);
                    samples.push(Sample {
                        pose: from.rolled(into, roll.curvature),
                        height,
                        curvature: roll.curvature,
                        gap: 0.0,
                    });
                }
                passed += roll.distance.abs();
                from = roll.from(&from);
            }
            samples.push(Sample { pose: from, height, curvature: rolls[rolls.len() - 1].curvature, gap: 0.0 });
            Self { reverse: rolls[0].distance < 0.0, spacing, samples }
        };
        rolls.chunk_by(|a, b| a.gear() == b.gear()).map(leg).collect()
    }
}
