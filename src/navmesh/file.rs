//! Saving and loading baked meshes.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::grid::{Block, Key, MAX_TILES};
use super::hash::mix;
use super::shape::Shape;
use super::tiles::{Tile, Tiles};
use super::{BakeSettings, NavArea, NavLink, NavMesh};
use crate::error::{Error, Result};
use crate::geometry::{Area, Bounds, Point, Up, Vec2};
use crate::scene::Groups;
use crate::storage;

const MAGIC: &[u8] = b"wheelman navmesh";
const VERSION: u32 = 2;
const FREE: f32 = 80.0_f32.to_radians();
const MAX_BYTES: u64 = 1 << 31;

/// Follows the magic, the version and its own checksum.
#[derive(Serialize, Deserialize)]
struct Record {
    up: Up,
    /// Cell size, clearance, height, step, slope and reach, bit for bit.
    sizes: [f32; 6],
    bounds: Option<Bounds>,
    areas: Vec<(Vec<Point>, Option<f32>, [f32; 2])>,
    tiles: Vec<(Key, u64, std::sync::Arc<Shape>)>,
}

/// Follows that from version 2 on.
#[derive(Serialize, Deserialize)]
struct Additions {
    easy_slope: f32,
    easy_kink: f32,
    links: Vec<(Point, Point, f32)>,
    /// The groups that it holds, and whether its settings state them.
    groups: (Groups, bool),
    grid_origin: [f64; 2],
}

fn checksum(bytes: &[u8]) -> [u8; 8] {
    bytes.iter().fold(0, |state, &byte| mix(state, byte.into())).to_le_bytes()
}

impl NavMesh {
    /// Writes the mesh, its settings, areas and links to a file, whole or not at all.
    pub fn save(&self, file: impl AsRef<Path>) -> Result<()> {
        storage::save(file.as_ref(), &self.to_bytes()?)
    }

    /// Reads what [`save`](Self::save) wrote. Its first [`update`](Self::update)s compare each tile with the level,
    /// and re-bake those that differ.
    pub fn load(file: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&file, &storage::read(file.as_ref(), MAX_BYTES)?)
    }

    /// What [`save`](Self::save) writes, for a game that packs its own assets.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let BakeSettings {
            up,
            cell_size,
            clearance,
            height,
            max_step,
            max_slope,
            easy_slope,
            easy_kink,
            reach,
            bounds,
            groups,
            grid_origin,
        } = *self.settings();
        let mut tiles: Vec<_> = self.tiles.all().map(|tile| (tile.key, tile.fingerprint, tile.shape.clone())).collect();
        tiles.retain(|tile| tile.1 != 0);
        tiles.sort_by_key(|tile| (tile.0.1, tile.0.0));
        let areas = self.areas.iter().map(|area| (area.outline.clone(), area.cost, area.heights)).collect();
        let sizes = [cell_size, clearance, height, max_step, max_slope, reach];
        let links = self.links.iter().map(|link| (link.lip, link.landing, link.cost)).collect();
        let body = postcard::to_stdvec(&(
            Record { up, sizes, bounds, areas, tiles },
            Additions { easy_slope, easy_kink, links, groups: (self.groups, groups.is_some()), grid_origin },
        ))
        .map_err(|error| Error::invalid("navmesh", error.to_string()))?;
        Ok([MAGIC, &VERSION.to_le_bytes(), &checksum(&body), &body].concat())
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave. Errors cite `name`.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        storage::within_limit(name.as_ref(), bytes, MAX_BYTES)?;
        Self::decode(bytes).map_err(|cause| storage::fault(name.as_ref(), None, cause))
    }

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        let (version, rest) =
            bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk).ok_or("is not a navmesh")?;
        let version = u32::from_le_bytes(*version);
        if !(1..=VERSION).contains(&version) {
            return Err(format!("has version {version}, but only versions 1 to {VERSION} can be read"));
        }
        let whole = rest.split_first_chunk().filter(|(sum, body)| **sum == checksum(body));
        let body = whole.ok_or("is damaged or cut short")?.1;
        let read = match version {
            // Slopes cost nothing in its tiles, so they must not in those that are baked again.
            1 => postcard::from_bytes(body).map(|record| {
                (
                    record,
                    Additions {
                        easy_slope: FREE,
                        easy_kink: FREE,
                        links: Vec::new(),
                        groups: (Groups::ALL, false),
                        grid_origin: [0.0; 2],
                    },
                )
            }),
            _ => postcard::from_bytes(body),
        };
        let (record, added): (Record, _) = read.map_err(|error| format!("is damaged: {error}"))?;
        record.mesh(added).map_err(|error| format!("is damaged: {error}"))
    }
}

impl Record {
    fn mesh(self, added: Additions) -> Result<NavMesh> {
        let [cell_size, clearance, height, max_step, max_slope, reach] = self.sizes;
        let settings = BakeSettings {
            up: self.up,
            bounds: self.bounds,
            groups: added.groups.1.then_some(added.groups.0),
            grid_origin: added.grid_origin,
            ..BakeSettings::default()
        };
        let settings = settings.with_cell_size(cell_size)?.with_clearance(clearance)?.with_height(height)?;
        let settings = settings.with_easy_slope(added.easy_slope)?.with_easy_kink(added.easy_kink)?;
        let settings = settings.with_max_step(max_step)?.with_max_slope(max_slope)?.with_reach(reach)?.checked()?;
        let areas = self.areas.into_iter().map(|(outline, cost, [low, high])| {
            let area = match cost {
                Some(cost) => NavArea::new(outline, cost),
                None => NavArea::closed(outline),
            };
            area?.with_heights(low, high)
        });
        let areas = areas.collect::<Result<Vec<_>>>()?;
        let world = settings.tiles_over(&Area::around([Vec2::zeros()]).grown(f32::MAX));
        let mut keys = BTreeSet::new();
        let tiles = self.tiles.into_iter().map(|(key, fingerprint, shape)| {
            let fault = |cause: &str| Error::invalid(format!("tile {key:?}"), cause);
            if Block::of(key).within(&world).count() == 0 || !keys.insert(key) || keys.len() as u64 > MAX_TILES {
                return Err(fault("outside the world, repeated, or one too many"));
            }
            shape.check().map_err(fault)?;
            Ok(Tile::new(key, std::sync::Arc::unwrap_or_clone(shape), fingerprint, &settings))
        });
        let mut mesh = NavMesh::of(Tiles::new(settings, tiles.collect::<Result<Vec<_>>>()?), areas, added.groups.0)?;
        let links = added.links.into_iter().map(|(lip, landing, cost)| NavLink::new(lip, landing)?.with_cost(cost));
        mesh.set_links(links.collect::<Result<Vec<_>>>()?)?;
        Ok(mesh)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::navmesh::Level;

    /// The checksum stops accidents, so it is put right here to reach the checks behind it.
    #[test]
    fn a_mangled_mesh_with_a_good_checksum_is_refused_or_answers_queries() {
        let mut level = Level::new();
        level.add_box(Bounds::new([0.0, -1.0, 0.0], [30.0, 0.0, 20.0])).unwrap();
        level.add_box(Bounds::new([12.0, 0.0, 0.0], [14.0, 3.0, 12.0])).unwrap();
        let ramp = [[18.0, 0.0, 14.0], [22.0, 0.6, 14.0], [22.0, 0.6, 19.0], [18.0, 0.0, 19.0]];
        level.add_surface(ramp, [[0, 1, 2], [0, 2, 3]]).unwrap();
        let bytes = NavMesh::bake(&level, BakeSettings::default()).unwrap().to_bytes().unwrap();
        let (head, body) = (&bytes[..MAGIC.len() + 4], &bytes[MAGIC.len() + 12..]);
        let (from, to, mut loaded) = ([4.0, 0.0, 4.0], [26.0, 0.0, 4.0], 0);
        for seed in 0..std::env::var("WHEELMAN_SEEDS").map_or(3000, |seeds| seeds.parse().unwrap()) {
            let (mut rng, mut body) = (fastrand::Rng::with_seed(seed), body.to_vec());
            for _ in 0..rng.usize(1..4) {
                // Most of the file is heights, which matter least.
                let end = if rng.bool() { body.len().min(200) } else { body.len() };
                body[rng.usize(..end)] = [0, 1, 127, 255, rng.u8(..)][rng.usize(..5)];
            }
            let outcome = std::panic::catch_unwind(|| {
                let mesh = NavMesh::from_bytes("mesh", &[head, &checksum(&body), &body].concat())?;
                let route = mesh.route_or_nearest(from, to);
                assert!(route.is_err() || route.is_ok_and(|route| route.length().is_finite()));
                Ok::<_, Error>((mesh.nearest_point(to, 5.0), mesh.polygons().count()))
            });
            match outcome.unwrap_or_else(|_| panic!("seed {seed}")) {
                Ok(_) => loaded += 1,
                Err(error) => assert!(error.to_string().starts_with("mesh: is damaged"), "{error}"),
            }
        }
        assert!(loaded > 300, "only {loaded} reached the queries");
    }
}
