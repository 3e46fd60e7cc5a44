//! A racing line that somebody drew or recorded, laid on its track.

use super::track::{Draft, Knot, Track};
use super::{Fork, LineSettings, RacingLine};
use crate::error::{Error, Result};
use crate::path::profile::NO_LIMIT;
use crate::path::{Line, Path, PathShape, Route, Station, Waypoint};
use crate::vehicle::VehicleSpec;

/// A recorded lap may run on past its start, or stop short of it, by this share.
const LAP_SLACK: f32 = 0.1;

/// A drawn line is left and rejoined between these many widths of the track from a branch's ends.
const BLEND_WIDTHS: (f32, f32) = (1.0, 4.0);

/// The drawn line `main`, with the way through a fork's branch in place of the part that this goes round.
pub(super) fn through(fork: &Fork, main: &RacingLine) -> Result<Path> {
    let (stations, spacing, is_loop) = fork.line.line().once_round();
    let waypoint = |(index, station): (usize, &Station)| {
        let entered = fork.own.entered_by(&fork.line, index as f32 * spacing);
        let (own, outside) =
            (main.up().point(station.pose.at, station.height), (-entered).max(entered - fork.own.span));
        if outside < 0.0 {
            return Waypoint::new(own);
        }
        let drawn = main.locate(own).station;
        let share = ((outside / (drawn.left + drawn.right) - BLEND_WIDTHS.0) / (BLEND_WIDTHS.1 - BLEND_WIDTHS.0))
            .clamp(0.0, 1.0);
        let point =
            Waypoint::new(own.lerp(&main.up().point(drawn.pose.at, drawn.height), share * share * (3.0 - 2.0 * share)));
        if drawn.limit < NO_LIMIT { point.with_speed_limit(drawn.limit) } else { point }
    };
    let path = Path::from_waypoints(stations.iter().enumerate().map(waypoint))?;
    Ok(if is_loop { path.looped() } else { path })
}

pub(super) struct Traced {
    /// In order along the track from its start, each with its speed limit.
    points: Vec<(Knot, f32)>,
}

impl Traced {
    pub fn new(drawn: &Path, track: &Track, spec: &VehicleSpec, settings: LineSettings) -> Result<Self> {
        let refusal = |cause: String| Err(Error::invalid("drawn line", cause));
        let (centre, open) = (&track.centre, drawn.clone().with_shape(PathShape::Open));
        let is_closed = centre.is_loop() && drawn.shape() == PathShape::Loop;
        let route = Route::shared(if is_closed { drawn } else { &open }, spec, settings.up(), settings.gravity());
        let [section] = &route.sections[..] else { return refusal("doubles back on itself".into()) };
        let (line, first): (&Line, _) = (&section.line, section.line.at(0.0));
        let mut along = centre.nearest(first.pose.at.push(first.height), first.pose.facing, spec.width).0;
        let (mut points, mut covered) = (Vec::new(), 0.0);
        for station in line.once_round().0 {
            let place = centre.project(station.pose.at, along);
            if !(-place.station.right..=place.station.left).contains(&place.offset) {
                let at = settings.up().point(station.pose.at, station.height);
                return refusal(format!("leaves the track at [{:.1}, {:.1}, {:.1}]", at.x, at.y, at.z));
            }
            covered += centre.between(std::mem::replace(&mut along, place.along), place.along);
            if covered.abs() > centre.length() - spec.length && centre.is_loop() {
                break;
            }
            points.push((station.pose.at.cast().push(f64::from(along)), station.limit));
        }
        if covered < (1.0 - LAP_SLACK) * centre.length() {
            return refusal(format!("goes {covered:.0} m along a track of {:.0} m", centre.length()));
        }
        let start = (0..points.len()).min_by(|&a, &b| points[a].0.z.total_cmp(&points[b].0.z));
        points.rotate_left(start.filter(|_| centre.is_loop()).unwrap_or(0));
        Ok(Self { points })
    }

    pub fn draft(&self, track: &Track, spacing: f64) -> Draft {
        track.draw(&self.points.iter().map(|(knot, _)| *knot).collect::<Vec<_>>(), spacing).0
    }

    pub fn post_limits(&self, draft: &mut Draft) {
        for (station, knot) in draft.stations.iter_mut().zip(&draft.knots) {
            let index = self.points.partition_point(|(point, _)| point.z <= knot.z).max(1) - 1;
            station.limit = station.limit.min(self.points[index].1);
        }
    }
}
