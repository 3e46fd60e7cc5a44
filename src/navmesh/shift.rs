//! Moving a baked mesh with the origin. Its polygons lie on its own grid, so nothing is baked again.

use std::sync::Arc;

use super::area::Zone;
use super::shape::{Shape, Sheet};
use super::tiles::{Tile, Tiles};
use super::{NavArea, NavLink, NavMesh};
use crate::geometry::{OriginShift, Shift, WORLD_LIMIT};

impl Shift for NavArea {
    fn shift(&mut self, by: &mut OriginShift) {
        self.outline.shift(by);
        for height in self.heights.iter_mut().filter(|height| height.abs() < WORLD_LIMIT) {
            *height = (*height + by.rise()).clamp(-WORLD_LIMIT, WORLD_LIMIT);
        }
    }
}

impl Shift for NavLink {
    fn shift(&mut self, by: &mut OriginShift) {
        self.lip.shift(by);
        self.landing.shift(by);
    }
}

impl Shift for NavMesh {
    fn shift(&mut self, by: &mut OriginShift) {
        let mut settings = *self.settings();
        let step = settings.up.plan(by.offset());
        settings.bounds.shift(by);
        settings.grid_origin = [0, 1].map(|axis| settings.grid_origin[axis] + f64::from(step[axis]));
        let tiles = self.tiles.all().map(|tile| {
            let mut shape = Shape::clone(&tile.shape);
            for Sheet::Level(base) | Sheet::Uneven { base, .. } in &mut shape.sheets {
                *base += step.z;
            }
            Tile::new(tile.key, shape, tile.fingerprint, &settings)
        });
        self.tiles = Arc::new(Tiles::new(settings, tiles));
        self.areas.shift(by);
        self.zones = self.areas.iter().map(|area| Zone::new(area, settings.up)).collect();
        self.links.shift(by);
        self.changes.shift(by);
        self.backlog.interrupt();
        self.failures.values_mut().for_each(|failure| failure.shift(by));
    }
}
