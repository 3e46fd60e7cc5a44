//! How the gaps round a footprint change as it is moved sideways and turned.

use wide::f32x4;

use super::corridor::Section;
use crate::VehicleSpec;
use crate::geometry::{Pose, Vec2, Wall, left_of, length};
use crate::plan::spend;

/// A gap, to first order.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    /// Negative where the wall is inside the footprint.
    pub gap: f32,
    /// What it gains for each metre that the car moves left, and for each radian that it turns left.
    pub by_shift: f32,
    pub by_turn: f32,
}

impl Contact {
    pub const NONE: Self = Self { gap: f32::MAX, by_shift: 0.0, by_turn: 0.0 };

    /// At the point `at` of the car, where `away` points from the wall; both in the car's frame.
    fn keep_least(&mut self, gap: f32, at: Vec2, away: Vec2) {
        if gap < self.gap {
            *self = Self { gap, by_shift: away.y, by_turn: at.perp(&away) };
        }
    }
}

/// The place on a line for which contacts are wanted.
pub(super) struct Stance {
    pub pose: Pose,
    pub curvature: f32,
    /// The distance to the next place, up to which the front corners' sweep is counted.
    pub stride: f32,
    /// How far to the left the line is, a nose's length on.
    pub line_ahead: f32,
}

/// The nearest wall to each corner, and the nearest end of a wall to each side: left and right by turns.
pub(super) fn of_walls(spec: &VehicleSpec, stance: &Stance, section: &Section, budget: &mut u32) -> [Contact; 6] {
    let (front, rear, half) = (spec.axle_to_nose(), -spec.rear_overhang, 0.5 * spec.width);
    let sight = section.index.sight();
    let corners = [Vec2::new(front, half), Vec2::new(front, -half), Vec2::new(rear, half), Vec2::new(rear, -half)];
    let mut contacts = [Contact::NONE; 6];
    let splat = |v: Vec2| [f32x4::splat(v.x), f32x4::splat(v.y)];
    let [xs, ys] = [0, 1].map(|axis| f32x4::from_array(corners.map(|corner| corner[axis])));
    let (mut gaps, mut by_shift, mut by_turn) = (f32x4::splat(f32::MAX), f32x4::ZERO, f32x4::ZERO);
    let walls = section.index.around(spec.footprint(&stance.pose).centre.at);
    let mut effort = 8 + walls.len() as u32;
    for wall in walls {
        let wall = Wall { a: stance.pose.local(wall.a), b: stance.pose.local(wall.b), radius: wall.radius };
        let view = crate::geometry::Area { min: corners[3], max: corners[0] }.grown(sight);
        if !wall.area().overlaps(&view) {
            continue;
        }
        effort += 5;
        let ([ax, ay], [dx, dy]) = (splat(wall.a), splat(wall.b - wall.a));
        let (x, y) = (xs - ax, ys - ay);
        let share = (x * dx + y * dy) * f32x4::splat((wall.b - wall.a).norm_squared().max(f32::MIN_POSITIVE).recip());
        let share = share.fast_max(f32x4::ZERO).fast_min(f32x4::ONE);
        let (off_x, off_y) = (x - dx * share, y - dy * share);
        let distance = (off_x * off_x + off_y * off_y).sqrt().fast_max(f32x4::splat(f32::EPSILON));
        // The axle is in the open, so a corner is through a wall that lies between the two.
        let parts = ((dx * ay - dy * ax) * (dy * x - dx * y)).simd_lt(f32x4::ZERO);
        let spans = ((xs * ay - ys * ax) * (xs * (ay + dy) - ys * (ax + dx))).simd_lt(f32x4::ZERO);
        let distance = (parts & spans).select(-distance, distance);
        let (gap, away_x, away_y) = (distance - f32x4::splat(wall.radius), off_x / distance, off_y / distance);
        // A push from the corner's own side of the car belongs to a side, or to the opposite corner.
        let is_nearer = gap.simd_lt(gaps) & (away_y * ys).simd_le(f32x4::ZERO);
        gaps = is_nearer.select(gap, gaps);
        (by_shift, by_turn) =
            (is_nearer.select(away_y, by_shift), is_nearer.select(xs * away_y - ys * away_x, by_turn));
        for end in [wall.a, wall.b] {
            if end.x < rear || end.x > front + stance.stride {
                continue;
            }
            // Which side it belongs on is told by the line, as the nose may not yet point the way that the line goes.
            let side = 1.0_f32.copysign(end.y - stance.line_ahead * (end.x.max(0.0) / front).min(1.0).powi(2));
            let flare = (side * stance.curvature * front).max(0.0) * (end.x - front).max(0.0);
            let gap = side * end.y - half - flare - wall.radius;
            contacts[4 + usize::from(side < 0.0)].keep_least(gap, Vec2::new(end.x, side * half), Vec2::new(0.0, -side));
        }
    }
    let [gaps, by_shift, by_turn] = [gaps, by_shift, by_turn].map(f32x4::to_array);
    for (corner, contact) in contacts[..4].iter_mut().enumerate() {
        *contact = Contact { gap: gaps[corner], by_shift: by_shift[corner], by_turn: by_turn[corner] };
    }
    spend(budget, effort.div_ceil(16));
    contacts
}

/// From the side of the car to the nearest costly ground.
pub(super) fn of_verges(spec: &VehicleSpec, pose: &Pose, section: &Section, budget: &mut u32) -> Contact {
    spend(budget, section.verges.len() as u32 / 16);
    let centre = spec.footprint(pose).centre.at;
    let (mut least, mut contact) = (spec.length, Contact::NONE);
    for verge in &section.verges {
        let (offset, outward) = (centre - verge.nearest(centre), -left_of(verge.b - verge.a));
        let (distance, beyond) = (length(offset).max(f32::EPSILON), offset.dot(&outward) / length(outward));
        // Of two that meet at the nearest point, the one that faces the car knows which side it is on.
        let rank = distance - 0.01 * beyond.abs();
        if rank < least {
            let sign = 1.0_f32.copysign(beyond);
            let away = pose.local_direction(if distance > 0.01 { offset * sign } else { outward }).normalize();
            (least, contact) = (rank, Contact::NONE);
            contact.keep_least(sign * distance - 0.5 * spec.width, Vec2::new(spec.axle_to_centre(), 0.0), away);
        }
    }
    contact
}
