//! Karts, sedans and tanks make for a base, by any way that the player's towers leave them.

use serde_json::Value;
use wheelman::rapier::Car;
use wheelman::{Bounds, DriverId, GoTo, Point, Result, Status, Vector, VehicleSpec};

use crate::stage::{Rules, Stage, stroke};

const GATE: Point = Point::new(8.0, 0.0, 0.0);
const BASE: Point = Point::new(148.0, 0.0, 0.0);
/// Opposite corners `[x, z]`: the fence, and two walls across the field.
const WALLS: [[f32; 4]; 7] = [
    [-1.0, -41.0, 161.0, -40.0],
    [-1.0, 40.0, 161.0, 41.0],
    [-1.0, -40.0, 0.0, 40.0],
    [160.0, -40.0, 161.0, 40.0],
    [48.0, -24.0, 56.0, 24.0],
    [104.0, -40.0, 112.0, -8.0],
    [104.0, 8.0, 112.0, 40.0],
];
/// In metres. Towers stand on a grid of their own size.
const TOWER_SIDE: f32 = 8.0;
const TOWER_RANGE: f32 = 22.0;
const BASE_RADIUS: f32 = 8.0;
/// In seconds.
const SPAWN_INTERVAL: f64 = 1.8;
const RELOAD_TIME: f64 = 1.0;
const SHOT_TIME: f64 = 0.15;
const SLOWING_TIME: f32 = 0.7;
/// Enemies get one more point of health after this many have come.
const WAVE: u32 = 12;
const TOWER_COST: u32 = 5;
const LIVES: u32 = 20;

struct Tower {
    at: Point,
    /// When it last shot, and at what.
    shot: (f64, Point),
}

#[derive(Default)]
pub struct Defence {
    /// With their health.
    enemies: Vec<(DriverId, u32)>,
    towers: Vec<Tower>,
    spawned: u32,
    next_spawn: f64,
    gold: u32,
    got_through: u32,
    refusal: &'static str,
}

impl Defence {
    pub fn new(stage: &mut Stage) -> Result<Self> {
        stage.add_ground([80.0, 0.0], [81.0, 41.0]);
        stage.camera = (Point::new(80.0, 0.0, 0.0), 170.0);
        WALLS.into_iter().for_each(|[x0, z0, x1, z1]| stage.add_block(Bounds::new([x0, 0.0, z0], [x1, 3.0, z1])));
        for spec in [VehicleSpec::sedan(), VehicleSpec::tank()] {
            stage.fleet.bake_navmesh(&stage.world, spec)?;
        }
        Ok(Self { gold: 3 * TOWER_COST, ..Self::default() })
    }

    fn spawn(&mut self, stage: &mut Stage) -> Result<()> {
        let (car, speed, health, colour) = match self.spawned % 6 {
            5 => (Car::tank(), 7.0, 8, 0x8a9a5b),
            1 | 3 => (Car::kart(), 13.0, 2, 0xff8a3d),
            _ => (Car::sedan(), 10.0, 4, 0xe5484d),
        };
        let car = car.at(GATE + Vector::z() * (6.0 * (self.spawned % 3) as f32 - 6.0));
        if stage.fleet.time() >= self.next_spawn && self.got_through < LIVES && stage.fleet.is_clear(&car, &stage.world)
        {
            let id = stage.add_car(&car, GoTo::new(BASE).with_tolerance(BASE_RADIUS)?.without_stopping(), colour)?;
            stage.fleet.driver_mut(id)?.tuning_mut().set_max_speed(speed)?;
            self.enemies.push((id, health + self.spawned / WAVE));
            (self.spawned, self.next_spawn) = (self.spawned + 1, stage.fleet.time() + SPAWN_INTERVAL);
        }
        Ok(())
    }

    fn shoot(&mut self, Stage { fleet, .. }: &mut Stage) -> Result<()> {
        let time = fleet.time();
        for tower in self.towers.iter_mut().filter(|tower| time >= tower.shot.0 + RELOAD_TIME) {
            for (id, health) in self.enemies.iter_mut().filter(|(_, health)| *health > 0) {
                let driver = fleet.driver_mut(*id)?;
                if (driver.state().position() - tower.at).norm() < TOWER_RANGE {
                    (tower.shot, *health) = ((time, driver.state().position()), *health - 1);
                    driver.slow(0.4, SLOWING_TIME)?;
                    break;
                }
            }
        }
        Ok(())
    }
}

impl Rules for Defence {
    fn update(&mut self, stage: &mut Stage) -> Result<()> {
        self.spawn(stage)?;
        self.shoot(stage)?;
        for (id, health) in std::mem::take(&mut self.enemies) {
            match stage.fleet.driver(id)?.status() {
                _ if health == 0 => self.gold += 1,
                Status::Arrived => self.got_through += 1,
                _ => {
                    self.enemies.push((id, health));
                    continue;
                }
            }
            stage.fleet.despawn(id, &mut stage.world)?;
        }
        Ok(())
    }

    fn click(&mut self, stage: &mut Stage, at: Point) {
        let corner = at.map(|metres| (metres / TOWER_SIDE).floor() * TOWER_SIDE);
        let site = Bounds::new(corner, corner + Vector::repeat(TOWER_SIDE));
        let middle = corner + Vector::new(0.5, 0.0, 0.5) * TOWER_SIDE;
        let starts: Vec<_> = stage.fleet.iter().map(|driver| driver.state().position()).chain([GATE]).collect();
        let is_taken = self.towers.iter().any(|tower| tower.at == middle);
        self.refusal = if self.gold < TOWER_COST {
            "Too little gold."
        } else if is_taken || !(GATE.x + TOWER_SIDE..BASE.x - BASE_RADIUS).contains(&middle.x) || middle.z.abs() > 40.0
        {
            "Not there."
        } else if !stage.fleet.is_free_of_cars(site) {
            "A car is in the way."
        } else if stage.fleet.would_cut_off(&stage.world, site, starts, BASE) {
            "That would seal off the base."
        } else {
            stage.add_block(site);
            self.towers.push(Tower { at: middle, shot: (f64::MIN, middle) });
            self.gold -= TOWER_COST;
            ""
        };
    }

    fn paint(&self, _: &Stage) -> Vec<Value> {
        vec![stroke([BASE], 2.0 * BASE_RADIUS, "#3e8bff"), stroke([GATE], 2.0 * BASE_RADIUS, "#5a4a3a")]
    }

    fn marks(&self, Stage { fleet, .. }: &Stage) -> Vec<Value> {
        let orders = fleet.iter().filter_map(|driver| driver.behavior().downcast_ref::<GoTo>());
        let routes = orders.map(|orders| stroke(orders.route(fleet.up()).step_by(3), 0.15, "#ffffff50"));
        let shooting = self.towers.iter().filter(|tower| fleet.time() < tower.shot.0 + SHOT_TIME);
        (routes.chain(self.towers.iter().map(|tower| stroke([tower.at], 4.5, "#ffc400"))))
            .chain(shooting.map(|tower| stroke([tower.at, tower.shot.1], 0.4, "#fff3b0")))
            .collect()
    }

    fn news(&self, _: &Stage) -> String {
        match LIVES.saturating_sub(self.got_through) {
            0 => format!("The base fell after {} enemies", self.spawned),
            lives => {
                format!("Click to build for {TOWER_COST} gold. {} gold, {lives} lives. {}", self.gold, self.refusal)
            }
        }
    }
}
