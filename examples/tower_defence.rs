//! A small tower defence. Waves of karts, sedans, trucks and tanks make for a base, some by a fixed road and the rest by
//! any way that they can find across a field, while a scripted player spends its bounty on towers.
//!
//!     cargo run --example tower_defence

use std::collections::VecDeque;

use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld};
use wheelman::rapier::{Car, Fleet};
use wheelman::{Bounds, DriverId, FollowPath, GoTo, Path, Point, Result, Status, VehicleSpec};
use wheelman_sandbox::Show;

const FIELD_GATE: Point = Point::new(8.0, 0.0, 0.0);
const ROAD: [[f32; 3]; 4] = [[8.0, 0.0, -38.0], [125.0, 0.0, -38.0], [140.0, 0.0, -25.0], [140.0, 0.0, 0.0]];
const BASE: Point = Point::new(140.0, 0.0, 0.0);
/// An enemy within this many metres of the base has got through.
const BASE_RADIUS: f32 = 8.0;
/// Opposite corners `[x, z]`: the fence, the road's barrier, and a wall across the field with two gaps.
const WALLS: [[[f32; 2]; 2]; 8] = [
    [[-1.0, -47.0], [156.0, -46.0]],
    [[-1.0, 30.0], [156.0, 31.0]],
    [[-1.0, -46.0], [0.0, 30.0]],
    [[155.0, -46.0], [156.0, 30.0]],
    [[0.0, -31.0], [120.0, -30.0]],
    [[60.0, -30.0], [64.0, -22.0]],
    [[60.0, -10.0], [64.0, 10.0]],
    [[60.0, 22.0], [64.0, 30.0]],
];
/// What the player builds, in order. The third tower plugs one gap, and the fourth would plug the other.
const PLANS: [(Weapon, [[f32; 2]; 2]); 6] = [
    (Weapon::Gun, [[84.0, -26.0], [88.0, -22.0]]),
    (Weapon::Frost, [[90.0, -2.0], [94.0, 2.0]]),
    (Weapon::Gun, [[60.0, -22.0], [64.0, -10.0]]),
    (Weapon::Gun, [[60.0, 10.0], [64.0, 22.0]]),
    (Weapon::Gun, [[106.0, 8.0], [110.0, 12.0]]),
    (Weapon::Gun, [[112.0, -28.0], [116.0, -24.0]]),
];
const WAVES: u32 = 3;
/// In seconds.
const WAVE_INTERVAL: f64 = 22.0;
const SPAWN_INTERVAL: f64 = 1.5;
const RELOAD_TIME: f64 = 0.8;
const TIME_LIMIT: f64 = 240.0;
/// In metres.
const TOWER_RANGE: f32 = 24.0;
const TOWER_COST: u32 = 6;
const LIVES: u32 = 10;

#[derive(Clone, Copy, Debug)]
enum Weapon {
    Gun,
    Frost,
}

struct Tower {
    weapon: Weapon,
    at: Point,
    ready_at: f64,
}

/// An enemy that is yet to come.
struct Recruit {
    due: f64,
    name: &'static str,
    car: Car,
    speed: f32,
    health: u32,
    by_road: bool,
}

struct Enemy {
    id: DriverId,
    health: u32,
    bounty: u32,
    by_road: bool,
}

#[derive(Default)]
struct Game {
    world: PhysicsWorld,
    fleet: Fleet,
    enemies: Vec<Enemy>,
    towers: Vec<Tower>,
    plans_done: usize,
    gold: u32,
    score: u32,
    destroyed: u32,
    got_through: u32,
}

fn block([[x0, z0], [x1, z1]]: [[f32; 2]; 2], height: f32) -> Bounds {
    Bounds::new([x0, 0.0, z0], [x1, height, z1])
}

fn middle(bounds: Bounds) -> Point {
    bounds.min() + (bounds.max() - bounds.min()) / 2.0
}

/// Each wave is larger than the last, and every third enemy takes the road.
fn recruits() -> VecDeque<Recruit> {
    let kinds = [
        ("kart", Car::kart(), 13.0, 2),
        ("sedan", Car::sedan(), 10.0, 4),
        ("truck", Car::truck(), 7.0, 8),
        ("tank", Car::tank(), 6.0, 12),
    ];
    let places = (0..WAVES).flat_map(|wave| (0..6 + 2 * wave).map(move |place| (wave, place)));
    let recruit = |(wave, place): (u32, u32)| {
        let (name, car, speed, health) = kinds[[0, 1, 1, 2, 3, 1][place as usize % 6]];
        let (due, by_road) = (f64::from(wave) * WAVE_INTERVAL + f64::from(place) * SPAWN_INTERVAL, place % 3 == 2);
        let car = car.at(if by_road { ROAD[0].into() } else { FIELD_GATE });
        Recruit { due, name, car, speed, health, by_road }
    };
    places.map(recruit).collect()
}

impl Game {
    fn new() -> Result<Self> {
        let mut game = Self { gold: 3 * TOWER_COST, ..Self::default() };
        game.add_solid(block([[-1.0, -47.0], [156.0, 31.0]], -1.0));
        WALLS.iter().for_each(|&wall| game.add_solid(block(wall, 3.0)));
        for spec in [VehicleSpec::kart(), VehicleSpec::sedan(), VehicleSpec::truck(), VehicleSpec::tank()] {
            game.fleet.bake_navmesh(&game.world, spec)?;
        }
        Ok(game)
    }

    /// The fleet notices the collider, re-bakes its meshes and reroutes its cars by itself.
    fn add_solid(&mut self, bounds: Bounds) {
        let half = (bounds.max() - bounds.min()) / 2.0;
        let collider = ColliderBuilder::cuboid(half.x, half.y, half.z).translation(middle(bounds).coords.into());
        self.world.colliders.insert(collider);
    }

    fn spawn(&mut self, recruit: &Recruit, road: &Path) -> Result<DriverId> {
        let vehicle = recruit.car.spawn(&mut self.world)?;
        let id = if recruit.by_road {
            self.fleet.add(vehicle, FollowPath::new(road.clone()))
        } else {
            self.fleet.add(vehicle, GoTo::new(BASE).with_tolerance(BASE_RADIUS)?.without_stopping())
        };
        self.fleet.driver_mut(id)?.tuning_mut().set_max_speed(recruit.speed)?;
        self.enemies.push(Enemy { id, health: recruit.health, bounty: recruit.health, by_road: recruit.by_road });
        Ok(id)
    }

    /// Builds the next tower once there is gold for it and no car on its site, unless it would seal off the base.
    fn build(&mut self) {
        let Some(&(weapon, corners)) = PLANS.get(self.plans_done) else { return };
        let site = block(corners, 5.0);
        if self.gold < TOWER_COST || !self.fleet.is_free_of_cars(site) {
            return;
        }
        self.plans_done += 1;
        let in_field = self.enemies.iter().filter(|enemy| !enemy.by_road).flat_map(|enemy| self.fleet.driver(enemy.id));
        let starts: Vec<Point> = in_field.map(|driver| driver.state().position()).chain([FIELD_GATE]).collect();
        let (time, at) = (self.fleet.time(), middle(site));
        if self.fleet.would_cut_off(&self.world, site, starts, BASE) {
            return println!("{time:5.1} s  refused a tower at ({}, {}): it would seal off the base", at.x, at.z);
        }
        self.add_solid(site);
        self.fleet.mark_changed(&self.world, site);
        self.towers.push(Tower { weapon, at, ready_at: time });
        self.gold -= TOWER_COST;
        println!("{time:5.1} s  built a {weapon:?} tower at ({}, {})", at.x, at.z);
    }

    /// Each tower shoots the enemy in range that has the least way left to the base.
    fn shoot(&mut self) -> Result<()> {
        let time = self.fleet.time();
        for tower in self.towers.iter_mut().filter(|tower| tower.ready_at <= time) {
            let in_range = self.enemies.iter_mut().filter(|enemy| enemy.health > 0).filter_map(|enemy| {
                let driver = self.fleet.driver(enemy.id).ok()?;
                let way_left = driver.progress().map_or(f32::INFINITY, |progress| progress.remaining());
                ((driver.state().position() - tower.at).norm() <= TOWER_RANGE).then_some((way_left, enemy))
            });
            let Some((_, first)) = in_range.min_by(|a, b| a.0.total_cmp(&b.0)) else { continue };
            tower.ready_at = time + RELOAD_TIME;
            match tower.weapon {
                Weapon::Gun => first.health -= 1,
                Weapon::Frost => self.fleet.driver_mut(first.id)?.slow(0.5, 1.5)?,
            }
        }
        Ok(())
    }

    /// Removes the enemies that are destroyed, and those that have got through.
    fn settle(&mut self) -> Result<()> {
        for enemy in std::mem::take(&mut self.enemies) {
            let driver = self.fleet.driver(enemy.id)?;
            if enemy.health == 0 {
                self.destroyed += 1;
                self.gold += enemy.bounty;
                self.score += 10 * enemy.bounty;
            } else if driver.status() == Status::Arrived || (driver.state().position() - BASE).norm() < BASE_RADIUS {
                self.got_through += 1;
            } else {
                self.enemies.push(enemy);
                continue;
            }
            self.fleet.despawn(enemy.id, &mut self.world)?;
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let (mut game, mut recruits, road) = (Game::new()?, recruits(), Path::new(ROAD)?.with_width(10.0)?);
    let (mut show, mut crashes) = (Show::new("tower_defence"), 0);
    while !(recruits.is_empty() && game.enemies.is_empty())
        && game.got_through < LIVES
        && game.fleet.time() < TIME_LIMIT
    {
        let can_come =
            |next: &mut Recruit| next.due <= game.fleet.time() && game.fleet.is_clear(&next.car, &game.world);
        if let Some(recruit) = recruits.pop_front_if(can_come) {
            show.name(game.spawn(&recruit, &road)?, recruit.name);
        }
        game.build();
        game.shoot()?;
        game.settle()?;
        game.fleet.drive(&mut game.world)?;
        game.world.step();
        crashes += u32::from(game.world.contact_pairs().any(|pair| pair.has_any_active_contact()));
        show.frame(&mut game.world, &mut game.fleet);
    }
    let Game { score, destroyed, got_through, .. } = game;
    let outcome = if got_through < LIVES { "The base stands" } else { "The base has fallen" };
    println!("{outcome} after {:.0} s, with a score of {score}.", game.fleet.time());
    println!("{destroyed} enemies were destroyed, {got_through} got through and {} are left.", game.enemies.len());
    println!("Cars touched something in {crashes} steps.");
    Ok(())
}
