//! Where cars stand for the start.

use super::RacingLine;
use crate::geometry::{Maths, left_of};
use crate::vehicle::{VehicleSpec, VehicleState};

/// Each slot is this many lengths behind the last, and up to this many widths from the middle on the other side.
const SLOT_LENGTHS: f32 = 1.7;
const SLOT_WIDTHS: f32 = 1.3;

impl RacingLine {
    /// A staggered grid of `count` slots for cars of this size, the pole first and on the side of the line. On a
    /// circuit it is behind the start, and on a stage the last slot is at the start. Spawn with `Car::in_state`.
    pub fn grid(&self, count: usize, spec: &VehicleSpec) -> Vec<VehicleState> {
        let (line, up, spacing) = (self.line(), self.up(), SLOT_LENGTHS * spec.length);
        let pole = if self.is_loop() { -spec.length } else { spec.length + count.saturating_sub(1) as f32 * spacing };
        let middle = |along: f32| {
            let station = line.at(along);
            let offset = 0.5 * (station.left - station.right);
            (station.pose.offset(0.0, offset).push(station.height - offset * station.bank.tangent()), station, offset)
        };
        let slot = |place: usize| {
            let along = pole - place as f32 * spacing;
            let (centre, station, _) = middle(along);
            let forward = (middle(along + spec.length).0 - middle(along - spec.length).0).normalize();
            let left = left_of(forward.xy().normalize()).push(-station.bank.tangent());
            let room = (0.5 * (station.left + station.right) - spec.width).clamp(0.0, SLOT_WIDTHS * spec.width);
            let side = 1.0_f32.copysign(-middle(pole).2) * if place.is_multiple_of(2) { 1.0 } else { -1.0 };
            VehicleState::new(
                up.world(centre + left * (side * room)),
                up.world(forward),
                up.world(forward.cross(&left)),
            )
        };
        (0..count).map(slot).collect()
    }
}
