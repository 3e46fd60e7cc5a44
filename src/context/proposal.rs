use super::{Slowing, Status};
use crate::control::Intent;

/// What a behaviour answers each tick.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Proposal {
    /// Drive like this.
    Drive(Intent),
    /// Go slower, wherever the behaviours that it is combined with want to go. Alone it is no opinion.
    Slow(Slowing),
    /// Brake, and report this status.
    Stop(Status),
    /// Nothing to say just now. A driver whose behaviour has no opinion brakes and waits.
    NoOpinion,
}

impl From<Intent> for Proposal {
    fn from(intent: Intent) -> Self {
        Self::Drive(intent)
    }
}
