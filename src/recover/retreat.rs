//! The shortest move that takes a car out of another's way: along its own line in either gear, and then aside.

use crate::avoid::Avoider;
use crate::context::Context;
use crate::control::Course;
use crate::geometry::{Area, Pose, Rect, Vec2, Wall, length, separation};
use crate::plan::{Leg, Sample};
use crate::scene::Survey;
use crate::traffic::Actor;

/// Between the places that are checked, in lengths, and how many of those there are from one turning to the next.
const STRIDE: f32 = 0.1;
const STRIDES_BETWEEN_TURNINGS: usize = 4;
/// How far along its line a car looks, in lengths: at first, and in a single lane.
const NEAR_LENGTHS: f32 = 5.0;
const FAR_LENGTHS: f32 = 100.0;
/// A move aside turns by up to this many radians and back again, with this share of the lock, within these lengths.
const WIDEST_SWING: f32 = 1.6;
const LOCK_SHARE: f32 = 0.85;
const ASIDE_LENGTHS: f32 = 3.0;
/// The gap that a sedan keeps on the way, and leaves to the other's way at the end, in metres.
const GAP: f32 = 0.25;
const ROOM: f32 = 0.45;
/// For errors of tracking it keeps from a drop by this share of the way driven, up to this many widths.
const BRINK_MARGIN: (f32, f32) = (0.15, 0.2);
/// In lengths: the cost of each car that must move too, of ending on the wrong side, and of a move that only loosens.
const CAR_COST: f32 = 2.0;
const WRONG_SIDE_COST: f32 = 1.0;
const LOOSENING_COST: f32 = 300.0;

/// How hard a car looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    Near,
    /// To a passing place, or out of a single lane.
    Far,
    /// Any short move at all, after which there may be a better one.
    Anywhere,
}

#[derive(Clone, Debug)]
pub(crate) struct Retreat {
    /// In metres.
    pub cost: f32,
    pub leg: Leg,
}

/// What is round one stretch of the move.
#[derive(Default)]
struct Scenery {
    centre: Option<Vec2>,
    walls: Vec<Wall>,
    /// Cars that would make room.
    cars: Vec<Rect>,
}

struct Search<'a, 'w> {
    context: &'a Context<'w>,
    course: Option<&'a Course>,
    other: &'a Actor,
    /// The slots of cars that will not move.
    fixed: &'a [usize],
    scenery: Scenery,
    /// The least gap that it may leave.
    gap: f32,
    gear: f32,
    samples: Vec<Sample>,
    to_beat: f32,
    best: Option<Retreat>,
}

impl Retreat {
    /// The cheapest way out of `other`'s way, if there is one for less than `to_beat`.
    pub fn find(
        context: &mut Context,
        course: Option<&Course>,
        other: &Actor,
        fixed: &[usize],
        reach: Reach,
        to_beat: f32,
    ) -> Option<Self> {
        let (spec, motion, luck) = (context.spec(), context.motion, context.random());
        let is_along = |course: &&Course| {
            course.place.station.pose.facing.dot(&motion.pose.facing).abs() > 0.7
                && course.place.offset.abs() < spec.length
        };
        let (course, scenery) = (course.filter(is_along), Scenery::default());
        let start =
            Sample { pose: motion.pose, height: motion.centre.z, curvature: 0.0, gap: GAP, is_flown: false, fold: 0.0 };
        let mut search = Search {
            context,
            course,
            other,
            fixed,
            scenery,
            gap: 0.0,
            gear: 1.0,
            samples: Vec::new(),
            to_beat,
            best: None,
        };
        let is_worth_it = match reach {
            Reach::Near => to_beat > 0.0,
            Reach::Far => to_beat > NEAR_LENGTHS * spec.length && course.is_some() && !other.lane.points.is_empty(),
            Reach::Anywhere => to_beat > LOOSENING_COST * spec.length,
        };
        if !is_worth_it || search.is_clear(&motion.pose) {
            return None;
        }
        // No car runs a red light to make room.
        let gears = if search.context.mind.is_at_line() { 1 } else { 2 };
        for gear in [-1.0, 1.0].into_iter().take(gears) {
            search.survey(&start);
            search.gap = (GAP * Avoider::size(spec)).min(0.95 * search.gap_at(&start.pose));
            (search.gear, search.samples) = (gear, vec![start]);
            match reach {
                Reach::Near => search.follow_line(NEAR_LENGTHS),
                Reach::Far => search.follow_line(FAR_LENGTHS),
                Reach::Anywhere => search.loosen(luck),
            }
        }
        search.best
    }
}

impl Search<'_, '_> {
    fn stride(&self) -> f32 {
        STRIDE * self.context.spec().length
    }

    fn driven(&self) -> f32 {
        (self.samples.len() - 1) as f32 * self.stride()
    }

    fn last(&self) -> Sample {
        self.samples[self.samples.len() - 1]
    }

    /// Makes sure that all that a move aside from `sample` could meet is known.
    fn survey(&mut self, sample: &Sample) {
        let (context, at, spec) = (self.context, sample.pose.at, self.context.spec());
        if self.scenery.centre.is_some_and(|centre| length(centre - at) < spec.length) {
            return;
        }
        let reach = (ASIDE_LENGTHS + 2.0) * spec.length;
        let (area, mut cars) = (Area::around([at]).grown(reach), Vec::new());
        let mut walls = Survey::along(&context.prober(), area, &[at.push(sample.height)]);
        context.world.traffic.near(context.actor(), at, reach, |car| {
            let slot = car.driver.map(|id| id.slot as usize);
            if car.driver == Some(context.id()) || !car.is_standing() || (car.low - sample.height).abs() > spec.height {
                return;
            }
            if car.is_fixture()
                || car.driver == self.other.driver
                || self.fixed.len() < 4 && slot.is_some_and(|slot| self.fixed.contains(&slot))
            {
                walls.extend(car.body.walls());
            } else {
                cars.push(car.body);
            }
        });
        self.scenery = Scenery { centre: Some(at), walls, cars };
    }

    fn gap_at(&self, pose: &Pose) -> f32 {
        let body = self.context.spec().footprint(pose);
        let around = body.area().grown(GAP);
        let near = self.scenery.walls.iter().filter(|wall| wall.area().overlaps(&around));
        near.map(|wall| body.gap_to_wall(wall)).fold(f32::INFINITY, f32::min)
    }

    /// Whether the car would be out of the other's way there, and out of the lane that it wants.
    fn is_clear(&self, pose: &Pose) -> bool {
        let (spec, way) = (self.context.spec(), &self.other.trajectory);
        let (body, room) = (spec.footprint(pose), ROOM * Avoider::size(spec).max(0.5 * way.half.y));
        // Past where the other has looked, its way goes on.
        let (end, more) = (way.last().pose, if way.stops { 0.0 } else { NEAR_LENGTHS * spec.length });
        let beyond = Rect { centre: Pose { at: end.offset(more, 0.0), ..end }, half: way.half + Vec2::x() * more };
        way.steps[way.index_at(self.other.travelled)..].iter().all(|step| separation(&body, &step.sweep) > room)
            && separation(&body, &beyond) > room
            && self.other.lane.pieces().all(|(piece, _)| body.gap_to_wall(&piece) > way.half.y + room)
    }

    /// Rolls on by a stride with the wheels set for `curvature`, unless that meets something.
    fn roll(&mut self, curvature: f32, height: f32) -> bool {
        let pose = self.last().pose.rolled(self.gear * self.stride(), curvature);
        let is_free = self.gap_at(&pose) >= self.gap && self.driven() < self.to_beat;
        if is_free {
            let index = self.samples.len() - 1;
            self.samples[index].curvature = curvature;
            // A small gap keeps avoidance from steering the car off this line.
            self.samples.push(Sample {
                pose,
                height,
                curvature,
                gap: GAP * Avoider::size(self.context.spec()),
                is_flown: false,
                fold: 0.0,
            });
        }
        is_free
    }

    fn follow_line(&mut self, lengths: f32) {
        let spec = self.context.spec();
        let (most, mut along) =
            (LOCK_SHARE / spec.turning_radius(), self.course.map_or(0.0, |course| course.place.along));
        let mut checked = 1;
        loop {
            let here = self.last();
            if (self.samples.len() - 1).is_multiple_of(STRIDES_BETWEEN_TURNINGS) {
                self.survey(&here);
                if !self.is_supported(checked) {
                    return;
                }
                checked = self.samples.len();
                for bend in [most, -most] {
                    let (mut strides, widest) = (3, (WIDEST_SWING / (most * self.stride())) as usize);
                    while strides <= widest && !self.pull_aside(bend, strides) {
                        strides += 1 + strides / 10;
                    }
                }
            }
            let (curvature, height) = self.course.map_or((0.0, here.height), |Course { line, place }| {
                let now = line.project(here.pose.at, along);
                let (ahead, sense) =
                    (0.7 * spec.turning_radius(), self.gear * now.station.pose.facing.dot(&here.pose.facing).signum());
                let aim = here.pose.local(line.at(now.along + sense * ahead).pose.offset(0.0, place.offset));
                along = now.along;
                (
                    (2.0 * aim.y / aim.norm_squared()).clamp(-most, most),
                    now.station.height - place.station.height + self.samples[0].height,
                )
            });
            if self.driven() > lengths * spec.length || !self.roll(curvature, height) || self.offer(checked, 0.0) {
                return;
            }
        }
    }

    /// Turns for so many `strides` and back, and stops as soon as it is clear. Tells whether a wider swing is no use.
    fn pull_aside(&mut self, curvature: f32, strides: usize) -> bool {
        let (spec, turning, from) = (self.context.spec(), self.samples.len(), self.last());
        let mut is_settled = false;
        let is_wrong_side = curvature * self.context.actor().side < 0.0;
        for stride in 0..(ASIDE_LENGTHS / STRIDE) as usize {
            let bend = if stride < strides {
                curvature
            } else if stride < 2 * strides {
                -curvature
            } else {
                0.0
            };
            if !self.roll(bend, from.height) {
                is_settled = stride < strides;
                break;
            }
            let askew = 2.0 * spec.turning_radius() * length(self.last().pose.facing - from.pose.facing);
            if self.offer(turning, askew + WRONG_SIDE_COST * spec.length * f32::from(is_wrong_side))
                && stride + 1 >= 2 * strides
            {
                is_settled = true;
                break;
            }
        }
        self.samples.truncate(turning);
        is_settled
    }

    /// Tries the arcs of about a length that lead furthest from the other car.
    fn loosen(&mut self, luck: f32) {
        let spec = self.context.spec();
        for bend in [-1.0, -0.4, 0.0, 0.4, 1.0] {
            let (curvature, height) = (bend * LOCK_SHARE / spec.turning_radius(), self.last().height);
            while self.driven() < (0.6 + luck) * spec.length && self.roll(curvature, height) {}
            let apart = separation(&spec.footprint(&self.last().pose), &self.other.body);
            if self.samples.len() > 2 {
                self.keep(
                    1,
                    (LOOSENING_COST + 4.0 + (bend * (1.0 - 2.0 * luck))) * spec.length - 2.0 * apart - self.driven(),
                );
            }
            self.samples.truncate(1);
        }
    }

    /// Whether the move so far ends clear. It is known to be supported before the sample `turning`.
    fn offer(&mut self, turning: usize, extra: f32) -> bool {
        let is_clear = self.is_clear(&self.last().pose);
        if is_clear {
            self.keep(turning, extra);
        }
        is_clear
    }

    fn keep(&mut self, turning: usize, extra: f32) {
        let spec = self.context.spec();
        if self.driven() + extra >= self.to_beat {
            return;
        }
        let is_hit = |car: &&Rect| {
            self.samples[1..].iter().any(|sample| separation(&spec.footprint(&sample.pose), car) < self.gap)
        };
        let cost =
            self.driven() + extra + CAR_COST * spec.length * self.scenery.cars.iter().filter(is_hit).count() as f32;
        if cost < self.to_beat && self.is_on_road() && self.is_supported(turning) {
            let leg = Leg::through(self.gear < 0.0, &self.samples, 0.5 * self.stride());
            (self.to_beat, self.best) = (cost, Some(Retreat { cost, leg }));
        }
    }

    /// Whether the move ends on the road, or no further off it than it began.
    fn is_on_road(&self) -> bool {
        let spec = self.context.spec();
        self.course.is_none_or(|Course { line, place }| {
            let centre = spec.footprint(&self.last().pose).centre.at;
            let there = line.project(centre, place.along + self.gear * self.driven());
            let room = |edge: f32, offset: f32| (edge - 0.5 * spec.width).max(offset + 0.25 * spec.width);
            there.offset < room(there.station.left, place.offset)
                && -there.offset < room(there.station.right, -place.offset)
        })
    }

    /// Whether every wheel stays on the ground, from the sample `from` on.
    fn is_supported(&self, from: usize) -> bool {
        let (spec, prober, start) = (self.context.spec(), self.context.prober(), self.samples[from - 1]);
        let mut ground = prober.cast(start.pose.at.push(start.height), 0.5 * spec.height);
        self.samples[from..].iter().rev().step_by(2).rev().all(|sample| {
            let Some(before) = ground else { return true };
            ground = prober.walk(before, sample.pose.at).ok();
            let axles = [0.0, spec.wheelbase]
                .map(|ahead| [-0.55, 0.55].map(|side| sample.pose.offset(ahead, side * spec.width)));
            let margin =
                (BRINK_MARGIN.0 * length(sample.pose.at - self.samples[0].pose.at)).min(BRINK_MARGIN.1 * spec.width);
            let beside = [-margin, spec.wheelbase + margin]
                .map(|ahead| [-1.0, 1.0].map(|side| sample.pose.offset(ahead, side * (0.55 * spec.width + margin))));
            ground.is_some_and(|under| {
                // A wall there is no danger, as its gap has been kept.
                let is_solid = |&at: &Vec2| {
                    let height = under.height_at(at);
                    prober.surface_between(at, height + spec.height, height - 0.5 * spec.height).is_some()
                };
                axles.as_flattened().iter().all(|&wheel| prober.stride(&under, wheel, 0.0).is_some())
                    && beside.as_flattened().iter().all(is_solid)
            })
        })
    }
}
