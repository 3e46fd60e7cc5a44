//! Pads, pick-ups and hazards, in the track's terms.

use super::shape::Bulge;
use super::sketch::{Cells, Run};
use super::stint::{Stint, Whereabouts};
use crate::racing::{Lane, RacingLine, Spot, Stretch};

/// In widths: how far a car's centre may be from a spot's rim and be sure to touch it, and be sure not to.
const TOUCHING: f32 = 0.2;
const CLEAR: f32 = 0.7;
/// It aims this many widths inside those.
const AIM: f32 = 0.15;
/// A bulge is begun between these multiples of the distance that it needs.
const APPROACH: (f32, f32) = (0.6, 1.6);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed {
    along: f32,
    offset: f32,
    radius: f32,
    worth: f32,
}

/// Those that are on or at the track of `racing`.
pub(crate) fn place(spots: &[Spot], racing: &RacingLine) -> Vec<Placed> {
    let place = |spot: &Spot| {
        let (place, radius) = (racing.locate(spot.position()), spot.radius());
        let is_near = (-place.station.right - radius..place.station.left + radius).contains(&place.offset);
        is_near.then_some(Placed { along: place.along, offset: place.offset, radius, worth: spot.worth() })
    };
    spots.iter().filter_map(place).collect()
}

/// The seconds that they are worth on a stretch of `racing` to a car of this `width`, which misses the hazards that it can.
pub(crate) fn worth_along(spots: &[Spot], racing: &RacingLine, stretch: Stretch, width: f32) -> f32 {
    let counts = |spot: &&Placed| {
        let station = racing.line().at(spot.along);
        let room = (station.left - spot.offset).max(station.right + spot.offset) - spot.radius;
        (0.0..stretch.span).contains(&stretch.entered_by(racing, spot.along))
            && (spot.worth > 0.0 || room < 2.0 * CLEAR * width)
    };
    place(spots, racing).iter().filter(counts).map(|spot| spot.worth).sum()
}

impl Placed {
    /// The metres to it, if it is not behind the car and within `reach`.
    pub(super) fn ahead(&self, car: Whereabouts, reach: f32) -> Option<f32> {
        let ahead = car.racing.line().between(car.odometer.place.along, self.along);
        (-self.radius - car.context.spec().length..reach).contains(&ahead).then_some(ahead)
    }

    /// The offset from its centre within which it counts as driven over.
    fn reach(&self, car: Whereabouts) -> f32 {
        self.radius + car.context.spec().width * if self.worth > 0.0 { TOUCHING } else { CLEAR }
    }

    /// The seconds that it is worth to a run.
    pub(super) fn worth_to(&self, car: Whereabouts, cells: &Cells, run: &Run, reach: f32) -> f32 {
        let is_hit = |ahead: f32| (cells.read(&run.offsets, ahead) - self.offset).abs() < self.reach(car);
        if self.ahead(car, reach).is_some_and(is_hit) { self.worth } else { 0.0 }
    }

    /// The moves from the present line over it or past it, if it is time to begin them.
    pub(super) fn bulges(&self, car: Whereabouts, stint: &Stint, reach: f32) -> impl Iterator<Item = Bulge> {
        let inset = AIM * car.context.spec().width * self.worth.signum();
        self.ahead(car, reach).into_iter().flat_map(move |ahead| {
            let (middle, lanes) = (car.station(ahead), car.racing.lanes(car.station(ahead)));
            let (present, span) = (stint.shape.offset(car.racing, middle), (middle - car.axle_station()) as f32);
            let is_hit = (present - self.offset).abs() < self.reach(car);
            let sides = [1.0, -1.0]
                .into_iter()
                .filter(move |side| is_hit != (self.worth > 0.0) && (is_hit || side * (present - self.offset) > 0.0));
            sides.filter_map(move |side| {
                let wanted = self.offset + side * (self.reach(car) - inset);
                let is_time = (APPROACH.0..APPROACH.1).contains(&(span / car.span((wanted - present).abs())));
                (is_time && Lane::place_or_beyond(lanes, wanted).abs() <= 1.0).then_some(Bulge {
                    middle,
                    span,
                    aside: wanted - present,
                })
            })
        })
    }
}
