//! The library, in a real browser against servers on loopback. Each module is a behaviour.

mod accessible_names;
mod browsers;
mod console;
mod documents;
mod drag;
mod hard_pages;
mod large_pages;
mod network;
mod pictures;
mod policy;
mod snapshot;
mod storage;
mod transfer;
mod waiting;
mod walls;
