//! `wellworn mcp`, through the official clients.

mod client;
mod flows;
mod gates;
mod http;
mod journey;
mod leaving;
mod policy;
mod wire;

/// The parameters of `initialize`, for a test that speaks the protocol itself.
fn hello() -> serde_json::Value {
    serde_json::json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}})
}
