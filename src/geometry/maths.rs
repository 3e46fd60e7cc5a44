//! The functions whose last bit the standard library leaves to the platform. With `enhanced-determinism` they come from
//! `libm`, and are the same everywhere. Clippy keeps the standard ones out of the crate: see `clippy.toml`.

#![allow(clippy::disallowed_methods)]

macro_rules! maths {
    ($($name:ident($($other:ident)?) -> $result:ty = $standard:ident or $portable:ident;)*) => {
        #[allow(dead_code, reason = "some are for features")]
        pub(crate) trait Maths: Sized {
            $(fn $name(self $(, $other: Self)?) -> $result;)*
        }

        maths!(for f32: $($name($($other)?) -> $result = $standard or $portable;)*);
        maths!(for f64: $($name($($other)?) -> $result = $standard or $portable;)*);
    };
    (for $float:ty: $($name:ident($($other:ident)?) -> $result:ty = $standard:ident or $portable:ident;)*) => {
        impl Maths for $float {$(
            #[inline]
            fn $name(self $(, $other: Self)?) -> $result {
                #[cfg(feature = "enhanced-determinism")]
                return libm::Libm::<Self>::$portable(self $(, $other)?);
                #[cfg(not(feature = "enhanced-determinism"))]
                self.$standard($($other)?)
            }
        )*}
    };
}

maths! {
    sine() -> Self = sin or sin;
    cosine() -> Self = cos or cos;
    sine_cosine() -> (Self, Self) = sin_cos or sincos;
    tangent() -> Self = tan or tan;
    arcsine() -> Self = asin or asin;
    arccosine() -> Self = acos or acos;
    arctangent() -> Self = atan or atan;
    arctangent2(x) -> Self = atan2 or atan2;
    hyperbolic_tangent() -> Self = tanh or tanh;
    exponential() -> Self = exp or exp;
    power_of_two() -> Self = exp2 or exp2;
    logarithm() -> Self = ln or log;
    raised_to(power) -> Self = powf or pow;
    cube_root() -> Self = cbrt or cbrt;
    hypotenuse(other) -> Self = hypot or hypot;
}
