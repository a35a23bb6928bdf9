//! A flow as a Node script for Playwright.

use serde_json::{Map, Value, json};

use super::expressions::{aim, escaped, locator, member, text, value, variable};
use super::quoted;
use crate::error::{Error, Result};
use crate::flows::library::bundle::Bundle;
use crate::model::changes::Effect;
use crate::model::memory::flow::Flow;
use crate::model::parse::parse;
use crate::model::requests::FRAME;
use crate::model::script::arguments::Argument;
use crate::model::script::assertion::{Assertion, OnFail};
use crate::model::script::step::{OnError, Step, When};
use crate::model::script::target::Target;
use crate::model::text::template::literal;
use crate::model::to_json;

const HELPERS: &str = include_str!("helpers.mjs");

type Lines = Vec<String>;

pub(crate) fn playwright(Bundle { flow, parts }: &Bundle) -> Result<String> {
    let about = flow.intent.replace(|c: char| c.is_whitespace() || c.is_control(), " ");
    let mut lines = vec![
        format!("// {about}"),
        "// It needs playwright-core. Save it as flow.mjs, and run: node flow.mjs --arg NAME=VALUE"
            .to_owned(),
        "// Unlike a flow, it does not hold back a wrong request, and a second run does it all again."
            .to_owned(),
    ];
    for (name, flow) in
        [("flow".to_owned(), flow)].into_iter().chain(parts.iter().map(|it| (variable(&it.name), it)))
    {
        lines.push(String::new());
        lines.extend(function(&name, flow).map_err(|error| error.within(&flow.name))?);
    }
    Ok(format!("{}\n\n{HELPERS}\nawait main(flow);\n", lines.join("\n")))
}

fn block(opening: impl Into<String>, body: Lines, closing: &str) -> Lines {
    let indented = body.into_iter().map(|line| if line.is_empty() { line } else { format!("  {line}") });
    [opening.into()].into_iter().chain(indented).chain([closing.to_owned()]).collect()
}

fn function(name: &str, flow: &Flow) -> Result<Lines> {
    let rule = |(name, it): (&String, &Argument)| {
        let rules = [
            ("required", it.required.then_some(json!(true))),
            ("default", it.default.clone().map(Value::from)),
            ("sameAs", it.same_as.clone().map(Value::from)),
        ];
        let rules = Map::from_iter(rules.into_iter().filter_map(|(key, it)| Some((key.to_owned(), it?))));
        format!("{}: {},", quoted(name), Value::from(rules))
    };
    let mut body = block("args = bind(args, {", flow.args.iter().map(rule).collect(), "});");
    body.push("const outputs = {};".to_owned());
    let dismissal =
        |button| format!("await page.addLocatorHandler({}, (button) => button.click());", locator(button));
    body.extend(flow.dismiss.iter().map(dismissal));
    if let Some(sign_in) = &flow.sign_in {
        let opening =
            format!("await signIn({}, {}, async (args) => {{", quoted(&sign_in.url), text(&sign_in.account));
        body.extend(block(opening, statements(&sign_in.steps, None)?, "});"));
    }
    body.push(String::new());
    body.extend(statements(&flow.steps, None)?);
    body.push("return outputs;".to_owned());
    Ok(block(format!("async function {name}(args) {{"), body, "}"))
}

/// `item` is that of the loop which the steps are in.
fn statements(steps: &[Step], item: Option<&str>) -> Result<Lines> {
    let mut lines = Lines::new();
    for (i, step) in steps.iter().enumerate() {
        // Playwright answers a dialog only by a listener that is there before it opens.
        lines.extend(steps.get(i + 1).and_then(dialog_listener));
        lines.extend(statement(step, item).map_err(|error| error.within(step.place(i)))?);
    }
    Ok(lines)
}

fn dialog_listener(step: &Step) -> Option<String> {
    let answer = match step.params.get("accept")?.as_bool()? {
        true => format!("accept({})", step.text_param("promptText").map(text).unwrap_or_default()),
        false => "dismiss()".to_owned(),
    };
    Some(format!("page.once(\"dialog\", (dialog) => dialog.{answer});"))
}

fn statement(step: &Step, item: Option<&str>) -> Result<Lines> {
    let mut lines = Vec::from_iter(step.pre.iter().map(check));
    match &step.for_each {
        Some(list) => {
            let (name, items) = (
                variable(step.item_name()),
                if list.starts_with('[') { list.clone() } else { value(&list.as_str().into()) },
            );
            let opening = format!("for (const [{name}Pass, {name}] of list({items}).entries()) {{");
            lines.extend(block(opening, statements(&step.steps, Some(step.item_name()))?, "}"));
        }
        None => {
            let kept =
                step.output.as_ref().map(|name| format!("outputs{} = ", member(name))).unwrap_or_default();
            lines.extend(calls(step)?.iter().map(|call| format!("{kept}await {call};")));
        }
    }
    let commits =
        step.recorded.iter().filter(|it| it.effect == Some(Effect::Write)).flat_map(|it| &it.commits);
    for commit in commits.filter(|it| !it.optional) {
        // What follows its path tells it from others of that path. A socket's frames are not checked.
        let request = Vec::from_iter(commit.request.split([' ', '#', '?']).take(2)).join(" ");
        lines.extend(
            (!request.starts_with(FRAME)).then(|| format!("await expectWrite({});", quoted(&request))),
        );
    }
    lines.extend(step.expect.iter().map(check));
    if step.on_error == OnError::Continue {
        lines = block("try {", lines, "} catch (error) {");
        lines.extend(["  console.error(error.message);", "  process.exitCode = 1;", "}"].map(str::to_owned));
    }
    let when = step.when.as_ref().and_then(|when| match when {
        When::Arg(name) => Some(format!("args{} !== undefined", member(name))),
        When::Visible(target) => Some(format!("(await shows({}))", locator(target))),
        When::Hidden(target) => Some(format!("!(await shows({}))", locator(target))),
        When::LaterPass => item.map(|item| format!("{}Pass > 0", variable(item))),
        // Its browser is always a new one.
        When::SignedOut => None,
        When::SignedIn => Some("false".to_owned()),
    });
    let there =
        step.target().filter(|_| step.optional).map(|target| format!("(await shows({}))", locator(&target)));
    let conditions = Vec::from_iter(when.into_iter().chain(there));
    Ok(if conditions.is_empty() {
        lines
    } else {
        block(format!("if ({}) {{", conditions.join(" && ")), lines, "}")
    })
}

/// The helpers' calls that do what the step's tool does.
fn calls(step: &Step) -> Result<Lines> {
    let param = |name: &str| step.params.get(name).map(value).unwrap_or_else(|| "undefined".to_owned());
    let own =
        step.target().or_else(|| step.text_param("container").filter(|it| !it.is_empty()).map(Target::css));
    let target = own.map_or("undefined".to_owned(), |own| aim(step, &own));
    let options = |names: &[&str], mut given: Map<String, Value>| {
        given.extend(step.params.clone().into_iter().filter(|(key, _)| names.contains(&key.as_str())));
        if given.is_empty() { String::new() } else { format!(", {}", value(&given.into())) }
    };
    let given = |names: &[&str]| options(names, Map::new());
    let url = || escaped(step.text_param("url").unwrap_or_default(), "encodeURIComponent");
    let call = match step.title() {
        "navigate" => format!("open({})", url()),
        "go_back" => "act(() => page.goBack())".to_owned(),
        "go_forward" => "act(() => page.goForward())".to_owned(),
        "reload" => "act(() => page.reload())".to_owned(),
        "click" => {
            let state =
                step.recorded.as_ref().and_then(|it| it.expands).map(|it| ("expands".to_owned(), it.into()));
            format!(
                "click({target}{})",
                options(&["button", "clickCount", "modifiers", "position"], Map::from_iter(state))
            )
        }
        "hover" => format!("hover({target})"),
        "type" => format!(
            "fill({target}, {}{})",
            text(step.text_param("text").unwrap_or_default()),
            given(&["append"])
        ),
        "select_option" => format!("choose({target}, {})", param("value")),
        "check" => {
            format!("check({target}, {})", step.params.get("checked").map_or("true".to_owned(), value))
        }
        "fill_form" => {
            let fields = step.params.get("fields").and_then(Value::as_array).into_iter().flatten();
            let fill = |field: &Value| {
                Ok(format!("fill({}, {})", locator(&parse(&field["target"])?), value(&field["value"])))
            };
            return fields.map(fill).collect();
        }
        "press_key" if step.target().is_none() => format!("press({})", param("key")),
        "press_key" => format!("press({}, {target})", param("key")),
        "scroll" if step.target().is_some() => {
            format!("act(async () => (await find({target})).scrollIntoViewIfNeeded())")
        }
        "scroll" => format!("act(() => page.mouse.wheel({} ?? 0, {} ?? 0))", param("dx"), param("dy")),
        "upload" => format!("upload({target}, {})", param("paths")),
        "download" if step.target().is_some() => format!("download({target}{})", given(&["name"])),
        "download" => format!("download({}{})", url(), given(&["name"])),
        "extract" if !step.params.contains_key("next") => {
            format!("extract({target}{})", given(&["fields", "allPages"]))
        }
        "get_text" | "get_markdown" => format!("textOf({target}{})", given(&["match"])),
        "get_url" => format!("textOf(page.url(){})", given(&["match"])),
        "wait_for_selector" => {
            return Ok(vec![presence(&target, step.text_param("state").unwrap_or("visible"))]);
        }
        "wait_for_network_idle" => "page.waitForLoadState(\"networkidle\")".to_owned(),
        "run_flow" => {
            let name = step.text_param("name").and_then(literal).unwrap_or_default();
            format!(
                "{}({}).then((outputs) => ({{ outputs }}))",
                variable(&name),
                step.params.get("args").map_or("{}".to_owned(), value)
            )
        }
        // The step before has set its listener.
        "dialog" => return Ok(Lines::new()),
        tool => {
            return Err(Error::bad_input(format!(
                "this {tool} step has no form in Playwright. Export the flow as JSON."
            )));
        }
    };
    Ok(vec![call])
}

fn presence(target: &str, state: &str) -> String {
    let (shown, count) = (
        format!("{target}.filter({{ visible: true }})"),
        if matches!(state, "absent" | "hidden") { "=== 0" } else { "> 0" },
    );
    format!(
        "expect(async () => (await {}.count()) {count})",
        if matches!(state, "visible" | "hidden") { &shown } else { target }
    )
}

fn check(assertion: &Assertion) -> String {
    let json = to_json(assertion);
    let target = parse::<Target>(&json["target"]).ok().map(|it| locator(&it));
    let tests = |subject: &str, keys: &[(&str, &str)]| {
        let given = keys.iter().filter_map(|(key, test)| {
            Some(test.replace('@', subject).replacen('%', &value(json.get(key)?), 1))
        });
        Vec::from_iter(given)
    };
    let found = target.as_deref().unwrap_or("page.locator(\"body\")");
    let all = match json["assert"].as_str() {
        Some("selector") => {
            return format!("await {};", presence(found, json["state"].as_str().unwrap_or("visible")));
        }
        Some("url") => {
            let path = [("path", "@.includes(%)"), ("pathEquals", "@ === %")];
            let whole = [("contains", "@.includes(%)"), ("equals", "@ === %")];
            [tests("decodeURI(new URL(page.url()).pathname)", &path), tests("page.url()", &whole)].concat()
        }
        Some("text") => {
            let words = [
                ("contains", "@.includes(squeezed(%))"),
                ("equals", "@ === squeezed(%)"),
                ("matches", "new RegExp(%).test(@)"),
            ];
            tests("text", &words)
                .iter()
                .map(|test| format!("(await textsOf({found})).some((text) => {test})"))
                .collect()
        }
        Some("count") => {
            let bounds = tests("", &[("min", ">= %"), ("max", "<= %"), ("equals", "=== %")]);
            bounds.iter().map(|bound| format!("(await {found}.count()) {bound}")).collect()
        }
        _ => Lines::new(),
    };
    match (&all[..], assertion.on_fail) {
        ([], _) | (_, OnFail::Warn) => {
            format!("// A {} check is left out here.", json["assert"].as_str().unwrap_or_default())
        }
        _ => format!("await expect(async () => {});", all.join(" && ")),
    }
}
