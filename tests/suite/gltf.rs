//! Levels, tracks and spawn points from glTF files that the tests write.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, TAU};

use base64::Engine;
use serde_json::{Value, json};
use wheelman::gltf::Model;
use wheelman::racing::RacingLine;
use wheelman::rapier::Car;
use wheelman::rapier::rapier3d::prelude::ColliderBuilder;
use wheelman::{Path, Point, Race, Up, Vector, VehicleSpec};

use crate::rig::Rig;
use crate::road_meshes::{Strip, assert_is_ring, width};

const LINES: u8 = 1;
const TRIANGLES: u8 = 4;

#[derive(Clone)]
struct File {
    json: Value,
    bin: Vec<u8>,
}

impl File {
    fn new() -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": []}], "images": [{"uri": "missing.png"}],
            "extensionsRequired": ["KHR_texture_transform"], "extensionsUsed": ["KHR_texture_transform"],
            "nodes": [], "meshes": [], "accessors": [], "bufferViews": [], "materials": [],
        });
        Self { json, bin: Vec::new() }
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    fn root(mut self, node: Value) -> Self {
        let node = self.push("nodes", node);
        self.json["scenes"][0]["nodes"].as_array_mut().unwrap().push(node.into());
        self
    }

    fn primitive(&mut self, mode: u8, material: &str, points: &[Point]) -> Value {
        let view = json!({"buffer": 0, "byteOffset": self.bin.len(), "byteLength": 12 * points.len()});
        self.bin.extend(points.iter().flat_map(|point| point.iter().flat_map(|number| number.to_le_bytes())));
        let view = self.push("bufferViews", view);
        let accessor = json!({"bufferView": view, "componentType": 5126, "count": points.len(), "type": "VEC3", "min": [0, 0, 0], "max": [0, 0, 0]});
        let (accessor, material) =
            (self.push("accessors", accessor), self.push("materials", json!({"name": material})));
        json!({"attributes": {"POSITION": accessor}, "mode": mode, "material": material})
    }

    fn with(mut self, name: &str, mode: u8, points: &[Point]) -> Self {
        let primitive = self.primitive(mode, "Paint", points);
        let mesh = self.push("meshes", json!({"primitives": [primitive]}));
        self.root(json!({"name": name, "mesh": mesh}))
    }

    /// On the ring of 50 m, facing anticlockwise.
    fn with_start(self) -> Self {
        self.root(json!({"name": "Start", "translation": [0, 0, 50], "rotation": [0, FRAC_1_SQRT_2, 0, FRAC_1_SQRT_2]}))
    }

    fn text(&self, uri: Option<&str>) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.bin.len().max(1), "uri": uri}]);
        json.to_string()
    }

    fn glb(&self) -> Vec<u8> {
        let mut text = self.text(None).into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let number = |number: usize| (number as u32).to_le_bytes();
        let whole = number(28 + text.len() + self.bin.len());
        [
            b"glTF",
            &number(2)[..],
            &whole,
            &number(text.len()),
            b"JSON",
            &text,
            &number(self.bin.len()),
            b"BIN\0",
            &self.bin,
        ]
        .concat()
    }

    fn model(&self) -> Model {
        Model::from_bytes("level.glb", &self.glb()).unwrap()
    }
}

fn ring() -> File {
    File::new().with("Road", TRIANGLES, &Strip::ring(50.0, 10.0, 0.1).faces().concat()).with_start()
}

fn edge(side: usize) -> Vec<Point> {
    Strip::ring(50.0, 10.0, 0.1).0.windows(2).flat_map(|pair| [pair[0][side], pair[1][side]]).collect()
}

#[test]
fn a_track_is_the_same_in_each_container_and_begins_at_its_start() {
    let (file, folder) = (ring(), tempfile::tempdir().unwrap());
    let embedded =
        format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(&file.bin));
    std::fs::write(folder.path().join("my ring.bin"), &file.bin).unwrap();
    let forms = [
        ("a.glb", file.glb()),
        ("b.GLTF", file.text(Some("my%20ring.bin")).into()),
        ("c.gltf", format!("\u{feff}{}\r\n", file.text(Some(&embedded))).into()),
        ("d", file.glb()),
    ];
    for (name, bytes) in forms {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        let path = Path::load(folder.path().join(name)).unwrap();
        assert_is_ring(&path, 50.0, 10.0, 0.1);
        assert!((path.waypoints()[0].position() - Point::new(0.0, 0.0, 50.0)).norm() < 4.0);
    }
}

#[test]
fn loose_edges_give_a_line_or_a_road() {
    let model = ring().with("Edge.L", LINES, &edge(0)).with("Edge_R.001", LINES, &edge(1)).model();
    assert_is_ring(&model.part("edge").unwrap().path().unwrap(), 50.0, 10.0, 0.1);
    let line = model.part("Edge.L").unwrap().path().unwrap();
    assert!(line.waypoints().len() == 64 && (line.length() - TAU * 45.0).abs() < 0.2);
}

#[test]
fn a_lap_begins_at_its_start_in_the_middle_of_a_long_side_and_goes_that_way() {
    let corners = [[-20.0, 50.0], [200.0, 50.0], [90.0, 0.0], [-300.0, -90.0]].map(|[x, z]| Point::new(x, 0.0, z));
    for order in [[0, 1, 1, 2, 2, 3, 3, 0], [0, 3, 3, 2, 2, 1, 1, 0]] {
        let path =
            File::new().with("Line", LINES, &order.map(|corner| corners[corner])).with_start().model().path().unwrap();
        assert!((path.waypoints()[0].position() - Point::new(0.0, 0.0, 50.0)).norm() < 0.01);
        assert_eq!(path.waypoints()[1].position(), corners[1]);
    }
}

#[test]
fn an_object_that_is_named_for_its_road_may_have_verges_and_stray_edges() {
    let mut file = File::new().with_start();
    let primitives = [
        file.primitive(TRIANGLES, "Road", &Strip::ring(50.0, 10.0, 0.0).faces().concat()),
        file.primitive(TRIANGLES, "Grass", &Strip::ring(58.0, 6.0, 0.0).faces().concat()),
        file.primitive(LINES, "Road", &[Point::origin(), Point::new(2.0, 0.0, 0.0)]),
    ];
    let mesh = file.push("meshes", json!({"primitives": primitives}));
    let model = file.root(json!({"name": "Road_03.001", "mesh": mesh})).model();
    assert_is_ring(&model.part("Road").unwrap().path().unwrap(), 50.0, 10.0, 0.0);
}

#[test]
fn a_model_reads_no_file_outside_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("mods")).unwrap();
    std::fs::write(folder.path().join("ring.bin"), ring().bin).unwrap();
    std::fs::write(folder.path().join("mods/ring.gltf"), ring().text(Some("../ring.bin"))).unwrap();
    assert!(
        Model::load(folder.path().join("mods/ring.gltf")).unwrap_err().to_string().contains("outside its own folder")
    );
}

#[test]
fn empties_go_in_the_order_of_their_numbers_with_their_widths_and_tilts() {
    let (sine, cosine) = (-0.1_f32).sin_cos();
    let gate = |file: File, (name, z): (&str, f32)| {
        file.root(json!({"name": name, "translation": [0, 0, z], "scale": [4, 4, 4], "rotation": [0, 0, sine, cosine]}))
    };
    let model = [("Gate.010", 30.0), ("Gate", 0.0), ("Gate.9", 20.0), ("Gate.002", 10.0)]
        .into_iter()
        .fold(ring(), gate)
        .model();
    let path = model.part("Gate").unwrap().path().unwrap();
    assert_eq!(Vec::from_iter(path.waypoints().iter().map(|point| point.position().z)), [0.0, 10.0, 20.0, 30.0]);
    // Its +X, on the left, is tipped down.
    assert!(
        path.waypoints().iter().all(|point| (width(point) - 8.0).abs() < 0.01 && (point.bank() - 0.2).abs() < 0.001)
    );
}

#[test]
fn nodes_are_placed_by_their_parents_and_then_by_the_game() {
    let mut file = File::new().with("Slab", TRIANGLES, &Strip::straight([0.0, 0.0], [4.0, 0.0], 2.0).faces().concat());
    let child = file.push("nodes", json!({"name": "Spawn.001", "mesh": 0, "translation": [1, 0, 0]}));
    let file = file.root(json!({"name": "Spawn", "children": [child], "translation": [0, 5, 0], "scale": [-2, 2, 2]}));
    let model = file.model().part("Spawn").unwrap().placed([100.0, 0.0, 0.0], FRAC_PI_2, 3.0).unwrap();
    let spawn = model.spawn_points("Spawn").unwrap()[0];
    assert!(
        (spawn.position - Point::new(100.0, 15.0, 6.0)).norm() < 1.0e-3 && spawn.heading.abs() < 1.0e-3,
        "{spawn:?}"
    );
    for up in [Up::Y, Up::Z] {
        let (vertices, triangles) = model.with_up(up).triangles().unwrap();
        let normals =
            triangles.iter().map(|face| face.map(|at| vertices[at as usize])).map(|[a, b, c]| (b - a).cross(&(c - a)));
        assert!((normals.sum::<Vector>() - up.vector() * 2.0 * 24.0 * 12.0).norm() < 0.01);
    }
}

#[test]
fn a_material_picks_the_road_out_of_a_level_and_a_racer_laps_it() {
    let mut file = File::new().with_start();
    let grass = Strip::straight([-30.0, 0.0], [30.0, 0.0], 20.0).faces().concat();
    let primitives = [
        file.primitive(TRIANGLES, "Grass", &grass),
        file.primitive(TRIANGLES, "Tarmac.001", &Strip::ring(50.0, 10.0, 0.1).faces().concat()),
    ];
    let mesh = file.push("meshes", json!({"primitives": primitives}));
    let model = file.root(json!({"name": "Level", "mesh": mesh})).model();
    assert!(model.path().unwrap_err().to_string().contains(r#""Grass", "Level", "Start", "Tarmac""#));
    assert_eq!(model.without("Grass").path().unwrap(), model.part("Tarmac").unwrap().path().unwrap());

    let (mut rig, (vertices, triangles)) = (Rig::bare(), model.triangles().unwrap());
    rig.world
        .colliders
        .insert(ColliderBuilder::trimesh(vertices.iter().map(|at| at.coords.into()).collect(), triangles).unwrap());
    let line = RacingLine::new(&model.part("Tarmac").unwrap().path().unwrap(), &VehicleSpec::sedan()).unwrap();
    let start = model.spawn_points("Start").unwrap()[0];
    let id = rig.add(
        Car::sedan().at(start.position + 0.2 * Vector::y()).heading(start.heading),
        50.0,
        Race::new(&line).with_laps(2),
    );
    rig.watch(45.0, |rig| assert!((rig.position(id).coords.norm() - 50.0).abs() < 5.0));
    assert_eq!(rig.fleet.driver(id).unwrap().progress().unwrap().laps(), 2);
}

#[test]
fn a_file_that_cannot_be_used_says_what_it_is_and_what_to_do() {
    let changed = |change: &dyn Fn(&mut Value)| {
        let mut file = ring();
        change(&mut file.json);
        file.glb()
    };
    let fork =
        [[0.0, 0.0, 0.0], [9.0, 0.0, 0.0], [9.0, 0.0, 0.0], [20.0, 0.0, 5.0], [9.0, 0.0, 0.0], [20.0, 0.0, -5.0]];
    let cases = [
        (changed(&|json| json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"])), "Draco: export it again"),
        (changed(&|json| json["accessors"][0]["count"] = 9999.into()), "damaged"),
        (changed(&|json| json["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = 7.into()), "no accessor 7"),
        (changed(&|json| json["nodes"][0]["children"] = json!([0])), "in the scene twice"),
        (ring().glb()[..900].into(), "cut short"),
        (ring().text(Some("ring.bin")).into(), "export a .glb"),
        (b"version https://git-lfs.github.com/spec/v1".into(), "git lfs pull"),
        (File::new().with("Line", LINES, &fork.map(Point::from)).glb(), "branches at [9.0, 0.0, 0.0]"),
        (File::new().root(json!({"name": "BezierCurve"})).glb(), "Loose Edges"),
    ];
    for (bytes, cause) in cases {
        let error = Model::from_bytes("level.glb", &bytes).and_then(|model| model.path()).unwrap_err().to_string();
        assert!(error.starts_with("level.glb: ") && error.contains(cause), "{error}");
    }
    assert!(ring().model().part("Rod").unwrap_err().to_string().contains(r#"there are "Paint", "Road", "Start""#));
}
