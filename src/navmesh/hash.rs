//! Quick hashing that is the same on every run.

use std::hash::{BuildHasherDefault, Hasher};

/// For look-ups only: nothing may depend on its order.
pub(super) type Map<K, V> = std::collections::HashMap<K, V, BuildHasherDefault<Mixer>>;

#[inline]
pub(crate) fn mix(state: u64, value: u64) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let product = (state.rotate_left(5) ^ value).wrapping_add(1).wrapping_mul(GOLDEN_RATIO);
    product ^ (product >> 32)
}

pub(crate) fn mix_floats(state: u64, values: impl IntoIterator<Item = f32>) -> u64 {
    values.into_iter().fold(state, |state, value| mix(state, value.to_bits().into()))
}

#[derive(Clone, Copy, Default)]
pub(super) struct Mixer(u64);

impl Hasher for Mixer {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |state, &byte| mix(state, byte.into()));
    }

    #[inline]
    fn write_u32(&mut self, value: u32) {
        self.0 = mix(self.0, value.into());
    }
}
