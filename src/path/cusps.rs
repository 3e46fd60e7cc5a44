//! Where a path doubles back so sharply that a car must stop and turn round.

use super::rounding::{Knot, turn};

/// At a sharper corner than this, in radians, the car stops and turns round.
const SHARPEST_CORNER: f64 = 2.7;
/// So it does at a hairpin whose legs, a reach from its tip, are less than this share of that reach apart.
const NARROWEST_HAIRPIN: f64 = 0.75;

/// The indices of those knots, in order. Several corners within `reach` metres make one hairpin, at knots that are
/// `in_the_open`: where there is a road, a car may use its width instead.
pub(super) fn cusps(knots: &[Knot], closed: bool, reach: f64, in_the_open: impl Fn(&Knot) -> bool) -> Vec<usize> {
    let count = knots.len();
    let inner = if closed { 0..count } else { 1..count - 1 };
    let is_sharp = |at: usize| {
        turn(&knots[(at + count - 1) % count], &knots[at], &knots[(at + 1) % count]).abs() > SHARPEST_CORNER
    };
    // The point `reach` away in steps of `stride`, unless the path ends or has a sharp corner before that.
    let leg = |mut at: usize, stride: usize| {
        let mut left = reach;
        for _ in 1..count {
            let next = (at + stride) % count;
            let side = (knots[next] - knots[at]).xy();
            if side.norm() >= left {
                return Some(knots[at].xy() + side * (left / side.norm()));
            }
            (at, left) = (Some(next).filter(|&next| inner.contains(&next) && !is_sharp(next))?, left - side.norm());
        }
        None
    };
    let width =
        |at: usize| Some((leg(at, 1)? - leg(at, count - 1)?).norm()).filter(|&width| width < NARROWEST_HAIRPIN * reach);
    let (mut found, mut hairpin) = (Vec::new(), None::<f64>);
    for at in inner.clone() {
        let is_near = |last: &usize| (knots[*last] - knots[at]).xy().norm() < reach;
        if is_sharp(at) {
            found.push(at);
            hairpin = None;
        } else if let Some(width) = in_the_open(&knots[at]).then(|| width(at)).flatten() {
            // Of the knots of one hairpin, the tip counts.
            match hairpin.filter(|_| found.last().is_some_and(is_near)) {
                Some(narrowest) if narrowest <= width => continue,
                Some(_) => _ = found.pop(),
                None => {}
            }
            found.push(at);
            hairpin = Some(width);
        } else {
            hairpin = None;
        }
    }
    found
}
