//! Steering curves and paths as assets.

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AsyncReadExt, LoadContext};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use wheelman::{Curve, Path, Up};

/// More than wheelman accepts of text, and of a model or a network: so it is wheelman that refuses a file, and none fills the memory.
const MOST_TEXT_BYTES: u64 = 65 << 20;
pub(crate) const MOST_BYTES: u64 = (1 << 30) + 1;

/// A steering curve, from a TOML file. See [`AiDriver::with_curve`](crate::AiDriver::with_curve).
#[derive(Asset, TypePath, Clone, Debug, Deref, DerefMut)]
pub struct CurveAsset(pub Curve);

/// A path, from a CSV table, an OBJ polyline, a saved path, or with those features GPX or a `.glb`. See [`Orders::along`](crate::Orders::along).
///
/// It is loaded with [`PathSettings`].
#[derive(Asset, TypePath, Clone, Debug, Deref, DerefMut)]
pub struct PathAsset(pub Path);

/// How a [`PathAsset`] is loaded.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PathSettings {
    /// The world's up axis; Y by default.
    pub up: Up,
    /// The node or material of a `.glb` that draws the path; the whole file by default. It needs the `gltf` feature.
    pub part: Option<String>,
}

#[derive(TypePath)]
struct CurveLoader;

impl AssetLoader for CurveLoader {
    type Asset = CurveAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, reader: &mut dyn Reader, _: &(), context: &mut LoadContext<'_>) -> Result<CurveAsset> {
        let bytes = read(reader, MOST_TEXT_BYTES).await?;
        Ok(CurveAsset(Curve::from_bytes(context.path().path(), &bytes)?))
    }

    fn extensions(&self) -> &[&str] {
        &["curve.toml"]
    }
}

#[derive(TypePath)]
struct PathLoader;

impl AssetLoader for PathLoader {
    type Asset = PathAsset;
    type Settings = PathSettings;
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &PathSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<PathAsset> {
        let bytes = read(reader, MOST_BYTES).await?;
        #[cfg(feature = "gltf")]
        if let Some(part) = &settings.part {
            let model = wheelman::gltf::Model::from_bytes(context.path().path(), &bytes)?;
            return Ok(PathAsset(model.with_up(settings.up).part(part)?.path()?));
        }
        Ok(PathAsset(Path::from_bytes(context.path().path(), &bytes, settings.up)?))
    }

    // Plain `csv` and `obj` are left to the game's other loaders. A typed handle finds this one under any name.
    fn extensions(&self) -> &[&str] {
        &["path.toml", "path.csv", "path.tsv", "path.obj", "path.gpx"]
    }
}

pub(crate) async fn read(reader: &mut dyn Reader, most: u64) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(most).read_to_end(&mut bytes).await?;
    Ok(bytes)
}

/// Does nothing in an app without assets, or for a second time.
pub(crate) fn register(app: &mut App) {
    if app.world().contains_resource::<AssetServer>() && !app.world().contains_resource::<Assets<PathAsset>>() {
        app.init_asset::<CurveAsset>().register_asset_loader(CurveLoader);
        app.init_asset::<PathAsset>().register_asset_loader(PathLoader);
        #[cfg(feature = "roads")]
        app.init_asset::<crate::RoadsAsset>().register_asset_loader(crate::roads::RoadsLoader);
    }
}
