//! The host's side of registry.
