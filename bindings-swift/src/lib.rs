//! The bridge, in uniffi's types. After changing it, run `scripts/generate ffi`.

use std::sync::Arc;

use wellworn_bridge as bridge;

uniffi::setup_scaffolding!();

#[derive(Debug, uniffi::Error)]
pub enum NativeError {
    Failure { json: String },
}

impl std::fmt::Display for NativeError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self::Failure { json } = self;
        f.write_str(json)
    }
}

impl From<bridge::Failure> for NativeError {
    fn from(bridge::Failure(json): bridge::Failure) -> Self {
        Self::Failure { json }
    }
}

#[uniffi::export(callback_interface)]
pub trait NativeListener: Send + Sync {
    fn deliver(&self, event: String, json: String);
}

fn listen(listener: Box<dyn NativeListener>) -> bridge::Listener {
    Arc::new(move |event, json| listener.deliver(event.name().to_owned(), json))
}

#[derive(uniffi::Object)]
pub struct NativeCall(bridge::Call);

#[uniffi::export]
impl NativeCall {
    pub fn cancel(&self) {
        self.0.cancel();
    }

    pub fn answer(&self, json: String) {
        self.0.answer(json);
    }
}

#[derive(uniffi::Object)]
pub struct NativeSession(bridge::Session);

#[uniffi::export]
impl NativeSession {
    #[uniffi::constructor]
    pub fn new(settings: &str, steps: bool, secrets: bool) -> Result<Self, NativeError> {
        Ok(Self(bridge::Session::open(settings, bridge::Hooks { steps, secrets, model: false })?))
    }

    pub fn call(&self, tool: String, params: String, listener: Box<dyn NativeListener>) -> NativeCall {
        NativeCall(self.0.call(tool, params, listen(listener)))
    }

    pub fn host(&self, method: String, params: String, listener: Box<dyn NativeListener>) -> NativeCall {
        NativeCall(self.0.host(method, params, listen(listener)))
    }

    pub fn close(&self, listener: Box<dyn NativeListener>) -> NativeCall {
        NativeCall(self.0.close(listen(listener)))
    }
}

#[uniffi::export]
pub fn native_tools() -> Result<String, NativeError> {
    Ok(bridge::tools()?)
}

#[uniffi::export]
pub fn native_model_text(result: &str) -> Result<String, NativeError> {
    Ok(bridge::model_text(result)?)
}

#[uniffi::export]
pub fn native_close_all() {
    bridge::close_all();
}
