//! A collider's shape, as [`Solids`].

use rapier3d::math::{Pose, Vector as Vec3};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::shape::{AxisMask, HeightField, Shape, Triangle, TypedShape, Voxels};

use crate::geometry::{Point, Vector};
use crate::scene::Solids;

const CONE_SIDES: u32 = 12;

pub(super) fn report(shape: &dyn Shape, pose: &Pose, region: &Aabb, solids: &mut Solids) {
    let placed = |local: Vec3| Point::from(Vector::from(*pose * local));
    let local_region = || region.transform_by(&pose.inverse());
    let triangle =
        |solids: &mut Solids, triangle: &Triangle| solids.triangle([triangle.a, triangle.b, triangle.c].map(placed));
    let mesh = |solids: &mut Solids, (points, faces): (Vec<Vec3>, Vec<[u32; 3]>)| {
        faces.iter().for_each(|face| solids.triangle(face.map(|index| placed(points[index as usize]))));
    };
    match shape.as_typed_shape() {
        TypedShape::Ball(ball) => solids.ball(placed(Vec3::ZERO), ball.radius),
        TypedShape::Cuboid(cuboid) => solids.cuboid(placed(Vec3::ZERO), 2.0 * cuboid.half_extents, pose.rotation),
        TypedShape::Cylinder(cylinder) => {
            solids.cylinder(
                placed(Vec3::Y * cylinder.half_height),
                placed(Vec3::NEG_Y * cylinder.half_height),
                cylinder.radius,
            );
        }
        TypedShape::Capsule(capsule) => {
            let ends = [capsule.segment.a, capsule.segment.b].map(placed);
            solids.cylinder(ends[0], ends[1], capsule.radius);
            ends.into_iter().for_each(|end| solids.ball(end, capsule.radius));
        }
        TypedShape::Cone(cone) => mesh(solids, cone.to_trimesh(CONE_SIDES)),
        TypedShape::Triangle(face) => triangle(solids, face),
        TypedShape::ConvexPolyhedron(hull) => {
            for face in hull.faces() {
                let first = face.first_vertex_or_edge as usize;
                let ring = &hull.vertices_adj_to_face()[first..first + face.num_vertices_or_edges as usize];
                for pair in ring.windows(2).skip(1) {
                    solids.triangle([ring[0], pair[0], pair[1]].map(|index| placed(hull.points()[index as usize])));
                }
            }
        }
        TypedShape::TriMesh(mesh) => {
            mesh.bvh().intersect_aabb(&local_region()).for_each(|index| triangle(solids, &mesh.triangle(index)))
        }
        TypedShape::HeightField(field) if solids.is_vertical((pose.rotation * Vec3::Y).into()) => {
            steep_cells(field, &local_region(), solids, triangle)
        }
        TypedShape::HeightField(field) => {
            field.map_elements_in_local_aabb(&local_region(), &mut |_, face| triangle(solids, face))
        }
        TypedShape::Compound(compound) => {
            for (offset, part) in
                compound.bvh().intersect_aabb(&local_region()).map(|index| &compound.shapes()[index as usize])
            {
                report(&**part, &(*pose * *offset), region, solids);
            }
        }
        TypedShape::Voxels(voxels) => report_voxels(voxels, pose, &local_region(), solids),
        TypedShape::Polyline(wire) => {
            for segment in wire.bvh().intersect_aabb(&local_region()).map(|index| wire.segment(index)) {
                solids.cylinder(placed(segment.a), placed(segment.b), WIRE_RADIUS);
            }
        }
        TypedShape::Segment(segment) => solids.cylinder(placed(segment.a), placed(segment.b), WIRE_RADIUS),
        TypedShape::HalfSpace(half) => {
            // A slab under the plane, just large enough to fill the region.
            let (normal, size) = (pose.rotation * half.normal, 2.0 * region.extents().length());
            let surface = region.center() - normal * normal.dot(region.center() - pose.translation);
            let rotation = rapier3d::math::Rotation::from_rotation_arc(Vec3::Y, normal);
            solids.cuboid(Vector::from(surface - normal * (0.5 * size)), Vec3::splat(size), rotation);
        }
        TypedShape::RoundCylinder(round) => {
            let (end, radius) =
                (Vec3::Y * (round.inner_shape.half_height + round.border_radius), round.inner_shape.radius);
            solids.cylinder(placed(end), placed(-end), radius + round.border_radius);
        }
        TypedShape::RoundTriangle(round) => {
            report_rounded(&round.inner_shape, round.border_radius, pose, region, solids)
        }
        TypedShape::RoundCone(round) => report_rounded(&round.inner_shape, round.border_radius, pose, region, solids),
        TypedShape::RoundConvexPolyhedron(round) => {
            report_rounded(&round.inner_shape, round.border_radius, pose, region, solids)
        }
        // A rounded box is as good as its bounds, and of a custom shape nothing else is known.
        TypedShape::RoundCuboid(_) | TypedShape::Custom(_) => {
            let extent = shape.compute_local_aabb();
            solids.cuboid(placed(extent.center()), extent.extents(), pose.rotation);
        }
    }
}

/// Lines have no thickness in Rapier; this many metres gives them faces.
const WIRE_RADIUS: f32 = 0.01;

/// A rounded shape is its core, moved by the border in every direction; the six along the axes come near enough.
fn report_rounded(core: &dyn Shape, border: f32, pose: &Pose, region: &Aabb, solids: &mut Solids) {
    for shift in Vec3::AXES.into_iter().flat_map(|axis| [axis * border, axis * -border]) {
        report(core, &Pose::from_parts(pose.translation + shift, pose.rotation), region, solids);
    }
}

/// Only the faces that lie open, less the level ones. Ground without a hole is one floor.
fn report_voxels(voxels: &Voxels, pose: &Pose, region: &Aabb, solids: &mut Solids) {
    const FACES: [[AxisMask; 2]; 3] =
        [[AxisMask::X_NEG, AxisMask::X_POS], [AxisMask::Y_NEG, AxisMask::Y_POS], [AxisMask::Z_NEG, AxisMask::Z_POS]];
    let placed = |local: Vec3| Point::from(Vector::from(*pose * local));
    let ([mins, maxs], half) = (voxels.voxel_range_intersecting_local_aabb(region), 0.5 * voxels.voxel_size());
    let vertical = (0..3).find(|&axis| solids.is_vertical((pose.rotation * Vec3::AXES[axis]).into()));
    let level = vertical.map_or(AxisMask::empty(), |axis| FACES[axis][0] | FACES[axis][1]);
    let underfoot = voxels.voxel_at_point(pose.inverse() * Vec3::from(solids.underfoot().coords));
    let (layer, mut filled) = (vertical.unwrap_or(0), 0);
    voxels.voxels_in_range(mins, maxs).for_each(|voxel| {
        filled += i64::from(voxel.grid_coords[layer] == underfoot[layer]);
        let open = voxel.state.free_faces() - level;
        if open.is_empty() {
            return;
        }
        for (axis, side) in
            (0..6).map(|face| (face / 2, face % 2)).filter(|&(axis, side)| open.contains(FACES[axis][side]))
        {
            let [out, along, across] = [0, 1, 2].map(|next| half * Vec3::AXES[(axis + next) % 3]);
            let middle = voxel.center + if side == 1 { out } else { -out };
            solids.panel(placed(middle), [along, across].map(|reach| (pose.rotation * reach).into()));
        }
    });
    let (mut low, mut high) = (mins, maxs);
    (low[layer], high[layer]) = (underfoot[layer], underfoot[layer].saturating_add(1));
    let cells = (0..3).map(|axis| i128::from(high[axis]) - i128::from(low[axis])).product::<i128>();
    if vertical.is_some() && i128::from(filled) == cells {
        let slab = voxels.voxel_range_aabb(low, high);
        solids.floor(placed(slab.center()), slab.extents()[layer]);
    }
}

/// Reports the cells of an upright field that are too steep to drive on, and enough of the rest to show whether it is level.
fn steep_cells(field: &HeightField, region: &Aabb, solids: &mut Solids, report: impl Fn(&mut Solids, &Triangle)) {
    let (rows, columns) = field.unclamped_elements_range_in_local_aabb(region);
    let within = |range: std::ops::Range<isize>, count: usize| {
        range.start.max(0) as usize..(range.end.max(0) as usize).min(count)
    };
    let (rows, columns) = (within(rows, field.nrows()), within(columns, field.ncols()));
    let (heights, scale) = (field.heights(), field.scale().y);
    let (by_row, by_column) = ((scale / field.cell_height()).powi(2), (scale / field.cell_width()).powi(2));
    let ((steepest, mut is_open), mut level) = (solids.wanted_ground(), None);
    solids.faces += (rows.len() * columns.len() / 8) as u32;
    for column in columns {
        for row in rows.clone() {
            let [a, b, c, d] =
                [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(down, across)| heights[(row + down, column + across)]);
            let steepness = |one: f32, other: f32| (one * one).max(other * other);
            let gradient = by_row * steepness(b - a, d - c) + by_column * steepness(c - a, d - b);
            let is_news = is_open && (gradient > 0.0 || level.replace(a) != Some(a));
            if (gradient > steepest || is_news)
                && scale * a.min(b).min(c.min(d)) <= region.maxs.y
                && scale * a.max(b).max(c.max(d)) >= region.mins.y
            {
                <[_; 2]>::from(field.triangles_at(row, column)).iter().flatten().for_each(|face| report(solids, face));
                is_open = solids.wanted_ground().1;
            }
        }
    }
}
