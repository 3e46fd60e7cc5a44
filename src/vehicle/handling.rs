//! How a vehicle answers its inputs at each speed, as users state, read and save it.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::by_speed::interpolate;
use crate::error::{Error, Result, in_range};
use crate::storage;

const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;
const MOST_POINTS: usize = 1000;
const SPEEDS: RangeInclusive<f32> = 0.0..=1000.0;

/// Something about a vehicle that may vary with its speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Quantity {
    /// The angle of the front wheels that full steering acts like, in radians (degrees in files). Where the stick
    /// sets a yaw rate, it is `atan(wheelbase * yaw_rate / speed)`.
    Lock,
    /// The seconds from the steering input to the turn of the body, with any delay and smoothing of the input.
    SteeringLag,
    /// The seconds by which the way of travel follows the nose: the rear axle's sideways speed over the sideways
    /// acceleration. Slip up to this is how the vehicle corners, and more is a slide.
    Drift,
    /// The cornering that a driver may use, as a multiple of gravity.
    Grip,
    /// The most push that the tyres take in a straight line, as a share of the grip.
    Traction,
    /// The same for braking.
    Braking,
    /// The acceleration that full throttle would give if the tyres held, in m/s², without drag.
    Engine,
    /// The same for the brakes.
    Brakes,
    /// The seconds from a pedal to its force.
    PedalLag,
}

impl Quantity {
    pub(crate) const ALL: [Self; 9] = [
        Self::Lock,
        Self::SteeringLag,
        Self::Drift,
        Self::Grip,
        Self::Traction,
        Self::Braking,
        Self::Engine,
        Self::Brakes,
        Self::PedalLag,
    ];

    /// Its name and its range, as in files.
    fn form(self) -> (&'static str, RangeInclusive<f32>) {
        match self {
            Self::Lock => ("lock", 0.01..=80.0),
            Self::SteeringLag => ("steering_lag", 0.0..=5.0),
            Self::Drift => ("drift", 0.0..=5.0),
            Self::Grip => ("grip", 0.01..=20.0),
            Self::Traction => ("traction", 0.01..=100.0),
            Self::Braking => ("braking", 0.01..=100.0),
            Self::Engine => ("engine", 0.001..=1.0e4),
            Self::Brakes => ("brakes", 0.001..=1.0e4),
            Self::PedalLag => ("pedal_lag", 0.0..=5.0),
        }
    }

    /// What 1 in a file is in code.
    fn unit(self) -> f32 {
        if self == Self::Lock { 1.0_f32.to_radians() } else { 1.0 }
    }

    /// The nearest value that is in range.
    pub(crate) fn clamp(self, value: f32) -> f32 {
        let (least, most) = self.form().1.into_inner();
        value.max(least * self.unit()).min(most * self.unit())
    }
}

/// What is known of a vehicle beyond its [`VehicleSpec`](crate::VehicleSpec): any of the [`Quantity`]s, by speed.
///
/// A driver keeps to what is stated here. What is left out, it learns, or takes from the spec if it is not
/// [learning](crate::Driver::set_learning).
///
/// ```
/// use wheelman::handling::{Handling, Quantity};
///
/// let winged = Handling::new().with(Quantity::Grip, [(0.0, 1.2), (60.0, 2.0)])?;
/// assert_eq!(winged.at(Quantity::Grip, 30.0), Some(1.6));
/// assert_eq!(winged.at(Quantity::Lock, 30.0), None);
/// # Ok::<(), wheelman::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub struct Handling {
    /// In the units of files, so that saving loses nothing.
    stated: Tables,
    learnt: Tables,
}

type Tables = BTreeMap<Quantity, Vec<(f32, f32)>>;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table with `stated` or `learnt`")]
struct Written {
    stated: Tables,
    learnt: Tables,
}

impl From<Handling> for Written {
    fn from(Handling { stated, learnt }: Handling) -> Self {
        Self { stated, learnt }
    }
}

impl TryFrom<Written> for Handling {
    type Error = Error;

    fn try_from(Written { stated, mut learnt }: Written) -> Result<Self> {
        stated.iter().chain(&learnt).try_for_each(|(&quantity, points)| check(quantity, points, 1.0))?;
        learnt.retain(|quantity, _| !stated.contains_key(quantity));
        Ok(Self { stated, learnt })
    }
}

/// `unit` is what 1 in a file is among these points.
fn check(quantity: Quantity, points: &[(f32, f32)], unit: f32) -> Result<()> {
    let (name, range) = quantity.form();
    if !(1..=MOST_POINTS).contains(&points.len()) {
        return Err(Error::invalid(name, format!("needs from 1 to {MOST_POINTS} pairs of a speed and a value")));
    }
    for (index, &(speed, value)) in points.iter().enumerate() {
        in_range(&format!("{name}[{index}]: speed"), speed, SPEEDS)?;
        in_range(&format!("{name}[{index}]"), value, range.start() * unit..=range.end() * unit)?;
        if index > 0 && speed <= points[index - 1].0 {
            return Err(Error::invalid(format!("{name}[{index}]"), "its speed must be above the one before"));
        }
    }
    Ok(())
}

fn as_written(quantity: Quantity, points: impl IntoIterator<Item = (f32, f32)>) -> Vec<(f32, f32)> {
    let (least, most) = quantity.form().1.into_inner();
    points.into_iter().map(|(speed, value)| (speed, (value / quantity.unit()).max(least).min(most))).collect()
}

impl Handling {
    /// Nothing is stated.
    pub fn new() -> Self {
        Self::default()
    }

    /// States a quantity by pairs of a speed in m/s and a value, in order of speed. It runs straight between them and
    /// level beyond them, so one pair is a constant.
    pub fn with(mut self, quantity: Quantity, points: impl IntoIterator<Item = (f32, f32)>) -> Result<Self> {
        let points: Vec<_> = points.into_iter().take(MOST_POINTS + 1).collect();
        check(quantity, &points, quantity.unit())?;
        self.put(quantity, points, true);
        Ok(self)
    }

    /// Leaves a quantity to be learnt, or taken from the spec.
    pub fn without(mut self, quantity: Quantity) -> Self {
        self.stated.remove(&quantity);
        self.learnt.remove(&quantity);
        self
    }

    /// A quantity at `speed` m/s, if it is stated or has been learnt.
    pub fn at(&self, quantity: Quantity, speed: f32) -> Option<f32> {
        let points = self.stated.get(&quantity).or(self.learnt.get(&quantity))?;
        Some(interpolate(points, speed.abs()) * quantity.unit())
    }

    /// Whether a quantity was stated or calibrated. One that was only learnt goes on being refined by any learning
    /// driver that is given it.
    pub fn is_stated(&self, quantity: Quantity) -> bool {
        self.stated.contains_key(&quantity)
    }

    /// Whether it says nothing at all.
    pub fn is_empty(&self) -> bool {
        self.stated.is_empty() && self.learnt.is_empty()
    }

    /// Takes points that are in order, and brings their values into range.
    pub(crate) fn put(&mut self, quantity: Quantity, points: impl IntoIterator<Item = (f32, f32)>, is_stated: bool) {
        let (tables, others) =
            if is_stated { (&mut self.stated, &mut self.learnt) } else { (&mut self.learnt, &mut self.stated) };
        others.remove(&quantity);
        tables.insert(quantity, as_written(quantity, points));
    }

    /// Multiplies a stated quantity by what `factor` makes of each of its speeds.
    #[cfg(feature = "rapier")]
    pub(crate) fn scale(&mut self, quantity: Quantity, factor: impl Fn(f32) -> f32) {
        let (least, most) = quantity.form().1.into_inner();
        let points = self.stated.get_mut(&quantity).into_iter().flatten();
        points.for_each(|(speed, value)| *value = (*value * factor(*speed)).clamp(least, most));
    }

    /// Reads a TOML file.
    pub fn load(file: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&file, &storage::read(file.as_ref(), MAX_FILE_BYTES)?)
    }

    /// Reads the content of such a file, as an asset loader has it. Errors cite `name`.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        storage::within_limit(name.as_ref(), bytes, MAX_FILE_BYTES)?;
        storage::from_toml(name.as_ref(), bytes, VERSION)
    }

    /// Writes it as TOML. A failure leaves the old file as it was.
    pub fn save(&self, file: impl AsRef<Path>) -> Result<()> {
        storage::save_toml(file.as_ref(), self, VERSION)
    }
}

impl fmt::Display for Handling {
    /// A table for people, in the units of files.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const COLUMNS: [f32; 7] = [2.0, 5.0, 10.0, 20.0, 30.0, 45.0, 60.0];
        write!(f, "{:14}", "at m/s")?;
        COLUMNS.iter().try_for_each(|speed| write!(f, "{speed:7}"))?;
        writeln!(f)?;
        for quantity in Quantity::ALL.into_iter().filter(|&quantity| self.at(quantity, 0.0).is_some()) {
            write!(f, "{:14}", quantity.form().0)?;
            let mut values = COLUMNS.iter().filter_map(|&speed| self.at(quantity, speed));
            values.try_for_each(|value| write!(f, "{:7.2}", value / quantity.unit()))?;
            writeln!(f, "{}", if self.is_stated(quantity) { "" } else { "  learnt" })?;
        }
        Ok(())
    }
}
