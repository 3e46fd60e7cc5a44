//! Debug drawing reaches Bevy's gizmos.

use bevy::gizmos::GizmoHandles;
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_wheelman::wheelman::FollowPath;
use bevy_wheelman::wheelman::debug::Layers;
use bevy_wheelman::*;

use crate::game::*;

/// The ends of the lines of the next frame, with this configuration.
fn drawn(game: &mut Game, layers: Layers, only: Option<Entity>) -> Vec<Vec3> {
    let mut store = game.world_mut().resource_mut::<GizmoConfigStore>();
    let (_, group) = store.config_mut::<DriverGizmos>();
    (group.layers, group.only) = (layers, only);
    game.frame();
    let handles = game.world().resource::<GizmoHandles>().handles();
    let lines = handles[&std::any::TypeId::of::<DriverGizmos>()].as_ref();
    let lines = lines.and_then(|lines| game.world().resource::<Assets<GizmoAsset>>().get(lines));
    lines.map(|lines| lines.buffer().list_positions.clone()).unwrap_or_default()
}

#[test]
fn paths_are_drawn_for_all_cars_or_one() {
    let mut game = Game::with(|app| {
        // All that is needed of `GizmoPlugin`, which would also want meshes.
        app.add_plugins(AssetPlugin::default()).init_asset::<GizmoAsset>();
        app.add_plugins((RapierPhysicsPlugin::<NoUserData>::default(), WheelmanPlugin, DriverGizmosPlugin))
    });
    let [north, _] =
        [-10.0, 10.0].map(|z| game.sedan([0.0, z], Vec3::X, AiDriver::new(FollowPath::new(line([0.0, z], [40.0, z])))));
    game.run_for(0.2);
    let lanes = |ends: Vec<Vec3>| [-10.0, 10.0].map(|z| ends.iter().any(|end| end.distance(ground([38.0, z])) < 3.0));
    assert_eq!(lanes(drawn(&mut game, Layers::PATH, None)), [true, true]);
    assert_eq!(lanes(drawn(&mut game, Layers::PATH, Some(north))), [true, false]);
    assert_eq!(drawn(&mut game, Layers::NONE, None), []);
}
