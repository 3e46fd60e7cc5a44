//! The geometry that meshes are baked from, indexed by place, with a record of where it has changed.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::hash::{mix, mix_floats};
use crate::error::{Error, Result};
use crate::geometry::{Bounds, OriginShift, Point, Shift, Vector, checked_point};
use crate::scene::Groups;

/// A mesh that has missed more changes than this checks all of its tiles.
const REMEMBERED_CHANGES: usize = 4096;

/// Takes a triangle, and whether it is a face of a solid. Those run anticlockwise seen from outside.
pub(crate) type TriangleSink<'a> = dyn FnMut([Point; 3], bool) + 'a;

/// A piece of a level.
pub(crate) trait Part: Send + Sync {
    /// `None` if it has no end.
    fn bounds(&self) -> Option<Bounds>;
    /// Differs between parts that differ.
    fn fingerprint(&self) -> u64;
    /// Gives at least the triangles that touch `column`, which spans the level's whole height.
    fn triangles(&self, column: &Bounds, sink: &mut TriangleSink);
    fn groups(&self) -> Groups {
        Groups::ALL
    }
    /// Whether it is a solid box that is just its bounds.
    #[cfg(feature = "rapier")]
    fn fills_its_bounds(&self) -> bool {
        false
    }
    /// What it was before the origin was shifted, and how far it has moved since.
    fn unshifted(&self) -> Option<(&Arc<dyn Part>, Vector)> {
        None
    }
}

/// A part that has been moved with the origin, without a copy of its triangles.
struct Shifted(Arc<dyn Part>, Vector);

impl Part for Shifted {
    fn bounds(&self) -> Option<Bounds> {
        self.0.bounds().map(|bounds| Bounds::new(bounds.min() + self.1, bounds.max() + self.1))
    }

    fn fingerprint(&self) -> u64 {
        self.0.fingerprint()
    }

    fn triangles(&self, column: &Bounds, sink: &mut TriangleSink) {
        let column = Bounds::new(column.min() - self.1, column.max() - self.1);
        self.0.triangles(&column, &mut |corners, solid| sink(corners.map(|corner| corner + self.1), solid));
    }

    fn groups(&self) -> Groups {
        self.0.groups()
    }

    fn unshifted(&self) -> Option<(&Arc<dyn Part>, Vector)> {
        Some((&self.0, self.1))
    }
}

type Indexed<T> = GeomWithData<Rectangle<[f64; 3]>, T>;

fn envelope(bounds: &Bounds) -> AABB<[f64; 3]> {
    AABB::from_corners(bounds.min().cast().into(), bounds.max().cast().into())
}

fn indexed<T>(bounds: &Bounds, data: T) -> Indexed<T> {
    GeomWithData::new(envelope(bounds).into(), data)
}

fn bounds_of(envelope: AABB<[f64; 3]>) -> Bounds {
    Bounds::new(envelope.lower().map(|x| x as f32), envelope.upper().map(|x| x as f32))
}

/// Names something that was added to a [`Level`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PartId(u64);

/// The ground and walls that a [`NavMesh`](super::NavMesh) is baked from, in world coordinates.
///
/// It remembers where it was changed, so [`NavMesh::update`](super::NavMesh::update) re-bakes only those tiles.
/// Clones share their contents until one of them changes.
#[derive(Clone, Default)]
pub struct Level(Arc<Contents>);

#[derive(Clone, Default)]
struct Contents {
    parts: BTreeMap<PartId, Arc<dyn Part>>,
    index: RTree<Indexed<PartId>>,
    endless: Vec<PartId>,
    next_id: u64,
    /// Stands for all that has happened to the level.
    stamp: u64,
    /// The stamp before each change, where the change was, and the part if that was added.
    changes: VecDeque<(u64, Option<Bounds>, Option<PartId>)>,
}

impl Level {
    /// An empty level.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a thin surface, such as terrain, a ramp or a whole modelled level. Winding does not matter.
    pub fn add_surface(
        &mut self,
        vertices: impl IntoIterator<Item = impl Into<Point>>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Result<PartId> {
        Ok(self.insert(Arc::new(Triangles::new(vertices, triangles, false)?)))
    }

    /// Adds a closed shape, convex or not, with no ground inside it. Its triangles must all wind the same way.
    pub fn add_solid(
        &mut self,
        vertices: impl IntoIterator<Item = impl Into<Point>>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Result<PartId> {
        Ok(self.insert(Arc::new(Triangles::new(vertices, triangles, true)?)))
    }

    /// Adds a solid box along the world's axes.
    pub fn add_box(&mut self, bounds: Bounds) -> Result<PartId> {
        self.add_solid(box_corners(&bounds), BOX_TRIANGLES)
    }

    /// Takes a part out, and tells whether it was there.
    pub fn remove(&mut self, id: PartId) -> bool {
        let contents = Arc::make_mut(&mut self.0);
        let Some(part) = contents.parts.remove(&id) else { return false };
        match part.bounds() {
            Some(bounds) => _ = contents.index.remove(&indexed(&bounds, id)),
            None => contents.endless.retain(|&other| other != id),
        }
        contents.record(&*part, None);
        true
    }

    /// The box round everything that has an end, if there is any such thing.
    pub fn bounds(&self) -> Option<Bounds> {
        (self.0.index.size() > 0).then(|| bounds_of(self.0.index.root().envelope()))
    }

    /// A level of many parts at once, and their ids.
    #[cfg(feature = "rapier")]
    pub(crate) fn of(parts: Vec<Arc<dyn Part>>) -> (Self, Vec<PartId>) {
        let ids: Vec<_> = (0..parts.len() as u64).map(PartId).collect();
        let pairs = || ids.iter().copied().zip(&parts);
        let contents = Contents {
            index: RTree::bulk_load(pairs().filter_map(|(id, part)| Some(indexed(&part.bounds()?, id))).collect()),
            endless: pairs().filter(|(_, part)| part.bounds().is_none()).map(|(id, _)| id).collect(),
            next_id: parts.len() as u64,
            stamp: parts.iter().fold(0, |stamp, part| mix(stamp, part.fingerprint())),
            parts: pairs().map(|(id, part)| (id, part.clone())).collect(),
            changes: VecDeque::new(),
        };
        (Self(Arc::new(contents)), ids)
    }

    pub(crate) fn insert(&mut self, part: Arc<dyn Part>) -> PartId {
        let contents = Arc::make_mut(&mut self.0);
        let id = PartId(contents.next_id);
        contents.next_id += 1;
        match part.bounds() {
            Some(bounds) => contents.index.insert(indexed(&bounds, id)),
            None => contents.endless.push(id),
        }
        contents.record(&*part, Some(id));
        contents.parts.insert(id, part);
        id
    }

    /// The parts that may touch `bounds`, in the order in which they were added.
    pub(crate) fn ids_within(&self, bounds: &Bounds) -> Vec<PartId> {
        let found = self.0.index.locate_in_envelope_intersecting(envelope(bounds)).map(|entry| entry.data);
        let mut ids: Vec<_> = found.chain(self.0.endless.iter().copied()).collect();
        ids.sort_unstable();
        ids
    }

    pub(super) fn parts_within(&self, bounds: &Bounds) -> impl Iterator<Item = &dyn Part> {
        self.ids_within(bounds).into_iter().filter_map(|id| self.0.parts.get(&id).map(|part| &**part))
    }

    #[cfg(feature = "rapier")]
    pub(super) fn parts(&self) -> impl Iterator<Item = &dyn Part> {
        self.0.parts.values().map(|part| &**part)
    }

    pub(super) fn part_bounds(&self) -> impl Iterator<Item = Bounds> {
        self.0.parts.values().filter_map(|part| part.bounds())
    }

    pub(super) fn is_endless(&self) -> bool {
        !self.0.endless.is_empty()
    }

    pub(super) fn stamp(&self) -> u64 {
        self.0.stamp
    }

    /// Where it has changed since it had `stamp`, or `None` if that may be anywhere.
    pub(super) fn changes_since(&self, stamp: u64) -> Option<Vec<Bounds>> {
        let first = self.0.changes.iter().rposition(|change| change.0 == stamp)?;
        self.0.changes.range(first..).map(|change| change.1).collect()
    }

    /// The parts that have been added since it had `stamp`, if nothing else has changed.
    #[cfg(feature = "rapier")]
    pub(super) fn added_since(&self, stamp: u64) -> Option<Vec<&dyn Part>> {
        let first = self.0.changes.iter().rposition(|change| change.0 == stamp);
        let first = first.or((stamp == self.0.stamp).then_some(self.0.changes.len()))?;
        self.0.changes.range(first..).map(|change| Some(&**self.0.parts.get(&change.2?)?)).collect()
    }
}

impl Shift for Level {
    /// Meshes that are shifted too find no change in it.
    fn shift(&mut self, by: &mut OriginShift) {
        let contents = Arc::make_mut(&mut self.0);
        for part in contents.parts.values_mut() {
            let (first, so_far) = part.unshifted().unwrap_or((part, Vector::zeros()));
            *part = Arc::new(Shifted(first.clone(), so_far + by.offset()));
        }
        let entries = contents.parts.iter().filter_map(|(&id, part)| Some(indexed(&part.bounds()?, id)));
        contents.index = RTree::bulk_load(entries.collect());
        contents.changes.iter_mut().for_each(|(_, bounds, _)| bounds.shift(by));
    }
}

impl Contents {
    fn record(&mut self, part: &dyn Part, added: Option<PartId>) {
        if self.changes.len() == REMEMBERED_CHANGES {
            self.changes.pop_front();
        }
        self.changes.push_back((self.stamp, part.bounds(), added));
        self.stamp = mix(self.stamp, part.fingerprint());
    }
}

impl std::fmt::Debug for Level {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Level").field("parts", &self.0.parts.len()).finish_non_exhaustive()
    }
}

/// The faces of [`box_corners`], anticlockwise seen from outside: two each for -x, +x, -y, +y, -z and +z.
#[rustfmt::skip]
pub(crate) const BOX_TRIANGLES: [[u32; 3]; 12] = [
    [0, 4, 6], [0, 6, 2], [1, 3, 7], [1, 7, 5], [0, 1, 5], [0, 5, 4],
    [2, 6, 7], [2, 7, 3], [0, 2, 3], [0, 3, 1], [4, 5, 7], [4, 7, 6],
];

pub(crate) fn box_corners(bounds: &Bounds) -> [Point; 8] {
    let ends = [bounds.min(), bounds.max()];
    std::array::from_fn(|i| Point::new(ends[i & 1].x, ends[(i >> 1) & 1].y, ends[i >> 2].z))
}

/// Plain triangles.
struct Triangles {
    vertices: Vec<Point>,
    triangles: Vec<[u32; 3]>,
    /// Left out for a part so small that all of it is quicker to hand over.
    index: Option<RTree<Indexed<u32>>>,
    bounds: Bounds,
    solid: bool,
}

impl Triangles {
    const SMALL: usize = 64;
    const MAX_COUNT: usize = 50_000_000;

    fn new(
        vertices: impl IntoIterator<Item = impl Into<Point>>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
        solid: bool,
    ) -> Result<Self> {
        let vertices: Vec<Point> = vertices.into_iter().take(Self::MAX_COUNT + 1).map(Into::into).collect();
        let mut triangles: Vec<_> = triangles.into_iter().take(Self::MAX_COUNT + 1).collect();
        if triangles.is_empty() || triangles.len().max(vertices.len()) > Self::MAX_COUNT {
            return Err(Error::invalid("level part", format!("must have from 1 to {} triangles", Self::MAX_COUNT)));
        }
        // rerecast panics on an infinite vertex, and gives an empty mesh for a NaN.
        if let Some(i) = vertices.iter().position(|&vertex| checked_point("", vertex).is_err()) {
            checked_point(&format!("vertex {i}"), vertices[i])?;
        }
        if let Some(i) = triangles.iter().position(|corners| corners.iter().any(|&v| v as usize >= vertices.len())) {
            let cause = format!("is {:?}, but there are only {} vertices", triangles[i], vertices.len());
            return Err(Error::invalid(format!("triangle {i}"), cause));
        }
        let corners = |triangle: &[u32; 3]| triangle.map(|i| vertices[i as usize]);
        let volume = |triangle: &[u32; 3]| {
            let [a, b, c]: [Vector; 3] = corners(triangle).map(|corner| corner - vertices[0]);
            a.cast::<f64>().dot(&b.cast().cross(&c.cast()))
        };
        if solid && triangles.iter().map(volume).sum::<f64>() < 0.0 {
            triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        let around = |points: &[Point]| {
            let (min, max) = points.iter().fold((points[0], points[0]), |(min, max), p| (min.inf(p), max.sup(p)));
            Bounds::new(min, max)
        };
        let entries = triangles.iter().zip(0..).map(|(triangle, i)| indexed(&around(&corners(triangle)), i));
        let index = (triangles.len() > Self::SMALL).then(|| RTree::bulk_load(entries.collect()));
        Ok(Self { bounds: around(&vertices), vertices, triangles, index, solid })
    }
}

impl Part for Triangles {
    fn bounds(&self) -> Option<Bounds> {
        Some(self.bounds)
    }

    fn fingerprint(&self) -> u64 {
        let shape = self.triangles.iter().flatten().fold(self.solid.into(), |state, &i| mix(state, i.into()));
        mix_floats(shape, self.vertices.iter().flat_map(|vertex| [vertex.x, vertex.y, vertex.z]))
    }

    fn triangles(&self, column: &Bounds, sink: &mut TriangleSink) {
        let mut give = |triangle: &[u32; 3]| sink(triangle.map(|i| self.vertices[i as usize]), self.solid);
        match &self.index {
            Some(index) => index
                .locate_in_envelope_intersecting(envelope(column))
                .for_each(|entry| give(&self.triangles[entry.data as usize])),
            None => self.triangles.iter().for_each(give),
        }
    }
}
