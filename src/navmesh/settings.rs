//! The sizes that a mesh is baked for.

use crate::error::{Error, Result};
use crate::geometry::{Bounds, Maths, Up, checked_point};
use crate::scene::Groups;
use crate::settings::{Degrees, any, settings};
use crate::vehicle::{EARTH_GRAVITY, VehicleSpec};

/// Four cells to a vehicle's width find any lane that is twice as wide as it, at any angle to the grid.
const CELLS_PER_WIDTH: f32 = 4.0;
/// The widest clearance, in cells. Every tile is baked with a border that wide.
const MAX_CLEARANCE_CELLS: f32 = 32.0;
/// How many vehicle lengths a point may be from the mesh and still count as on it.
const REACH_IN_LENGTHS: f32 = 1.0;
/// Ground is easy up to this share of what a vehicle drives on and of what its engine climbs.
const EASY_SHARE: f32 = 0.85;
/// And up to a side slope of this many times its width over its height, which leaves grip to steer with and not tip.
const EASY_TILT: f32 = 0.6;
/// In metres. From there the finest tiles can still be numbered.
const FARTHEST_GRID: f32 = 5.0e8;

settings! {
    /// How a [`NavMesh`](super::NavMesh) is baked. Convert a `&VehicleSpec` into it; the default suits a sedan.
    pub struct BakeSettings {
        /// The world's up axis.
        up: Up = Up::Y, any();
        /// The side of a voxel, in metres. Halving it makes baking four times as slow.
        cell_size: f32 = 0.45, 0.005..=10.0;
        /// How far the mesh keeps from walls and drops, in metres. It is rounded up to whole cells, at most 32.
        clearance: f32 = 0.9, 0.0..=50.0;
        /// The headroom needed, in metres.
        height: f32 = 1.4, 0.01..=50.0;
        /// The highest kerb that is driven over, in metres.
        max_step: f32 = 0.2, 0.0..=10.0;
        /// The steepest ground that is driven on, in radians (degrees in files).
        max_slope: f32 = 30.0_f32.to_radians(), Degrees(0.0..=80.0);
        /// Routes keep off ground that is steeper than this, in radians (degrees in files), if they can: a metre of it
        /// costs 8, and one of over three fifths of it costs 1.6. At 80° slopes cost nothing.
        easy_slope: f32 = EASY_SHARE * 30.0_f32.to_radians(), Degrees(0.0..=80.0);
        /// Routes go a long way round a change of slope that is sharper than this, in radians (degrees in files), on
        /// which a bumper or the belly would scrape. At 80° it costs nothing.
        easy_kink: f32 = 18.0_f32.to_radians(), Degrees(0.0..=80.0);
        /// How far beside the mesh the ends of a route may be, in metres.
        reach: f32 = 4.2, 0.0..=200.0;
        /// The part of the world to bake, rounded out to whole tiles; its height is ignored. `None` is all of it.
        bounds: Option<Bounds> = None, any();
        /// It holds only the colliders that these groups meet, and cars that have just these prefer it. With `None` it
        /// holds all, or in a `Fleet` all that any car can hit.
        groups: Option<Groups> = None, any();
        /// A corner of its tiles on the map, in metres along headings 0 and π/2. It moves when the origin is shifted.
        grid_origin: [f64; 2] = [0.0; 2], any();
    }
}

impl From<&VehicleSpec> for BakeSettings {
    fn from(vehicle: &VehicleSpec) -> Self {
        let climb = (EASY_SHARE * vehicle.engine_force / (vehicle.mass * EARTH_GRAVITY)).min(1.0).arcsine();
        let tilt = (EASY_TILT * vehicle.width / vehicle.height).arctangent();
        let overhang = vehicle.longer_overhang().max(0.25 * vehicle.wheelbase);
        Self {
            easy_kink: (EASY_SHARE * vehicle.ground_clearance().arctangent2(overhang)).min(80.0_f32.to_radians()),
            easy_slope: (EASY_SHARE * vehicle.max_slope).min(climb).min(tilt),
            cell_size: vehicle.width / CELLS_PER_WIDTH,
            clearance: 0.5 * vehicle.width,
            height: vehicle.height,
            max_step: vehicle.max_step,
            max_slope: vehicle.max_slope,
            reach: REACH_IN_LENGTHS * vehicle.length.max(vehicle.width),
            ..Self::default()
        }
    }
}

impl From<VehicleSpec> for BakeSettings {
    fn from(vehicle: VehicleSpec) -> Self {
        Self::from(&vehicle)
    }
}

impl BakeSettings {
    /// Checks what no one setting can tell alone.
    pub(super) fn checked(self) -> Result<Self> {
        if self.clearance > MAX_CLEARANCE_CELLS * self.cell_size {
            return Err(Error::invalid("clearance", format!("must be at most {MAX_CLEARANCE_CELLS} times cell_size")));
        }
        for coordinate in self.grid_origin {
            crate::error::in_range("grid_origin", coordinate as f32, -FARTHEST_GRID..=FARTHEST_GRID)?;
        }
        if let Some(bounds) = self.bounds {
            checked_point("bounds", bounds.min())?;
            checked_point("bounds", bounds.max())?;
        }
        Ok(self)
    }

    pub(super) fn clearance_cells(&self) -> u16 {
        const ROUNDING: f32 = 1.0e-3;
        (self.clearance / self.cell_size - ROUNDING).ceil() as u16
    }

    /// How many cells round a tile bear on its shape.
    pub(super) fn border_cells(&self) -> u16 {
        self.clearance_cells() + 3
    }

    pub(super) fn border(&self) -> f32 {
        f32::from(self.border_cells()) * self.cell_size
    }

    /// Two heights at one place that differ by less than this are on the same level.
    pub(super) fn level_gap(&self) -> f32 {
        (0.75 * self.height).max(self.max_step + 2.0 * self.cell_size * self.max_slope.tangent())
    }

    /// How far above or below the mesh the ends of a route may be.
    pub(super) fn vertical_reach(&self) -> f32 {
        (2.0 * self.height).max(self.level_gap())
    }
}
