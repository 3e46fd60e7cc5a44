mod actor;
mod claim;
mod grid;
mod trajectory;
pub use actor::DriverId;
pub(crate) use actor::{Actor, Role, Traffic};
pub(crate) use claim::{Claim, Ring};
pub(crate) use trajectory::{Step, Trajectory};
