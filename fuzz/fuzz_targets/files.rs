//! Any bytes must give a result or an error: never a panic, a hang or a huge allocation.
//!
//!     cargo fuzz run --sanitizer none files

#![no_main]

use wheelman::gltf::Model;
use wheelman::roads::RoadNetwork;
use wheelman::{Curve, Path, Up};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // With no extension, the content chooses the format.
    let _ = Path::from_bytes("path", bytes, Up::Y);
    let _ = Curve::from_bytes("curve", bytes);
    let _ = RoadNetwork::from_bytes("roads", bytes);
    if let Ok(model) = Model::from_bytes("model", bytes) {
        let _ = (model.triangles(), model.spawn_points("Start"));
        for name in ["Road", "Edge", "Gate"] {
            let _ = model.part(name).and_then(|part| part.path());
        }
    }
});
