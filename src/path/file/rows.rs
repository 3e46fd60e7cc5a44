//! Cuts a table's text into rows of cells.

use std::io::{Cursor, SeekFrom};

use super::Fault;
use super::number::is_number;

const COMMENT_MARKS: [&str; 4] = ["#", "%", "//", "/*"];

pub(super) struct Row<'a> {
    pub line: usize,
    /// As it was written.
    pub text: &'a str,
    /// Bare, and less any comment at the end.
    pub cells: &'a [&'a str],
}

/// What follows the comment mark that a line starts with. A spreadsheet's `#N/A` or `#REF!` is a spoilt cell.
pub(super) fn after_comment_mark(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let spoilt = ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"];
    let rest = COMMENT_MARKS.iter().find_map(|mark| line.strip_prefix(mark));
    rest.filter(|_| !spoilt.iter().any(|error| line.starts_with(error)))
}

pub(super) fn is_comment(line: &str) -> bool {
    after_comment_mark(line).is_some()
}

/// The cells of `text`, if it is one row.
pub(super) fn split(text: &str, separator: u8) -> Vec<String> {
    let mut rows = Vec::new();
    let outcome = for_each_row(text, separator, |row| {
        rows.push(row.cells.iter().map(|&cell| cell.to_owned()).collect());
        Ok(())
    });
    rows.pop().filter(|_| outcome.is_ok() && rows.is_empty()).unwrap_or_default()
}

pub(super) fn for_each_row(
    text: &str,
    separator: u8,
    mut visit: impl FnMut(Row) -> Result<(), String>,
) -> Result<(), Fault> {
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(Cursor::new(text));
    let (mut record, mut start, mut lines_above) = (csv::StringRecord::new(), 0, 0);
    while reader.read_record(&mut record).map_err(Fault::new)? {
        let end = reader.position().byte() as usize;
        let whole = text.get(start..end).unwrap_or_default();
        let raw = whole.trim_start_matches('\n');
        let line = lines_above + 1 + whole.len() - raw.len();
        if let Some((comment, _)) = raw.trim_end().split_once('\n').filter(|_| is_comment(raw)) {
            // A quotation mark in a comment opens no cell.
            (start, lines_above) = (end - raw.len() + comment.len() + 1, line);
            let mut next = csv::Position::new();
            next.set_byte(start as u64);
            reader.seek_raw(SeekFrom::Start(start as u64), next).map_err(Fault::new)?;
            record = comment.split(char::from(separator)).collect();
        } else if raw.trim().contains('\n') && raw.matches('"').count() % 2 == 1 {
            return Err(Fault::at(line, "has a quotation mark that is never closed"));
        } else {
            (start, lines_above) = (end, lines_above + whole.matches('\n').count());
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
        visit(Row { line, text: raw, cells: &cells }).map_err(|cause| Fault::at(line, cause))?;
    }
    Ok(())
}
