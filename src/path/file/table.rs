//! Tables of points: finds the header and the separator, then reads the rows.

use super::columns::Columns;
use super::globe::Chart;
use super::number::{Numbers, is_number};
use super::rows::{Row, after_comment_mark, for_each_row, is_comment, split};
use super::sense::{are_degrees, ends_in_sums};
use super::{Fault, push, quoted};
use crate::geometry::Point;
use crate::path::{Path, Waypoint};

/// In order of trust: a comma may be a decimal mark, and a space only padding.
const SEPARATORS: [u8; 5] = *b"\t;|, ";
/// The table must start within this many lines.
const MAX_PREAMBLE_LINES: usize = 1000;
const MAX_LINE_BYTES: usize = 1 << 16;
/// A header with line breaks in its cells takes at most this many lines.
const MAX_HEADER_LINES: usize = 64;
const HEADER_ADVICE: &str = "name the columns in a header, such as `x,y` or `x,y,z`";

/// Where the rows start, and how to read them.
struct Layout {
    columns: Columns,
    separator: u8,
    /// The lines above the rows.
    skipped: usize,
}

pub(super) fn read(text: &str, chart: Chart) -> Result<Path, Fault> {
    if let Some(index) = text.lines().position(|line| line.len() > MAX_LINE_BYTES) {
        return Err(Fault::at(index + 1, format!("is longer than {MAX_LINE_BYTES} bytes")));
    }
    let Layout { columns, separator, skipped } = layout(text)?;
    columns.check(chart.up).map_err(|cause| Fault::at(skipped, cause))?;
    let body = text.splitn(skipped + 1, '\n').nth(skipped).unwrap_or_default();
    let mut table = Table {
        columns,
        chart,
        numbers: Numbers::default(),
        points: Vec::new(),
        last_line: 0,
        marked: Vec::new(),
        doubtful: None,
        totals: None,
    };
    let read = for_each_row(body, separator, |row| table.take(row)).and_then(|()| table.finish(separator));
    let points = read.map_err(|fault| Fault { line: fault.line.map(|line| line + skipped), ..fault })?;
    Path::from_waypoints(points).map_err(Fault::new)
}

/// The rows that have been read so far.
struct Table {
    columns: Columns,
    chart: Chart,
    numbers: Numbers,
    points: Vec<Waypoint>,
    last_line: usize,
    /// Rows that begin like comments but are whole points, as with names like `#1`.
    marked: Vec<Waypoint>,
    /// The lines of the first of those with no space after its mark, and of the first row of totals.
    doubtful: Option<usize>,
    totals: Option<usize>,
}

impl Table {
    fn take(&mut self, Row { line, text, cells }: Row) -> Result<(), String> {
        let Self { columns, chart, .. } = self;
        if cells.iter().all(|cell| cell.is_empty()) || columns.are_repeated_in(cells) {
            return Ok(());
        }
        if is_comment(cells[0]) {
            // A spreadsheet quotes a comment that holds a separator, and people quote names.
            let mut trial = *chart;
            let Ok(point) = columns.waypoint(cells, &mut self.numbers.clone(), &mut trial) else { return Ok(()) };
            if let Some(rest) = after_comment_mark(text) {
                self.doubtful = self.doubtful.or((!rest.starts_with(' ') && !text.starts_with('/')).then_some(line));
                *chart = trial;
                return push(&mut self.marked, point);
            }
        }
        if self.points.is_empty() && columns.take_units(cells) {
            return Ok(());
        }
        if columns.are_totals(cells) {
            self.totals.get_or_insert(line);
            return Ok(());
        }
        if self.totals.is_some() {
            return Err("is a point below a row of totals: delete that row, or give it another name".into());
        }
        (self.last_line, self.numbers.line) = (line, line);
        push(&mut self.points, columns.waypoint(cells, &mut self.numbers, chart)?)
    }

    fn finish(self, separator: u8) -> Result<Vec<Waypoint>, Fault> {
        if let Some(line) = self.doubtful.filter(|_| !self.points.is_empty()) {
            let advice = "put a space after the mark of a comment, or quotation marks round a name";
            return Err(Fault::at(line, format!("may be a comment or a point: {advice}")));
        }
        self.numbers.check(separator)?;
        let points = if self.points.is_empty() { self.marked } else { self.points };
        if ends_in_sums(&points) {
            return Err(Fault::at(self.last_line, "holds the totals of the rows above it, and is no point: delete it"));
        }
        let as_written = |at: Point| self.columns.as_written(at, self.chart.up);
        if !self.columns.state_units() && are_degrees(&points, as_written) {
            return Err(Fault::new(
                "looks like degrees of longitude and latitude: name its columns `latitude` and `longitude`, or if it is in metres, `x_m,y_m`",
            ));
        }
        Ok(points)
    }
}

fn layout(text: &str) -> Result<Layout, Fault> {
    let lines: Vec<&str> = text.lines().take(MAX_PREAMBLE_LINES).collect();
    let mut header: Option<(usize, (Columns, u8))> = None;
    let mut first_row = None;
    for (index, line) in lines.iter().enumerate() {
        if header.as_ref().is_some_and(|(last, _)| index <= *last) {
            continue;
        }
        let likely = header.as_ref().map(|(_, (_, separator))| *separator);
        // The last line that names the columns wins, as a title above it may mention x and y too.
        if let Some((more, found)) = as_tall_header(&lines[index..]).or_else(|| Some((0, as_header(line)?))) {
            (header, first_row) = (Some((index + more, found)), None);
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
    // A title is passed over, but not a spoilt first row, nor names such as `u,v` that we can't read as metres.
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

/// A header that has quoted line breaks in its cells, and how many of `lines` it takes after the first.
fn as_tall_header(lines: &[&str]) -> Option<(usize, (Columns, u8))> {
    let mut quotes = 0;
    let more = lines.iter().take(MAX_HEADER_LINES).position(|line| {
        quotes += line.matches('"').count();
        quotes % 2 == 0
    });
    more.filter(|&more| more > 0).and_then(|more| Some((more, as_header(&lines[..=more].join("\n"))?)))
}

fn as_header(line: &str) -> Option<(Columns, u8)> {
    // A first column may be called "#", and is then no comment mark.
    let numbered = line.strip_prefix('#').is_some_and(|rest| rest.starts_with([',', ';', '\t']));
    let line = if numbered { line } else { line.trim_start_matches(' ').trim_start_matches(['#', '%', '/']) };
    SEPARATORS.into_iter().find_map(|separator| Some((Columns::of_header(&split(line, separator))?, separator)))
}

/// The separator that finds two numbers in the line. A header in a comment need not use the same one.
fn separator_of_row(line: &str, likely: Option<u8>) -> Option<u8> {
    let fits = |&separator: &u8| split(line, separator).iter().filter(|cell| is_number(cell)).count() >= 2;
    likely.into_iter().chain(SEPARATORS).find(fits).filter(|_| !is_comment(line))
}
