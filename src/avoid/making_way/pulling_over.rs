//! Finds a place beside a siren's way where a car can stand and leave it room.

use super::hearing::{Listener, MOST_STEPS};
use crate::control::{Aim, Course};
use crate::geometry::Rect;
use crate::path::Station;
use crate::traffic::{ALIGNED, Actor, breadths};

/// A car pulls over within this many seconds at its present speed, and at least this many turning radii.
const RUN_SECONDS: f32 = 2.2;
const RUN_RADII: f32 = 3.0;
/// It first finishes a turn: until it heads along its line within this cosine, and no bend is within this many radii.
const STRAIGHT: f32 = 0.95;
const CORNER_RADII: f32 = 3.0;
/// It counts on this share of its braking, as it is steering too.
const BRAKING_SHARE: f32 = 0.5;
/// It leaves this many times its clearance to the kerb, and this many turning radii ahead in which to pull out.
const KERB_CLEARANCES: f32 = 2.0;
const PULLING_OUT_RADII: f32 = 1.0;
/// In the siren's widths: the gap that a car leaves it where there is room, and the least on each side that it can use.
const AMPLE_GAP: f32 = 0.7;
const LEAST_GAP: f32 = 0.2;
/// A car that is clear of the way already still moves over by this many of its widths, to open the middle.
const LEAST_WIDTHS: f32 = 1.0;
/// Oncoming cars count within this many times as far as the siren is heard.
const ONCOMING_EARSHOTS: f32 = 2.5;

#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    /// Metres to the left of its line.
    pub shift: f32,
    /// The metres to where it can stand.
    pub stop: f32,
}

impl Listener<'_> {
    /// Where to pull over to, if the car is in the siren's street and that could then get by.
    pub fn place_to_pull_over(&self) -> Option<Place> {
        let abreast = self.in_its_street()?;
        let (spec, me, side) = (self.context.spec(), self.context.actor(), self.settings.side.sign());
        let run =
            (RUN_SECONDS * me.speed).max(RUN_RADII * spec.turning_radius()).max(me.braking_distance() / BRAKING_SHARE);
        let spacing = 0.5 * spec.length;
        let count = ((run + spec.axle_to_nose() + PULLING_OUT_RADII * spec.turning_radius()) / spacing) as usize;
        if count > MOST_STEPS {
            return None;
        }
        let stations = Vec::from_iter((0..=count).map(|index| self.station(index as f32 * spacing)));
        let is_turning = me.body.centre.facing.dot(&stations[0].pose.facing) < STRAIGHT
            || stations.iter().any(|station| station.curvature.abs() * CORNER_RADII * spec.turning_radius() > 1.0);
        if is_turning {
            return None;
        }
        let reach = self.street_reach();
        let parked = self.parked_cars(count as f32 * spacing + reach);
        let rooms = breadths(&self.context.prober(), &stations, &parked, (spacing, reach));
        // From here on, offsets are from its line and towards its side.
        let rooms = Vec::from_iter(
            rooms.into_iter().map(|(left, right)| if side > 0.0 { (left, right) } else { (right, left) }),
        );
        let (beside, passes_at) = (self.station(spec.axle_to_centre()).pose, abreast.pose.at);
        let way = side * beside.local(passes_at).y;
        if way > rooms[0].0 || -way > rooms[0].1 {
            // A wall or a drop lies between the two.
            return None;
        }
        let (their_width, half_width) = (2.0 * self.car.body.half.y, 0.5 * spec.width);
        let is_beyond = way > self.mean_width();
        let wanted = if is_beyond || !self.settings.swerving || self.course.line.exact {
            0.0
        } else {
            (way + self.mean_width() + AMPLE_GAP * their_width).max(LEAST_WIDTHS * spec.width)
        };
        let kerb = rooms.iter().fold(reach, |least, room| room.0.min(least)) - half_width - KERB_CLEARANCES * me.margin;
        let offset = self.within_edges(&stations, wanted.min(kerb).max(0.0));

        let at_rest = &rooms[((run - spec.length) / spacing) as usize..];
        let far_side = at_rest.iter().fold(reach, |least, room| room.1.min(least));
        let flank = offset - half_width - LEAST_GAP * their_width;
        let can_pass = flank + far_side - self.oncoming_lane(far_side) > (1.0 + LEAST_GAP) * their_width
            && way + 0.5 * their_width - flank < self.siren.leeway;
        let is_good = (can_pass || is_beyond) && !self.would_stand_across(run);
        is_good.then_some(Place { shift: side * offset, stop: run })
    }

    /// As much of `offset` as its road's edges allow.
    fn within_edges(&self, stations: &[Station], offset: f32) -> f32 {
        let (side, width) = (self.settings.side.sign(), self.context.spec().width);
        stations.iter().fold(offset, |offset, &station| {
            let place = crate::path::Place { station, ..self.course.place };
            side * Aim::offset_within_edges(&self.course.line, &place, side * offset, 0.0, width)
        })
    }

    fn is_level_with(&self, other: &Actor) -> bool {
        let me = self.context.actor();
        other.driver != me.driver && (other.low - me.low).abs() < self.context.spec().height
    }

    /// The cars that are parked within `range` metres.
    fn parked_cars(&self, range: f32) -> Vec<Rect> {
        let (me, mut cars) = (self.context.actor(), Vec::new());
        self.context.world.traffic.near(me, me.body.centre.at, range, |other| {
            if other.is_fixture() && other.siren.is_none() && self.is_level_with(other) {
                cars.push(other.body);
            }
        });
        cars
    }

    /// The metres that oncoming cars need of the `far_side` of its line. If the siren had to share those with them,
    /// to stop would only shut the street.
    fn oncoming_lane(&self, far_side: f32) -> f32 {
        let (me, Course { line, place }, mut widest) = (self.context.actor(), self.course, 0.0_f32);
        self.context.world.traffic.near(me, me.body.centre.at, ONCOMING_EARSHOTS * self.siren.earshot, |other| {
            if other.driver.is_none() || other.is_fixture() || other.siren.is_some() || !self.is_level_with(other) {
                return;
            }
            let at = other.body.centre.at;
            let there = line.project(at, place.along + place.station.pose.local(at).x);
            if there.offset.abs() < far_side && other.body.centre.facing.dot(&there.station.pose.facing) < -ALIGNED {
                widest = widest.max(2.0 * other.body.half.y + KERB_CLEARANCES * other.margin);
            }
        });
        widest
    }
}
