//! `wellworn mcp`, through the official clients.

mod client;
mod flows;
mod gates;
mod journey;
mod leaving;
mod policy;
