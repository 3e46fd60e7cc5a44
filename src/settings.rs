//! Groups of settings that are valid by construction, in code and in files alike.

use std::ops::RangeInclusive;

use crate::error::{Result, in_range};

/// How one setting is checked, and how it is written in files.
pub(crate) trait Kind {
    type Value;
    fn check(&self, name: &str, value: Self::Value) -> Result<Self::Value>;
    fn write(&self, value: Self::Value) -> Self::Value {
        value
    }
    fn read(&self, name: &str, value: Self::Value) -> Result<Self::Value> {
        self.check(name, value)
    }
}

impl Kind for RangeInclusive<f32> {
    type Value = f32;
    fn check(&self, name: &str, value: f32) -> Result<f32> {
        in_range(name, value, self.clone())
    }
}

impl Kind for RangeInclusive<u32> {
    type Value = u32;
    fn check(&self, name: &str, value: u32) -> Result<u32> {
        let cause = || format!("must be from {} to {}, not {value}", self.start(), self.end());
        self.contains(&value).then_some(value).ok_or_else(|| crate::Error::invalid(name, cause()))
    }
}

/// An angle: radians in code and degrees in files. The range is in degrees.
pub(crate) struct Degrees(pub RangeInclusive<f32>);

impl Kind for Degrees {
    type Value = f32;
    fn check(&self, name: &str, value: f32) -> Result<f32> {
        in_range(name, value, self.0.start().to_radians()..=self.0.end().to_radians())
    }
    fn write(&self, value: f32) -> f32 {
        value.to_degrees().clamp(*self.0.start(), *self.0.end())
    }
    fn read(&self, name: &str, value: f32) -> Result<f32> {
        in_range(name, value, self.0.clone()).map(f32::to_radians)
    }
}

/// A setting that may be left out.
pub(crate) struct Optional<K>(pub K);

impl<K: Kind> Kind for Optional<K> {
    type Value = Option<K::Value>;
    fn check(&self, name: &str, value: Self::Value) -> Result<Self::Value> {
        value.map(|value| self.0.check(name, value)).transpose()
    }
}

/// A setting whose type admits no wrong value.
pub(crate) struct Any<T>(std::marker::PhantomData<T>);

pub(crate) fn any<T>() -> Any<T> {
    Any(std::marker::PhantomData)
}

impl<T> Kind for Any<T> {
    type Value = T;
    fn check(&self, _: &str, value: T) -> Result<T> {
        Ok(value)
    }
}

/// Declares a struct of `Copy` settings, each as `name: type = default, kind;`. It gets `Default`, a getter,
/// a checked `with_` and `set_` for each, and serde that checks too and fills in what a file leaves out.
macro_rules! settings {
    ($(#[$meta:meta])* pub struct $name:ident {
        $($(#[doc = $doc:literal])+ $field:ident: $ty:ty = $default:expr, $kind:expr;)+
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $name {
            $(pub(crate) $field: $ty,)+
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }

        pastey::paste! {
            impl $name {$(
                $(#[doc = $doc])+
                pub fn $field(&self) -> $ty {
                    self.$field
                }

                #[doc = concat!("Changes [`", stringify!($field), "`](Self::", stringify!($field), "), unless the value is out of range.")]
                pub fn [<set_ $field>](&mut self, value: $ty) -> $crate::Result<()> {
                    self.$field = $crate::settings::Kind::check(&$kind, stringify!($field), value)?;
                    Ok(())
                }

                #[doc = concat!("The same with another [`", stringify!($field), "`](Self::", stringify!($field), "), unless the value is out of range.")]
                pub fn [<with_ $field>](mut self, value: $ty) -> $crate::Result<Self> {
                    self.[<set_ $field>](value).map(|()| self)
                }
            )+}
        }

        const _: () = {
            #[derive(serde::Serialize, serde::Deserialize)]
            #[serde(default, deny_unknown_fields, expecting = "a table of settings")]
            struct Written {
                $($field: $ty,)+
            }

            fn written(settings: &$name) -> Written {
                Written { $($field: $crate::settings::Kind::write(&$kind, settings.$field),)+ }
            }

            impl Default for Written {
                fn default() -> Self {
                    written(&$name::default())
                }
            }

            impl serde::Serialize for $name {
                fn serialize<S: serde::Serializer>(&self, to: S) -> std::result::Result<S::Ok, S::Error> {
                    serde::Serialize::serialize(&written(self), to)
                }
            }

            impl<'de> serde::Deserialize<'de> for $name {
                fn deserialize<D: serde::Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
                    let written = <Written as serde::Deserialize>::deserialize(from)?;
                    Ok(Self {$(
                        $field: $crate::settings::Kind::read(&$kind, stringify!($field), written.$field)
                            .map_err(serde::de::Error::custom)?,
                    )+})
                }
            }
        };
    };
}

pub(crate) use settings;
