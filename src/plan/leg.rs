use super::shots::Roll;
use crate::VehicleSpec;
use crate::geometry::{Pose, length, shifts};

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
    /// It is between the ends of a jump.
    pub is_flown: bool,
    /// Of its first trailer.
    pub fold: f32,
}

/// A stretch driven in one direction. The car stops between one leg and the next.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Leg {
    pub reverse: bool,
    /// The radians to the left by which it turns on the spot, if it does that. Its metres are then those of the corners.
    pub pivot: f32,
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

    /// The leg through at least two samples, spaced evenly and at most `spacing` apart.
    pub fn through(reverse: bool, samples: &[Sample], spacing: f32) -> Self {
        /// A short leg gets at least this many steps, so that its changes of steering stay sharp.
        const FEWEST_STEPS: f32 = 16.0;
        let chord = |index: usize| length(samples[index + 1].pose.at - samples[index].pose.at);
        let total: f64 = (0..samples.len() - 1).map(|index| f64::from(chord(index))).sum();
        let steps = (total as f32 / spacing).ceil().max(FEWEST_STEPS) as usize;
        let spacing = total / steps as f64;
        let (mut index, mut passed) = (0, 0.0);
        let sample = |step: usize| {
            let wanted = step as f64 * spacing;
            while index + 2 < samples.len() && passed + f64::from(chord(index)) < wanted {
                (passed, index) = (passed + f64::from(chord(index)), index + 1);
            }
            let (a, b) = (&samples[index], &samples[index + 1]);
            let share = ((wanted - passed) as f32 / chord(index).max(f32::EPSILON)).min(1.0);
            let mix = |a: f32, b: f32| a + (b - a) * share;
            let (height, curvature) = (mix(a.height, b.height), mix(a.curvature, b.curvature));
            Sample {
                pose: a.pose.towards(&b.pose, share),
                height,
                curvature,
                gap: a.gap.min(b.gap),
                is_flown: a.is_flown || b.is_flown,
                fold: mix(a.fold, b.fold),
            }
        };
        Self {
            reverse,
            pivot: 0.0,
            spacing: (spacing as f32).max(f32::EPSILON),
            samples: (0..=steps).map(sample).collect(),
        }
    }

    /// The legs that `rolls` make from `start`, with samples at most `spacing` apart. Their gaps are left at 0.
    pub(super) fn along(spec: &VehicleSpec, start: Pose, height: f32, rolls: &[Roll], spacing: f32) -> Vec<Self> {
        let mut from = start;
        let leg = |rolls: &[Roll]| {
            let (length, is_pivot) = (rolls.iter().map(|roll| roll.distance.abs()).sum::<f32>(), rolls[0].is_pivot());
            let pivot = if is_pivot { rolls.iter().map(Roll::turn).sum() } else { 0.0 };
            let metres = if is_pivot { f32::abs(pivot) * spec.lever() } else { length };
            let steps = (metres / spacing).ceil().max(2.0) as usize;
            let stride = length / steps as f32;
            let sample = |pose: Pose, roll: &Roll| {
                let curvature = if is_pivot { 0.0 } else { roll.curvature };
                Sample { pose, height, curvature, gap: 0.0, is_flown: false, fold: 0.0 }
            };
            let mut samples = Vec::with_capacity(steps + 1);
            let mut passed = 0.0;
            for roll in rolls {
                while samples.len() < steps && samples.len() as f32 * stride < passed + roll.distance.abs() {
                    let into = (samples.len() as f32 * stride - passed).copysign(roll.distance);
                    samples.push(sample(from.rolled(into, roll.curvature), roll));
                }
                passed += roll.distance.abs();
                from = roll.from(&from);
            }
            samples.push(sample(from, &rolls[rolls.len() - 1]));
            Self { reverse: rolls[0].gear() == -1, pivot, spacing: metres / steps as f32, samples }
        };
        rolls.chunk_by(|a, b| a.gear() == b.gear()).map(leg).collect()
    }

    pub fn is_pivot(&self) -> bool {
        self.pivot != 0.0
    }

    pub fn is_forwards(&self) -> bool {
        !self.reverse && !self.is_pivot()
    }
}

shifts!(Sample: pose; heights height);
shifts!(Leg: samples);
