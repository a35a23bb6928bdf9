//! Drafts a request's fields as a page's form, and what the task changes in that.

use std::collections::BTreeSet;

use scraper::ElementRef;

use super::calls::is_same_address;
use super::picks::Footing;
use super::{Drafted, Drafter, taken};
use crate::model::script::step::Step;
use crate::model::text::quote;
use crate::model::text::template::{SlotKind, sole_slot};
use crate::plans::html::{Control, Form, Kind, all, normal};
use crate::plans::plan::{Aspect, Body, Call, Edit, Encoding, Entered, Fields, Needs, Part, Text, constant};
use crate::plans::reply::{Entry, Payload, file_name};
use crate::plans::walk::with_crlf;

/// A form that a request may have been made of.
struct Candidate<'a> {
    page: usize,
    element: ElementRef<'a>,
    form: Form<'a>,
    /// It is the form's own address that the request went to.
    is_its_action: bool,
}

fn values<'a>(entries: &'a [Entry], name: &str) -> Vec<&'a Entry> {
    entries.iter().filter(|it| it.name == name).collect()
}

impl<'a> Drafter<'a> {
    pub(super) fn add_fields(&mut self, n: usize, call: &mut Call) -> Drafted<()> {
        let request = &self.turn(n).request;
        let (encoding, sent) = match &request.payload {
            Payload::Fields(encoding, entries) => (*encoding, entries.clone()),
            _ => (Encoding::Query, request.query()),
        };
        let found = self.form_of(n, encoding, &sent);
        let found = found.and_then(|it| self.describe(it.element, it.page, None).map(|(_, pick)| (it, pick)));
        if encoding == Encoding::Query && found.is_none() {
            return Ok(());
        }
        let defaults = found.as_ref().map(|(it, _)| it.form.entries()).unwrap_or_default();
        let (mut edits, mut done) = (Vec::new(), BTreeSet::new());
        let controls =
            found.iter().flat_map(|(it, _)| &it.form.controls).map(|it| it.name).filter(|it| !it.is_empty());
        for name in sent.iter().map(|it| it.name.as_str()).chain(controls).filter(|name| done.insert(*name)) {
            let (now, before) = (values(&sent, name), values(&defaults, name));
            let each = self.edits(name, &now, &before, found.as_ref().map(|(it, _)| it), n);
            edits.extend(each.ok_or(format!("the field {} cannot be traced", quote(name, 60)))?);
        }
        if let Some((Candidate { page, element, is_its_action, .. }, pick)) = &found {
            call.page = Some(*page);
            call.url = match element.attr("action") {
                _ if !is_its_action => Text::new(),
                Some(_) => vec![Part::Html(*page, pick.clone(), Aspect::Attribute("action".to_owned()))],
                None => vec![Part::Url(*page)],
            };
        }
        call.body = Body::Fields(Fields { encoding, form: found.map(|(_, pick)| pick), edits });
        Ok(())
    }

    /// The form whose fields are most like those that were sent.
    fn form_of(&mut self, n: usize, encoding: Encoding, sent: &[Entry]) -> Option<Candidate<'a>> {
        let (turn, mut best) = (self.turn(n), None::<(_, Candidate)>);
        for page in self.html_before(n) {
            let reply = &self.turn(page).reply;
            let Some(html) = reply.html() else { continue };
            for element in all(html, "form") {
                let form = Form::of(html, Some(element));
                let (mut action, mut url) =
                    (reply.resolve(element.attr("action").unwrap_or_default()), turn.request.url.clone());
                if encoding == Encoding::Query {
                    action.iter_mut().chain([&mut url]).for_each(|url| url.set_query(None));
                }
                let is_its_action = action.is_some_and(|action| is_same_address(&action, &url));
                let is_get = !element.attr("method").is_some_and(|it| it.eq_ignore_ascii_case("post"));
                let defaults = form.entries();
                let shared = sent.iter().filter(|it| form.named(&it.name).next().is_some()).count();
                let is_whole = defaults.iter().all(|it| !values(sent, &it.name).is_empty());
                let is_it = match encoding {
                    Encoding::Query => is_its_action && is_get && shared > 0,
                    _ if turn.is_page => {
                        !is_get && (is_its_action || is_whole) && (shared > 0 || sent.is_empty())
                    }
                    _ => is_whole && shared * 2 > sent.len(),
                };
                let score = (is_its_action, shared, defaults.iter().filter(|it| sent.contains(it)).count());
                if is_it && best.as_ref().is_none_or(|(most, _)| score > *most) {
                    best = Some((score, Candidate { page, element, form, is_its_action }));
                }
            }
        }
        best.map(|(_, candidate)| candidate)
    }

    /// The step that sets the control, if one does. It must be set even where it had that value already.
    pub(super) fn setter(&self, control: &Control, label: &str) -> Option<&'a Step> {
        let is_for = |step: &&Step| {
            let Some(element) = step.recorded.as_ref().map(|it| &it.element) else { return false };
            let with_value = format!("{}={}", control.name, control.own_value());
            match (&element.marks.field, &element.marks.id) {
                (Some(field), _) => *field == control.name || *field == with_value,
                (_, Some(id)) => control.element.attr("id") == Some(id),
                _ => element
                    .name
                    .as_ref()
                    .is_some_and(|name| !label.is_empty() && normal(name) == normal(label)),
            }
        };
        let steps = taken(self.steps, self.evidence.args).map(|(_, step)| step);
        steps
            .filter(|step| self.catalogue.traits(step).action.fills() || control.kind != Kind::Button)
            .rfind(is_for)
    }

    fn edits(
        &mut self,
        name: &str,
        now: &[&Entry],
        before: &[&Entry],
        of: Option<&Candidate>,
        n: usize,
    ) -> Option<Vec<Edit>> {
        let controls = Vec::from_iter(of.iter().flat_map(|it| it.form.named(name)));
        let setter = |control: &Control| {
            self.setter(control, &of.map(|it| it.form.label(control)).unwrap_or_default())
        };
        let is_same = now.len() == before.len()
            && now.iter().zip(before).all(|(now, before)| with_crlf(&now.value) == with_crlf(&before.value));
        if is_same && controls.iter().all(|control| setter(control).is_none()) {
            return Some(Vec::new());
        }
        let is_box = |value: &str| controls.iter().any(|it| it.kind == Kind::Box && it.own_value() == value);
        let is_kept = |entry: &&Entry| is_box(&entry.value) || before.contains(entry);
        if let Some(of) =
            of.filter(|_| controls.iter().any(|it| it.kind == Kind::Box) && now.iter().all(is_kept))
        {
            let tick = |control: &&Control| {
                let (is_on, step) = (now.iter().any(|it| it.value == control.own_value()), setter(control));
                let given = step
                    .and_then(|it| sole_slot(it.text_param("checked")?))
                    .filter(|it| it.kind == SlotKind::Arg);
                let state =
                    given.map_or(constant(&is_on.to_string()), |arg| vec![Part::Arg(arg.name.to_owned())]);
                (is_on != control.has("checked") || step.is_some()).then(|| {
                    let which = self.choice(name, control.own_value(), of, Some(control))?;
                    Some(Edit::Tick { name: name.to_owned(), which, is_on: state })
                })
            };
            return controls.iter().filter(|it| it.kind == Kind::Box).filter_map(tick).collect();
        }
        let mut values = Vec::new();
        for Entry { value, is_file, .. } in now {
            let owner = controls.iter().find(|it| it.kind != Kind::Text && it.own_value() == value).copied();
            let is_chosen = of.filter(|it| it.form.choices(name).iter().any(|(_, choice)| choice == value));
            values.push(match (is_chosen, of.zip(owner)) {
                _ if *is_file => Entered::File(self.file(value)?),
                (Some(of), _) => self.choice(name, value, of, owner)?,
                // A row's own button may carry the row's id.
                (_, Some((of, button))) => {
                    Entered::Text(self.value_of(button, of).unwrap_or(constant(value)))
                }
                _ => Entered::Text(self.trace(name, value, n)?),
            });
        }
        Some(vec![Edit::Set { name: name.to_owned(), values }])
    }

    /// The control's value, read from the row that a text picks.
    fn value_of(&self, control: &Control, of: &Candidate) -> Option<Text> {
        let aspect = Aspect::Attribute("value".to_owned());
        let least = if control.own_value().contains(char::is_numeric) {
            Footing::Constant
        } else {
            Footing::Argument
        };
        let (footing, pick) =
            control.has("value").then(|| self.describe(control.element, of.page, Some(&aspect)))??;
        (footing <= least && pick.near.is_some()).then(|| vec![Part::Html(of.page, pick, aspect)])
    }

    fn choice(&self, name: &str, value: &str, of: &Candidate, control: Option<&Control>) -> Option<Entered> {
        let choices = of.form.choices(name);
        let label = choices.iter().find(|(_, it)| it == value).map(|(label, _)| self.label(label))?;
        let gives_it = |text: &str| of.form.choose(name, text).is_some_and(|it| it == value);
        let by_arg = self.evidence.args.iter().filter(|(_, given)| choices.len() > 1 && gives_it(given));
        let by_label = gives_it(&self.filled(&label)).then_some(label);
        let by_row = control.and_then(|control| self.value_of(control, of));
        match (by_arg.max_by_key(|(_, given)| given.as_str() != value), by_label, by_row) {
            (_, Some(label), _) if !Needs::of(&label).args.is_empty() => Some(Entered::Choice(label)),
            (Some((arg, _)), ..) => Some(Entered::Choice(vec![Part::Arg(arg.clone())])),
            (_, _, Some(text)) => Some(Entered::Text(text)),
            (_, Some(label), _) => Some(Entered::Choice(label)),
            _ => gives_it(value).then(|| Entered::Choice(constant(value))),
        }
    }

    /// The path of the file that was sent under this name.
    fn file(&self, name: &str) -> Option<Text> {
        let by_arg = self.evidence.args.iter().find(|(_, path)| file_name(path) == name);
        let uploads = self.steps.iter().filter(|step| self.catalogue.traits(step).action.uploads());
        let mut paths =
            uploads.flat_map(|step| crate::model::text::template::strings(&step.params.clone().into()));
        match by_arg {
            _ if name.is_empty() => Some(constant("")),
            Some((arg, _)) => Some(vec![Part::Arg(arg.clone())]),
            None => paths.find(|path| file_name(path) == name).map(|path| constant(&path)),
        }
    }
}
