//! Drafts one request: its address, its headers and its body.

use std::collections::BTreeMap;

use url::Url;

use super::{Drafted, Drafter, taken};
use crate::model::requests::Role;
use crate::model::script::traits::Action;
use crate::model::text::pattern::percent_decode;
use crate::model::text::template::{Syntax, fill};
use crate::model::text::{quote, short_url};
use crate::plans::foretell::name;
use crate::plans::html::all;
use crate::plans::plan::{Aspect, Body, Call, Part, Text, constant};
use crate::plans::reply::Payload;

/// The same page, whatever its fragment.
pub(super) fn is_same_address(a: &Url, b: &Url) -> bool {
    let place = |url: &Url| {
        (url.origin(), percent_decode(url.path()), Vec::from_iter(url.query_pairs().into_owned()))
    };
    place(a) == place(b)
}

impl Drafter<'_> {
    pub(super) fn find_opened(&self) -> Drafted<BTreeMap<usize, usize>> {
        let (transcript, args) = (self.evidence.transcript, self.evidence.args);
        let opening =
            taken(self.steps, args).filter(|(_, step)| self.catalogue.traits(step).action == Action::Open);
        let mut opened = BTreeMap::new();
        for (i, step) in opening {
            let mut arg = |slot: crate::model::text::template::Slot| {
                Ok(args.get(slot.name).cloned().unwrap_or_default())
            };
            let url = step.text_param("url").and_then(|it| fill(it, Syntax::Url, &mut arg).ok());
            let Some(url) = url.and_then(|url| Url::parse(&url).ok()) else { continue };
            let is_it = |n: &usize| {
                let turn = self.turn(*n);
                turn.is_page && turn.role.is_none() && is_same_address(&turn.request.url, &url)
            };
            match transcript.in_order(self.between_commits(i, i)).find(is_it) {
                Some(n) => _ = opened.entry(n).or_insert(i),
                // It has only moved about in a page that was open.
                None if url.fragment().is_some() && !opened.is_empty() => {}
                None => return Err(format!("the run did not open {}", short_url(url.as_str()))),
            }
        }
        Ok(opened)
    }

    /// The call for a turn, which is drafted once.
    pub(super) fn call(&mut self, n: usize) -> Drafted<Call> {
        if !self.calls.contains_key(&n) {
            let call = self.draft_call(n).map_err(|part| match part.ends_with("cannot be traced") {
                true => part.replace(
                    "cannot be traced",
                    &format!("of {} cannot be traced to a source", name(&self.turn(n).request)),
                ),
                false => part,
            });
            self.calls.insert(n, call);
        }
        self.calls[&n].clone()
    }

    fn draft_call(&mut self, n: usize) -> Drafted<Call> {
        let turn = self.turn(n);
        if (turn.role == Some(Role::SignIn)) != (self.signs_in && turn.role.is_some()) {
            return Err("the flow goes on from a page that only its sign-in gives".to_owned());
        }
        let request = &turn.request;
        let page = self.evidence.transcript.page_before(n).filter(|_| !self.opened.contains_key(&n));
        let mut call = Call {
            step: 0,
            role: turn.role,
            method: request.method.clone(),
            is_page: turn.is_page,
            page,
            url: Text::new(),
            headers: BTreeMap::new(),
            cookies: BTreeMap::new(),
            body: Body::None,
        };
        let link = page
            .filter(|_| turn.is_page && request.method == "GET")
            .and_then(|page| self.link(page, &request.url));
        match (&request.payload, link) {
            (_, Some(link)) => call.url = link,
            (Payload::None, _) if page.is_none() || !turn.is_page => {}
            (Payload::None | Payload::Fields(..), _) => self.add_fields(n, &mut call)?,
            (Payload::Json(json), _) => call.body = Body::Json(self.node("", json, n)?),
            (Payload::Text(text), _) => {
                call.body = Body::Text(self.trace("", text, n).ok_or("the body cannot be traced")?)
            }
        }
        if call.url.is_empty() {
            call.url = self.address(&request.url, n)?;
        }
        for (name, value) in &request.headers {
            let is_plain = matches!(name.as_str(), "accept" | "content-type");
            let text = if is_plain { Some(constant(value)) } else { self.trace(name, value, n) };
            call.headers.insert(name.clone(), text.ok_or(format!("the header {name} cannot be traced"))?);
        }
        // Those that begin with an underscore are for counting visitors.
        for name in turn.scripts_cookies.iter().filter(|name| turn.role.is_some() && !name.starts_with('_')) {
            let text =
                self.trace(name, &turn.cookies[name], n).filter(|it| *it != [Part::Cookie(name.clone())]);
            call.cookies.insert(name.clone(), text.ok_or(format!("the cookie {name} cannot be traced"))?);
        }
        Ok(call)
    }

    /// The link on the page that leads there, by the best way that there is to know it.
    fn link(&self, page: usize, url: &Url) -> Option<Text> {
        let reply = &self.turn(page).reply;
        let leads_there = |link: &str| {
            !link.starts_with('#') && reply.resolve(link).is_some_and(|it| is_same_address(&it, url))
        };
        let links =
            all(reply.html()?, "a[href]").into_iter().filter(|it| it.attr("href").is_some_and(leads_there));
        let aspect = Aspect::Attribute("href".to_owned());
        let picks = links.take(12).filter_map(|link| self.describe(link, page, Some(&aspect)));
        picks
            .min_by_key(|(footing, _)| *footing)
            .map(|(_, pick)| vec![Part::Html(page, pick, aspect.clone())])
    }

    /// An address that an answer gave, or else one that is put together part by part.
    pub(super) fn address(&mut self, url: &Url, n: usize) -> Drafted<Text> {
        let given = self
            .evidence
            .args
            .iter()
            .find(|(_, it)| Url::parse(it).is_ok_and(|it| is_same_address(&it, url)));
        if let Some((name, _)) = given {
            return Ok(vec![Part::Arg(name.clone())]);
        }
        let page = self.evidence.transcript.page_before(n).filter(|_| !self.opened.contains_key(&n));
        if let Some(reply) = page.map(|page| &self.turn(page).reply) {
            let leads_there =
                |it: &str| it.contains('/') && reply.resolve(it).is_some_and(|it| is_same_address(&it, url));
            if let Some(part) = self.in_json(n, &|_, value| value.as_str().is_some_and(leads_there)) {
                return Ok(vec![part]);
            }
        }
        let mut text = constant(&url[..url::Position::BeforePath]);
        let segments = url
            .path()
            .split('/')
            .skip(1)
            .map(|raw| ("/".to_owned(), String::new(), raw, percent_decode(raw)));
        let pairs =
            url.query().into_iter().flat_map(|query| query.split('&')).enumerate().map(|(n, pair)| {
                let (lead, raw) = pair.split_at(pair.find('=').map_or(pair.len(), |at| at + 1));
                let key = percent_decode(lead.trim_end_matches('='));
                (
                    format!("{}{lead}", if n == 0 { '?' } else { '&' }),
                    key,
                    raw,
                    percent_decode(&raw.replace('+', " ")),
                )
            });
        for (lead, key, raw, value) in segments.chain(pairs) {
            let part = if key.is_empty() {
                "the address".to_owned()
            } else {
                format!("the parameter {}", quote(&key, 60))
            };
            let traced = self.trace(&key, &value, n).ok_or(format!("{part} cannot be traced"))?;
            text.push(Part::Constant(lead));
            text.push(if traced == constant(&value) {
                Part::Constant(raw.to_owned())
            } else {
                Part::PercentEncoded(traced)
            });
        }
        Ok(text)
    }
}
