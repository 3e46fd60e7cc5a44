//! The nodes of a glTF file's scene, with their meshes.

use std::path::Path as FileName;
use std::sync::Arc;

use ::gltf::json::Root;
use ::gltf::json::validation::Checked;
use ::gltf::mesh::{Mode, Semantic};
use ::gltf::{Document, Glb};
use nalgebra::Matrix4;

use super::buffers::{Buffers, MAX_NUMBERS};
use crate::geometry::Point;
use crate::storage;

/// Extensions without which the shapes would be wrong, and what to do about each.
const UNREAD: [(&str, &str); 4] = [
    ("KHR_draco_mesh_compression", "is compressed with Draco: export it again without Data > Compression"),
    ("EXT_meshopt_compression", "is compressed with meshopt: export it again without compression"),
    ("KHR_meshopt_compression", "is compressed with meshopt: export it again without compression"),
    (INSTANCING, "uses GPU instances: export it again without Data > Scene Graph > GPU Instances"),
];
const INSTANCING: &str = "EXT_mesh_gpu_instancing";
/// The magic, the version and the length.
const GLB_HEADER_BYTES: usize = 12;

#[derive(Debug)]
pub(super) struct Node {
    pub name: String,
    pub parent: Option<usize>,
    /// To the file's frame.
    pub pose: Matrix4<f32>,
    pub is_scaled: bool,
    /// It has no mesh, camera or children.
    pub is_empty: bool,
    pub primitives: Vec<Arc<Primitive>>,
}

#[derive(Debug, Default)]
pub(super) struct Primitive {
    pub material: String,
    pub vertices: Vec<Point>,
    pub triangles: Vec<[u32; 3]>,
    pub edges: Vec<[u32; 2]>,
}

/// Other files are looked for in `folder`.
pub(super) fn nodes(bytes: &[u8], folder: Option<&FileName>) -> Result<Vec<Node>, String> {
    let glb = bytes.starts_with(b"glTF").then(|| container(bytes)).transpose()?;
    let document = document(&storage::text(glb.as_ref().map_or(bytes, |glb| &glb.json)))?;
    let buffers = Buffers::new(&document, glb.as_ref().and_then(|glb| glb.bin.as_deref()), folder);
    let scene = document.default_scene().or_else(|| document.scenes().next());
    let mut open: Vec<_> = scene.ok_or("has no scene")?.nodes().map(|node| (node, None)).collect();
    open.reverse();
    let (mut meshes, mut is_met) = (vec![None; document.meshes().len()], vec![false; document.nodes().len()]);
    let (mut nodes, mut numbers) = (Vec::<Node>::new(), 0);
    while let Some((node, parent)) = open.pop() {
        let name = node.name().unwrap_or_default();
        if std::mem::replace(&mut is_met[node.index()], true) {
            return Err(format!("node {} ({name:.40?}) is in the scene twice: the file is damaged", node.index()));
        }
        let mut primitives: Vec<Arc<Primitive>> = Vec::new();
        if let Some(mesh) = node.mesh() {
            numbers += mesh.primitives().map(|one| 1 + size_of(&one)).sum::<u64>();
            if numbers > MAX_NUMBERS as u64 {
                return Err(format!("has over {MAX_NUMBERS} vertices and corners: export a simpler copy to drive on"));
            }
            let read = || mesh.primitives().map(|one| primitive(&one, &buffers).map(Arc::new)).collect();
            let known = meshes[mesh.index()].get_or_insert_with(read);
            primitives = Result::clone(known).map_err(|cause: String| format!("node {name:.40?}: {cause}"))?;
        }
        let own = Matrix4::from(node.transform().matrix());
        nodes.push(Node {
            name: name.into(),
            parent,
            pose: parent.map_or(own, |parent: usize| nodes[parent].pose * own),
            is_scaled: !approx::abs_diff_eq!(own.column(0).norm(), 1.0, epsilon = 1.0e-3),
            is_empty: node.mesh().is_none() && node.camera().is_none() && node.children().len() == 0,
            primitives,
        });
        let children: Vec<_> = node.children().collect();
        open.extend(children.into_iter().rev().map(|child| (child, Some(nodes.len() - 1))));
    }
    Ok(nodes)
}

fn container(bytes: &[u8]) -> Result<Glb<'_>, String> {
    let length = bytes.get(8..GLB_HEADER_BYTES).and_then(|length| length.try_into().ok()).map(u32::from_le_bytes);
    let whole = length.and_then(|length| bytes.get(..length as usize)).filter(|whole| whole.len() >= GLB_HEADER_BYTES);
    Glb::from_slice(whole.ok_or("is cut short: copy or export it again")?)
        .map_err(|cause| format!("is not glTF 2.0: {cause}"))
}

fn document(text: &str) -> Result<Document, String> {
    if text.starts_with("version https://git-lfs") {
        return Err("is a pointer of Git LFS, not the model: run `git lfs pull`".into());
    }
    let mut root = Root::from_str(text).map_err(|cause| format!("is not glTF 2.0: {cause}"))?;
    let is_needed = |name: &str| {
        let needed = if name == INSTANCING { &root.extensions_used } else { &root.extensions_required };
        needed.iter().any(|needed| needed == name)
    };
    if let Some((_, advice)) = UNREAD.iter().find(|(name, _)| is_needed(name)) {
        return Err((*advice).into());
    }
    // A fault in how it looks or moves is no reason to refuse its shape.
    (root.extensions_required, root.images, root.textures, root.samplers) = Default::default();
    (root.animations, root.skins) = Default::default();
    root.nodes.iter_mut().for_each(|node| node.skin = None);
    for material in &mut root.materials {
        *material = ::gltf::json::Material { name: material.name.take(), ..Default::default() };
    }
    for primitive in root.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        primitive.targets = None;
        primitive.attributes.retain(|name, _| *name == Checked::Valid(Semantic::Positions));
        // The crate's own check of this one panics.
        if let Some(index) = primitive.attributes.values().find(|index| index.value() >= root.accessors.len()) {
            return Err(format!("is damaged: there is no accessor {index}"));
        }
    }
    Document::from_json(root).map_err(|cause| format!("is damaged: {:.200}", cause.to_string()))
}

fn size_of(primitive: &::gltf::Primitive) -> u64 {
    let accessors = primitive.get(&Semantic::Positions).into_iter().chain(primitive.indices());
    accessors.map(|accessor| accessor.count().min(MAX_NUMBERS) as u64).sum()
}

fn primitive(source: &::gltf::Primitive, buffers: &Buffers) -> Result<Primitive, String> {
    let Some(positions) = source.get(&Semantic::Positions) else { return Ok(Primitive::default()) };
    let vertices = buffers.positions(&positions)?;
    let order =
        source.indices().map_or_else(|| Ok((0..vertices.len() as u32).collect()), |own| buffers.indices(&own))?;
    if let Some(index) = order.iter().find(|&&index| index as usize >= vertices.len()) {
        return Err(format!("there is no vertex {index}: the file is damaged"));
    }
    let mut primitive =
        Primitive { material: source.material().name().unwrap_or_default().into(), vertices, ..Primitive::default() };
    let pairs = || order.windows(2).map(|pair| [pair[0], pair[1]]);
    match source.mode() {
        Mode::Points => {}
        Mode::Lines => primitive.edges = order.as_chunks().0.into(),
        Mode::LineStrip => primitive.edges = pairs().collect(),
        Mode::LineLoop => primitive.edges = pairs().chain(order.last().map(|&last| [last, order[0]])).collect(),
        Mode::Triangles => primitive.triangles = order.as_chunks().0.into(),
        Mode::TriangleFan => primitive.triangles = pairs().skip(1).map(|[b, c]| [order[0], b, c]).collect(),
        Mode::TriangleStrip => {
            let face = |(index, run): (usize, &[u32])| [run[0], run[1 + index % 2], run[2 - index % 2]];
            primitive.triangles = order.windows(3).enumerate().map(face).collect();
        }
    }
    Ok(primitive)
}
