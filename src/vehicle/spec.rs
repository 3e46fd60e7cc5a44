use crate::geometry::{Maths, Pose, Rect, Vec2};
use crate::settings::{Degrees, any, settings};

/// In m/s².
pub(crate) const EARTH_GRAVITY: f32 = 9.81;
/// The least and the most that a vehicle may weigh, as a multiple of what the world's gravity gives.
pub(crate) const GRAVITY_SCALES: std::ops::RangeInclusive<f32> = 1.0e-3..=1.0e3;
/// Default distances are given for a car of this length, in metres, and scale with it.
const REFERENCE_LENGTH: f32 = 4.2;
/// No car is taken to be faster than this, in m/s.
const SPEED_CEILING: f32 = 300.0;

settings! {
    /// What a driver knows of its vehicle. The default is [`sedan`](Self::sedan).
    pub struct VehicleSpec {
        /// The footprint's length, in metres.
        length: f32 = 4.2, 0.05..=50.0;
        /// The footprint's width, in metres.
        width: f32 = 1.8, 0.02..=20.0;
        /// From the ground to the roof, in metres.
        height: f32 = 1.4, 0.01..=20.0;
        /// From the rear axle to the steered one, in metres. Where rear wheels steer, the "rear axle" is the point that
        /// does not move sideways in a bend.
        wheelbase: f32 = 2.6, 0.02..=40.0;
        /// From the back of the footprint to the rear axle, in metres.
        rear_overhang: f32 = 0.8, 0.0..=50.0;
        /// The angle at full lock of a wheel in the middle of the steered axle, in radians (degrees in files).
        max_steer: f32 = 34.4_f32.to_radians(), Degrees(1.0..=80.0);
        /// For a vehicle that steers by its tracks, the fastest that it turns, in rad/s (degrees in files); else 0.
        /// Its "rear axle" is the point that it turns about, and its lock gives the tightest bend that it rolls round.
        pivot_rate: f32 = 0.0, Degrees(0.0..=720.0);
        /// It leans into bends, as a motorbike does, and the game keeps its balance.
        leans: bool = false, any();
        /// The steady cornering limit, as a multiple of gravity.
        grip: f32 = 1.04, 0.01..=20.0;
        /// Lengthwise grip over sideways grip: 2 for Rapier's ray-cast wheels, 1 for plain friction.
        grip_aspect: f32 = 2.0, 0.1..=10.0;
        /// In kilograms.
        mass: f32 = 1200.0, 0.01..=1.0e7;
        /// The drive force at full throttle and low speed, in newtons.
        engine_force: f32 = 6000.0, 0.001..=1.0e9;
        /// In watts. At speed `v` the drive force is at most `power / v`.
        power: f32 = 150.0e3, 0.001..=1.0e12;
        /// The force of the brakes when full on, in newtons.
        brake_force: f32 = 1200.0 * EARTH_GRAVITY, 0.001..=1.0e9;
        /// The share of the rear tyres' grip that its handbrake takes away when fully pulled; 0 if it has none.
        handbrake: f32 = 0.0, 0.0..=1.0;
        /// Air resistance is `drag * v²` newtons; in kg/m.
        drag: f32 = 0.694, 0.0..=1.0e6;
        /// The highest kerb that it drives over, in metres.
        max_step: f32 = 0.2, 0.0..=10.0;
        /// The steepest ground that it drives on, in radians (degrees in files).
        max_slope: f32 = 30.0_f32.to_radians(), Degrees(0.0..=80.0);
    }
}

impl VehicleSpec {
    /// Wheels run this share of the width from the middle.
    pub(crate) const HALF_TRACK: f32 = 0.45;

    /// A 4.2 m, 1,200 kg road car.
    pub fn sedan() -> Self {
        Self::default()
    }

    /// An 8 m, 8 t lorry.
    pub fn truck() -> Self {
        Self {
            length: 8.0,
            width: 2.5,
            height: 2.6,
            wheelbase: 5.0,
            rear_overhang: 1.8,
            max_steer: 35.0_f32.to_radians(),
            grip: 0.6,
            mass: 8000.0,
            engine_force: 20_000.0,
            power: 250.0e3,
            brake_force: 0.6 * 8000.0 * EARTH_GRAVITY,
            drag: 6.0,
            max_step: 0.3,
            max_slope: 14.0_f32.to_radians(),
            ..Self::default()
        }
    }

    /// A 6 m, 8 t tractor unit, for a [semi-trailer](crate::TrailerSpec::semi).
    pub fn tractor() -> Self {
        Self { length: 6.0, wheelbase: 3.8, rear_overhang: 0.9, engine_force: 45_000.0, ..Self::truck() }
    }

    /// A 1.9 m, 180 kg go-kart.
    pub fn kart() -> Self {
        Self {
            length: 1.9,
            width: 1.2,
            height: 0.8,
            wheelbase: 1.2,
            rear_overhang: 0.35,
            max_steer: 30.0_f32.to_radians(),
            grip: 1.3,
            mass: 180.0,
            engine_force: 1000.0,
            power: 15.0e3,
            brake_force: 180.0 * EARTH_GRAVITY,
            drag: 0.45,
            max_step: 0.1,
            ..Self::default()
        }
    }

    /// A 6.5 m, 20 t tank, which turns on the spot.
    pub fn tank() -> Self {
        Self {
            length: 6.5,
            width: 3.4,
            height: 2.4,
            wheelbase: 3.25,
            rear_overhang: 3.25,
            max_steer: 45.0_f32.to_radians(),
            pivot_rate: 45.0_f32.to_radians(),
            grip: 0.7,
            mass: 20_000.0,
            engine_force: 80_000.0,
            power: 400.0e3,
            brake_force: 0.7 * 20_000.0 * EARTH_GRAVITY,
            drag: 120.0,
            max_step: 0.3,
            ..Self::default()
        }
    }

    /// Whether it steers by its tracks, or by skidding its wheels.
    #[inline]
    pub fn is_tracked(&self) -> bool {
        self.pivot_rate > 0.0
    }

    /// From the rear axle to the furthest corner. A turn on the spot is measured by how far that goes.
    pub(crate) fn lever(&self) -> f32 {
        self.rear_overhang.max(self.axle_to_nose()).hypotenuse(0.5 * self.width)
    }

    /// The highest kerb, in metres. A car that states none still has springs and some room under it.
    pub(crate) fn ride_height(&self) -> f32 {
        /// In metres, for a sedan's size.
        const LEAST_STEP: f32 = 0.05;
        self.max_step.max(LEAST_STEP * self.scale())
    }

    /// The metres under its belly, judged by the kerbs that it climbs.
    pub(crate) fn ground_clearance(&self) -> f32 {
        const KERBS: f32 = 1.5;
        KERBS * self.ride_height()
    }

    pub(crate) fn longer_overhang(&self) -> f32 {
        self.rear_overhang.max(self.axle_to_nose() - self.wheelbase)
    }

    /// The radius that the middle of the rear axle turns on at full lock, in metres.
    pub fn turning_radius(&self) -> f32 {
        self.wheelbase / self.max_steer.tangent()
    }

    /// The speed on the level at which drag uses up the engine, in m/s; at most 300.
    pub fn top_speed(&self) -> f32 {
        (self.power / self.drag).cube_root().min((self.engine_force / self.drag).sqrt()).min(SPEED_CEILING)
    }

    /// The drive force at full throttle at `speed` m/s, in newtons.
    pub fn drive_force(&self, speed: f32) -> f32 {
        self.engine_force.min(self.power / speed.abs())
    }

    /// Its size beside a sedan's.
    pub(crate) fn scale(&self) -> f32 {
        self.length / REFERENCE_LENGTH
    }

    /// Speeds that suit a sedan's size are multiplied by this.
    pub(crate) fn pace(&self) -> f32 {
        self.scale().sqrt().min(1.0)
    }

    /// How far the centre of the footprint is ahead of the rear axle.
    pub(crate) fn axle_to_centre(&self) -> f32 {
        0.5 * self.length - self.rear_overhang
    }

    /// From the rear axle to the front of the car, in metres.
    pub(crate) fn axle_to_nose(&self) -> f32 {
        self.length - self.rear_overhang
    }

    /// The footprint with the rear axle at `pose`.
    #[inline]
    pub(crate) fn footprint(&self, pose: &Pose) -> Rect {
        Rect {
            centre: Pose { at: pose.at + pose.facing * self.axle_to_centre(), facing: pose.facing },
            half: Vec2::new(0.5 * self.length, 0.5 * self.width),
        }
    }

    /// The hardest braking in a straight line on the level, in m/s².
    pub(crate) fn braking(&self, gravity: f32) -> f32 {
        (self.brake_force / self.mass).min(self.grip * self.grip_aspect.min(1.0) * gravity)
    }
}
