//! AI drivers for [bevy_rapier3d]'s ray-cast vehicles, and for cars that your game moves itself.
//!
//! Add [`WheelmanPlugin`], and put an [`AiDriver`] on an entity that has a `RayCastVehicleController`: it drives.
//! The driving itself is [wheelman]'s, which is re-exported.

mod assets;
mod car;
mod classes;
mod custom;
mod driver;
mod fleet;
#[cfg(feature = "gizmos")]
mod gizmos;
mod navigation;
mod orders;
mod physics;
mod plugin;
mod queries;
#[cfg(feature = "roads")]
mod roads;
mod seat;
mod tick;
mod viewers;
mod wheels;

pub use assets::{CurveAsset, PathAsset, PathSettings};
pub use car::{CarSpec, car};
pub use classes::ObstacleClass;
pub use custom::CustomVehicle;
pub use driver::{AiDriver, DriverEvent};
pub use fleet::DriverFleet;
#[cfg(feature = "gizmos")]
pub use gizmos::{DriverGizmos, DriverGizmosPlugin};
pub use navigation::Navigation;
pub use orders::{Lookup, Orders};
pub use plugin::{WheelmanPlugin, WheelmanSystems};
pub use queries::DriverQueries;
#[cfg(feature = "roads")]
pub use roads::{RoadsAsset, RoadsHandle};
pub use viewers::DriverViewer;
pub use wheelman;

#[cfg(all(doctest, feature = "roads"))]
#[doc = include_str!("../../docs/bevy.md")]
struct Manual;
