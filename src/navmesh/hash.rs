//! Fingerprints, some of which are saved in files: so they are the same on every platform, and in every release.

#[inline]
pub(crate) fn mix(state: u64, value: u64) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let product = (state.rotate_left(5) ^ value).wrapping_add(1).wrapping_mul(GOLDEN_RATIO);
    product ^ (product >> 32)
}

pub(crate) fn mix_floats(state: u64, values: impl IntoIterator<Item = f32>) -> u64 {
    values.into_iter().fold(state, |state, value| mix(state, value.to_bits().into()))
}
