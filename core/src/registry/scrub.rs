//! Takes out of a flow the values that its recording was made with.

use regex::{NoExpand, Regex};

use crate::model::memory::flow::Flow;
use crate::model::script::arguments::ArgType;
use crate::model::script::step::walk_mut;
use crate::model::text::naming::slug;
use crate::model::text::template::{slots, strings};

/// A shorter value is as likely to be an ordinary word of the intent.
const TELLING: usize = 3;

/// Gives the arguments that are required from now on, as their defaults were the recorded values.
pub(super) fn strip_examples(flow: &mut Flow) -> Vec<String> {
    // An account that is no argument is the author's own, and whoever pulls the flow has another.
    flow.sign_in.take_if(|sign_in| !sign_in.account.is_empty() && slots(&sign_in.account).next().is_none());
    let mut now_required = Vec::new();
    for (name, arg) in &mut flow.args {
        let example = std::mem::take(&mut arg.example);
        if !example.is_empty() && arg.default.as_ref() == Some(&example) {
            (arg.default, arg.required) = (None, true);
            now_required.push(name.clone());
        }
        let items =
            serde_json::from_str(&example).ok().filter(|_| arg.kind.is_some_and(ArgType::is_compound));
        for example in items
            .as_ref()
            .map_or(vec![example], strings)
            .iter()
            .map(|it| it.trim())
            .filter(|it| it.chars().count() >= TELLING)
        {
            // "Invite bob@shop.test" is shared as "Invite <email>", under the name `invite-email`.
            flow.intent = replace_words(&flow.intent, example, &format!("<{name}>"));
            flow.name = replace_words(&flow.name, &slug(example), &slug(name));
            walk_mut(&mut flow.steps, &mut |step| {
                step.label =
                    step.label.as_ref().map(|label| replace_words(label, example, &format!("<{name}>")));
            });
        }
    }
    now_required
}

fn replace_words(text: &str, words: &str, with: &str) -> String {
    let whole = Regex::new(&format!(r"(?i)\b{{start-half}}{}\b{{end-half}}", regex::escape(words)));
    whole.map_or_else(|_| text.to_owned(), |whole| whole.replace_all(text, NoExpand(with)).into_owned())
}
