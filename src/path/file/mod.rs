//! Path files: tables, OBJ polylines, GPX, glTF and our own saved form.

mod columns;
mod globe;
#[cfg(feature = "gpx")]
mod gpx;
mod number;
mod obj;
mod rows;
mod saved;
mod sense;
mod table;
mod waypoint;

use std::path::Path as FileName;

use super::waypoints::MAX_WAYPOINTS;
use super::{Path, Waypoint};
use crate::error::Result;
use crate::geometry::Up;
use crate::storage;
use globe::Chart;
pub use globe::GeoOrigin;

const MAX_FILE_BYTES: u64 = 64 << 20;
/// The most characters of a bad cell that an error repeats.
const MAX_QUOTED: usize = 40;

/// What is wrong in a file whose name the caller knows.
struct Fault {
    line: Option<usize>,
    cause: String,
}

impl Fault {
    fn new(cause: impl ToString) -> Self {
        Self { line: None, cause: cause.to_string() }
    }

    fn at(line: usize, cause: impl ToString) -> Self {
        Self { line: Some(line), cause: cause.to_string() }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Table,
    Obj,
    Saved,
    Xml,
}

impl Format {
    fn of_name(name: &FileName) -> Option<Self> {
        match name.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "csv" | "tsv" => Some(Self::Table),
            "obj" => Some(Self::Obj),
            "toml" => Some(Self::Saved),
            _ => None,
        }
    }

    fn of_content(text: &str) -> Self {
        let tells = |line: &str| match line.split(['=', ' ', '\t']).next()? {
            "waypoints" | "[[waypoints]]" => Some(Self::Saved),
            "v" if !line.contains('x') => Some(Self::Obj),
            _ => None,
        };
        match text.trim_start() {
            start if start.starts_with('<') && start.trim_end().ends_with('>') || start.starts_with("<?xml") => {
                Self::Xml
            }
            _ => text.lines().find_map(tells).unwrap_or(Self::Table),
        }
    }
}

impl Path {
    /// Reads a CSV table, an OBJ polyline or a [saved](Self::save) path, for a world where Y is up.
    ///
    /// Table columns go by name: `x, y` is a top-down point and `x, y, z` a point of the world. `w_tr_left_m` and
    /// `w_tr_right_m` (or `width`), `bank`, `grip`, `jump`, `no_respawn`, `speed_limit` and `wait` are optional.
    /// Columns of `latitude` and `longitude` become metres east and north of the first point. A closed OBJ polyline is
    /// a loop. With the features of those names, it also reads `gpx` and `gltf`.
    pub fn load(file: impl AsRef<FileName>) -> Result<Self> {
        Self::load_with_up(file, Up::Y)
    }

    /// As [`load`](Self::load), for a world with another axis up. Top-down points are laid on that world's ground,
    /// and 3D points are taken as they stand.
    pub fn load_with_up(file: impl AsRef<FileName>, up: Up) -> Result<Self> {
        Self::load_on(file.as_ref(), Chart::new(up, None))
    }

    fn load_on(file: &FileName, chart: Chart) -> Result<Self> {
        // A model's textures may make it large.
        #[cfg(feature = "gltf")]
        let is_model =
            file.extension().is_some_and(|it| ["glb", "gltf"].iter().any(|known| it.eq_ignore_ascii_case(known)));
        #[cfg(feature = "gltf")]
        let limit = if is_model { crate::gltf::MAX_FILE_BYTES } else { MAX_FILE_BYTES };
        #[cfg(not(feature = "gltf"))]
        let limit = MAX_FILE_BYTES;
        Self::read(file, &storage::read(file, limit)?, chart, file.parent())
    }

    /// Reads the content of a path file, as an asset loader has it. Errors cite `name`. Its extension gives the
    /// format, or failing that the content does.
    ///
    /// ```
    /// use wheelman::{Path, Up};
    ///
    /// let path = Path::from_bytes("lane.csv", b"x,y\n0,0\n30,40\n", Up::Y)?;
    /// assert_eq!(path.waypoints()[1].position(), [30.0, 0.0, -40.0].into());
    /// # Ok::<(), wheelman::Error>(())
    /// ```
    pub fn from_bytes(name: impl AsRef<FileName>, bytes: &[u8], up: Up) -> Result<Self> {
        Self::read(name.as_ref(), bytes, Chart::new(up, None), None)
    }

    /// A model may have other files in its `folder`.
    #[cfg_attr(not(feature = "gltf"), expect(unused_variables))]
    fn read(name: &FileName, bytes: &[u8], chart: Chart, folder: Option<&FileName>) -> Result<Self> {
        if Format::of_name(name).is_none() && is_gltf(bytes) {
            #[cfg(feature = "gltf")]
            return crate::gltf::Model::read(name, bytes, folder)?.with_up(chart.up).path();
            #[cfg(not(feature = "gltf"))]
            return Err(storage::fault(name, None, "is a glTF model, which needs the `gltf` feature"));
        }
        storage::within_limit(name, bytes, MAX_FILE_BYTES)?;
        let text = storage::text(bytes);
        // Old DOS tools end a file with Ctrl-Z, and some loggers pad it with zeros.
        let text = text.trim_end_matches(['\u{1a}', '\0']);
        let read = match Format::of_name(name).unwrap_or_else(|| Format::of_content(text)) {
            _ if text.contains('\0') => Err(Fault::new("is not text: export it as CSV or OBJ")),
            #[cfg(feature = "gpx")]
            Format::Xml => return gpx::read(name, text, chart),
            #[cfg(not(feature = "gpx"))]
            Format::Xml => Err(Fault::new("is XML: reading GPX needs the `gpx` feature")),
            Format::Table => table::read(text, chart),
            Format::Obj => obj::read(text),
            Format::Saved => return saved::read(name, bytes),
        };
        read.map_err(|fault| storage::fault(name, fault.line, fault.cause))
    }

    /// Writes a TOML file that [`load`](Self::load) reads back exactly: shape, edges, limits and waits. A name that
    /// ends in `.csv`, `.tsv` or `.obj` is refused. A failure leaves the old file as it was.
    pub fn save(&self, file: impl AsRef<FileName>) -> Result<()> {
        let file = file.as_ref();
        if Format::of_name(file).is_some_and(|format| format != Format::Saved) {
            return Err(storage::fault(file, None, "paths are saved as TOML: end the name in .toml"));
        }
        let text = saved::write(self).map_err(|cause| storage::fault(file, None, cause))?;
        storage::within_limit(file, text.as_bytes(), MAX_FILE_BYTES)?;
        storage::save(file, text.as_bytes())
    }

    /// The same path, drawn with `from` up, turned for a world with `to` up. Left stays left.
    pub fn reoriented(&self, from: Up, to: Up) -> Result<Self> {
        let turned = |point: &Waypoint| point.with_position(to.world(from.plan(point.position().coords)));
        Ok(Self::from_waypoints(self.waypoints().iter().map(turned))?.with_shape(self.shape()))
    }
}

fn is_gltf(bytes: &[u8]) -> bool {
    let is_json = |text: &str| text.trim_start().starts_with('{') && text.contains("\"asset\"");
    bytes.starts_with(b"glTF") || is_json(&storage::text(bytes))
}

/// Checks a waypoint while its line is still known.
fn push(waypoints: &mut Vec<Waypoint>, waypoint: Waypoint) -> Result<(), String> {
    if waypoints.len() >= MAX_WAYPOINTS {
        return Err(format!("there are more than {MAX_WAYPOINTS} points"));
    }
    waypoint.check().map_err(|cause| cause.to_string())?;
    waypoints.push(waypoint);
    Ok(())
}

fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(MAX_QUOTED).collect::<String>())
}
