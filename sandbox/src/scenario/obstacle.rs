//! Obstacles as they are written, and once checked.

use std::sync::Arc;

use serde::Deserialize;
use wheelman::rapier::Class;
use wheelman::{Point, Up, Vector};

use super::height_field::HeightField;
use crate::error::{Checked, Place, within};
use crate::polygon::convex_pieces;
use crate::reading::{Coordinates, Files, MAX_DEGREES, MAX_SPEED, Mesh, Placing, WORLD_LIMIT};

/// In metres.
const MIN_SIZE: f32 = 1.0e-3;
/// In kg.
const MASSES: std::ops::RangeInclusive<f32> = 1.0e-3..=1.0e9;
const SCALES: std::ops::RangeInclusive<f32> = 1.0e-4..=1.0e4;
/// The corners with which a cylinder is drawn.
const CIRCLE_CORNERS: usize = 32;

#[derive(Clone, Debug)]
pub(crate) struct Obstacle {
    pub shape: Shape,
    pub appears: f64,
    pub vanishes: f64,
    pub velocity: Option<Vector>,
    pub sensor: bool,
    pub restitution: f32,
    pub class: Option<Class>,
    /// In kg, if it can be pushed about.
    pub mass: Option<f32>,
}

impl Obstacle {
    /// One that is always there, and never moves.
    pub fn fixed(shape: Shape) -> Self {
        let (velocity, sensor, restitution, class, mass) = Default::default();
        Self { shape, appears: 0.0, vanishes: f64::INFINITY, velocity, sensor, restitution, class, mass }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Box { at: Point, size: Vector, heading: f32 },
    Cylinder { at: Point, radius: f32, height: f32 },
    Prism { outline: Vec<[f32; 2]>, pieces: Vec<Vec<[f32; 2]>>, height: f32 },
    Mesh(Arc<Mesh>),
    HeightField(Arc<HeightField>),
}

impl Shape {
    /// The outline of its base; for a mesh, all its vertices.
    pub fn corners(&self) -> Vec<Point> {
        match self {
            Self::Box { at, size, heading } => {
                let along = Up::Y.direction(*heading);
                let across = Vector::y().cross(&along);
                let signs = [(0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)];
                signs.map(|(a, b)| at + along * a * size.x + across * b * size.z).into()
            }
            Self::Cylinder { at, radius, .. } => (0..CIRCLE_CORNERS)
                .map(|corner| std::f32::consts::TAU * corner as f32 / CIRCLE_CORNERS as f32)
                .map(|angle| at + Up::Y.direction(angle) * *radius)
                .collect(),
            Self::Prism { outline, .. } => outline.iter().map(|&[x, z]| Point::new(x, 0.0, z)).collect(),
            Self::Mesh(mesh) => mesh.vertices.clone(),
            Self::HeightField(field) => field.mesh().vertices,
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Box,
    Cylinder,
    Prism,
    Mesh,
    Heightfield,
}

/// One table for every shape, since serde forgets lines and field names inside a tagged enum.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a `shape`")]
pub(super) struct WrittenObstacle {
    shape: Kind,
    at: Option<Coordinates<3>>,
    size: Option<Coordinates<3>>,
    heading: Option<f32>,
    radius: Option<f32>,
    height: Option<f32>,
    outline: Option<Vec<Coordinates<2>>>,
    file: Option<String>,
    scale: Option<f32>,
    without: Option<Vec<String>>,
    heights: Option<Vec<Vec<f32>>>,
    appears: Option<f64>,
    vanishes: Option<f64>,
    velocity: Option<Coordinates<3>>,
    #[serde(default)]
    sensor: bool,
    #[serde(default)]
    restitution: f32,
    class: Option<WrittenClass>,
    mass: Option<f32>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum WrittenClass {
    Level,
    Loose,
    Ignored,
    Platform,
}

fn needed<T>(name: &str, field: &mut Option<T>) -> Checked<T> {
    field.take().ok_or_else(|| format!("this shape needs `{name}`"))
}

fn extent(name: &str, metres: f32) -> Checked<f32> {
    within(name, metres, MIN_SIZE..=WORLD_LIMIT)
}

impl WrittenObstacle {
    pub fn resolve(mut self, files: &mut Files) -> Checked<Obstacle> {
        let shape = self.take_shape(files)?;
        let left_over = [
            ("at", self.at.is_some()),
            ("size", self.size.is_some()),
            ("heading", self.heading.is_some()),
            ("radius", self.radius.is_some()),
            ("height", self.height.is_some()),
            ("outline", self.outline.is_some()),
            ("file", self.file.is_some()),
            ("scale", self.scale.is_some()),
            ("without", self.without.is_some()),
            ("heights", self.heights.is_some()),
        ];
        if let Some((name, _)) = left_over.into_iter().find(|&(_, given)| given) {
            return Err(format!("this shape takes no `{name}`"));
        }
        if self.mass.is_some() && (self.sensor || matches!(shape, Shape::Mesh(_) | Shape::HeightField(_))) {
            return Err("mass: only a solid box, cylinder or prism can have one".into());
        }
        let appears = within("appears", self.appears.unwrap_or(0.0), 0.0..=f64::INFINITY)?;
        let velocity = self.velocity.map(|velocity| Vector::from(velocity.0));
        within("velocity", velocity.unwrap_or_default().norm(), 0.0..=MAX_SPEED)?;
        Ok(Obstacle {
            shape,
            appears,
            vanishes: within("vanishes", self.vanishes.unwrap_or(f64::INFINITY), appears..=f64::INFINITY)?,
            velocity,
            sensor: self.sensor,
            class: self.class.map(|class| match class {
                WrittenClass::Level => Class::Level,
                WrittenClass::Loose => Class::Loose,
                WrittenClass::Ignored => Class::Ignored,
                WrittenClass::Platform => Class::Platform,
            }),
            mass: self.mass.map(|mass| within("mass", mass, MASSES)).transpose()?,
            restitution: within("restitution", self.restitution, 0.0..=1.0)?,
        })
    }

    /// In radians.
    fn take_heading(&mut self) -> Checked<f32> {
        within("heading", self.heading.take().unwrap_or(0.0), -MAX_DEGREES..=MAX_DEGREES).map(f32::to_radians)
    }

    fn take_shape(&mut self, files: &mut Files) -> Checked<Shape> {
        Ok(match self.shape {
            Kind::Box => {
                let [along, high, across] = needed("size", &mut self.size)?.0.map(|metres| extent("size", metres));
                let (heading, at) = (self.take_heading()?, needed("at", &mut self.at)?.0.into());
                Shape::Box { at, size: Vector::new(along?, high?, across?), heading }
            }
            Kind::Cylinder => Shape::Cylinder {
                at: needed("at", &mut self.at)?.0.into(),
                radius: extent("radius", needed("radius", &mut self.radius)?)?,
                height: extent("height", needed("height", &mut self.height)?)?,
            },
            Kind::Prism => {
                let outline: Vec<_> = needed("outline", &mut self.outline)?.iter().map(|point| point.0).collect();
                let height = extent("height", needed("height", &mut self.height)?)?;
                Shape::Prism { pieces: convex_pieces(&outline).at("outline")?, outline, height }
            }
            Kind::Heightfield => {
                let [along, high, across] = needed("size", &mut self.size)?.0.map(|metres| extent("size", metres));
                let (at, rows) = (needed("at", &mut self.at)?.0.into(), needed("heights", &mut self.heights)?);
                Shape::HeightField(Arc::new(HeightField::new(at, Vector::new(along?, high?, across?), rows)?))
            }
            Kind::Mesh => {
                let placing = Placing {
                    at: self.at.take().map_or(Point::origin(), |at| at.0.into()),
                    heading: self.take_heading()?,
                    scale: within("scale", self.scale.take().unwrap_or(1.0), SCALES)?,
                };
                let without = self.without.take().unwrap_or_default();
                Shape::Mesh(files.mesh(&needed("file", &mut self.file)?, &without, placing)?)
            }
        })
    }
}
