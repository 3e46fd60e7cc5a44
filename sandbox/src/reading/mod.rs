//! The values in a scenario file, and the other files that it names.

mod files;
mod mesh;
mod values;

pub use files::load_curve;
pub(crate) use files::{Files, read_text};
pub(crate) use mesh::Mesh;
pub(crate) use values::{Coordinates, NameOr, WORLD_LIMIT};
