//! City traffic: lanes, junctions and lights, and drivers who keep their rules.
//!
//! Draw a [`RoadNetwork`] with a [`StreetPlan`] or [load](RoadNetwork::load) one, [give it](crate::Drivers::set_roads)
//! to the drivers, and order them to [`Travel`] or [`Roam`]. [`Ambient`] keeps a town full round its players.
//! The manual is `docs/roads.md`.

pub use crate::behavior::{Roam, Travel};
pub use crate::driver::{Ambient, AmbientPlan, Lamps};
pub use crate::network::{
    JunctionControl, Lane, LaneId, LanePlace, Light, Marking, MarkingKind, Program, RoadMesh, RoadNetwork, Sign,
    SignalHead, SignalId, Street, StreetPlan,
};
pub use crate::roadcraft::Character;
