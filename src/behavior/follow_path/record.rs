//! Serde for [`FollowPath`]: its orders, and how far it has got.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Cursor, FollowPath};
use crate::behavior::MOST_LAPS;
use crate::behavior::registry::{read_path, write_path};
use crate::context::Context;
use crate::geometry::length;
use crate::path::{Path, Route};

/// A car that is restored within this many of its lengths of its bookmark goes on from there.
const RESUMING_LENGTHS: f32 = 2.0;

/// A place on the path. The car's position alone would not do where the path crosses or retraces itself.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Bookmark {
    /// Of a long path; without it, the rest is measured on the whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stage: Option<u32>,
    section: usize,
    along: f32,
    mark: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(serialize_with = "write_path", deserialize_with = "read_path")]
    path: Path,
    laps: Option<u32>,
    #[serde(default)]
    progress: Tally,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Tally {
    place: Option<Bookmark>,
    travelled: f64,
    laps_done: u32,
    lap_began: f64,
    leaves_at: Option<f64>,
    arrived: bool,
}

impl Serialize for FollowPath {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self { laps, travelled, laps_done, lap_began, arrived, .. } = *self;
        let place = self.cursor.as_ref().map(|&Cursor { ref route, section, along, mark, .. }| Bookmark {
            stage: route.stage.as_ref().map(|stage| stage.index),
            section,
            along,
            mark,
        });
        let (place, leaves_at) = (place.or(self.bookmark), self.leaves_at.filter(|_| self.last_metres.is_none()));
        let progress = Tally { place, travelled, laps_done, lap_began, leaves_at, arrived };
        Written { path: self.path.clone(), laps, progress }.serialize(to)
    }
}

impl<'de> Deserialize<'de> for FollowPath {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let Written { path, laps, progress } = Written::deserialize(from)?;
        let Tally { place: bookmark, travelled, laps_done, lap_began, leaves_at, arrived } = progress;
        if laps_done > MOST_LAPS || !((travelled + lap_began + leaves_at.unwrap_or(0.0)) as f32).is_finite() {
            return Err(serde::de::Error::custom("progress: is more than any car could have made"));
        }
        Ok(Self { laps, bookmark, travelled, laps_done, lap_began, leaves_at, arrived, ..Self::new(path) })
    }
}

impl FollowPath {
    /// The cursor at the bookmark if there is one and the car is still there, or else where it joins. `None` while it
    /// waits for its route.
    pub(super) fn resume(&mut self, context: &mut Context) -> Option<Cursor> {
        if let Some(bookmark) = self.bookmark {
            let order = self.order(context);
            let route = context.fetch(if let Some(stage) = bookmark.stage { order.stage(stage) } else { order })?;
            self.bookmark = None;
            if let Some(cursor) = self.at(bookmark, route, context) {
                return Some(cursor);
            }
            self.leaves_at = None;
        }
        self.join(None, context)
    }

    fn at(
        &self,
        Bookmark { section, along, mark, .. }: Bookmark,
        route: Arc<Route>,
        context: &Context,
    ) -> Option<Cursor> {
        let spec = context.spec();
        let (line, marks) = route.sections.get(section).map(|section| (&section.line, &section.marks))?;
        let reach = RESUMING_LENGTHS * spec.length;
        let fits = (-reach..=line.length() + reach).contains(&along)
            && mark < marks.len() + usize::from(!line.is_loop())
            && length(line.at(along).pose.at - context.motion.centre.xy()) <= reach;
        if !fits {
            return None;
        }
        let ahead = marks.get(mark).map_or(f32::INFINITY, |mark| mark.0 - along);
        let to_mark = if line.is_loop() && ahead < -0.5 * spec.length { ahead + line.length() } else { ahead };
        let mut cursor = Cursor::new(route, (section, along), self.tour(context));
        cursor.head_for(mark, to_mark, &self.path);
        Some(cursor)
    }
}
