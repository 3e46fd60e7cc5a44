//! A way across the track: from wherever the car was, smoothly into a lane.

use crate::geometry::Maths;
use crate::path::Station;
use crate::racing::{Across, Lane, RacingLine};

/// The inside of a bend shrinks a parallel to no less than this share of the racing line's length.
const LEAST_STRETCH: f32 = 0.25;
/// A wrong direction is put right in this share of the move, before it has carried the car far.
const TURN_SHARE: f32 = 0.6;

/// Offsets from the racing line, by the numbers of its stations.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub lane: Lane,
    from: Across,
    begins: i64,
    /// The stations that the move takes.
    span: f32,
    /// The offset, and its change for each station, by which the start differs from the mix of lanes `from`.
    misfit: (f32, f32),
    bulge: Option<Bulge>,
}

/// A move aside and back: the station of its widest point, the stations to either side, and the metres to the left.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bulge {
    pub middle: i64,
    pub span: f32,
    pub aside: f32,
}

impl Shape {
    /// Leaves station `begins` at `offset`, changing by `slope` a station, and is in `lane` after `span` stations.
    pub fn new(
        racing: &RacingLine,
        from: Across,
        (begins, offset, slope): (i64, f32, f32),
        lane: Lane,
        span: f32,
    ) -> Self {
        let [before, here, after] = [-1, 0, 1].map(|step| from.dot(racing.lanes(begins + step)));
        Self { lane, from, begins, span, misfit: (offset - here, slope - 0.5 * (after - before)), bulge: None }
    }

    pub(super) fn with_bulge(self, bulge: Bulge) -> Self {
        Self { bulge: Some(bulge), ..self }
    }

    /// Whether it has a bulge that is not over by a station.
    pub fn bulges_at(&self, number: i64) -> bool {
        self.bulge.is_some_and(|bulge| ((number - bulge.middle) as f32) < bulge.span)
    }

    /// Branches off at station `begins`.
    pub fn towards(&self, racing: &RacingLine, begins: i64, lane: Lane, span: f32) -> Self {
        let [before, here, after] = [-1, 0, 1].map(|step| self.offset(racing, begins + step));
        Self::new(racing, self.mix(begins), (begins, here, 0.5 * (after - before)), lane, span)
    }

    /// The greatest curvature that putting its first direction right takes, times the stations that it has for that.
    pub fn swing(&self, spacing: f32) -> f32 {
        /// The greatest second derivative of the drift in [`offset`](Self::offset).
        const PEAK: f32 = 3.95;
        PEAK * self.misfit.1.abs() / (TURN_SHARE * spacing * spacing)
    }

    fn share(&self, number: i64) -> f32 {
        (number - self.begins) as f32 / self.span
    }

    pub fn mix(&self, number: i64) -> Across {
        self.from.lerp(&self.lane.mix(), ease(self.share(number)))
    }

    pub fn offset(&self, racing: &RacingLine, number: i64) -> f32 {
        let share = self.share(number);
        let turn = (share / TURN_SHARE).clamp(-0.1, 1.0);
        let drift = if turn < 0.0 { turn } else { turn * (1.0 - turn).powi(3) * (1.0 + 3.0 * turn) };
        let misfit = self.misfit.0 * (1.0 - ease(share)) + self.misfit.1 * TURN_SHARE * self.span * drift;
        let bulge = self
            .bulge
            .map_or(0.0, |Bulge { middle, span, aside }| aside * ease(1.0 - (number - middle).abs() as f32 / span));
        self.mix(number).dot(racing.lanes(number)) + misfit + bulge
    }

    /// Its stations from number `first`, as far apart as the racing line's, for `count` of those.
    pub fn stations(&self, racing: &RacingLine, first: i64, count: usize) -> Vec<Station> {
        let spacing = racing.line().spacing();
        let offsets: Vec<f32> = (first - 1..).take(count + 2).map(|number| self.offset(racing, number)).collect();
        let beside = |(number, offsets): (i64, &[f32])| {
            let (mut station, offset) = (racing.station(number), offsets[1]);
            // Curvature comes from the offsets, as differences of positions would drown in rounding.
            let slope = 0.5 * (offsets[2] - offsets[0]) / spacing;
            let bend = (offsets[2] - 2.0 * offset + offsets[0]) / (spacing * spacing);
            let tightening =
                0.5 * (racing.station(number + 1).curvature - racing.station(number - 1).curvature) / spacing;
            let (own, stretch) = (station.curvature, (1.0 - station.curvature * offset).max(LEAST_STRETCH));
            let size = (stretch * stretch + slope * slope).sqrt();
            station.curvature =
                (own + (bend * stretch + slope * (tightening * offset + own * slope)) / (size * size)) / size;
            let (pose, at) = (station.pose, station.pose.offset(0.0, offset));
            station.pose.facing = (pose.facing * stretch + crate::geometry::left_of(pose.facing) * slope) / size;
            (station.pose.at, station.left, station.right) = (at, station.left - offset, station.right + offset);
            if station.bank != 0.0 {
                station.height -= offset * station.bank.tangent();
            }
            (station, size)
        };
        let uneven: Vec<(Station, f32)> = (first..).zip(offsets.windows(3)).map(beside).collect();
        let (mut even, mut reached) = (Vec::with_capacity(count + count / 8), 0.0);
        for pair in uneven.windows(2) {
            let [(from, from_size), (to, to_size)] = [pair[0], pair[1]];
            let size = 0.5 * (from_size + to_size);
            while (even.len() as f32) < reached + size {
                let share = (even.len() as f32 - reached) / size;
                let mix = |a: f32, b: f32| a + (b - a) * share;
                let (pose, height) = (from.pose.towards(&to.pose, share), mix(from.height, to.height));
                even.push(Station { pose, height, curvature: mix(from.curvature, to.curvature), ..from });
            }
            reached += size;
        }
        even
    }
}

/// From 0 to 1, with no step in slope or curvature at either end.
fn ease(share: f32) -> f32 {
    let t = share.clamp(0.0, 1.0);
    t * t * t * (10.0 + t * (6.0 * t - 15.0))
}
