use serde::{Deserialize, Serialize};

use super::mixing::Mixer;
use super::{ask, parts_of};
use crate::behavior::Behavior;
use crate::context::{Context, Proposal};
use crate::error::{Error, Result, in_range};

/// Mixes its parts' bearings and speeds by fixed weights.
///
/// A part with no opinion drops out, and one whose urgency is below 1 fades out in proportion. If a part stops or
/// finishes, so does the blend.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Blend {
    parts: Vec<Part>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Part {
    behavior: Box<dyn Behavior>,
    weight: Weight,
    #[serde(skip)]
    idle: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f32", into = "f32")]
struct Weight(f32);

impl TryFrom<f32> for Weight {
    type Error = Error;

    fn try_from(weight: f32) -> Result<Self> {
        in_range("weight", weight, 0.0..=1.0e6).map(Self)
    }
}

impl From<Weight> for f32 {
    fn from(weight: Weight) -> Self {
        weight.0
    }
}

parts_of!(Blend, |part| part.behavior);

impl Blend {
    /// A blend of nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// With one more part. A weight is from 0, which switches the part off, to a million.
    pub fn with(mut self, part: impl Into<Box<dyn Behavior>>, weight: f32) -> Result<Self> {
        self.parts.push(Part { behavior: part.into(), weight: weight.try_into()?, idle: false });
        Ok(self)
    }

    /// The weight of the part with this index, if there is one.
    pub fn weight(&self, index: usize) -> Option<f32> {
        self.parts.get(index).map(|part| part.weight.0)
    }

    /// Changes the weight of the part with this index, at any tick.
    pub fn set_weight(&mut self, index: usize, weight: f32) -> Result<()> {
        let part =
            self.parts.get_mut(index).ok_or_else(|| Error::invalid("index", format!("there is no part {index}")))?;
        part.weight = weight.try_into()?;
        Ok(())
    }
}

impl Behavior for Blend {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        let mut mixer = Mixer::default();
        for Part { behavior, weight: Weight(weight), idle } in &mut self.parts {
            let was_idle = std::mem::replace(idle, *weight == 0.0);
            if !*idle {
                mixer.add(ask(&mut **behavior, context, was_idle), |urgency| *weight * urgency.min(1.0), context);
            }
        }
        mixer.finish(context)
    }

    fn repeats(&self, current: &dyn Behavior) -> bool {
        current.downcast_ref::<Self>().is_some_and(|current| {
            self.has_the_parts_of(current) && self.parts.iter().zip(&current.parts).all(|(a, b)| a.weight == b.weight)
        })
    }

    fn shift_origin(&mut self, by: &mut crate::world::OriginShift) {
        self.parts_mut().for_each(|part| part.shift_origin(by));
    }

    fn amends(&self, current: &mut dyn Behavior) -> bool {
        current.downcast_mut::<Self>().is_some_and(|current| {
            self.parts.iter().zip(&current.parts).all(|(a, b)| a.weight == b.weight)
                && self.amends_the_parts_of(current)
        })
    }
}
