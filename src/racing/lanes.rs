//! The other ways round a track: down each half of it, for two cars abreast, and along each edge.

use nalgebra::Vector4;

use super::optimise::{Optimiser, opened, straightest};
use super::spline::Spline;
use super::track::Draft;

/// Cars in the two halves are at least this many of their widths apart, centre to centre, where there is room.
const ABREAST_WIDTHS: f64 = 1.9;
/// A verge may leave its edge by this many widths, to smooth it.
const VERGE_WIDTHS: f64 = 0.3;
/// A lane is drawn towards the racing line over about this many points.
const PULL_POINTS: f64 = 25.0;

/// A number for each [`Lane`] but the racing line: its offset to the left of that line, or its share in a mix.
pub(crate) type Across = Vector4<f32>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Lane {
    Racing,
    /// The quickest way within the left (1) or right (-1) half of the track.
    Half(f32),
    /// Parallel to the edges: from -1 at the right verge to 1 at the left.
    Parallel(f32),
}

impl Lane {
    /// Its dot product with the lanes' offsets is this lane's offset.
    pub fn mix(self) -> Across {
        match self {
            Self::Racing => Across::zeros(),
            Self::Half(side) => Across::new(0.0, side.max(0.0), (-side).max(0.0), 0.0),
            Self::Parallel(place) => Across::new(0.5 + 0.5 * place, 0.0, 0.0, 0.5 - 0.5 * place),
        }
    }

    /// Where `offset` is between the verges, in the terms of [`Lane::Parallel`].
    pub fn place(offsets: &Across, offset: f32) -> f32 {
        Self::place_or_beyond(offsets, offset).clamp(-1.0, 1.0)
    }

    pub fn place_or_beyond(offsets: &Across, offset: f32) -> f32 {
        (2.0 * offset - offsets.x - offsets.w) / (offsets.x - offsets.w).max(f32::EPSILON)
    }
}

/// The lanes' offsets from `line`, at each of `places` among its points.
pub(super) fn offsets(optimiser: &Optimiser, line: &Draft, places: &[f64]) -> Vec<Across> {
    let width = f64::from(optimiser.spec.width);
    let plays: Vec<(f64, f64)> = (0..line.len()).map(|index| opened(optimiser.play(line, index, 0.0))).collect();
    let half = |play: f64| (0.5 * (play - ABREAST_WIDTHS * width)).max(0.0);
    let verge = |play: f64| play.min(VERGE_WIDTHS * width);
    let lane = |is_left: bool, breadth: &dyn Fn(f64) -> f64| {
        let bound = |&(right, left): &(f64, f64)| {
            let breadth = breadth(left - right);
            opened(if is_left { (left - breadth, left) } else { (right, right + breadth) })
        };
        let bounds: Vec<(f64, f64)> = plays.iter().map(bound).collect();
        straightest(line, &bounds, (PULL_POINTS * line.spacing).powi(-2))
            .unwrap_or_else(|| bounds.iter().map(|(least, most)| 0.5 * (least + most)).collect())
    };
    let lanes = [lane(true, &verge), lane(true, &half), lane(false, &half), lane(false, &verge)];
    let controls = (0..line.len()).map(|index| Vector4::from_fn(|lane, _| lanes[lane][index])).collect();
    let spline = Spline::near(controls, line.looped);
    places.iter().map(|&place| spline.sample(place)[0].cast()).collect()
}
