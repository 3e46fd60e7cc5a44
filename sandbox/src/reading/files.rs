//! The files that a scenario names, each read once however many cars use it.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path as FileName, PathBuf};
use std::sync::Arc;

use wheelman::gltf::Model;
use wheelman::{Curve, Path, Point, Tuning, Up};

use super::mesh::{Mesh, Placing};
use super::values::{Coordinates, NameOr};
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
    /// As they are in their files, and where the first obstacle that is made of each has put it.
    models: HashMap<String, (Model, Option<Placing>)>,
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
            models: HashMap::new(),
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
            let (path, up) = if let Some((file, part)) = in_a_model(name) {
                (part_of(&self.placed_model(file)?, part).and_then(|part| part.path()), Some(Up::Y))
            } else {
                let up = up.or(self.up);
                (Path::load_with_up(self.locate(name), up.unwrap_or_default()), up)
            };
            let path = path.at("path")?;
            Self::check_up(&path, up).at(name)?;
            self.paths.insert(key.clone(), Self::fitted(path, up.unwrap_or_default(), width)?);
        }
        Ok(self.paths[&key].clone())
    }

    /// A point that is written out, or the first node of a name in a model, which has a heading too.
    pub fn place(&mut self, place: NameOr<Coordinates<3>>) -> Checked<(Point, Option<f32>)> {
        let name = match place {
            NameOr::Value(point) => return Ok((point.0.into(), None)),
            NameOr::Name(name) => name,
        };
        let Some((file, Some(node))) = in_a_model(&name) else {
            return Err(format!("needs [x, y, z], or a node of a model as in \"level.glb#Spawn\", not {name:.40?}"));
        };
        let first = self.placed_model(file)?.spawn_points(node).map_err(|cause| cause.to_string())?[0];
        Ok((first.position, Some(first.heading)))
    }

    fn model(&mut self, file: &str) -> Checked<&mut (Model, Option<Placing>)> {
        if !self.models.contains_key(file) {
            let model = Model::load(self.locate(file)).map_err(|cause| cause.to_string())?;
            self.models.insert(file.into(), (model, None));
        }
        self.models.get_mut(file).ok_or_else(String::new)
    }

    fn placed_model(&mut self, file: &str) -> Checked<Model> {
        let (model, placing) = self.model(file)?;
        let Placing { at, heading, scale } = placing.unwrap_or_default();
        model.placed(at, heading, scale).map_err(|cause| cause.to_string())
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

    /// Of a model, it leaves out the parts that are named in `without`.
    pub(crate) fn mesh(&mut self, name: &str, without: &[String], placing: Placing) -> Checked<Arc<Mesh>> {
        let mesh = if let Some((file, part)) = in_a_model(name) {
            let (model, first) = self.model(file)?;
            first.get_or_insert(placing);
            let left = part_of(model, part).and_then(|part| {
                without.iter().try_fold(part, |left, name| model.part(name).map(|_| left.without(name)))
            });
            Arc::new(Mesh::of_model(&left.map_err(|cause| cause.to_string())?)?)
        } else if !without.is_empty() {
            return Err("without: only a glTF file has parts".into());
        } else if let Some(mesh) = self.meshes.get(name) {
            mesh.clone()
        } else {
            let file = self.locate(name);
            let mesh = Arc::new(read_text(&file).and_then(|text| Mesh::from_obj(&text)).at(file.display())?);
            self.meshes.entry(name.into()).or_insert(mesh).clone()
        };
        if placing == Placing::default() { Ok(mesh) } else { mesh.placed(placing).map(Arc::new) }
    }
}

/// The file and the part in `level.glb#Road`, if the file is glTF.
pub(crate) fn in_a_model(name: &str) -> Option<(&str, Option<&str>)> {
    let is_model = |file: &str| [".glb", ".gltf"].iter().any(|end| file.to_ascii_lowercase().ends_with(end));
    let mut splits = name.match_indices('#').map(|(at, _)| (&name[..at], Some(&name[at + 1..]))).chain([(name, None)]);
    splits.find(|(file, _)| is_model(file))
}

/// The part of that name, or with no name the whole.
pub(crate) fn part_of(model: &Model, name: Option<&str>) -> wheelman::Result<Model> {
    name.map_or_else(|| Ok(model.clone()), |name| model.part(name))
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
