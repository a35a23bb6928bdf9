//! Finds, in the site's answers, what a step has read from the page.

use std::collections::BTreeSet;

use scraper::ElementRef;
use serde_json::Value;
use url::Url;

use super::calls::is_same_address;
use super::json::leaves;
use super::picks::selectors;
use super::tracing::split;
use super::{Drafted, Drafter};
use crate::model::script::step::Step;
use crate::model::script::target::{Query, Target};
use crate::model::script::traits::Gives;
use crate::model::text::plain;
use crate::model::text::template::literal;
use crate::plans::html::{all, field_of, headings, is, lineage, rows_of, shown_text, squash, text_nodes};
use crate::plans::plan::{Aspect, Needs, Part, Pick, Reading};
use crate::plans::walk::is_token;
use crate::steps::Sight;

type Hidden = BTreeSet<String>;

/// The classes that the site's styles must hide, if each of these elements shows just its text.
fn hidden_classes(shown: &[(ElementRef, &str)]) -> Option<Hidden> {
    let (mut seen, mut unseen) = (BTreeSet::new(), Vec::new());
    for (element, text) in shown {
        let wanted = squash(text);
        let mut rest = wanted.as_str();
        for (holder, own) in text_nodes(*element) {
            let around = lineage(holder).take_while(|outer| Some(**outer) != element.parent());
            let classes = Vec::from_iter(around.flat_map(|outer| outer.value().classes()));
            match rest.strip_prefix(&squash(own)) {
                Some(after) => {
                    rest = after;
                    seen.extend(classes);
                }
                None => unseen.push(classes),
            }
        }
        rest.is_empty().then_some(())?;
    }
    let hiding = |classes: Vec<&str>| {
        let apart =
            classes.into_iter().filter(|class| !seen.contains(class) && !class.contains(char::is_numeric));
        apart
            .min_by_key(|class| !["hid", "screen-reader", "sr-only"].iter().any(|it| class.contains(it)))
            .map(str::to_owned)
    };
    unseen.into_iter().map(hiding).collect()
}

/// The selectors that the step itself knows its element by.
fn known_selectors(step: &Step) -> Vec<String> {
    let css = |target: Target| match target {
        Target::Query(query) if Query { css: None, ..*query.clone() } == Query::default() => {
            literal(&query.css?)
        }
        _ => None,
    };
    let as_text = step.target_key().and_then(|key| literal(step.text_param(key)?));
    let marks = step
        .recorded
        .iter()
        .flat_map(|it| [("id", &it.element.marks.id), ("data-testid", &it.element.marks.test_id)]);
    let marked = marks
        .filter_map(|(name, value)| Some(format!("[{name}={}]", Value::from(literal(value.as_ref()?)?))));
    as_text
        .into_iter()
        .chain(step.target().into_iter().chain(step.fallbacks.clone()).filter_map(css))
        .chain(marked)
        .collect()
}

impl Drafter<'_> {
    pub(super) fn reading(&mut self, i: usize) -> Drafted<Reading> {
        let transcript = self.evidence.transcript;
        let lost = || format!("what step {i} reads cannot be traced to the site's answers");
        let mark = transcript.reads.get(&i).ok_or_else(lost)?;
        let (n, text) = (transcript.turns_before(mark), mark.result["text"].as_str().unwrap_or_default());
        let (pages, rows) = (self.html_before(n), mark.result["rows"].as_array());
        let found = match (self.catalogue.traits(&self.steps[i]).gives, rows) {
            (Gives::Rows, Some(rows)) if !rows.is_empty() => {
                let in_page =
                    |page: &usize| self.table(i, *page, rows).or_else(|| self.items(i, *page, rows));
                pages.iter().find_map(in_page).or_else(|| self.list(i, rows, n))
            }
            (Gives::Text, _) if !text.is_empty() => pages
                .iter()
                .find_map(|page| self.element_text(i, *page, text))
                .or_else(|| self.drawn_text(i, text, n)),
            _ => self.address_read(i, text, n),
        };
        found.ok_or_else(lost)
    }

    fn address_read(&mut self, i: usize, text: &str, n: usize) -> Option<Reading> {
        let page = self.evidence.transcript.page_before(n)?;
        let url = &self.turn(page).reply.url;
        if self.evidence.confirms(i, Sight::Url(url.to_string())) {
            return Some(Reading::Url(vec![Part::Url(page)]));
        }
        let own = Url::parse(text).ok().filter(|it| it.fragment().is_none() && !is_same_address(it, url))?;
        self.address(&own, n).ok().map(Reading::Url)
    }

    fn element_text(&self, i: usize, page: usize, text: &str) -> Option<Reading> {
        let (step, html) = (&self.steps[i], self.turn(page).reply.html()?);
        let gives_it = |element: ElementRef, aspect: &Aspect| {
            aspect.of(element).is_some_and(|it| self.evidence.confirms(i, Sight::Text(it)))
        };
        let reading = |pick, aspect| Reading::Text(vec![Part::Html(page, pick, aspect)]);
        let whole = step.target_key().is_none().then(|| "body".to_owned());
        for css in known_selectors(step).into_iter().chain(whole) {
            let [element] = all(html, &css)[..] else { continue };
            let aspect = match is(element, "input, textarea") {
                true => Aspect::Value,
                false => Aspect::Text(
                    hidden_classes(&[(element, text)])
                        .filter(|_| !step.params.contains_key("match"))
                        .unwrap_or_default(),
                ),
            };
            // A selector that was found for a row may have the recorded row's id or place in it.
            if gives_it(element, &aspect) && !lineage(element).any(|outer| is(outer, "tr, li")) {
                return Some(reading(Pick { css, ..Pick::default() }, aspect));
            }
        }
        let (wanted, aspect) = (squash(text), Aspect::Text(Hidden::new()));
        let has_it = |it: &ElementRef| squash(&String::from_iter(it.text())).contains(&wanted);
        let found = all(html, "body *").into_iter().filter(has_it).filter(|it| gives_it(*it, &aspect));
        let found = Vec::from_iter(found);
        let picks = found.iter().rev().filter_map(|it| self.describe(*it, page, Some(&aspect)));
        let (_, pick) = picks.min_by_key(|(footing, _)| *footing)?;
        // Where the text stands in two places, only an argument can say which was meant.
        let is_one_place =
            found.iter().all(|outer| found.last().is_some_and(|last| lineage(*last).any(|it| it == *outer)));
        (is_one_place || !Needs::of(&pick).args.is_empty()).then(|| reading(pick, aspect))
    }

    /// A text that a script has made of an answer.
    fn drawn_text(&mut self, i: usize, text: &str, n: usize) -> Option<Reading> {
        if !self.evidence.confirms(i, Sight::Text(text.to_owned())) {
            return None;
        }
        if let Some(part) =
            self.in_json(n, &|_, found| !found.is_object() && squash(&plain(found)) == squash(text))
        {
            return Some(Reading::Text(vec![part]));
        }
        let page = self.evidence.transcript.page_before(n)?;
        let mut sources = (page + 1..n).rev().filter(|it| !self.turn(*it).is_page);
        let source = sources.clone().find(|it| self.turn(*it).role.is_some()).or_else(|| sources.next())?;
        let (turn, mut values) = (self.turn(source), Vec::new());
        for (_, leaf) in
            turn.reply.json().map(leaves).unwrap_or_default().into_iter().filter(|(_, it)| !it.is_boolean())
        {
            let hops = self.way_to("", turn.reply.json()?, &|_, found| std::ptr::eq(found, leaf))?;
            values.push((plain(leaf), Part::Json(source, hops)));
        }
        values.push((turn.reply.body.clone(), Part::Body(source)));
        let parts = split(text, [values, self.given()].concat());
        let is_made_up = |part: &Part| matches!(part, Part::Constant(it) if it.contains(char::is_numeric) || it.split(' ').any(is_token));
        // A commit that is answered as it was earns the same words. A look-up must show in them.
        let is_earned = turn.role.is_some() || !Needs::of(&parts).answers.is_empty();
        (is_earned && !parts.iter().any(is_made_up) && self.call(source).is_ok())
            .then_some(Reading::Text(parts))
    }

    fn table(&self, i: usize, page: usize, rows: &[Value]) -> Option<Reading> {
        let step = &self.steps[i];
        let keys = Vec::from_iter(rows[0].as_object()?.keys())
            .into_iter()
            .filter(|_| !step.params.contains_key("fields"));
        all(self.turn(page).reply.html()?, "table").into_iter().find_map(|table| {
            let (lines, titles) = (rows_of(table, &Hidden::new()), headings(table));
            let cells = |key: &str, x: usize| {
                let each = lines
                    .iter()
                    .zip(rows)
                    .filter_map(|(cells, row)| Some((*cells.get(x)?, row[key].as_str()?)));
                Vec::from_iter(each)
            };
            let is_titled = |key: &str, x: usize| match titles.get(x).map(|it| squash(it).to_lowercase()) {
                Some(title) if key != format!("column{}", x + 1) => {
                    key.split_whitespace().next().is_some_and(|word| title.contains(&word.to_lowercase()))
                }
                _ => true,
            };
            let mut places = 0..lines.iter().map(Vec::len).max().filter(|_| lines.len() == rows.len())?;
            let mut place = |key: &str| {
                places.find(|x| {
                    is_titled(key, *x) && hidden_classes(&cells(key, *x)).is_some()
                        || (is_titled(key, *x) && step.params.contains_key("types"))
                })
            };
            let columns =
                keys.clone().map(|key| Some((key.clone(), place(key)?))).collect::<Option<Vec<_>>>()?;
            let shown = Vec::from_iter(columns.iter().flat_map(|(key, x)| cells(key, *x)));
            let hidden = hidden_classes(&shown).unwrap_or_default();
            let row = |cells: &Vec<ElementRef>| {
                Value::from_iter(
                    columns
                        .iter()
                        .map(|(key, x)| (key.clone(), cells.get(*x).map(|it| shown_text(*it, &hidden)))),
                )
            };
            self.evidence.confirms(i, Sight::Rows(lines.iter().map(row).collect())).then_some(())?;
            Some(Reading::Table { page, table: self.describe(table, page, None)?.1, columns, hidden })
        })
    }

    fn items(&self, i: usize, page: usize, rows: &[Value]) -> Option<Reading> {
        let (step, reply) = (&self.steps[i], &self.turn(page).reply);
        let html = reply.html()?;
        let fields = match step.params.get("fields").and_then(Value::as_object).filter(|it| !it.is_empty()) {
            Some(given) => given
                .iter()
                .map(|(key, it)| Some((key.clone(), literal(it.as_str()?)?)))
                .collect::<Option<_>>()?,
            None => vec![("text".to_owned(), String::new())],
        };
        let (key, field) = fields.first()?;
        let is_first = |it: &ElementRef| {
            let own = field_of(*it, field, reply, &Hidden::new());
            own.is_some_and(|own| squash(&own) == squash(&plain(&rows[0][key])))
        };
        let found = all(html, "body *").into_iter().filter(is_first).take(8).flat_map(selectors);
        known_selectors(step).into_iter().chain(found).find_map(|css| {
            let items = Some(all(html, &css)).filter(|items| items.len() == rows.len())?;
            let texts = items
                .iter()
                .zip(rows)
                .filter_map(|(item, row)| Some((*item, row["text"].as_str().filter(|_| field.is_empty())?)));
            let hidden = hidden_classes(&Vec::from_iter(texts)).unwrap_or_default();
            let row = |item: &ElementRef| {
                Value::from_iter(
                    fields.iter().map(|(key, it)| (key.clone(), field_of(*item, it, reply, &hidden))),
                )
            };
            let is_right = self.evidence.confirms(i, Sight::Rows(items.iter().map(row).collect()));
            is_right.then(|| Reading::Items { page, css, fields: fields.clone(), hidden })
        })
    }

    /// Rows that a script has drawn, one for each item of a list.
    fn list(&mut self, i: usize, rows: &[Value], n: usize) -> Option<Reading> {
        let columns_of = |list: &Value| {
            let items = list.as_array().filter(|items| items.len() == rows.len())?;
            let column = |key: &String| {
                let fits = |pointer: &String| {
                    let cell = |item: &Value| item.pointer(pointer).map(|it| squash(&plain(it)));
                    items.iter().zip(rows).all(|(item, row)| cell(item) == Some(squash(&plain(&row[key]))))
                };
                Some((key.clone(), leaves(&items[0]).into_iter().map(|(pointer, _)| pointer).find(fits)?))
            };
            rows[0]
                .as_object()?
                .keys()
                .map(column)
                .collect::<Option<Vec<_>>>()
                .map(|columns| (columns, items.clone()))
        };
        let last = std::cell::RefCell::new(Vec::new());
        let wanted =
            |_: &str, found: &Value| columns_of(found).map(|it| last.borrow_mut().push(it)).is_some();
        let Part::Json(answer, list) = self.in_json(n, &wanted)? else { return None };
        let (columns, items) = last.into_inner().into_iter().next()?;
        let row = |item: &Value| {
            Value::from_iter(columns.iter().map(|(key, at)| (key.clone(), item.pointer(at).map(plain))))
        };
        let is_right = self.evidence.confirms(i, Sight::Rows(items.iter().map(row).collect()));
        is_right.then_some(Reading::List { answer, list, columns })
    }
}
