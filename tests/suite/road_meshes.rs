//! Paths from roads that were modelled.

use std::f32::consts::TAU;

use wheelman::{Path, PathShape, Point, Up, Vector, Waypoint};

/// A road's left and right edges.
pub struct Strip(pub Vec<[Point; 2]>);

impl Strip {
    /// `shape` gives the middle, the width and the bank for a share of the way.
    pub fn new(rungs: u16, shape: impl Fn(f32) -> (Point, f32, f32)) -> Self {
        let rung = |index: u16| {
            let share = f32::from(index) / f32::from(rungs);
            let (middle, width, bank) = shape(share);
            let left = Vector::y().cross(&(shape(share + 1.0e-3).0 - shape(share - 1.0e-3).0)).normalize();
            let half = 0.5 * width * (left - Vector::y() * bank.tan());
            [middle + half, middle - half]
        };
        Self((0..=rungs).map(rung).collect())
    }

    /// Anticlockwise from above.
    pub fn ring(radius: f32, width: f32, bank: f32) -> Self {
        Self::new(64, |share| (Point::origin() + Up::Y.direction(TAU * share) * radius, width, bank))
    }

    pub fn straight(from: [f32; 2], to: [f32; 2], width: f32) -> Self {
        let [from, to] = [from, to].map(|[x, z]| Point::new(x, 0.0, z));
        Self::new(1, |share| (from.lerp(&to, share), width, 0.0))
    }

    /// With no vertex shared, as in a flat-shaded export.
    pub fn faces(&self) -> Vec<[Point; 3]> {
        self.0
            .windows(2)
            .flat_map(|pair| [[pair[0][0], pair[0][1], pair[1][1]], [pair[0][0], pair[1][1], pair[1][0]]])
            .collect()
    }
}

fn path_on(faces: &[[Point; 3]]) -> wheelman::Result<Path> {
    let triangles: Vec<_> = (0..faces.len() as u32).map(|face| [0, 1, 2].map(|corner| 3 * face + corner)).collect();
    Path::from_mesh(faces.concat(), &triangles, Up::Y)
}

pub fn width(point: &Waypoint) -> f32 {
    point.edges().map_or(0.0, |(left, right)| left + right)
}

/// Whether it is that ring, driven anticlockwise.
#[track_caller]
pub fn assert_is_ring(path: &Path, radius: f32, wide: f32, bank: f32) {
    assert_eq!(path.shape(), PathShape::Loop);
    assert!((path.length() - TAU * radius).abs() < 0.01 * TAU * radius, "{} m", path.length());
    for pair in path.waypoints().windows(2) {
        let (point, at) = (pair[0], pair[0].position().coords);
        assert!((at.norm() - radius).abs() < 0.1 && (width(&point) - wide).abs() < 0.1, "{point:?}");
        assert!((point.bank() - bank).abs() < 0.005, "{point:?}");
        assert!(at.cross(&pair[1].position().coords).y > 0.0);
    }
}

fn anticlockwise(path: Path) -> Path {
    let [a, b] = [0, 1].map(|index| path.waypoints()[index].position().coords);
    if a.cross(&b).y > 0.0 { path } else { path.reversed() }
}

#[test]
fn a_ring_gives_its_width_and_banking_however_it_was_modelled() {
    let top = Strip::ring(50.0, 10.0, 0.2).faces();
    let flipped = |face: &[Point; 3]| [face[1], face[0], face[2]];
    let under: Vec<_> = top.iter().map(|face| flipped(face).map(|corner| corner - Vector::y())).collect();
    let mixed = top.iter().enumerate().map(|(index, face)| if index % 5 == 0 { flipped(face) } else { *face });
    let inside_out: Vec<_> = top.iter().map(flipped).collect();
    for faces in
        [top.clone(), [&top[..], &under].concat(), mixed.collect(), [&top[..], &inside_out].concat(), inside_out]
    {
        assert_is_ring(&anticlockwise(path_on(&faces).unwrap()), 50.0, 10.0, 0.2);
    }
}

#[test]
fn any_winding_road_is_followed_from_end_to_end() {
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let [sway, waves, rise, wide, flare] = [60.0, 3.0, 12.0, 8.0, 0.3].map(|most| most * rng.f32());
        let shape = |share: f32| {
            let middle = Point::new(400.0 * share, rise * (7.0 * share).sin(), sway * (TAU * waves * share).sin());
            (middle, (4.0 + wide) * (1.0 + flare * (9.0 * share).sin()), 0.0)
        };
        let mut faces = Strip::new(rng.u16(150..400), shape).faces();
        rng.shuffle(&mut faces);
        let path = path_on(&faces).unwrap().starting_near([0.0; 3]);
        let (points, reach) = (path.waypoints(), 0.7 * (4.0 + wide));
        assert!((points[0].position() - shape(0.0).0).norm() < reach, "seed {seed}");
        assert!((points[points.len() - 1].position() - shape(1.0).0).norm() < reach, "seed {seed}");
        for point in points {
            let places = (0..=4000).map(|step| shape(step as f32 / 4000.0));
            let off = |place: &(Point, f32, f32)| (place.0 - point.position()).norm();
            let near = places.min_by(|a, b| off(a).total_cmp(&off(b))).unwrap();
            assert!(
                off(&near) < 0.04 * near.1 && (width(point) - near.1).abs() < 0.06 * near.1,
                "seed {seed}: {point:?}"
            );
        }
    }
}

#[test]
fn a_road_may_cross_over_itself() {
    let eight = |share: f32| {
        Point::new(120.0 * (TAU * share).sin(), 3.0 * (TAU * share).cos(), 50.0 * (2.0 * TAU * share).sin())
    };
    let path = path_on(&Strip::new(200, |share| (eight(share), 9.0, 0.0)).faces()).unwrap();
    let drawn = Path::new((0..200).map(|index| eight(index as f32 / 200.0))).unwrap().looped();
    assert!((path.length() - drawn.length()).abs() < 3.0 && path.shape() == PathShape::Loop);
}

#[test]
fn tiles_are_joined_where_a_corner_meets_a_side() {
    let tiles = [Strip::straight([0.0, 0.0], [100.0, 0.0], 8.0), Strip::straight([96.0, 4.0], [96.0, 80.0], 8.0)];
    let path = path_on(&tiles.map(|tile| tile.faces()).concat()).unwrap();
    assert!((160.0..176.0).contains(&path.length()), "{} m", path.length());
}

#[test]
fn a_road_that_cannot_be_one_path_is_refused_with_the_place() {
    let main = || Strip::straight([0.0, 0.0], [200.0, 0.0], 8.0);
    let side = |x: f32, to: f32| Strip::straight([x, 4.0], [x, to], 8.0);
    let cases = [
        (vec![main(), side(100.0, 60.0)], "branches"),
        (
            vec![main(), side(50.0, 30.0), side(150.0, 30.0), Strip::straight([46.0, 34.0], [154.0, 34.0], 8.0)],
            "branches",
        ),
        (vec![main(), Strip::straight([210.0, 0.0], [300.0, 0.0], 8.0)], "not joined"),
    ];
    for (strips, cause) in cases {
        let error = path_on(&strips.iter().flat_map(Strip::faces).collect::<Vec<_>>()).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("near ["), "{error}");
    }
}

#[test]
fn any_heap_of_triangles_gives_a_path_or_an_error() {
    let mut paths = 0;
    for seed in 0..2000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let count = rng.usize(..5);
        let mut corner = |_| Point::new(f32::from(rng.u8(..4)), 0.0, f32::from(rng.u8(..3)) * 3.0);
        let faces: Vec<[Point; 3]> = (0..count).map(|_| std::array::from_fn(&mut corner)).collect();
        paths += path_on(&faces).map_or(0, |path| usize::from(path.length() > 0.0));
    }
    assert!(paths > 0);
}

#[test]
fn two_edges_need_not_match_in_start_direction_or_count() {
    let rungs = Strip::ring(50.0, 10.0, -0.1).0;
    let left = Path::new(rungs[..64].iter().map(|rung| rung[0])).unwrap().looped();
    let right = Strip::new(100, |share| (Point::origin() + Up::Y.direction(TAU * share + 2.0) * 50.0, 10.0, -0.1)).0;
    let right = Path::new(right[..100].iter().rev().map(|rung| rung[1])).unwrap().looped();
    assert_is_ring(&Path::from_edges(&left, &right, Up::Y).unwrap(), 50.0, 10.0, -0.1);
    assert_is_ring(&Path::from_edges(&right, &left, Up::Y).unwrap().reversed(), 50.0, 10.0, -0.1);
}

#[test]
fn a_reversed_path_keeps_each_limit_on_its_stretch() {
    let points = [0.0, 10.0, 20.0].map(|x| Waypoint::new([x, 0.0, x * x]));
    let path =
        Path::from_waypoints([points[0].with_speed_limit(3.0).with_edges(1.0, 2.0), points[1], points[2]]).unwrap();
    for path in [path.clone(), path.looped()] {
        let back = path.reversed();
        let find = |x: f32| back.waypoints().iter().find(|point| point.position().x == x).unwrap();
        assert_eq!(
            (find(10.0).speed_limit(), find(0.0).speed_limit(), find(0.0).edges()),
            (Some(3.0), None, Some((2.0, 1.0)))
        );
        assert_eq!(back.reversed(), path);
    }
}
