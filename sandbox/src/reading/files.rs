//! The files that a scenario names, each read once however many cars use it.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path as FileName, PathBuf};
use std::sync::Arc;

use wheelman::{Curve, Path, Tuning, Up};

use super::mesh::Mesh;
use crate::error::{Checked, Place, Result};

const MAX_FILE_BYTES: u64 = 64 << 20;

pub(crate) struct Files {
    folder: PathBuf,
    /// The axis that is up in path files for which the scenario gives none.
    up: Option<Up>,
    /// By name, up axis and the bits of the width.
    paths: HashMap<(String, Option<Up>, Option<u32>), Path>,
    curves: HashMap<String, Curve>,
    tunings: HashMap<String, Tuning>,
    meshes: HashMap<String, Arc<Mesh>>,
    pub(crate) read: Vec<PathBuf>,
}

impl Files {
    pub(crate) fn beside(scenario: &FileName, up: Option<Up>) -> Self {
        Self {
            up,
            folder: scenario.parent().unwrap_or(FileName::new("")).into(),
            paths: HashMap::new(),
            curves: HashMap::new(),
            tunings: HashMap::new(),
            meshes: HashMap::new(),
            read: vec![scenario.into()],
        }
    }

    fn locate(&mut self, name: &str) -> PathBuf {
        // A scenario written on Windows should open anywhere.
        let file = self.folder.join(name.replace('\\', "/"));
        self.read.push(file.clone());
        file
    }

    pub fn path(&mut self, name: &str, up: Option<Up>, width: Option<f32>) -> Checked<Path> {
        let key = (name.to_owned(), up, width.map(f32::to_bits));
        if !self.paths.contains_key(&key) {
            let up = up.or(self.up);
            let path = Path::load_with_up(self.locate(name), up.unwrap_or_default()).at("path")?;
            Self::check_up(&path, up).at(name)?;
            self.paths.insert(key.clone(), Self::fitted(path, up.unwrap_or_default(), width)?);
        }
        Ok(self.paths[&key].clone())
    }

    /// Refuses a path that seems to lie on its side, unless it has been said which axis is `up`.
    pub fn check_up(path: &Path, up: Option<Up>) -> Checked<()> {
        let advice = "say which axis is up, with `--up` or with `up` beside the path in a scenario";
        if up.is_some() { Ok(()) } else { path.check_up(Up::Y).map_err(|cause| format!("{cause}: {advice}")) }
    }

    /// The path with Y up, and with the width if one is given.
    pub fn fitted(path: Path, up: Up, width: Option<f32>) -> Checked<Path> {
        let upright = if up == Up::Y { Ok(path) } else { path.reoriented(up, Up::Y) };
        let widened = |path: Path| match width {
            Some(width) => path.with_width(width),
            None => Ok(path),
        };
        upright.and_then(widened).map_err(|cause| cause.to_string())
    }

    pub(crate) fn roads(&mut self, name: &str) -> Checked<wheelman::roads::RoadNetwork> {
        wheelman::roads::RoadNetwork::load(self.locate(name)).map_err(|cause| cause.to_string())
    }

    pub(crate) fn curve(&mut self, name: &str) -> Checked<Curve> {
        if !self.curves.contains_key(name) {
            let curve = if is_file_name(name) {
                Curve::load(self.locate(name)).at("curve")?
            } else {
                Curve::preset(name).map_err(|cause| cause.to_string())?
            };
            self.curves.insert(name.into(), curve);
        }
        Ok(self.curves[name].clone())
    }

    pub(crate) fn tuning(&mut self, name: &str) -> Checked<Tuning> {
        if !self.tunings.contains_key(name) {
            let tuning = match name {
                "default" => Tuning::default(),
                "classic" => Tuning::classic(),
                _ if is_file_name(name) => Tuning::load(self.locate(name)).map_err(|cause| cause.to_string())?,
                _ => return Err(format!("no preset `{name}`: there are default, classic")),
            };
            self.tunings.insert(name.into(), tuning);
        }
        Ok(self.tunings[name])
    }

    pub(crate) fn mesh(&mut self, name: &str) -> Checked<Arc<Mesh>> {
        if !self.meshes.contains_key(name) {
            let file = self.locate(name);
            let mesh = read_text(&file).and_then(|text| Mesh::from_obj(&text)).at(file.display())?;
            self.meshes.insert(name.into(), Arc::new(mesh));
        }
        Ok(self.meshes[name].clone())
    }
}

/// The preset that a bare word names, or else the curve in that file.
pub fn load_curve(name: impl AsRef<FileName>) -> Result<Curve> {
    let file = name.as_ref();
    let name = file.to_string_lossy();
    Ok(if is_file_name(&name) { Curve::load(file) } else { Curve::preset(&name) }?)
}

/// A bare word is a preset.
fn is_file_name(name: &str) -> bool {
    name.contains(['.', '/', '\\'])
}

/// A file's text, whether it was saved as UTF-8, UTF-16 or Latin-1.
pub(crate) fn read_text(file: &FileName) -> Checked<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(file)
        .and_then(|source| source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| cause.to_string())?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(format!("is larger than {MAX_FILE_BYTES} bytes"));
    }
    let wide = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match bytes[..] {
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => wide(u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => wide(u16::from_be_bytes),
        _ => String::from_utf8(bytes).unwrap_or_else(|raw| raw.as_bytes().iter().copied().map(char::from).collect()),
    };
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}
