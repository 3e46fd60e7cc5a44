//! Widgets that edit one thing each, and know nothing of the session.

mod curve;
pub(super) mod graph;
mod path;
pub(super) mod pedals;

#[derive(Default)]
pub(super) struct Editors {
    pub curve: curve::CurveEditor,
    pub path: path::PathEditor,
}
