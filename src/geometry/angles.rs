//! Trigonometry for every tick of every car. Most of their angles are small, where a short series is as exact as
//! `f32` and several times as quick.

use super::Maths;

/// In radians.
const SMALL: f32 = 0.2;

#[inline]
pub(crate) fn atan(x: f32) -> f32 {
    let square = x * x;
    if x.abs() < SMALL {
        x * (1.0 - square * (1.0 / 3.0 - square * (1.0 / 5.0 - square * (1.0 / 7.0 - square / 9.0))))
    } else {
        x.arctangent()
    }
}

#[inline]
pub(crate) fn atan2(y: f32, x: f32) -> f32 {
    if y.abs() < SMALL * x { atan(y / x) } else { y.arctangent2(x) }
}

#[inline]
pub(crate) fn tan(angle: f32) -> f32 {
    let square = angle * angle;
    if angle.abs() < SMALL {
        angle * (1.0 + square * (1.0 / 3.0 + square * (2.0 / 15.0 + square * (17.0 / 315.0))))
    } else {
        angle.tangent()
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn the_series_agree_with_the_standard_library() {
        for x in (-300..=300).map(|step| step as f32 * 1.0e-3) {
            assert_relative_eq!(atan(x), x.atan(), max_relative = 3.0e-7);
            assert_relative_eq!(tan(x), x.tan(), max_relative = 3.0e-7);
            for across in [-1.0, 0.0, 1.3] {
                assert_relative_eq!(atan2(x, across), x.atan2(across), max_relative = 3.0e-7);
            }
        }
    }
}
