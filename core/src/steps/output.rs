//! What a call gives. It stays the tool's own type until the session hands it to a caller.

use std::any::Any;

use serde::Serialize;
use serde_json::Value;

use crate::error::{Code, Error, Result};
use crate::model::run::gate::Gate;
use crate::model::run::report::{FunctionReport, Report, model_text};
use crate::model::to_json;

trait Typed: Any {
    fn into_json(self: Box<Self>) -> Value;
}

impl<T: Serialize + Any> Typed for T {
    fn into_json(mut self: Box<Self>) -> Value {
        // A step's result is JSON already, and may be large.
        match (&mut *self as &mut dyn Any).downcast_mut::<Value>() {
            Some(json) => json.take(),
            None => to_json(&*self),
        }
    }
}

pub(crate) struct Output {
    value: Box<dyn Typed>,
    /// What a task has to add to the result's text.
    lines: Vec<String>,
    gate: Option<Gate>,
}

impl Output {
    pub fn of(value: impl Serialize + Any) -> Self {
        Self { value: Box::new(value), lines: Vec::new(), gate: None }
    }

    /// The tool's own result. A step's is JSON, since a later step may name any part of it.
    pub fn take<T: Any>(self) -> Result<T> {
        let value: Box<dyn Any> = self.value;
        let wrong = |_| Error::new(Code::Internal, "a tool gave another kind of result. Please report it.");
        value.downcast().map(|value| *value).map_err(wrong)
    }

    /// The report, if it is a run's.
    pub fn report(&mut self) -> Option<&mut Report> {
        let value: &mut dyn Any = &mut *self.value;
        match value.is::<Report>() {
            true => value.downcast_mut(),
            false => value.downcast_mut::<FunctionReport>().map(|it| &mut it.report),
        }
    }

    pub fn add_line(&mut self, line: &str) {
        match self.report() {
            Some(report) => report.text += &format!("\n{line}"),
            None => self.lines.push(line.to_owned()),
        }
    }

    /// Says that the task has stopped at this gate.
    pub fn stop_at(&mut self, gate: Gate) {
        self.add_line(&gate.to_string());
        self.gate = Some(gate);
    }

    pub fn into_json(self) -> Value {
        let mut json = self.value.into_json();
        let text = (!self.lines.is_empty()).then(|| {
            let own = json["text"].as_str().map_or_else(|| model_text(&json), str::to_owned);
            [vec![own], self.lines].concat().join("\n")
        });
        if let Some(fields) = json.as_object_mut() {
            fields.extend(text.map(|text| ("text".to_owned(), text.into())));
            fields.extend(self.gate.map(|gate| ("gate".to_owned(), to_json(gate))));
        }
        json
    }
}
