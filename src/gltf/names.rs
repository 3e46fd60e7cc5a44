//! Names as editors make them for copies: `Gate`, `Gate.001`, `Gate (2)`, `Edge_L`.

use std::collections::BTreeSet;

const SEPARATORS: [char; 6] = ['.', '_', '-', ' ', '(', ')'];
const SIDES: [&str; 4] = ["l", "r", "left", "right"];
/// An error lists at most this many names.
const MOST_LISTED: usize = 12;

/// Whether `own` is `name`, perhaps with numbers or a side after it.
pub(super) fn is_called(own: &str, name: &str) -> bool {
    let Some((_, rest)) = own.split_at_checked(name.len()).filter(|(start, _)| start.eq_ignore_ascii_case(name)) else {
        return false;
    };
    let is_suffix = |word: &str| {
        word.chars().all(|c| c.is_ascii_digit()) || SIDES.iter().any(|side| word.eq_ignore_ascii_case(side))
    };
    let is_digit = |c: char| c.is_ascii_digit();
    let is_apart =
        rest.is_empty() || rest.starts_with(SEPARATORS) || rest.starts_with(is_digit) && !name.ends_with(is_digit);
    !name.is_empty() && is_apart && rest.split(SEPARATORS).all(is_suffix)
}

/// The name less its number.
pub(super) fn stem_of(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit() || SEPARATORS.contains(&c))
}

/// The numbers that end a name. The original, which has none, sorts before its copies.
pub(super) fn number_of(name: &str) -> Vec<u64> {
    name[stem_of(name).len()..].split(SEPARATORS).filter_map(|digits| digits.parse().ok()).collect()
}

pub(super) fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let stems: BTreeSet<_> = names.map(stem_of).filter(|stem| !stem.is_empty()).collect();
    let shown: Vec<_> = stems.iter().take(MOST_LISTED).map(|stem| format!("{stem:.40?}")).collect();
    match stems.len() {
        0 => "no names".into(),
        count if count > MOST_LISTED => format!("{} and {} more", shown.join(", "), count - MOST_LISTED),
        _ => shown.join(", "),
    }
}
