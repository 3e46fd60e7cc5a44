//! A leader's trail as a line. A follower that only aims at it cannot see a bend coming at the speed of catching up.

use std::sync::Arc;

use crate::context::{Context, Custody};
use crate::control::Intent;
use crate::geometry::shifts;
use crate::path::{Line, Path, Route};
use crate::pursuit::Trail;

/// The line is drawn again when the car is within this many stopping distances of its end, but no sooner than after
/// this many seconds.
const RENEWAL: (f32, f64) = (1.5, 1.0);

#[derive(Clone, Debug)]
pub(super) struct CatchUp {
    line: Arc<Line>,
    along: f32,
    drawn_at: f64,
}

shifts!(CatchUp: line);

impl CatchUp {
    /// For a car that is `back` metres behind the leader, and keeps `offset` metres to the left of its trail.
    fn new(trail: &Trail, (back, offset): (f32, f32), context: &Context) -> Option<Self> {
        let (spec, up) = (context.spec(), context.up());
        let points = trail.onwards(back + spec.length).map(|(pose, height)| up.point(pose.offset(0.0, offset), height));
        let route = Route::shared(&Path::new(points).ok()?, spec, up, context.model().gravity());
        Some(Self { line: route.sections.first()?.line.clone(), along: 0.0, drawn_at: context.time() })
    }

    /// The intent to drive along the trail, drawing that into `kept` as needed; `None` where it doubles back.
    pub fn follow(kept: &mut Option<Self>, trail: &Trail, place: (f32, f32), context: &Context) -> Option<Intent> {
        let (length, stopping) = (context.spec().length, context.actor().stopping_distance());
        kept.take_if(|kept| {
            let is_used_up = kept.line.length() - kept.along < RENEWAL.0 * stopping + 2.0 * length;
            is_used_up && context.time() > kept.drawn_at + RENEWAL.1 || context.mind.custody == Custody::Moved
        });
        *kept = kept.take().or_else(|| Self::new(trail, place, context));
        let Self { line, along, .. } = kept.as_mut()?;
        let place = line.project(context.motion.pose.at, *along);
        *along = place.along;
        (line.length() - place.along > length).then(|| context.follow(line, place, f32::INFINITY))
    }
}
