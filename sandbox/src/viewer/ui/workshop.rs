//! The panel of editors for the selected car.

use kiss3d::egui::{Button, CollapsingHeader, RichText, ScrollArea, TextEdit, Ui};
use wheelman::rapier::Fleet;

use crate::viewer::editors::pedals::{self, Change};
use crate::viewer::edits::{Setup, path_of};
use crate::viewer::files::Kind;
use crate::viewer::session::{Session, Tool};

/// In points.
pub(super) const WIDTH: f32 = 310.0;
const ROOM_AROUND: f32 = 66.0;

pub(super) fn show(ui: &mut Ui, session: &mut Session, fleet: &mut Fleet) {
    ui.set_width(WIDTH);
    ui.horizontal(|ui| {
        if ui.add_enabled(session.edits.can_undo(), Button::new("Undo")).on_hover_text("Ctrl+Z").clicked() {
            session.edits.undo(fleet);
        }
        if ui.add_enabled(session.edits.can_redo(), Button::new("Redo")).on_hover_text("Ctrl+Y").clicked() {
            session.edits.redo(fleet);
        }
        ui.checkbox(&mut session.edits_on_all, "Edit all cars");
    });
    let height = (session.camera.size.y - ROOM_AROUND).max(0.0);
    ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
        if session.tool == Tool::Path && session.driver(fleet).and_then(path_of).is_some() {
            section(ui, "Path", true, |ui| file_row(ui, Kind::Path, session, fleet));
        }
        section(ui, "Steering curve", true, |ui| {
            if let Some(curve) = session.driver(fleet).and_then(|driver| session.editors.curve.show(ui, driver)) {
                session.edit(Kind::Curve, fleet, |_| Setup { curve: Some(curve.clone()), ..Setup::default() });
            }
            file_row(ui, Kind::Curve, session, fleet);
        });
        section(ui, "Tangent formula", true, |ui| {
            tune(session.driver(fleet).and_then(|driver| pedals::show_formula(ui, driver)), session, fleet);
            file_row(ui, Kind::Tuning, session, fleet);
        });
        section(ui, "Effort and look-ahead", false, |ui| {
            tune(session.driver(fleet).and_then(|driver| pedals::show_style(ui, driver)), session, fleet);
        });
    });
}

fn section(ui: &mut Ui, title: &str, is_open: bool, content: impl FnOnce(&mut Ui)) {
    ui.separator();
    CollapsingHeader::new(RichText::new(title).strong()).default_open(is_open).show_unindented(ui, content);
}

fn tune(change: Option<Change>, session: &mut Session, fleet: &mut Fleet) {
    let Some(change) = change else { return };
    if let Some(Err(error)) = session.driver(fleet).map(|driver| change(*driver.tuning())) {
        return session.say(error.to_string());
    }
    session.edit(Kind::Tuning, fleet, |driver| Setup { tuning: change(*driver.tuning()).ok(), ..Setup::default() });
}

fn file_row(ui: &mut Ui, kind: Kind, session: &mut Session, fleet: &mut Fleet) {
    ui.horizontal(|ui| {
        let slot = &mut session.slots[kind as usize];
        if ui.add(TextEdit::singleline(&mut slot.name).desired_width(WIDTH - 125.0)).changed() {
            slot.error = None;
        }
        if ui.button(if slot.is_doubted() { "Replace" } else { "Save" }).clicked() {
            session.save(kind, fleet);
        }
        if ui.button("Load").clicked() {
            session.load(kind, fleet);
        }
    });
}
