//! A getaway from four police cars, through a town with lights and traffic.

use serde_json::Value;
use wheelman::chase::{ChaseEvent, Squad};
use wheelman::rapier::Car;
use wheelman::roads::{Ambient, Character, JunctionControl, Light, Roam, Street, StreetPlan};
use wheelman::{Bounds, DriverId, Evade, EventKind, Park, Point, Result, Side, VehicleSpec};

use crate::stage::{PLAYER, Rules, Stage, stroke};

const BLOCKS: u8 = 4;
/// In metres: from one street to the next, from a street's middle to the houses, and how far the camera sees.
const PITCH: f32 = 90.0;
const SETBACK: f32 = 12.0;
const SIGHT: f32 = 110.0;
/// In m/s.
const POLICE_SPEED: f32 = 20.0;
const GETAWAY_SPEED: f32 = 23.0;
/// In seconds.
const TRAFFIC_INTERVAL: f64 = 0.25;
const POLICE: u32 = 0xf4f4f5;
const TRAFFIC: [u32; 4] = [0x7f9cc0, 0xb58f7a, 0x8fb59a, 0xa89bc4];

pub struct Chase {
    thief: DriverId,
    ambient: Ambient,
    next_plan: f64,
    spawned: u64,
    caught_at: Option<f64>,
}

fn crossing(x: u8, z: u8) -> Point {
    Point::new(PITCH * f32::from(x), 0.0, PITCH * f32::from(z))
}

fn build_town(stage: &mut Stage) -> Result<()> {
    let (middle, far) = (0.5 * PITCH * f32::from(BLOCKS), PITCH * f32::from(BLOCKS) + SETBACK);
    stage.add_ground([middle; 2], [middle + SETBACK + 2.0; 2]);
    for edge in [-SETBACK - 2.0, far] {
        stage.add_block(Bounds::new([edge, 0.0, -SETBACK - 2.0], [edge + 2.0, 3.0, far + 2.0]));
        stage.add_block(Bounds::new([-SETBACK, 0.0, edge], [far, 3.0, edge + 2.0]));
    }
    let ring = [(1, 0), (BLOCKS, 0), (BLOCKS, BLOCKS), (0, BLOCKS), (0, 0), (1, 0)].map(|(x, z)| crossing(x, z));
    let mut plan = StreetPlan::new(Side::Right).with_street(Street::new(ring)?);
    for line in 1..BLOCKS {
        plan = plan.with_street(Street::new([crossing(line, 0), crossing(line, BLOCKS)])?.with_lanes(2, 2)?);
        plan = plan.with_street(Street::new([crossing(0, line), crossing(BLOCKS, line)])?);
        plan = plan.with_control(crossing(line, 2), JunctionControl::Lights);
    }
    for at in (0..BLOCKS).flat_map(|x| (0..BLOCKS).map(move |z| crossing(x, z))) {
        stage.add_block(Bounds::new(
            [at.x + SETBACK, 0.0, at.z + SETBACK],
            [at.x + PITCH - SETBACK, 8.0, at.z + PITCH - SETBACK],
        ));
    }
    stage.fleet.set_roads(plan.build()?);
    stage.fleet.bake_navmesh(&stage.world, VehicleSpec::sedan()).map(drop)
}

impl Chase {
    pub fn new(stage: &mut Stage) -> Result<Self> {
        build_town(stage)?;
        let in_lane = |x: f32, z: u8| Car::sedan().at([x, 0.0, crossing(0, z).z + 1.75]);
        let thief = stage.add_car(&in_lane(125.0, 2), Park, PLAYER)?;
        let mut escape: Option<Evade> = None;
        for car in [in_lane(50.0, 2), in_lane(30.0, 2), in_lane(30.0, 1), in_lane(30.0, 3)] {
            let unit = stage.add_car(&car, Squad::new(thief), POLICE)?;
            let driver = stage.fleet.driver_mut(unit)?;
            driver.tuning_mut().set_max_speed(POLICE_SPEED)?;
            driver.set_siren(true);
            escape = Some(escape.map_or_else(|| Evade::new(unit), |escape| escape.and_from(unit)));
        }
        if let Some(escape) = escape {
            stage.fleet.driver_mut(thief)?.set_behavior(escape.with_speed(GETAWAY_SPEED)?.with_trigger(1000.0)?);
        }
        (stage.player, stage.camera.1) = (Some(thief), 1.7 * SIGHT);
        let ambient = Ambient::default().with_radius(220.0)?.with_nearest(30.0)?.with_density(9.0)?;
        Ok(Self { thief, ambient, next_plan: 0.0, spawned: 0, caught_at: None })
    }
}

impl Rules for Chase {
    fn update(&mut self, stage: &mut Stage) -> Result<()> {
        let time = stage.fleet.time();
        if stage.fleet.events().iter().any(|event| event.kind() == EventKind::Chase(ChaseEvent::BoxedIn)) {
            self.caught_at.get_or_insert(time);
        }
        if time < self.next_plan {
            return Ok(());
        }
        self.next_plan += TRAFFIC_INTERVAL;
        let at = stage.fleet.driver(self.thief)?.state().position();
        // The streets fill in the first second, seen or not.
        let plan = self.ambient.plan(&stage.fleet, &[at], |place| time > 1.0 && (place - at).norm() < SIGHT);
        plan.removals.into_iter().try_for_each(|car| stage.fleet.despawn(car, &mut stage.world))?;
        for place in plan.spawns {
            self.spawned += 1;
            let (car, colour) =
                (Car::sedan().at(place.position).heading(place.heading), self.spawned as usize % TRAFFIC.len());
            stage.add_car(&car, Roam::new().with_character(Character::varied(self.spawned)), TRAFFIC[colour])?;
        }
        Ok(())
    }

    fn paint(&self, stage: &Stage) -> Vec<Value> {
        let Some(roads) = stage.fleet.roads() else { return Vec::new() };
        let lanes = roads.lanes().map(|lane| stroke(lane.points(), lane.width() + 0.2, "#4a4f57"));
        lanes.chain(roads.markings().into_iter().map(|line| stroke(line.points, line.width, "#ffffff90"))).collect()
    }

    fn marks(&self, Stage { fleet, .. }: &Stage) -> Vec<Value> {
        let lights = fleet.roads().into_iter().flat_map(|roads| roads.signal_heads(fleet.time()));
        let colour = |light| match light {
            Light::Red => "#ff4040",
            Light::Amber => "#ffb000",
            _ => "#30e070",
        };
        lights
            .filter(|head| head.arrow.is_none())
            .map(|head| stroke([head.line.position], 1.2, colour(head.light)))
            .collect()
    }

    fn news(&self, stage: &Stage) -> String {
        match self.caught_at {
            Some(time) => format!("Boxed in after {time:.0} s"),
            None => format!("Keep moving: {:.0} s on the run", stage.fleet.time()),
        }
    }
}
