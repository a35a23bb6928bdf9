//! Turns the JSON that Chrome DevTools Recorder exports into a script. Its schema is `Schema.ts` in puppeteer/replay.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Value, json};

use super::step::Script;
use crate::error::{Error, Result};
use crate::model::parse::parse;
use crate::model::text::quote;
use crate::model::text::template::escape;
use crate::model::values::OneOrMany;

const MODIFIERS: [&str; 4] = ["Alt", "Control", "Meta", "Shift"];

#[derive(Deserialize)]
struct Event {
    #[serde(flatten)]
    kind: Kind,
    /// Alternatives. Each is a path from an ancestor, or from a shadow root's host.
    #[serde(default)]
    selectors: Vec<OneOrMany<String>>,
    /// `main`, or the address of another tab.
    target: Option<String>,
    timeout: Option<u64>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Kind {
    Navigate {
        url: String,
    },
    Click {
        button: Option<String>,
    },
    DoubleClick {
        button: Option<String>,
    },
    Hover,
    Change {
        value: String,
    },
    KeyDown {
        key: String,
    },
    KeyUp {
        key: String,
    },
    Scroll {
        x: Option<f64>,
        y: Option<f64>,
    },
    Close,
    WaitForElement {
        operator: Option<String>,
        count: Option<u64>,
        visible: Option<bool>,
        properties: Option<Value>,
        attributes: Option<Value>,
    },
    WaitForExpression {
        expression: String,
    },
    SetViewport,
    EmulateNetworkConditions,
    CustomStep {
        name: String,
    },
}

/// What earlier events have left.
#[derive(Default)]
struct State {
    held: BTreeSet<String>,
    /// The selectors of what was last scrolled, and where to.
    scrolled: (Vec<OneOrMany<String>>, [f64; 2]),
}

pub(super) fn is_recording(json: &Value) -> bool {
    json["title"].is_string()
        && json["steps"].as_array().is_some_and(|all| all.iter().all(|it| it.get("tool").is_none()))
}

pub(super) fn script(json: &Value) -> Result<Script> {
    let at = |i: usize| move |error: Error| error.within(format_args!("Chrome DevTools Recorder step {i}"));
    let events = json["steps"].as_array().into_iter().flatten().enumerate();
    let events: Vec<Event> = events.map(|(i, event)| parse(event).map_err(at(i))).collect::<Result<_>>()?;
    let (mut state, mut steps) = (State::default(), Vec::new());
    for (i, event) in events.iter().enumerate() {
        // On a native list, the click that focuses it would leave it open.
        let is_filled =
            |next: &Event| matches!(next.kind, Kind::Change { .. }) && next.selectors == event.selectors;
        if !(matches!(event.kind, Kind::Click { .. }) && events.get(i + 1).is_some_and(is_filled)) {
            steps.extend(event.step(&mut state).map_err(at(i))?);
        }
    }
    parse(&json!({"name": json["title"], "steps": steps}))
}

impl Event {
    fn step(&self, State { held, scrolled }: &mut State) -> Result<Option<Value>> {
        if self.target.as_ref().is_some_and(|target| target != "main") {
            return Err(Error::bad_input("it is in another tab. Record the task in one tab."));
        }
        let call = |tool: &str, params: Value| json!({"tool": tool, "params": params});
        let aimed = |tool: &str, mut params: Value| {
            let mut targets = self.targets()?;
            params["target"] = targets.remove(0);
            Ok::<_, Error>(json!({"tool": tool, "params": params, "fallbacks": targets}))
        };
        let click = |button: &Option<String>, count: u8| {
            let button = button.as_deref().and_then(|it| match it {
                "primary" => None,
                "auxiliary" => Some("middle"),
                "secondary" => Some("right"),
                other => Some(other),
            });
            let modifiers = Some(&*held).filter(|it| !it.is_empty());
            aimed(
                "click",
                json!({"button": button, "clickCount": (count > 1).then_some(count), "modifiers": modifiers}),
            )
        };
        let mut step = match &self.kind {
            // A recording begins on whatever page was open.
            Kind::Navigate { url } if url.starts_with("chrome:") => return Ok(None),
            Kind::Navigate { url } => {
                *scrolled = Default::default();
                call("navigate", json!({"url": escape(url)}))
            }
            Kind::Click { button } => click(button, 1)?,
            Kind::DoubleClick { button } => click(button, 2)?,
            Kind::Hover => aimed("hover", json!({}))?,
            // It does not say what kind of field it is, and `fill_form` takes any.
            Kind::Change { value } => {
                held.clear();
                call("fill_form", json!({"fields": [{"target": self.targets()?[0], "value": escape(value)}]}))
            }
            Kind::KeyDown { key } if MODIFIERS.contains(&key.as_str()) => {
                held.insert(key.clone());
                return Ok(None);
            }
            Kind::KeyDown { key } => call(
                "press_key",
                json!({"key": Vec::from_iter(held.iter().chain([key]).map(String::as_str)).join("+")}),
            ),
            Kind::KeyUp { key } => {
                held.remove(key);
                return Ok(None);
            }
            Kind::Scroll { x, y } => {
                let from = if scrolled.0 == self.selectors { scrolled.1 } else { [0.0; 2] };
                *scrolled = (self.selectors.clone(), [x, y].map(|it| it.unwrap_or(0.0)));
                let by = json!({"dx": scrolled.1[0] - from[0], "dy": scrolled.1[1] - from[1]});
                if self.selectors.is_empty() { call("scroll", by) } else { aimed("scroll", by)? }
            }
            Kind::Close => call("close_tab", json!({})),
            Kind::WaitForElement { properties: None, attributes: None, operator, count, visible } => {
                let (target, count) = (&self.targets()?[0], count.unwrap_or(1));
                let check = match (operator.as_deref().unwrap_or(">="), visible.unwrap_or(true)) {
                    (">=", false) if count == 1 => {
                        json!({"assert": "selector", "target": target, "state": "hidden"})
                    }
                    (">=", true) => json!({"assert": "count", "target": target, "min": count}),
                    ("<=", true) => json!({"assert": "count", "target": target, "max": count}),
                    ("==", true) => json!({"assert": "count", "target": target, "equals": count}),
                    _ => return Err(Error::bad_input("no check is like this wait. Use waitForExpression.")),
                };
                json!({"tool": "get_url", "params": {}, "expect": [check]})
            }
            Kind::WaitForElement { .. } => {
                return Err(Error::bad_input(
                    "no check reads properties or attributes. Use waitForExpression.",
                ));
            }
            Kind::WaitForExpression { expression } => {
                call("wait_for_function", json!({"code": escape(expression)}))
            }
            Kind::SetViewport | Kind::EmulateNetworkConditions => return Ok(None),
            Kind::CustomStep { name } => {
                return Err(Error::bad_input(format!(
                    "{} is an extension's own step. Remove it.",
                    quote(name, 60)
                )));
            }
        };
        step["params"]["timeoutMs"] = json!(self.timeout);
        step["params"].as_object_mut().into_iter().for_each(|params| params.retain(|_, it| !it.is_null()));
        Ok(Some(step))
    }

    /// The surest first. There is at least one.
    fn targets(&self) -> Result<Vec<Value>> {
        let is_field = matches!(self.kind, Kind::Change { .. });
        let mut targets = Vec::from_iter(self.selectors.iter().filter_map(|path| {
            path.as_slice().iter().try_fold(Value::Null, |outer, selector| {
                let mut target = target(selector, is_field)?;
                if !outer.is_null() {
                    target["within"] = outer;
                }
                Some(target)
            })
        }));
        targets.retain(Value::is_object);
        // A name with no role is also that of any heading or label that reads the same.
        let is_positional = |it: &Value| it["css"].as_str().is_some_and(|css| css.contains(":nth-"));
        targets.sort_by_key(|it| {
            (
                it["name"].is_null(),
                !it["text"].is_null(),
                it["css"].is_null() || is_positional(it),
                !it["css"].is_null(),
            )
        });
        targets.dedup();
        match targets.is_empty() {
            true => {
                Err(Error::bad_input("it has no CSS, ARIA or text selector. Record it with one of those."))
            }
            false => Ok(targets),
        }
    }
}

fn target(selector: &str, is_field: bool) -> Option<Value> {
    let selector = escape(selector);
    Some(match selector.split_once('/') {
        Some(("xpath", _)) => return None,
        Some(("pierce", css)) => json!({"css": css}),
        // A field's text is what it held when it was recorded.
        Some(("text", text)) => json!({"text": Some(text).filter(|_| !is_field)?}),
        Some(("aria", described)) => {
            match described.strip_suffix("\"]").and_then(|it| it.rsplit_once("[role=\"")) {
                Some(("", _)) => return None,
                Some((name, role)) => {
                    let role = if role == "image" { "img" } else { role };
                    super::target::ROLES.split_whitespace().find(|known| *known == role)?;
                    json!({"role": role, "name": name, "exact": true})
                }
                None if is_field => json!({"label": described, "exact": true}),
                None => json!({"text": described, "exact": true}),
            }
        }
        _ => json!({"css": selector}),
    })
}
