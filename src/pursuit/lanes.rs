//! The room beside a target's way, and lines that run parallel to it within that room.

use crate::context::Context;
use crate::context::vantage::Vantage;
use crate::geometry::{Vec3, left_of, length};
use crate::path::Line;

/// The room is measured every this many lengths.
const STRIDE_LENGTHS: f32 = 1.0;
/// A lane keeps this many widths from a wall.
const WALL_WIDTHS: f32 = 0.35;
/// It narrows and widens by at most this share of the distance, and has done so this many strides before a wall.
const TAPER: f32 = 0.12;
const SETTLING_STRIDES: usize = 2;
/// Inside a bend it leaves this many turning radii.
const INNER_RADII: f32 = 1.5;

/// How far to one side of a line a car could drive, at even strides.
pub(super) struct Verge {
    side: f32,
    stride: f32,
    room: Vec<f32>,
}

impl Verge {
    /// Up to `most` metres to the left of `spine`, or to its right if that is negative.
    pub fn of(spine: &Line, most: f32, context: &Context) -> Self {
        let (spec, side) = (context.spec(), most.signum());
        let strides = (spine.length() / (STRIDE_LENGTHS * spec.length)).ceil().max(2.0);
        let (stride, margin) = (spine.length() / strides, WALL_WIDTHS * spec.width);
        let place = |index: usize, aside: f32| {
            let station = spine.at(index as f32 * stride);
            station.pose.offset(0.0, side * aside).push(station.height)
        };
        let measure = |index: usize| {
            let station = spine.at(index as f32 * stride);
            let across = left_of(station.pose.facing) * side;
            let by_walls = Vantage::at(context, place(index, 0.0)).room(across, most.abs() + margin) - margin;
            let by_bend = (station.curvature * side).max(0.0).recip() - INNER_RADII * spec.turning_radius();
            by_walls.min(by_bend).max(0.0)
        };
        let mut found: Vec<f32> = (0..=strides as usize).map(measure).collect();
        // A gatepost is missed by looks across the way.
        for index in 1..found.len() {
            let is_open = |aside: &f32| {
                let (from, to) = (place(index - 1, aside + 0.5 * margin), place(index, aside + 0.5 * margin));
                let (way, span) = ((to - from).xy(), length((to - from).xy()));
                *aside == 0.0 || Vantage::at(context, from).free_run(way / span.max(f32::EPSILON), span) >= span
            };
            let least = found[index - 1].min(found[index]);
            if !is_open(&least) {
                found[index] = [0.5 * least, 0.25 * least].into_iter().find(is_open).unwrap_or(0.0);
            }
        }
        let near =
            |index: usize| index.saturating_sub(SETTLING_STRIDES)..(index + SETTLING_STRIDES + 1).min(found.len());
        let mut room: Vec<f32> =
            (0..found.len()).map(|index| found[near(index)].iter().copied().fold(f32::MAX, f32::min)).collect();
        for index in 1..room.len() {
            room[index] = room[index].min(room[index - 1] + TAPER * stride);
        }
        for index in (1..room.len()).rev() {
            room[index - 1] = room[index - 1].min(room[index] + TAPER * stride);
        }
        Self { side, stride, room }
    }

    /// The least between two distances along the line.
    pub fn least(&self, from: f32, to: f32) -> f32 {
        let index = |along: f32| ((along / self.stride) as usize).min(self.room.len() - 1);
        self.room[index(from)..=index(to.max(from))].iter().copied().fold(f32::MAX, f32::min)
    }

    /// The points that lie `aside` metres from `spine`, or as far as there is room.
    pub fn lane(&self, spine: &Line, aside: f32) -> Vec<Vec3> {
        let place = |(index, room): (usize, &f32)| {
            let station = spine.at(index as f32 * self.stride);
            station.pose.offset(0.0, self.side * room.min(aside)).push(station.height)
        };
        self.room.iter().enumerate().map(place).collect()
    }
}

/// The metres from `along` to the first place, within `reach`, where a car could leave `spine` for a side street.
pub(super) fn next_turning(spine: &Line, along: f32, reach: f32, context: &Context) -> f32 {
    /// A side street is at least this many lengths deep.
    const DEEP_LENGTHS: f32 = 5.0;
    let (stride, deep) = (STRIDE_LENGTHS * context.spec().length, DEEP_LENGTHS * context.spec().length);
    let opens = |ahead: &f32| {
        let station = spine.at(along + ahead);
        let (vantage, across) =
            (Vantage::at(context, station.pose.at.push(station.height)), left_of(station.pose.facing));
        vantage.free_run(across, deep).max(vantage.free_run(-across, deep)) >= deep
    };
    (0..(reach / stride) as usize).map(|index| index as f32 * stride).find(opens).unwrap_or(reach)
}
