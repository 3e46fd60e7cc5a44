//! Restores a long bend that was drawn with few points. Rounding each corner alone would leave straights between them,
//! and a car would speed up and brake on every one.

use super::rounding::{Knot, turn};

/// A corner of more than this many radians is meant as one.
const GENTLE_TURN: f64 = 0.55;
/// A side that is this many times as long as one beside it is a straight.
const LONGEST_RATIO: f64 = 2.5;
/// A bowed side is drawn in this many pieces.
const PIECES: usize = 8;

/// Bows each side between two gentle corners that turn the same way. `leeway` gives the metres by which the side that
/// leaves a knot may bow, and one that would bow by less than `least` is left to be rounded.
pub(super) fn bowed(knots: &[Knot], lap: Option<Knot>, least: f64, leeway: impl Fn(&Knot) -> f64) -> Vec<Knot> {
    let count = knots.len() as isize;
    let knot = |index: isize| match lap {
        Some(lap) => Some(knots[index.rem_euclid(count) as usize] + lap * index.div_euclid(count) as f64),
        None => knots.get(usize::try_from(index).ok()?).copied(),
    };
    let corner = |index: isize| Some(turn(&knot(index - 1)?, &knot(index)?, &knot(index + 1)?));
    let side = |index: isize| Some((knot(index + 1)? - knot(index)?).xy().norm());
    let is_bend = |index: isize| {
        let (from, to, length) = (corner(index)?, corner(index + 1)?, side(index)?);
        let is_gentle = from * to > 0.0 && from.abs().max(to.abs()) < GENTLE_TURN;
        let is_short = length < LONGEST_RATIO * side(index - 1)?.min(side(index + 1)?);
        Some(is_gentle && is_short && length * (from + to).abs() / 16.0 < leeway(&knot(index)?))
    };
    // On a circle, a corner's turn is shared between its sides by their lengths. A straight takes none of it.
    let angle = |index: isize, at: isize, other: isize| {
        let share = if is_bend(other) == Some(true) { side(index)? / (side(index)? + side(other)?) } else { 1.0 };
        Some(corner(at)? * share)
    };
    let bow = |index: isize| {
        is_bend(index).filter(|&is_bend| is_bend)?;
        let (from, to) = (angle(index, index, index - 1)?, angle(index, index + 1, index + 1)?);
        // Ends that differ by more would make an S. What is left of a corner is rounded.
        let limited = |one: f64, other: f64| one.abs().min(1.5 * other.abs()).copysign(one);
        let (from, to) = (limited(from, to), limited(to, from));
        let depth = side(index)? * (from + to).abs() / 8.0;
        (least < depth && depth < leeway(&knot(index)?)).then_some((knot(index + 1)?, from.tan(), to.tan()))
    };
    let mut drawn = Vec::with_capacity(knots.len());
    for (index, start) in (0..).zip(knots) {
        drawn.push(*start);
        let Some((end, from, to)) = bow(index) else { continue };
        let right = Knot::new(end.y - start.y, start.x - end.x, 0.0, 0.0);
        drawn.extend((1..PIECES).map(|piece| {
            let share = piece as f64 / PIECES as f64;
            start.lerp(&end, share) + right * (share * (1.0 - share) * (from + (to - from) * share))
        }));
    }
    drawn
}
