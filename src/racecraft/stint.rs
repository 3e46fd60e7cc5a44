//! The stretch of line that one car is driving, with speeds for that car at its driver's pace.

use std::sync::Arc;

use super::UP_TO_SPEED;
use super::shape::Shape;
use crate::context::Context;
use crate::control::Aim;
use crate::geometry::shifts;
use crate::path::{Limits, Line, Place};
use crate::racing::{Lane, Odometer, RacingLine, flat_out};
use crate::vehicle::VehicleSpec;

/// A stint begins this many stations behind the car, and has at most this many.
const STATIONS_BEHIND: i64 = 4;
const MOST_STATIONS: usize = 20_000;
/// It always reaches this many seconds past where the car could stop, and at least this many lengths.
const SECONDS_IN_HAND: f32 = 4.5;
const LEAST_LENGTHS: f32 = 30.0;
/// It is made this many times as long as it must be, and renewed below the second figure if that is convenient.
const RESERVE: f32 = 2.2;
const RENEWAL: f32 = 1.4;
/// The share of its grip with which a car changes lane, and how much longer it may take where it has less to spare.
const LANE_CHANGE_SHARE: f32 = 0.35;
pub(super) const LANE_CHANGE_STRETCHES: [f32; 3] = [1.0, 1.6, 2.6];
/// The greatest curvature of [`Shape`]'s move, for a unit of offset over a unit of length.
const PEAK_BEND: f32 = 5.8;
const SHORTEST_CHANGE_LENGTHS: f32 = 5.0;
/// A new lane may ask for this share less speed than the car has.
const SPEED_SLACK: f32 = 0.01;
/// Where the old one allows it, the new one must allow this share more, or the car would brake and swerve at once.
const SPEED_IN_HAND: f32 = 0.05;
/// Further than this many widths from its line, a car is not on it.
const ASTRAY_WIDTHS: f32 = 0.4;
/// A new line leaves the car at no more than this slope to the racing line.
const STEEPEST_START: f32 = 0.35;
/// A corner is announced this many seconds before the car must brake for it.
const NOTICE_TIME: f32 = 1.5;
/// A change of pace below this is not worth a new line.
const PACE_RESOLUTION: f32 = 0.004;

#[derive(Clone, Debug)]
pub(crate) struct Stint {
    pub line: Arc<Line>,
    /// Of the rear axle.
    pub place: Place,
    pub shape: Shape,
    pub pace: f32,
    /// What the car could do at each station, flat out.
    flat_out: Arc<[f32]>,
    /// The spec, the gravity and the top speed; and the revision of the model.
    made_for: (VehicleSpec, f32, f32),
    revision: u32,
}

/// A car on its track, in one tick.
#[derive(Clone, Copy)]
pub(crate) struct Whereabouts<'a> {
    pub context: &'a Context<'a>,
    pub racing: &'a RacingLine,
    /// Of the centre of the footprint.
    pub odometer: &'a Odometer,
    /// What is left of a speed that the game has given it, in m/s.
    pub boost: f32,
}

impl Whereabouts<'_> {
    /// The number of the station `ahead` metres on.
    pub fn station(&self, ahead: f32) -> i64 {
        self.racing.station_at(self.odometer.distance + f64::from(ahead))
    }

    pub(super) fn axle_station(&self) -> i64 {
        self.station(-self.context.spec().axle_to_centre())
    }

    pub fn speed(&self) -> f32 {
        self.context.motion.speed.max(0.0)
    }

    /// The lane that keeps the car where it is between the edges.
    pub fn parallel(&self) -> Lane {
        Lane::Parallel(Lane::place(self.racing.lanes(self.station(0.0)), self.odometer.place.offset))
    }

    /// The lane that the car is driving in, going by its place and speed alone.
    fn present_lane(&self) -> Lane {
        let place = &self.odometer.place;
        let is_on_line = place.offset.abs() < ASTRAY_WIDTHS * self.context.spec().width;
        if is_on_line && self.speed() > UP_TO_SPEED * self.racing.speed_at(place.along) {
            Lane::Racing
        } else {
            self.parallel()
        }
    }

    /// The side, 1 for left, that the track bends to over the next `metres`.
    pub fn inside(&self, metres: f32) -> f32 {
        const SAMPLES: i32 = 16;
        let bend = |sample: i32| self.racing.station(self.station(metres * sample as f32 / SAMPLES as f32)).curvature;
        (1..=SAMPLES).map(bend).sum::<f32>().signum()
    }

    /// The acceleration that the car has left at its speed, in m/s².
    pub fn push(&self) -> f32 {
        self.context.model().push(self.speed())
    }

    fn made_for(&self) -> (VehicleSpec, f32, f32) {
        (*self.context.spec(), self.context.model().gravity(), self.context.max_speed())
    }

    /// The metres of line that the car must have ahead of it.
    fn needs(&self) -> f32 {
        let speed =
            (self.speed() + self.push() * 0.5 * SECONDS_IN_HAND).min(self.context.max_speed().max(self.speed()));
        let stopping = 0.5 * speed * speed / self.context.core.ability.braking;
        let most = MOST_STATIONS as f32 * self.racing.line().spacing() / RESERVE;
        (speed * SECONDS_IN_HAND + stopping).max(LEAST_LENGTHS * self.context.spec().length).min(most)
    }

    /// The stations that it takes to move `aside` metres across the track.
    pub(super) fn span(&self, aside: f32) -> f32 {
        self.span_at(aside, self.speed())
    }

    pub(super) fn span_at(&self, aside: f32, speed: f32) -> f32 {
        let seconds = (PEAK_BEND * aside / (LANE_CHANGE_SHARE * self.context.core.ability.cornering)).sqrt();
        let speed =
            (speed + 0.5 * self.context.model().push(speed) * seconds).min(self.context.max_speed().max(self.boost));
        (speed * seconds).max(SHORTEST_CHANGE_LENGTHS * self.context.spec().length) / self.racing.line().spacing()
    }

    /// A shape from where the car really is.
    fn shape_to(&self, lane: Lane, span: f32) -> Shape {
        let (motion, line, number) = (self.context.motion, self.racing.line(), self.axle_station());
        let place = line.project(motion.pose.at, self.odometer.place.along);
        let heading = place.station.pose.local_direction(Aim::direction_of_travel(motion, 1.0));
        let slope = (heading.y / heading.x.max(f32::EPSILON) * place.station.stretch(place.offset))
            .clamp(-STEEPEST_START, STEEPEST_START);
        // A car that is off the track, or turned away from it, is given a line to make for.
        let offset = place.offset.min(place.station.left).max(-place.station.right);
        let slope = if heading.x > 0.7 && offset == place.offset { slope } else { 0.0 };
        let offset = offset - slope * self.racing.station(number).pose.local(place.station.pose.at).x;
        Shape::new(self.racing, self.present_lane().mix(), (number, offset, slope * line.spacing()), lane, span)
    }
}

impl Stint {
    /// Straight on from where the car is, in its present lane.
    pub fn begin(car: Whereabouts, pace: f32) -> Self {
        let shape = car.shape_to(car.present_lane(), car.span(car.context.spec().width));
        Self::new(car, shape, pace, f32::INFINITY).0
    }

    /// With the most speed that its bends allow where the car is. `start` is the speed of a clear run there.
    fn new(car: Whereabouts, shape: Shape, pace: f32, start: f32) -> (Self, f32) {
        let (made_for, spacing) = (car.made_for(), car.racing.line().spacing());
        let (model, top) = (car.context.model(), made_for.2.max(car.boost / pace));
        let (limits, revision) = (Limits::new(model), model.revision());
        let count = (RESERVE * car.needs() / spacing) as usize + 2 * STATIONS_BEHIND as usize;
        let stations = shape.stations(car.racing, car.axle_station() - STATIONS_BEHIND, count);
        let mut line = Line::new(stations, spacing, false, model);
        let place = line.project(car.context.motion.pose.at, STATIONS_BEHIND as f32 * spacing);
        // A move across the track may begin with a kink behind the car, which must not slow it.
        let passed = ((place.along / spacing) as usize).min(line.stations().len() - 2);
        let run = |engine: f32, start: f32, top: f32| {
            let ahead = flat_out((&line.stations()[passed..], spacing, false), (&limits, engine), start, top);
            [vec![ahead[0]; passed], ahead].concat()
        };
        let speeds = run(1.0, start.max(car.speed() / pace), top);
        if pace < 1.0 {
            line.set_speeds(speeds.iter().map(|speed| speed * pace));
        } else {
            // Only the tyres hold it back out of a bend, in case the engine has more than its spec says.
            let gripping = run(f32::INFINITY, f32::INFINITY, f32::INFINITY);
            line.set_speeds(gripping.into_iter());
        }
        (
            Self { line: Arc::new(line), place, shape, pace, flat_out: speeds.into(), made_for, revision },
            place.station.speed,
        )
    }

    pub fn advance(&mut self, context: &Context) {
        self.place =
            self.line.project(context.motion.pose.at, self.place.along + context.motion.speed * context.step());
    }

    /// The speed of a clear run at its pace, `ahead` metres on.
    pub fn speed_at(&self, ahead: f32) -> f32 {
        let index = ((self.place.along + ahead) / self.line.spacing()) as usize;
        self.pace * self.flat_out[index.min(self.flat_out.len() - 1)]
    }

    /// The least speed of a clear run, as far as the car could stop from a moment on.
    pub(super) fn slowest(&self, car: Whereabouts) -> f32 {
        let (speed, spacing) = (car.speed(), self.line.spacing());
        let reach = speed * (NOTICE_TIME + 0.5 * speed / car.context.core.ability.braking);
        let effort = self.effort(car);
        (0..=(reach / spacing) as usize)
            .map(|station| effort * self.speed_at(station as f32 * spacing))
            .fold(speed, f32::min)
    }

    /// The share of its speeds that the driver's tuning and the ground leave it.
    pub(super) fn effort(&self, car: Whereabouts) -> f32 {
        car.context.core.ability.share_of(&self.line, 1.0).min(1.0)
    }

    fn start(&self) -> f32 {
        self.speed_at(0.0) / self.pace
    }

    /// Draws the line further, or for another pace, if it is time to.
    pub fn renew(&mut self, car: Whereabouts, pace: f32) {
        let left = (self.line.length() - self.place.along) / car.needs();
        let stale = self.made_for != car.made_for();
        let is_outrun = self.pace < 1.0 && car.boost > (1.0 + SPEED_SLACK) * self.speed_at(0.0);
        // Avoidance starts afresh on a new line, so a swerve is given time to finish.
        let swerving = car.context.actor().shift != 0.0;
        let repaced = (pace - self.pace).abs() > PACE_RESOLUTION || pace == 1.0 && self.pace < 1.0;
        let revised = self.revision != car.context.model().revision();
        if stale
            || is_outrun
            || left < 1.0
            || self.place.along < 0.0
            || !swerving && (left < RENEWAL || repaced || revised)
        {
            *self = Self::new(car, self.shape, pace, if stale { f32::INFINITY } else { self.start() }).0;
        }
    }

    /// The way from its line into `lane`, taking `stretch` times as long as it need, and the stations that that is.
    pub(super) fn shape_into(&self, car: Whereabouts, lane: Lane, stretch: f32) -> (Shape, f32) {
        let (racing, number, width) = (car.racing, car.axle_station(), car.context.spec().width);
        let change = lane.mix() - self.shape.mix(number);
        let aside = |seconds: f32| change.dot(racing.lanes(car.station(seconds * car.speed()))).abs();
        let span = car.span(aside(0.5).max(aside(1.5)).max(0.5 * aside(2.5)).max(0.5 * width));
        let shaped = |span: f32| {
            if self.place.offset.abs() > ASTRAY_WIDTHS * width {
                car.shape_to(lane, span)
            } else {
                self.shape.towards(racing, number, lane, span)
            }
        };
        // Turning back in the middle of a move takes longer than the distance alone would.
        let gentlest = LANE_CHANGE_SHARE * car.context.core.ability.cornering;
        let span = stretch * span.max(shaped(span).swing(racing.line().spacing()) * car.speed().powi(2) / gentlest);
        (shaped(span), span)
    }

    /// The least speed that a new line must allow where the car is, in m/s.
    pub(super) fn speed_needed(&self, car: Whereabouts) -> f32 {
        (1.0 - SPEED_SLACK) * ((1.0 + SPEED_IN_HAND) * car.speed()).min(self.place.station.speed).max(car.speed())
    }

    /// Takes up a shape whose move lasts for `span` stations, unless the car is going too fast for that.
    pub(super) fn take(&mut self, car: Whereabouts, (shape, span): (Shape, f32)) -> bool {
        let (stint, allowed) = Self::new(car, shape, self.pace, self.start());
        let is_possible = allowed >= self.speed_needed(car) && stint.keeps_to_track(span, car.context.spec().width);
        if is_possible {
            *self = stint;
        }
        is_possible
    }

    /// Makes for `lane` if it can, whatever other cars are doing.
    pub fn change_lane(&mut self, car: Whereabouts, lane: Lane) {
        LANE_CHANGE_STRETCHES.into_iter().any(|stretch| self.take(car, self.shape_into(car, lane, stretch)));
    }

    /// Whether its first `span` stations come no nearer to an edge than a car may, or than it starts.
    fn keeps_to_track(&self, span: f32, width: f32) -> bool {
        let room = |station: &crate::path::Station| station.left.min(station.right);
        let least = (0.5 * width).min(room(&self.place.station) - 0.1 * width);
        self.line.stations().iter().skip(STATIONS_BEHIND as usize).take(span as usize).all(|at| room(at) >= least)
    }
}

shifts!(Stint: line, place);
