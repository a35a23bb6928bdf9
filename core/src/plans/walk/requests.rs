//! Builds a plan's next request. A form is read afresh, so what the task does not touch keeps its current value.

use std::collections::BTreeMap;

use super::{Features, Place, Site, Topic, Walk, Walked, features, surprise};
use crate::model::text::{quote, short_url};
use crate::model::values::truth;
use crate::plans::html::{Form, Kind};
use crate::plans::plan::{Body, Call, Edit, Encoding, Entered, Fields, Text};
use crate::plans::reply::{Entry, Payload, Reply, Request};

/// Line ends as a form sends them.
pub(in crate::plans) fn with_crlf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n").replace('\n', "\r\n")
}

impl<S: Site> Walk<'_, S> {
    pub fn request(&mut self, call: &Call) -> Walked<Request> {
        let n = self.replies.len();
        let page = call.page.map(|page| self.values().reply(page).cloned()).transpose()?;
        let has_form = matches!(call.body, Body::Fields(Fields { form: Some(_), .. }));
        if let Some(sender) = call.page.filter(|_| call.role.is_some() || has_form) {
            self.vet_page(sender)?;
        }
        // A script may send whatever its page holds.
        if let Some(html) =
            page.as_ref().filter(|_| call.role.is_some() && !has_form).and_then(|it| it.html())
        {
            let features = features::of_form(&Form::of(html, None), None, self.args);
            self.expect(Place(Topic::Form, n), features, "the page has other fields")?;
        }
        let mut url = self.values().url(&call.url, call.page)?;
        url.set_fragment(None);
        let payload = match &call.body {
            Body::None => Payload::None,
            Body::Json(node) => Payload::Json(self.values().node(node)?),
            Body::Text(text) => Payload::Text(self.values().text(text)?),
            Body::Fields(fields) => {
                Payload::Fields(fields.encoding, self.entries(call, fields, page.as_deref())?)
            }
        };
        if matches!(payload, Payload::Fields(Encoding::Query, _)) {
            url.set_query(None);
        }
        let mut address = Features::default();
        features::of_address(&url, self.args, !self.has_committed(), &mut address);
        let what = format!("the way leads to another address, {}", short_url(url.path()));
        self.expect(Place(Topic::Address, n), address, &what)?;
        let payload = match payload {
            Payload::Fields(Encoding::Query, entries) => {
                url.query_pairs_mut().extend_pairs(entries.iter().map(|it| (&it.name, &it.value)));
                Payload::None
            }
            payload => payload,
        };
        Ok(Request { method: call.method.clone(), url, headers: self.texts(&call.headers)?, payload })
    }

    pub fn texts(&mut self, named: &BTreeMap<String, Text>) -> Walked<BTreeMap<String, String>> {
        named.iter().map(|(name, text)| Ok((name.clone(), self.values().text(text)?))).collect()
    }

    fn entries(&mut self, call: &Call, fields: &Fields, page: Option<&Reply>) -> Walked<Vec<Entry>> {
        let mut form = None;
        if let Some(((page, html), wanted)) = page.zip(page.and_then(Reply::html)).zip(fields.form.as_ref()) {
            let element = self.values().element(page, wanted)?;
            let read = form.insert(Form::of(html, Some(element)));
            let features = features::of_form(read, Some(element), self.args);
            let what = format!("the form on {} has other fields", short_url(page.url.path()));
            self.expect(Place(Topic::Form, self.replies.len()), features, &what)?;
        } else if fields.form.is_some() {
            return surprise("the page has no form".to_owned());
        }
        let mut entries = form.as_ref().map(Form::entries).unwrap_or_default();
        for edit in &fields.edits {
            self.apply(edit, form.as_ref(), &mut entries)?;
        }
        let is_blank = |name| entries.iter().filter(|it| it.name == name).all(|it| it.value.is_empty());
        let validates = call.is_page && fields.encoding != Encoding::Query;
        let mut required =
            form.iter().flat_map(|it| &it.controls).filter(|it| validates && it.has("required"));
        if let Some(blank) = required.find(|it| !it.name.is_empty() && !it.is_disabled() && is_blank(it.name))
        {
            return surprise(format!("the field {} needs a value", quote(blank.name, 60)));
        }
        let is_foreign = call.is_page && page.is_some_and(|page| !page.is_utf8());
        if is_foreign && entries.iter().any(|entry| !entry.value.is_ascii()) {
            return surprise("the page would send this text in an encoding of its own".to_owned());
        }
        // jQuery gives a form's fields the line ends that a browser would.
        if call.is_page || fields.encoding == Encoding::Multipart || form.is_some() {
            entries
                .iter_mut()
                .filter(|it| !it.is_file)
                .for_each(|entry| entry.value = with_crlf(&entry.value));
        }
        Ok(entries)
    }

    fn apply(&mut self, edit: &Edit, form: Option<&Form>, entries: &mut Vec<Entry>) -> Walked<()> {
        let (name, new) = match edit {
            Edit::Set { name, values } => {
                (name, values.iter().map(|value| self.entry(name, value, form)).collect::<Walked<Vec<_>>>()?)
            }
            Edit::Tick { name, which, is_on } => {
                let (entry, is_on) = (self.entry(name, which, form)?, self.values().text(is_on)?);
                let Some(is_on) = truth(&is_on.into()) else {
                    return surprise(format!("{name} is neither on nor off"));
                };
                let others = entries.iter().filter(|it| it.name == *name && it.value != entry.value);
                (name, others.cloned().chain(is_on.then(|| entry.clone())).collect())
            }
        };
        let place = entries.iter().position(|it| it.name == *name).unwrap_or(entries.len());
        entries.retain(|it| it.name != *name);
        entries.splice(place..place, new);
        Ok(())
    }

    fn entry(&mut self, name: &str, entered: &Entered, form: Option<&Form>) -> Walked<Entry> {
        let (Entered::Text(text) | Entered::Choice(text) | Entered::File(text)) = entered;
        let text = self.values().text(text)?;
        let mut fields = form.into_iter().flat_map(|it| it.named(name)).filter(|it| it.kind == Kind::Text);
        match entered {
            Entered::File(_) => Ok(Entry { is_file: true, ..Entry::text(name, &text) }),
            Entered::Text(_) if fields.next().is_none_or(|field| field.takes(&text)) => {
                Ok(Entry::text(name, &text))
            }
            Entered::Text(_) => surprise(format!("the field {} may not take its value", quote(name, 60))),
            Entered::Choice(_) => match form.and_then(|form| form.choose(name, &text)) {
                Some(value) => Ok(Entry::text(name, &value)),
                None => surprise(format!("{} has no one choice {}", quote(name, 60), quote(&text, 60))),
            },
        }
    }
}
