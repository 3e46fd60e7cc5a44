//! What a driver can sense: the solids and ground of a [`Scene`], and a snapshot of the traffic.

mod body;
mod claim;
mod grid;
mod ground;
mod renaming;
mod solids;
mod survey;
mod traffic;
mod trajectory;

pub use body::{Body, BodyId};
pub(crate) use claim::{Claim, Ring};
pub(crate) use ground::{Footing, Ground, Prober};
pub(crate) use renaming::Renaming;
pub use solids::Solids;
pub(crate) use survey::Survey;
pub use traffic::DriverId;
pub(crate) use traffic::{Actor, Role, Traffic};
pub(crate) use trajectory::{Step, Trajectory};

use crate::geometry::{Point, Vector};

/// The world as drivers sense it, apart from the cars that have drivers. `Fleet` brings one for Rapier; implement
/// it for a physics engine of your own. `()` is an empty, level plain.
pub trait Scene: Sync {
    /// Reports everything at rest that reaches into [`Solids::region`]. Reporting more does no harm.
    fn solids(&self, solids: &mut Solids);

    /// The first thing that a ray from `from` meets within `reach` metres; `direction` has unit length.
    /// Drivers feel for slopes and drops with it. Without it they take the ground to be level and endless.
    fn ray(&self, from: Point, direction: Vector, reach: f32) -> Option<RayHit> {
        let _ = (from, direction, reach);
        None
    }

    /// Reports everything that is moving. It is asked once a tick.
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

/// What a ray met.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    distance: f32,
    normal: Vector,
    body: Option<BodyId>,
}

impl RayHit {
    /// A hit `distance` metres along the ray, on a surface with this unit normal.
    pub fn new(distance: f32, normal: impl Into<Vector>) -> Self {
        Self { distance, normal: normal.into(), body: None }
    }

    /// With the body that was hit.
    pub fn with_body(self, body: BodyId) -> Self {
        Self { body: Some(body), ..self }
    }

    /// In metres; 0 if the ray began inside something.
    pub fn distance(&self) -> f32 {
        self.distance
    }

    /// The surface's unit normal.
    pub fn normal(&self) -> Vector {
        self.normal
    }

    /// The body that was hit, if the scene says.
    pub fn body(&self) -> Option<BodyId> {
        self.body
    }
}
