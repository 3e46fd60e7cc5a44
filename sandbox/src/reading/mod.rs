//! The values in a scenario file, and the other files that it names.

mod files;
mod mesh;
mod values;

pub use files::load_curve;
pub(crate) use files::{Files, in_a_model, part_of, read_text};
pub(crate) use mesh::{Mesh, Placing};
pub(crate) use values::{Coordinates, MAX_DEGREES, MAX_SPEED, NameOr, WORLD_LIMIT};
