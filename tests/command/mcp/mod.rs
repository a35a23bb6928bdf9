//! `wellworn mcp`, through the official clients.

mod client;
mod gates;
mod journey;
mod leaving;
mod policy;
