//! The racing lines that a scenario needs.

use std::collections::HashMap;

use wheelman::Race;
use wheelman::racing::RacingLine;

use crate::drive::{Drive, Entry};
use crate::error::{Checked, Place, within};
use crate::scenario::{Entrant, Scenario};

const MAX_TRACKS: usize = 64;

/// Works out one line for each track, for the widest car on it, and returns the racers' orders by their indices.
pub(crate) fn prepare(scenario: &Scenario) -> Checked<HashMap<usize, Race>> {
    let (mut field, mut races): (Vec<(&Entrant, &Entry, usize)>, _) = (Vec::new(), HashMap::new());
    for (index, entrant) in scenario.cars.iter().enumerate() {
        if let Some(Drive::Race(entry)) = &entrant.drive {
            field.push((entrant, entry, index));
        }
    }
    field.sort_by(|a, b| b.0.spec.width().total_cmp(&a.0.spec.width()));
    let mut lines: Vec<(&Entry, RacingLine)> = Vec::new();
    for (entrant, entry, index) in field {
        let place = format!("{}: drive: race", entrant.name);
        let known = lines.iter().position(|(first, _)| first.settings == entry.settings && first.track == entry.track);
        if known.is_none() {
            within("the number of tracks with `race`", lines.len() + 1, 0..=MAX_TRACKS)?;
            lines.push((entry, RacingLine::with_settings(&entry.track, &entrant.spec, entry.settings).at(&place)?));
        }
        let line = &lines[known.unwrap_or(lines.len() - 1)].1;
        races.insert(index, Race::new(line).with_laps(entry.laps).with_racer(entry.racer));
    }
    Ok(races)
}
