//! Where a car that has finished pulls over.

use super::rivals::Rival;
use super::stint::Whereabouts;
use crate::racing::Lane;

/// The share of its brakes that it slows with.
pub(crate) const BRAKING_SHARE: f32 = 0.5;
/// A verge is clear of the race where it is this many widths from the racing line.
const CLEAR_WIDTHS: f32 = 2.0;
/// A bay is looked for over this many lengths, and is of use up to the second figure.
const SEARCH_LENGTHS: f32 = 200.0;
const LONGEST_LENGTHS: f32 = 60.0;
/// Parked cars are this many lengths apart, bumper to bumper.
const PARKING_LENGTHS: f32 = 1.5;
/// Past the end of a stage, the first car leaves this many lengths for the others.
const QUEUE_LENGTHS: f32 = 20.0;
/// It ends this many lengths short of where the ground does.
const EDGE_LENGTHS: f32 = 2.0;
/// It makes for the verge this many seconds before it must brake.
const APPROACH_SECONDS: f32 = 3.0;

/// A stretch of verge, in metres of the race.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bay {
    side: f32,
    ends: f64,
    length: f32,
}

impl Bay {
    /// The longest stretch that the racing line keeps away from, once there has been room to stop after `finish`.
    pub fn after(car: Whereabouts, finish: f64) -> Self {
        let (racing, spec) = (car.racing, car.context.spec());
        let speed = racing.speed_at(racing.length()).max(car.speed());
        let stopping = 0.5 * speed * speed / (BRAKING_SHARE * car.context.core.ability.braking);
        if !racing.is_loop() {
            let length = QUEUE_LENGTHS * spec.length;
            let road_ends = f64::from(racing.line().length() - spec.length);
            let (least, ideal) =
                (finish + f64::from(BRAKING_SHARE * 1.5 * stopping), finish + f64::from(stopping + length));
            let ends = if least < road_ends { ideal.min(road_ends) } else { ideal };
            return Self { side: -1.0, ends, length };
        }
        let first = racing.station_at(finish + f64::from(stopping));
        let stations = |lengths: f32| (lengths * spec.length / racing.line().spacing()) as i64;
        let on_side = |side: f32| {
            let (mut best, mut run) = ((0, first + stations(QUEUE_LENGTHS)), 0);
            for number in first..first + stations(SEARCH_LENGTHS) {
                let clear = side * Lane::Parallel(side).mix().dot(racing.lanes(number)) > CLEAR_WIDTHS * spec.width;
                run = if clear { run + 1 } else { 0 };
                if run > best.0 && run <= stations(LONGEST_LENGTHS) {
                    best = (run, number);
                }
            }
            Self { side, ends: best.1 as f64 * racing.spacing(), length: best.0 as f32 * racing.line().spacing() }
        };
        let (left, right) = (on_side(1.0), on_side(-1.0));
        if (left.length, -left.ends) > (right.length, -right.ends) { left } else { right }
    }

    /// Brings its far end back from any edge that the driver has found.
    pub fn keep_to_the_ground(&mut self, car: Whereabouts) {
        if let Some(edge) = car.context.mind.terrain.edge {
            self.ends =
                self.ends.min(car.odometer.distance + f64::from(edge - EDGE_LENGTHS * car.context.spec().length));
        }
    }

    /// The verge, once it is time to make for it.
    pub fn lane(&self, car: Whereabouts) -> Option<Lane> {
        let (left, speed) = ((self.ends - car.odometer.distance) as f32, car.speed());
        let stopping = 0.5 * speed * speed / (BRAKING_SHARE * car.context.core.ability.braking);
        (left < stopping.max(self.length) + APPROACH_SECONDS * speed + QUEUE_LENGTHS * car.context.spec().length)
            .then_some(Lane::Parallel(self.side))
    }

    /// Where to stop: at its far end, or behind the cars that are already making for that.
    pub fn place(&self, car: Whereabouts, rivals: &[Rival]) -> f64 {
        let verge = |rival: &Rival| Lane::Parallel(self.side).mix().dot(car.racing.lanes(car.station(rival.ahead)));
        let ahead =
            rivals.iter().filter(|rival| rival.ahead > 0.0 && (rival.offset - verge(rival)).abs() < rival.breadth);
        let rooms = ahead.map(|rival| {
            let stopping = 0.5 * rival.speed.max(0.0).powi(2)
                / (BRAKING_SHARE * rival.actor.braking.max(car.context.core.ability.braking));
            rival.gap + stopping - PARKING_LENGTHS * car.context.spec().length
        });
        rooms.map(|room| car.odometer.distance + f64::from(room)).fold(self.ends, f64::min)
    }
}
