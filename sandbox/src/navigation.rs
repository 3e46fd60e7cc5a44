//! `go_to` orders, and the navmeshes that they are planned on.

use serde::Deserialize;
use wheelman::navmesh::{BakeSettings, NavArea};
use wheelman::rapier::Fleet;
use wheelman::rapier::rapier3d::prelude::PhysicsWorld;
use wheelman::{GoTo, Point, Target};

use crate::drive::Drive;
use crate::error::{Checked, Place, within};
use crate::scenario::{Area, Coordinates, Scenario};

const MAX_MESHES: usize = 32;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a `target`")]
pub(crate) struct WrittenGoal {
    target: Coordinates<3>,
    heading: Option<f32>,
    tolerance: Option<f32>,
    heading_tolerance: Option<f32>,
    #[serde(default)]
    or_nearest: bool,
}

impl WrittenGoal {
    pub fn resolve(self) -> Checked<GoTo> {
        let mut orders = GoTo::new(self.target.0);
        if let Some(degrees) = self.heading {
            orders = orders.with_heading(within("heading", degrees, -36_000.0..=36_000.0)?.to_radians());
        }
        if let Some(metres) = self.tolerance {
            orders = orders.with_tolerance(metres).map_err(|cause| cause.to_string())?;
        }
        if let Some(degrees) = self.heading_tolerance {
            let radians = within("heading_tolerance", degrees, 0.1..=180.0)?.to_radians();
            orders = orders.with_heading_tolerance(radians).at("heading_tolerance")?;
        }
        Ok(if self.or_nearest { orders.or_nearest() } else { orders })
    }
}

pub(crate) fn goal_of(drive: &Drive) -> Option<Point> {
    let Drive::GoTo(orders) = drive else { return None };
    if let Target::Point(point) = orders.target() { Some(point) } else { None }
}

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
            fleet.bake_navmesh_with_areas(world, settings, areas.iter().cloned()).at("navmesh")?;
            baked.push(settings);
        }
    }
    Ok(())
}
