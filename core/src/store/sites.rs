//! Site records.
