//! The addon: the bridge, in JavaScript's types. `lib/native.cjs` describes it.
//!
//! What it throws has the JSON of an error as its message.

use std::sync::Arc;

use napi::bindgen_prelude::{FnArgs, Function};
use napi::threadsafe_function::ThreadsafeFunctionCallMode;
use napi::{Error, Result};
use napi_derive::napi;
use wellworn_bridge as bridge;

type Deliver<'a> = Function<'a, FnArgs<(String, String)>, ()>;

fn throw(bridge::Failure(json): bridge::Failure) -> Error {
    Error::from_reason(json)
}

/// It keeps the event loop alive until it is dropped, which is when its call ends.
fn listener(deliver: Deliver) -> Result<bridge::Listener> {
    let deliver = deliver.build_threadsafe_function().callee_handled::<false>().build()?;
    Ok(Arc::new(move |event, json| {
        deliver.call((event.name().to_owned(), json).into(), ThreadsafeFunctionCallMode::NonBlocking);
    }))
}

#[napi]
pub struct Call(bridge::Call);

#[napi]
impl Call {
    #[napi(catch_unwind)]
    pub fn cancel(&self) {
        self.0.cancel();
    }

    #[napi(catch_unwind)]
    pub fn answer(&self, json: String) {
        self.0.answer(json);
    }
}

#[napi]
pub struct Session(bridge::Session);

#[napi]
impl Session {
    #[napi(constructor, catch_unwind)]
    pub fn new(settings: String, steps: bool, secrets: bool, model: bool) -> Result<Self> {
        bridge::Session::open(&settings, bridge::Hooks { steps, secrets, model }).map(Self).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn call(&self, tool: String, params: String, deliver: Deliver) -> Result<Call> {
        Ok(Call(self.0.call(tool, params, listener(deliver)?)))
    }

    #[napi(catch_unwind)]
    pub fn host(&self, method: String, params: String, deliver: Deliver) -> Result<Call> {
        Ok(Call(self.0.host(method, params, listener(deliver)?)))
    }

    #[napi(catch_unwind)]
    pub fn close(&self, deliver: Deliver) -> Result<Call> {
        Ok(Call(self.0.close(listener(deliver)?)))
    }
}

#[napi]
pub fn tools() -> Result<String> {
    bridge::tools().map_err(throw)
}

#[napi]
pub fn model_text(result: String) -> Result<String> {
    bridge::model_text(&result).map_err(throw)
}

#[napi]
pub fn version() -> &'static str {
    bridge::VERSION
}

#[napi(catch_unwind)]
pub fn close_all() {
    bridge::close_all();
}

#[napi]
pub fn command(program: Vec<String>, args: Vec<String>) -> u8 {
    let program = program.into_iter().map(Into::into).collect();
    bridge::command(|| wellworn_cli::main_as(program, args.into_iter().map(Into::into)))
}
