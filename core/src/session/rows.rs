//! The host's side of rows.
