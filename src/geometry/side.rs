use serde::{Deserialize, Serialize};

/// A side of the road.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// The driver's left.
    Left,
    /// The driver's right.
    #[default]
    Right,
}

impl Side {
    #[cfg(feature = "roads")]
    pub(crate) fn other(self) -> Self {
        if self == Self::Left { Self::Right } else { Self::Left }
    }

    /// 1 for left, as offsets and angles run.
    pub(crate) fn sign(self) -> f32 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }
}
