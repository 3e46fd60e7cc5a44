//! Levels to bake.

use super::*;

#[rustfmt::skip]
pub const BOX: [[u32; 3]; 12] = [
    [0, 4, 6], [0, 6, 2], [1, 3, 7], [1, 7, 5], [0, 1, 5], [0, 5, 4],
    [2, 6, 7], [2, 7, 3], [0, 2, 3], [0, 3, 1], [4, 5, 7], [4, 7, 6],
];

/// A level that is described along the axes, and then turned and shifted.
pub struct Scene {
    pub level: Level,
    pub place: Isometry3<f32>,
}

impl Scene {
    pub fn empty(seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let shift = Vector::new(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * 600.0;
        let turned = Isometry3::new(shift, Vector::y() * rng.f32() * TAU);
        Self { level: Level::new(), place: if seed == 0 { Isometry3::identity() } else { turned } }
    }

    pub fn new(seed: u64, half_x: f32, half_z: f32) -> Self {
        let mut scene = Self::empty(seed);
        scene.solid([-half_x, -1.0, -half_z], [half_x, 0.0, half_z]);
        scene
    }

    pub fn at(&self, point: [f32; 3]) -> Point {
        self.place * Point::from(point)
    }

    pub fn solid(&mut self, min: [f32; 3], max: [f32; 3]) -> PartId {
        let corners: Vec<_> = (0..8).map(|i| self.at([0, 1, 2].map(|axis| [min, max][i >> axis & 1][axis]))).collect();
        self.level.add_solid(corners, BOX).unwrap()
    }

    pub fn wall(&mut self, x0: f32, z0: f32, x1: f32, z1: f32) -> PartId {
        self.solid([x0, 0.0, z0], [x1, 4.0, z1])
    }

    /// A thin sheet from one x and height to another.
    pub fn road(&mut self, from: [f32; 2], to: [f32; 2], half: f32) {
        let corners = [(from, -half), (to, -half), (to, half), (from, half)].map(|([x, y], z)| self.at([x, y, z]));
        self.level.add_surface(corners, [[0, 1, 2], [0, 2, 3]]).unwrap();
    }

    pub fn outline(&self, x0: f32, z0: f32, x1: f32, z1: f32) -> [Point; 4] {
        [(x0, z0), (x1, z0), (x1, z1), (x0, z1)].map(|(x, z)| self.at([x, 0.0, z]))
    }

    pub fn bake(&self) -> NavMesh {
        let mesh = NavMesh::bake(&self.level, VehicleSpec::sedan()).unwrap();
        assert_eq!(mesh.tile_failures().next(), None);
        mesh
    }

    pub fn route(&self, mesh: &NavMesh, from: [f32; 3], to: [f32; 3]) -> Result<Route, NoRoute> {
        mesh.route(self.at(from), self.at(to))
    }

    /// Points along a route, as the scene describes them.
    pub fn trace(&self, route: &Route) -> Vec<Point> {
        let legs = route.points().windows(2);
        legs.flat_map(|leg| (0..=40).map(|i| self.place.inverse() * leg[0].lerp(&leg[1], i as f32 / 40.0))).collect()
    }
}
