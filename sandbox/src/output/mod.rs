//! What a run leaves behind.

mod file;
mod summary;
mod trace;

pub use file::OutputFile;
pub use summary::Summary;
pub use trace::Trace;
