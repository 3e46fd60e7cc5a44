//! Values that several parts of a scenario are written with.

use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::error::within;

/// The farthest from the origin that a coordinate may be, in metres, as in the library.
pub(crate) const WORLD_LIMIT: f32 = 1.0e6;
pub(crate) const MAX_DEGREES: f32 = 36_000.0;
/// In m/s.
pub(crate) const MAX_SPEED: f32 = 1000.0;

/// Exactly `N` numbers within the world's limit.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Vec<f32>")]
pub(crate) struct Coordinates<const N: usize>(pub [f32; N]);

impl<const N: usize> TryFrom<Vec<f32>> for Coordinates<N> {
    type Error = String;

    fn try_from(numbers: Vec<f32>) -> Result<Self, String> {
        for &number in &numbers {
            within("each number", number, -WORLD_LIMIT..=WORLD_LIMIT)?;
        }
        let form = if N == 2 { "[x, z]" } else { "[x, y, z]" };
        numbers.try_into().map(Self).map_err(|numbers: Vec<f32>| format!("needs {form}, not {} numbers", numbers.len()))
    }
}

/// The name of a file or preset, or the thing itself. Unlike an untagged enum, it keeps the thing's own errors.
pub(crate) enum NameOr<T> {
    Name(String),
    Value(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for NameOr<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Either(PhantomData))
    }
}

struct Either<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Either<T> {
    type Value = NameOr<T>;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a name in quotes, or the values written out")
    }

    fn visit_str<E>(self, name: &str) -> Result<Self::Value, E> {
        Ok(NameOr::Name(name.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        T::deserialize(SeqAccessDeserializer::new(items)).map(NameOr::Value)
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(fields)).map(NameOr::Value)
    }
}
