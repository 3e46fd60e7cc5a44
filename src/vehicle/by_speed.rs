//! The speeds at which a vehicle's handling is kept.

/// How many there are. They run from 0.6 to 118 m/s, and are closer together where cars are slow.
pub(crate) const KNOTS: usize = 14;
const FIRST_SPEED: f32 = 0.6;
/// The knot at which cars park and turn round: 2.4 m/s.
pub(crate) const MANOEUVRING_KNOT: usize = 1;

/// In m/s.
pub(crate) fn knot_speed(knot: usize) -> f32 {
    FIRST_SPEED * ((knot + 1) * (knot + 1)) as f32
}

/// A speed, as the knot at or below it and the share of the way to the next. Beyond the ends it is that end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Between {
    pub knot: usize,
    pub share: f32,
}

impl Between {
    #[inline]
    pub fn knots(speed: f32) -> Self {
        let place = ((speed.abs() / FIRST_SPEED).sqrt() - 1.0).clamp(0.0, (KNOTS - 1) as f32);
        let knot = (place as usize).min(KNOTS - 2);
        Self { knot, share: place - knot as f32 }
    }

    #[inline]
    pub fn read(self, value: impl Fn(usize) -> f32) -> f32 {
        let below = value(self.knot);
        below + (value(self.knot + 1) - below) * self.share
    }

    /// How many knots `knot` is above it.
    pub fn to(self, knot: usize) -> f32 {
        knot as f32 - self.knot as f32 - self.share
    }
}

/// The value at `speed` of straight lines through `points`, which are in order and not empty.
pub(crate) fn interpolate(points: &[(f32, f32)], speed: f32) -> f32 {
    let next = points.partition_point(|point| point.0 <= speed);
    let (below, above) = (points[next.saturating_sub(1)], points[next.min(points.len() - 1)]);
    if above.0 > below.0 { below.1 + (above.1 - below.1) * (speed - below.0) / (above.0 - below.0) } else { below.1 }
}
