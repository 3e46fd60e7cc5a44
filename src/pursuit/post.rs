//! A place beside a moving target, and the way round the target to it.

use crate::context::{Context, Sighting};
use crate::geometry::Vec2;

/// Passing, a car leaves this many of its widths beside the target, and this many lengths before it cuts in.
const PASSING_WIDTHS: f32 = 0.6;
const CUTTING_IN_LENGTHS: f32 = 0.3;
/// It is beside the target, and not in line with it, from this many widths clear.
const ABREAST_WIDTHS: f32 = 0.15;

/// How a car closes on its post.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Closing {
    /// In company: avoidance keeps it clear of the target, and it reads any way that the target has published.
    Escort,
    /// So that it can stop if the target does, and take any turn that the target takes.
    Hold,
    /// The same, at that very place even if the target stands, and whoever else is behind it.
    HemIn,
    /// Without regard to turns, as it will be done once it is there.
    Catch,
    Ram,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Post {
    /// Metres ahead of the target and to its left, centre to centre, along the way that it goes.
    pub at: Vec2,
    pub closing: Closing,
    /// The most speed, in m/s.
    pub speed: f32,
}

impl Post {
    /// So many metres behind `target`, from bumper to bumper.
    pub fn astern(metres: f32, target: &Sighting, context: &Context) -> Vec2 {
        Vec2::new(-metres - 0.5 * (target.length() + context.spec().length), 0.0)
    }

    /// Level with it, and so many metres from side to side: to its left if that is positive.
    pub fn abreast(metres: f32, target: &Sighting, context: &Context) -> Vec2 {
        Vec2::new(0.0, metres + (0.5 * (target.width() + context.spec().width)).copysign(metres))
    }

    pub fn is_astern(&self) -> bool {
        self.at.y == 0.0 && self.at.x < 0.0
    }
}

/// A car beside its target. All is in the terms of [`Post::at`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bearings {
    pub at: Vec2,
    /// How far apart the two centres are when the cars touch: in line, and abreast.
    pub touching: Vec2,
    /// The car's own length and width.
    pub size: Vec2,
    /// How far it could be to the left, and to the right, for the next few seconds.
    pub room: [f32; 2],
}

impl Bearings {
    pub fn is_abreast(&self, left: f32) -> bool {
        left.abs() > self.touching.y + ABREAST_WIDTHS * self.size.y
    }

    pub fn room_on(&self, side: f32) -> f32 {
        self.room[usize::from(side < 0.0)]
    }

    /// The side that it is on, if there is room there for `lane` metres from the target's way; else the roomier.
    pub fn side_for(&self, lane: f32) -> f32 {
        let own = 1.0_f32.copysign(self.at.y);
        if self.room_on(own) >= lane.min(self.room_on(-own)) { own } else { -own }
    }

    /// The lane in which it passes the target.
    pub fn passing_lane(&self) -> f32 {
        self.touching.y + PASSING_WIDTHS * self.size.y
    }

    /// Whether it can get to `post` without being level with the target on the way.
    pub fn is_clear_for(&self, post: Vec2) -> bool {
        self.at.x * post.x > 0.0 && self.at.x.abs().min(post.x.abs()) > 0.5 * self.touching.x
    }

    /// Where to make for just now, so as to get to `post` round the target and not through it.
    pub fn step_towards(&self, post: Vec2) -> Vec2 {
        let (at, clear) = (self.at, self.touching.x + CUTTING_IN_LENGTHS * self.size.x);
        let (is_beside, is_level) = (self.is_abreast(at.y), at.x.abs() < clear);
        let would_cut_in = is_beside && is_level && at.x.abs() < post.x.abs().max(self.touching.x);
        if self.is_clear_for(post) && !would_cut_in && (post.x.abs() >= clear || !self.is_abreast(post.y)) {
            return post;
        }
        let own_side = 1.0_f32.copysign(at.y);
        let has_room = |side: f32| self.is_abreast(self.room_on(side));
        let side = match self.is_abreast(post.y) {
            true => post.y.signum(),
            false if has_room(own_side) && (is_beside || self.room_on(own_side) >= self.passing_lane()) => own_side,
            false => 1.0_f32.copysign(self.room[0] - self.room[1]),
        };
        let lane = if self.is_abreast(post.y) { post.y } else { side * self.passing_lane() };
        // A step that ends just at a threshold might never cross it.
        let beyond = |end: f32| (clear + CUTTING_IN_LENGTHS * self.size.x).copysign(end);
        let further = |end: f32| if post.x * end > beyond(end).abs() { post.x } else { beyond(end) };
        let end = if is_level && (is_beside || at.x < 0.5 * self.touching.x) { -1.0 } else { at.x.signum() };
        match (is_beside && own_side == side, has_room(side)) {
            (true, true) if self.is_abreast(post.y) => post,
            (true, true) => Vec2::new(further(post.x.signum()), lane),
            _ if is_level && is_beside => Vec2::new(further(end), own_side * at.y.abs().min(self.passing_lane())),
            (false, true) => Vec2::new(further(end), lane),
            (_, false) => Vec2::new(further(end), 0.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_steps_to_any_post_lead_round_the_target() {
        let (mut rng, size) = (fastrand::Rng::with_seed(19), Vec2::new(4.2, 1.8));
        let mut place = || loop {
            let at = Vec2::new(rng.f32() * 40.0 - 20.0, rng.f32() * 12.0 - 6.0);
            if at.x.abs() > size.x + 0.5 || at.y.abs() > size.y + 0.5 {
                break at;
            }
        };
        for _ in 0..2000 {
            let (start, post) = (place(), place());
            let mut car = Bearings { at: start, touching: size, size, room: [7.0; 2] };
            for _ in 0..2000 {
                car.at += (car.step_towards(post) - car.at).cap_magnitude(0.05);
                assert!(car.at.x.abs() > size.x || car.at.y.abs() > size.y, "from {start} to {post}");
            }
            assert!((car.at - post).norm() < 0.01, "from {start} to {post}");
        }
    }
}
