//! A form's controls, and what a browser would send of them.

use std::collections::HashMap;

use regex::Regex;
use scraper::{ElementRef, Html};

use super::{all, label_of, lineage, normal, tag, under};
use crate::model::text::meaning::listed;
use crate::model::values::is_date;
use crate::plans::reply::Entry;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::plans) enum Kind {
    Text,
    List,
    Box,
    Radio,
    File,
    Button,
}

#[derive(Clone)]
pub(in crate::plans) struct Control<'a> {
    pub element: ElementRef<'a>,
    pub name: &'a str,
    pub kind: Kind,
}

pub(in crate::plans) struct Form<'a> {
    pub controls: Vec<Control<'a>>,
    /// By the id that each is for.
    labels: HashMap<&'a str, ElementRef<'a>>,
}

impl<'a> Control<'a> {
    pub fn of(element: ElementRef<'a>) -> Self {
        let kind = match (tag(element), &*type_of(element)) {
            ("select", _) => Kind::List,
            ("button", _) | ("input", "submit" | "button" | "reset" | "image") => Kind::Button,
            ("input", "checkbox") => Kind::Box,
            ("input", "radio") => Kind::Radio,
            ("input", "file") => Kind::File,
            _ => Kind::Text,
        };
        Self { element, name: element.attr("name").unwrap_or_default(), kind }
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.element.attr(attribute).is_some()
    }

    pub fn is_disabled(&self) -> bool {
        let is_off = |outer: ElementRef| tag(outer) == "fieldset" && outer.attr("disabled").is_some();
        self.has("disabled") || lineage(self.element).any(is_off)
    }

    /// What it would be sent with, if it were ticked or pressed.
    pub fn own_value(&self) -> &'a str {
        self.element.attr("value").unwrap_or(if matches!(self.kind, Kind::Box | Kind::Radio) {
            "on"
        } else {
            ""
        })
    }

    /// What it is sent with while nobody touches it.
    pub fn values(&self) -> Vec<String> {
        match self.kind {
            Kind::Button => Vec::new(),
            Kind::File => vec![String::new()],
            Kind::Box | Kind::Radio => {
                Vec::from_iter(self.has("checked").then(|| self.own_value().to_owned()))
            }
            Kind::Text if tag(self.element) == "textarea" => vec![self.element.text().collect()],
            Kind::Text => vec![self.own_value().to_owned()],
            Kind::List => {
                let options = under(self.element, "option");
                let mut chosen = Vec::from_iter(options.iter().filter(|it| it.attr("selected").is_some()));
                if !self.has("multiple") {
                    let is_menu = self.element.attr("size").is_none_or(|size| size == "1");
                    let first = options.iter().find(|it| is_menu && it.attr("disabled").is_none());
                    chosen = Vec::from_iter(chosen.pop().or(first));
                }
                chosen
                    .into_iter()
                    .filter(|it| it.attr("disabled").is_none())
                    .map(|it| option_value(*it))
                    .collect()
            }
        }
    }

    /// Whether a browser would send the text just as it is. Where that is hard to tell, it would not.
    pub fn takes(&self, text: &str) -> bool {
        let attribute = |name| self.element.attr(name);
        let number = |name| attribute(name)?.trim().parse::<f64>().ok();
        let fits = |pattern: &str| Regex::new(&format!("^(?:{pattern})$")).is_ok_and(|it| it.is_match(text));
        let length = text.encode_utf16().count() as f64;
        let is_on_step = |value: f64| {
            let steps = (value - number("min").unwrap_or_default()) / number("step").unwrap_or(1.0);
            attribute("step") == Some("any") || (steps - steps.round()).abs() < 1e-7
        };
        let is_in_range = |value: f64| {
            number("min").is_none_or(|min| value >= min) && number("max").is_none_or(|max| value <= max)
        };
        let is_of_type = match &*type_of(self.element) {
            "hidden" => return true,
            _ if text.is_empty() => return !self.has("required"),
            _ if tag(self.element) == "textarea" => true,
            "email" => fits(r"(?-u)[\w.+'=-]+@[[:alnum:]]+([.-][[:alnum:]]+)*"),
            "url" => url::Url::parse(text).is_ok() && text.trim() == text,
            "number" | "range" => {
                fits(r"-?[0-9]+(\.[0-9]+)?") && text.parse().is_ok_and(|it| is_on_step(it) && is_in_range(it))
            }
            "date" => {
                is_date(text)
                    && attribute("min").is_none_or(|it| it <= text)
                    && attribute("max").is_none_or(|it| text <= it || it.is_empty())
            }
            "time" => fits("([01][0-9]|2[0-3]):[0-5][0-9]") && !self.has("min") && !self.has("max"),
            kind => !listed("datetime-local month week color", kind) && !text.contains(['\r', '\n']),
        };
        is_of_type
            && number("maxlength").is_none_or(|most| length <= most)
            && number("minlength").is_none_or(|least| length >= least)
            && attribute("pattern").is_none_or(fits)
    }
}

fn type_of(element: ElementRef) -> String {
    element.attr("type").unwrap_or_default().to_ascii_lowercase()
}

fn option_value(option: ElementRef) -> String {
    option.attr("value").map_or_else(|| label_of(option), str::to_owned)
}

impl<'a> Form<'a> {
    /// With no form, all the controls of the page.
    pub fn of(html: &'a Html, form: Option<ElementRef<'a>>) -> Self {
        let is_own = |control: &ElementRef| match (form, control.attr("form")) {
            (None, _) => true,
            (Some(form), Some(id)) => form.attr("id") == Some(id),
            (Some(form), None) => lineage(*control).any(|outer| outer == form),
        };
        let controls = all(html, "input, select, textarea, button").into_iter().filter(is_own);
        let labels = all(html, "label[for]").into_iter().rev().filter_map(|it| Some((it.attr("for")?, it)));
        Self { controls: controls.map(Control::of).collect(), labels: labels.collect() }
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Control<'a>> {
        self.controls.iter().filter(move |control| control.name == name && !control.is_disabled())
    }

    pub fn label(&self, control: &Control) -> String {
        let element = control.element;
        let by_id = element.attr("id").and_then(|id| self.labels.get(id)).map(|it| label_of(*it));
        let around = || lineage(element).find(|outer| tag(*outer) == "label").map(label_of);
        let stated = || element.attr("aria-label").or(element.attr("placeholder")).map(str::to_owned);
        match control.kind {
            Kind::Button => label_of(element),
            _ => by_id.or_else(around).or_else(stated).unwrap_or_default(),
        }
    }

    /// What it is sent with while nobody touches it.
    pub fn entries(&self) -> Vec<Entry> {
        let sent = self.controls.iter().filter(|control| !control.name.is_empty() && !control.is_disabled());
        let entries = |control: &Control| {
            let (name, is_file) = (control.name.to_owned(), control.kind == Kind::File);
            Vec::from_iter(control.values().into_iter().map(|value| Entry {
                name: name.clone(),
                value,
                is_file,
            }))
        };
        sent.flat_map(entries).collect()
    }

    /// The label and the value of each option, box and radio button of this name.
    pub fn choices(&self, name: &str) -> Vec<(String, String)> {
        let choices = |control: &Control| match control.kind {
            Kind::List => {
                let options = under(control.element, "option:not([disabled])");
                options.into_iter().map(|it| (label_of(it), option_value(it))).collect()
            }
            Kind::Box | Kind::Radio => vec![(self.label(control), control.own_value().to_owned())],
            _ => Vec::new(),
        };
        self.named(name).flat_map(choices).collect()
    }

    /// The value of the one choice that has this label, or else this value.
    pub fn choose(&self, name: &str, wanted: &str) -> Option<String> {
        let choices = self.choices(name);
        let mut labelled =
            Vec::from_iter(choices.iter().filter(|(label, _)| normal(label) == normal(wanted)));
        labelled.dedup_by_key(|(_, value)| value);
        match labelled[..] {
            [] => choices.iter().find(|(_, value)| value == wanted).map(|(_, value)| value.clone()),
            [(_, value)] => Some(value.clone()),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_untouched_form_is_sent_as_a_browser_would_send_it() {
        let html = Html::parse_document(
            "<form id=f><input name=a value=1><input name=off disabled><input type=checkbox name=b checked>
            <input type=checkbox name=c><select name=d><option disabled>x<option> y </select>
            <select name=e multiple><option>z</select><textarea name=t>\nline</textarea><button name=go></button>
            <fieldset disabled><input name=inner></fieldset><template><input name=later></template></form>
            <input name=outer form=f value=2><input name=stray>",
        );
        let entries = Form::of(&html, all(&html, "form").pop()).entries();
        let sent = Vec::from_iter(entries.iter().map(|it| format!("{}={}", it.name, it.value)));
        assert_eq!(sent, ["a=1", "b=on", "d=y", "t=line", "outer=2"]);
    }

    #[test]
    fn a_field_takes_only_what_a_browser_would_let_through() {
        for (field, good, bad) in [
            ("required", "a", ""),
            ("maxlength=2", "ab", "abc"),
            ("type=email", "a@b.test", "a"),
            ("type=number min=1 step=0.5", "1.5", "1.2"),
            ("type=date max=2026-01-31", "2026-01-31", "2026-02-01"),
            ("pattern=[a-c]+", "abc", "abcd"),
            ("", "one", "one\ntwo"),
        ] {
            let html = Html::parse_document(&format!("<input {field}>"));
            let control = Control::of(all(&html, "input")[0]);
            assert!(control.takes(good) && !control.takes(bad), "{field}");
        }
    }
}
