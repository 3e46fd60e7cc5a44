//! Serde for [`FollowPath`]: its orders, and how far it has got.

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
        let place = self.cursor.as_ref().map(|&Cursor { section, along, mark, .. }| Bookmark { section, along, mark });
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
    /// The cursor at the bookmark, if there is one and the car is still there.
    pub(super) fn resume(&mut self, context: &Context) -> Option<Cursor> {
        let (Bookmark { section, along, mark }, spec) = (self.bookmark.take()?, context.spec());
        let leaves_at = self.leaves_at.take();
        let route = Route::shared(&self.path, spec, context.up(), context.model().gravity());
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
        let lap_length = route.sections.iter().map(|section| section.line.length()).sum();
        let mut cursor = Cursor { route, section, along, mark, waiting_mark: None, to_mark, lap_length };
        cursor.find_wait(&self.path);
        self.leaves_at = leaves_at;
        Some(cursor)
    }
}
