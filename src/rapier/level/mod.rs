//! Baking from a Rapier world.
