//! What games' worlds have beyond solid ground: collision groups, and an origin that moves or lies on a map.

pub use crate::geometry::{OriginShift, Shift};
pub use crate::path::GeoOrigin;
pub use crate::scene::{Groups, Observer};
