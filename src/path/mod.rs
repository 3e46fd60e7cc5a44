//! Waypoints as users give them, and the lines that cars drive through them.

pub(crate) mod chains;
mod cusps;
mod direction;
mod draft;
mod file;
mod line;
pub(crate) mod profile;
mod road;
mod rounding;
mod route;
mod sketch;
mod smoothing;
mod tour;
mod waypoints;

pub use file::GeoOrigin;
pub(crate) use line::{Line, Place, Station};
pub(crate) use profile::{Basis, Limits};
pub(crate) use route::{Order, Route, RouteKey, Section, Stage, Suitability};
pub(crate) use tour::Tour;
pub use waypoints::{Path, PathShape, Waypoint};
