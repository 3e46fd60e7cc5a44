//! Tables of points: finds the header and the separator, then reads the rows.

use super::columns::Columns;
use super::number::{Numbers, is_number};
use super::{Fault, push, quoted};
use crate::geometry::Up;
use crate::path::Path;

/// In order of trust: a comma may be a decimal mark, and a space only padding.
const SEPARATORS: [u8; 5] = *b"\t;|, ";
/// The table must start within this many lines.
const MAX_PREAMBLE_LINES: usize = 1000;
const MAX_LINE_BYTES: usize = 1 << 16;
const COMMENT_MARKS: [char; 3] = ['#', '%', '/'];
const HEADER_ADVICE: &str = "name the columns in a header, such as `x,y` or `x,y,z`";

/// Where the rows start, and how to read them.
struct Layout {
    columns: Columns,
    separator: u8,
    /// The lines above the rows.
    skipped: usize,
}

pub(super) fn read(text: &str, up: Up) -> Result<Path, Fault> {
    if let Some(index) = text.lines().position(|line| line.len() > MAX_LINE_BYTES) {
        return Err(Fault::at(index + 1, format!("is longer than {MAX_LINE_BYTES} bytes")));
    }
    let Layout { mut columns, separator, skipped } = layout(text)?;
    columns.check(up).map_err(|cause| Fault::at(skipped, cause))?;
    let body = text.splitn(skipped + 1, '\n').nth(skipped).unwrap_or_default();
    let (mut waypoints, mut numbers) = (Vec::new(), Numbers::default());
    let rows = for_each_row(body, separator, |cells| {
        let is_blank = cells.iter().all(|cell| cell.is_empty());
        if is_blank || is_comment(cells[0]) || columns.are_repeated_in(cells) {
            return Ok(());
        }
        if waypoints.is_empty() && columns.take_units(cells) {
            return Ok(());
        }
        push(&mut waypoints, columns.waypoint(cells, &mut numbers, up)?)
    });
    rows.map_err(|fault| Fault { line: fault.line.map(|line| line + skipped), ..fault })?;
    Path::from_waypoints(waypoints).map_err(Fault::new)
}

fn layout(text: &str) -> Result<Layout, Fault> {
    let lines: Vec<&str> = text.lines().take(MAX_PREAMBLE_LINES).collect();
    let mut header: Option<(usize, (Columns, u8))> = None;
    let mut first_row = None;
    for (index, line) in lines.iter().enumerate() {
        let likely = header.as_ref().map(|(_, (_, separator))| *separator);
        // The last line that names the columns wins, as a title above it may mention x and y too.
        if let Some(found) = as_header(line) {
            (header, first_row) = (Some((index, found)), None);
        } else if let Some(separator) = separator_of_row(line, likely) {
            // A lone line of numbers may be a date or a count, unless it fits a header.
            let is_sure = first_row.is_some() || likely == Some(separator);
            first_row.get_or_insert((index, separator));
            if is_sure {
                break;
            }
        }
    }
    match (header, first_row) {
        (Some((index, (columns, separator))), row) => {
            Ok(Layout { columns, separator: row.map_or(separator, |row| row.1), skipped: index + 1 })
        }
        (None, Some((index, separator))) => headless(&lines[..=index], separator),
        (None, None) => Err(Fault::new("has no points: it needs a row of `x,y` or `x,y,z` for each")),
    }
}

/// The layout of a table whose first row is the last of `lines`.
fn headless(lines: &[&str], separator: u8) -> Result<Layout, Fault> {
    let skipped = lines.len() - 1;
    let filled = |line: &str| split(line, separator).into_iter().filter(|cell| !cell.is_empty()).collect::<Vec<_>>();
    let count = filled(lines[skipped]).len();
    // A title is passed over, but not a spoilt first row, nor names such as `lat,lon` that we can't read as metres.
    let above = lines[..skipped].iter().rposition(|line| !filled(line).is_empty() && !is_comment(line));
    if let Some(index) = above {
        let cells = filled(lines[index]);
        if cells.len() == count && separator != b' ' && cells.iter().all(|cell| !cell.contains(' ')) {
            let cause = format!("{} is neither a point nor a header with x and y", quoted(lines[index]));
            return Err(Fault::at(index + 1, cause));
        }
    }
    if count != 2 {
        return Err(Fault::at(skipped + 1, format!("has {count} columns and no names for them: {HEADER_ADVICE}")));
    }
    Ok(Layout { columns: Columns::top_down(), separator, skipped })
}

fn as_header(line: &str) -> Option<(Columns, u8)> {
    // A first column may be called "#", and is then no comment mark.
    let numbered = line.strip_prefix('#').is_some_and(|rest| rest.starts_with([',', ';', '\t']));
    let line = if numbered { line } else { line.trim_start_matches(' ').trim_start_matches(COMMENT_MARKS) };
    SEPARATORS.into_iter().find_map(|separator| Some((Columns::of_header(&split(line, separator))?, separator)))
}

/// The separator that finds two numbers in the line. A header in a comment need not use the same one.
fn separator_of_row(line: &str, likely: Option<u8>) -> Option<u8> {
    let fits = |&separator: &u8| split(line, separator).iter().filter(|cell| is_number(cell)).count() >= 2;
    likely.into_iter().chain(SEPARATORS).find(fits).filter(|_| !is_comment(line))
}

/// A spreadsheet's `#N/A` or `#REF!` is a spoilt cell, not a comment.
fn is_comment(start: &str) -> bool {
    let start = start.trim_start();
    let spoilt = ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"];
    start.starts_with(COMMENT_MARKS) && !spoilt.iter().any(|error| start.starts_with(error))
}

fn split(line: &str, separator: u8) -> Vec<String> {
    let mut found = Vec::new();
    let outcome = for_each_row(line, separator, |cells| {
        found.extend(cells.iter().map(|&cell| cell.to_owned()));
        Ok(())
    });
    outcome.map_or_else(|_| Vec::new(), |()| found)
}

/// Calls `visit` with the bare cells of each row, less any comment at its end.
fn for_each_row(text: &str, separator: u8, mut visit: impl FnMut(&[&str]) -> Result<(), String>) -> Result<(), Fault> {
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    let (mut record, mut start, mut lines_above) = (csv::StringRecord::new(), 0, 0);
    while reader.read_record(&mut record).map_err(Fault::new)? {
        let end = reader.position().byte() as usize;
        let raw = text.get(start..end).unwrap_or_default();
        let line = lines_above + 1 + raw.bytes().take_while(|&byte| byte == b'\n').count();
        (start, lines_above) = (end, reader.position().line() as usize - 1);
        if raw.trim().contains('\n') && raw.matches('"').count() % 2 == 1 {
            return Err(Fault::at(line, "has a quotation mark that is never closed"));
        }
        let mut cells = Vec::with_capacity(record.len());
        for cell in record.iter().filter(|cell| separator != b' ' || !cell.is_empty()) {
            if separator == b' ' && cell == "#" && !cells.is_empty() {
                break;
            }
            let remark = cell.split_once(" #").filter(|(value, _)| is_number(value.trim()));
            cells.push(remark.map_or(cell, |(value, _)| value).trim().trim_matches(['"', '\u{feff}']).trim());
            if remark.is_some() {
                break;
            }
        }
        visit(&cells).map_err(|cause| Fault::at(line, cause))?;
    }
    Ok(())
}
