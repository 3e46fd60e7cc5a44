//! What games' worlds have beyond solid ground: collision groups, and an origin that moves.

pub use crate::geometry::{OriginShift, Shift};
pub use crate::scene::{Groups, Observer};
