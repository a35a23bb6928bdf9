//! Refuses bad input before any step of a run has been sent.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::bindings::{Bindings, Call, List, Pass};
use super::{Redactions, Workspace};
use crate::error::{Code, Error, Result};
use crate::model::limits::{LOOP_DEPTH, PASSES};
use crate::model::parse::unknown;
use crate::model::script::step::{Step, When, walk};
use crate::model::script::traits::Kind;
use crate::model::text::template::{Slot, SlotKind, sole_slot};

/// What depends on an earlier step's value is checked again when it is known.
struct Validation<'a> {
    bindings: Bindings,
    workspace: &'a mut Workspace,
    /// The outputs of the steps so far.
    named: BTreeSet<String>,
    /// The items of the loops that it is in, whose lists the page will give.
    unread: Vec<String>,
    passes: usize,
}

impl Bindings {
    /// Checks the steps from `first` on. A loop over a list that the caller gave is checked for each item.
    pub fn validate(&self, steps: &[Step], first: usize, workspace: &mut Workspace) -> Result<()> {
        self.validation(workspace).steps(steps, first)
    }

    pub fn validate_step(&self, step: &Step, workspace: &mut Workspace) -> Result<()> {
        self.validation(workspace).call(step)
    }

    fn validation<'a>(&self, workspace: &'a mut Workspace) -> Validation<'a> {
        let named = self.outputs.keys().cloned().collect();
        Validation { bindings: self.clone(), workspace, named, unread: Vec::new(), passes: 0 }
    }
}

impl Validation<'_> {
    fn steps(&mut self, steps: &[Step], first: usize) -> Result<()> {
        for (i, step) in steps.iter().enumerate() {
            let checked = match (&step.when, &step.for_each) {
                _ if i < first => Ok(()),
                (Some(When::Arg(name)), _) if !self.bindings.args.contains_key(name) => Ok(()),
                (Some(When::LaterPass), _) if self.bindings.passes.is_empty() => {
                    Err(Error::bad_input("\"laterPass\" is for a step inside a loop"))
                }
                (_, Some(list)) => self.each(step, list),
                (_, None) => self.call(step),
            };
            checked.map_err(|error| error.within(step.place(i)))?;
            let is_reached = i >= first
                && !matches!(&step.when, Some(When::Arg(name)) if !self.bindings.args.contains_key(name));
            let outputs = walk(std::slice::from_ref(step)).filter_map(|it| it.output.clone());
            self.named.extend(outputs.filter(|_| is_reached));
            if step.is_loop() {
                self.bindings.past_lists.entry(step.item_name().to_owned()).or_default();
            }
        }
        Ok(())
    }

    fn each(&mut self, step: &Step, source: &str) -> Result<()> {
        LOOP_DEPTH.check(self.bindings.passes.len() + 1)?;
        let (name, outer) = (step.item_name().to_owned(), self.named.clone());
        if self.bindings.passes.iter().any(|pass| pass.name == name) {
            return Err(Error::bad_input(format!(
                "an outer loop calls its item \"{name}\" too. Give this one another \"item\"."
            )));
        }
        let is_unread = sole_slot(source).map(|slot| self.is_unread(slot)).transpose()? == Some(true);
        let list = if is_unread { List::default() } else { self.bindings.list(source)? };
        self.passes += list.items.len();
        PASSES.check(self.passes)?;
        // The steps of a loop with no items are checked all the same, as if the page were to give one.
        let has_items = !list.items.is_empty();
        self.unread.extend((!has_items).then(|| name.clone()));
        let list = Arc::new(list);
        for n in 0..list.items.len().max(1) {
            self.named.clone_from(&outer);
            walk(&step.steps).filter_map(|it| it.output.as_ref()).for_each(|own| _ = self.named.remove(own));
            self.bindings.passes.push(Pass { name: name.clone(), list: list.clone(), n });
            self.steps(&step.steps, 0)?;
            self.bindings.passes.pop();
        }
        self.unread.retain(|other| *other != name);
        Ok(())
    }

    /// Whether only the run will show its value.
    fn is_unread(&self, slot: Slot) -> Result<bool> {
        match slot.kind {
            SlotKind::Out if self.named.contains(slot.root()) => Ok(true),
            SlotKind::Out => {
                Err(Error::bad_input(unknown("output", slot.root(), self.named.iter().map(String::as_str))))
            }
            _ => Ok(slot.kind == SlotKind::Item && self.unread.iter().any(|name| name == slot.root())),
        }
    }

    fn call(&mut self, step: &Step) -> Result<()> {
        let declaration = self.workspace.catalogue.get(&step.tool)?;
        let mut validate = || {
            check_keys(step, declaration.traits.kind)?;
            let is_guess = Cell::new(false);
            let filled =
                self.bindings.fill_with(step, self.workspace, |slot| match self.is_unread(slot)? {
                    true => {
                        is_guess.set(true);
                        Ok(("0".to_owned(), Redactions::default()))
                    }
                    false => self.bindings.read(slot),
                })?;
            let Call { tool, .. } = Call::read(declaration, filled.step.params)?;
            tool.check_callee(self.workspace, self.bindings.replay.as_ref(), !is_guess.get())?;
            match tool.check(self.workspace.policy()) {
                Err(error) if is_guess.get() && error.code() == Code::BadInput => Ok(()),
                checked => checked,
            }
        };
        validate().map_err(|error| self.workspace.vault.lock().redact_error(error.within(&step.tool)))
    }
}

fn check_keys(step: &Step, kind: Kind) -> Result<()> {
    Err(Error::bad_input(match () {
        () if kind == Kind::Call => "it cannot be a step. Call it by itself.",
        () if step.output.as_ref().is_some_and(|name| name.is_empty() || name.contains(['.', '}'])) => {
            "the name in \"as\" must be a word, with no dot"
        }
        () if step.optional && step.target_key().is_none() && !step.params.contains_key("selector") => {
            "only a step with a target can be optional. Use \"when\" or onError"
        }
        () if step.pre.iter().any(|assertion| assertion.check.layer() == "network") => {
            "a network check sees what its step caused, so it belongs in expect"
        }
        () => return Ok(()),
    }))
}
