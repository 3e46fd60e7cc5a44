//! GPX: a recorded track, or failing that a planned route, or failing that loose waypoints.

use std::path::Path as FileName;

use super::globe::Chart;
use super::push;
use crate::error::Result;
use crate::path::{Path, Waypoint};
use crate::xml::Document;

/// The element of a point, and of the line that it is on, by choice.
const KINDS: [(&str, &str); 3] = [("trkpt", "trk"), ("rtept", "rte"), ("wpt", "gpx")];

struct Fix {
    place: [f64; 2],
    elevation: Option<f64>,
    /// Where it is in the text, and which track or route it is on.
    offset: usize,
    line: usize,
}

pub(super) fn read(file: &FileName, text: &str, mut chart: Chart) -> Result<Path> {
    let document = Document { file, text };
    let root = document.root()?;
    if root != "gpx" {
        return Err(document.fault(format!("is XML, but its root is <{root:.40}>: export the path as GPX or CSV")));
    }
    let (mut fixes, mut lines) = (KINDS.map(|_| Vec::new()), [0; KINDS.len()]);
    let mut open = None;
    document.walk(|element| {
        open = open.filter(|&(_, depth)| element.depth > depth);
        let is = |name: &str| element.name() == name.as_bytes();
        if let Some(kind) = KINDS.iter().position(|kind| is(kind.0)) {
            let place = [element.number("lat", None)?, element.number("lon", None)?];
            fixes[kind].push(Fix { place, elevation: None, offset: element.span.start, line: lines[kind] });
            open = Some((kind, element.depth));
        } else if let Some(kind) = KINDS.iter().position(|kind| is(kind.1)) {
            lines[kind] += 1;
        } else if let Some(fix) = open.filter(|_| is("ele")).and_then(|(kind, _)| fixes[kind].last_mut()) {
            let given = Some(element.content()).filter(|text| !text.is_empty());
            fix.elevation = given.map(|text| element.parse("elevation", text)).transpose()?;
        }
        Ok(())
    })?;
    let fixes = fixes.iter().find(|fixes| !fixes.is_empty()).ok_or_else(|| document.fault("has no points"))?;
    let mut waypoints = Vec::new();
    for fix in fixes {
        if fix.line != fixes[0].line {
            return Err(document.fault_at(fix.offset, "a second track or route begins here: export one"));
        }
        let pushed = chart.point(fix.place, fix.elevation).and_then(|at| push(&mut waypoints, Waypoint::new(at)));
        pushed.map_err(|cause| document.fault_at(fix.offset, cause))?;
    }
    Path::from_waypoints(waypoints).map_err(|cause| document.fault(cause))
}
