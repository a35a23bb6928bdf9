//! Takes each of a person's moments through the roles and the recorder, as the executor does a step.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::model::requests::Exchange;
use crate::model::script::step::Step;
use crate::model::text::template::{Slot, SlotKind, escape};
use crate::model::text::texts::Texts;
use crate::page::person::{Deed, Moment, SecretKind, tidy};
use crate::page::{Button, Tolerance};
use crate::steps::recorder::Performance;
use crate::steps::roles::Occasion;
use crate::steps::{Performed, Workspace};

/// Stands for the text of an editor that would not give it.
const UNREAD: &str = "(the editor's text)";

impl Workspace {
    /// Its values are plain text, and not templates. `text` takes the place of what was typed.
    pub(super) fn step_for(&self, moment: &Moment, text: Option<&str>) -> Option<Step> {
        let target = |n: usize| moment.touches.get(n).map(|(handle, _)| handle.to_string());
        let params = match &moment.deed {
            Deed::Click { button, count, modifiers, position, .. } => json!({
                "target": target(0),
                "button": (*button != Button::Left).then_some(button),
                "clickCount": (*count > 1).then_some(count),
                "modifiers": (!modifiers.is_empty()).then_some(modifiers),
                "position": position,
            }),
            Deed::Type { is_unread: true, .. } => json!({"target": target(0), "text": UNREAD}),
            Deed::Type { text: own, .. } => json!({"target": target(0), "text": text.unwrap_or(own)}),
            Deed::Choose { values, .. } if values.len() == 1 => {
                json!({"target": target(0), "value": values[0]})
            }
            Deed::Choose { values, .. } => json!({"target": target(0), "value": values}),
            Deed::Check { checked, .. } => {
                json!({"target": target(0), "checked": (!checked).then_some(false)})
            }
            Deed::Key { chord } => json!({"key": chord, "target": target(0)}),
            Deed::Upload { names } => json!({"target": target(0), "paths": names}),
            Deed::Drag { from, to } => {
                json!({"from": target(0), "to": target(1), "fromPosition": from, "toPosition": to})
            }
            Deed::Scroll { dx, dy } => {
                json!({"target": target(0), "dx": (*dx != 0.0).then_some(dx), "dy": dy})
            }
            Deed::Open { url, .. } => json!({"url": url}),
            Deed::Answer { accept, text } => json!({"accept": accept, "promptText": text}),
            Deed::Hover | Deed::Download | Deed::History(_) => json!({"target": target(0)}),
            Deed::Lead | Deed::Trail => return None,
        };
        let tool = match moment.deed {
            Deed::Download => "download",
            Deed::Open { is_new_tab: true, .. } => "open_tab",
            _ => self.catalogue.tool_for(moment.deed.action())?.name,
        };
        let mut step = Step::new(tool, params);
        step.params.retain(|_, value| !value.is_null());
        step.params.extend(moment.switches_tab.then(|| ("tab".to_owned(), moment.tab.as_str().into())));
        Some(step)
    }

    pub(super) fn add_moments(&mut self, moments: Vec<Moment>, warnings: &mut Vec<String>) {
        for mut moment in tidy(moments) {
            if matches!(moment.deed, Deed::Type { is_unread: true, .. }) {
                warnings.push(
                    "an editor would not give its text, so no replay checks that it is sent".to_owned(),
                );
            }
            self.add_late(std::mem::take(&mut moment.earlier));
            self.add_moment(&mut moment);
            self.add_late(moment.late);
        }
    }

    fn add_late(&mut self, mut exchanges: Vec<Exchange>) {
        self.assign_roles(&mut exchanges);
        self.recorder.iter_mut().for_each(|recorder| recorder.add_late(&exchanges));
    }

    fn add_moment(&mut self, moment: &mut Moment) -> Option<()> {
        let filled = self.step_for(moment, None)?;
        let (traits, mut step) = (self.catalogue.traits(&filled), filled.clone());
        step.params = Value::Object(step.params).map_texts(|text, _| escape(text)).as_object()?.clone();
        let (mut secrets, mut codes) = (BTreeMap::new(), Vec::new());
        if let (Deed::Type { text, secret: Some(kind), .. }, Some((_, field))) =
            (&moment.deed, moment.touches.first())
        {
            let name = self.vault.lock().adopt_shown(text, field, *kind == SecretKind::Code);
            step.params
                .insert("text".to_owned(), Slot { kind: SlotKind::Secret, name: &name }.to_string().into());
            secrets.insert(name, Vec::from_iter(field.origin.clone()));
            codes.extend((*kind == SecretKind::Code).then(|| text.clone()));
            // A page that sends each key has sent parts of it, and slips, which no redaction would know.
            moment.exchanges.retain(|it| it.may_change);
            let fields = moment.exchanges.iter_mut().flat_map(|it| &mut it.fields);
            fields.filter(|it| it.value != *text && !it.is_route()).for_each(|it| it.value.clear());
        }
        let (mut trace, (url_before, was_redirected), (tab, url_after)) =
            (moment.trace(), moment.place.clone(), moment.after.clone());
        let (step_filled, url) = (&filled, url_after.as_str());
        self.roles.note_input(Occasion {
            step: step_filled,
            traits: &traits,
            trace: &trace,
            codes: &codes,
            url_before: &url_before,
            was_redirected,
            url,
        });
        self.assign_roles(trace.ledger.exchanges_mut());
        let mut changes = moment.changes.clone();
        (changes.url, changes.wall) = (Some(url_after.clone()).filter(|it| *it != url_before), moment.wall);
        let performed = Performed {
            effect: trace.ledger.effect(),
            refusal: trace
                .ledger
                .refusal(&changes, &Tolerance { values: &self.roles.values(), errors: None }),
            params: filled.params,
            traits,
            changes,
            trace,
            secrets,
            url_before,
            ..Performed::with(Ok(Value::Null))
        };
        if performed.is_refused_sign_in() {
            self.roles.credentials.note_account(&performed.url_before, None);
        }
        let (result, gesture) = (&performed.result, self.roles.gesture());
        let performance =
            Performance { step, result, performed: &performed, gesture, url_after, tab, link: None };
        self.recorder.as_mut().map(|recorder| recorder.add(performance, self.catalogue))
    }
}
