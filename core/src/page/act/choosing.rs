//! Checking boxes, and choosing from lists.

use std::time::{Duration, Instant};

use crate::error::{Code, Error, Result};
use crate::model::script::target::Target;
use crate::model::script::traits::{Action, Field};
use crate::model::text::quote;
use crate::page::calls::{
    CheckedState, FieldKind, FindOption, GetFieldKind, KindOfField, List, ListOption, NotReady, Painted,
    Readiness, Select, Toggle, Toggling,
};
use crate::page::locate::obstacle::Obstacle;
use crate::page::locate::ready::ElementCall;
use crate::page::world::Document;
use crate::page::{Click, Page};

impl Page {
    pub fn field_kind(&mut self, target: &Target) -> Result<FieldKind> {
        let call = ElementCall::new(GetFieldKind {}, None, "filled");
        self.inspect(target, &call).map(|(_, KindOfField { kind })| kind)
    }

    /// Clicks the box if it is not as wanted, and checks that it then is.
    pub fn check(&mut self, target: &Target, checked: bool) -> Result<()> {
        self.toggle(target, checked, true)
    }

    fn toggle(&mut self, target: &Target, checked: bool, may_repeat: bool) -> Result<()> {
        let call = ElementCall::new(Toggle { checked }, Some(Action::Fill(Field::Toggle)), "clicked");
        let clicked = self.act(target, &call, |page, located, Toggling { point, mixed }| {
            let Some(point) = point else { return Ok(Ok(None)) };
            let pressed = page.press(located, point, &Click::default())?;
            Ok(pressed.map(|()| Some((located.document.clone(), located.brief.clone(), mixed))))
        })?;
        let Some((document, brief, was_mixed)) = clicked else { return Ok(()) };
        // A slow switch moves only when its server has answered, by a way that may not be seen.
        let give_up = self.deadline().within(self.options.patience.min(Duration::from_secs(2)));
        loop {
            let (node, role, name) = (brief.node, brief.role.clone(), brief.name.clone());
            let state = document.call(CheckedState { node, role, name }, self.grace().max(give_up));
            // A box that has left the page, such as a finished to-do's, has done its job.
            if !matches!(state, Ok(Some(state)) if state != checked) {
                return Ok(());
            }
            if was_mixed && may_repeat {
                // A click takes a mixed box to whichever state the page prefers.
                self.trace.touches.pop();
                return self.toggle(target, checked, false);
            }
            if give_up.passed() {
                let (name, state) = (quote(&brief.name, 80), if checked { "unchecked" } else { "checked" });
                let message = format!(
                    "{} {name} was clicked but is still {state}. Read the page for the reason.",
                    brief.role
                );
                return Err(Error::new(Code::ValueRejected, message));
            }
            self.await_change(give_up);
        }
    }

    /// Chooses options by label or value.
    pub fn select(&mut self, target: &Target, values: &[String]) -> Result<()> {
        let call =
            ElementCall::new(Select { values: values.to_vec() }, Some(Action::Fill(Field::Choice)), "chosen");
        let widget = self.act(target, &call, |page, located, list| {
            page.admit(&located.document, Some(&values.concat()))?;
            match list.native {
                true => {
                    page.respell(values, list.sends);
                    Ok(page.make_change(located, "")?.map(|()| None))
                }
                false => Ok(Ok(Some((located.document.clone(), list)))),
            }
        })?;
        let Some((document, list)) = widget else { return Ok(()) };
        let handle = Target::Ref(self.ref_to(&document, list.node));
        let mut is_open = list.open;
        for value in values {
            if list.suggests {
                return self.enter(None, &handle, value, false);
            }
            // A list of several choices may stay open without saying so, and a click would close it.
            is_open |= values.len() > 1 && self.option(&document, &list, value, false)?.is_ok();
            if !is_open {
                self.click_for(None, &handle, &Click::default())?;
            }
            is_open = false;
            let must_search = list.typeable && self.option(&document, &list, value, false)?.is_err();
            if must_search {
                self.enter(None, &handle, value, false)?;
            }
            let picked = self.pick(target, &document, &list, value);
            // A later step must not come to rely on text that a failed one left, since no flow would have it.
            if must_search && picked.as_ref().is_err_and(|error| error.code() == Code::NotFound) {
                let _ = self.enter(None, &handle, "", false);
            }
            picked?;
        }
        // The list was opened only on the way to the choice.
        self.changes.modal = None;
        Ok(())
    }

    fn option(
        &self,
        document: &Document,
        list: &List,
        value: &str,
        seek: bool,
    ) -> Result<Result<ListOption, NotReady>> {
        let find = FindOption { node: list.node, value: value.to_owned(), seek };
        document.call(find, self.deadline()).map(|Readiness(option)| option)
    }

    /// Clicks an option of a list that is open.
    fn pick(&mut self, target: &Target, document: &Document, list: &List, value: &str) -> Result<()> {
        let (started, mut give_up) = (Instant::now(), self.deadline().within(self.options.patience));
        loop {
            let before = self.trace.ledger.bookmark();
            let option = self.option(document, list, value, true)?;
            if let Ok(ListOption { sends, chosen, selected, .. }) = &option {
                self.respell(&[value.to_owned()], Vec::from_iter(sends.clone()));
                self.trace.was_so = *chosen || *selected;
            }
            let why = match option {
                Ok(ListOption { chosen: true, .. }) => return Ok(()),
                Ok(ListOption { node, .. }) => {
                    match self.click_for(None, &Target::Ref(self.ref_to(document, node)), &Click::default()) {
                        // The list was drawn afresh, so the option has to be found again.
                        Err(error)
                            if error.code() == Code::NotFound
                                && !self.trace.ledger.has_sent_since(before) =>
                        {
                            NotReady::Hidden
                        }
                        done => return done,
                    }
                }
                Err(NotReady::Moving) => {
                    document.call(Painted {}, self.deadline())?;
                    give_up = self.deadline().within(self.options.patience);
                    continue;
                }
                Err(why) => why,
            };
            let obstacle = Obstacle::NotReady(document.clone(), why);
            if give_up.passed() || started.elapsed() >= obstacle.patience() {
                return Err(self.explain(obstacle, target, &target.to_string(), "chosen", started.elapsed()));
            }
            self.await_change(give_up);
        }
    }
}
