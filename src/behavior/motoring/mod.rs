//! Orders to drive on the roads.

mod roam;
mod travel;

pub use roam::Roam;
pub use travel::Travel;
