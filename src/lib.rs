//! AI drivers for physics vehicles. They race, find their way, park and give chase with a player's inputs only.
//!
//! | to | start at |
//! |---|---|
//! | drive cars in a Rapier world | `rapier::Fleet`, with a `rapier::Car` or a `rapier::Attachment` to your own |
//! | drive with any other physics | [`Drivers`] and [`Scene`] |
//! | give orders | [`FollowPath`], [`GoTo`], [`Pursue`] and the other [`Behavior`]s |
//! | order police moves, squads and searches | [`chase`] |
//! | take levels, tracks and spawn points from Blender | `gltf`, with the feature of that name |
//! | fill a town with traffic | `roads`, with the feature of that name |
//! | change how a car handles | [`Tuning`], [`Curve`] and [`Avoidance`], on its [`Driver`] |
//! | learn what happened | [`Status`], [`Event`], [`Readout`] and [`debug`] |
//!
//! Units are metres, seconds, kilograms and radians. A car's position is the point on the ground under the centre of
//! its footprint. The README and the pages under `docs/` are the manual.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod error;
mod geometry;
mod settings;
mod storage;
#[cfg(any(feature = "sumo", feature = "opendrive", feature = "gpx"))]
mod xml;

mod avoid;
mod behavior;
mod context;
mod control;
mod curve;
mod driver;
mod navigate;
#[cfg(feature = "roads")]
mod network;
mod path;
mod plan;
mod pursuit;
#[cfg(feature = "racing")]
mod racecraft;
mod recover;
mod ride;
#[cfg(feature = "roads")]
mod roadcraft;
mod scene;
mod traffic;
mod vehicle;

#[cfg(all(doctest, feature = "rapier", feature = "navmesh", feature = "racing"))]
mod manual;

pub mod chase;
pub mod debug;
#[cfg(feature = "gltf")]
pub mod gltf;
pub mod handling;
#[cfg(feature = "navmesh")]
pub mod navmesh;
#[cfg(feature = "racing")]
pub mod racing;
#[cfg(feature = "rapier")]
pub mod rapier;
#[cfg(feature = "roads")]
pub mod roads;
pub mod world;

pub use nalgebra;

pub use avoid::{
    Avoidance, Candidate, ContextMap, ContextModule, DirectionInterest, GaussianSmoothing, LineTraceDanger,
};
pub use behavior::{
    Alignment, AlignmentSettings, AreaWander, AreaWanderSettings, Arrive, ArriveSettings, Balanced, Behavior, Blend,
    Cohesion, CohesionSettings, Containment, ContainmentSettings, Evade, EvadeSettings, Flee, FleeSettings, Flock,
    FlockSettings, FollowLeader, FollowLeaderSettings, FollowPath, GoTo, Move, MoveSettings, Park, Priority,
    PrioritySettings, Pursue, PursueSettings, Queuing, QueuingSettings, Registry, RelativeWander,
    RelativeWanderSettings, Seek, SeekSettings, Separation, SeparationSettings, Sequence, SequenceSettings,
    SimpleWander, SimpleWanderSettings, Slow, SlowSettings, Strength, StrengthSettings, WallApproach,
    WallApproachSettings, Wander, WanderSettings,
};
#[cfg(feature = "racing")]
pub use behavior::{Race, Racer};
#[cfg(feature = "navmesh")]
pub use context::NavMeshId;
pub use context::{Context, EventKind, Fault, Progress, Proposal, Sighting, Slowing, Status, Target, Unreachable};
pub use control::{Intent, PedalMode, SteeringMode, Tuning, classic_tangent, general_tangent};
pub use curve::{Curve, Interpolation, Key};
pub use driver::{Driver, Drivers, Event, Readout, SavedDriver, SavedGame, SpeedLimit, Tick};
pub use error::{Error, Result};
pub use geometry::{Bounds, Point, Region, Side, Up, Vector};
pub use path::{Path, PathShape, Waypoint};
pub use scene::{Body, BodyId, Ray, RayHit, Scene, Solids};
pub use traffic::DriverId;
pub use vehicle::{Controls, Trailer, TrailerSpec, VehicleSpec, VehicleState};
