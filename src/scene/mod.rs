//! What a driver can sense: the solids and ground of a [`Scene`].

mod body;
mod ground;
mod groups;
mod observer;
mod ray;
mod renaming;
mod solids;
mod survey;

pub use body::{Body, BodyId};
pub(crate) use ground::{DROP_STEPS, Footing, Ground, Prober, spanning_slots};
pub use groups::Groups;
pub use observer::Observer;
pub(crate) use observer::Push;
pub use ray::{Ray, RayHit};
pub(crate) use renaming::Renaming;
pub use solids::Solids;
pub(crate) use survey::Survey;

/// The world as drivers sense it, apart from the cars that have drivers. `Fleet` brings one for Rapier; implement
/// it for a physics engine of your own. `()` is an empty, level plain.
pub trait Scene: Sync {
    /// Reports everything at rest that reaches into [`Solids::region`]. Reporting more does no harm, unless
    /// it is something that the [`observer`](Solids::observer) cannot hit.
    fn solids(&self, solids: &mut Solids);

    /// The first thing that a ray meets. Drivers feel for slopes and drops with it. Without it they take the ground
    /// to be level and endless.
    fn ray(&self, ray: &Ray) -> Option<RayHit> {
        let _ = ray;
        None
    }

    /// Reports everything that is moving. It is asked once a tick. A body with room in or under it, such as a
    /// gantry, is reported as several boxes with one id.
    fn moving_bodies(&self, report: &mut dyn FnMut(Body)) {
        let _ = report;
    }

    /// One body, moving or not, that a behaviour has as its target; `None` once it is gone.
    fn body(&self, id: BodyId) -> Option<Body> {
        let mut found = None;
        self.moving_bodies(&mut |body| found = found.or((body.id() == id).then_some(body)));
        found
    }
}

impl Scene for () {
    fn solids(&self, _: &mut Solids) {}
}
