//! Writes a request's body.

use ureq::http::Response;
use ureq::http::request::Builder;
use ureq::unversioned::multipart::{Form, Part};
use ureq::{Agent, Body};

use crate::error::Result;
use crate::model::config::Policy;
use crate::plans::plan::Encoding;
use crate::plans::reply::{Entry, Payload, file_name};
use crate::steps::readable_path;

const URLENCODED: &str = "application/x-www-form-urlencoded";

impl Payload {
    /// Its type and its text, with each file as its name.
    pub(in crate::plans) fn as_text(&self) -> (&'static str, String) {
        match self {
            Self::None => ("", String::new()),
            Self::Json(json) => ("application/json", json.to_string()),
            Self::Text(text) => ("text/plain", text.clone()),
            Self::Fields(_, entries) => {
                let pairs = entries
                    .iter()
                    .map(|it| (&it.name, if it.is_file { file_name(&it.value) } else { &it.value }));
                (
                    URLENCODED,
                    url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish(),
                )
            }
        }
    }
}

pub(super) fn check(payload: &Payload, policy: &Policy) -> Result<()> {
    let Payload::Fields(_, entries) = payload else { return Ok(()) };
    let mut files = entries.iter().filter(|entry| entry.is_file && !entry.value.is_empty());
    files.try_for_each(|file| readable_path(&file.value, policy).map(drop))
}

/// As a browser writes a name in a part's header. The library takes it as it is.
fn escaped(name: &str) -> String {
    name.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A")
}

pub(super) fn send(
    agent: &Agent,
    head: Builder,
    payload: &Payload,
    policy: &Policy,
) -> Result<Response<Body>, ureq::Error> {
    match payload {
        Payload::None if head.method_ref().is_some_and(|method| method == "GET") => agent.run(head.body(())?),
        Payload::Fields(Encoding::Multipart, entries) => {
            let (mut form, names) = (Form::new(), Vec::from_iter(entries.iter().map(|it| escaped(&it.name))));
            for (Entry { value, is_file, .. }, name) in entries.iter().zip(&names) {
                let file = || match value.as_str() {
                    "" => Part::bytes(&[]).mime_str("application/octet-stream"),
                    path => Ok(Part::file(readable_path(path, policy).map_err(std::io::Error::other)?)?),
                };
                form = match is_file {
                    true => form.part(name, file()?.file_name(&escaped(file_name(value)))),
                    false => form.text(name, value),
                };
            }
            let kind = format!("multipart/form-data; boundary={}", form.boundary());
            agent.run(head.header("content-type", kind).body(form)?)
        }
        Payload::Fields(..) => agent.run(head.header("content-type", URLENCODED).body(payload.as_text().1)?),
        _ => agent.run(head.body(payload.as_text().1)?),
    }
}
