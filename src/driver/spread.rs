//! Spreads work on the drivers over the cores. Each item is worked on alone, so the result is the same on any number.

/// Fewer drivers than this are not worth waking another thread for.
#[cfg(feature = "parallel")]
const FEWEST_IN_PARALLEL: usize = 128;
#[cfg(feature = "parallel")]
const FEWEST_FOR_LIGHT_WORK: usize = 512;
/// Each thread gets this many batches, so that one slow batch does not hold up the rest.
#[cfg(feature = "parallel")]
const BATCHES_PER_THREAD: usize = 4;

/// Memory is fetched for this many cars at a time, which fits in the nearest cache.
pub(crate) const WARMED_TOGETHER: usize = 16;

/// Calls `warm` and then `work` on every item, with a scratch space that no other thread has meanwhile.
pub(super) fn for_each<T: Send, S: Send + Default>(
    items: &mut [T],
    scratch: &mut Vec<S>,
    warm: impl Fn(&T) + Sync,
    work: impl Fn(&mut T, &mut S) + Sync,
) {
    let run = |items: &mut [T], scratch: &mut S| {
        for few in items.chunks_mut(WARMED_TOGETHER) {
            few.iter().for_each(&warm);
            few.iter_mut().for_each(|item| work(item, scratch));
        }
    };
    #[cfg(feature = "parallel")]
    if items.len() >= FEWEST_IN_PARALLEL && rayon::current_num_threads() > 1 {
        use rayon::prelude::*;
        scratch.resize_with(BATCHES_PER_THREAD * rayon::current_num_threads(), S::default);
        let batches = items.par_chunks_mut(items.len().div_ceil(scratch.len())).zip(scratch.par_iter_mut());
        return batches.for_each(|(batch, scratch)| run(batch, scratch));
    }
    scratch.resize_with(1, S::default);
    run(items, &mut scratch[0]);
}

/// Calls `work` on a few items at a time, with as many of `others` from the same places.
pub(super) fn for_each_batch<T: Send, U: Send>(
    items: &mut [T],
    others: &mut [U],
    work: impl Fn(&mut [T], &mut [U]) + Sync,
) {
    #[cfg(feature = "parallel")]
    if items.len() >= FEWEST_FOR_LIGHT_WORK && rayon::current_num_threads() > 1 {
        use rayon::prelude::*;
        let batches = items.par_chunks_mut(WARMED_TOGETHER).zip(others.par_chunks_mut(WARMED_TOGETHER));
        return batches
            .with_min_len(FEWEST_IN_PARALLEL / WARMED_TOGETHER)
            .for_each(|(items, others)| work(items, others));
    }
    items
        .chunks_mut(WARMED_TOGETHER)
        .zip(others.chunks_mut(WARMED_TOGETHER))
        .for_each(|(items, others)| work(items, others));
}
