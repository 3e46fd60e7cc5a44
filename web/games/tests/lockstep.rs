//! A native run and a WebAssembly run of each game end with the same hash. It needs Node.js, and `cargo run -- build` first.

use std::process::Command;

use wheelman_games::{GAMES, lockstep};

const SECONDS: u32 = 60;

#[test]
fn webassembly_moves_every_body_as_native_code_does() {
    for game in GAMES {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/lockstep.mjs");
        let node = Command::new("node").args([script, game, &SECONDS.to_string()]).output().unwrap();
        assert!(node.status.success(), "{}", String::from_utf8_lossy(&node.stderr));
        let native = lockstep(game, SECONDS).unwrap();
        assert_eq!(String::from_utf8_lossy(&node.stdout).trim(), native.to_string(), "{game}");
        assert_ne!(native, lockstep(game, 1).unwrap());
    }
}
