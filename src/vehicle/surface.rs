//! Ground that a game says has more or less grip than usual.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, in_range};
use crate::geometry::{Area, OriginShift, Region, Shift, Up, Vec3, WORLD_LIMIT};

/// The least and the most grip that a surface may have.
pub(crate) const SURFACE_GRIPS: std::ops::RangeInclusive<f32> = 0.02..=10.0;

/// Ice, gravel or oil, which every driver slows for ahead of time. It only informs drivers: the game's own physics
/// makes it slippery.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub struct Surface(Written);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `region` and `grip`")]
struct Written {
    region: Region,
    grip: f32,
    #[serde(default)]
    heights: Option<(f32, f32)>,
}

impl From<Surface> for Written {
    fn from(surface: Surface) -> Self {
        surface.0
    }
}

impl TryFrom<Written> for Surface {
    type Error = Error;

    fn try_from(Written { region, grip, heights }: Written) -> Result<Self> {
        heights.into_iter().try_fold(Self::new(region, grip)?, |surface, (low, high)| surface.with_heights(low, high))
    }
}

impl Surface {
    /// Ground with this share of ordinary grip, from 0.02 to 10.
    pub fn new(region: Region, grip: f32) -> Result<Self> {
        Ok(Self(Written { region, grip: in_range("surface grip", grip, SURFACE_GRIPS)?, heights: None }))
    }

    /// The same on only the ground between two heights, in metres: a bridge, but not the road below it.
    pub fn with_heights(self, low: f32, high: f32) -> Result<Self> {
        let low = in_range("surface's lowest height", low, -WORLD_LIMIT..=WORLD_LIMIT)?;
        let high = in_range("surface's greatest height", high, low..=WORLD_LIMIT)?;
        Ok(Self(Written { heights: Some((low, high)), ..self.0 }))
    }

    /// Where it is.
    pub fn region(&self) -> &Region {
        &self.0.region
    }

    /// Its share of ordinary grip.
    pub fn grip(&self) -> f32 {
        self.0.grip
    }

    /// The heights that it lies between, in metres, if it was given any.
    pub fn heights(&self) -> Option<(f32, f32)> {
        self.0.heights
    }
}

/// Names a [`Surface`] among those that drivers have been told of. It stays the same in a saved game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SurfaceId(u32);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Surfaces {
    listed: Vec<(SurfaceId, Surface)>,
    /// How many have been added or removed, which is also the next id.
    changes: u32,
    /// Round each, for this up axis.
    #[serde(skip)]
    extents: (Up, Vec<Area>),
}

impl Surfaces {
    pub fn add(&mut self, surface: Surface) -> SurfaceId {
        let id = SurfaceId(self.changes);
        self.listed.push((id, surface));
        self.changed();
        id
    }

    pub fn remove(&mut self, id: SurfaceId) -> Option<Surface> {
        let (_, surface) = self.listed.remove(self.listed.iter().position(|listed| listed.0 == id)?);
        self.changed();
        Some(surface)
    }

    fn changed(&mut self) {
        self.changes = self.changes.wrapping_add(1);
        self.extents.1.clear();
    }

    pub fn iter(&self) -> impl Iterator<Item = (SurfaceId, &Surface)> {
        self.listed.iter().map(|(id, surface)| (*id, surface))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    pub fn changes(&self) -> u32 {
        self.changes
    }

    /// Gets ready for a tick.
    pub fn prepare(&mut self, up: Up) {
        if self.extents.0 != up || self.extents.1.len() != self.listed.len() {
            self.extents = (up, self.listed.iter().map(|(_, surface)| surface.region().area(up)).collect());
        }
    }

    /// The indices of those that may reach into `area`.
    pub fn near(&self, area: Area) -> impl Iterator<Item = usize> {
        self.extents.1.iter().enumerate().filter(move |(_, extent)| extent.overlaps(&area)).map(|(index, _)| index)
    }

    /// The grip of the latest of those `near` that is under a car with its middle at `at`, `half_width` to each side.
    pub fn grip(&self, near: &[usize], at: Vec3, half_width: f32) -> Option<f32> {
        let under = Area::around([at.xy()]).grown(half_width);
        let is_under = |&&index: &&usize| {
            let surface = &self.listed[index].1;
            // One wheel on ice is enough, but all must be on better ground.
            let depth = if surface.grip() < 1.0 { -half_width } else { half_width };
            self.extents.1[index].overlaps(&under)
                && surface.heights().is_none_or(|(low, high)| (low..=high).contains(&at.z))
                && surface.region().depth(at.xy(), self.extents.0) >= depth
        };
        near.iter().rev().find(is_under).map(|&index| self.listed[index].1.grip())
    }
}

impl Shift for Surface {
    fn shift(&mut self, by: &mut OriginShift) {
        self.0.region.shift(by);
        self.0.heights = self.0.heights.map(|(low, high)| (low + by.rise(), high + by.rise()));
    }
}

impl Shift for Surfaces {
    fn shift(&mut self, by: &mut OriginShift) {
        self.listed.iter_mut().for_each(|(_, surface)| surface.shift(by));
        self.extents.1.shift(by);
    }
}
