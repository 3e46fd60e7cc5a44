//! Jumps and drops, which join ground that no polygons do.

use super::NavMesh;
use super::area::COSTS;
use crate::error::{Error, Result, in_range};
use crate::geometry::{Area, Point, Vec3, checked_point, length};

const MAX_LINKS: usize = 1000;

/// A jump or a drop that routes may take, one way only.
///
/// A driver takes it straight, in the direction from the one end to the other. It does so only if its vehicle can fly
/// that far and land safely, and the mesh has room in that line for its run-up and for braking afterwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NavLink {
    pub(super) lip: Point,
    pub(super) landing: Point,
    pub(super) cost: f32,
}

impl NavLink {
    /// From the edge that a vehicle leaves the ground at, to where the ground resumes. For a drop, that is a point
    /// a metre or two out from its foot.
    pub fn new(lip: impl Into<Point>, landing: impl Into<Point>) -> Result<Self> {
        Ok(Self {
            lip: checked_point("link's lip", lip)?,
            landing: checked_point("link's landing", landing)?,
            cost: 1.0,
        })
    }

    /// The same link, where a metre from lip to landing costs `cost`, from 0.01 to a million. It is 1 otherwise.
    pub fn with_cost(self, cost: f32) -> Result<Self> {
        Ok(Self { cost: in_range("link cost", cost, COSTS)?, ..self })
    }

    /// Where it leaves the ground.
    pub fn lip(&self) -> Point {
        self.lip
    }

    /// Where the ground resumes.
    pub fn landing(&self) -> Point {
        self.landing
    }

    /// The cost of a metre.
    pub fn cost(&self) -> f32 {
        self.cost
    }
}

/// A link as one search takes it, in the plan frame: four points in a straight line, seen from above.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Leap {
    /// Where the run-up begins.
    pub start: Vec3,
    pub lip: Vec3,
    pub landing: Vec3,
    /// Where the vehicle is free to turn again.
    pub end: Vec3,
    /// Of a metre in the air.
    pub rate: f32,
    /// The vehicle is on the run-up already, seen from above.
    pub is_begun: bool,
}

impl NavMesh {
    /// Replaces its links, of which there may be 1,000. Drivers take notice at once; nothing is baked again.
    pub fn set_links(&mut self, links: impl IntoIterator<Item = NavLink>) -> Result<()> {
        let (links, up): (Vec<_>, _) = (links.into_iter().take(MAX_LINKS + 1).collect(), self.settings().up);
        if links.len() > MAX_LINKS {
            return Err(Error::invalid("links", format!("there must be at most {MAX_LINKS}")));
        }
        let ends = |link: &NavLink| [link.lip, link.landing].map(|end| up.plan(end.coords).xy());
        if let Some(index) =
            links.iter().map(ends).position(|[lip, landing]| length(landing - lip) < self.settings().cell_size)
        {
            return Err(Error::invalid(
                format!("links[{index}]"),
                "has no direction: its landing is right under or over its lip",
            ));
        }
        for (these, others, opens) in [(&self.links[..], &links[..], false), (&links[..], &self.links[..], true)] {
            for link in these.iter().filter(|link| !others.contains(link)) {
                self.changes.record(Area::around(ends(link)), opens);
            }
        }
        self.links = links.into();
        Ok(())
    }

    /// Its jumps and drops.
    pub fn links(&self) -> &[NavLink] {
        &self.links
    }

    /// Its links, with no run before or after them.
    pub(crate) fn leaps(&self) -> impl Iterator<Item = Leap> {
        self.links.iter().map(|link| {
            let [lip, landing] = [link.lip, link.landing].map(|end| self.settings().up.plan(end.coords));
            Leap { start: lip, lip, landing, end: landing, rate: link.cost, is_begun: false }
        })
    }
}
