//! Gives landmass one of wheelman's meshes.

use std::collections::HashMap;
use std::sync::Arc;

use landmass::{Archipelago, ArchipelagoOptions, FromAgentRadius, Island, NavigationMesh, Transform, Vec3, XYZ};
use wheelman::navmesh::NavMesh;
use wheelman::{Point, Vector, VehicleSpec};

use crate::Result;

/// landmass is given whole cells, since it takes a straight corner with a rounding error for a concave one.
pub fn cell() -> f32 {
    wheelman::navmesh::BakeSettings::from(VehicleSpec::sedan()).cell_size()
}

pub fn z_up(point: Point) -> Vec3 {
    Vec3::new(point.x, -point.z, point.y) / cell()
}

pub fn y_up(vector: Vec3) -> Vector {
    Vector::new(vector.x, vector.z, -vector.y) * cell()
}

/// The mesh as one island, since landmass links many small ones slowly.
pub fn archipelago(mesh: &NavMesh, agent_radius: f32) -> Result<Archipelago<XYZ>> {
    let (mut vertices, mut known) = (Vec::new(), HashMap::new());
    let mut index = |&point: &Point| {
        *known.entry(z_up(point).round().as_ivec3()).or_insert_with(|| {
            vertices.push(z_up(point).round());
            vertices.len() - 1
        })
    };
    let streets = mesh.polygons().filter(|polygon| polygon.outline()[0].y < 1.0);
    let polygons: Vec<Vec<_>> = streets.map(|polygon| polygon.outline().iter().map(&mut index).collect()).collect();
    let mesh = NavigationMesh { vertices, polygon_type_indices: vec![0; polygons.len()], polygons, height_mesh: None };
    let mut archipelago = Archipelago::new(ArchipelagoOptions::from_agent_radius(agent_radius));
    archipelago.add_island(Island::new(Transform::default(), Arc::new(mesh.validate()?)));
    archipelago.update(0.0);
    Ok(archipelago)
}
