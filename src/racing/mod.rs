//! Racing lines.
