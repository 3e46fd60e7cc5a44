//! The routes along given paths that a fleet has lately paid for.
//!
//! A path keeps its own routes. But what it has depends on threads and on other fleets, so that must not decide who waits.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::Context;
use crate::path::{Order, Route, RouteKey};

/// For at least this many seconds, a route that one driver has paid for is free to the others.
const FREE_SECONDS: f64 = 30.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct Lines {
    /// By their path, and oldest first.
    paid: BTreeMap<usize, VecDeque<RouteKey>>,
    expiries: VecDeque<(f64, usize)>,
}

impl Lines {
    fn has(&self, key: &RouteKey) -> bool {
        self.paid.get(&key.path()).is_some_and(|keys| keys.contains(key))
    }

    pub fn add(&mut self, key: RouteKey, time: f64) {
        self.tidy(time);
        if !self.has(&key) {
            self.expiries.push_back((time + FREE_SECONDS, key.path()));
            self.paid.entry(key.path()).or_default().push_back(key);
        }
    }

    fn tidy(&mut self, time: f64) {
        while let Some((_, path)) = self.expiries.pop_front_if(|expiry| expiry.0 <= time) {
            if self.paid.get_mut(&path).is_some_and(|keys| keys.pop_front().is_some() && keys.is_empty()) {
                self.paid.remove(&path);
            }
        }
    }
}

impl Context<'_> {
    /// The route, if the budget allows it now. If not, ask again in the next tick.
    pub(crate) fn fetch(&mut self, order: Order) -> Option<Arc<Route>> {
        let key = order.key();
        if !self.world.lines.has(&key) {
            self.afford(order.work()).then(|| self.mind.prepared.push(key))?;
        }
        Some(order.fetch())
    }
}
