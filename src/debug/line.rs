//! What a renderer is given.

use crate::geometry::Point;

/// Takes the lines of an overlay. A closure over a [`Line`] is one, and so is a `Vec<Line>`.
pub trait LineSink {
    /// Draws one line.
    fn line(&mut self, line: Line);
}

impl<F: FnMut(Line)> LineSink for F {
    fn line(&mut self, line: Line) {
        self(line);
    }
}

impl LineSink for Vec<Line> {
    fn line(&mut self, line: Line) {
        self.push(line);
    }
}

/// A straight line in world coordinates. It is lifted a little, so that the ground does not hide it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    pub(super) start: Point,
    pub(super) end: Point,
    pub(super) color: [f32; 4],
    pub(super) kind: LineKind,
}

impl Line {
    /// One end.
    pub fn start(&self) -> Point {
        self.start
    }

    /// The other end.
    pub fn end(&self) -> Point {
        self.end
    }

    /// A suggested colour: sRGB red, green and blue, and alpha, each from 0 to 1.
    pub fn color(&self) -> [f32; 4] {
        self.color
    }

    /// What it shows, for choosing a width or a colour of your own.
    pub fn kind(&self) -> LineKind {
        self.kind
    }
}

/// What a [`Line`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LineKind {
    /// The line for the rear axle: blue, or violet where it is driven in reverse.
    Path,
    /// The edge of a path's road.
    RoadEdge,
    /// A ring round the aim point, and the line to it.
    Aim,
    /// The outline of a navmesh polygon: teal, or amber where a metre costs more than 1.
    NavMeshPolygon,
    /// Where a navmesh ends.
    NavMeshEdge,
    /// A way that was weighed: from green when it is clear, through yellow, to red when it is masked.
    Candidate,
    /// The way that was taken.
    ChosenCandidate,
    /// The expected way of a car or a body.
    Trajectory,
    /// The car's footprint where it must be able to stop, and a line from there to the car that it gives way to.
    Conflict,
    /// The outline of a claim.
    Claim,
    /// The outline of a zone: yellow, or orange while the car may not enter it.
    Zone,
    /// An arrow to the driver that a car waits for.
    Wait,
}
