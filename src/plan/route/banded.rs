//! Least squares in which each term joins three neighbouring unknowns.

/// The normal equations. They are in `f64`, as stiffness against bending makes them ill-conditioned.
#[derive(Clone, Debug, Default)]
pub(super) struct Banded {
    /// For each unknown: the diagonal, the two entries to its right, and the right-hand side.
    rows: Vec<[f64; 4]>,
}

impl Banded {
    /// Begins again with `count` unknowns, each held back by `damping`.
    pub fn reset(&mut self, count: usize, damping: f32) {
        self.rows.clear();
        self.rows.resize(count + 2, [f64::from(damping), 0.0, 0.0, 0.0]);
    }

    /// Adds `weight * (value + slopes · x)²`, where x is the unknown `middle` and its two neighbours.
    #[inline]
    pub fn add(&mut self, middle: usize, weight: f32, value: f32, slopes: [f32; 3]) {
        let (weight, value, slopes) = (f64::from(weight), f64::from(value), slopes.map(f64::from));
        for (i, row) in self.rows[middle..middle + 3].iter_mut().enumerate() {
            for j in i..3 {
                row[j - i] += weight * slopes[i] * slopes[j];
            }
            row[3] -= weight * slopes[i] * value;
        }
    }

    /// Takes `force * x` off the sum, where x is the unknown `index`.
    #[inline]
    pub fn pull(&mut self, index: usize, force: f32) {
        self.rows[index + 1][3] += 0.5 * f64::from(force);
    }

    /// The unknowns that make the sum least, with the first and the last held at zero.
    pub fn solve(&mut self, unknowns: &mut [f32]) {
        let (rows, last) = (&mut self.rows, unknowns.len());
        for i in 2..last {
            let [pivot, next, after, side] = rows[i];
            let (first, second) = (next / pivot, after / pivot);
            rows[i + 1][0] -= first * next;
            rows[i + 1][1] -= first * after;
            rows[i + 1][3] -= first * side;
            rows[i + 2][0] -= second * after;
            rows[i + 2][3] -= second * side;
        }
        unknowns.fill(0.0);
        let (mut one_on, mut two_on) = (0.0, 0.0);
        for i in (2..last).rev() {
            let [pivot, next, after, side] = rows[i];
            (one_on, two_on) = ((side - next * one_on - after * two_on) / pivot, one_on);
            unknowns[i - 1] = one_on as f32;
        }
    }
}
