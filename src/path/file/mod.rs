//! Path files.
