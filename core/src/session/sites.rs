//! The host's side of sites.
