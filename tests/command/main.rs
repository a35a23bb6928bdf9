//! The `wellworn` command, run as a process.

mod bench;
mod browse;
mod django;
mod exits;
mod files;
mod flows;
mod install;
mod kills;
mod limits;
mod macros;
mod mcp;
mod registry;
mod rows;
mod shell;
mod sites;
