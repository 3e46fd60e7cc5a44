//! The keyboard.

use kiss3d::event::{Action, Key, Modifiers};
use kiss3d::window::Window;
use wheelman::rapier::Fleet;

use super::files::Kind;
use super::session::{Held, Session, Tool};

pub(super) fn held(window: &Window) -> Held {
    let any = |keys: [Key; 2]| f32::from(keys.iter().any(|&key| window.get_key(key) == Action::Press));
    if window.is_egui_capturing_keyboard() {
        return Held::default();
    }
    Held {
        left: any([Key::Left, Key::A]) - any([Key::Right, Key::D]),
        ahead: any([Key::Up, Key::W]) - any([Key::Down, Key::S]),
    }
}

pub(super) fn press(session: &mut Session, fleet: &mut Fleet, key: Key, modifiers: Modifiers) {
    if modifiers.intersects(Modifiers::Control | Modifiers::Super) {
        match key {
            Key::Z if !modifiers.contains(Modifiers::Shift) => session.edits.undo(fleet),
            Key::Z | Key::Y => session.edits.redo(fleet),
            Key::S => session.save(if session.tool == Tool::Path { Kind::Path } else { Kind::Curve }, fleet),
            _ => {}
        }
        return;
    }
    match key {
        Key::Space => session.clock.paused ^= true,
        Key::N => session.clock.step_once(),
        Key::Minus | Key::Subtract => session.clock.change_speed(-1),
        Key::Equals | Key::Add => session.clock.change_speed(1),
        Key::R => session.wants_restart = true,
        Key::C if session.camera.is_chasing() => session.camera.stop_chasing(),
        Key::C => session.chase(fleet),
        Key::F => session.wants_overview = true,
        Key::Q => session.select_next(fleet, -1),
        Key::E => session.select_next(fleet, 1),
        Key::G => session.tool = Tool::Send,
        Key::O => session.tool = Tool::Obstacle,
        Key::P => session.tool = Tool::Path,
        Key::T => session.toggle_wheel(fleet),
        Key::B => session.resume_orders(fleet),
        Key::L => session.is_fine ^= true,
        Key::H => session.panels ^= true,
        _ => {}
    }
}
