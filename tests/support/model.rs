//! A scripted model on loopback. It knows only what its prompts say.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use wellworn::Config;

use crate::{Django, Request, Response, Site, step, tokens};

pub const KEY: &str = "sk-scripted-0123456789";

/// Speaks OpenAI's Chat Completions format, and counts tokens as o200k does.
pub struct ModelServer(Site);

/// One request, as a model reads it.
pub struct Prompt {
    /// Its place among the server's requests, from 0.
    pub n: usize,
    pub body: Value,
    pub system: String,
    pub text: String,
}

impl Prompt {
    fn of(n: usize, request: &Request) -> Self {
        let body = request.json();
        let text = |n: usize| {
            let content = &body["messages"][n]["content"];
            content.as_str().or(content[0]["text"].as_str()).expect("a message with text").to_owned()
        };
        Self { n, system: text(0), text: text(1), body }
    }

    pub fn says(&self, words: &str) -> bool {
        self.text.contains(words)
    }

    /// The ref on the page's first line that reads as `line` starts.
    pub fn sees(&self, line: &str) -> Option<&str> {
        let mut lines = self.text.split_once("\n## Page\n")?.1.lines().filter_map(|it| it.split_once(' '));
        lines.find(|(_, rest)| rest.starts_with(line)).map(|(handle, _)| handle)
    }

    /// The word that follows `words`.
    pub fn word_after(&self, words: &str) -> &str {
        let rest = self.text.split_once(words).map_or("", |(_, rest)| rest);
        rest.split([' ', '\n', ':', '"', '\\']).next().unwrap_or_default()
    }

    pub fn click(&self, line: &str) -> Value {
        step("click", json!({"target": self.sees(line)}))
    }

    pub fn fill(&self, fields: &[(&str, &str)]) -> Value {
        let fields = fields.iter().map(|(line, value)| json!({"target": self.sees(line), "value": value}));
        step("fill_form", json!({"fields": Vec::from_iter(fields)}))
    }

    pub fn reply(&self, reply: &Value) -> Response {
        self.completion(&reply.to_string(), "stop")
    }

    pub fn completion(&self, content: &str, finish_reason: &str) -> Response {
        let message = json!({"role": "assistant", "content": content});
        Response::json(json!({
            "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
            "usage": {"prompt_tokens": self.tokens(), "completion_tokens": tokens(content)},
        }))
    }

    pub fn tokens(&self) -> usize {
        tokens(&self.system) + tokens(&self.text)
    }
}

impl ModelServer {
    pub fn start(script: impl Fn(&Prompt) -> Value + Send + Sync + 'static) -> Self {
        Self::raw(move |prompt| prompt.reply(&script(prompt)))
    }

    /// For a script that also misbehaves.
    pub fn raw(script: impl Fn(&Prompt) -> Response + Send + Sync + 'static) -> Self {
        let asked = AtomicUsize::new(0);
        Self(Site::with(move |request| {
            let is_ours = request.path == "/v1/chat/completions"
                && request.header("Authorization") == Some(&format!("Bearer {KEY}"));
            is_ours.then(|| script(&Prompt::of(asked.fetch_add(1, Ordering::SeqCst), request)))
        }))
    }

    pub fn site(&self) -> &Site {
        &self.0
    }

    pub fn base_url(&self) -> String {
        self.0.url("/v1")
    }

    /// The environment is shut out, since it may name a real model.
    pub fn serve(&self, config: &mut Config) {
        config.goal.environment = false;
        let chat = &mut config.goal.chat;
        (chat.base_url, chat.api_key, chat.model) =
            (Some(self.base_url()), Some(KEY.into()), Some("scripted".into()));
    }

    pub fn prompts(&self) -> Vec<Prompt> {
        self.0.requests().iter().enumerate().map(|(n, request)| Prompt::of(n, request)).collect()
    }
}

/// Does "Add the user NAME with the email ADDRESS" in Django's admin, by a flow if it is offered one.
pub fn django_clerk(prompt: &Prompt) -> Value {
    let (name, email) = (prompt.word_after("Add the user "), prompt.word_after("with the email "));
    let flow = prompt.word_after("## Stored flows\n");
    let save = prompt.click(r#"button "Save""#);
    let steps = if !flow.is_empty() {
        let args = json!({"username": Django::USERNAME, "username2": name, "emailAddress": email});
        return json!({"flow": flow, "args": args});
    } else if prompt.says("was changed successfully") {
        return json!({"answer": format!("Added {name}."), "ok": true});
    } else if prompt.sees(r#"button "Log in""#).is_some() {
        let fields = [(r#"textbox "Username"#, Django::USERNAME), (r#"textbox "Password"#, "${SECRET:pass}")];
        vec![prompt.fill(&fields), prompt.click(r#"button "Log in""#)]
    } else if prompt.sees(r#"textbox "Email address"#).is_some() {
        vec![prompt.fill(&[(r#"textbox "Email address"#, email)]), save]
    } else if prompt.sees(r#"textbox "Password confirmation"#).is_some() {
        let fields = [
            (r#"textbox "Username"#, name),
            (r#"textbox "Password:"#, "${SECRET:newPass}"),
            (r#"textbox "Password confirmation"#, "${SECRET:newPass}"),
        ];
        vec![prompt.fill(&fields), save]
    } else if prompt.sees(r#"link "Add user""#).is_some() {
        vec![prompt.click(r#"link "Add user""#)]
    } else {
        vec![prompt.click(r#"link "Users""#)]
    };
    json!({"plan": ["sign in", "add the user", "set the email"], "intent": "add a user with an email", "steps": steps})
}
