//! The host's side of macros.
