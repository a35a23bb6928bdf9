//! Which tool a call of `browser` stands for, and with what.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::mode::Mode;
use super::params::{ActKind, Action, Browser, ConsoleAction, Move, NetworkAction, ReadMode, SessionAction};
use crate::error::{Error, Result};
use crate::model::parse::parse;
use crate::model::script::step::{Params, Step, expand_selector};
use crate::model::script::target::Target;
use crate::model::to_json;

const PAGING: &[&str] = &["maxTokens", "cursor"];
/// How far `"down"` scrolls: most of the default viewport.
const SCREENFUL: f64 = 600.0;

pub(super) struct Route {
    pub tool: &'static str,
    pub params: Params,
    /// Those that it asks for, each once. A batch can have several.
    pub modes: Vec<Mode>,
    /// What to say in place of the tool's result, where only its effect was wanted.
    pub receipt: Option<&'static str>,
}

impl Route {
    /// `common` holds the parameters that every tool takes.
    pub fn of(call: Browser, common: Params) -> Result<Self> {
        let action = call.action;
        let given = Step::new("", to_json(call)).params;
        let mut mapping = Mapping { given, params: common, modes: Vec::new(), receipt: None };
        let tool = mapping.rename("pageId", "tab").tool_for(action)?;
        let Mapping { given, params, modes, receipt } = mapping;
        // To drop one in silence would be to do something other than what was asked. A flag that is off asks nothing.
        match given.iter().find(|(_, value)| **value != false) {
            Some((name, _)) => Err(Error::bad_input(format!(
                "this {} action stands for {tool}, which has no use for \"{name}\". Leave it out.",
                to_json(action)
            ))),
            None => Ok(Self { tool, params, modes, receipt }),
        }
    }
}

/// Moves parameters from the call to the tool that it stands for.
struct Mapping {
    given: Params,
    params: Params,
    modes: Vec<Mode>,
    receipt: Option<&'static str>,
}

impl Mapping {
    fn tool_for(&mut self, action: Action) -> Result<&'static str> {
        Ok(match action {
            Action::Open => {
                self.modes = Vec::from_iter(self.take::<Mode>("mode")?);
                self.keep(&["url", "label", "autoDialog", "waitUntil"]).to("open_tab")
            }
            Action::Read => self.read()?,
            Action::Act => self.act()?,
            Action::Navigate => self.navigate()?,
            Action::Network => self.network()?,
            Action::Console => match self.take("consoleSubAction")?.unwrap_or(ConsoleAction::Get) {
                ConsoleAction::Enable => self.keep(&["level"]).only_says("console messages are being kept"),
                ConsoleAction::Get => self.keep(&["level"]).keep(PAGING),
                ConsoleAction::Clear => self.set("clear", true).only_says("cleared"),
            }
            .to("capture_console"),
            Action::Fetch => {
                self.require("fetchUrl", "url")?.rename("fetchMethod", "method");
                self.rename("fetchHeaders", "headers").rename("fetchBody", "body");
                self.keep(&["showSensitive", "confirm", "maxTokens"]).to("fetch")
            }
            Action::Screenshot => self.aim("text")?.keep(&["fullPage", "clip", "format"]).to("screenshot"),
            Action::Dialog => self.keep(&["accept", "promptText"]).to("dialog"),
            Action::Session => self.session()?,
            Action::Eval => self.keep(&["code", "maxTokens"]).to("run_js"),
            Action::Diff => self.keep(PAGING).to("diff"),
            Action::Batch => self.batch()?,
        })
    }

    fn read(&mut self) -> Result<&'static str> {
        self.aim("text")?.keep(PAGING);
        Ok(match self.take("readMode")?.unwrap_or(ReadMode::Snapshot) {
            ReadMode::Snapshot => "snapshot",
            ReadMode::Dom => "get_html",
            ReadMode::Markdown => "get_markdown",
            ReadMode::Text => "get_text",
        })
    }

    fn act(&mut self) -> Result<&'static str> {
        Ok(match self.take("kind")?.ok_or_else(|| missing("kind"))? {
            ActKind::Click => self.must_aim("text")?.to("click"),
            ActKind::Hover => self.must_aim("text")?.to("hover"),
            ActKind::Type => self.must_aim("label")?.keep(&["text"]).to("type"),
            ActKind::Press => self.aim("label")?.keep(&["key"]).to("press_key"),
            ActKind::Select => self.must_aim("label")?.keep(&["value"]).to("select_option"),
            ActKind::Upload => self.must_aim("text")?.require("value", "paths")?.to("upload"),
            ActKind::Drag => self.end("from")?.end("to")?.to("drag"),
            ActKind::Scroll => self.aim("text")?.distance()?.to("scroll"),
        })
    }

    fn navigate(&mut self) -> Result<&'static str> {
        Ok(match self.take("type")? {
            None => self.keep(&["url", "waitUntil"]).to("navigate"),
            Some(Move::Back) => self.keep(&["waitUntil"]).to("go_back"),
            Some(Move::Forward) => self.keep(&["waitUntil"]).to("go_forward"),
            Some(Move::Reload) => self.keep(&["waitUntil"]).to("reload"),
            Some(Move::WaitFor) if self.aim("text")?.is_aimed() => "wait_for_selector",
            Some(Move::WaitFor) => match self.take::<String>("text")? {
                Some(text) => self.set("target", json!({"text": text})).to("wait_for_selector"),
                None => "wait_for_network_idle",
            },
        })
    }

    fn network(&mut self) -> Result<&'static str> {
        let listing = match self.take("subAction")?.unwrap_or(NetworkAction::Get) {
            NetworkAction::Enable => {
                return Ok(self.only_says("requests are being kept").to("capture_requests"));
            }
            NetworkAction::Clear => {
                return Ok(self.set("clear", true).only_says("cleared").to("capture_requests"));
            }
            NetworkAction::Get => self.keep(PAGING),
            NetworkAction::ExportHar => {
                self.set("har", "requests.har").set("limit", 1000).rename("name", "har")
            }
        };
        let filter = listing.take("filter")?.unwrap_or_default();
        listing.params.extend(Step::new("", filter).params);
        Ok(listing.keep(&["showSensitive", "confirm"]).to("capture_requests"))
    }

    fn session(&mut self) -> Result<&'static str> {
        let cookie = &["url", "name", "confirm"];
        let tool = match self.take("sessionAction")?.ok_or_else(|| missing("sessionAction"))? {
            SessionAction::List => "list_tabs",
            SessionAction::Close => "close_tab",
            SessionAction::Cookies => self.keep(cookie).keep(PAGING).to("get_cookies"),
            SessionAction::SetCookie => self.keep(cookie).keep(&["value"]).to("set_cookie"),
            SessionAction::DeleteCookie => self.keep(cookie).to("delete_cookie"),
            SessionAction::ClearCookies => self.keep(&["url", "confirm"]).to("clear_cookies"),
            SessionAction::GetStorage => self.keep(&["area", "key"]).keep(PAGING).to("get_storage"),
            SessionAction::SetStorage => self.keep(&["area", "key", "value"]).to("set_storage"),
            SessionAction::ClearStorage => self.keep(&["area"]).to("clear_storage"),
        };
        // To confirm what needs no confirming changes nothing.
        self.given.shift_remove("confirm");
        Ok(tool)
    }

    fn batch(&mut self) -> Result<&'static str> {
        let calls: Vec<Params> = self.take("steps")?.ok_or_else(|| missing("steps"))?;
        let step = |(i, call)| self.step(call).map_err(|error| error.within(format_args!("step {i}")));
        let steps = calls.into_iter().enumerate().map(step).collect::<Result<Vec<_>>>()?;
        Ok(self.set("steps", steps).to("batch"))
    }

    fn step(&mut self, call: Params) -> Result<Value> {
        if call.contains_key("tool") {
            return Ok(call.into());
        }
        let mut call = Step::new("", call.into()).params;
        let common = ["tab", "timeoutMs"].iter().filter_map(|key| call.shift_remove_entry(*key)).collect();
        expand_selector(&mut call)?;
        let Route { tool, params, mut modes, .. } = Route::of(parse(&call.into())?, common)?;
        modes.retain(|mode| !self.modes.contains(mode));
        self.modes.extend(modes);
        Ok(json!({"tool": tool, "params": params}))
    }

    /// Sets the target, if one was given. Beside a ref or a selector, `element` only describes it.
    fn aim(&mut self, element_is: &str) -> Result<&mut Self> {
        let described = self.take::<String>("element")?.map(|words| json!({element_is: words}));
        let selected = self.given.shift_remove("selector");
        let target = self.ref_or("ref", selected)?.or(described);
        self.params.extend(target.map(|target| ("target".to_owned(), target)));
        Ok(self)
    }

    fn is_aimed(&self) -> bool {
        self.params.contains_key("target")
    }

    fn must_aim(&mut self, element_is: &str) -> Result<&mut Self> {
        match self.aim(element_is)?.is_aimed() {
            true => Ok(self),
            false => Err(Error::bad_input("say which element: give \"ref\", \"selector\" or \"element\".")),
        }
    }

    /// One end of a drag.
    fn end(&mut self, end: &str) -> Result<&mut Self> {
        let selected = self.take::<String>(&format!("{end}Selector"))?.map(|css| to_json(Target::css(&css)));
        let none = || Error::bad_input(format!("a drag needs \"{end}Ref\" or \"{end}Selector\"."));
        let target = self.ref_or(&format!("{end}Ref"), selected)?.ok_or_else(none)?;
        Ok(self.set(end, target))
    }

    fn ref_or(&mut self, name: &str, selected: Option<Value>) -> Result<Option<Value>> {
        match (self.take::<Target>(name)?, selected) {
            (Some(_), Some(_)) => Err(Error::bad_input(format!("give \"{name}\" or a selector, not both."))),
            (handle, selected) => Ok(handle.map(to_json).or(selected)),
        }
    }

    /// With no value, a target is scrolled into view, and the page goes down.
    fn distance(&mut self) -> Result<&mut Self> {
        let Some(value) = self.given.shift_remove("value") else {
            return Ok(if self.is_aimed() { self } else { self.set("dy", SCREENFUL) });
        };
        let (axis, pixels) = match value.as_str() {
            Some("down") => ("dy", Some(SCREENFUL)),
            Some("up") => ("dy", Some(-SCREENFUL)),
            Some("right") => ("dx", Some(SCREENFUL)),
            Some("left") => ("dx", Some(-SCREENFUL)),
            Some(number) => ("dy", number.parse().ok()),
            None => ("dy", value.as_f64()),
        };
        let odd = || Error::bad_input("to scroll, \"value\" is pixels down, or up, down, left or right.");
        Ok(self.set(axis, pixels.filter(|pixels| pixels.is_finite()).ok_or_else(odd)?))
    }

    fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        self.given
            .shift_remove(name)
            .map(|value| parse(&value).map_err(|error| error.within(name)))
            .transpose()
    }

    fn set(&mut self, name: &str, value: impl Into<Value>) -> &mut Self {
        self.params.insert(name.to_owned(), value.into());
        self
    }

    fn rename(&mut self, from: &str, to: &str) -> &mut Self {
        self.params.extend(self.given.shift_remove(from).map(|value| (to.to_owned(), value)));
        self
    }

    /// The tool itself would ask for it under its own name.
    fn require(&mut self, from: &str, to: &str) -> Result<&mut Self> {
        if self.given.contains_key(from) { Ok(self.rename(from, to)) } else { Err(missing(from)) }
    }

    fn keep(&mut self, names: &[&str]) -> &mut Self {
        names.iter().fold(self, |mapping, name| mapping.rename(name, name))
    }

    /// The tool lists as little as it can, and the caller is told this instead.
    fn only_says(&mut self, receipt: &'static str) -> &mut Self {
        self.receipt = Some(receipt);
        self.set("limit", 1)
    }

    fn to(&self, tool: &'static str) -> &'static str {
        tool
    }
}

fn missing(name: &str) -> Error {
    Error::bad_input(format!("missing parameter \"{name}\""))
}
