//! Navigation meshes: where a vehicle can go, and the cheapest way there.
//!
//! Put geometry in a [`Level`], bake a [`NavMesh`] from it for each size of vehicle, and ask for routes. None of
//! this needs Rapier.
//!
//! ```
//! use wheelman::navmesh::{Level, NavMesh};
//! use wheelman::{Bounds, VehicleSpec};
//!
//! let mut level = Level::new();
//! level.add_box(Bounds::new([-50.0, -1.0, -50.0], [50.0, 0.0, 50.0]))?;
//! level.add_box(Bounds::new([-5.0, 0.0, -20.0], [5.0, 3.0, 20.0]))?;
//! let mesh = NavMesh::bake(&level, &VehicleSpec::sedan())?;
//! assert!(mesh.route([-30.0, 0.0, 0.0], [30.0, 0.0, 0.0])?.length() > 70.0);
//! # Ok::<(), wheelman::Error>(())
//! ```

// For planners, all in the plan frame. Work is spent from a `&mut u32`, in units of about 0.1 µs; a step that has
// begun is finished, so the last one may overdraw.
//
// - `CorridorSearch::new(start, goal).avoiding(obstructions).or_nearest(bool)`, then `advance(&mesh, &mut work)`
//   until it is `Poll::Ready` with a `Corridor` or a `NoRoute`. It works on a snapshot, so re-bakes cannot upset it.
//   While `!mesh.is_current()`, a `NoRoute` may be about to stop being true.
// - `Obstruction::rect` and `disc` block one search; `.with_toll(extra)` only makes them costly. Give true sizes.
// - `GoalField::new(goal)`, kept for each mesh and goal, shares one search among a wave: `corridor(&mesh, start, work)`.
// - `Spread::new` gives every way that leads from a moving car, as a tree.
// - `mesh.ground(near, reach)` gives height and cost, and `edges_near(from, &area, &mut edges)` the boundary on one level.
// - `mesh.revision()`, `changed_since(revision, &area)`, `opened_since(revision)` and `corridor.is_stale(&mesh)` tell
//   when to plan again.
//
// The mesh keeps half the vehicle's width from walls and drops, give or take a cell (a quarter of the width). That
// does not mean that the vehicle fits as it turns: planners check its footprint against the true obstacles.

mod area;
mod bake;
mod changes;
mod convex;
mod cutting_off;
mod file;
mod grid;
mod ground;
pub(crate) mod hash;
pub(crate) mod level;
mod link;
mod mesh;
mod queries;
mod search;
mod settings;
mod shape;
mod shift;
#[cfg(test)]
mod tests;
mod tiles;
mod update;

pub use area::NavArea;
pub use level::{Level, PartId};
pub(crate) use link::Leap;
pub use link::NavLink;
pub use mesh::NavMesh;
pub use queries::{EdgeHit, Polygon, Route};
pub use search::NoRoute;
pub(crate) use search::{Corridor, CorridorSearch, GoalField, Obstruction, Reached, Spread};
pub use settings::BakeSettings;
pub use update::TileFailure;

/// Takes `amount` from a budget of work, or all that is left of it.
#[inline]
pub(crate) fn spend(work: &mut u32, amount: u32) {
    *work = work.saturating_sub(amount);
}
