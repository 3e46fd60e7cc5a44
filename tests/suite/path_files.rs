//! path_files
