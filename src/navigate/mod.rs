//! Getting somewhere: finding a route or a manoeuvre, driving it, and keeping it up to date.

mod aim;
mod crowd;
mod dash;
mod itinerary;
mod journey;
mod manoeuvre;
#[cfg(feature = "navmesh")]
mod meshed;
mod orders;
mod planner;
mod surroundings;
mod upkeep;

pub(crate) use dash::Dash;
pub(crate) use itinerary::{Itinerary, Stride, add_cars};
pub(crate) use journey::Journey;
pub(crate) use manoeuvre::{Manoeuvre, Manoeuvring};
pub(crate) use orders::Orders;
