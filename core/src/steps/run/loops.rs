//! `forEach`: a pass of a loop's steps for each item of a list.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;

use super::script::{Cursor, ScriptRun, Way};
use crate::error::Result;
use crate::model::changes::Changes;
use crate::model::limits::PASSES;
use crate::model::run::position::Position;
use crate::model::script::step::{OnError, Step, walk};
use crate::steps::bindings::{List, Pass, stored_output};
use crate::steps::{Context, Performed, Redactions};

/// The results of one named step, a pass to an entry.
#[derive(Default)]
struct Gathered {
    /// As the caller gets them.
    told: Vec<Value>,
    /// As later steps get them.
    raw: Vec<Value>,
    redactions: Redactions,
}

impl ScriptRun {
    pub(super) fn run_loop(&mut self, cursor: Cursor, cx: &mut Context) -> Result<Way> {
        let (at, step) = (cursor.at, cursor.step());
        let list = match self.list_of(cursor, cx) {
            Ok(Some(list)) => Arc::new(list),
            Ok(None) => return Ok(Way::On),
            Err(error) => {
                return Ok(self.conclude(cursor, &Performed::with(Err(error.within(step.title()))), cx));
            }
        };
        let names = BTreeSet::from_iter(walk(&step.steps).filter_map(|it| it.output.as_ref()));
        let mut gathered: BTreeMap<_, _> =
            names.into_iter().map(|name| (name, Gathered::default())).collect();
        gathered.keys().for_each(|name| _ = self.take_output(name));
        let (name, forgives) = (step.item_name().to_owned(), step.on_error == OnError::Continue);
        self.forgiving_loops += usize::from(forgives);
        let mut way = Way::On;
        for n in 0..list.items.len() {
            let first = at.in_pass(n + 1);
            self.runner.bindings.passes.push(Pass { name: name.clone(), list: list.clone(), n });
            let taken = self.runner.journal.len();
            way = self.run_steps(&step.steps, first, cx)?;
            self.runner.bindings.passes.pop();
            for (name, all) in &mut gathered {
                let (told, raw, redactions) = self.take_output(name);
                all.told.push(told);
                all.raw.push(raw);
                all.redactions.add(&redactions);
            }
            way = if way == Way::NextPass && forgives { Way::On } else { way };
            if way != Way::On {
                break;
            }
            if at.within.is_empty() && self.runner.journal.len() > taken && self.runner.head.request.is_some()
            {
                // A later try must find each commit in the pass that caused it.
                self.runner.await_trailing_writes(cx);
                self.runner.close_pass(cx);
            }
        }
        self.forgiving_loops -= usize::from(forgives);
        for (name, Gathered { told, raw, redactions }) in gathered {
            self.runner.report.outputs.insert(name.clone(), told.into());
            self.runner.bindings.outputs.insert(name.clone(), Arc::new((raw.into(), redactions)));
        }
        self.runner.bindings.past_lists.insert(name, list);
        Ok(way)
    }

    /// There is none if the loop is skipped. One that an earlier try began keeps the list that it had then.
    fn list_of(&mut self, cursor: Cursor, cx: &mut Context) -> Result<Option<List>> {
        let (at, step) = (cursor.at, cursor.step());
        if let Some(begun) = self.earlier.get(at).filter(|it| it.line.ok && !it.line.skipped) {
            return self.runner.bindings.list_again(step, Some(begun)).map(Some);
        }
        if self.is_behind(at) {
            return Ok(None);
        }
        if self.is_skipped(cursor, cx)? {
            self.runner.skip(at, step, cx);
            return Ok(None);
        }
        let list = self.runner.bindings.list_again(step, None)?;
        self.passes += list.items.len();
        PASSES.check(self.passes)?;
        self.runner.open_loop(at, step, &list, cx)?;
        let warnings =
            list.lack.iter().map(|lack| format!("{} may not have every item: {lack}", step.place(at)));
        self.runner.warn_of(&Changes { warnings: warnings.collect(), ..Changes::default() });
        Ok(Some(list))
    }

    /// It is null if the step was skipped, or failed.
    fn take_output(&mut self, name: &str) -> (Value, Value, Redactions) {
        let told = self.runner.report.outputs.shift_remove(name).unwrap_or_default();
        let (raw, redactions) =
            self.runner.bindings.outputs.remove(name).map(Arc::unwrap_or_clone).unwrap_or_default();
        (told, raw, redactions)
    }

    /// Gives a step inside a loop the result that it had in an earlier try.
    pub(super) fn restore_output(&mut self, at: &Position, step: &Step) {
        let kept = self.earlier.get(at).and_then(|it| it.value.as_ref());
        if let Some((name, value)) = step.output.as_ref().zip(kept) {
            self.runner.report.outputs.insert(name.clone(), value.clone());
            self.runner.bindings.outputs.insert(name.clone(), stored_output(value.clone()));
        }
    }
}
