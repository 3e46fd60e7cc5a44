//! Compiles and runs the code in the manual.

macro_rules! pages {
    ($($name:ident: $file:literal,)+) => {
        $(#[doc = include_str!(concat!("../", $file))] mod $name {})+
    };
}

pages! {
    readme: "README.md",
    vehicles: "docs/vehicles.md",
    tuning: "docs/tuning.md",
    curves: "docs/curves.md",
    paths: "docs/paths.md",
    navigation: "docs/navigation.md",
    navmesh: "docs/navmesh.md",
    avoidance: "docs/avoidance.md",
    saving: "docs/saving.md",
    file_formats: "docs/file-formats.md",
}
