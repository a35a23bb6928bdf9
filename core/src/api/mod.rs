//! The typed form of every tool and of the host's methods.
//!
//! Each tool has a `…Params` type, whose `new` takes what is required and whose other methods set the rest.
//! [`Session`] has a method of the tool's name that takes it. Any of them also makes a [`Step`].
//!
//! ```no_run
//! use wellworn::api::{BatchParams, ClickParams, NavigateParams, Outcome, Query, Step, TypeParams};
//! use wellworn::{Config, Session};
//!
//! let session = Session::new(Config::default())?;
//! session.navigate(NavigateParams::new("https://shop.test"))?;
//! let report = session.batch(BatchParams::new([
//!     Step::from(TypeParams::new(Query::new().label("Product"), "Brass hinge")),
//!     Step::from(ClickParams::new(Query::new().role("button").name("Order"))).label("submit"),
//! ]))?;
//! assert_eq!(report.outcome, Outcome::Completed);
//! # Ok::<(), wellworn::Error>(())
//! ```

mod methods;
mod rows;
mod types;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use types::*;

use crate::error::{Code, Error, Result};
use crate::model::to_json;
use crate::session::Session;

/// One tool's parameters.
pub trait Tool: Serialize {
    /// What [`Session::call`] knows the tool by.
    const NAME: &str;
    /// What it gives.
    type Output: DeserializeOwned;
}

/// ```
/// use wellworn::api::{ClickParams, Step};
///
/// let step = Step::from(ClickParams::new("e3").timeout_ms(500));
/// let json = serde_json::json!({"tool": "click", "params": {"target": "e3", "timeoutMs": 500}});
/// assert_eq!(serde_json::to_value(step).unwrap(), json);
/// ```
impl<T: Tool> From<T> for Step {
    fn from(params: T) -> Self {
        let Value::Object(params) = to_json(params) else { return Self::new(T::NAME) };
        Self::new(T::NAME).params(params)
    }
}

impl Step {
    /// A loop over a list, such as `${ARG:lines}`. Its steps call each item `${ITEM:item}`, unless [`Step::item`] names it.
    pub fn each(list: impl Into<String>, steps: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::new("").for_each(list).steps(steps)
    }
}

impl Session {
    /// Calls whichever tool these are the parameters of.
    pub fn run<T: Tool>(&self, params: T) -> Result<T::Output> {
        typed(self.call(T::NAME, to_json(params))?)
    }
}

fn typed<T: DeserializeOwned>(result: Value) -> Result<T> {
    serde_path_to_error::deserialize(result).map_err(|error| {
        Error::new(
            Code::Internal,
            format!("the call was made, but its result does not fit its type: {error}"),
        )
    })
}
