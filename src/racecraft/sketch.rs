//! The next few corners in coarse cells, on which many lines can be tried for the cost of drawing one.

use super::shape::Shape;
use super::stint::Whereabouts;
use crate::path::profile::holding;
use crate::racing::Lane;

pub(super) const CELLS: usize = 96;
/// They begin this many lengths behind the car, and cover at least this many.
const LENGTHS_BEHIND: f32 = 2.5;
const LEAST_LENGTHS: f32 = 25.0;
/// The inside of a bend is taken to be at least this share as long as the racing line.
const LEAST_STRETCH: f32 = 0.3;
/// At the limit of cornering, a car still has this share of its brakes and its traction.
const LEAST_SPARE: f32 = 0.2;

/// The seconds that it takes to find that a pass is over.
const REJOINING_DELAY: f32 = 0.2;

/// A number for each cell.
pub(super) type Row = [f32; CELLS];

pub(super) struct Cells {
    /// The station of the first, and the stations from each to the next.
    first: i64,
    stride: i64,
    /// In metres: from the car's centre to the first, and from each to the next.
    begin: f32,
    pub step: f32,
    /// Of the racing line.
    pub bends: Row,
    /// The car's cornering limit, in m/s², and the speed limit.
    grips: Row,
    limits: Row,
    last_speed: f32,
}

impl Cells {
    /// As far as the racing line gets in so many seconds.
    pub fn new(car: Whereabouts, seconds: f32) -> Self {
        const STEPS: usize = 12;
        let (racing, here, length) = (car.racing, car.odometer.place.along, car.context.spec().length);
        let haste = (car.speed() / racing.speed_at(here)).max(1.0);
        let metres =
            (0..STEPS).fold(0.0, |gone, _| gone + haste * racing.speed_at(here + gone) * seconds / STEPS as f32);
        let (behind, spacing) = (LENGTHS_BEHIND * length, racing.line().spacing());
        let stride = ((metres.max(LEAST_LENGTHS * length) + behind) / (CELLS as f32 * spacing)).ceil() as i64;
        // The cells stay put as the car moves, so that what is found in them does not flicker.
        let first = car.station(-behind).div_euclid(stride) * stride;
        let begin = (first as f64 * racing.spacing() - car.odometer.distance) as f32;
        let (step, model) = (stride as f32 * spacing, car.context.model());
        let [mut bends, mut grips, mut limits] = [[0.0; CELLS]; 3];
        for cell in 0..CELLS {
            let (station, speed) =
                (racing.station(first + cell as i64 * stride), racing.speed_at(here + begin + cell as f32 * step));
            grips[cell] = holding(station.grip * model.cornering(speed), &station, model.gravity());
            (bends[cell], limits[cell]) = (station.curvature, station.limit);
        }
        let last_speed = haste * racing.speed_at(here + begin + CELLS as f32 * step);
        Self { first, stride, begin, step, bends, grips, limits, last_speed }
    }

    pub fn station(&self, cell: usize) -> i64 {
        self.first + cell as i64 * self.stride
    }

    /// The metres from the car to a cell.
    pub fn ahead(&self, cell: usize) -> f32 {
        self.begin + cell as f32 * self.step
    }

    /// The cell at or before a place that is `ahead` metres on.
    #[inline]
    pub fn at(&self, ahead: f32) -> usize {
        (((ahead - self.begin) / self.step) as usize).min(CELLS - 1)
    }

    #[inline]
    pub fn read(&self, row: &Row, ahead: f32) -> f32 {
        let cell = self.at(ahead).min(CELLS - 2);
        row[cell] + (row[cell + 1] - row[cell]) * ((ahead - self.ahead(cell)) / self.step).clamp(0.0, 1.0)
    }

    /// The fastest way along these offsets from the racing line, with a share of the car's cornering and this braking.
    pub fn drive(&self, offsets: Row, cornering: f32, braking: f32) -> Run {
        let (mut speeds, mut stretches, mut used) = ([0.0; CELLS], [1.0; CELLS], [0.0; CELLS]);
        let mut next = self.last_speed * self.last_speed;
        for cell in (0..CELLS).rev() {
            let inner = cell.clamp(1, CELLS - 2);
            let (before, offset, after) = (offsets[inner - 1], offsets[inner], offsets[inner + 1]);
            let (slope, bend) =
                (0.5 * (after - before) / self.step, (after - 2.0 * offset + before) / (self.step * self.step));
            let (own, tightening) =
                (self.bends[inner], 0.5 * (self.bends[inner + 1] - self.bends[inner - 1]) / self.step);
            let stretch = (1.0 - own * offset).max(LEAST_STRETCH);
            let square = stretch * stretch + slope * slope;
            stretches[cell] = square.sqrt();
            let curvature =
                (own + (bend * stretch + slope * (tightening * offset + own * slope)) / square) / stretches[cell];
            used[cell] = curvature.abs() / (cornering * self.grips[cell]);
            let slowing = 2.0 * braking * spare(next * used[cell]) * self.step * stretches[cell];
            next = (next + slowing).min(used[cell].recip()).min(self.limits[cell] * self.limits[cell]);
            speeds[cell] = next.sqrt();
        }
        Run { offsets, speeds, stretches, used }
    }
}

fn spare(used: f32) -> f32 {
    (1.0 - used * used).max(LEAST_SPARE * LEAST_SPARE).sqrt()
}

/// A way through the cells: its offsets, the speeds that bends and brakes allow, and its length over the racing line's.
pub(super) struct Run {
    pub offsets: Row,
    pub speeds: Row,
    pub stretches: Row,
    /// The share of the grip that its bends take, for each m²/s².
    used: Row,
}

impl Run {
    /// The acceleration that the tyres have left, `ahead` metres on.
    #[inline]
    pub fn traction(&self, cells: &Cells, ahead: f32, speed: f32) -> f32 {
        cells.grips[cells.at(ahead)] * self.spare(cells, ahead, speed)
    }

    /// The same as a share of their grip.
    #[inline]
    pub fn spare(&self, cells: &Cells, ahead: f32, speed: f32) -> f32 {
        spare(speed * speed * cells.read(&self.used, ahead))
    }
}

/// One line that a car might take.
pub(super) struct Sketch {
    pub shape: Shape,
    /// The stations that its move takes.
    pub span: f32,
    pub run: Run,
}

impl Sketch {
    pub fn new(car: Whereabouts, cells: &Cells, (shape, span): (Shape, f32)) -> Self {
        let offsets = std::array::from_fn(|cell| shape.offset(car.racing, cells.station(cell)));
        Self { shape, span, run: cells.drive(offsets, 1.0, car.context.core.ability.full_braking) }
    }

    /// Its run, if it makes for the racing line again from `ahead` metres on, where it has `speed`.
    pub fn rejoining(&self, car: Whereabouts, cells: &Cells, (ahead, speed): (f32, f32)) -> Run {
        let (turn, aside) = (cells.at(ahead + REJOINING_DELAY * speed), |seconds: f32| {
            cells.read(&self.run.offsets, ahead + seconds * speed).abs()
        });
        let span = car.span_at(aside(0.5).max(aside(1.5)), speed);
        let back = self.shape.towards(car.racing, cells.station(turn), Lane::Racing, span);
        let offsets = std::array::from_fn(|cell| {
            if cell < turn { self.run.offsets[cell] } else { back.offset(car.racing, cells.station(cell)) }
        });
        let mut run = cells.drive(offsets, 1.0, car.context.core.ability.full_braking);
        // Until then it brakes for the line that it is on.
        run.speeds[..turn].iter_mut().zip(self.run.speeds).for_each(|(speed, own)| *speed = speed.min(own));
        run
    }
}
