//! The bar, the list of cars and overlays, and the line that says why.

use std::time::Duration;

use kiss3d::egui::{Button, Color32, Label, RichText, ScrollArea, Sense, Ui, vec2};
use wheelman::debug::Layers;
use wheelman::rapier::Fleet;
use wheelman::rapier::rapier3d::prelude::PhysicsWorld;
use wheelman::{Driver, DriverId};

use crate::plot::label;
use crate::viewer::editors::graph::{FAINT, LIVE};
use crate::viewer::edits::path_of;
use crate::viewer::session::{Session, Tool};
use crate::viewer::stage::car_colour;

const ERROR: Color32 = Color32::from_rgb(255, 125, 115);
const NOTICE_TIME: Duration = Duration::from_secs(6);
/// In points.
const CARS_WIDTH: f32 = 150.0;
const ROW_HEIGHT: f32 = 18.0;
const LIST_HEIGHT: f32 = 180.0;

const OVERLAYS: [(&str, Layers); 9] = [
    ("Path", Layers::PATH),
    ("Aim point", Layers::AIM),
    ("Context map", Layers::CONTEXT_MAP),
    ("Conflicts", Layers::CONFLICTS),
    ("Claims", Layers::CLAIMS),
    ("Zones", Layers::ZONES),
    ("Who waits for whom", Layers::WAITS),
    ("Predictions", Layers::TRAJECTORIES),
    ("Navmesh", Layers::NAVMESH),
];

pub(super) fn colour_of(session: &Session, id: DriverId) -> Color32 {
    let [red, green, blue] = car_colour(session.names.number(id));
    Color32::from_rgb(red, green, blue)
}

pub(super) fn bar(ui: &mut Ui, session: &mut Session, fleet: &Fleet) {
    let pressed = |ui: &mut Ui, name: &str, key: &str| ui.button(name).on_hover_text(key).clicked();
    let chosen =
        |ui: &mut Ui, is_on: bool, name: &str, key: &str| ui.selectable_label(is_on, name).on_hover_text(key).clicked();
    ui.horizontal(|ui| {
        let play = Button::new(if session.clock.paused { "Play" } else { "Pause" }).min_size(vec2(48.0, 0.0));
        session.clock.paused ^= ui.add(play).on_hover_text("Space").clicked();
        if pressed(ui, "Step", "N") {
            session.clock.step_once();
        }
        session.wants_restart |= pressed(ui, "Restart", "R");
        let slower = pressed(ui, "−", "Slower: -");
        ui.add_sized([36.0, ROW_HEIGHT], Label::new(format!("{}×", session.clock.speed())));
        let faster = pressed(ui, "+", "Faster: =");
        session.clock.change_speed(isize::from(faster) - isize::from(slower));
        ui.add_sized([60.0, ROW_HEIGHT], Label::new(format!("{:.2} s", fleet.time())));
        ui.separator();
        if chosen(ui, !session.camera.is_chasing(), "Orbit", "C") {
            session.camera.stop_chasing();
        }
        if chosen(ui, session.camera.is_chasing(), "Chase", "C") {
            session.chase(fleet);
        }
        session.wants_overview |= pressed(ui, "Overview", "F");
        ui.separator();
        for (tool, name, key) in
            [(Tool::Send, "Send car", "G"), (Tool::Obstacle, "Obstacle", "O"), (Tool::Path, "Edit path", "P")]
        {
            if chosen(ui, session.tool == tool, name, key) {
                session.tool = tool;
            }
        }
    });
}

pub(super) fn cars(ui: &mut Ui, session: &mut Session, world: &PhysicsWorld, fleet: &mut Fleet) {
    ui.set_width(CARS_WIDTH);
    ui.strong("Cars");
    let drivers: Vec<&Driver> = fleet.iter().collect();
    let height = LIST_HEIGHT.min(drivers.len() as f32 * (ROW_HEIGHT + ui.spacing().item_spacing.y));
    let list = ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink([false, true]);
    list.show_rows(ui, ROW_HEIGHT, drivers.len(), |ui, rows| {
        for driver in drivers.iter().take(rows.end).skip(rows.start) {
            ui.horizontal(|ui| {
                let (id, (dot, _)) = (driver.id(), ui.allocate_exact_size(vec2(10.0, ROW_HEIGHT), Sense::hover()));
                ui.painter().circle_filled(dot.center(), 4.5, colour_of(session, id));
                if ui.add(Button::selectable(session.selected == Some(id), session.names.of(id)).truncate()).clicked() {
                    session.selected = Some(id);
                }
                ui.add(Label::new(RichText::new(driver.status().to_string()).color(FAINT)).truncate());
            });
        }
    });
    let wheel = if session.has_wheel() { "Give back the wheel" } else { "Take the wheel" };
    if ui.button(wheel).on_hover_text("T").clicked() {
        session.toggle_wheel(fleet);
    }
    if session.was_sent() && ui.button("Back to its orders").on_hover_text("B").clicked() {
        session.resume_orders(fleet);
    }
    ui.separator();
    ui.strong("Overlays");
    for (name, layer) in OVERLAYS {
        let mut is_on = session.layers.contains(layer);
        ui.checkbox(&mut is_on, name);
        session.layers = session.layers.with(layer, is_on);
    }
    if session.layers.contains(Layers::NAVMESH)
        && fleet.navmeshes().next().is_none()
        && let Some(spec) = session.driver(fleet).map(|driver| *driver.spec())
        && ui.button("Bake one for this car").clicked()
        && let Err(error) = fleet.bake_navmesh(world, spec)
    {
        session.say(error.to_string());
    }
    ui.checkbox(&mut session.overlays_on_all, "For all cars");
    ui.separator();
    ui.checkbox(&mut session.is_fine, "Shadows").on_hover_text("And smooth edges: L");
}

pub(super) fn status(ui: &mut Ui, session: &Session, fleet: &Fleet) {
    ui.set_max_width((session.camera.size.x - super::workshop::WIDTH - 64.0).max(CARS_WIDTH));
    let mut errors: Vec<_> = session.error.iter().chain(session.slots.iter().flat_map(|slot| &slot.error)).collect();
    // A scenario's error quotes that of the curve file that it names.
    errors.dedup_by(|later, earlier| earlier.ends_with(later.as_str()));
    for error in &errors {
        ui.colored_label(ERROR, *error);
    }
    if !errors.is_empty() {
        ui.colored_label(ERROR, "The cars keep what they had.");
    } else if let Some((notice, _)) = session.notice.as_ref().filter(|(_, since)| since.elapsed() < NOTICE_TIME) {
        ui.colored_label(LIVE, notice);
    }
    if let Some(id) = session.selected
        && let Ok(why) = fleet.explain(id, |other| label(session.names.of(other)))
    {
        ui.horizontal(|ui| {
            ui.label(RichText::new(label(session.names.of(id))).size(16.0).color(colour_of(session, id)));
            ui.label(RichText::new(why).size(16.0).color(Color32::WHITE));
        });
    }
    let hint = match session.tool {
        _ if session.has_wheel() => "Drive with the arrows or WASD. T gives the wheel back.",
        Tool::Send => "Click a car to select it, or the ground to send it there.",
        Tool::Obstacle => "Click the ground to drop a block, or a block to remove it.",
        Tool::Path if session.driver(fleet).and_then(path_of).is_none() => "This car is not following a path.",
        Tool::Path => "Drag a waypoint. Double-click to add one, right-click to remove.",
    };
    ui.colored_label(FAINT, format!("{hint}  Drag to turn, right-drag to pan, scroll to zoom."));
}
