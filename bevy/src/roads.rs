//! Road networks as assets.

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext};
use bevy::prelude::*;
use bevy_rapier3d::prelude::DefaultRapierContext;
use wheelman::roads::RoadNetwork;
use wheelman::world::{OriginShift, Shift};

use crate::DriverFleet;
use crate::assets::{MOST_BYTES, read};

/// A road network: a saved one, or with those features SUMO's or OpenDRIVE.
#[derive(Asset, TypePath, Clone, Debug, Deref, DerefMut)]
pub struct RoadsAsset(pub RoadNetwork);

/// Gives the default Rapier context's drivers these roads once they have loaded, and each new version of them.
#[derive(Resource, Clone, Debug)]
pub struct RoadsHandle(pub Handle<RoadsAsset>);

#[derive(TypePath)]
pub(crate) struct RoadsLoader;

impl AssetLoader for RoadsLoader {
    type Asset = RoadsAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, reader: &mut dyn Reader, _: &(), context: &mut LoadContext<'_>) -> Result<RoadsAsset> {
        let bytes = read(reader, MOST_BYTES).await?;
        Ok(RoadsAsset(RoadNetwork::from_bytes(context.path().path(), &bytes)?))
    }

    fn extensions(&self) -> &[&str] {
        &["net.xml", "xodr"]
    }
}

/// `given` is the version that the fleet of that context has.
pub(crate) fn lay(
    handle: If<Res<RoadsHandle>>,
    assets: If<Res<Assets<RoadsAsset>>>,
    context: Single<(Entity, &mut DriverFleet), With<DefaultRapierContext>>,
    mut given: Local<Option<(Entity, RoadNetwork)>>,
) -> Result {
    let (home, mut fleet) = context.into_inner();
    let is_new =
        |roads: &&RoadsAsset| !given.as_ref().is_some_and(|old| old.0 == home && old.1.shares_lanes_with(roads));
    if let Some(RoadsAsset(roads)) = assets.get(&handle.0.0).filter(is_new) {
        *given = Some((home, roads.clone()));
        let mut roads = roads.clone().with_up(fleet.up());
        if fleet.origin().as_vec3() != Vec3::ZERO {
            roads.shift(&mut OriginShift::new(fleet.origin().as_vec3(), fleet.up())?);
        }
        fleet.set_roads(roads);
    }
    Ok(())
}
