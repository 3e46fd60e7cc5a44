//! Editable response curves.

mod file;
mod key;
mod shape;

use std::sync::Arc;

pub use key::{Interpolation, Key};
use shape::Shape;

use crate::error::{Error, Result};

/// How a steering angle becomes a steering input.
///
/// x is the angle as a share of the car's lock (1 is full lock, and more may be asked for); y is the input, from
/// -1 to 1. Keys are drawn for x ≥ 0 and mirrored for the other side. The curve runs straight from the origin to
/// its first key, and holds its value past the last.
///
/// Clones are cheap, and editing one leaves the others alone. An edit that fails changes nothing.
///
/// ```
/// use wheelman::Curve;
///
/// let mut curve = Curve::new([(0.0, 0.0), (1.0, 1.0)])?;
/// curve.add_key((0.5, 0.25))?;
/// assert_eq!(curve.sample(-0.5), -0.25);
/// assert_eq!(curve.sample(3.0), 1.0);
/// # Ok::<(), wheelman::Error>(())
/// ```
#[derive(Clone)]
pub struct Curve {
    shape: Arc<Shape>,
    /// Kept beside the pointer, so that sampling the default curve never follows it.
    identity: bool,
}

impl Curve {
    /// A curve through 2 to 1,024 keys, in any order, no two at the same x.
    pub fn new(keys: impl IntoIterator<Item = impl Into<Key>>) -> Result<Self> {
        let shape = Shape::new(keys.into_iter().map(Into::into))?;
        Ok(Self { identity: shape.is_identity(), shape: Arc::new(shape) })
    }

    /// The steering input, from -1 to 1, for an angle of `x` times the lock. NaN gives 0.
    #[inline]
    pub fn sample(&self, x: f32) -> f32 {
        // `splines` panics on NaN.
        if x.is_nan() || x == 0.0 {
            0.0
        } else if self.is_identity() {
            x.clamp(-1.0, 1.0)
        } else {
            x.signum() * self.shape.sample(x.abs())
        }
    }

    /// Whether sampling does no more than clamp.
    #[inline]
    pub(crate) fn is_identity(&self) -> bool {
        self.identity
    }

    /// The keys, in order of x.
    pub fn keys(&self) -> &[Key] {
        &self.shape.keys
    }

    /// Adds a key, and gives its index.
    pub fn add_key(&mut self, key: impl Into<Key>) -> Result<usize> {
        self.rebuild(self.keys().to_vec(), key.into())
    }

    /// Moves a key, and gives its new index, which differs if it has passed another key.
    pub fn move_key(&mut self, index: usize, x: f32, y: f32) -> Result<usize> {
        let (key, others) = self.without(index)?;
        self.rebuild(others, Key { x, y, ..key })
    }

    /// Replaces a key, as when changing its interpolation or tangents, and gives the new key's index.
    pub fn set_key(&mut self, index: usize, key: impl Into<Key>) -> Result<usize> {
        let (_, others) = self.without(index)?;
        self.rebuild(others, key.into())
    }

    /// Removes a key, unless fewer than two would be left.
    pub fn remove_key(&mut self, index: usize) -> Result<Key> {
        let (key, others) = self.without(index)?;
        *self = Self::new(others)?;
        Ok(key)
    }

    fn without(&self, index: usize) -> Result<(Key, Vec<Key>)> {
        let mut keys = self.keys().to_vec();
        if index >= keys.len() {
            return Err(Error::invalid("curve", format!("has no key {index}: there are {}", keys.len())));
        }
        Ok((keys.remove(index), keys))
    }

    fn rebuild(&mut self, mut keys: Vec<Key>, new: Key) -> Result<usize> {
        new.check()?;
        let index = keys.partition_point(|key| key.x < new.x);
        keys.insert(index, new);
        *self = Self::new(keys)?;
        Ok(index)
    }
}

impl PartialEq for Curve {
    fn eq(&self, other: &Self) -> bool {
        self.keys() == other.keys()
    }
}

impl std::fmt::Debug for Curve {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Curve").field("keys", &self.keys()).finish()
    }
}
