//! Levels, tracks and spawn points from glTF files, as Blender and other editors export them. Textures are never read.
//!
//! ```no_run
//! use wheelman::gltf::Model;
//!
//! let model = Model::load("circuit.glb")?;
//! let (vertices, triangles) = model.without("Trees").triangles()?; // for a collider
//! let track = model.part("Road")?.path()?;
//! let grid = model.spawn_points("Grid")?;
//! # Ok::<(), wheelman::Error>(())
//! ```

mod buffers;
mod names;
mod paths;
mod read;

use std::collections::BTreeSet;
use std::path::{Path as FileName, PathBuf};
use std::sync::Arc;

use nalgebra::{Matrix4, Rotation3, Unit};

use crate::error::{Error, Result, in_range};
use crate::geometry::{Point, Up, Vector, checked_point};
use crate::storage;
use names::{is_called, listed, number_of};
use read::{Node, Primitive};

pub(crate) const MAX_FILE_BYTES: u64 = 1 << 30;
const SCALES: std::ops::RangeInclusive<f32> = 1.0e-4..=1.0e4;

/// The scene of a glTF file, or a part of it, placed in a world. Clones share the meshes.
///
/// A name picks the nodes that have it, in any case, and those that add a number or a side to it: `Edge` picks `edge`,
/// `Edge.001`, `Edge2` and `Edge_L`.
#[derive(Clone, Debug)]
pub struct Model {
    file: PathBuf,
    /// Parents come before their children.
    nodes: Arc<[Node]>,
    /// The nodes that are in this part, each with the primitives that are.
    kept: Vec<(usize, Vec<Arc<Primitive>>)>,
    /// What the part was picked by, for errors.
    title: Option<String>,
    /// From the file's frame to the world's.
    placing: Matrix4<f32>,
    up: Up,
}

/// Where a named node stands. It faces along its +Z as glTF models do, which is −Y in Blender.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpawnPoint {
    /// In the world, in metres.
    pub position: Point,
    /// In radians, as [`Up::heading`] gives it.
    pub heading: f32,
}

impl Model {
    /// Reads a `.glb`, or a `.gltf` and the `.bin` files beside it, for a world where Y is up.
    pub fn load(file: impl AsRef<FileName>) -> Result<Self> {
        let file = file.as_ref();
        Self::read(file, &storage::read(file, MAX_FILE_BYTES)?, file.parent())
    }

    /// Reads the content of a file that holds its own buffers, as a `.glb` does. Errors cite `name`.
    pub fn from_bytes(name: impl AsRef<FileName>, bytes: &[u8]) -> Result<Self> {
        Self::read(name.as_ref(), bytes, None)
    }

    pub(crate) fn read(file: &FileName, bytes: &[u8], folder: Option<&FileName>) -> Result<Self> {
        let nodes: Arc<[Node]> = read::nodes(bytes, folder).map_err(|cause| storage::fault(file, None, cause))?.into();
        let kept = nodes.iter().map(|node| node.primitives.clone()).enumerate().collect();
        Ok(Self { file: file.into(), nodes, kept, title: None, placing: Matrix4::identity(), up: Up::Y })
    }

    /// The same, turned for a world with another axis up.
    pub fn with_up(&self, up: Up) -> Self {
        let axes = [Vector::x(), Vector::y(), Vector::z()].map(|axis| up.world(self.up.plan(axis)));
        Self { placing: nalgebra::Matrix3::from_columns(&axes).to_homogeneous() * self.placing, up, ..self.clone() }
    }

    /// The same, scaled about its origin, turned left by `heading` radians, and moved to `at`.
    pub fn placed(&self, at: impl Into<Point>, heading: f32, scale: f32) -> Result<Self> {
        let turn = Rotation3::from_axis_angle(
            &Unit::new_unchecked(self.up.vector()),
            in_range("heading", heading, -1.0e4..=1.0e4)?,
        );
        let placing = turn.to_homogeneous().prepend_scaling(in_range("scale", scale, SCALES)?);
        Ok(Self {
            placing: placing.append_translation(&checked_point("at", at)?.coords) * self.placing,
            ..self.clone()
        })
    }

    /// Only the nodes of this name with all that is under them, and the faces whose material has this name.
    pub fn part(&self, name: &str) -> Result<Self> {
        if !self.names().any(|own| is_called(own, name)) {
            return Err(self.lacks(name));
        }
        Ok(Self { title: Some(name.into()), ..self.sifted(name, true) })
    }

    /// All but that [part](Self::part), if it has one.
    pub fn without(&self, name: &str) -> Self {
        self.sifted(name, false)
    }

    /// The vertices, in the world, and the triangles of every mesh: what a collider or a navmesh is made from.
    pub fn triangles(&self) -> Result<(Vec<Point>, Vec<[u32; 3]>)> {
        let (vertices, triangles) = self.gathered(|primitive| &primitive.triangles)?;
        if triangles.is_empty() { Err(self.fault("has no faces")) } else { Ok((vertices, triangles)) }
    }

    /// Those of the nodes of this name, in the order of their numbers, but for a parent that only groups them. There
    /// is at least one.
    pub fn spawn_points(&self, name: &str) -> Result<Vec<SpawnPoint>> {
        let named =
            || self.kept.iter().map(|&(index, _)| index).filter(|&index| is_called(&self.nodes[index].name, name));
        let groups: BTreeSet<_> = named().filter_map(|index| self.nodes[index].parent).collect();
        let mut nodes: Vec<_> =
            named().filter(|index| !groups.contains(index)).map(|index| &self.nodes[index]).collect();
        nodes.sort_by_key(|node| number_of(&node.name));
        if nodes.is_empty() {
            Err(self.lacks(name))
        } else {
            Ok(nodes.iter().map(|node| self.spawn_point(node)).collect())
        }
    }

    fn spawn_point(&self, node: &Node) -> SpawnPoint {
        let pose = self.placing * node.pose;
        SpawnPoint { position: pose.column(3).xyz().into(), heading: self.up.heading(pose.column(2).xyz()) }
    }

    fn own_nodes(&self) -> impl Iterator<Item = &Node> {
        self.kept.iter().map(|&(index, _)| &self.nodes[index])
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let materials =
            self.kept.iter().flat_map(|(_, primitives)| primitives).map(|primitive| &primitive.material[..]);
        self.own_nodes().map(|node| &node.name[..]).chain(materials)
    }

    fn sifted(&self, name: &str, wanted: bool) -> Self {
        let mut is_named: Vec<bool> = Vec::with_capacity(self.nodes.len());
        for node in self.nodes.iter() {
            is_named.push(is_called(&node.name, name) || node.parent.is_some_and(|parent| is_named[parent]));
        }
        let sift = |(index, primitives): &(usize, Vec<Arc<Primitive>>)| {
            let is_kept =
                |primitive: &&Arc<Primitive>| (is_named[*index] || is_called(&primitive.material, name)) == wanted;
            let left: Vec<_> = primitives.iter().filter(is_kept).cloned().collect();
            (is_named[*index] == wanted || !left.is_empty()).then_some((*index, left))
        };
        Self { kept: self.kept.iter().filter_map(sift).collect(), ..self.clone() }
    }

    /// The faces or the edges of all its primitives, with the vertices of those that have any.
    fn gathered<const N: usize>(
        &self,
        elements: impl Fn(&Primitive) -> &[[u32; N]],
    ) -> Result<(Vec<Point>, Vec<[u32; N]>)> {
        let (mut vertices, mut all) = (Vec::new(), Vec::new());
        for (index, primitives) in &self.kept {
            let (name, pose) = (&self.nodes[*index].name, self.placing * self.nodes[*index].pose);
            let is_mirrored = pose.fixed_view::<3, 3>(0, 0).determinant() < 0.0;
            for primitive in primitives.iter().filter(|primitive| !elements(primitive).is_empty()) {
                all.extend(elements(primitive).iter().map(|element| {
                    let mut element = element.map(|corner| corner + vertices.len() as u32);
                    element.swap(0, usize::from(is_mirrored));
                    element
                }));
                for vertex in &primitive.vertices {
                    let placed = checked_point("a vertex", (pose * vertex.to_homogeneous()).xyz());
                    vertices.push(placed.map_err(|cause| self.fault(format!("node {name:.40?}: {cause}")))?);
                }
            }
        }
        Ok((vertices, all))
    }

    fn lacks(&self, name: &str) -> Error {
        self.fault(format!("nothing is named {name:.40?}: there are {}", listed(self.names())))
    }

    fn fault(&self, cause: impl std::fmt::Display) -> Error {
        let part = self.title.as_ref().map(|title| format!("{title:.40?}: "));
        storage::fault(&self.file, None, format!("{}{cause}", part.unwrap_or_default()))
    }
}
