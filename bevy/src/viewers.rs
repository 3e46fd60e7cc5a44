//! Who is watching, so that the cars which nobody sees can do without physics.

use bevy::prelude::*;
use wheelman::rapier::Viewer;

use crate::DriverFleet;

/// Put it on a camera, or on a tower that must see cars. While there is any, cars that are out of range of all of them
/// are [far](wheelman::rapier::Fleet::set_viewers): they are moved without physics, twice a second.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform)]
pub struct DriverViewer {
    range: f32,
}

impl DriverViewer {
    /// One that sees for `range` metres.
    pub fn new(range: f32) -> wheelman::Result<Self> {
        Viewer::new(Vec3::ZERO, range).map(|_| Self { range })
    }

    /// How far it sees, in metres.
    pub fn range(&self) -> f32 {
        self.range
    }
}

pub(crate) fn tell_fleets(viewers: Query<(&DriverViewer, &GlobalTransform)>, mut fleets: Query<&mut DriverFleet>) {
    let all: wheelman::Result<Vec<_>> =
        viewers.iter().map(|(viewer, pose)| Viewer::new(pose.translation(), viewer.range)).collect();
    for mut fleet in &mut fleets {
        match &all {
            Ok(all) if !all.is_empty() => fleet.fleet.set_viewers(all.iter().copied()),
            // With a viewer that is nowhere, no car is known to be unseen.
            _ if fleet.viewers().is_some() => fleet.fleet.clear_viewers(),
            _ => {}
        }
    }
}
