//! The `wheelman` command, end to end.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

struct Folder(tempfile::TempDir);

struct Row {
    time: f64,
    car: String,
    at: [f64; 3],
    heading: f64,
    status: String,
}

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl ToString) {
        std::fs::create_dir_all(self.file(name).parent().unwrap()).unwrap();
        std::fs::write(self.file(name), content.to_string()).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.file(name)).unwrap()
    }

    /// What it printed: on standard output if `status` is 0, and otherwise on standard error.
    fn command(&self, arguments: &str, status: i32) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wheelman"));
        let output = command.args(arguments.split_whitespace()).current_dir(&self.0).output().unwrap();
        let said = String::from_utf8(if output.status.success() { output.stdout } else { output.stderr }).unwrap();
        assert_eq!(output.status.code(), Some(status), "{said}");
        said
    }

    fn run(&self, scenario: &Value, options: &str) -> Vec<Row> {
        self.write("s.json", scenario);
        self.command(&format!("run s.json --trace t.csv --summary r.json {options}"), 0);
        let row = |line: &str| {
            let cells: Vec<&str> = line.split(',').collect();
            let number = |index: usize| cells[index].parse::<f64>().unwrap();
            let (car, status) = (cells[1].into(), cells[10].into());
            Row { time: number(0), car, at: [2, 3, 4].map(number), heading: number(5), status }
        };
        self.read("t.csv").lines().skip(1).map(row).collect()
    }

    fn summary(&self) -> Value {
        serde_json::from_str(&self.read("r.json")).unwrap()
    }
}

fn straight() -> Value {
    let drive = json!({ "follow": { "path": [[0, 0, 0], [0, 0, -40]] } });
    json!({ "version": 1, "duration": 30, "cars": [{ "name": "red", "at": [0, 0, 0], "heading": 90, "drive": drive }] })
}

#[test]
fn with_no_arguments_the_demo_runs_and_every_car_arrives() {
    assert_eq!(Folder::new().command("", 0).matches("arrived").count(), 3);
}

#[test]
fn the_trace_keeps_its_beat_and_the_run_ends_at_rest() {
    let folder = Folder::new();
    let rows = folder.run(&straight(), "--trace-every 7");
    assert!(
        folder.read("t.csv").starts_with("time,car,x,y,z,heading,speed,steer,throttle,brake,status\n0.000000,red,")
    );
    let (last, earlier) = rows.split_last().unwrap();
    for (index, row) in earlier.iter().enumerate() {
        assert!((row.time - index as f64 * 7.0 / 60.0).abs() < 1e-6 && (row.heading - 90.0).abs() < 1.0);
    }
    assert!(last.status == "arrived" && (last.at[2] + 40.0).abs() < 0.5 && last.time < 12.0);
    let summary = folder.summary();
    assert!((summary["simulated_seconds"].as_f64().unwrap() - last.time).abs() < 1e-6);
    assert!(summary["ai_seconds"].as_f64().unwrap() > 0.0 && summary["physics_seconds"].as_f64().unwrap() > 0.0);
    assert!((summary["cars"][0]["distance"].as_f64().unwrap() - 40.0).abs() < 1.0);
}

#[test]
fn toml_and_json_give_the_same_motion_on_any_number_of_threads() {
    let folder = Folder::new();
    folder.run(&straight(), "--threads 1");
    folder.write("level/line.csv", "x;y\n0;0\n0;40,0\n");
    let car = "name = 'red'\nat = [0, 0, 0]\nheading = 90\ndrive.follow.path = 'line.csv'";
    folder.write("level/s.toml", format!("\u{feff}version = 1\r\n[[cars]]\r\n{car}"));
    folder.command("run level/s.toml --trace other.csv --threads 2", 0);
    assert!(folder.read("t.csv") == folder.read("other.csv"));
}

#[test]
fn a_despawning_cars_last_row_says_arrived_while_others_drive_on() {
    let mut scenario = straight();
    scenario["cars"][0]["despawn"] = json!(true);
    let drive = json!({ "follow": { "path": [[20, 0, 0], [900, 0, 0]] } });
    let others = [json!({ "at": [20, 0, 0], "max_speed": 3, "drive": drive }), json!({ "at": [20, 0, 20] })];
    scenario["cars"].as_array_mut().unwrap().extend(others);
    let rows = Folder::new().run(&scenario, "--trace-every 1000");
    let last = |name: &str| rows.iter().rfind(|row| row.car == name).unwrap();
    assert!(last("red").status == "arrived" && last("red").time < 12.0);
    assert!(last("car1").time == 30.0 && (100.0..112.0).contains(&last("car1").at[0]));
    assert!((last("car2").at[0] - 20.0).abs() < 0.01);
}

#[test]
fn each_curve_drives_its_own_line_and_finishes_the_lap() {
    let folder = Folder::new();
    let angles = (0..60).map(|index| f64::from(index * 6).to_radians());
    let circle: Vec<_> = angles.map(|angle| [30.0 * angle.sin(), 0.0, 30.0 * angle.cos()]).collect();
    folder.write("mine.toml", include_str!("../../curves/sharp.toml"));
    let radius = |curve: &str| {
        let drive = json!({ "follow": { "path": circle, "closed": true } });
        let car = json!({ "at": [0, 0, 30], "max_speed": 13, "curve": curve, "drive": drive });
        let rows = folder.run(&json!({ "version": 1, "cars": [car] }), "");
        assert_eq!(rows.last().unwrap().status, "arrived", "{curve}");
        rows[rows.len() / 2].at[0].hypot(rows[rows.len() / 2].at[2])
    };
    let [gentle, default, sharp, mine] = ["gentle", "default", "sharp", "mine.toml"].map(radius);
    assert!(gentle > default + 0.1 && default > sharp + 0.1 && gentle < 32.0, "{gentle} {default} {sharp}");
    assert_eq!(sharp, mine);
}

#[test]
fn a_path_file_alone_is_lapped() {
    let folder = Folder::new();
    folder.write("ring.csv", "x,y\n0,0\n80,0\n80,80\n0,80\n");
    folder.command("run ring.csv --summary r.json", 0);
    let car = &folder.summary()["cars"][0];
    assert!(car["status"] == "arrived" && car["distance"].as_f64().unwrap() > 270.0, "{car}");
}

#[test]
fn names_stay_text_in_the_trace_and_the_plot() {
    let (folder, mut scenario) = (Folder::new(), straight());
    scenario["cars"][0]["name"] = json!("=A1,\"<b>&");
    folder.write("s.json", scenario);
    folder.command("run s.json --trace t.csv --plot p.svg", 0);
    assert!(folder.read("t.csv").contains("0.000000,\"'=A1,\"\"<b>&\",0.00000,"));
    let plot = folder.read("p.svg");
    assert!(plot.contains("&lt;b&gt;&amp;: arrived") && !plot.contains("<b>") && !plot.contains("NaN"));
}

#[test]
fn an_empty_scenario_and_curves_can_be_plotted() {
    let folder = Folder::new();
    folder.write("s.toml", "version = 1");
    folder.command("run s.toml --plot p.svg", 0);
    assert!(folder.read("p.svg").contains("0 cars") && !folder.read("p.svg").contains("NaN"));
    folder.command("plot gentle sharp", 0);
    assert_eq!(folder.read("curve.svg").matches("<circle").count(), 8);
    assert!(folder.command("plot wild", 2).contains("gentle"));
}

#[test]
fn bad_input_is_refused_with_file_place_and_cause_and_spoils_nothing() {
    let folder = Folder::new();
    folder.write("t.csv", "precious");
    folder.write("bad.csv", "x,y\n0,0\n5,five\n");
    folder.write("bad.obj", "v 0 0 0\nf 1 2 3\n");
    let car = |field: &str, value: Value| json!([{ "at": [0, 0, 0], field: value }]);
    let bow_tie = json!([[0, 0], [4, 2], [4, 0], [0, 3]]);
    for (field, value, words) in [
        ("version", json!(99), "version 99"),
        ("step", json!(0), "step: must be from"),
        ("duration", json!(1e12), "duration: must be from"),
        ("ground", json!({ "min": [0, 0], "max": [0, 9] }), "ground: `min` must be less"),
        ("cars", car("max_sped", json!(3)), "cars[0].max_sped: unknown field"),
        ("cars", car("at", json!([0, 0, 0, 0])), "cars[0].at: needs [x, y, z]"),
        ("cars", car("vehicle", json!({ "wheelbase": -1 })), "cars[0] (car0): vehicle: wheelbase"),
        ("cars", car("vehicle", json!({ "wheelbase": 9 })), "cars[0] (car0): wheelbase"),
        ("cars", car("vehicle", json!("hovercraft")), "hovercraft"),
        ("cars", car("tuning", json!({ "effort": 9 })), "cars[0].tuning: effort"),
        ("cars", car("curve", json!("gone.toml")), "gone.toml"),
        ("cars", car("drive", json!({ "follow": { "path": "bad.csv" } })), "follow: path: bad.csv, line 3"),
        ("cars", json!([{ "at": [0, 0, 0] }, { "at": [9, 0, 0], "name": "car0" }]), "(car0): another car"),
        ("obstacles", json!([{ "shape": "box", "at": [0, 0, 0] }]), "obstacles[0]: this shape needs `size`"),
        ("obstacles", json!([{ "shape": "prism", "outline": bow_tie, "height": 1 }]), "crosses itself"),
        ("obstacles", json!([{ "shape": "mesh", "file": "bad.obj" }]), "bad.obj: line 2"),
    ] {
        let mut scenario = straight();
        scenario[field] = value;
        folder.write("s.json", scenario);
        let said = folder.command("run s.json --trace t.csv", 2);
        assert!(said.starts_with("error: s.json: ") && said.contains(words), "{said}");
    }
    folder.write("s.toml", "version = 1\n[[cars]]\nat = [0, nan, 0]\n");
    assert!(folder.command("run s.toml", 2).contains("s.toml: line 3: cars[0].at"));
    folder.write("s.json", straight());
    assert!(folder.command("run s.json --summary s.json", 2).contains("already read"));
    assert!(folder.command("run s.json --trace t.csv --plot nowhere/p.svg", 2).contains("nowhere/p.svg"));
    assert_eq!(folder.read("t.csv"), "precious");
    assert_eq!(std::fs::read_dir(&folder.0).unwrap().count(), 5, "a draft was left behind");
}

/// The world that a scenario builds, probed as a driver would.
mod world {
    use wheelman::rapier::rapier3d::prelude::{QueryFilter, Ray, Vector};
    use wheelman_sandbox::{Scenario, Simulation};

    use super::*;

    fn simulation(folder: &Folder, scenario: Value) -> Simulation {
        folder.write("s.json", scenario);
        Simulation::new(Scenario::load(folder.file("s.json")).unwrap()).unwrap()
    }

    /// The height of whatever solid is under a point at `time`, to a centimetre.
    fn top(simulation: &mut Simulation, time: f64, [x, z]: [f32; 2]) -> f32 {
        while simulation.time() < time {
            simulation.step().unwrap();
        }
        let ray = Ray::new(Vector::new(x, 50.0, z), -Vector::Y);
        let (_, fall) =
            simulation.world().cast_ray(&ray, 99.0, true, QueryFilter::default().exclude_sensors()).unwrap();
        ((50.0 - fall) * 100.0).round() / 100.0
    }

    #[test]
    fn every_shape_stands_where_it_is_written() {
        let folder = Folder::new();
        folder.write(
            "deck.obj",
            "v 100 5 0\nv 110 5 0\nv 110 5 2\nv 102 5 2\nv 102 5 10\nv 100 5 10\nf 3/1 4/1 5 6 1 -5\n",
        );
        let u_shape = json!([[40, 0], [50, 0], [50, 10], [48, 10], [48, 2], [42, 2], [42, 10], [40, 10], [40, 0]]);
        let obstacles = json!([
            { "shape": "box", "at": [0, 1, 0], "size": [20, 2, 1], "heading": 45 },
            { "shape": "cylinder", "at": [20, 0, 0], "radius": 2, "height": 1.5 },
            { "shape": "cylinder", "at": [30, 0, 0], "radius": 2, "height": 1.5, "sensor": true },
            { "shape": "prism", "outline": u_shape, "height": 4 },
            { "shape": "mesh", "file": "deck.obj" },
        ]);
        let mut level =
            simulation(&folder, json!({ "version": 1, "ground": { "height": -1 }, "obstacles": obstacles }));
        let solid =
            [([5.0, -5.0], 3.0), ([21.5, 0.0], 1.5), ([41.0, 9.0], 4.0), ([45.0, 1.0], 4.0), ([101.0, 8.0], 5.0)];
        let open = [[5.0, 5.0], [21.6, 1.6], [30.0, 0.0], [45.0, 5.0], [104.0, 4.0]].map(|place| (place, -1.0));
        for (place, height) in solid.into_iter().chain(open) {
            assert_eq!(top(&mut level, 0.01, place), height, "{place:?}");
        }
        assert_eq!(level.world().intersect_point(Vector::new(41.0, 2.0, 5.0), QueryFilter::default()).count(), 1);
    }

    #[test]
    fn obstacles_come_move_and_go_on_time() {
        let moving = json!({
            "shape": "box", "at": [0, 0, 0], "size": [2, 2, 2], "velocity": [0, 0, 4], "appears": 1, "vanishes": 2,
        });
        let mut level = simulation(&Folder::new(), json!({ "version": 1, "obstacles": [moving] }));
        for (time, height) in [(0.95, 0.0), (1.05, 2.0), (1.95, 2.0), (2.05, 0.0)] {
            assert_eq!(top(&mut level, time, [0.0, 4.0 * time as f32]), height, "{time}");
        }
    }

    #[test]
    fn less_grip_means_weaker_brakes() {
        let car = json!({ "at": [0, 0, 0], "vehicle": { "model": "kart", "grip": 0.3, "max_steer": 20 } });
        let level = simulation(&Folder::new(), json!({ "version": 1, "cars": [car] }));
        let spec = level.fleet().iter().next().unwrap().spec();
        assert!((spec.brake_force() - 180.0 * 0.3 * 9.81).abs() < 0.01);
        assert_eq!((spec.max_steer(), spec.length()), (20.0_f32.to_radians(), 1.9));
    }
}

#[test]
fn the_fixture_of_version_1_still_runs() {
    let folder = Folder::new();
    folder.write("s.toml", include_str!("fixtures/scenario-v1.toml"));
    folder.command("run s.toml --summary r.json", 0);
    let summary = folder.summary();
    let cars = summary["cars"].as_array().unwrap();
    let outcomes: Vec<_> = cars.iter().map(|car| json!([car["name"], car["appeared_at"], car["status"]])).collect();
    let expected = json!([["bus", 0.0, "arrived"], ["raider-1", 1.0, "arrived"], ["raider-2", 5.0, "arrived"]]);
    assert_eq!(json!(outcomes), expected);
    assert!((cars[0]["position"][0].as_f64().unwrap() - 60.0).abs() < 0.5);
}

#[test]
fn a_wave_appears_in_order_as_its_place_clears() {
    let (folder, mut scenario) = (Folder::new(), straight());
    let car = &mut scenario["cars"][0];
    (car["appears"], car["wave"], car["despawn"]) = (json!(2), json!({ "count": 3, "every": 0.1 }), json!(true));
    let chaser =
        json!({ "name": "chaser", "at": [30, 0, 0], "max_speed": 1, "drive": { "pursue": { "car": "red-3" } } });
    let late = json!({ "name": "late", "at": [-30, 0, 0], "appears": 99 });
    scenario["cars"].as_array_mut().unwrap().extend([chaser, late]);
    let rows = folder.run(&scenario, "--plot p.svg");
    let summary = folder.summary();

    let first_row = |name: &str| rows.iter().find(|row| row.car == name).unwrap();
    assert_eq!(first_row("red-1").time, 2.0);
    for (index, (ahead, name)) in [("red-1", "red-2"), ("red-2", "red-3")].into_iter().enumerate() {
        let (time, outcome) = (first_row(name).time, &summary["cars"][index + 1]);
        let leader = rows.iter().find(|row| row.car == ahead && row.time == time).unwrap();
        assert!((4.2..6.0).contains(&-leader.at[2]), "{name} came when {ahead} was at {:?}", leader.at);
        assert!((outcome["appeared_at"].as_f64().unwrap() - time).abs() < 1.0e-5 && outcome["status"] == "arrived");
    }
    let sets_off = rows.iter().find(|row| row.car == "chaser" && row.status != "parked").unwrap();
    assert_eq!(sets_off.time, first_row("red-3").time);
    assert!(rows.iter().all(|row| row.car != "late") && summary["cars"][4]["status"] == "pending");
    assert_eq!(summary["simulated_seconds"], 30.0);

    for (wave, expected) in [((0, 1), "wave.count"), ((2, -1), "wave.every"), ((u32::MAX, 1), "number of cars")] {
        scenario["cars"][0]["wave"] = json!({ "count": wave.0, "every": wave.1 });
        folder.write("s.json", &scenario);
        assert!(folder.command("run s.json", 2).contains(expected));
    }
}

#[test]
fn a_tuning_may_be_a_file() {
    let (folder, mut scenario) = (Folder::new(), straight());
    scenario["cars"][0]["tuning"] = json!("slow.toml");
    folder.write("slow.toml", "version = 1\nmax_speed = 4");
    folder.run(&scenario, "");
    assert!((folder.summary()["cars"][0]["top_speed"].as_f64().unwrap() - 4.0).abs() < 0.2);
    folder.write("slow.toml", "version = 1\nmax_speed = -4");
    assert!(folder.command("run s.json", 2).contains("slow.toml"));
}

#[test]
fn a_car_is_stood_on_a_height_field_and_drives_up_it() {
    let slope = json!({ "shape": "heightfield", "at": [0, 0, 0], "size": [100, 10, 40], "heights": [[0, 2], [0, 2]] });
    let car = json!({ "at": [-25, 0, 0], "drive": { "go_to": { "target": [25, 15, 0] } } });
    let rows = Folder::new().run(&json!({ "version": 1, "obstacles": [slope], "cars": [car] }), "");
    assert!(rows.iter().all(|row| (row.at[1] - 10.0 - 0.2 * row.at[0]).abs() < 0.1));
    assert_eq!(rows.last().unwrap().status, "arrived");
}

#[test]
fn a_link_leads_off_a_terrace() {
    let terrace = json!({ "shape": "box", "at": [-40, 0, 0], "size": [80, 1, 20] });
    let car = json!({ "at": [-70, 1, 0], "drive": { "go_to": { "target": [70, 0, 0] } } });
    for (links, status) in
        [(json!([]), "unreachable"), (json!([{ "lip": [0, 1, 0], "landing": [2, 0, 0] }]), "arrived")]
    {
        let rows =
            Folder::new().run(&json!({ "version": 1, "obstacles": [terrace], "links": links, "cars": [car] }), "");
        assert_eq!(rows.last().unwrap().status, status);
    }
}

#[test]
fn a_scenario_sets_classes_masses_and_avoidance() {
    let folder = Folder::new();
    let swerve_for = |fields: Value, avoidance: Value| {
        let (mut scenario, mut obstacle) =
            (straight(), json!({ "shape": "box", "at": [0, 0, -20], "size": [0.6, 1, 0.6] }));
        obstacle.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        (scenario["obstacles"], scenario["cars"][0]["avoidance"]) = (json!([obstacle]), avoidance);
        let rows = folder.run(&scenario, "");
        (rows.iter().any(|row| row.at[0].abs() > 0.8), rows.last().unwrap().status == "arrived")
    };
    assert_eq!(swerve_for(json!({ "mass": 5 }), json!("default")), (true, true));
    assert_eq!(swerve_for(json!({ "mass": 5, "class": "ignored" }), json!({})), (false, true));
    assert_eq!(swerve_for(json!({ "mass": 5 }), json!("off")), (false, true));
    assert_eq!(swerve_for(json!({ "mass": 40 }), json!({ "swerving": false, "push_mass": 50 })), (false, true));
    assert_eq!(swerve_for(json!({ "mass": 40 }), json!({ "swerving": false, "recovery": false })), (false, false));
}

#[test]
fn a_scenario_stuns_and_kicks_a_car() {
    let (folder, mut scenario) = (Folder::new(), straight());
    scenario["cars"][0]["stuns"] = json!([{ "time": 0, "seconds": 2 }]);
    scenario["cars"][0]["kicks"] = json!([{ "time": 20, "velocity": [0, 4, 0], "spin": 90 }]);
    let rows = folder.run(&scenario, "");
    assert!(rows.iter().all(|row| row.time > 2.0 || row.at[2].abs() < 0.05));
    assert!(rows.iter().all(|row| row.time > 20.0 || row.at[1] < 0.1) && rows.iter().any(|row| row.at[1] > 0.6));
    assert!(rows.last().unwrap().heading > 130.0);
    scenario["cars"][0]["kicks"] = json!([{ "time": 1 }]);
    folder.write("s.json", scenario);
    assert!(folder.command("run s.json", 2).contains("kicks[0]: needs `velocity` or `spin`"));
}

#[test]
fn a_recording_with_z_up_is_refused_until_that_is_said() {
    let folder = Folder::new();
    folder.write("drive.csv", "x,y,z\n0,0,0\n40,0,0\n40,30,0\n");
    assert!(folder.command("run drive.csv", 2).contains("--up"));
    assert!(folder.command("run drive.csv --up z", 0).contains("arrived"));
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_leaves_no_file() {
    let (folder, mut scenario) = (Folder::new(), straight());
    (scenario["duration"], scenario["cars"][0]["drive"]) = (json!(100_000), json!({ "wander": {} }));
    folder.write("s.json", scenario);
    let mut command = Command::new(env!("CARGO_BIN_EXE_wheelman"));
    command.args(["run", "s.json", "--trace", "/dev/stdout", "--summary", "r.json"]).current_dir(&folder.0);
    let mut run = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    std::io::Read::read_exact(run.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    run.kill().and_then(|()| run.wait()).unwrap();
    assert_eq!(std::fs::read_dir(&folder.0).unwrap().count(), 1);
}

#[test]
fn the_manuals_roads_are_travelled_and_bad_ones_are_named() {
    let manual = include_str!("../../docs/scenarios.md");
    let roads =
        manual.split("```toml\n").find(|block| block.starts_with("[roads]")).unwrap().split("```").next().unwrap();
    let car =
        "[[cars]]\nat = [-70, 0, 5.25]\ndrive = { travel = { target = [1.75, 0, -60], character = { speed = 0.9 } } }";
    let folder = Folder::new();
    folder.write("town.toml", format!("version = 1\n{roads}\n{car}"));
    assert!(folder.command("run town.toml", 0).contains("arrived"));
    for (roads, expected) in [
        ("", "need `[roads]`"),
        ("[roads]\nfile = \"lost.xodr\"", "lost.xodr"),
        (&roads.replace("[2, 2]", "[0, 0]"), "streets[0]: lanes"),
        (&roads.replace("at = [0, 0, 0]", "at = [50, 0, 0]"), "no junction"),
    ] {
        folder.write("town.toml", format!("version = 1\n{roads}\n{car}"));
        let said = folder.command("run town.toml", 2);
        assert!(said.contains("town.toml") && said.contains(expected), "{said}");
    }
}

#[test]
fn a_model_is_placed_with_its_road_and_its_spawn_points() {
    let folder = Folder::new();
    let corners = [[0.0_f32, 0.0, 4.0], [60.0, 0.0, 4.0], [0.0, 0.0, -4.0], [60.0, 0.0, -4.0]];
    let bytes: Vec<u8> = corners.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect();
    std::fs::write(folder.file("road.bin"), bytes).unwrap();
    let model = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"name": "Road", "mesh": 0}, {"name": "Start", "translation": [3, 0, 0], "rotation": [0, 0.707, 0, 0.707]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [0, 0, -4], "max": [60, 0, 4]}],
        "bufferViews": [{"buffer": 0, "byteLength": 48}], "buffers": [{"uri": "road.bin", "byteLength": 48}],
    });
    folder.write("road.gltf", model);
    let scenario = json!({
        "version": 1,
        "obstacles": [{"shape": "mesh", "file": "road.gltf", "at": [10, 5, 0], "heading": 90, "scale": 2}],
        "cars": [{"at": "road.gltf#Start", "drive": {"follow": {"path": "road.gltf#Road"}}}],
    });
    let rows = folder.run(&scenario, "");
    let (first, last) = (&rows[0], &rows[rows.len() - 1]);
    assert!((first.at[2] + 6.0).abs() < 0.1 && (first.heading - 90.0).abs() < 1.0, "{:?} {}", first.at, first.heading);
    assert!(last.status == "arrived" && last.at[2] < -110.0 && (last.at[1] - 5.0).abs() < 0.1, "{:?}", last.at);
    assert!(folder.command("run road.gltf#Road", 0).contains("arrived"));
    assert!(folder.command("run road.gltf#Street", 2).contains("nothing is named"));
}
