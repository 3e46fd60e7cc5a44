//! Scenarios and the files that they name, damaged at random. `WHEELMAN_SEEDS` sets how many are tried.

use wheelman_sandbox::{Scenario, Simulation};

const SCENARIO: &str = r#"version = 1
step = 0.02
ground = { min = [-20, -20], max = [60, 40] }
obstacles = [
    { shape = "mesh", file = "ramp.obj" },
    { shape = "prism", outline = [[20, 8], [26, 8], [23, 10], [26, 14], [20, 14]], height = 2 },
    { shape = "box", at = [30, 0, -9], size = [4, 2, 3], heading = 20 },
]

[[cars]]
name = "a"
at = [0, 0, 0]
vehicle = { model = "kart", grip = 0.9 }
curve = "curve.toml"
tuning = "tuning.toml"
drive.follow.path = "path.csv"

[[cars]]
name = "b"
at = [0, 0, 9]
max_speed = 9
drive.follow = { path = [[0, 0, 9], [15, 0, 9], [15, 0, 30]], closed = true, laps = 2 }
"#;
const FILES: [(&str, &str); 5] = [
    ("level.toml", SCENARIO),
    ("ramp.obj", "v 9 0 -3\nv 19 1 -3\nv 19 1 3 # top\nv 14 0.5 1\nv 9 0 \\\n 3\nf 1/1 2/1 3/1 4/1 5/1\nf -1 -2 -3\n"),
    ("curve.toml", include_str!("../../curves/sharp.toml")),
    ("tuning.toml", "version = 1\neffort = 0.8\nlook_ahead = 1.5\nsteering = \"classic\"\n"),
    ("path.csv", "x,y,width,wait\n0,0,6,\n20,0,6,1\n40,9,5,\n"),
];
const SPLINTERS: [&str; 16] =
    ["\n", ",", "\"", "-", ".", "#", " ", "\\", "0", "9", "99", "e9", "e-9", "nan", "é", "f 1 1 1 1\n"];

#[test]
fn a_mangled_scenario_runs_or_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    FILES.iter().for_each(|(name, text)| write(name, text.as_bytes()));
    let mut ran = 0;
    for seed in 0..std::env::var("WHEELMAN_SEEDS").map_or(1000, |seeds| seeds.parse().unwrap()) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (name, text) = FILES[rng.usize(..FILES.len())];
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..rng.usize(1..4) {
            let numbers: Vec<usize> = (0..bytes.len()).filter(|&at| bytes[at].is_ascii_digit()).collect();
            let at = if rng.bool() { rng.choice(numbers).unwrap_or(0) } else { rng.usize(..bytes.len()) };
            match rng.u8(..6) {
                0 => bytes[at] = rng.u8(..),
                1 => drop(bytes.remove(at)),
                _ => drop(bytes.splice(at + 1..at + 1, SPLINTERS[rng.usize(..SPLINTERS.len())].bytes())),
            }
        }
        write(name, &bytes);
        let outcome = std::panic::catch_unwind(|| {
            let mut simulation = Simulation::new(Scenario::load(folder.path().join("level.toml"))?)?;
            (0..3).try_for_each(|_| simulation.step())
        });
        match outcome.unwrap_or_else(|_| panic!("seed {seed}: {}", String::from_utf8_lossy(&bytes))) {
            Ok(()) => ran += 1,
            Err(error) => assert!(error.to_string().contains("level.toml"), "seed {seed}: {error}"),
        }
        write(name, text.as_bytes());
    }
    assert!(ran > 100, "only {ran} ran");
}
