//! The one door to what only the host may do. No tool reaches it.
//!
//! Each method is declared once, in [`methods`], and each language's typed form is generated from that.

mod methods;

use schemars::Schema;
use serde_json::{Value, json};

use super::progress::Progress;
use super::{CATALOGUE, Session};
use crate::error::{Error, Result};
use crate::model::config::Config;
use crate::model::limits::admit;
use crate::model::parse::unknown;
use crate::steps::{common_schema, schemas};
use methods::METHODS;

struct Method {
    name: &'static str,
    /// Whether it may be called while another call is under way.
    interrupts: bool,
    call: fn(&Session, &Value) -> Result<Value>,
    /// Of the parameters, and of the result.
    schemas: fn() -> (Schema, Schema),
}

/// The host's side of a session: approving flows, answering gates, reading the store. Never give it to a model.
///
/// ```
/// # let home = tempfile::tempdir().unwrap();
/// # let mut config = wellworn::Config::default();
/// # config.home = Some(home.path().to_owned());
/// let session = wellworn::Session::new(config)?;
/// assert!(session.host().list_flows()?.flows.is_empty());
/// # Ok::<(), wellworn::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Host<'a>(&'a Session);

impl Host<'_> {
    /// Calls any of the host's methods by name.
    pub fn call(&self, method: &str, params: Value) -> Result<Value> {
        let params = admit(params).map_err(|error| error.within(method))?;
        let names = METHODS.iter().map(|it| it.name);
        let found = METHODS.iter().find(|it| it.name == method);
        let found = found.ok_or_else(|| Error::bad_input(unknown("method", method, names)))?;
        (found.call)(self.0, &if params.is_null() { json!({}) } else { params })
    }

    /// Whether `method` answers at once while another call is under way. The others wait their turn.
    pub fn interrupts(method: &str) -> bool {
        METHODS.iter().any(|it| it.name == method && it.interrupts)
    }
}

impl Session {
    /// The host's methods, by name or typed.
    pub fn host(&self) -> Host<'_> {
        Host(self)
    }

    /// Every tool: its `name`, `description`, and the JSON Schemas of its `params` and `result`.
    pub fn tools() -> Vec<Value> {
        CATALOGUE.all().iter().map(|tool| describe(tool.name, tool.schemas)).collect()
    }

    /// All that a binding is generated from: `tools`, the `common` parameters that each takes, the `host`'s
    /// methods in the same form, and the JSON Schemas of `settings` and `progress`.
    pub fn schema() -> Value {
        let host: Value = METHODS.iter().map(|method| describe(method.name, method.schemas)).collect();
        let (settings, progress) = schemas::<Config, Progress>();
        json!({
            "tools": Self::tools(), "common": common_schema(), "host": host,
            "settings": settings, "progress": progress,
        })
    }
}

fn describe(name: &str, schemas: fn() -> (Schema, Schema)) -> Value {
    let (params, result) = schemas();
    json!({"name": name, "description": params.get("description"), "params": params, "result": result})
}
