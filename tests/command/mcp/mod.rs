//! `wellworn mcp`, through the official clients.

mod client;
mod flows;
mod gates;
mod http;
mod journey;
mod leaving;
mod policy;
mod wire;
