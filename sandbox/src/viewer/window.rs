//! The window, and the turn that it takes between steps of the world.

use std::panic::{catch_unwind, set_hook, take_hook};

use kiss3d::context::Context;
use kiss3d::event::{Action, WindowEvent};
use kiss3d::pollster::block_on;
use kiss3d::window::Window;
use wgpu::DeviceType;
use wheelman::rapier::Fleet;
use wheelman::rapier::rapier3d::prelude::PhysicsWorld;

use super::session::Session;
use super::stage::Stage;
use super::{keys, ui};
use crate::error::{Error, Result};

/// In pixels.
const WINDOW_SIZE: (u32, u32) = (1280, 800);

/// What the owner of the world should do next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Next {
    Step,
    /// A frame has been drawn; ask again.
    Drawn,
    Restart,
    Close,
}

pub(super) struct Viewer {
    // Its meshes must go before the window that they live in.
    pub stage: Stage,
    pub window: Window,
    pub session: Session,
}

impl Viewer {
    pub fn open(title: &str) -> Result<Self> {
        let mut window = open_window(&format!("{title} - wheelman")).map_err(Error::NoWindow)?;
        ui::prepare(window.egui_context());
        let mut session = Session::default();
        session.is_fine = Context::get().adapter.get_info().device_type != DeviceType::Cpu;
        Ok(Self { stage: Stage::new(&mut window), window, session })
    }

    /// Asks for a step if one is due, and otherwise draws a frame.
    pub fn advance(&mut self, world: &mut PhysicsWorld, fleet: &mut Fleet) -> Next {
        let Self { stage, window, session } = self;
        let step = world.integration_parameters.dt;
        session.edits.adopt(fleet);
        if session.clock.take_step(step) {
            session.steer(fleet, keys::held(window), step);
            stage.remember_cars(fleet);
            return Next::Step;
        }
        let seconds = session.clock.begin_frame();
        session.keep_up(fleet);
        let is_typing = window.is_egui_capturing_keyboard();
        for event in window.events().iter() {
            if let (WindowEvent::Key(key, Action::Press, modifiers), false) = (event.value, is_typing) {
                keys::press(session, fleet, key, modifiers);
            }
        }
        stage.place(world, fleet, session);
        session.aim_camera(world, fleet, stage.paths(), seconds);
        window.draw_ui(|context| ui::show(context, session, world, fleet));
        stage.draw_lines(window, fleet, session);
        let is_open = block_on(window.render_3d(stage.root(), &mut session.camera));
        session.clock.end_frame();
        match (is_open, std::mem::take(&mut session.wants_restart)) {
            (false, _) => Next::Close,
            (_, true) => Next::Restart,
            _ => Next::Drawn,
        }
    }
}

fn open_window(title: &str) -> Result<Window, String> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(all(unix, not(target_os = "macos"))) && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].iter().any(is_set)
    {
        return Err("there is no display".into());
    }
    // kiss3d panics when the display does not answer or no graphics driver will do.
    let hook = take_hook();
    set_hook(Box::new(|_| ()));
    let window = catch_unwind(|| block_on(Window::new_with_size(title, WINDOW_SIZE.0, WINDOW_SIZE.1)));
    set_hook(hook);
    window.map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("the display or its graphics driver cannot be used ({})", cause.unwrap_or("no cause given"))
    })
}
