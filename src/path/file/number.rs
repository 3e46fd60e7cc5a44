//! Numbers as spreadsheets of any country write them.

use super::{Fault, quoted};

/// Marks between thousands that are never decimal marks.
const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// Reads the numbers of one file, which must agree on their decimal mark: beside 0.5, "1,234" could be two things.
#[derive(Clone, Default)]
pub(super) struct Numbers {
    /// The line that is being read.
    pub line: usize,
    decimal_mark: Option<char>,
    /// The first number that may have a mark between thousands, with its line; and whether another can have none.
    doubtful: Option<(usize, String)>,
    is_settled: bool,
    /// The largest that is written whole, which a writer of three decimals would not do.
    largest_whole: Option<f64>,
    /// The most noughts that end a doubtful one, which a writer of the fewest decimals would not do.
    noughts: usize,
}

impl Numbers {
    /// Refuses "1,000" where nothing in a table with this `separator` tells a thousand from one.
    pub fn check(&self, separator: u8) -> Result<(), Fault> {
        let has_hundreds = self.largest_whole >= Some(100.0);
        let fits_no_writer = has_hundreds && self.noughts > 0 || self.largest_whole.is_some() && self.noughts == 3;
        let is_in_doubt = match separator {
            b';' => has_hundreds || fits_no_writer,
            _ => self.decimal_mark == Some(',') || separator == b'\t' && fits_no_writer,
        };
        match self.doubtful.as_ref().filter(|_| is_in_doubt && !self.is_settled) {
            Some((line, cell)) => Err(Fault::at(
                *line,
                format!(
                    "{} may be thousands or decimals: save it without thousands separators, or with four decimals",
                    quoted(cell)
                ),
            )),
            None => Ok(()),
        }
    }

    pub fn read(&mut self, cell: &str) -> Result<f64, String> {
        let (value, mark) = parse(cell).ok_or_else(|| format!("{} is not a number", quoted(cell)))?;
        match mark.and_then(|mark| cell.rsplit_once(mark)) {
            Some((_, fraction)) if fraction.len() == 3 && (1.0..1000.0).contains(&value.abs()) => {
                self.doubtful.get_or_insert_with(|| (self.line, cell.into()));
                self.noughts = self.noughts.max(3 - fraction.trim_end_matches('0').len());
            }
            Some(_) => self.is_settled = true,
            None => self.largest_whole = Some(value.abs().max(self.largest_whole.unwrap_or(0.0))),
        }
        match (mark, self.decimal_mark) {
            (Some(mark), Some(usual)) if mark != usual => Err(format!(
                "{} is ambiguous, as earlier numbers have the decimal mark `{usual}`: use one decimal mark and no \
                 thousands separators",
                quoted(cell)
            )),
            _ => {
                self.decimal_mark = self.decimal_mark.or(mark);
                Ok(value)
            }
        }
    }
}

pub(super) fn is_number(cell: &str) -> bool {
    parse(cell).is_some()
}

/// The value, and its decimal mark if it has one.
fn parse(cell: &str) -> Option<(f64, Option<char>)> {
    let finite = |text: &str| text.parse().ok().filter(|value: &f64| value.is_finite());
    if let Some(value) = finite(cell) {
        return Some((value, cell.contains('.').then_some('.')));
    }
    // Spreadsheets put an apostrophe before a number kept as text; word processors change the minus sign.
    let cell = cell.strip_prefix('\'').unwrap_or(cell).replace(['−', '–'], "-");
    let mark = cell.chars().rfind(|c| ['.', ','].contains(c)).filter(|&mark| cell.matches(mark).count() == 1);
    let (whole, fraction) = mark.and_then(|mark| cell.split_once(mark)).unwrap_or((&cell, ""));
    let groups: Vec<&str> = whole.split(|c| c == '.' || c == ',' || SPACERS.contains(&c)).collect();
    let well_grouped = groups.len() == 1
        || (1..=3).contains(&groups[0].trim_start_matches(['-', '+']).len())
            && groups[1..].iter().all(|group| group.len() == 3);
    let point = if mark.is_some() { "." } else { "" };
    finite(&format!("{}{point}{fraction}", groups.concat())).filter(|_| well_grouped).map(|value| (value, mark))
}
