//! Places round a leader, which close to single file where they do not fit side by side.

use super::post::Bearings;
use super::{Closing, Post, Pursuit};
use crate::context::{Context, Proposal, Sighting};
use crate::geometry::{Vec2, length, shifts};

/// Cars in file are this many widths and seconds apart, bumper to bumper.
const FILE_GAP: (f32, f32) = (1.2, 0.65);
/// It looks for its place in the file this often, in seconds.
const REVIEW_INTERVAL: f32 = 0.25;

#[derive(Clone, Debug, Default)]
pub(crate) struct Formation {
    pursuit: Pursuit,
    /// Its own place does not fit.
    is_squeezed: bool,
    /// The metres ahead of the leader that it keeps while the formation is in file.
    in_file: Option<f32>,
    until_review: f32,
}

shifts!(Formation: pursuit);

impl Formation {
    /// Keeps `place`, which is in the terms of [`Post::at`].
    pub fn keep(&mut self, leader: &Sighting, mut place: Vec2, speed: f32, context: &mut Context) -> Proposal {
        let (width, subject) = (context.spec().width, leader.quarry());
        if place.y.abs() < Post::abreast(0.5 * width, leader, context).y {
            let least = -Post::astern(width, leader, context).x;
            place.x = if place.x > 0.0 { place.x.max(least) } else { place.x.min(-least) };
        }
        self.pursuit.watch(leader, context);
        if context.is_due(&mut self.until_review, REVIEW_INTERVAL) {
            let fellows =
                || context.fellows(subject).filter_map(|(car, call)| Some((call.place?, car.driver, call.is_squeezed)));
            let mut all: Vec<_> =
                fellows().map(|(place, id, _)| (place, id)).chain([(place, Some(context.id()))]).collect();
            all.sort_by(|a, b| {
                a.0.x.abs().total_cmp(&b.0.x.abs()).then(a.0.y.abs().total_cmp(&b.0.y.abs())).then(a.1.cmp(&b.1))
            });
            let gap = FILE_GAP.0 * width + FILE_GAP.1 * length(leader.plan_velocity);
            let spacing = -Post::astern(gap, leader, context).x;
            let places: Vec<Vec2> = all.iter().map(|(place, _)| *place).collect();
            self.is_squeezed =
                self.pursuit.bearings().is_some_and(|bearings| is_squeezed(&bearings, place, &places, spacing));
            let own = all.iter().position(|(_, id)| *id == Some(context.id()));
            let is_filing = self.is_squeezed || fellows().any(|(.., is_squeezed)| is_squeezed);
            self.in_file = own.filter(|_| is_filing).map(|own| file(&places, spacing, leader.length())[own]);
        }
        let call = context.call(subject);
        (call.place, call.is_squeezed) = (Some(place), self.is_squeezed);
        let at = Vec2::new(self.in_file.unwrap_or(place.x), place.y);
        self.pursuit.drive(leader, Post { at, closing: Closing::Escort, speed }, context)
    }
}

/// Whether the room that there is would bring the car's own `place` up against the leader or another of the `places`.
fn is_squeezed(bearings: &Bearings, place: Vec2, places: &[Vec2], spacing: f32) -> bool {
    let (room, lane) = (bearings.room_on(place.y), bearings.passing_lane());
    let squeezed = |place: &Vec2| place.y.clamp(-bearings.room[1], bearings.room[0]);
    let others = places.iter().copied().filter(|&other| other != place).chain([Vec2::zeros()]);
    let mut level = others.filter(|other| (other.x - place.x).abs() < spacing);
    room < place.y.abs()
        && level.any(|other| (squeezed(&other) - squeezed(&place)).abs() < lane.min((other.y - place.y).abs()))
}

/// How far ahead of the leader each of the `places` is in single file. Those in line behind it stay as they are.
fn file(places: &[Vec2], spacing: f32, leader_length: f32) -> Vec<f32> {
    let is_fixed = |place: &Vec2| place.y == 0.0 && place.x < 0.0;
    let mut taken: Vec<f32> = places.iter().filter(|place| is_fixed(place)).map(|place| place.x).chain([0.0]).collect();
    let slot = |place: &Vec2| {
        let way = if place.x > leader_length { 1.0 } else { -1.0 };
        let mut ahead = place.x;
        // Each move is past one more of those taken.
        for _ in 0..if is_fixed(place) { 0 } else { taken.len() } {
            let in_the_way = taken.iter().find(|other| (*other - ahead).abs() < 0.99 * spacing);
            ahead = in_the_way.map_or(ahead, |other| other + way * spacing);
        }
        taken.push(ahead);
        ahead
    };
    places.iter().map(slot).collect()
}
