//! The window on a program that runs its own loop.

use std::io::Write;
use std::process::Command;

use wheelman::DriverId;
use wheelman::rapier::Fleet;
use wheelman::rapier::rapier3d::prelude::PhysicsWorld;

use super::edits::Edits;
use super::window::{Next, Viewer};
use crate::error::Result;

/// Carries the edited curves and tunings into the restarted program.
const EDITS_VARIABLE: &str = "WHEELMAN_VIEWER_EDITS";

pub(crate) struct Guest {
    viewer: Viewer,
    /// A copy of what was last drawn, to go on with when the program is done with its own.
    last: Option<(PhysicsWorld, Fleet)>,
}

impl Guest {
    pub fn open(title: &str) -> Result<Self> {
        let mut viewer = Viewer::open(title)?;
        viewer.session.edits = Edits::from_text(&std::env::var(EDITS_VARIABLE).unwrap_or_default());
        Ok(Self { viewer, last: None })
    }

    pub fn name(&mut self, car: DriverId, name: String) {
        self.viewer.session.names.set(car, name);
    }

    pub fn hand_over(&mut self, car: DriverId, fleet: &mut Fleet) {
        self.viewer.session.hand_over(car, fleet);
    }

    pub fn say(&mut self, text: String) {
        self.viewer.session.say(text);
    }

    /// Draws until the next step is due.
    pub fn frame(&mut self, world: &mut PhysicsWorld, fleet: &mut Fleet) {
        let mut has_drawn = false;
        loop {
            match self.viewer.advance(world, fleet) {
                Next::Step => break,
                Next::Drawn => has_drawn = true,
                Next::Restart => self.restart(),
                Next::Close => std::process::exit(0),
            }
        }
        if has_drawn {
            self.last = Some((copy_of(world), fleet.clone()));
        }
    }

    /// Keeps the window open after the program's loop has ended, until the user closes it.
    pub fn linger(mut self) {
        let Some((mut world, mut fleet)) = self.last.take() else { return };
        // Only the program knows how to move vehicles of its own making.
        let can_drive = fleet.iter().all(|driver| matches!(fleet.controller(driver.id()), Ok(Some(_))));
        self.viewer.session.clock.stopped = !can_drive;
        self.viewer.session.say("The program's run has ended. Press R to run it again, or close the window.");
        loop {
            match self.viewer.advance(&mut world, &mut fleet) {
                Next::Step if fleet.drive(&mut world).is_ok() => world.step(),
                Next::Step => self.viewer.session.clock.stopped = true,
                Next::Drawn => {}
                Next::Restart => self.restart(),
                Next::Close => return,
            }
        }
    }

    /// The program has state that only it knows of, so the whole of it starts again.
    fn restart(&mut self) {
        let _ = std::io::stdout().flush();
        let error = match std::env::current_exe() {
            Ok(program) => {
                let edits = self.viewer.session.edits.to_text();
                replace_with(Command::new(program).args(std::env::args_os().skip(1)).env(EDITS_VARIABLE, edits))
            }
            Err(error) => error,
        };
        self.viewer.session.say(format!("The program cannot be restarted: {error}"));
    }
}

#[cfg(unix)]
fn replace_with(command: &mut Command) -> std::io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

#[cfg(not(unix))]
fn replace_with(command: &mut Command) -> std::io::Error {
    command.spawn().err().unwrap_or_else(|| std::process::exit(0))
}

/// Rapier's world is not `Clone`, for the sake of its pipelines' scratch space.
fn copy_of(world: &PhysicsWorld) -> PhysicsWorld {
    PhysicsWorld {
        gravity: world.gravity,
        integration_parameters: world.integration_parameters,
        islands: world.islands.clone(),
        broad_phase: world.broad_phase.clone(),
        narrow_phase: world.narrow_phase.clone(),
        bodies: world.bodies.clone(),
        colliders: world.colliders.clone(),
        impulse_joints: world.impulse_joints.clone(),
        multibody_joints: world.multibody_joints.clone(),
        soft_bodies: world.soft_bodies.clone(),
        ..PhysicsWorld::new()
    }
}
