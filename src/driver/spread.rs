//! Spreads work on the drivers over the cores. Each is worked on alone, so the result is the same on any number.

/// Drivers are handed out this many at a time.
pub(super) const BATCH: usize = 32;

/// Calls `work` on every batch, with a scratch space that no other thread has meanwhile. Other threads help if that
/// `is_worthwhile`.
pub(super) fn for_each<B: Send, S: Send + Default>(
    batches: impl DoubleEndedIterator<Item = B> + Send,
    scratch: &mut Vec<S>,
    #[cfg_attr(not(feature = "parallel"), expect(unused_variables, reason = "there are no other threads"))]
    is_worthwhile: bool,
    work: impl Fn(B, &mut S) + Sync,
) {
    #[cfg(feature = "parallel")]
    if is_worthwhile && rayon::current_num_threads() > 1 {
        scratch.resize_with(rayon::current_num_threads(), S::default);
        let (batches, (own, others)) = (std::sync::Mutex::new(batches), scratch.split_at_mut(1));
        // This thread begins at once, and from the front, so that its drivers stay in its cache from pass to pass.
        let run = |scratch: &mut S, is_own: bool| {
            let next = || batches.lock().ok().and_then(|mut left| if is_own { left.next() } else { left.next_back() });
            std::iter::from_fn(next).for_each(|batch| work(batch, scratch));
        };
        return rayon::in_place_scope(|scope| {
            others.iter_mut().for_each(|scratch| scope.spawn(|_| run(scratch, false)));
            run(&mut own[0], true);
        });
    }
    scratch.resize_with(scratch.len().max(1), S::default);
    batches.for_each(|batch| work(batch, &mut scratch[0]));
}
