//! All that is drawn over the scene, and the mouse.

mod panels;
mod workshop;

use kiss3d::egui::{
    Align2, Area, Color32, Context, Event, FontId, Frame, Id, Order, Painter, Plugin, PointerButton, Pos2, RawInput,
    Sense, Stroke, Theme, Ui, vec2,
};
use kiss3d::glamx::Vec2;
use wheelman::rapier::Fleet;
use wheelman::rapier::rapier3d::prelude::PhysicsWorld;

use super::edits::{Setup, path_of};
use super::files::Kind;
use super::session::{Session, Tool};

const PANEL: Color32 = Color32::from_rgba_premultiplied(23, 27, 34, 242);
/// Between a panel and the window's edge, in points.
const GAP: f32 = 8.0;
/// With more cars than this, only the selected one has its name over it.
const MOST_LABELS: usize = 16;

/// kiss3d puts a click where the pointer was at the end of the frame, which on a slow one may be far away.
struct ClickInPlace(Option<Pos2>);

impl Plugin for ClickInPlace {
    fn debug_name(&self) -> &'static str {
        "ClickInPlace"
    }

    fn input_hook(&mut self, _: &Context, input: &mut RawInput) {
        for event in &mut input.events {
            match event {
                Event::PointerMoved(at) => self.0 = Some(*at),
                Event::PointerButton { pos, .. } => *pos = self.0.unwrap_or(*pos),
                _ => {}
            }
        }
    }
}

pub(super) fn prepare(context: &Context) {
    context.add_plugin(ClickInPlace(None));
    context.set_theme(Theme::Dark);
    context.all_styles_mut(|style| {
        style.interaction.selectable_labels = false;
        style.spacing.slider_width = 130.0;
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.visuals.selection.bg_fill = Color32::from_rgb(40, 100, 175);
        style.visuals.selection.stroke.color = Color32::WHITE;
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(205);
        style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(215);
        style.visuals.widgets.inactive.weak_bg_fill = Color32::from_rgb(48, 55, 68);
        style.visuals.widgets.inactive.bg_fill = Color32::from_rgb(56, 64, 78);
    });
}

pub(super) fn show(context: &Context, session: &mut Session, world: &mut PhysicsWorld, fleet: &mut Fleet) {
    let window = context.content_rect();
    session.camera.size = Vec2::new(window.width(), window.height()).max(Vec2::ONE);
    Area::new(Id::new("scene")).order(Order::Background).fixed_pos(Pos2::ZERO).fade_in(false).show(context, |ui| {
        use_scene(ui, window.size(), session, world, fleet);
    });
    if session.panels {
        panel(context, "bar", Align2::LEFT_TOP, [GAP, GAP], |ui| panels::bar(ui, session, fleet));
        panel(context, "cars", Align2::LEFT_TOP, [GAP, 54.0], |ui| panels::cars(ui, session, world, fleet));
        if session.driver(fleet).is_some() {
            panel(context, "workshop", Align2::RIGHT_TOP, [-GAP, GAP], |ui| workshop::show(ui, session, fleet));
        }
    }
    panel(context, "status", Align2::LEFT_BOTTOM, [GAP, -GAP], |ui| panels::status(ui, session, fleet));
    if !context.input(|input| input.pointer.any_down()) {
        session.edits.end_gesture();
    }
}

fn panel(context: &Context, name: &str, corner: Align2, offset: [f32; 2], content: impl FnOnce(&mut Ui)) {
    Area::new(Id::new(name)).anchor(corner, offset).fade_in(false).show(context, |ui| {
        Frame::new().fill(PANEL).corner_radius(7.0).inner_margin(9.0).show(ui, content);
    });
}

fn use_scene(
    ui: &mut Ui,
    size: kiss3d::egui::Vec2,
    session: &mut Session,
    world: &mut PhysicsWorld,
    fleet: &mut Fleet,
) {
    let (scene, painter) = ui.allocate_painter(size, Sense::CLICK | Sense::DRAG);
    draw_names(&painter, session, fleet);
    match session.driver(fleet).and_then(path_of).filter(|_| session.tool == Tool::Path) {
        Some(path) => {
            if let Some(path) = session.editors.path.show((&scene, &painter), &session.camera, world, path) {
                session.edit(Kind::Path, fleet, |_| Setup { path: Some(path.clone()), ..Setup::default() });
            }
        }
        None => session.editors.path = Default::default(),
    }
    if session.editors.path.is_dragging() {
        // A waypoint cannot be placed from a moving camera.
        session.camera.stop_chasing();
    } else if scene.dragged_by(PointerButton::Primary) {
        session.camera.turn(scene.drag_delta());
    } else if scene.dragged() {
        session.camera.pan(scene.drag_delta());
    }
    if scene.hovered() {
        session.camera.zoom(ui.input(|input| input.smooth_scroll_delta.y));
    }
    if let Some(at) = scene.interact_pointer_pos().filter(|_| scene.clicked()) {
        session.click(world, fleet, &session.camera.ray_through(at));
    }
}

fn draw_names(painter: &Painter, session: &Session, fleet: &Fleet) {
    for (&id, pose) in &session.poses {
        let (is_selected, Ok(driver)) = (session.selected == Some(id), fleet.driver(id)) else { continue };
        // Over a chased car it would hide the aim point.
        if is_selected && session.camera.is_chasing() {
            continue;
        }
        let roof = pose.translation + session.camera.sky() * 1.3 * driver.spec().height();
        let Some(at) = session.camera.on_screen(roof).filter(|_| is_selected || fleet.len() <= MOST_LABELS) else {
            continue;
        };
        let text = painter.layout_no_wrap(
            crate::plot::label(session.names.of(id)),
            FontId::proportional(12.0),
            Color32::WHITE,
        );
        let place = Align2::CENTER_BOTTOM.anchor_size(at - vec2(0.0, 12.0), text.size());
        let outline = if is_selected { Stroke::new(1.5, panels::colour_of(session, id)) } else { Stroke::NONE };
        let plate = place.expand2(vec2(5.0, 2.0));
        painter.rect(plate, 4.0, PANEL.gamma_multiply(0.75), outline, kiss3d::egui::StrokeKind::Outside);
        painter.galley(place.min, text, Color32::WHITE);
    }
}
