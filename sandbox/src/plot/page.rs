//! The legend and the charts under a map.

use super::chart::Chart;
use super::samples::Sample;
use super::svg::{Frame, SERIES, Svg};

/// In pixels.
pub(super) const PAGE_WIDTH: f32 = 1200.0;
pub(super) const MARGIN: f32 = 56.0;
pub(super) const CHART_HEIGHT: f32 = 120.0;
const CHART_GAP: f32 = 54.0;
const LEGEND_COLUMNS: usize = 3;

/// The first eight cars' entries, under the map and its scales. Returns where they end.
pub(super) fn draw_legend(svg: &mut Svg, page: Frame, map_bottom: f32, entries: impl Iterator<Item = String>) -> f32 {
    let mut bottom = map_bottom + 50.0;
    for (index, (text, colour)) in entries.zip(SERIES).enumerate() {
        let column = index % LEGEND_COLUMNS;
        bottom += if column == 0 { 20.0 } else { 0.0 };
        svg.entry([page.left + page.width * column as f32 / LEGEND_COLUMNS as f32, bottom], colour, &text);
    }
    bottom
}

/// Speed, steering and pedals, from the top of `page` down. Returns where they end.
pub(super) fn draw_charts(svg: &mut Svg, page: Frame, tracks: &[Vec<Sample>], time: f32, top_speed: f32) -> f32 {
    let slowest = tracks.iter().flatten().map(|sample| sample.speed).fold(0.0, f32::min);
    let mut bottom = page.top;
    let mut chart = |title: &str, across_title: &str, range: [f32; 2], value: fn(&Sample) -> f32| {
        let frame = Frame { top: bottom + CHART_GAP, ..page };
        let chart = Chart { frame, ranges: [[0.0, time.max(1.0)], range] };
        chart.draw_axes(svg, title, across_title);
        for (track, colour) in tracks.iter().zip(SERIES) {
            svg.line(track.iter().map(|sample| chart.pixel(sample.time, value(sample))), colour, 1.4);
        }
        bottom = frame.bottom();
    };
    chart("Speed, m/s", "", [slowest, 1.05 * top_speed], |sample| sample.speed);
    chart("Steering: left is up", "", [-1.0, 1.0], |sample| sample.steer);
    chart("Pedals: throttle is up, brake is down", "Time, s", [-1.0, 1.0], |sample| sample.pedal);
    bottom
}
