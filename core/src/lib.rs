//! An embeddable browser for AI agents: scout a page in a few hundred tokens, act in batches, and replay
//! what worked in one call.
//!
//! ```no_run
//! use serde_json::json;
//! use wellworn::{Config, Session};
//!
//! let session = Session::new(Config::default())?;
//! let page = session.call("start_task", json!({"intent": "look around", "url": "https://shop.test"}))?;
//! println!("{}", wellworn::model_text(&page));
//! # Ok::<(), wellworn::Error>(())
//! ```

#![warn(missing_docs)]
#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used, clippy::panic))]

pub mod api;
mod browser;
mod browser_tool;
mod cancel;
mod cdp;
mod deadline;
mod error;
mod flows;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzzing;
mod goal;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
mod live_view;
mod macros;
mod model;
mod net;
mod page;
mod plans;
mod registry;
mod session;
mod sites;
mod steps;
mod store;
mod tab;
mod task;
mod toolset;

pub use browser::Install;
pub use cancel::Cancel;
pub use error::{Code, Error, Result};
pub use flows::rows::Rows;
pub use model::chat::{HostModel, Model, ModelError, ModelReply, ModelRequest};
pub use model::config::{
    BrowserConfig, Config, Credentials, Device, Endpoint, Geolocation, GoalConfig, PageConfig, Policy,
    Secret, SecretSource, Traces,
};
pub use model::run::gate::GateAnswer;
pub use model::run::report::Engine;
pub use model::run::report::model_text;
pub use registry::PushOptions;
pub use session::{Host, Progress, Session};
pub use store::files::{read_json, read_text, with_json_file, with_json_from};
pub use tab::HumanWait;
pub use task::Demonstration;
pub use toolset::{Definition, Image, Reply, ToolFormat, Toolset};
