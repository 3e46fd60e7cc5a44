//! rapier_baking
