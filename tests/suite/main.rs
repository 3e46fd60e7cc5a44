//! Tests of the public API, in one binary so that Rapier is linked once.

#[cfg(all(feature = "rapier", feature = "navmesh", feature = "racing"))]
mod api;
mod curves;
mod fixtures;
#[cfg(all(feature = "gltf", feature = "rapier", feature = "racing"))]
mod gltf;
#[cfg(feature = "navmesh")]
mod navmesh;
mod path_files;
#[cfg(all(feature = "rapier", feature = "navmesh"))]
mod rapier_baking;
#[cfg(feature = "gpx")]
mod recordings;
mod road_meshes;

#[cfg(feature = "rapier")]
mod avoidance;
#[cfg(feature = "rapier")]
mod bad_input;
#[cfg(feature = "rapier")]
mod behaviors;
#[cfg(feature = "rapier")]
mod calibration;
#[cfg(all(feature = "rapier", feature = "navmesh"))]
mod chase;
#[cfg(feature = "rapier")]
mod debug_draw;
#[cfg(all(feature = "rapier", feature = "navmesh"))]
mod fleets;
#[cfg(feature = "rapier")]
mod following;
#[cfg(all(feature = "rapier", feature = "navmesh"))]
mod go_to;
#[cfg(all(feature = "rapier", feature = "navmesh", feature = "racing"))]
mod ground;
#[cfg(feature = "rapier")]
mod handling;
#[cfg(all(feature = "rapier", feature = "racing"))]
mod racing;
#[cfg(feature = "rapier")]
mod recovery;
#[cfg(feature = "rapier")]
mod rig;
#[cfg(all(feature = "rapier", feature = "navmesh", feature = "roads"))]
mod roads;
#[cfg(all(feature = "rapier", feature = "navmesh"))]
mod rollback;
#[cfg(feature = "rapier")]
mod saving;
#[cfg(all(feature = "rapier", feature = "navmesh"))]
mod sirens;
#[cfg(all(feature = "rapier", feature = "navmesh"))]
mod tanks;
#[cfg(all(feature = "rapier", feature = "navmesh"))]
mod traffic;
#[cfg(all(feature = "rapier", feature = "navmesh"))]
mod trailers;
#[cfg(feature = "rapier")]
mod vehicles;
#[cfg(all(feature = "rapier", feature = "navmesh", feature = "racing"))]
mod worlds;
