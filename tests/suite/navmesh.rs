//! navmesh
