//! The steering curve's editor.

use kiss3d::egui::{
    Align2, Button, Color32, CursorIcon, DragValue, FontId, PointerButton, Pos2, Rect, RichText, Sense, Stroke, Ui,
    vec2,
};
use wheelman::{Curve, Driver, Interpolation, Key};

use super::graph::{FAINT, Graph, LINE, LIVE};

/// In points.
const HEIGHT: f32 = 190.0;
const GRAB_RADIUS: f32 = 11.0;
/// At speed a car uses only the first tenth of its curve.
const ZOOMS: [(&str, f32); 3] = [("1×", 1.0), ("3×", 3.0), ("10×", 10.0)];
/// The axes reach this many times past the last key.
const HEADROOM: f32 = 1.15;

#[derive(Default)]
pub(in crate::viewer) struct CurveEditor {
    key: Option<usize>,
    /// The axes as they were when a key was picked up: they must not move under the pointer.
    dragging: Option<[[f32; 2]; 2]>,
    zoom: usize,
    /// Where the axes were last drawn.
    pub frame: Option<Rect>,
}

impl CurveEditor {
    /// Returns the curve if the user has changed it. Edits that a curve refuses change nothing.
    pub fn show(&mut self, ui: &mut Ui, driver: &Driver) -> Option<Curve> {
        let mut curve = driver.curve().clone();
        ui.horizontal(|ui| {
            for name in Curve::PRESETS {
                let Ok(preset) = Curve::preset(name) else { continue };
                if ui.selectable_label(curve == preset, *name).clicked() {
                    (curve, self.key) = (preset, None);
                }
            }
            ui.separator();
            for (index, (name, _)) in ZOOMS.into_iter().enumerate() {
                ui.selectable_value(&mut self.zoom, index, name).on_hover_text("Zoom in on small angles");
            }
        });
        self.key = self.key.filter(|&index| index < curve.keys().len());
        let ranges = self.dragging.unwrap_or_else(|| self.ranges(&curve));
        let graph = Graph::new(ui, HEIGHT, ranges, ["angle / lock", "steering"], Sense::click_and_drag());
        self.frame = Some(graph.frame);
        self.use_pointer(ui, &graph, ranges, &mut curve);

        graph.plot(Stroke::new(1.0, FAINT.gamma_multiply(0.5)), |x| x.min(1.0));
        graph.plot(Stroke::new(2.0, LINE), |x| curve.sample(x));
        for (index, key) in curve.keys().iter().enumerate() {
            let fill = if self.key == Some(index) { Color32::WHITE } else { Color32::from_rgb(20, 40, 70) };
            graph.painter.circle(graph.point(key.x(), key.y()), 5.0, fill, Stroke::new(1.5, Color32::WHITE));
        }
        if driver.readout().aim().is_some() {
            let input = driver.readout().curve_input().abs();
            graph.mark(input, curve.sample(input));
            let text = format!("{input:.3} gives {:.3}", curve.sample(input));
            let (at, anchor) = (graph.frame.right_bottom() - vec2(3.0, 18.0), Align2::RIGHT_BOTTOM);
            graph.painter.text(at, anchor, text, FontId::monospace(11.0), LIVE);
        }
        match self.key {
            Some(index) => self.show_key(ui, index, &mut curve),
            None => drop(ui.label(RichText::new("Drag keys. Click adds, right-click removes.").color(FAINT))),
        }
        (curve != *driver.curve()).then_some(curve)
    }

    fn ranges(&self, curve: &Curve) -> [[f32; 2]; 2] {
        let widest = curve.keys().iter().map(Key::x).fold(1.0, f32::max);
        let lowest = curve.keys().iter().map(Key::y).fold(0.0, f32::min);
        let scale = HEADROOM / ZOOMS[self.zoom].1;
        [[0.0, widest * scale], [lowest * scale, scale]]
    }

    fn use_pointer(&mut self, ui: &Ui, graph: &Graph, ranges: [[f32; 2]; 2], curve: &mut Curve) {
        let response = &graph.response;
        let key_at = |curve: &Curve, at: Pos2| {
            let distances = curve.keys().iter().map(|key| graph.point(key.x(), key.y()).distance(at)).enumerate();
            distances.filter(|&(_, away)| away < GRAB_RADIUS).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
        };
        let value_at = |at| {
            let (x, y) = graph.value_at(at);
            // Files should not be full of digits that no hand can mean.
            let [x, y] = [x.max(0.0), y.clamp(-1.0, 1.0)].map(|value| (value * 1000.0).round() / 1000.0);
            (x, y)
        };
        if response.hover_pos().and_then(|at| key_at(curve, at)).is_some() {
            ui.ctx().set_cursor_icon(CursorIcon::Grab);
        }
        if response.drag_started_by(PointerButton::Primary) {
            self.key = ui.input(|input| input.pointer.press_origin()).and_then(|at| key_at(curve, at));
            self.dragging = self.key.map(|_| ranges);
        }
        if let Some(at) = response.interact_pointer_pos() {
            let (x, y) = value_at(at);
            if let (Some(index), Some(_)) = (self.key, self.dragging) {
                self.key = curve.move_key(index, x, y).ok().or(self.key);
            } else if response.clicked() {
                self.key = key_at(curve, at).or_else(|| {
                    let before = curve.keys().iter().rfind(|key| key.x() < x).map(Key::interpolation);
                    curve.add_key(Key::new(x, y).with_interpolation(before.unwrap_or_default())).ok()
                });
            } else if response.secondary_clicked() && key_at(curve, at).is_some_and(|key| curve.remove_key(key).is_ok())
            {
                self.key = None;
            }
        }
        self.dragging.take_if(|_| !response.dragged());
    }

    fn show_key(&mut self, ui: &mut Ui, index: usize, curve: &mut Curve) {
        let key = curve.keys()[index];
        let (mut x, mut y, mut interpolation, mut tangents) = (key.x(), key.y(), key.interpolation(), key.tangents());
        let number = |ui: &mut Ui, value: &mut f32, name: &str| {
            ui.add(DragValue::new(value).speed(0.003).max_decimals(3).prefix(format!("{name} ")));
        };
        ui.horizontal(|ui| {
            number(ui, &mut x, "x");
            number(ui, &mut y, "y");
            for (name, way) in
                [("step", Interpolation::Step), ("linear", Interpolation::Linear), ("smooth", Interpolation::Smooth)]
            {
                ui.selectable_value(&mut interpolation, way, name).on_hover_text("From this key to the next");
            }
        });
        let mut is_removed = false;
        ui.horizontal(|ui| {
            let mut is_set = tangents.is_some();
            ui.checkbox(&mut is_set, "Slopes").on_hover_text("Set the slopes of the smooth stretches at this key");
            tangents = is_set.then(|| tangents.unwrap_or((1.0, 1.0)));
            if let Some((arriving, leaving)) = &mut tangents {
                number(ui, arriving, "in");
                number(ui, leaving, "out");
            }
            is_removed = ui.add_enabled(curve.keys().len() > 2, Button::new("Remove")).clicked();
        });
        let plain = Key::new(x, y).with_interpolation(interpolation);
        let edited = tangents.map_or(plain, |(arriving, leaving)| plain.with_tangents(arriving, leaving));
        if is_removed && curve.remove_key(index).is_ok() {
            self.key = None;
        } else if edited != key {
            self.key = curve.set_key(index, edited).ok().or(self.key);
        }
    }
}
