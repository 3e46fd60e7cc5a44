//! What a game may count on of the public surface.

use std::fmt::Debug;

use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, Vector};
use wheelman::rapier::{self, Car};
use wheelman::*;

use crate::rig::{Rig, at};

/// Compiles only if these can be shared between threads, cloned and printed.
const _: () = {
    const fn is_shareable<T: Send + Sync + Debug>() {}
    const fn is_plain<T: Send + Sync + Debug + Clone>() {}
    macro_rules! plain {
        ($($kind:ty),+ $(,)?) => { $(is_plain::<$kind>();)+ };
    }
    plain!(Drivers, Driver, DriverId, Event, Readout, Status, Progress, Tick, Box<dyn Behavior>, Proposal, Intent);
    plain!(Target, Sighting, Slowing, Region, Path, Waypoint, Curve, Tuning, Avoidance, Controls, VehicleSpec);
    plain!(VehicleState, Bounds, Body, RayHit, Solids, ContextMap, DirectionInterest, LineTraceDanger);
    plain!(GaussianSmoothing, debug::Layers, debug::Line, NavMeshId, navmesh::NavMesh, navmesh::Level);
    plain!(navmesh::NavArea, navmesh::BakeSettings, navmesh::Route, navmesh::NoRoute, navmesh::TileFailure);
    plain!(racing::RacingLine, racing::Standings, Racer, rapier::Fleet, rapier::Car, rapier::Vehicle);
    plain!(rapier::Attachment, rapier::Classifier, rapier::Calibration, rapier::LevelWatcher, rapier::WorldView);
    #[cfg(feature = "roads")]
    plain!(roads::RoadNetwork, roads::StreetPlan, roads::Travel, roads::Roam, roads::Ambient, roads::Program);
    const fn is_unwind_safe<T: std::panic::UnwindSafe + std::panic::RefUnwindSafe + Unpin>() {}
    is_unwind_safe::<(Evade, Pursue, FollowLeader)>();
    is_shareable::<Error>();
    is_shareable::<rapier::WorldMut>();
};

#[test]
fn a_chassis_leads_to_its_driver() {
    let mut rig = Rig::new();
    let ids =
        [0.0, 10.0, 20.0].map(|x| rig.fleet.add(Car::sedan().at(at(x, 0.0)).spawn(&mut rig.world).unwrap(), Park));
    let bodies = ids.map(|id| rig.fleet.chassis(id).unwrap());
    rig.fleet.despawn(ids[1], &mut rig.world).unwrap();
    assert_eq!(bodies.map(|body| rig.fleet.driver_of(body)), [Some(ids[0]), None, Some(ids[2])]);
    assert!(format!("{:?}", rig.fleet.driver(ids[0]).unwrap().behavior()).ends_with("Park"));
}

#[test]
fn a_paused_game_brings_its_meshes_up_to_date() -> Result<()> {
    let mut rig = Rig::bare();
    rig.fix(ColliderBuilder::cuboid(40.0, 1.0, 15.0).translation(Vector::NEG_Y));
    // More colliders than one tick's patrol looks at.
    for _ in 0..1000 {
        rig.world.colliders.insert(ColliderBuilder::ball(0.1).sensor(true));
    }
    let gate = rig.world.colliders.insert(ColliderBuilder::cuboid(1.0, 2.0, 20.0));
    let mesh = rig.fleet.bake_navmesh(&rig.world, VehicleSpec::sedan())?;
    assert!(rig.fleet.navmesh(mesh)?.route(at(-30.0, 0.0), at(30.0, 0.0)).is_err());

    rig.world.colliders[gate].set_translation(Vector::Z * 25.0);
    let later = rig.fleet.bake_navmesh(&rig.world, VehicleSpec::sedan())?;
    rig.fleet.navmesh(later)?.route(at(-30.0, 0.0), at(30.0, 0.0))?;
    rig.fleet.update_navmeshes(&rig.world);
    rig.fleet.navmesh(mesh)?.route(at(-30.0, 0.0), at(30.0, 0.0))?;

    rig.world.colliders.insert(ColliderBuilder::cuboid(1.0, 2.0, 20.0));
    rig.fleet.update_navmeshes(&rig.world);
    assert!(rig.fleet.navmesh(mesh)?.route(at(-30.0, 0.0), at(30.0, 0.0)).is_err());
    Ok(())
}
