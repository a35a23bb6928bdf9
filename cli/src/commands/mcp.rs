//! `wellworn mcp`.

use std::net::{Ipv4Addr, SocketAddr};

use clap::Args;
use serde_json::Value;
use wellworn::{Code, Config, Session, Toolset};

use super::Grants;
use crate::{CommandResult, Failure, Status};

#[derive(Args)]
pub struct Mcp {
    /// The tools to offer: default, full, browser, or flows for a tool for each flow
    #[arg(long, value_name = "SET", default_value = "default")]
    tools: Toolset,
    /// Serve Streamable HTTP on this port of loopback, to clients that have the token in WELLWORN_MCP_TOKEN
    #[arg(long, value_name = "ADDRESS", value_parser = on_loopback)]
    http: Option<SocketAddr>,
    #[command(flatten)]
    pub grants: Grants,
}

fn on_loopback(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text.trim_start_matches("localhost").trim_start_matches(':').parse::<u16>();
    let address = port.map(|port| (Ipv4Addr::LOCALHOST, port).into()).or_else(|_| text.parse::<SocketAddr>());
    match address {
        Ok(address) if address.ip().is_loopback() => Ok(address),
        Ok(_) => Err("it serves only loopback, since it has no TLS. Use 127.0.0.1, with a tunnel if need be"),
        Err(_) => Err("write it as 8931 or 127.0.0.1:8931"),
    }
}

impl Mcp {
    /// `config` is that of `session`.
    pub fn run(&self, session: Session, config: Config) -> CommandResult {
        let served = match self.http {
            Some(address) => crate::mcp::serve_http(address, config, self.tools),
            None => crate::mcp::serve(session, self.tools),
        };
        served.map_err(|error| Failure::new(Code::Protocol, format!("the MCP server stopped: {error}")))?;
        Ok((Value::Null, Status::Done))
    }
}
