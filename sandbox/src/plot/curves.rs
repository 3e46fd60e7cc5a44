//! Steering curves, side by side.

use wheelman::Curve;

use super::chart::Chart;
use super::svg::{Frame, SERIES, Svg, label};

const SAMPLES: usize = 1200;
/// How far past the last key, or the lock, the drawing goes.
const OVERRUN: f32 = 1.15;

/// An SVG drawing of named curves and their keys, for x ≥ 0.
pub fn curve_plot(curves: &[(String, Curve)]) -> String {
    let keys = || curves.iter().flat_map(|(_, curve)| curve.keys());
    let end = OVERRUN * keys().map(|key| key.x()).fold(1.0, f32::max);
    let xs = || (0..=SAMPLES).map(|sample| end * sample as f32 / SAMPLES as f32);
    let lowest = curves.iter().flat_map(|(_, curve)| xs().map(|x| curve.sample(x))).fold(0.0, f32::min);
    let frame = Frame { left: 60.0, top: 84.0, width: 560.0, height: 400.0 };
    let chart = Chart { frame, ranges: [[0.0, end], [lowest, 1.05]] };

    let mut svg = Svg::default();
    svg.title([frame.left, 38.0], if curves.len() == 1 { "Steering curve" } else { "Steering curves" });
    chart.draw_axes(&mut svg, "Steering input", "Angle asked for, as a share of the lock");
    let plain = [(0.0, 0.0), (1.0, 1.0), (end, 1.0)].map(|(x, y)| chart.pixel(x, y));
    svg.shape("polyline", plain, "fill='none' stroke='#9aa5b1' stroke-dasharray='2 5'");
    for (row, ((name, curve), colour)) in curves.iter().zip(SERIES.iter().cycle()).enumerate() {
        svg.line(xs().map(|x| chart.pixel(x, curve.sample(x))), colour, 2.5);
        for key in curve.keys() {
            svg.dot(chart.pixel(key.x(), key.y()), 4.0, &format!("fill='white' stroke='{colour}' stroke-width='2'"));
        }
        svg.entry([frame.right() + 24.0, frame.top + 12.0 + 22.0 * row as f32], colour, &label(name));
    }
    svg.finish(frame.right() + 240.0, frame.bottom() + 56.0)
}
