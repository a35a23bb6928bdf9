//! What a page tells its user, by the rules that the page script has for a live one.

use once_cell::sync::Lazy;
use regex::Regex;
use scraper::{ElementRef, Html};

use super::{all, label_of, lineage, tag, under};
use crate::model::text::meaning::listed;

const LONGEST: usize = 300;

pub(in crate::plans) struct Notice {
    pub text: String,
    pub is_error: bool,
}

pub(in crate::plans) fn notices(html: &Html) -> Vec<Notice> {
    static CLASS: Lazy<Option<Regex>> = Lazy::new(|| {
        let kinds = "alert|error|flash|toast|snackbar|notice|notification|success|warning|invalid";
        Regex::new(&format!("(?i-u)(^|[-_ ])({kinds})(s|list|note|message|msg)?($|[-_ ])")).ok()
    });
    let is_announced = |it: ElementRef| {
        matches!(it.attr("role"), Some("alert" | "status")) || it.attr("aria-live").is_some()
    };
    let is_marked = |it: ElementRef| {
        CLASS.as_ref().zip(it.attr("class")).is_some_and(|(pattern, classes)| pattern.is_match(classes))
            && !lineage(it).any(|outer| listed("a button label nav pre code", tag(outer)))
            && under(it, "input:not([type=hidden]), select, textarea").is_empty()
    };
    let is_error = |it: ElementRef| {
        let classes = it.attr("class").unwrap_or_default().to_lowercase();
        ["error", "danger", "invalid", "fail", "negative"].iter().any(|word| classes.contains(word))
    };
    let found = all(html, "[role], [aria-live], [class]")
        .into_iter()
        .filter(|it| is_announced(*it) || is_marked(*it));
    let notices = found.map(|it| Notice { text: label_of(it).replace('\n', " "), is_error: is_error(it) });
    notices.filter(|it| (1..=LONGEST).contains(&it.text.len())).collect()
}
