//! The box round a slow target.

use super::{lag, squad};
use crate::context::vantage::Vantage;
use crate::context::{ChaseEvent, Context, Sighting};
use crate::geometry::{Pose, Rect, Vec2, left_of, length};
use crate::pursuit::{BrakeCheck, Closing, Post, Pursuit, STANDING_SPEED};
use crate::traffic::{Actor, Call, Duty, Flank};

/// The box leaves this many widths beside the target, and this many lengths behind it.
const SIDE_WIDTHS: f32 = 0.5;
const REAR_LENGTHS: f32 = 0.3;
/// A car keeps its side of the box once it is within this many lengths.
const COMMITTED_LENGTHS: f32 = 6.0;
/// A car waits this many seconds for the others, or twice as many by a target that stands.
const PATIENCE: f32 = 10.0;
/// A target is held once it has stood for this many seconds, and until it does this many m/s, for a sedan.
const HOLDING_TIME: f32 = 1.0;
const BREAKING_OUT_SPEED: f32 = 2.0;
/// With its ends shut for this many seconds, it is held even if the sides are not yet taken.
const SHUTTING_TIME: f32 = 2.0;
/// A car shuts an end within this many of its lengths.
const END_LENGTHS: f32 = 0.6;
/// A wall shuts a side within this many widths of the target, and a road block the front within this many lengths.
const WALL_WIDTHS: f32 = 1.7;
const BLOCK_LENGTHS: f32 = 8.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cordon {
    /// The seconds for which the car has been in place in front, and for which the target has stood.
    waited: f32,
    stood: f32,
    /// And for which a box that was closed has had an end open, or both ends have been shut.
    open_for: f32,
    shut_for: f32,
    has_heard: bool,
}

impl Flank {
    fn is_end(self) -> bool {
        matches!(self, Self::Front | Self::Rear)
    }

    fn towards(self, target: Pose) -> Vec2 {
        match self {
            Self::Front => target.facing,
            Self::Rear => -target.facing,
            Self::Left => left_of(target.facing),
            Self::Right => -left_of(target.facing),
        }
    }
}

/// Whether a wall, a road block or some other standing car does for a car on that flank.
fn is_shut(flank: Flank, pursuit: &Pursuit, seen: &Sighting, context: &Context) -> bool {
    let (head, spec) = (pursuit.head(seen), context.spec());
    let direction = flank.towards(head);
    let half = 0.5 * if flank.is_end() { seen.length() } else { seen.width() };
    let is_block = |(car, call, duty): (&Actor, &Call, Duty)| {
        let ahead = head.local(car.body.centre.at);
        matches!(duty, Duty::Block(_)) && call.is_set && ahead.x > 0.0 && length(ahead) < BLOCK_LENGTHS * spec.length
    };
    let (mut is_taken, gap) = (
        false,
        Rect {
            centre: Pose { at: head.at + direction * (half + spec.width), ..head },
            half: Vec2::repeat(0.4 * spec.width),
        },
    );
    context.world.traffic.near(context.actor(), gap.centre.at, 3.0 * spec.length, |car| {
        let is_outsider = car.call.as_ref().is_none_or(|call| call.duty.is_none()) && !car.is_among(seen.quarry(), &[]);
        is_taken |= is_outsider
            && car.is_standing()
            && (car.low - seen.height).abs() < spec.height
            && car.body.gap_to(&gap) <= 0.0;
    });
    let reach = (WALL_WIDTHS - 0.5) * spec.width;
    let inside = if seen.driver.is_some() { 0.0 } else { 1.01 * half };
    Vantage::at(context, (head.at + direction * inside).push(seen.height)).room(direction, reach + half - inside)
        < reach + half - inside
        || is_taken
        || flank == Flank::Front && squad(seen, context).any(is_block)
}

/// The car's side of the box, if it is one of those that are best placed to have one. All work out the same answer.
pub(super) fn flank(pursuit: &Pursuit, seen: &Sighting, context: &Context) -> Option<Flank> {
    let (me, head, size) = (context.actor(), pursuit.head(seen), context.spec().length);
    let all = squad(seen, context).map(|(car, call, _)| (car, call)).chain(me.call.as_deref().map(|call| (me, call)));
    let blocks = || {
        all.clone().filter_map(|(_, call)| {
            if let Some(Duty::Block(block)) = call.duty { call.is_set.then_some(block) } else { None }
        })
    };
    // Those of a road block, and any beyond it, stay where they are.
    let is_free = |(car, _): &(&Actor, &Call)| {
        let is_apart = |street: Pose| street.local(car.body.centre.at).x > -size && street.local(head.at).x < 0.0;
        !blocks().any(|block| is_apart(Pose::new(block.centre.xy(), block.heading)))
    };
    let mut free: Vec<_> = all.clone().filter(is_free).collect();
    free.sort_by(|a, b| {
        lag(a.0, a.1.behind, seen).total_cmp(&lag(b.0, b.1.behind, seen)).then(a.0.driver.cmp(&b.0.driver))
    });
    // Walls pass, while the target moves.
    let is_needed =
        |flank: &Flank| length(seen.plan_velocity) > STANDING_SPEED || !is_shut(*flank, pursuit, seen, context);
    let mut open: Vec<_> =
        [Flank::Front, Flank::Rear, Flank::Left, Flank::Right].into_iter().filter(is_needed).collect();
    open.truncate(free.len());
    let mut own = None;
    let mut give = |car: &Actor, flank: Flank, open: &mut Vec<Flank>| {
        open.retain(|&other| other != flank);
        own = own.or((car.driver == me.driver).then_some(flank));
    };
    free.retain(|&(car, call)| match call.duty {
        Some(Duty::Box(flank))
            if open.contains(&flank) && length(car.body.centre.at - head.at) < COMMITTED_LENGTHS * size =>
        {
            give(car, flank, &mut open);
            false
        }
        _ => true,
    });
    free.truncate(open.len());
    if length(seen.plan_velocity) < STANDING_SPEED {
        while let Some((car, flank)) = (free.iter().flat_map(|(car, _)| open.iter().map(move |&flank| (*car, flank))))
            .min_by(|a, b| {
                let away =
                    |(car, flank): &(&Actor, Flank)| length(head.at + flank.towards(head) * size - car.body.centre.at);
                // Both ends come first, as a car for either may have to get by where the sides will be.
                b.1.is_end().cmp(&a.1.is_end()).then(away(a).total_cmp(&away(b)))
            })
        {
            free.retain(|(other, _)| other.driver != car.driver);
            give(car, flank, &mut open);
        }
    }
    // The foremost has least far to go to the front, and the last takes the rear.
    let behind = |(car, call): &(&Actor, &Call)| call.behind.unwrap_or_else(|| lag(car, None, seen));
    free.sort_by(|a, b| behind(a).total_cmp(&behind(b)));
    for (car, _) in free {
        let sides = if head.local(car.body.centre.at).y > 0.0 {
            [Flank::Left, Flank::Right]
        } else {
            [Flank::Right, Flank::Left]
        };
        let flank = [Flank::Front, sides[0], sides[1], Flank::Rear].into_iter().find(|flank| open.contains(flank))?;
        give(car, flank, &mut open);
    }
    own
}

impl Cordon {
    /// The car's post, and whether it is there.
    pub fn post(
        &mut self,
        flank: Flank,
        (pursuit, brake_check): (&Pursuit, &mut BrakeCheck),
        seen: &Sighting,
        speed: f32,
        context: &Context,
    ) -> (Post, bool) {
        let spec = context.spec();
        let hold = |at: Vec2| Post { at, closing: Closing::HemIn, speed };
        let post = match flank {
            Flank::Front => {
                let are_set = squad(seen, context).all(|(_, call, duty)| call.is_set || !matches!(duty, Duty::Box(_)));
                brake_check.post(pursuit, seen, speed, are_set || self.waited > PATIENCE, context)
            }
            Flank::Rear => hold(Post::astern(REAR_LENGTHS * spec.length, seen, context)),
            Flank::Left => hold(Post::abreast(SIDE_WIDTHS * spec.width, seen, context)),
            Flank::Right => hold(Post::abreast(-SIDE_WIDTHS * spec.width, seen, context)),
        };
        let is_set = pursuit.is_at(post.at, seen, context) || flank == Flank::Front && brake_check.is_braking();
        self.waited = if is_set { self.waited + context.step() } else { 0.0 };
        (post, is_set)
    }

    /// Whether the car must leave its `flank` free for one that has still to get past a standing target.
    pub fn holds_back(&self, flank: Flank, pursuit: &Pursuit, seen: &Sighting, context: &Context) -> bool {
        let (head, size) = (pursuit.head(seen), context.spec().length);
        let away = length(context.at() - head.at);
        let has_to_pass = |(car, _, duty): (&Actor, &Call, Duty)| {
            let place = car.body.centre.at - head.at;
            matches!(duty, Duty::Box(end) if end.is_end() && end.towards(head).dot(&place) < 0.5 * size)
                && length(place) < away + size
        };
        !flank.is_end()
            && self.stood > 0.0
            && self.stood < 2.0 * PATIENCE
            && (1.5 * size..COMMITTED_LENGTHS * size + context.actor().stopping_distance()).contains(&away)
            && squad(seen, context).any(has_to_pass)
    }

    /// Keeps `is_held` up to date. The first of the squad decides, and reports a change.
    pub fn report(
        &mut self,
        is_held: &mut bool,
        own: (Duty, bool),
        pursuit: &Pursuit,
        seen: &Sighting,
        context: &mut Context,
    ) {
        let pace = length(seen.plan_velocity);
        self.stood = if pace < STANDING_SPEED { self.stood + context.step() } else { 0.0 };
        if !std::mem::replace(&mut self.has_heard, true) {
            *is_held |= squad(seen, context).any(|(_, call, _)| call.holds);
        }
        if let Some((_, first, _)) = squad(seen, context).next().filter(|(car, ..)| car.driver < Some(context.id())) {
            return *is_held = first.holds;
        }
        let all = || squad(seen, context).map(|(_, call, duty)| (duty, call.is_set)).chain([own]);
        let is_closed = |end: Flank| {
            let (head, spec) = (pursuit.head(seen), context.spec());
            let half = Vec2::new(0.5 * END_LENGTHS * spec.length, 0.25 * seen.width());
            let gap = Rect {
                centre: Pose { at: head.at + end.towards(head) * (0.5 * seen.length() + half.x), ..head },
                half,
            };
            let mut cars = squad(seen, context).map(|(car, ..)| car).chain([context.actor()]);
            all().any(|duty| duty == (Duty::Box(end), true))
                || cars.any(|car| (car.low - seen.height).abs() < spec.height && car.body.gap_to(&gap) <= 0.0)
                || is_shut(end, pursuit, seen, context)
        };
        let is_shut_in =
            (*is_held || self.stood > HOLDING_TIME) && [Flank::Front, Flank::Rear].into_iter().all(is_closed);
        self.open_for = if is_shut_in || !*is_held { 0.0 } else { self.open_for + context.step() };
        self.shut_for = if is_shut_in { self.shut_for + context.step() } else { 0.0 };
        let is_now = match *is_held {
            true => pace < BREAKING_OUT_SPEED * context.core.ability.speed_scale && self.open_for < PATIENCE,
            false => {
                is_shut_in
                    && (self.shut_for > SHUTTING_TIME
                        || all().all(|(duty, is_set)| is_set || !matches!(duty, Duty::Box(_))))
            }
        };
        if std::mem::replace(is_held, is_now) != is_now {
            context.report(if is_now { ChaseEvent::BoxedIn } else { ChaseEvent::BrokeOut });
        }
    }
}
