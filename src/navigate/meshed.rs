//! Which navmesh a car plans on, and what route fitting takes from it.

use super::Orders;
use super::surroundings::{Sensed, nearest_to};
use crate::context::{Context, NavMeshId};
use crate::geometry::{Area, Vec2, Vec3, Wall, left_of, length};
use crate::navmesh::{BakeSettings, NavMesh};
use crate::plan::{Patch, spend};

/// A mesh's edge is within this many cells of where the true obstacle would put it.
const EDGE_ERROR_CELLS: f32 = 3.0;
/// An edge is on the way's level if it is within this share of the car's height of it.
const LEVEL_SHARE: f32 = 0.6;
/// A drop is located to this share of the car's width.
const BRINK_PRECISION: f32 = 0.04;
/// In clearances: the strides in which a rim is cut back from a corner, and how far from the mesh it must then be.
const CORNER_STRIDE: f32 = 0.25;
const CORNER_CLEARANCE: f32 = 0.7;
const MOST_STRIDES: f32 = 12.0;
const LOOKUP_WORK: u32 = 5;
const BRINK_WORK: u32 = 40;

impl Orders {
    /// The mesh that was asked for; or the one that fits the car most closely; or the one that comes nearest to it.
    pub(super) fn mesh<'w>(&self, context: &Context<'w>) -> Option<&'w (NavMeshId, NavMesh)> {
        let (spec, all) = (context.spec(), &context.world.navmeshes.all);
        let easy_slope = if all.len() > 1 { BakeSettings::from(spec).easy_slope() } else { 0.0 };
        let misfit = |(id, mesh): &(NavMeshId, NavMesh)| {
            let settings = mesh.settings();
            let spare = [settings.clearance() - 0.5 * spec.width, settings.height() - spec.height];
            let shortfall = spare.iter().map(|spare| (-spare - 0.01 * spec.width).max(0.0)).sum::<f32>();
            let slopes = (settings.max_slope() - spec.max_slope).abs() + (settings.easy_slope() - easy_slope).abs();
            let strangeness =
                settings.groups().map_or(1, |stated| if stated == context.mind.observer.groups { 0 } else { 2 });
            (
                Some(*id) != self.mesh,
                strangeness == 2,
                shortfall,
                strangeness,
                spare[0].abs() + 0.1 * spare[1].abs(),
                slopes,
            )
        };
        let usable = all.iter().filter(|(_, mesh)| mesh.settings().up() == context.up());
        usable.min_by(|a, b| misfit(a).partial_cmp(&misfit(b)).unwrap_or(std::cmp::Ordering::Equal))
    }
}

impl Sensed<'_, '_> {
    /// Adds the mesh's edges that no wall explains (drops, low ceilings, closed areas), moved back out by its clearance.
    pub fn add_rims(&self, area: &Area, ground: &[Vec3], walls: &mut Vec<Wall>, budget: &mut u32) {
        let (Some((_, mesh)), Some(&from)) = (self.orders.mesh(self.context), ground.get(ground.len() / 2)) else {
            return;
        };
        let (spec, settings, solid) = (self.context.spec(), mesh.settings(), walls.len());
        let mut edges = Vec::new();
        spend(budget, mesh.edges_near(from, area, &mut edges));
        // An edge across the mouth of a passage that is too narrow for the mesh is that far from its sides.
        let error = EDGE_ERROR_CELLS * settings.cell_size() + settings.clearance();
        let mut close = Vec::new();
        for [a, b] in edges {
            let span = (b - a).xy();
            let out = left_of(span) * (-settings.clearance() / length(span).max(f32::EPSILON));
            let bounds = Area::around([a.xy() + out, b.xy() + out]).grown(error);
            close.clear();
            close.extend(walls[..solid].iter().filter(|wall| wall.area().overlaps(&bounds)));
            let pieces = (length(span) / spec.length).ceil().max(1.0);
            spend(budget, solid as u32 / 48 + pieces as u32);
            for piece in 0..pieces as usize {
                let [from, middle, to] = [0.0, 0.5, 1.0].map(|share| a.lerp(&b, (piece as f32 + share) / pieces));
                let rim = Wall { a: from.xy() + out, b: to.xy() + out, radius: 0.0 };
                let is_explained = close.iter().any(|wall: &Wall| wall.distance_to(middle.xy() + out) < error);
                if !is_explained && (nearest_to(ground, &rim).z - middle.z).abs() < LEVEL_SHARE * spec.height {
                    let ends = [(from, to), (to, from)].map(|(end, other)| self.rim_end(mesh, end, other, out, budget));
                    if let [Some(a), Some(b)] = ends {
                        walls.push(Wall { a, b, radius: 0.0 });
                    }
                }
            }
        }
    }

    /// Where the rim that lies `out` from an edge ends. An edge runs on round a corner by the mesh's clearance, so its
    /// `end` is moved towards the `other` until there is really something beside it.
    fn rim_end(&self, mesh: &NavMesh, end: Vec3, other: Vec3, out: Vec2, budget: &mut u32) -> Option<Vec2> {
        let (settings, span) = (mesh.settings(), length((other - end).xy()));
        let reach = EDGE_ERROR_CELLS * settings.cell_size() + settings.clearance();
        let (stride, clear) = (CORNER_STRIDE * settings.clearance(), CORNER_CLEARANCE * settings.clearance());
        (0..=(span / stride.max(f32::EPSILON)).min(MOST_STRIDES) as usize).find_map(|strides| {
            let edge = end.lerp(&other, strides as f32 * stride / span.max(f32::EPSILON));
            let rim = edge + out.push(0.0);
            let is_off_mesh = || mesh.ground(rim, clear).is_none_or(|ground| length((ground.at - rim).xy()) >= clear);
            self.brink(edge, out, reach, budget).or_else(|| is_off_mesh().then(|| rim.xy()))
        })
    }

    /// Where the ground really ends, if that is within `reach` metres of a point on the mesh's edge in the
    /// direction `out`. The mesh knows it only to a cell or so, and a narrow bridge has less than that to spare.
    fn brink(&self, edge: Vec3, out: Vec2, reach: f32, budget: &mut u32) -> Option<Vec2> {
        let (prober, spec) = (self.context.prober(), self.context.spec());
        spend(budget, BRINK_WORK);
        let (start, out) = (prober.cast(edge, 0.5 * spec.height)?, out.try_normalize(0.0)?);
        let last = prober.walk_within(start, edge.xy() + out * reach, BRINK_PRECISION * spec.width).err()?;
        Some(last.at.xy())
    }

    /// The ground in `area` that costs more than plain ground, on the level of `from`.
    pub fn costly_patches(&self, area: &Area, from: Vec3, budget: &mut u32) -> Vec<Patch> {
        let mut patches = Vec::new();
        if let Some((_, mesh)) = self.orders.mesh(self.context) {
            spend(
                budget,
                mesh.costly_near(from, area, |corners, cost| patches.push(Patch { corners: corners.to_vec(), cost })),
            );
        }
        patches
    }

    /// The sides of areas that have ground on their left which costs more than the way does.
    pub fn costly_borders(&self, area: &Area, ground: &[Vec3], budget: &mut u32) -> Vec<Wall> {
        let Some((_, mesh)) = self.orders.mesh(self.context).filter(|(_, mesh)| !mesh.areas().is_empty()) else {
            return Vec::new();
        };
        let (settings, up) = (mesh.settings(), self.context.up());
        let cost = |at: Vec3| mesh.ground(at, 0.0).map(|ground| ground.cost);
        // The way runs along the very border of what it avoids, so it is the cheaper side of it that counts.
        let cost_of_step = |pair: &[Vec3]| {
            let aside = left_of((pair[1] - pair[0]).xy()).try_normalize(0.0)?.push(0.0) * settings.cell_size();
            [pair[0] + aside, pair[0] - aside].into_iter().filter_map(cost).reduce(f32::min)
        };
        let own = ground.windows(2).filter_map(cost_of_step).fold(0.0, f32::max);
        spend(budget, 2 * LOOKUP_WORK * ground.len() as u32);
        let mut verges = Vec::new();
        for outline in mesh.areas().iter().filter(|area| area.cost().is_some()).map(|area| area.outline()) {
            spend(budget, 1 + outline.len() as u32 / 32);
            for (a, b) in outline.iter().zip(outline.iter().cycle().skip(1)) {
                let side = Wall { a: up.plan(a.coords).xy(), b: up.plan(b.coords).xy(), radius: 0.0 };
                let Some(left) = left_of(side.b - side.a).try_normalize(0.0).filter(|_| side.area().overlaps(area))
                else {
                    continue;
                };
                spend(budget, 2 * LOOKUP_WORK);
                let reach = settings.clearance() + EDGE_ERROR_CELLS * settings.cell_size();
                let (middle, height) = (0.5 * (side.a + side.b), nearest_to(ground, &side).z);
                let is_costly = |way: f32| cost((middle + left * way).push(height)).is_some_and(|cost| cost > own);
                match (is_costly(reach), is_costly(-reach)) {
                    (true, false) => verges.push(side),
                    (false, true) => verges.push(Wall { a: side.b, b: side.a, ..side }),
                    _ => {}
                }
            }
        }
        verges
    }
}

impl<'w> Context<'w> {
    /// The mesh that this car plans on by default.
    pub(crate) fn navmesh(&self) -> Option<&'w NavMesh> {
        Orders::new([0.0; 3].into()).mesh(self).map(|(_, mesh)| mesh)
    }
}
