//! Holds the simulation to real time.

use std::time::{Duration, Instant};

const SPEEDS: [f32; 8] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0];
const REAL_TIME: usize = 3;
/// A frame that took longer than this many seconds is not caught up on.
const LONGEST_FRAME: f32 = 0.25;
/// A simulation that cannot keep up slows down, so that the window still answers.
const STEPPING_TIME: Duration = Duration::from_millis(60);
/// Not every display paces its frames.
const SHORTEST_FRAME: Duration = Duration::from_millis(4);

pub(super) struct Clock {
    pub paused: bool,
    /// There is nothing more to simulate.
    pub stopped: bool,
    speed: usize,
    /// Simulated seconds that are due.
    owed: f32,
    single_steps: u32,
    began: Instant,
    ended: Instant,
}

impl Default for Clock {
    fn default() -> Self {
        let now = Instant::now();
        Self { paused: false, stopped: false, speed: REAL_TIME, owed: 0.0, single_steps: 0, began: now, ended: now }
    }
}

impl Clock {
    pub fn speed(&self) -> f32 {
        SPEEDS[self.speed]
    }

    pub fn change_speed(&mut self, notches: isize) {
        self.speed = self.speed.saturating_add_signed(notches).min(SPEEDS.len() - 1);
    }

    pub fn step_once(&mut self) {
        (self.paused, self.single_steps) = (true, self.single_steps + 1);
    }

    pub fn take_step(&mut self, step: f32) -> bool {
        if self.stopped || step.is_nan() || step <= 0.0 {
            return false;
        }
        if self.single_steps > 0 {
            self.single_steps -= 1;
            return true;
        }
        let is_due = !self.paused && self.owed >= step && self.ended.elapsed() < STEPPING_TIME;
        self.owed = if is_due { self.owed - step } else { self.owed.min(step) };
        is_due
    }

    /// How far to draw cars from their last place towards their present one, so that they glide at any speed.
    pub fn blend(&self, step: f32) -> f32 {
        if self.paused || self.stopped || step <= 0.0 { 1.0 } else { (self.owed / step).min(1.0) }
    }

    /// The real seconds since the last frame.
    pub fn begin_frame(&mut self) -> f32 {
        std::mem::replace(&mut self.began, Instant::now()).elapsed().as_secs_f32().min(LONGEST_FRAME)
    }

    pub fn end_frame(&mut self) {
        std::thread::sleep(SHORTEST_FRAME.saturating_sub(self.began.elapsed()));
        let seconds = std::mem::replace(&mut self.ended, Instant::now()).elapsed().as_secs_f32();
        if !self.paused {
            self.owed += seconds.min(LONGEST_FRAME) * self.speed();
        }
    }
}
