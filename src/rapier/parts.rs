//! The boxes that a moving body is seen as.

use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::partitioning::{Bvh, BvhNode, BvhNodeIndex, TraversalAction};
use rapier3d::parry::shape::{Shape, TypedShape};
use rapier3d::prelude::Collider;

use super::things::{box_of, groups_of};
use crate::scene::Groups;

/// A box that is more than this many metres across in only one direction has no room in it for a car to pass.
const SLIM: f32 = 3.0;
/// The halves of a mesh or a compound are halved at most this many times.
const DEEPEST_CUT: usize = 5;

/// The second longest side of a box.
fn breadth(extent: &Aabb) -> f32 {
    let size = extent.extents();
    size.x.min(size.y).max(size.x.max(size.y).min(size.z))
}

/// Gives one box round all of `colliders` if that is slim, and else boxes round their parts. Each is in the body's own
/// axes, or in those of a place in it.
pub(super) fn boxes<'a>(
    colliders: impl Iterator<Item = (&'a Collider, Pose)> + Clone,
    mut give: impl FnMut(Option<Pose>, Aabb, Groups),
) {
    let each = colliders.clone().map(|(collider, place)| (box_of(collider.shape(), &place), groups_of(collider)));
    match each.reduce(|all, one| (all.0.merged(&one.0), all.1.joined(one.1))) {
        Some((whole, groups)) if breadth(&whole) <= SLIM => give(None, whole, groups),
        _ => colliders.for_each(|(collider, place)| {
            cut(collider.shape(), place, &mut |place, extent| give(Some(place), extent, groups_of(collider)));
        }),
    }
}

fn cut(shape: &dyn Shape, place: Pose, give: &mut dyn FnMut(Pose, Aabb)) {
    match shape.as_typed_shape() {
        TypedShape::TriMesh(mesh) => branches(mesh.bvh(), |node| give(place, node.aabb())),
        TypedShape::Compound(compound) => branches(compound.bvh(), |node| match node.leaf_data() {
            Some(index) => {
                let (offset, part) = &compound.shapes()[index as usize];
                cut(&**part, place * *offset, give);
            }
            None => give(place, node.aabb()),
        }),
        _ => give(place, box_of(shape, &Pose::IDENTITY)),
    }
}

/// The nodes that cover a tree, each slim unless that would take too many.
fn branches(tree: &Bvh, mut visit: impl FnMut(&BvhNode)) {
    halve(tree, None, DEEPEST_CUT, &mut visit);
}

fn halve(tree: &Bvh, parent: Option<BvhNodeIndex>, cuts: usize, visit: &mut dyn FnMut(&BvhNode)) {
    tree.traverse_indexed(parent, |node, index| {
        if Some(index) == parent {
            return TraversalAction::Continue;
        }
        if node.is_leaf() || cuts == 0 || breadth(&node.aabb()) <= SLIM {
            visit(node);
        } else {
            halve(tree, Some(index), cuts - 1, visit);
        }
        TraversalAction::Prune
    });
}
