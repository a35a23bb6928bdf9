//! Takes secrets, passwords and credential headers out of traffic before it is shown, cut or saved.

use heck::ToSnakeCase;
use once_cell::sync::Lazy;
use regex::{Captures, Regex};
use serde_json::Value;

use super::Redactor;
use crate::model::text::pattern::percent_decode;
use crate::page::network::{Captured, Header};
use crate::tab::Settings;

const HIDDEN: &str = "[redacted]";

pub(in crate::steps) struct Scrubber {
    redactor: Redactor,
    show_sensitive: bool,
    /// The names of the host's own headers, any of which may be a key.
    hosts_headers: Vec<String>,
}

/// A name and its value: in a query or a form, in a multipart body, and in XML.
static FIELDS: Lazy<Vec<Regex>> = Lazy::new(|| {
    let patterns = [
        r"(?m)((?:^|[?&#])([^=&?#\s]+)=)[^&\r\n]+",
        r#"(?i)(form-data; name="([^"]*)"[^\r]*\r\n(?:[^\r]+\r\n)*\r\n)[^\r]+"#,
        r"(<([A-Za-z][^\s<>/]*)[^<>]*>)[^<]+",
    ];
    patterns.into_iter().flat_map(Regex::new).collect()
});

fn has_word(name: &str, parts: &[&str], words: &[&str]) -> bool {
    let name = name.to_snake_case();
    parts.iter().any(|part| name.replace('_', "").contains(part))
        || name.split('_').any(|word| words.contains(&word.trim_end_matches(|c: char| c.is_ascii_digit())))
}

impl Scrubber {
    pub fn new(settings: &Settings, redactor: &Redactor, show_sensitive: bool) -> Self {
        let headers = settings.page.headers.values();
        let hosts_headers = headers.flat_map(|headers| headers.keys().cloned()).collect();
        Self { redactor: redactor.clone(), show_sensitive, hosts_headers }
    }

    pub fn secrets(&self, text: &str) -> String {
        self.redactor.redact(text)
    }

    /// A password is never shown. A token is one of the credentials that the host can let through.
    fn hides_field(&self, name: &str) -> bool {
        has_word(
            name,
            &["password", "passwd", "passphrase", "passcode", "secret"],
            &["pass", "pwd", "pw", "pin", "otp", "totp", "cvv", "cvc"],
        ) || (!self.show_sensitive && has_word(name, &["apikey"], &["token", "jwt"]))
    }

    fn hides_header(&self, name: &str) -> bool {
        let parts = [
            "authorization",
            "cookie",
            "token",
            "secret",
            "password",
            "apikey",
            "csrf",
            "xsrf",
            "session",
            "signature",
        ];
        !self.show_sensitive
            && (has_word(name, &parts, &["auth", "key", "jwt", "authentication"])
                || self.hosts_headers.iter().any(|own| own.eq_ignore_ascii_case(name)))
    }

    /// A URL or a posted body.
    pub fn fields(&self, text: &str) -> String {
        if let Ok(mut json @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(text) {
            let changed = self.in_json(&mut json).then(|| json.to_string());
            return self.secrets(changed.as_deref().unwrap_or(text));
        }
        // Secrets go first: one that holds a separator would be hidden only in part.
        // A plain address has no field, and building the patterns would slow the first step of every run.
        if !text.contains(['=', '<']) {
            return self.secrets(text);
        }
        FIELDS.iter().fold(self.secrets(text), |text, pattern| {
            let hide = |found: &Captures| match self.hides_field(&percent_decode(&found[2])) {
                true => format!("{}{HIDDEN}", &found[1]),
                false => found[0].to_owned(),
            };
            pattern.replace_all(&text, hide).into_owned()
        })
    }

    /// Says whether it hid anything.
    fn in_json(&self, json: &mut Value) -> bool {
        let mut hid = false;
        match json {
            Value::Array(items) => items.iter_mut().for_each(|item| hid |= self.in_json(item)),
            Value::Object(fields) => {
                // A form that was serialised as a list of names and values.
                let is_named =
                    fields.get("name").and_then(Value::as_str).is_some_and(|it| self.hides_field(it));
                for (name, field) in fields {
                    if !field.is_boolean() && (self.hides_field(name) || (is_named && name == "value")) {
                        (*field, hid) = (HIDDEN.into(), true);
                    }
                    hid |= self.in_json(field);
                }
            }
            _ => {}
        }
        hid
    }

    pub fn headers(&self, headers: &mut [Header]) {
        for Header { name, value } in headers {
            *value = match name.to_ascii_lowercase().as_str() {
                _ if self.hides_header(name) => HIDDEN.to_owned(),
                "referer" | "location" | "content-location" | ":path" => self.fields(value),
                _ => self.secrets(value),
            };
            *name = self.secrets(name);
        }
    }

    pub fn request(&self, request: &mut Captured) {
        request.url = self.fields(&request.url);
        for text in [&mut request.method, &mut request.status_text, &mut request.mime_type] {
            *text = self.secrets(text);
        }
        self.headers(&mut request.request_headers);
        self.headers(&mut request.response_headers);
        request.request_body.iter_mut().for_each(|body| *body = self.fields(body));
        request.response_body.iter_mut().for_each(|body| body.text = self.secrets(&body.text));
    }
}
