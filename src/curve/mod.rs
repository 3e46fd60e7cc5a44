//! Editable response curves.
