//! A flow in words, with all that changes what a run of it does. Each struct is taken apart whole, so that a new field
//! cannot stay off the approval screen unseen.

use crate::model::changes::Effect;
use crate::model::memory::flow::Flow;
use crate::model::memory::sign_in::SignIn;
use crate::model::requests::{Commit, Proof};
use crate::model::script::arguments::Argument;
use crate::model::script::likeness::{Likeness, Recorded};
use crate::model::script::recipe;
use crate::model::script::step::{OnError, Step, walk};
use crate::model::text::{json_line, plural, quote};
use crate::model::{is_default, to_json};
use crate::steps::Catalogue;

/// Steps that `beside` does not have are marked.
pub(super) fn listing(flow: &Flow, heading: &str, beside: &Flow, catalogue: &Catalogue) -> String {
    let describe = |step: &Step| describe(step, catalogue);
    let Flow { args, secrets, steps, side, sign_in, dismiss, .. } = flow;
    let (numbered, mut lines) = (recipe::numbered(steps), Vec::new());
    for (i, step) in &numbered {
        let recorded = step.recorded.iter().filter(|recorded| recorded.effect == Some(Effect::Write));
        lines.extend(recorded.flat_map(commits).map(|commit| format!("step {i} commits {commit}")));
    }
    let of_sign_in = sign_in.iter().flat_map(|it| &it.secrets).filter(|it| secrets.get(it.0) != Some(it.1));
    for (name, origins) in secrets.iter().chain(of_sign_in) {
        lines.push(format!("sends the secret {} to {}", whole(name), origins.join(", ")));
    }
    lines.extend(args.iter().filter_map(|(name, it)| argument(name, it)));
    if let Some(SignIn { account, url, first, steps, secrets: _, side: _ }) = sign_in {
        let who = if account.is_empty() { String::new() } else { format!(" as {}", whole(account)) };
        let when = if *first { "first, unless it is signed in" } else { "if need be" };
        lines.push(format!("signs in{who} at {}, {when}:", whole(url)));
        lines.extend(steps.iter().map(|step| format!("     {}", describe(step))));
    }
    lines.push(format!("{heading}, {}:", plural(numbered.len(), "step")));
    for (i, step) in &numbered {
        let is_known = walk(&beside.steps)
            .any(|other| other == *step || (step.is_loop() && describe(other) == describe(step)));
        lines.push(format!("{i:>3}{} {}", if is_known { ' ' } else { '*' }, describe(step)));
    }
    lines.extend(dismiss.iter().map(|button| {
        format!("clicks {} wherever it shows, with writes blocked", json_line(&to_json(button)))
    }));
    if !side.is_empty() {
        let sides: Vec<String> = side.iter().map(|side| on_one_line(side)).collect();
        lines.push(format!("lets through {}: {}", plural(sides.len(), "side request"), sides.join("; ")));
    }
    lines.join("\n")
}

fn whole(text: &str) -> String {
    quote(text, usize::MAX)
}

fn on_one_line(text: &str) -> String {
    whole(text).trim_matches('"').to_owned()
}

fn listed(notes: impl IntoIterator<Item = Option<String>>) -> String {
    notes.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn said_if(is_so: bool, words: &str) -> Option<String> {
    is_so.then(|| words.to_owned())
}

/// There is nothing to add to the offer's line for one that is plain text and has to be given.
fn argument(
    name: &str,
    Argument { required, default, same_as, kind, description, example: _ }: &Argument,
) -> Option<String> {
    let notes = listed([
        kind.map(|kind| format!("of type {kind}")),
        said_if(!required, "optional"),
        default.as_ref().map(|default| format!("by default {}", whole(default))),
        same_as.as_ref().map(|other| format!("by default the same as {}", on_one_line(other))),
        description.as_ref().map(|description| format!("described as {}", whole(description))),
    ]);
    (!notes.is_empty()).then(|| format!("takes {name}: {notes}"))
}

/// Each write that the step may send, with the values that it must carry.
fn commits(Recorded { writes, commits, repeats, .. }: &Recorded) -> Vec<String> {
    let others = writes.iter().filter(|write| commits.iter().all(|commit| commit.request != **write));
    let others = others.map(|request| Commit { request: request.clone(), ..Commit::default() });
    let describe = |Commit { request, carries, optional, status: _, late: _ }: Commit| {
        let values: Vec<String> = carries.iter().map(|proof| whole(&proof.value)).collect();
        listed([
            Some(on_one_line(&request)),
            (!values.is_empty()).then(|| format!("carrying {}", values.join(", "))),
            said_if(optional, "at times"),
            said_if(*repeats, "as often as the page does"),
        ])
    };
    let known = commits.iter().filter(|commit| writes.contains(&commit.request)).cloned();
    let known: Vec<String> = known.chain(others).map(describe).collect();
    if known.is_empty() { vec!["whatever the page sends".to_owned()] } else { known }
}

fn describe(step: &Step, catalogue: &Catalogue) -> String {
    let Step { output, pre, expect, on_error, fallbacks, recorded, when, optional, .. } = step;
    let mut text = if step.is_loop() { recipe::loop_head(step) } else { recipe::action(step) };
    text.extend(output.iter().map(|name| format!(" as {}", whole(name))));
    text += match recorded.as_ref().and_then(|recorded| recorded.effect) {
        Some(Effect::Write) => " [writes]",
        Some(Effect::SignIn) => " [signs in]",
        Some(Effect::Read) => "",
        None if step.is_loop() || !catalogue.traits(step).could_write(step) => "",
        None => " [is held to no recording]",
    };
    let goes_on =
        if step.is_loop() { "goes on to the next item if a step FAILS" } else { "goes on even if it FAILS" };
    let conditions = [
        when.as_ref().map(ToString::to_string),
        said_if(*optional, "only if it is there"),
        said_if(*on_error == OnError::Continue, goes_on),
    ];
    let others = (!fallbacks.is_empty())
        .then(|| format!("or else {}", Vec::from_iter(fallbacks.iter().map(ToString::to_string)).join("; ")));
    let checks = [("if", pre), ("expect", expect)].into_iter().flat_map(|(word, checks)| {
        checks.iter().map(move |it| format!("{word} {}{}", recipe::check(&it.check), recipe::aside(it)))
    });
    let notes =
        conditions.into_iter().flatten().chain(recorded.iter().flat_map(held_to)).chain(others).chain(checks);
    notes.fold(text, |text, note| format!("{text}\n       {note}"))
}

/// What else a step may act on, and what counts as its success, are part of what is approved.
fn held_to(recorded: &Recorded) -> Vec<String> {
    let Recorded {
        element,
        effect,
        pinned,
        question,
        clean,
        commits: own,
        lands,
        errors,
        wall,
        expands,
        writes: _,
        repeats: _,
        also_as: _,
    } = recorded;
    let Likeness { role, name, area, in_dialog, row, column, twins, marks } = element;
    let called = name.as_deref().map(whole).map(|name| format!(" {name}")).unwrap_or_default();
    let element = listed([
        (!role.is_empty() || name.is_some()).then(|| format!("which is {}{called}", on_one_line(role))),
        area.as_ref().map(|area| format!("under {}", whole(area))),
        said_if(*in_dialog, "in a dialog"),
        (!row.is_empty()).then(|| format!("in the row {}", json_line(&to_json(row)))),
        column.as_ref().map(|column| format!("by the column {}", whole(column))),
        said_if(*twins, "one of several"),
        (!is_default(marks)).then(|| format!("marked {}", json_line(&to_json(marks)))),
        said_if(*pinned, "and of no other record"),
    ]);
    let place = |Proof { value, at, inside }: &Proof| {
        format!(
            "{} {} {}",
            whole(value),
            if *inside { "within" } else { "at" },
            on_one_line(&at.join(" or "))
        )
    };
    let answers = own.iter().map(|Commit { request, carries, status, late, optional: _ }| {
        let notes = [status.map(|it| format!("answered {it}")), said_if(*late, "leaving late")];
        format!(
            "sends {}",
            listed(
                [Some(on_one_line(request))]
                    .into_iter()
                    .chain(notes)
                    .chain(carries.iter().map(place).map(Some))
            )
        )
    });
    let signs_in =
        (*effect == Some(Effect::SignIn)).then(|| format!("may send {}", commits(recorded).join("; ")));
    let outcome = [
        expands.map(|opens| format!("only if it is {}", if opens { "closed" } else { "open" })),
        question.as_ref().map(|question| format!("only if the page asks {}", whole(question))),
        signs_in,
        said_if(!clean && effect.is_some(), "accepts ANY answer from the site"),
        lands.as_ref().map(|page| format!("must lead to {}", on_one_line(page))),
        (!errors.is_empty()).then(|| format!("accepts the errors {}", json_line(&to_json(errors)))),
        wall.map(|wall| format!("accepts a {wall}")),
    ];
    Some(element)
        .filter(|it| !it.is_empty())
        .into_iter()
        .chain(answers)
        .chain(outcome.into_iter().flatten())
        .collect()
}
