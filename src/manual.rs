//! Compiles and runs the code in the manual.

macro_rules! pages {
    ($($name:ident: $file:literal,)+) => {
        $(#[doc = include_str!(concat!("../", $file))] mod $name {})+
    };
}

pages! {
    readme: "README.md",
    vehicles: "docs/vehicles.md",
    worlds: "docs/worlds.md",
    handling: "docs/handling.md",
    tuning: "docs/tuning.md",
    curves: "docs/curves.md",
    paths: "docs/paths.md",
    navigation: "docs/navigation.md",
    navmesh: "docs/navmesh.md",
    terrain: "docs/terrain.md",
    avoidance: "docs/avoidance.md",
    behaviors: "docs/behaviors.md",
    rigs: "docs/rigs.md",
    police: "docs/police.md",
    racing: "docs/racing.md",
    saving: "docs/saving.md",
    crowds: "docs/crowds.md",
    viewer: "docs/viewer.md",
    file_formats: "docs/file-formats.md",
}

#[cfg(feature = "gltf")]
pages! {
    models: "docs/models.md",
}

#[cfg(feature = "roads")]
pages! {
    roads: "docs/roads.md",
}
