use super::Behavior;
use crate::context::{Context, Proposal, Status};

/// Stays where it is, with the brakes on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Park;

impl Behavior for Park {
    fn propose(&mut self, _: &mut Context) -> Proposal {
        Proposal::Stop(Status::Parked)
    }

    fn repeats(&self, current: &dyn Behavior) -> bool {
        current.downcast_ref::<Self>().is_some()
    }
}
