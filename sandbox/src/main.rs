//! The `wheelman` command.

fn main() {}
