//! The behaviours' forms in scenario files.

use std::path::Path;

use serde_json::{Value, json};
use wheelman_sandbox::{Result, Scenario, Simulation};

fn simulation(drive: &Value) -> Result<Simulation> {
    let folder = tempfile::tempdir().unwrap();
    let cars = json!([{ "at": [0, 0, 0], "drive": drive }, { "name": "other", "at": [0, 0, 30] }]);
    std::fs::write(folder.path().join("s.json"), json!({ "version": 1, "cars": cars }).to_string()).unwrap();
    Simulation::new(Scenario::load(folder.path().join("s.json"))?)
}

#[test]
fn every_scenario_of_the_manual_drives_and_has_its_picture() {
    let sandbox = Path::new(env!("CARGO_MANIFEST_DIR"));
    let manual = std::fs::read_to_string(sandbox.join("../docs/behaviors.md")).unwrap();
    for entry in std::fs::read_dir(sandbox.join("scenarios/behaviors")).unwrap() {
        let file = entry.unwrap().path();
        let mut simulation = Simulation::new(Scenario::load(&file).unwrap()).unwrap();
        while simulation.time() < 3.0 {
            simulation.step().unwrap();
        }
        assert!(simulation.cars()[0].distance() > 3.0, "{file:?}");
        let picture = format!("images/behaviors/{}.svg", file.file_stem().unwrap().display());
        assert!(manual.contains(&picture) && sandbox.join("../docs").join(picture).exists(), "{file:?}");
    }
}

#[test]
fn nested_parts_take_their_settings() {
    let slowed = json!({ "blend": { "parts": [{ "move": { "heading": 90, "speed": 8 }, "weight": 2 }, { "slow": { "share": 0.5 } }] } });
    let parts = json!([{ "flee": { "car": "other", "trigger": 5 } }, { "strength": { "speed": 0.5, "part": slowed } }]);
    let mut simulation = simulation(&json!({ "priority": { "parts": parts } })).unwrap();
    while simulation.time() < 10.0 {
        simulation.step().unwrap();
    }
    let state = simulation.cars()[0].state();
    assert!((state.speed() - 2.0).abs() < 0.1 && state.forward().z < -0.99, "{state:?}");
}

#[test]
fn police_orders_are_read_and_close_on_their_target() {
    let moves = ["tail", "alongside", "brake_check", "ram", "pit", "squad"]
        .map(|name| json!({ name: { "car": "other", "speed": 8 } }));
    let watchful = json!({ "sight": { "car": "other", "field_of_view": 360, "part": moves[3] } });
    for drive in moves.iter().chain([&watchful]) {
        let mut simulation = simulation(drive).unwrap();
        while simulation.time() < 10.0 {
            simulation.step().unwrap();
        }
        let [cop, other] = [0, 1].map(|index| simulation.cars()[index].state().position());
        assert!((cop - other).norm() < 22.0, "{drive}: {cop}");
    }
}

#[test]
fn bad_orders_are_refused_by_place_and_cause() {
    let deep = (0..20).fold(json!({ "park": {} }), |part, _| json!({ "strength": { "part": part } }));
    for (drive, cause) in [
        (json!({ "pursue": { "car": "nobody" } }), "there is no car `nobody`"),
        (json!({ "pursue": {} }), "pursue: give either a `car` or a `target`"),
        (json!({ "follow_leader": { "car": "other", "gap": -1e9 } }), "follow_leader: gap: must be from"),
        (json!({ "pit": { "car": "other", "side": "up" } }), "pit: side: unknown variant"),
        (json!({ "sight": { "car": "other" } }), "sight: needs a `part`"),
        (json!({ "evade": { "car": "other", "others": ["nobody"] } }), "others: there is no car `nobody`"),
        (json!({ "flock": { "rnage": 1 } }), "unknown field `rnage`"),
        (json!({ "wander": { "outline": [[0, 0], [1, 1]] } }), "outline: needs from 3"),
        (json!({ "blend": { "parts": [{ "move": {}, "weight": -2 }] } }), "parts[0]: weight"),
        (json!({ "priority": { "parts": [{ "move": {}, "flock": {} }] } }), "parts[0]: needs exactly one behaviour"),
        (json!({ "sequence": { "parts": [] } }), "the number of parts"),
        (deep, "the depth of nesting"),
    ] {
        let error = simulation(&drive).err().unwrap().to_string();
        assert!(error.contains("s.json") && error.contains("cars[0]") && error.contains(cause), "{error}");
    }
}
