//! The numbers in a glTF file's buffers. The `gltf` crate's readers trust the file, so each accessor is checked first.

use std::borrow::Cow;
use std::path::{Component, Path as FileName};

use ::gltf::accessor::{DataType, Dimensions, Item, Iter};
use ::gltf::buffer::{Source, View};
use ::gltf::{Accessor, Document};
use base64::Engine;

use super::MAX_FILE_BYTES;
use crate::geometry::Point;
use crate::storage;

/// In a whole scene, with each copy of a mesh counted.
pub(super) const MAX_NUMBERS: usize = 32_000_000;

/// One that cannot be had is a fault only if a mesh needs it.
pub(super) struct Buffers<'a>(Vec<Result<Cow<'a, [u8]>, String>>);

impl<'a> Buffers<'a> {
    pub fn new(document: &Document, blob: Option<&'a [u8]>, folder: Option<&FileName>) -> Self {
        let fetch = |source| match source {
            Source::Bin => blob.map(Cow::Borrowed).ok_or_else(|| "has no binary chunk: export it again".into()),
            Source::Uri(uri) => fetched(uri, folder).map(Cow::Owned),
        };
        Self(document.buffers().map(|buffer| fetch(buffer.source())).collect())
    }

    /// Meshes that were made smaller hold them as whole numbers.
    pub fn positions(&self, accessor: &Accessor) -> Result<Vec<Point>, String> {
        let unit = |largest: f32| if accessor.normalized() { largest.recip() } else { 1.0 };
        match (accessor.dimensions(), accessor.data_type()) {
            (Dimensions::Vec3, DataType::F32) => self.points::<f32>(accessor, 1.0),
            (Dimensions::Vec3, DataType::I16) => self.points::<i16>(accessor, unit(i16::MAX.into())),
            (Dimensions::Vec3, DataType::U16) => self.points::<u16>(accessor, unit(u16::MAX.into())),
            (Dimensions::Vec3, DataType::I8) => self.points::<i8>(accessor, unit(i8::MAX.into())),
            (Dimensions::Vec3, DataType::U8) => self.points::<u8>(accessor, unit(u8::MAX.into())),
            _ => Err(format!("accessor {} does not hold positions", accessor.index())),
        }
    }

    pub fn indices(&self, accessor: &Accessor) -> Result<Vec<u32>, String> {
        match (accessor.dimensions(), accessor.data_type()) {
            (Dimensions::Scalar, DataType::U8) => self.items(accessor, |index: u8| index.into()),
            (Dimensions::Scalar, DataType::U16) => self.items(accessor, |index: u16| index.into()),
            (Dimensions::Scalar, DataType::U32) => self.items(accessor, |index: u32| index),
            _ => Err(format!("accessor {} does not hold indices", accessor.index())),
        }
    }

    fn points<T: Item + Copy + Into<f32>>(&self, accessor: &Accessor, unit: f32) -> Result<Vec<Point>, String> {
        self.items(accessor, |point: [T; 3]| point.map(|number| unit * number.into()).into())
    }

    fn items<T: Item, U>(&self, accessor: &Accessor, convert: impl Fn(T) -> U) -> Result<Vec<U>, String> {
        let (index, count, size) = (accessor.index(), accessor.count(), accessor.size());
        if count == 0 {
            return Ok(Vec::new());
        }
        let mut spans = Vec::from_iter(accessor.view().map(|view| (view, accessor.offset(), count, size)));
        if let Some(sparse) = accessor.sparse() {
            let (indices, values) = (sparse.indices(), sparse.values());
            spans.push((indices.view(), indices.offset(), sparse.count(), indices.index_type().size()));
            spans.push((values.view(), values.offset(), sparse.count(), size));
        }
        let mut is_whole = count <= MAX_NUMBERS;
        for (view, offset, count, size) in spans {
            is_whole &= self.holds(&view, offset, count, size)?;
        }
        let data = |buffer: ::gltf::Buffer| self.0[buffer.index()].as_deref().ok();
        let items = is_whole.then(|| Iter::new(accessor.clone(), data)).flatten();
        let items =
            items.ok_or_else(|| format!("accessor {index} lies outside its data: the file is damaged or cut short"))?;
        // The length that a sparse accessor tells is not to be trusted.
        let mut all = Vec::new();
        items.take(count).for_each(|item| all.push(convert(item)));
        Ok(all)
    }

    /// Whether `view` has `count` things of `size` bytes from `offset` on.
    fn holds(&self, view: &View, offset: usize, count: usize, size: usize) -> Result<bool, String> {
        let (data, stride) = (self.0[view.buffer().index()].as_ref()?, view.stride().unwrap_or(size));
        let end = (offset as u128 + size as u128) + stride as u128 * count.saturating_sub(1) as u128;
        let is_inside = view.offset().checked_add(view.length()).is_some_and(|end| end <= data.len());
        Ok(count > 0 && stride >= size && end <= view.length() as u128 && is_inside)
    }
}

fn fetched(uri: &str, folder: Option<&FileName>) -> Result<Vec<u8>, String> {
    if let Some(data) = uri.strip_prefix("data:") {
        let encoded = data.split_once(',').map_or(data, |(_, encoded)| encoded);
        return base64::prelude::BASE64_STANDARD
            .decode(encoded)
            .map_err(|cause| format!("an embedded buffer: {cause}"));
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    let folder =
        folder.ok_or_else(|| format!("keeps its meshes in {name:.80?}: load it from a file, or export a .glb"))?;
    if !FileName::new(&name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err(format!("keeps its meshes in {name:.80?}, outside its own folder: move that in, or export a .glb"));
    }
    storage::read(&folder.join(name), MAX_FILE_BYTES)
        .map_err(|cause| format!("its meshes are in {cause}: keep that file beside it, or export a .glb"))
}
