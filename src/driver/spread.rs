//! Spreads work on the drivers over the cores. Each item is worked on alone, so the result is the same on any number.

/// Fewer drivers than this are not worth waking another thread for.
#[cfg(feature = "parallel")]
const FEWEST_IN_PARALLEL: usize = 128;
/// Each thread gets this many batches, so that one slow batch does not hold up the rest.
#[cfg(feature = "parallel")]
const BATCHES_PER_THREAD: usize = 4;

/// Calls `work` on every item, with a scratch space that no other thread has meanwhile.
pub(super) fn for_each<T: Send, S: Send + Default>(
    items: &mut [T],
    scratch: &mut Vec<S>,
    work: impl Fn(&mut T, &mut S) + Sync,
) {
    #[cfg(feature = "parallel")]
    if items.len() >= FEWEST_IN_PARALLEL && rayon::current_num_threads() > 1 {
        use rayon::prelude::*;
        scratch.resize_with(BATCHES_PER_THREAD * rayon::current_num_threads(), S::default);
        let batches = items.par_chunks_mut(items.len().div_ceil(scratch.len())).zip(scratch.par_iter_mut());
        return batches.for_each(|(batch, scratch)| batch.iter_mut().for_each(|item| work(item, scratch)));
    }
    scratch.resize_with(1, S::default);
    items.iter_mut().for_each(|item| work(item, &mut scratch[0]));
}
