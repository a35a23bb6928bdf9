//! The Django admin journey: log in, add a user, search for it, open it, set its email, save, read the message.

use serde_json::{Value, json};
use wellworn::{Config, Session, model_text};

use crate::{Django, step, tokens};

pub const INTENT: &str = "add a user and set their email";
pub const NEW_PASSWORD: &str = "batt€ry staple/7";

/// Gives a session the two secrets that the journey uses.
pub fn grant_secrets(config: &mut Config) {
    config.secrets.insert("pass".to_owned(), Django::PASSWORD.into());
    config.secrets.insert("newPass".to_owned(), NEW_PASSWORD.into());
}

/// The flow's arguments for a new user.
pub fn args(name: &str, email: &str) -> Value {
    json!({"username": Django::USERNAME, "username2": name, "emailAddress": email})
}

/// A stand-in for a model. It counts what it sends and reads, and can name only what it was last shown.
pub struct Transcript<'a> {
    session: &'a Session,
    pub calls: usize,
    pub tokens: usize,
    /// Every call and result, as text.
    pub log: String,
    shown: String,
}

impl<'a> Transcript<'a> {
    pub fn new(session: &'a Session) -> Self {
        Self { session, calls: 0, tokens: 0, log: String::new(), shown: String::new() }
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, params: Value) -> Value {
        let asked = json!({"name": tool, "arguments": params}).to_string();
        let result = self.session.call(tool, params).unwrap_or_else(|error| panic!("{error}\n{}", self.log));
        self.shown = model_text(&result);
        self.calls += 1;
        self.tokens += tokens(&asked) + tokens(&self.shown);
        self.log += &format!("> {asked}\n{}\n\n", self.shown);
        assert!(result["failure"].is_null(), "{}", self.log);
        result
    }

    /// The ref on the first line of the last result that reads as `line` starts.
    #[track_caller]
    pub fn sees(&self, line: &str) -> String {
        let found = self
            .shown
            .lines()
            .filter_map(|shown| shown.split_once(' '))
            .find(|(_, rest)| rest.starts_with(line));
        found.unwrap_or_else(|| panic!("{line} was not shown:\n{}", self.shown)).0.to_owned()
    }

    /// Runs the steps and a plain `scout` in one batch.
    #[track_caller]
    pub fn then_scout(&mut self, steps: impl IntoIterator<Item = Value>) {
        let steps: Vec<Value> = steps.into_iter().chain([json!({"tool": "scout"})]).collect();
        self.call("batch", json!({"steps": steps}));
    }

    #[track_caller]
    pub fn click(&self, line: &str) -> Value {
        step("click", json!({"target": self.sees(line)}))
    }

    #[track_caller]
    pub fn fill(&self, fields: &[(&str, &str)]) -> Value {
        let fields = fields.iter().map(|(line, value)| json!({"target": self.sees(line), "value": value}));
        step("fill_form", json!({"fields": Vec::from_iter(fields)}))
    }
}

/// Does the journey cold, a page a call, and gives the flow's name and the transcript.
pub fn record<'a>(session: &'a Session, django: &Django) -> (String, Transcript<'a>) {
    let mut model = Transcript::new(session);
    model.call("start_task", json!({"intent": INTENT, "url": django.url("/admin/")}));
    let login = [(r#"textbox "Username"#, Django::USERNAME), (r#"textbox "Password"#, "${SECRET:pass}")];
    model.then_scout([model.fill(&login), model.click(r#"button "Log in""#)]);
    model.then_scout([model.click(r#"link "Users""#)]);
    model.then_scout([model.click(r#"link "Add user""#)]);
    let user = [
        (r#"textbox "Username"#, "zeta.recorded"),
        (r#"textbox "Password:"#, "${SECRET:newPass}"),
        (r#"textbox "Password confirmation"#, "${SECRET:newPass}"),
    ];
    // The list was seen two pages ago, so the search needs no look of its own.
    model.then_scout([
        model.fill(&user),
        model.click(r#"button "Save""#),
        step("click", json!({"target": {"role": "link", "name": "Users", "within": {"role": "navigation", "name": "Breadcrumbs"}}})),
        step("type", json!({"target": {"label": "Search"}, "text": "zeta.recorded"})),
        step("press_key", json!({"key": "Enter"})),
    ]);
    model.then_scout([model.click(r#"link "zeta.recorded""#)]);
    let steps =
        [model.fill(&[(r#"textbox "Email address"#, "zeta@example.test")]), model.click(r#"button "Save""#)];
    let saved = model.call("batch", json!({"steps": steps}));
    let message = model_text(&saved)
        .split([' ', '\n'])
        .collect::<Vec<_>>()
        .windows(2)
        .find(|pair| pair[1] == "alert")
        .map(|pair| pair[0].to_owned());
    model.call("get_text", json!({"target": message.expect("the batch reported the message")}));
    let finished = model.call("finish_task", json!({"success": true}));
    (finished["flow"]["name"].as_str().unwrap_or_else(|| panic!("{}", model.log)).to_owned(), model)
}
