//! Looks through every part of a flow for what seems to be a secret or personal data.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::model::script::traits::{Action, Gives, Param, Traits};
use crate::model::text::pattern::percent_decode;
use crate::model::text::template::{strings, without_slots};
use crate::model::text::{plain, quote};
use crate::steps::{Catalogue, Vault};

struct Rule {
    what: &'static str,
    /// What it finds is never printed.
    is_secret: bool,
    /// Its first group, or else all that it matches, is the finding.
    pattern: &'static str,
    confirms: fn(&str) -> bool,
}

const fn secret(what: &'static str, pattern: &'static str, confirms: fn(&str) -> bool) -> Rule {
    Rule { what, is_secret: true, pattern, confirms }
}

const fn personal(what: &'static str, pattern: &'static str, confirms: fn(&str) -> bool) -> Rule {
    Rule { what, is_secret: false, pattern, confirms }
}

const RULES: [Rule; 11] = [
    secret("a private key", "-----BEGIN [A-Z ]*PRIVATE KEY|ed25519-private:", |_| true),
    secret("a password in an address", r"://[^/\s:@]*:([^/\s@]+)@", |_| true),
    secret(
        "a token",
        r"\b(?:eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|(?:AKIA|ASIA)[A-Z0-9]{16}|(?:gh[pousr]|github_pat|[sr]k_(?:live|test))_\w{16,}|(?:sk|glpat|xox[a-z])-[\w-]{20,}|AIza[\w-]{30,})",
        has_digit,
    ),
    secret("a credential", r"\b(?:Bearer|Basic) ([\w.~+/=-]{12,})", has_digit),
    secret(
        "a credential",
        r#"(?i)(?:[?&#;][\w-]*(?:token|secret|passw(?:or)?d|pwd|api[_-]?key|signature|session_?id)|[?&#;](?:key|sig|auth|pass|sid))=([^&#\s*"']{4,})"#,
        |_| true,
    ),
    secret(
        "a credential",
        r#"(?i)(?:passw(?:or)?d|secret|token|api[_-]?key)["']?\s*[:=]\s*["'`]([^"'`\s]{4,})["'`]"#,
        |_| true,
    ),
    secret("a token", "[A-Za-z0-9]{24,}", is_random),
    secret("a card number", r"\b[2-6](?:[ -]?[0-9]){13,18}\b", passes_luhn),
    personal("an e-mail address", r"[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}", is_not_a_file),
    personal(
        "a phone or identity number",
        r"\B\+[0-9](?:[ ().-]{0,2}[0-9]){7,14}\b|(?:\([0-9]{3}\) ?|\b[0-9]{3}[ .-])[0-9]{3}[ .-][0-9]{4}\b|\b[0-9]{3}-[0-9]{2}-[0-9]{4}\b",
        |_| true,
    ),
    personal(
        "a bank account",
        r"\b[A-Z]{2}[0-9]{2}(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b",
        passes_mod_97,
    ),
];

static PATTERNS: LazyLock<Vec<(&Rule, Regex)>> =
    LazyLock::new(|| RULES.iter().filter_map(|rule| Some((rule, Regex::new(rule.pattern).ok()?))).collect());

/// The names of fields, keys and headers that hold credentials.
static CREDENTIAL: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?i)pass(word|wd|code|phrase)|secret|token|api[ _-]?key|authorization|\b(pass|pin|otp|cvv|cvc|cookie)\b").ok()
});

/// A line for each finding, which says where it is and what it looks like.
pub(super) fn findings(
    flow: &Value,
    vault: &Vault,
    catalogue: &Catalogue,
    allowed: &[String],
) -> Vec<String> {
    let mut search = Search { vault, allowed, found: Vec::new() };
    search.visit(flow, "");
    for (i, step) in flow["steps"].as_array().into_iter().flatten().enumerate() {
        let traits = catalogue.traits_of(step["tool"].as_str().unwrap_or_default());
        search.visit_params(step, traits, &format!("steps[{i}]"));
    }
    search.found.dedup();
    search.found
}

struct Search<'a> {
    vault: &'a Vault,
    allowed: &'a [String],
    found: Vec<String>,
}

impl Search<'_> {
    fn visit(&mut self, value: &Value, place: &str) {
        match value {
            Value::Array(items) => {
                items.iter().enumerate().for_each(|(i, item)| self.visit(item, &format!("{place}[{i}]")));
            }
            Value::Object(fields) => {
                for (key, field) in fields {
                    // A key is looked at too, and is named only if it is harmless.
                    let before = self.found.len();
                    self.scan(key, place);
                    let key = if self.found.len() == before { key.as_str() } else { "…" };
                    self.visit(field, format!("{place}.{key}").trim_start_matches('.'));
                }
            }
            Value::String(text) => {
                if self.vault.redact(text) != *text {
                    return self.found.push(format!("{place}: one of your secrets"));
                }
                self.scan(text, place);
            }
            other => self.scan(&other.to_string(), place),
        }
    }

    fn scan(&mut self, template: &str, place: &str) {
        // An address, a pattern or a selector may spell a value with escapes.
        let text = percent_decode(&without_slots(template)).replace('\\', "");
        for (rule, pattern) in PATTERNS.iter() {
            let found = pattern.captures_iter(&text).filter_map(|it| Some(it.get(1).or(it.get(0))?.as_str()));
            for text in found.filter(|it| (rule.confirms)(it) && !self.allowed.iter().any(|ok| ok == it)) {
                if rule.is_secret {
                    // What else is found here may be a part of it.
                    return self.found.push(format!("{place}: {}", rule.what));
                }
                self.found.push(format!("{place}: {}, {}", rule.what, quote(text, 80)));
            }
        }
    }

    /// A password looks like any other text, so it is known by where it goes.
    fn visit_params(&mut self, step: &Value, traits: Traits, place: &str) {
        let names_credential = |text: &str| CREDENTIAL.as_ref().is_some_and(|it| it.is_match(text));
        let is_stored = traits.action == Action::Storage;
        let mut pending = vec![&step["params"]];
        while let Some(value) = pending.pop() {
            pending.extend(value.as_array().into_iter().flatten());
            let aim = [&value["target"], &value["selector"], &step["recorded"]["name"]];
            let is_guarded = is_stored || aim.into_iter().flat_map(strings).any(|it| names_credential(&it));
            let is_typed = !traits.action.chooses();
            for (key, field) in value.as_object().into_iter().flatten() {
                let is_value = (matches!(key.as_str(), "text" | "value") || traits.role(key) == Param::Value)
                    && is_guarded
                    && is_typed;
                let is_scalar = field.is_string() || field.is_number();
                let text = plain(field);
                let is_fixed =
                    !text.is_empty() && without_slots(&text) == text && !self.allowed.contains(&text);
                // A sign-in takes the names of secrets, and rows are asked for by selectors.
                let is_named =
                    names_credential(key) && traits.action != Action::SignIn && traits.gives != Gives::Rows;
                if is_scalar && is_fixed && (is_value || is_named) {
                    self.found.push(format!("{place}.params: a fixed value for a credential"));
                }
                pending.extend(Some(field).filter(|_| key != "target"));
            }
        }
    }
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|b| b.is_ascii_digit())
}

/// Words run together change between letters and digits seldom, and a key does so all along.
fn is_random(text: &str) -> bool {
    let changes = text.as_bytes().windows(2).filter(|it| it[0].is_ascii_digit() != it[1].is_ascii_digit());
    changes.count() >= 5
}

/// `logo@2x.png` is no one's address.
fn is_not_a_file(text: &str) -> bool {
    ![".png", ".jpg", ".jpeg", ".webp", ".svg", ".gif", ".js", ".css"]
        .iter()
        .any(|ending| text.ends_with(ending))
}

fn passes_luhn(number: &str) -> bool {
    let digits = number.chars().rev().filter_map(|c| c.to_digit(10));
    let weigh = |(i, digit): (usize, u32)| if i % 2 == 0 { digit } else { digit * 2 / 10 + digit * 2 % 10 };
    digits.enumerate().map(weigh).sum::<u32>().is_multiple_of(10)
}

/// An IBAN's check: with its first four characters moved to the end, it leaves 1.
fn passes_mod_97(account: &str) -> bool {
    let moved = account.chars().skip(4).chain(account.chars().take(4)).filter_map(|c| c.to_digit(36));
    moved.fold(0, |rest, value| (rest * if value < 10 { 10 } else { 100 } + value) % 97) == 1
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn found_in(tool: &str, params: Value) -> String {
        let mut catalogue = Catalogue::default();
        crate::steps::register(&mut catalogue);
        findings(&json!({"steps": [{"tool": tool, "params": params}]}), &Vault::default(), &catalogue, &[])
            .join("; ")
    }

    #[test]
    fn private_text_is_found_however_it_is_spelt() {
        assert_eq!(PATTERNS.len(), RULES.len());
        for (text, what) in [
            ("https://shop.test/u?mail=ash%40shop.test", "e-mail"),
            (r"^Hello ash@shop\.test$", "e-mail"),
            ("Call +44 20 7946 0958", "phone"),
            ("(212) 555-0142", "phone"),
            ("000-12-3456", "identity"),
            ("4242 4242 4242 4242", "card"),
            ("GB82 WEST 1234 5698 7654 32", "bank"),
            ("https://ash:hunter2@shop.test/", "password"),
            ("https://shop.test/?a=1&access_token=abcdef", "credential"),
            ("/reset/9f86d081884c7d659a2feaa0c55ad015", "token"),
            ("const apiKey = 'abcdef'", "credential"),
        ] {
            let found = found_in("navigate", json!({"url": text}));
            assert!(found.contains(what) && !found.contains("hunter2"), "{text}: {found}");
        }
        for (tool, params) in [
            ("type", json!({"target": {"label": "PIN"}, "text": 1234})),
            ("fill_form", json!({"fields": [{"selector": "#password", "value": "open sesame"}]})),
            ("fetch", json!({"headers": {"Authorization": "open sesame"}})),
        ] {
            assert!(found_in(tool, params).ends_with("a fixed value for a credential"), "{tool}");
        }
    }

    #[test]
    fn ordinary_flows_are_let_by() {
        for text in [
            "http://127.0.0.1:8000/admin/auth/user/12/password/?next=/a&token=${SECRET:token}&sort_key=name",
            "/orders/123e4567-e89b-12d3-a456-426614174000?from=2024-01-31&at=1700000000000",
            "img[src='logo@2x.png'] a@href #ctl00ContentPlaceHolder1GridView",
            "Basic information about ${ARG:user}@shop.test",
        ] {
            assert_eq!(found_in("navigate", json!({"url": text})), "");
        }
        assert_eq!(found_in("type", json!({"target": {"label": "Password"}, "text": "${SECRET:pass}"})), "");
        assert_eq!(found_in("click", json!({"target": {"text": "Reset password"}})), "");
    }
}
