//! Convex programs, written as sums of linear terms and solved by clarabel.

use std::ops::{Add, Mul, Sub};

use clarabel::algebra::CscMatrix;
use clarabel::solver::{DefaultSettings, DefaultSolver, IPSolver, SolverStatus, SupportedConeT};

const MOST_ITERATIONS: u32 = 50;
/// Each program is one step of many, so it need not be solved closely.
const TOLERANCE: f64 = 1.0e-4;

/// A constant plus multiples of unknowns.
#[derive(Clone, Debug, Default)]
pub(super) struct Linear {
    constant: f64,
    terms: Vec<(usize, f64)>,
}

impl Linear {
    pub fn unknown(index: usize) -> Self {
        Self { constant: 0.0, terms: vec![(index, 1.0)] }
    }
}

impl Add for Linear {
    type Output = Self;
    fn add(mut self, other: Self) -> Self {
        for (index, factor) in other.terms {
            match self.terms.iter_mut().find(|term| term.0 == index) {
                Some(term) => term.1 += factor,
                None => self.terms.push((index, factor)),
            }
        }
        self + other.constant
    }
}

impl Add<f64> for Linear {
    type Output = Self;
    fn add(self, constant: f64) -> Self {
        Self { constant: self.constant + constant, ..self }
    }
}

impl Sub for Linear {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Linear {
    type Output = Self;
    fn mul(mut self, factor: f64) -> Self {
        self.constant *= factor;
        self.terms.iter_mut().for_each(|term| term.1 *= factor);
        self
    }
}

#[derive(Default)]
struct Triplets {
    rows: Vec<usize>,
    columns: Vec<usize>,
    values: Vec<f64>,
}

impl Triplets {
    fn push(&mut self, row: usize, column: usize, value: f64) {
        self.rows.push(row);
        self.columns.push(column);
        self.values.push(value);
    }

    fn matrix(self, rows: usize, columns: usize) -> Option<CscMatrix<f64>> {
        let is_sane = self.values.iter().all(|value| value.is_finite());
        is_sane.then(|| CscMatrix::new_from_triplets(rows, columns, self.rows, self.columns, self.values))
    }
}

pub(super) struct Program {
    squares: Triplets,
    slopes: Vec<f64>,
    positive: Vec<Linear>,
    /// In threes.
    cones: Vec<Linear>,
}

impl Program {
    pub fn new(unknowns: usize) -> Self {
        Self { squares: Triplets::default(), slopes: vec![0.0; unknowns], positive: Vec::new(), cones: Vec::new() }
    }

    pub fn cost(&mut self, value: Linear) {
        value.terms.iter().for_each(|&(index, factor)| self.slopes[index] += factor);
    }

    pub fn cost_square(&mut self, value: Linear, weight: f64) {
        for &(row, a) in &value.terms {
            self.slopes[row] += 2.0 * weight * value.constant * a;
            for &(column, b) in value.terms.iter().filter(|term| term.0 >= row) {
                self.squares.push(row, column, 2.0 * weight * a * b);
            }
        }
    }

    pub fn at_most(&mut self, value: Linear, most: f64) {
        self.positive.push(value * -1.0 + most);
    }

    pub fn within(&mut self, value: Linear, (least, most): (f64, f64)) {
        self.at_most(value.clone() * -1.0, -least);
        self.at_most(value, most);
    }

    /// Keeps the point (`x`, `y`) within `radius` of the origin.
    pub fn in_circle(&mut self, x: Linear, y: Linear, radius: Linear) {
        self.cones.extend([radius, x, y]);
    }

    /// The unknowns that cost least, if they can be found.
    pub fn solve(self) -> Option<Vec<f64>> {
        let (mut bounds, mut constants, unknowns) = (Triplets::default(), Vec::new(), self.slopes.len());
        for (row, value) in self.positive.iter().chain(&self.cones).enumerate() {
            value.terms.iter().for_each(|&(column, factor)| bounds.push(row, column, -factor));
            constants.push(value.constant);
        }
        if !constants.iter().chain(&self.slopes).all(|value| value.is_finite()) {
            return None;
        }
        let mut cones = vec![SupportedConeT::NonnegativeConeT(self.positive.len())];
        cones.resize(1 + self.cones.len() / 3, SupportedConeT::SecondOrderConeT(3));
        let settings = DefaultSettings {
            verbose: false,
            max_iter: MOST_ITERATIONS,
            tol_gap_abs: TOLERANCE,
            tol_gap_rel: TOLERANCE,
            tol_feas: TOLERANCE,
            iterative_refinement_enable: false,
            ..DefaultSettings::default()
        };
        let (squares, bounds) = (self.squares.matrix(unknowns, unknowns)?, bounds.matrix(constants.len(), unknowns)?);
        let mut solver = DefaultSolver::new(&squares, &self.slopes, &bounds, &constants, &cones, settings).ok()?;
        solver.solve();
        let solution = solver.solution;
        let solved = matches!(solution.status, SolverStatus::Solved | SolverStatus::AlmostSolved);
        (solved && solution.x.iter().all(|value| value.is_finite())).then_some(solution.x)
    }
}
