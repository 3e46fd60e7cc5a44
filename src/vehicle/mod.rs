//! What a vehicle can do, where it is, the inputs that it takes, and how it answers them.

pub(crate) mod by_speed;
mod controls;
mod experience;
mod feel;
mod handling;
mod hunting;
mod learning;
mod model;
mod nerve;
mod slides;
mod slippery;
mod spec;
mod state;
mod surface;
mod trailer;
mod train;

pub use controls::Controls;
pub(crate) use experience::{Experience, Setting};
pub(crate) use feel::{Feel, Lagged};
pub use handling::{Handling, Quantity};
pub(crate) use hunting::Hunting;
pub(crate) use learning::{Circumstances, Learner};
pub(crate) use model::{Capability, Model};
pub(crate) use slides::{Adhesion, SlideSense};
pub(crate) use slippery::{Patch, Slippery, Whereabouts};
pub use spec::VehicleSpec;
pub(crate) use spec::{EARTH_GRAVITY, GRAVITY_SCALES};
pub(crate) use state::Motion;
pub use state::VehicleState;
pub(crate) use surface::{SURFACE_GRIPS, Surfaces};
pub use surface::{Surface, SurfaceId};
pub use trailer::{Trailer, TrailerSpec};
pub(crate) use train::{Burden, Folds, MOST_TRAILERS, Train, sharpest};

/// The strength of a world's gravity in m/s², unless no world in metres could have it.
pub(crate) fn checked_gravity(gravity: f32) -> crate::Result<f32> {
    const STRONGEST: f32 = 500.0;
    if gravity > STRONGEST {
        let cause = format!("is {gravity}, which is no world in metres: if it is in centimetres, scale it by 0.01");
        return Err(crate::Error::invalid("gravity", cause));
    }
    crate::error::in_range("gravity", gravity, 1.0e-3..=STRONGEST)
}
