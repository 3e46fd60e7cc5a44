//! The navmeshes that `go_to` orders are planned on.

use wheelman::navmesh::{BakeSettings, NavArea};
use wheelman::rapier::Fleet;
use wheelman::rapier::rapier3d::prelude::PhysicsWorld;

use crate::drive::Drive;
use crate::error::{Checked, Place, within};
use crate::scenario::{Area, Scenario};

const MAX_MESHES: usize = 32;

/// Does what a game would do while loading a level: bakes a navmesh for each size of car that has a goal.
pub(crate) fn prepare(scenario: &Scenario, world: &PhysicsWorld, fleet: &mut Fleet) -> Checked<()> {
    let area = |(index, area): (usize, &Area)| {
        NavArea::new(area.outline.iter().map(|&[x, z]| [x, 0.0, z]), area.cost).at(format_args!("areas[{index}]"))
    };
    let areas = scenario.areas.iter().enumerate().map(area).collect::<Checked<Vec<_>>>()?;
    let mut baked = Vec::new();
    for entrant in scenario.cars.iter().filter(|car| car.drive.as_ref().is_some_and(Drive::navigates)) {
        let settings = BakeSettings::from(&entrant.spec);
        if !baked.contains(&settings) {
            within("the number of sizes of car with `go_to`", baked.len() + 1, 0..=MAX_MESHES)?;
            let id = fleet.bake_navmesh_with_areas(world, settings, areas.iter().cloned()).at("navmesh")?;
            fleet.navmesh_mut(id).and_then(|mesh| mesh.set_links(scenario.links.iter().copied())).at("navmesh")?;
            baked.push(settings);
        }
    }
    Ok(())
}
