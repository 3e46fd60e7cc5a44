//! Axes with round ticks.

use super::svg::{Frame, GRID, Pixel, Svg};

/// The least room between ticks, in pixels: across and up.
const TICK_ROOM: [f32; 2] = [70.0, 24.0];

pub(super) struct Chart {
    pub frame: Frame,
    /// The least and the greatest value across, and up.
    pub ranges: [[f32; 2]; 2],
}

impl Chart {
    pub fn pixel(&self, x: f32, y: f32) -> Pixel {
        let share = |value: f32, [low, high]: [f32; 2]| ((value - low) / (high - low)).clamp(0.0, 1.0);
        let Self { frame, ranges: [across, up] } = *self;
        [frame.left + frame.width * share(x, across), frame.bottom() - frame.height * share(y, up)]
    }

    pub fn draw_axes(&self, svg: &mut Svg, title: &str, across_title: &str) {
        let Self { frame, ranges: [across, up] } = *self;
        for (x, text) in ticks(across, frame.width / TICK_ROOM[0]) {
            let foot = self.pixel(x, up[0]);
            svg.line([foot, self.pixel(x, up[1])], GRID, 1.0);
            svg.note([foot[0], foot[1] + 16.0], &text, "middle");
        }
        for (y, text) in ticks(up, frame.height / TICK_ROOM[1]) {
            let start = self.pixel(across[0], y);
            svg.line([start, self.pixel(across[1], y)], if y == 0.0 { "#9aa5b1" } else { GRID }, 1.0);
            svg.note([start[0] - 8.0, start[1] + 4.0], &text, "end");
        }
        svg.text([frame.left, frame.top - 10.0], title, "font-weight='600'");
        svg.note([frame.left + 0.5 * frame.width, frame.bottom() + 36.0], across_title, "middle");
    }
}

/// The least of 1, 2 or 5 times a power of ten that is not below `least`.
pub(super) fn round_step(least: f32) -> f32 {
    let power = 10.0_f32.powf(least.log10().floor());
    [1.0, 2.0, 5.0].map(|factor| factor * power).into_iter().find(|&step| step >= least).unwrap_or(10.0 * power)
}

/// About `most` round values within a range, or fewer, with their labels.
pub(crate) fn ticks([low, high]: [f32; 2], most: f32) -> impl Iterator<Item = (f32, String)> {
    let step = round_step((high - low) / most);
    let decimals = (-step.log10() - 0.01).ceil().max(0.0) as usize;
    let counts = (low / step - 0.001).ceil() as i32..=(high / step + 0.001).floor() as i32;
    counts.take(most as usize + 2).map(move |count| count as f32 * step).map(move |at| (at, format!("{at:.decimals$}")))
}
