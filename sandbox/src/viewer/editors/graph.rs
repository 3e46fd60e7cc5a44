//! Axes to draw a function on.

use kiss3d::egui::{
    Align2, Color32, FontId, Painter, Pos2, Rect, Response, Sense, Shape, Stroke, Ui, pos2, remap, vec2,
};

use crate::plot::ticks;

pub(in crate::viewer) const LINE: Color32 = Color32::from_rgb(90, 170, 255);
pub(in crate::viewer) const LIVE: Color32 = Color32::from_rgb(255, 210, 60);
pub(in crate::viewer) const FAINT: Color32 = Color32::from_rgb(135, 145, 160);
const PAPER: Color32 = Color32::from_rgb(14, 17, 22);
const GRID: Color32 = Color32::from_rgb(38, 44, 54);
const AXIS: Color32 = Color32::from_rgb(84, 92, 106);
const SAMPLES: usize = 200;

pub(in crate::viewer) struct Graph {
    pub response: Response,
    pub painter: Painter,
    /// Within the axes.
    pub frame: Rect,
    /// The least and the greatest value across, and up.
    ranges: [[f32; 2]; 2],
}

impl Graph {
    pub fn new(ui: &mut Ui, height: f32, ranges: [[f32; 2]; 2], titles: [&str; 2], sense: Sense) -> Self {
        let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), height), sense);
        let frame = Rect::from_min_max(response.rect.min + vec2(32.0, 10.0), response.rect.max - vec2(10.0, 18.0));
        painter.rect_filled(response.rect, 4.0, PAPER);
        let graph = Self { response, painter, frame, ranges };
        let [across, up] = ranges;
        let rule = |ends, value: f32| {
            graph.painter.line_segment(ends, Stroke::new(1.0, if value == 0.0 { AXIS } else { GRID }))
        };
        for (x, text) in ticks(across, 7.0) {
            rule([graph.point(x, up[0]), graph.point(x, up[1])], x);
            graph.note(graph.point(x, up[0]) + vec2(0.0, 3.0), Align2::CENTER_TOP, &text);
        }
        for (y, text) in ticks(up, 6.0) {
            rule([graph.point(across[0], y), graph.point(across[1], y)], y);
            graph.note(graph.point(across[0], y) - vec2(6.0, 0.0), Align2::RIGHT_CENTER, &text);
        }
        graph.note(frame.right_bottom() - vec2(3.0, 3.0), Align2::RIGHT_BOTTOM, titles[0]);
        graph.note(frame.left_top() + vec2(5.0, 1.0), Align2::LEFT_TOP, titles[1]);
        graph
    }

    fn note(&self, at: Pos2, anchor: Align2, text: &str) {
        self.painter.text(at, anchor, text, FontId::proportional(11.0), FAINT);
    }

    pub fn point(&self, x: f32, y: f32) -> Pos2 {
        let ([[left, right], [low, high]], frame) = (self.ranges, self.frame);
        pos2(remap(x, left..=right, frame.left()..=frame.right()), remap(y, low..=high, frame.bottom()..=frame.top()))
    }

    pub fn value_at(&self, at: Pos2) -> (f32, f32) {
        let ([[left, right], [low, high]], frame) = (self.ranges, self.frame);
        (remap(at.x, frame.left()..=frame.right(), left..=right), remap(at.y, frame.bottom()..=frame.top(), low..=high))
    }

    pub fn plot(&self, stroke: Stroke, function: impl Fn(f32) -> f32) {
        let [left, right] = self.ranges[0];
        let inputs = (0..=SAMPLES).map(|index| left + (right - left) * index as f32 / SAMPLES as f32);
        let line = Shape::line(inputs.map(|x| self.point(x, function(x))).collect(), stroke);
        self.painter.with_clip_rect(self.frame.expand(2.0)).add(line);
    }

    /// The operating point. One that is off the graph is held at its edge.
    pub fn mark(&self, x: f32, y: f32) {
        let at = self.frame.clamp(self.point(x, y));
        if at.is_finite() {
            let guides = vec![pos2(at.x, self.frame.bottom()), at, pos2(self.frame.left(), at.y)];
            self.painter.add(Shape::line(guides, Stroke::new(1.0, LIVE.gamma_multiply(0.4))));
            self.painter.circle_filled(at, 4.5, LIVE);
        }
    }
}
