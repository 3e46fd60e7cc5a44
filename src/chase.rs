//! Police work beyond [`Pursue`](crate::Pursue): single moves, squads, and sight.
//!
//! ```
//! use wheelman::chase::{Sight, Squad, Tactic};
//! use wheelman::{DriverId, Drivers, Priority, Wander};
//!
//! fn raise_the_alarm(drivers: &mut Drivers, police: &[DriverId], thief: DriverId) -> wheelman::Result<()> {
//!     let orders = Priority::new().with(Sight::new(thief, Squad::new(thief))).with(Wander::new());
//!     for &unit in police {
//!         drivers.driver_mut(unit)?.set_behavior(orders.clone());
//!     }
//!     Ok(())
//! }
//!
//! fn take_out(drivers: &mut Drivers, unit: DriverId, thief: DriverId) -> wheelman::Result<()> {
//!     drivers.driver_mut(unit)?.set_behavior(Tactic::pit(thief).with_time_limit(20.0)?);
//!     Ok(())
//! }
//! ```

pub use crate::behavior::{Sight, SightSettings, Squad, SquadSettings, Tactic, TacticSettings};
pub use crate::context::{ChaseEvent, SquadRole, TacticFailure, TacticKind};
