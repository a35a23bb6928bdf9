//! Names a result that the task left unnamed after what it holds.

use super::{Compiler, Product};
use crate::model::memory::recording::Entry;
use crate::model::script::step::Step;
use crate::model::script::traits::{Action, Gives};
use crate::model::text::address::{components, looks_like_id, without_query};
use crate::model::text::meaning::{listed, words};
use crate::model::text::naming::identifier;
use crate::model::text::template::{Syntax, literal};

/// Roles that say what an element is for.
const TELLING_ROLES: &str = "status alert heading log timer";
/// Words that say what any result is, or where any stands.
const EMPTY_WORDS: &str = "text value row rows table list item items data content main body page root app wrapper container \
    out output the a an of download get view show index html htm php aspx jsp";
const MOST_WORDS: usize = 3;

impl Compiler<'_> {
    /// Programs rely on the name of its kind too, which is all that earlier releases gave.
    pub(super) fn name_result(&self, step: &mut Step, entry: &Entry, is_in_loop: bool) {
        let (wanted, kind) = (self.name_for_result(step, entry), kind_of(step, entry));
        step.output = Some(self.output_name(if self.product == Product::Draft { &kind } else { &wanted }));
        if wanted != kind && self.product == Product::Flow && !is_in_loop {
            step.recorded.get_or_insert_default().also_as = Some(self.output_name(&kind));
        }
    }

    pub(super) fn name_for_result(&self, step: &Step, entry: &Entry) -> String {
        let element = entry.element().cloned().unwrap_or_default();
        let (marks, role) = (element.likeness.marks, element.identity.role);
        let query = step.target().and_then(|target| target.query().cloned()).unwrap_or_default();
        let css = query.css.as_deref().or(step.text_param("container")).and_then(last_name_in);
        let called = step.text_param("name").filter(|_| entry.action().runs_steps());
        let is_of_page = step.target_key().is_some() || entry.traits.gives == Gives::Rows;
        let path = components(without_query(&entry.url_before))
            .into_iter()
            .rev()
            .find(|it| !looks_like_id(&it.value));
        let clues = [
            called.map(str::to_owned),
            query.label.or(query.name),
            marks.test_id,
            marks.id,
            marks.field,
            css.map(str::to_owned),
            Some(role).filter(|role| listed(TELLING_ROLES, role)),
            element.likeness.area,
            path.map(|it| it.value).filter(|it| is_of_page && !self.lifts.varying.contains(it)),
        ];
        let is_file = entry.action() == Action::Request && entry.traits.is_held();
        let told = clues.into_iter().flatten().find_map(|clue| self.as_name(&clue));
        told.unwrap_or_else(|| {
            if is_file && entry.traits.gives != Gives::Value {
                "file".to_owned()
            } else {
                kind_of(step, entry)
            }
        })
    }

    /// A clue with a number or an argument in it is about one run.
    fn as_name(&self, clue: &str) -> Option<String> {
        let clue =
            literal(&self.lifts.apply(clue, Syntax::Text)).filter(|clue| !clue.contains(char::is_numeric))?;
        let words = words(&heck::ToSnakeCase::to_snake_case(clue.as_str()).replace('_', " "));
        let telling =
            Vec::from_iter(words.into_iter().filter(|word| word.len() > 1 && !listed(EMPTY_WORDS, word)));
        (1..=MOST_WORDS).contains(&telling.len()).then(|| identifier(&telling.join(" "), "result"))
    }
}

fn kind_of(step: &Step, entry: &Entry) -> String {
    match entry.traits.gives {
        Gives::Rows => "rows",
        Gives::Value => "value",
        _ => step.tool.trim_start_matches("get_").trim_start_matches("extract_"),
    }
    .to_owned()
}

/// `total` for `#cart span.total`.
fn last_name_in(css: &str) -> Option<&str> {
    let name = css.split(['[', ':']).next()?.rsplit_once(['#', '.'])?.1;
    name.split([' ', '>', ',']).next()
}
