//! Flows as files.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::bundle::{Bundle, called_by, self_contained};
use super::keep::revise;
use crate::error::{Error, Result};
use crate::flows::Offer;
use crate::model::changes::Effect;
use crate::model::limits::{STEPS, check_json};
use crate::model::memory::flow::{Cause, Flow, SideEffects, Status};
use crate::model::memory::sign_in::{ACCOUNT, SignIn};
use crate::model::parse::{parse, unknown};
use crate::model::requests::RequestPattern;
use crate::model::script::arguments::Argument;
use crate::model::script::foreign::refuse_as_flow;
use crate::model::script::step::{FORMAT, Step, When, check_format, walk, walk_mut};
use crate::model::script::traits::{Action, Kind, Traits};
use crate::model::text::naming::slug;
use crate::model::text::pattern::{origin_of, parse_origin};
use crate::model::text::quote;
use crate::model::text::template::{SlotKind, slots, strings};
use crate::model::to_json;
use crate::steps::{Catalogue, Workspace};
use crate::store::{Store, StoredFlow};

/// The key under which a file has the flows that its own calls.
pub(crate) const PARTS: &str = "flows";

/// The same flow always gives the same text: a value to a line, and no revision number.
pub(crate) fn export(Bundle { flow, parts }: &Bundle) -> String {
    let written = |flow: &Flow| {
        let mut json = to_json(flow);
        json.as_object_mut().map(|fields| fields.shift_remove("revision"));
        json
    };
    let mut json = written(flow);
    if !parts.is_empty() {
        json[PARTS] = parts.iter().map(written).collect();
    }
    format!("{json:#}\n")
}

/// Stores a flow from elsewhere, and those that came with it. Whatever it says of itself, it runs only once a person
/// has approved it. If the store has another flow of its name for its site, it is proposed as that one's next revision.
pub(crate) fn import(workspace: &mut Workspace, json: &Value) -> Result<Offer> {
    let catalogue = workspace.catalogue;
    let Bundle { flow, parts } = read_bundle(json, catalogue)?;
    let stored = workspace.store()?.atomically(|store| {
        let mut names = BTreeMap::<String, String>::new();
        let mut add = |mut flow: Flow| {
            // The store may know a flow that is called by another name.
            walk_mut(&mut flow.steps, &mut |step| {
                let name = called_by(step, catalogue).and_then(|name| names.get(&name));
                step.params.extend(name.map(|name| ("name".to_owned(), name.as_str().into())));
            });
            let (name, stored) = (flow.name.clone(), admit(store, flow)?);
            names.insert(name, stored.flow.name.clone());
            Ok(stored)
        };
        parts.into_iter().try_for_each(|part| add(part).map(drop)).and_then(|()| add(flow))
    })?;
    let offer = Offer::new(&stored, &workspace.vault.lock());
    match stored.status() {
        Status::Rejected => Err(Error::not_allowed(format!("{}: {}", offer.name, offer.reasons.join("; ")))),
        _ => Ok(offer),
    }
}

fn admit(store: &Store, flow: Flow) -> Result<StoredFlow> {
    let namesake = store.namesake(&flow)?;
    let as_exported = namesake.as_ref().map(|it| self_contained(store, &it.flow)).transpose()?;
    let is_exported_from_it = as_exported.is_some_and(|it| it.fingerprint() == flow.fingerprint());
    match (namesake.clone().filter(|_| is_exported_from_it).or(store.twin(&flow)?), namesake) {
        // An approval that follows is for this file, and not for whatever was proposed in its place.
        (Some(twin), _) => store.withdraw_proposal(&twin),
        (_, Some(namesake)) if namesake.status() == Status::Rejected => Ok(namesake),
        (_, Some(namesake)) => revise(store, &namesake, flow, Cause::Imported, false),
        _ => {
            let intent = flow.intent.clone();
            let added = store.add_flow(flow, Cause::Imported, false)?;
            store.add_wording(&added, &intent).map(|()| added)
        }
    }
}

pub(crate) fn read_bundle(json: &Value, catalogue: &Catalogue) -> Result<Bundle> {
    check_json(json)?;
    refuse_as_flow(json)?;
    let part = |(n, part)| read(part, catalogue).map_err(|error| error.within(format_args!("{PARTS}[{n}]")));
    let parts = json[PARTS].as_array().into_iter().flatten().enumerate().map(part).collect::<Result<_>>()?;
    Ok(Bundle { flow: read(json, catalogue)?, parts })
}

/// A flow that a person writes may leave out what its steps show. Unless it says otherwise, it is taken to write.
fn with_defaults(json: &Value) -> Value {
    fn first_url(steps: &Value) -> Option<&str> {
        steps
            .as_array()?
            .iter()
            .find_map(|step| step["params"]["url"].as_str().or_else(|| first_url(&step["steps"])))
    }
    let mut whole = json.clone();
    if let Some(fields) = whole.as_object_mut().filter(|_| json["version"].as_u64() > Some(FORMAT.into())) {
        let intent = json["description"].as_str().or(json["name"].as_str()).map(Value::from);
        let origin = first_url(&json["steps"]).and_then(origin_of).map(Value::from);
        let defaults =
            [("intent", intent), ("origin", origin), ("sideEffects", Some(to_json(SideEffects::Mutating)))];
        for (key, value) in defaults.into_iter().filter_map(|(key, value)| Some((key, value?))) {
            fields.entry(key).or_insert(value);
        }
    }
    whole
}

fn read(json: &Value, catalogue: &Catalogue) -> Result<Flow> {
    STEPS.check(json["steps"].as_array().map_or(0, Vec::len))?;
    json["version"]
        .as_u64()
        .map_or(Ok(()), |version| check_format(version.try_into().unwrap_or(u32::MAX)))?;
    let mut flow: Flow = parse(&with_defaults(json)).map_err(|error| error.within("this is not a flow"))?;
    if flow.steps.is_empty() {
        return Err(Error::bad_input("the flow has no steps. Export it again."));
    }
    // A name that is already fit for a file and a command line stays as it is, number and all.
    if flow.name.is_empty() || flow.name.len() > 200 || flow.name.starts_with('-') || !is_word(&flow.name) {
        flow.name = slug(&flow.name);
    }
    flow.origin = parse_origin(&flow.origin).map_err(|error| error.within("origin"))?;
    for origin in flow.secrets.values_mut().flatten() {
        *origin = parse_origin(origin).map_err(|error| error.within("secrets"))?;
    }
    if let Some(name) = flow.args.keys().chain(flow.secrets.keys()).find(|name| !is_word(name)) {
        return Err(Error::bad_input(format!(
            "{} cannot be a name. Use letters and digits.",
            quote(name, 60)
        )));
    }
    for (i, step) in flow.steps.iter().enumerate() {
        check_step(step, &flow.args, catalogue).map_err(|error| error.within(format_args!("step {i}")))?;
    }
    if let Some(button) =
        flow.dismiss.iter().find(|it| !it.is_durable() || to_json(it).to_string().contains("${"))
    {
        return Err(Error::bad_input(format!("dismiss: {button} may be no ref, and hold no placeholder.")));
    }
    flow.sign_in.iter_mut().for_each(|sign_in| sign_in.side.clear());
    flow.side
        .iter()
        .try_for_each(|text| RequestPattern::parse(text).map(drop))
        .map_err(|error| error.within("side"))?;
    if let Some(name) =
        flow.args.values().filter_map(|it| it.same_as.as_ref()).find(|it| !flow.args.contains_key(*it))
    {
        return Err(Error::bad_input(unknown("argument", name, flow.args.keys().map(String::as_str)))
            .within("sameAs"));
    }
    flow.sign_in
        .iter()
        .try_for_each(|it| check_sign_in(it, &flow, catalogue))
        .map_err(|error| error.within("signIn"))?;
    let writes = |step: &Step| {
        catalogue.traits(step).action.always_writes()
            || step.recorded.as_ref().is_some_and(|recorded| recorded.effect == Some(Effect::Write))
    };
    if walk(&flow.steps).any(writes) {
        flow.side_effects = SideEffects::Mutating;
    }
    Ok(flow)
}

fn is_word(name: &str) -> bool {
    name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) && !name.starts_with('.')
}

/// A sign-in runs with no journal, so it may hold nothing that writes.
fn check_sign_in(sign_in: &SignIn, flow: &Flow, catalogue: &Catalogue) -> Result<()> {
    let account = Step::new("type", json!({"text": sign_in.account}));
    check_step(&account, &flow.args, catalogue)?;
    sign_in.secrets.values().flatten().try_for_each(|origin| parse_origin(origin).map(drop))?;
    let args = [(ACCOUNT.to_owned(), Argument::default())].into();
    for (i, step) in sign_in.steps.iter().enumerate() {
        let within = |error: Error| error.within(format_args!("step {i}"));
        check_step(step, &args, catalogue).map_err(within)?;
        let effect = step.recorded.as_ref().and_then(|recorded| recorded.effect);
        let Traits { kind, action, .. } = catalogue.traits(step);
        let is_held = matches!(effect, Some(Effect::Read | Effect::SignIn)) || action == Action::SignIn;
        if !is_held || kind != Kind::Act {
            return Err(within(Error::bad_input("it may only read or sign in. Export the flow again.")));
        }
    }
    Ok(())
}

fn check_step(step: &Step, args: &BTreeMap<String, Argument>, catalogue: &Catalogue) -> Result<()> {
    step.check_shape()?;
    for (i, inner) in step.steps.iter().enumerate() {
        check_step(inner, args, catalogue).map_err(|error| error.within(format_args!("step {i}")))?;
    }
    if !step.is_loop() && catalogue.get(&step.tool)?.traits.kind == Kind::Call {
        return Err(Error::bad_input(format!("{} cannot be a step.", step.tool)));
    }
    let is_plain_call = called_by(step, catalogue).is_some() && !step.params.contains_key("version");
    if catalogue.traits(step).action == Action::Flow && !is_plain_call {
        return Err(Error::bad_input(
            "an approval covers the flow that it calls, so name that with no placeholder and no version.",
        ));
    }
    if step.target().is_some_and(|target| !target.is_durable()) {
        return Err(Error::bad_input(
            "its target is a ref, which no replay has. Name it by role, label or text.",
        ));
    }
    step.recorded
        .iter()
        .flat_map(|it| &it.writes)
        .try_for_each(|text| RequestPattern::parse(text).map(drop))?;
    let texts = strings(&to_json(step));
    let used =
        texts.iter().flat_map(|text| slots(text)).filter(|it| it.kind == SlotKind::Arg).map(|it| it.name);
    let guard = if let Some(When::Arg(name)) = &step.when { Some(name.as_str()) } else { None };
    match used.chain(guard).find(|name| !args.contains_key(*name)) {
        Some(name) => Err(Error::bad_input(unknown("argument", name, args.keys().map(String::as_str)))),
        None => Ok(()),
    }
}
