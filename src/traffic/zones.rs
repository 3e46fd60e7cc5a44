//! Ground where a car must not stop: another's way, the mouth of a side street, a door.

use super::Obstruction;

/// In metres along a car's way.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Zone {
    /// Where to wait for it, where it begins, and where the car is clear of it.
    pub line: f32,
    pub from: f32,
    pub to: f32,
    /// Whose way it is.
    pub owner: Option<Obstruction>,
    /// Its owner has waited much less, and can wait a moment more.
    pub is_outranked: bool,
}

/// The last place to stand at or before `limit`, with the zone that it lies before if it is not `limit` itself. Zones
/// that begin within `stopping` metres are too near to stay out of.
pub(crate) fn last_berth(zones: &mut [Zone], limit: f32, stopping: f32) -> (f32, Option<Zone>) {
    zones.sort_by(|a, b| b.line.total_cmp(&a.line));
    zones.iter().filter(|zone| zone.from > stopping).fold((limit, None), |(berth, before), zone| {
        if zone.line < berth && berth < zone.to { (zone.line, Some(*zone)) } else { (berth, before) }
    })
}
