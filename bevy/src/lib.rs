//! AI drivers for [bevy_rapier3d]'s ray-cast vehicles.
//!
//! Add [`WheelmanPlugin`], and put an [`AiDriver`] on an entity that has a `RayCastVehicleController`: it drives.
//! The driving itself is [wheelman]'s, which is re-exported.

mod assets;
mod car;
mod classes;
mod driver;
mod fleet;
#[cfg(feature = "gizmos")]
mod gizmos;
mod navigation;
mod orders;
mod physics;
mod plugin;
mod seat;
mod tick;
mod wheels;

pub use assets::{CurveAsset, PathAsset, PathSettings};
pub use car::{CarSpec, car};
pub use classes::ObstacleClass;
pub use driver::{AiDriver, DriverEvent};
pub use fleet::DriverFleet;
#[cfg(feature = "gizmos")]
pub use gizmos::{DriverGizmos, DriverGizmosPlugin};
pub use navigation::Navigation;
pub use orders::{Lookup, Orders};
pub use plugin::{WheelmanPlugin, WheelmanSystems};
pub use wheelman;

#[cfg(doctest)]
#[doc = include_str!("../../docs/bevy.md")]
struct Manual;
