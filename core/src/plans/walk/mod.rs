//! Goes through a plan: builds each request from the answers so far, and notes whatever has changed.

mod features;
mod requests;
mod shape;
mod values;

pub(super) use features::is_token;
pub(super) use requests::with_crlf;
pub(super) use shape::{Difference, Features, Hash, Place, Sights, Topic, hash};
pub(super) use values::{Values, as_stored, cut, pick};

use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::{Map, Value};
use url::Url;

use super::html::{all, field_of, headings, normal, rows_of, shown_text};
use super::plan::{Aspect, Call, CallId, Needs, Part, Plan, Reading};
use super::reply::Reply;
use crate::error::Error;
use crate::model::requests::Answer;
use crate::model::script::arguments::Args;
use crate::model::text::{plain, quote, short_url};
use crate::steps::Sight;

/// Why a plan cannot go on.
pub(super) enum Stop {
    /// The site is not as the plan knows it.
    Surprise(Surprise),
    /// A browser would have fared no better.
    Error(Error),
}

pub(super) struct Surprise {
    pub why: String,
    /// The error that the page shows.
    pub message: Option<String>,
}

pub(super) type Walked<T> = Result<T, Stop>;

pub(super) fn surprise<T>(why: String) -> Walked<T> {
    Err(Stop::Surprise(Surprise { why, message: None }))
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl std::fmt::Display for Stop {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Surprise(surprise) => f.write_str(&surprise.why),
            Self::Error(error) => error.fmt(f),
        }
    }
}

/// The site itself, or a tape of a browser's run there.
pub(super) trait Site {
    /// For the request that is being built.
    fn cookie(&self, name: &str) -> Option<String>;
    fn stored(&self, key: &str) -> Option<String>;
    fn secret(&mut self, name: &str) -> Walked<String>;
    /// How the features differ from what the plan has seen there.
    fn compare(&mut self, place: Place, features: Features) -> Option<Difference>;
    /// The first of these script files that is not as the plan has seen it.
    fn changed_script(&mut self, files: &[Url]) -> Walked<Option<Url>>;
}

pub(super) struct Walk<'a, S> {
    pub plan: &'a Plan,
    pub args: &'a Args,
    pub site: S,
    pub replies: Vec<Rc<Reply>>,
    /// The pages whose code has been looked at.
    vetted: BTreeSet<CallId>,
}

impl<'a, S: Site> Walk<'a, S> {
    pub fn new(plan: &'a Plan, args: &'a Args, site: S) -> Self {
        Self { plan, args, site, replies: Vec::new(), vetted: BTreeSet::new() }
    }

    pub fn values(&mut self) -> Values<'_> {
        Values { args: self.args, replies: &self.replies, site: &mut self.site }
    }

    /// The call that is to be made now.
    pub fn next_call(&self) -> Option<&'a Call> {
        self.plan.calls.get(self.replies.len())
    }

    fn has_committed(&self) -> bool {
        self.plan.calls.iter().take(self.replies.len()).any(Call::is_commit)
    }

    pub fn check_args(&mut self) -> Walked<()> {
        if !self.plan.args.iter().eq(self.args.keys()) {
            return surprise("the plan was made with other optional arguments".to_owned());
        }
        let is_scripted = self.plan.calls.iter().any(|call| call.role.is_some() && !call.is_page);
        let features = features::of_args(self.args, &Needs::of(self.plan).args, is_scripted);
        self.expect(
            Place(Topic::Arguments, 0),
            features,
            "an argument is of a kind that the plan has not met",
        )
    }

    fn expect(&mut self, place: Place, features: Features, what: &str) -> Walked<()> {
        let (why, message) = match self.site.compare(place, features) {
            None => return Ok(()),
            Some(Difference::New(new)) if place.0 == Topic::Errors => {
                let message = new.join(" ");
                (format!("{what} {}", quote(&message, 200)), Some(message))
            }
            Some(Difference::New(new)) => (format!("{what}: {}", quote(&new[0], 80)), None),
            // An error that is no longer there is no harm.
            Some(Difference::Missing) if place.0 == Topic::Errors => return Ok(()),
            Some(Difference::Missing) => (what.to_owned(), None),
        };
        Err(Stop::Surprise(Surprise { why, message }))
    }

    /// A page that works for the plan must have the code that it had, since none of that is run.
    fn vet_page(&mut self, n: CallId) -> Walked<()> {
        let page = self.values().reply(n)?.clone();
        let Some(html) = page.html().filter(|_| self.vetted.insert(n)) else { return Ok(()) };
        // A part of a page is worked by the scripts of the whole.
        if let Some(whole) = self.plan.calls.get(n).filter(|call| !call.is_page).and_then(|call| call.page) {
            self.vet_page(whole)?;
        }
        let name = short_url(page.url.path());
        let (scripts, files) = features::of_scripts(&page, html, self.args);
        self.expect(Place(Topic::Scripts, n), scripts, &format!("the scripts of {name} have changed"))?;
        let own = Vec::from_iter(files.into_iter().filter(|file| file.origin() == page.url.origin()));
        if let Some(file) = self.site.changed_script(&own)? {
            return surprise(format!("the script {} has changed", short_url(file.path())));
        }
        let heading = features::of_heading(html, self.args);
        self.expect(Place(Topic::Heading, n), heading, &format!("{name} has another heading"))
    }

    /// Takes the answer to the next call.
    pub fn receive(&mut self, reply: Rc<Reply>) -> Walked<()> {
        let (n, Some(call)) = (self.replies.len(), self.next_call()) else { return Ok(()) };
        self.replies.push(reply.clone());
        let name = short_url(reply.url.path());
        if call.role.is_some() {
            let errors = reply.html().map(|html| features::of_errors(html, self.args)).unwrap_or_default();
            self.expect(Place(Topic::Errors, n), errors, "the site answers")?;
        }
        let mut status = features::of_status(&reply);
        if call.role.is_none() && reply.was_redirected() {
            features::of_address(&reply.url, self.args, false, &mut status);
        }
        self.expect(Place(Topic::Status, n), status, &format!("{name} answers in another way"))?;
        if let Some(failure) = call.role.and_then(|_| Answer::read(&reply.body).failure) {
            let why = format!("the site answers {}", quote(&failure, 200));
            return Err(Stop::Surprise(Surprise { why, message: Some(failure) }));
        }
        // A record that is sent back with a member missing may lose it.
        let mut later = self.plan.calls.iter().skip(n + 1).filter(|it| it.is_commit());
        let is_sent_back = !self.has_committed() && later.any(|it| Needs::of(it).answers.contains(&n));
        let data = reply.json().map(|json| features::of_json(json, is_sent_back)).unwrap_or_default();
        self.expect(Place(Topic::Data, n), data, &format!("{name} answers with other data"))
    }

    /// What the plan's `n`th read sees.
    pub fn read(&mut self, n: usize) -> Walked<Sight> {
        let (read, mut content) = (&self.plan.reads[n], Features::default());
        // Once the work is done, a page that looks a little different is no reason to call it undone.
        let is_wary = !self.plan.calls.iter().any(|call| call.is_commit() && call.step <= read.step);
        for call in Needs::of(read).answers.into_iter().filter(|_| is_wary) {
            let sender = self.plan.calls.get(call).filter(|it| !it.is_page).and_then(|it| it.page);
            self.vet_page(sender.unwrap_or(call))?;
        }
        let sight = self.see(&read.reading, &mut content)?;
        if matches!(&sight, Sight::Rows(rows) if rows.is_empty()) {
            content.closed("no rows".to_owned());
        }
        let is_table = matches!(read.reading, Reading::Table { .. });
        if is_wary || is_table {
            self.expect(Place(Topic::Content, n), content, "what is to be read is laid out in another way")?;
        }
        Ok(sight)
    }

    pub fn see(&mut self, reading: &Reading, content: &mut Features) -> Walked<Sight> {
        let mut values = self.values();
        let row = |cells: &mut dyn Iterator<Item = (&String, Option<String>)>| {
            Value::from(Map::from_iter(cells.map(|(key, text)| (key.clone(), text.into()))))
        };
        Ok(match reading {
            Reading::Url(text) => Sight::Url(values.url(text, None)?.into()),
            Reading::Text(text) => {
                if let [Part::Html(page, wanted, Aspect::Text(_))] = &text[..] {
                    let page = values.reply(*page)?.clone();
                    features::of_content(values.elements(&page, wanted)?, content);
                }
                Sight::Text(values.text(text)?)
            }
            Reading::Table { page, table, columns, hidden } => {
                let page = values.reply(*page)?.clone();
                let table = values.element(&page, table)?;
                for (x, heading) in headings(table).iter().enumerate() {
                    let words = normal(&heading.replace(|c: char| !c.is_alphabetic(), " "));
                    content.closed_as(&format!("{x} {words}"), format!("the column {heading}"));
                }
                let rows = rows_of(table, hidden);
                for cell in
                    rows.iter().flatten().filter(|cell| cell.attr("rowspan").is_some_and(|it| it != "1"))
                {
                    content.closed(format!("a {} that spans rows", cell.value().name()));
                }
                features::of_content(rows.iter().flatten().copied(), content);
                let cells = |cells: &Vec<_>| {
                    row(&mut columns
                        .iter()
                        .map(|(key, x)| (key, cells.get(*x).map(|it| shown_text(*it, hidden)))))
                };
                Sight::Rows(rows.iter().map(cells).collect())
            }
            Reading::Items { page, css, fields, hidden } => {
                let page = values.reply(*page)?;
                let items = page.html().map(|html| all(html, css)).unwrap_or_default();
                features::of_content(items.iter().copied(), content);
                let cells =
                    |item| row(&mut fields.iter().map(|(key, it)| (key, field_of(item, it, page, hidden))));
                Sight::Rows(items.into_iter().map(cells).collect())
            }
            Reading::List { answer, list, columns } => {
                let Value::Array(items) = values.json(*answer, list)? else {
                    return surprise("an answer has no list where it had one".to_owned());
                };
                let mut rows = Vec::new();
                for item in &items {
                    let cell = |pointer: &str| item.pointer(pointer).filter(|it| !it.is_null()).map(plain);
                    if let Some((key, _)) = columns.iter().find(|(_, pointer)| cell(pointer).is_none()) {
                        return surprise(format!("a row has no {}", quote(key, 60)));
                    }
                    rows.push(row(&mut columns.iter().map(|(key, pointer)| (key, cell(pointer)))));
                }
                Sight::Rows(rows)
            }
        })
    }
}
