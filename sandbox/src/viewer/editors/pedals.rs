//! The tangent formula's constants, with its graph.

use std::ops::RangeInclusive;

use kiss3d::egui::{Sense, Slider, SliderClamping, Stroke, Ui};
use wheelman::{Driver, PedalMode, SteeringMode, Tuning, classic_tangent, general_tangent};

use super::graph::{FAINT, Graph, LINE, LIVE};

/// In points.
const HEIGHT: f32 = 130.0;
const PEDAL_RANGE: [f32; 2] = [-1.25, 1.25];
/// The general form is drawn for at least this many m/s to each side, so that a change of band shows.
const LEAST_ERROR_RANGE: f32 = 4.0;

/// One setting changed. It leaves the rest of each car's tuning alone.
pub(in crate::viewer) type Change = Box<dyn Fn(Tuning) -> wheelman::Result<Tuning>>;
type Setter = fn(Tuning, f32) -> wheelman::Result<Tuning>;

fn slider(ui: &mut Ui, name: &str, mut value: f32, range: RangeInclusive<f32>, set: Setter) -> Option<Change> {
    let is_wide = *range.start() > 0.0 && range.end() / range.start() > 20.0;
    let slider = Slider::new(&mut value, range).logarithmic(is_wide).clamping(SliderClamping::Never).text(name);
    let slider = slider.custom_formatter(|value, _| format!("{value:.2}"));
    ui.add(slider).changed().then(|| Box::new(move |tuning| set(tuning, value)) as Change)
}

fn top_speed(driver: &Driver) -> f32 {
    driver.tuning().max_speed().min(driver.spec().top_speed())
}

pub(in crate::viewer) fn show_formula(ui: &mut Ui, driver: &Driver) -> Option<Change> {
    let (tuning, mut change) = (driver.tuning(), None::<Change>);
    ui.horizontal(|ui| {
        for (name, mode) in [("general", PedalMode::General), ("classic", PedalMode::Classic)] {
            if ui.selectable_label(tuning.pedals() == mode, name).clicked() {
                change = Some(Box::new(move |tuning| tuning.with_pedals(mode)));
            }
        }
        ui.colored_label(LIVE, format!("pedal {:+.2}", driver.controls().throttle().abs() - driver.controls().brake()));
    });
    draw_graph(ui, driver);
    let gain = slider(ui, "gain a", tuning.pedal_gain(), 0.1..=4.0, Tuning::with_pedal_gain);
    let shape = match tuning.pedals() {
        PedalMode::Classic => {
            slider(ui, "braking, m", tuning.braking_distance(), 2.0..=200.0, Tuning::with_braking_distance)
        }
        _ => slider(ui, "band, m/s", tuning.speed_band(), 0.2..=20.0, Tuning::with_speed_band),
    };
    let speed =
        slider(ui, "max speed, m/s", top_speed(driver), 0.0..=driver.spec().top_speed(), Tuning::with_max_speed);
    change.or(gain).or(shape).or(speed)
}

fn draw_graph(ui: &mut Ui, driver: &Driver) {
    let (tuning, readout, stroke) = (driver.tuning(), driver.readout(), Stroke::new(2.0, LINE));
    let (gain, band) = (tuning.pedal_gain(), tuning.speed_band());
    let (allowed, speed) = (readout.allowed_speed().abs(), driver.state().speed() * readout.allowed_speed().signum());
    let (graph, input, output) = if tuning.pedals() == PedalMode::Classic {
        let most = top_speed(driver).max(0.1);
        let c = driver.progress().map_or(1.0, |progress| progress.remaining() / tuning.braking_distance());
        let graph = Graph::new(ui, HEIGHT, [[0.0, 1.4 * most], PEDAL_RANGE], ["speed, m/s", "pedal"], Sense::hover());
        graph.plot(Stroke::new(1.0, FAINT), |speed| classic_tangent(gain, 1.0, most, speed));
        graph.plot(stroke, |speed| classic_tangent(gain, c, most, speed));
        (graph, speed, classic_tangent(gain, c, most, speed))
    } else {
        let reach = LEAST_ERROR_RANGE.max(1.25 * band);
        let titles = ["allowed − speed, m/s", "pedal"];
        let graph = Graph::new(ui, HEIGHT, [[-reach, reach], PEDAL_RANGE], titles, Sense::hover());
        graph.plot(stroke, |error| general_tangent(gain, band, error, 0.0));
        (graph, allowed - speed, general_tangent(gain, band, allowed, speed))
    };
    if readout.aim().is_some() {
        graph.mark(input, output);
        let pressed = graph.frame.clamp(graph.point(input, readout.pedal()));
        graph.painter.circle_stroke(pressed, 6.5, Stroke::new(1.2, LIVE));
    }
    graph
        .response
        .on_hover_text("The dot is the formula's result. The ring is the pedal, with feed-forward and limits.");
}

/// The rest of the tuning.
pub(in crate::viewer) fn show_style(ui: &mut Ui, driver: &Driver) -> Option<Change> {
    let (tuning, mut change) = (driver.tuning(), None::<Change>);
    ui.horizontal(|ui| {
        ui.label("Angle");
        for (name, mode) in [("scaled", SteeringMode::Scaled), ("classic", SteeringMode::Classic)] {
            if ui.selectable_label(tuning.steering() == mode, name).clicked() {
                change = Some(Box::new(move |tuning| tuning.with_steering(mode)));
            }
        }
    });
    let effort = slider(ui, "effort", tuning.effort(), 0.1..=1.2, Tuning::with_effort);
    let near = slider(ui, "look, wheelbases", tuning.look_ahead(), 0.2..=10.0, Tuning::with_look_ahead);
    let far = slider(ui, "look, s", tuning.look_ahead_time(), 0.0..=2.0, Tuning::with_look_ahead_time);
    change.or(effort).or(near).or(far)
}
