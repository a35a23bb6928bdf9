//! The `wellworn` command, run as a process.

mod django;
mod exits;
mod kills;
mod shell;
