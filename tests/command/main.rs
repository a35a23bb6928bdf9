//! The `wellworn` command, run as a process.

#![expect(deprecated, reason = "the host's untyped methods have to keep working")]

mod bench;
mod browse;
mod django;
mod exits;
mod export;
mod extension;
mod files;
mod flows;
mod hosted;
mod install;
mod kills;
mod limits;
mod machines;
mod macros;
mod mcp;
mod portal;
mod record;
mod registry;
mod rows;
mod session;
mod shell;
mod sites;
mod workbooks;
