//! `wellworn._native`: the bridge, in Python's types. `wellworn/_native.pyi` describes it.

use std::ffi::OsString;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use parking_lot::RwLock;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use wellworn_bridge as bridge;

pyo3::create_exception!(wellworn._native, Failure, PyException, "Its argument is the JSON of an error.");

fn raise(bridge::Failure(json): bridge::Failure) -> PyErr {
    Failure::new_err(json)
}

/// A native thread that holds or asks for the GIL while the interpreter is torn down crashes the process. So
/// each holds `DELIVERING` meanwhile, the exit waits for them, and after that none begins.
static DELIVERING: RwLock<()> = RwLock::new(());
static IS_EXITING: AtomicBool = AtomicBool::new(false);

fn listener(deliver: Py<PyAny>) -> bridge::Listener {
    let caller = thread::current().id();
    Arc::new(move |event, json| {
        let _delivering = DELIVERING.read_recursive();
        if IS_EXITING.load(Ordering::SeqCst) && thread::current().id() != caller {
            return;
        }
        Python::try_attach(|py| {
            if let Err(error) = deliver.call1(py, ((event.name(), json),)) {
                error.write_unraisable(py, Some(deliver.bind(py)));
            }
        });
    })
}

#[pyclass(frozen, module = "wellworn._native")]
struct Call(bridge::Call);

#[pymethods]
impl Call {
    fn cancel(&self) {
        self.0.cancel();
    }

    fn answer(&self, json: String) {
        self.0.answer(json);
    }

    fn has_ended(&self) -> bool {
        self.0.has_ended()
    }
}

/// Ctrl-C can strike before Python has put the handle anywhere.
impl Drop for Call {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

#[pyclass(frozen, module = "wellworn._native")]
struct Session(bridge::Session);

#[pymethods]
impl Session {
    #[new]
    fn new(py: Python, settings: &str, steps: bool, secrets: bool, model: bool) -> PyResult<Self> {
        py.detach(|| bridge::Session::open(settings, bridge::Hooks { steps, secrets, model }))
            .map(Self)
            .map_err(raise)
    }

    fn call(&self, tool: String, params: String, deliver: Py<PyAny>) -> Call {
        Call(self.0.call(tool, params, listener(deliver)))
    }

    fn host(&self, method: String, params: String, deliver: Py<PyAny>) -> Call {
        Call(self.0.host(method, params, listener(deliver)))
    }

    fn close(&self, deliver: Py<PyAny>) -> Call {
        Call(self.0.close(listener(deliver)))
    }
}

#[pyfunction]
fn tools() -> PyResult<String> {
    bridge::tools().map_err(raise)
}

#[pyfunction]
fn model_text(result: &str) -> PyResult<String> {
    bridge::model_text(result).map_err(raise)
}

#[pyfunction]
fn close_all(py: Python) {
    py.detach(|| {
        bridge::close_all();
        IS_EXITING.store(true, Ordering::SeqCst);
        // In a forked child, it may be held by a thread that is not there.
        drop(DELIVERING.try_write_for(Duration::from_secs(5)));
    });
}

#[pyfunction]
fn command(py: Python, program: Vec<OsString>, args: Vec<OsString>) -> u8 {
    py.detach(|| bridge::command(|| wellworn_cli::main_as(program, args)))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Call, Failure, Session, close_all, command, model_text, tools};

    #[pymodule_export]
    const VERSION: &str = super::bridge::VERSION;
}
