//! Parts of the map that cost more or less to cross, or are closed.

use crate::error::{Error, Result, in_range};
use crate::geometry::{Area, Point, Up, Vec2, WORLD_LIMIT, Wall, checked_point};

const MAX_CORNERS: usize = 10_000;
pub(super) const COSTS: std::ops::RangeInclusive<f32> = 0.01..=1.0e6;

/// Ground within an outline that has its own cost, or is closed, on the meshes that it is given to.
///
/// A closed or costly area counts as soon as any of the vehicle's width is over it. Where areas overlap a closed
/// one wins, and otherwise the later one.
#[derive(Clone, Debug, PartialEq)]
pub struct NavArea {
    pub(super) outline: Vec<Point>,
    pub(super) cost: Option<f32>,
    pub(super) heights: [f32; 2],
}

impl NavArea {
    /// An area where a metre costs `cost`, from 0.01 to a million; plain ground costs 1.
    ///
    /// The outline has 3 to 10,000 corners, is convex or not and runs either way round. Its heights are ignored.
    pub fn new(outline: impl IntoIterator<Item = impl Into<Point>>, cost: f32) -> Result<Self> {
        Ok(Self { cost: Some(in_range("area cost", cost, COSTS)?), ..Self::closed(outline)? })
    }

    /// An area that routes keep out of.
    pub fn closed(outline: impl IntoIterator<Item = impl Into<Point>>) -> Result<Self> {
        let corners = outline.into_iter().take(MAX_CORNERS + 1).map(|corner| checked_point("area outline", corner));
        let outline = corners.collect::<Result<Vec<_>>>()?;
        if !(3..=MAX_CORNERS).contains(&outline.len()) {
            return Err(Error::invalid("area outline", format!("must have from 3 to {MAX_CORNERS} corners")));
        }
        Ok(Self { outline, cost: None, heights: [-WORLD_LIMIT, WORLD_LIMIT] })
    }

    /// The same area on only the ground between two heights, in metres: a bridge, but not the road below it.
    pub fn with_heights(self, low: f32, high: f32) -> Result<Self> {
        let low = in_range("area's lowest height", low, -WORLD_LIMIT..=WORLD_LIMIT)?;
        Ok(Self { heights: [low, in_range("area's greatest height", high, low..=WORLD_LIMIT)?], ..self })
    }

    /// Its corners.
    pub fn outline(&self) -> &[Point] {
        &self.outline
    }

    /// The cost of a metre, or `None` if it is closed.
    pub fn cost(&self) -> Option<f32> {
        self.cost
    }
}

/// A [`NavArea`] in the plan frame.
#[derive(Clone, Debug)]
pub(super) struct Zone {
    pub outline: Vec<Vec2>,
    pub extent: Area,
    pub cost: Option<f32>,
    pub heights: [f32; 2],
}

impl Zone {
    pub fn new(area: &NavArea, up: Up) -> Self {
        let outline: Vec<_> = area.outline.iter().map(|corner| up.plan(corner.coords).xy()).collect();
        Self { extent: Area::around(outline.iter().copied()), outline, cost: area.cost, heights: area.heights }
    }

    pub fn sides(&self) -> impl Iterator<Item = Wall> + '_ {
        super::convex::sides(&self.outline).map(|(a, b)| Wall { a, b, radius: 0.0 })
    }
}
