//! Drivable routes and manoeuvres.
