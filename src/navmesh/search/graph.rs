//! The polygons that one query sees: those of the mesh, cut round the query's own obstructions.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::geometry::{Area, Pose, Rect, Vec2, Vec3, length};
use crate::navmesh::convex::{self, turn};
use crate::navmesh::grid::MAX_TILES;
use crate::navmesh::shape::{MAX_POLYGONS, Sheet};
use crate::navmesh::tiles::{Cell, Gate, PolygonId, Tiles};
use crate::navmesh::{BakeSettings, NavMesh};

/// The pieces of cut polygons are numbered from here.
const FIRST_PIECE: PolygonId = MAX_TILES as u32 * MAX_POLYGONS as u32;
/// Distances below this share of a cell are rounding.
const TOLERANCE: f32 = 0.01;
/// In choosing the nearest ground, a metre of height counts as this many along the ground.
const HEIGHT_WEIGHT: f32 = 2.0;
/// Units of work for testing a polygon against an obstruction, and for splitting one.
const TEST_WORK: u32 = 2;
const SPLIT_WORK: u32 = 8;

/// Something that one query treats as blocked or costly, though the mesh knows nothing of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Obstruction {
    rect: Rect,
    radius: f32,
    height: f32,
    toll: Option<f32>,
}

impl Obstruction {
    /// A solid rectangle that stands at `height`. The mesh's clearance is added all round.
    pub fn rect(rect: Rect, height: f32) -> Self {
        Self { rect, radius: 0.0, height, toll: None }
    }

    /// A solid disc. The mesh's clearance is added to its radius.
    pub fn disc(centre: Vec3, radius: f32) -> Self {
        let rect = Rect { centre: Pose { at: centre.xy(), ..Pose::default() }, half: Vec2::zeros() };
        Self { rect, radius, height: centre.z, toll: None }
    }

    /// The same shape, passable for `toll` more a metre.
    pub fn with_toll(self, toll: f32) -> Self {
        Self { toll: Some(toll.max(0.0)).filter(|toll| toll.is_finite()), ..self }
    }

    /// An octagon round it.
    fn outline(&self, clearance: f32) -> [Vec2; 8] {
        const TAN_SIXTEENTH_TURN: f32 = std::f32::consts::SQRT_2 - 1.0;
        let (half, far) = (self.rect.half, self.radius + clearance);
        let (long, short) = (half.add_scalar(far), half.add_scalar(far * TAN_SIXTEENTH_TURN));
        let front = [(long.x, -short.y), (long.x, short.y), (short.x, long.y), (-short.x, long.y)];
        std::array::from_fn(|i| {
            let sign = if i < 4 { 1.0 } else { -1.0 };
            self.rect.centre.offset(sign * front[i % 4].0, sign * front[i % 4].1)
        })
    }
}

/// A place on the mesh.
#[derive(Clone, Copy, Debug)]
pub(in crate::navmesh) struct Spot {
    pub polygon: PolygonId,
    pub at: Vec3,
}

/// A polygon as this query sees it. One that is blocked has no corners.
#[derive(Clone, Debug)]
struct Piece {
    corners: Vec<Vec2>,
    gates: Vec<Gate>,
    cost: f32,
    /// The mesh's polygon that it is part of.
    whole: PolygonId,
    /// For the piece that kept the whole's id, the other pieces.
    others: Vec<PolygonId>,
}

/// A snapshot of a mesh, which later re-bakes leave alone.
#[derive(Clone, Debug)]
pub(in crate::navmesh) struct Graph {
    pub tiles: Arc<Tiles>,
    pub revision: u64,
    pieces: FxHashMap<PolygonId, Piece>,
    splits: u32,
    has_tolls: bool,
}

impl Graph {
    pub fn new(mesh: &NavMesh) -> Self {
        Self {
            tiles: mesh.tiles.clone(),
            revision: mesh.revision(),
            pieces: FxHashMap::default(),
            splits: 0,
            has_tolls: false,
        }
    }

    pub fn settings(&self) -> &BakeSettings {
        &self.tiles.settings
    }

    /// False only if every metre costs the same.
    pub fn has_costs(&self) -> bool {
        self.tiles.has_costs || self.has_tolls
    }

    /// In metres.
    pub fn tolerance(&self) -> f32 {
        TOLERANCE * self.settings().cell_size
    }

    #[inline]
    pub fn cell(&self, id: PolygonId) -> Cell<'_> {
        if !self.pieces.is_empty()
            && let Some(piece) = self.pieces.get(&id)
        {
            return Cell { corners: &piece.corners, gates: &piece.gates, cost: piece.cost };
        }
        let (tile, index) = self.tiles.find(id);
        tile.cell(index)
    }

    fn whole(&self, id: PolygonId) -> PolygonId {
        if id < FIRST_PIECE { id } else { self.pieces[&id].whole }
    }

    /// The point of a polygon's ground over or under `at`.
    pub fn ground(&self, id: PolygonId, at: Vec2) -> Vec3 {
        let (tile, index) = self.tiles.find(self.whole(id));
        at.push(tile.height(index, at, self.settings()))
    }

    /// A polygon's height, if it is level.
    pub fn level(&self, id: PolygonId) -> Option<f32> {
        let (tile, index) = self.tiles.find(self.whole(id));
        if let Sheet::Level(height) = tile.sheet(index) { Some(*height) } else { None }
    }

    /// The polygons that may touch `area`.
    pub fn near(&self, area: Area) -> impl Iterator<Item = PolygonId> {
        let others = |id| self.pieces.get(&id).map_or(&[][..], |piece| &piece.others).iter().copied();
        let all = self.tiles.near(area).flat_map(move |id| std::iter::once(id).chain(others(id)));
        all.filter(|&id| !self.cell(id).corners.is_empty())
    }

    /// A polygon's nearest point to `point`, and a measure of how far that is.
    pub fn approach(&self, polygon: PolygonId, point: Vec3) -> (Spot, f32) {
        let at = self.ground(polygon, convex::nearest(self.cell(polygon).corners, point.xy()));
        let gap = at - point;
        (Spot { polygon, at }, Vec3::new(gap.x, gap.y, HEIGHT_WEIGHT * gap.z).norm())
    }

    /// The nearest place within `reach` along the ground and `rise` up or down.
    pub fn locate(&self, point: Vec3, reach: f32, rise: f32) -> Option<Spot> {
        if !point.iter().all(|x| x.is_finite()) {
            return None;
        }
        let reach = reach + self.tolerance();
        let mut radius = self.tolerance();
        loop {
            let found = self.near(Area::around([point.xy()]).grown(radius)).map(|id| self.approach(id, point));
            let allowed =
                found.filter(|(spot, _)| length((spot.at - point).xy()) <= reach && (spot.at - point).z.abs() <= rise);
            let best = allowed.min_by(|a, b| a.1.total_cmp(&b.1));
            if radius >= reach || reach.is_nan() || best.is_some_and(|best| best.1 <= radius) {
                return best.map(|best| best.0);
            }
            radius = best.map_or((4.0 * radius).max(self.settings().reach), |best| best.1).min(reach);
        }
    }

    /// Where the end of a route that is wanted at `point` lies.
    pub fn snap(&self, point: Vec3) -> Option<Spot> {
        self.locate(point, self.settings().reach, self.settings().vertical_reach())
    }

    /// Cuts an obstruction out, and returns the work that took.
    pub fn obstruct(&mut self, obstruction: &Obstruction) -> u32 {
        let (outline, gap) = (obstruction.outline(self.settings().clearance), self.settings().level_gap());
        let foot = obstruction.rect.centre.at.push(obstruction.height);
        let touches = |graph: &Self, id| (graph.approach(id, foot).0.at.z - foot.z).abs() < gap;
        self.cut(&outline, obstruction.toll, touches)
    }

    /// Cuts a convex outline out of the polygons that it `touches`, or adds a toll there. Returns the work done.
    pub fn cut(&mut self, outline: &[Vec2], toll: Option<f32>, touches: impl Fn(&Self, PolygonId) -> bool) -> u32 {
        if !outline.iter().flatten().all(|x| x.is_finite()) || convex::area(outline) <= 0.0 {
            return TEST_WORK;
        }
        let near: Vec<_> = self.near(Area::around(outline.iter().copied())).collect();
        self.has_tolls |= toll.is_some();
        let (tested, splits) = (near.len() as u32, self.splits);
        for id in near {
            if !convex::overlap(self.cell(id).corners, outline) || !touches(self, id) {
                continue;
            }
            if convex::sides(outline).all(|(a, b)| a == b || self.keep_left(id, a, b)) {
                match toll {
                    Some(toll) => self.piece(id).cost += toll,
                    None => self.remove(id),
                }
            }
        }
        TEST_WORK * (tested + 1) + SPLIT_WORK * (self.splits - splits)
    }

    fn piece(&mut self, id: PolygonId) -> &mut Piece {
        self.pieces.entry(id).or_insert_with(|| {
            let (tile, index) = self.tiles.find(id);
            let Cell { corners, gates, cost } = tile.cell(index);
            Piece { corners: corners.to_vec(), gates: gates.to_vec(), cost, whole: id, others: Vec::new() }
        })
    }

    fn remove(&mut self, id: PolygonId) {
        self.piece(id).corners.clear();
        for gate in std::mem::take(&mut self.piece(id).gates) {
            self.piece(gate.to).gates.retain(|back| back.to != id);
        }
    }

    /// Splits off what is to the right of the line from `a` through `b`. False if that would be all of it.
    fn keep_left(&mut self, id: PolygonId, a: Vec2, b: Vec2) -> bool {
        let (scale, tolerance) = (1.0 / length(b - a), self.tolerance());
        let side = |point: Vec2| Some(turn(a, b, point) * scale).filter(|side| side.abs() > tolerance).unwrap_or(0.0);
        let corners = self.cell(id).corners;
        let [any_left, any_right] = [1.0, -1.0].map(|sign| corners.iter().any(|&corner| sign * side(corner) > 0.0));
        if !any_left || !any_right {
            return any_left;
        }
        let (left, right) = (convex::clipped(corners, side), convex::clipped(corners, |point| -side(point)));
        // The left part runs along the cut from where it leaves the right side to where it enters it.
        let crossing = |(p, q): (Vec2, Vec2)| p + (q - p) * (side(p) / (side(p) - side(q)));
        let from = convex::sides(corners).find(|&(p, q)| side(p) >= 0.0 && side(q) < 0.0).map_or(a, crossing);
        let to = convex::sides(corners).find(|&(p, q)| side(p) < 0.0 && side(q) >= 0.0).map_or(b, crossing);
        let new = FIRST_PIECE + self.splits;
        self.splits += 1;
        let (mut kept, mut given) =
            (vec![Gate { to: new, left: to, right: from }], vec![Gate { to: id, left: from, right: to }]);
        for gate in std::mem::take(&mut self.piece(id).gates) {
            let (first, second) = (side(gate.left), side(gate.right));
            let back = &mut self.piece(gate.to).gates;
            back.retain(|back| (back.to, back.left, back.right) != (id, gate.right, gate.left));
            let middle = (first * second < 0.0).then(|| crossing((gate.left, gate.right)));
            let parts = match middle {
                Some(middle) => {
                    [Some((Gate { right: middle, ..gate }, first)), Some((Gate { left: middle, ..gate }, second))]
                }
                None => [Some((gate, first + second)), None],
            };
            for (part, side) in parts.into_iter().flatten() {
                let (owner, gates) = if side >= 0.0 { (id, &mut kept) } else { (new, &mut given) };
                gates.push(part);
                back.push(Gate { to: owner, left: part.right, right: part.left });
            }
        }
        let piece = self.piece(id);
        (piece.corners, piece.gates) = (left, kept);
        let (cost, whole) = (piece.cost, piece.whole);
        self.pieces.insert(new, Piece { corners: right, gates: given, cost, whole, others: Vec::new() });
        self.piece(whole).others.push(new);
        true
    }

    /// Goes straight from `from`, in `polygon`, towards `to`, and pushes the gates that it passes.
    pub fn walk(&self, mut polygon: PolygonId, from: Vec2, to: Vec2, passed: &mut Vec<Gate>) -> Walk {
        /// Only a damaged mesh could lead a straight line through more polygons.
        const MAX_STEPS: usize = 100_000;
        let (along, distance) = (to - from, length(to - from));
        let slack = self.tolerance() * distance;
        let (mut share, mut cost) = (0.0_f32, 0.0);
        for _ in 0..MAX_STEPS {
            let cell = self.cell(polygon);
            // Of the gates that the line leaves by, give or take rounding, the one that it meets most squarely.
            let mut exit: Option<(&Gate, f32)> = None;
            for gate in cell.gates {
                let (left, right) = (turn(from, to, gate.left), turn(from, to, gate.right));
                if left > right && left.min(-right) >= exit.map_or(-slack, |best| best.1) {
                    exit = Some((gate, left.min(-right)));
                }
            }
            let leaves_at = |a: Vec2, b: Vec2| turn(a, b, from) / along.perp(&(b - a));
            let end = match exit {
                Some((gate, _)) => leaves_at(gate.right, gate.left),
                None => {
                    let facing = convex::sides(cell.corners).filter(|(a, b)| along.perp(&(b - a)) > slack);
                    facing.map(|(a, b)| leaves_at(a, b)).fold(1.0, f32::min)
                }
            };
            let end = if (1.0 - end) * distance > self.tolerance() { end.max(share) } else { 1.0 };
            cost += (end - share) * distance * cell.cost;
            share = end;
            let Some((gate, _)) = exit.filter(|_| end < 1.0) else { break };
            passed.push(*gate);
            polygon = gate.to;
        }
        Walk { polygon, share, cost }
    }
}

/// How a straight line across the mesh ended.
pub(in crate::navmesh) struct Walk {
    pub polygon: PolygonId,
    /// How much of the way it got: 1 if it arrived.
    pub share: f32,
    pub cost: f32,
}
