//! Runs the caller's JavaScript in the page's own world.

use serde_json::Value;

use crate::cdp::protocol::runtime::{
    Argument, CallFunctionOn, Evaluate, Evaluated, ReleaseObjectGroup, RemoteObject, TerminateExecution,
};
use crate::cdp::{Command, Fault};
use crate::error::{Code, Error, Result};
use crate::page::Page;
use crate::page::calls::Begin;

/// Calls a function with the arguments, awaits a promise, and gives an element's HTML.
const UNWRAP: &str = include_str!("../script/generated/unwrap.js");

impl Page {
    /// Runs `code` as a step: it may do anything, so what it causes is waited for.
    pub fn run_js(&mut self, code: &str, args: &Value) -> Result<Value> {
        let document = self.reading(|page| page.tab.main_document(page.deadline()))?;
        self.admit(&document, None)?;
        self.begin();
        document.send(Begin {});
        self.note_input();
        let value = self.evaluate(code, args);
        if !value.as_ref().is_err_and(|error| error.code() == Code::Timeout) {
            self.settle(None)?;
        }
        // Code that navigates is cut off by its own success.
        value.or_else(
            |error| if error.is_stale() && !document.is_current() { Ok(Value::Null) } else { Err(error) },
        )
    }

    /// `code` is an expression, a function, or statements that may `await` and `return`.
    pub fn evaluate(&self, code: &str, args: &Value) -> Result<Value> {
        let run = |expression: &str| {
            let timeout = self.deadline().remaining().as_millis() as u64;
            // In a block, so that its declarations do not become the page's globals.
            let block = Evaluate::of(&format!("{{{expression}\n}}"));
            self.thrown_or(Evaluate {
                repl_mode: Some(true),
                timeout: Some(timeout),
                object_group: Some(GROUP),
                ..block
            })
        };
        let is_object = code.trim_start().starts_with('{') && code.trim_end().ends_with('}');
        let is_function =
            ["function", "async function"].iter().any(|start| code.trim_start().starts_with(start))
                && code.trim_end().ends_with('}');
        let first = if is_object || is_function { run(&format!("({code}\n)")) } else { run(code) };
        let result = match first {
            // Nothing has run: the code did not compile as it stood.
            Err(Failure::Uncompiled(_)) => run(&format!("(async () => {{{code}\n}})()")),
            other => other,
        };
        let value = result.and_then(|remote| match &remote.object_id {
            Some(object) => {
                self.thrown_or(CallFunctionOn::new(UNWRAP, object, [Argument::Value(args.to_string())]))
            }
            None => Ok(remote),
        });
        if value.is_err() && self.deadline().is_cancelled() {
            self.stop_runaway_code();
        }
        self.tab.channel.send(ReleaseObjectGroup { object_group: GROUP });
        match value {
            Ok(RemoteObject { value: Some(raw), .. }) => serde_json::from_str(raw.get()).map_err(|error| {
                Error::new(Code::ScriptError, format!("the value cannot be returned: {error}"))
            }),
            // NaN and BigInt have no JSON form, but have a text.
            Ok(RemoteObject { description, .. }) => Ok(description.into()),
            Err(Failure::Uncompiled(error) | Failure::Other(error)) => Err(error),
        }
    }

    /// Stops the script that holds the page's thread, if one does.
    pub(super) fn stop_runaway_code(&self) {
        let ping = || self.tab.channel.send(Evaluate::of("0"));
        let is_held = ping().wait(self.grace()).is_err_and(|fault| fault == Fault::TimedOut);
        if is_held {
            let _ = self.tab.channel.call(TerminateExecution {}, self.grace());
            // In a page that was only slow, terminating strikes whatever script comes next.
            ping();
        }
    }

    fn thrown_or<C: Command<Reply = Evaluated>>(&self, command: C) -> Result<RemoteObject, Failure> {
        let answer = self.tab.answer(&self.tab.channel.send(command), self.deadline());
        let timed_out = || {
            Error::new(
                Code::Timeout,
                "the code did not finish in time, and was stopped if it was still running.",
            )
        };
        let evaluated = match answer {
            Ok(Ok(evaluated)) => evaluated,
            Ok(Err(fault)) => {
                let cause = fault.to_string();
                return Err(Failure::Other(match () {
                    () if cause.contains("terminated") => timed_out(),
                    () if cause.contains("by value") || cause.contains("chain is too long") => {
                        Error::new(Code::ScriptError, "the value has no JSON form. Return plain data.")
                    }
                    () => Error::stale(),
                }));
            }
            Err(error) if error.code() == Code::Timeout => {
                if C::METHOD != Evaluate::METHOD {
                    self.tab.channel.send(TerminateExecution {});
                }
                return Err(Failure::Other(timed_out()));
            }
            Err(error) => return Err(Failure::Other(error)),
        };
        let Some(thrown) = evaluated.exception_details else { return Ok(evaluated.result) };
        let error = Error::new(
            Code::ScriptError,
            format!("the code threw {}", crate::model::text::quote(&thrown.message(), 500)),
        );
        Err(if C::METHOD == Evaluate::METHOD && thrown.is_compile_error() {
            Failure::Uncompiled(error)
        } else {
            Failure::Other(error)
        })
    }
}

const GROUP: &str = "wellworn-run";

enum Failure {
    Uncompiled(Error),
    Other(Error),
}
