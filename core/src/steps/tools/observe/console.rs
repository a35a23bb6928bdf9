//! `capture_console`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::model::config::Policy;
use crate::model::script::traits::{Action, Impact, Kind};
use crate::model::text::{clip, quote, short_url};
use crate::model::to_json;
use crate::page::console::{Level, Message};
use crate::steps::tools::paging::{Budget, Paged, page_of_items};
use crate::steps::{Catalogue, Context, Tool};

const LONGEST_MESSAGE: usize = 10_000;

pub(in crate::steps::tools) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<CaptureConsole>();
}

/// Read the tab's last 1,000 console messages and uncaught errors, oldest first.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct CaptureConsole {
    /// Only messages that are at least this severe.
    level: Option<Level>,
    /// Only the last so many.
    limit: Option<usize>,
    /// Forget every message so far, shown or not.
    #[serde(default)]
    clear: bool,
    /// Default: 2000.
    max_tokens: Option<Budget>,
    cursor: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct Messages {
    #[serde(flatten)]
    page: Paged,
    messages: Vec<Message>,
    /// How many match in all.
    total: usize,
}

fn line(message: &Message) -> String {
    let place = match (message.url.as_str(), message.line) {
        ("", _) => String::new(),
        (url, Some(line)) => format!(" {}:{line}", short_url(url)),
        (url, None) => format!(" {}", short_url(url)),
    };
    format!("{} {}{place}", to_json(message.level).as_str().unwrap_or_default(), quote(&message.text, 1000))
}

impl Tool for CaptureConsole {
    const NAME: &str = "capture_console";
    const KIND: Kind = Kind::Look;
    const ACTION: Action = Action::Read;
    const IMPACT: Impact = Impact::Destructive;
    type Output = Messages;

    fn check(&self, _: &Policy) -> Result<()> {
        if self.limit == Some(0) { Err(Error::bad_input("limit must be at least 1")) } else { Ok(()) }
    }

    fn run(self, cx: &mut Context) -> Result<Messages> {
        let mut messages = cx.page()?.console(self.clear)?;
        messages.retain(|message| self.level.is_none_or(|level| message.level >= level));
        let total = messages.len();
        messages.drain(..total.saturating_sub(self.limit.unwrap_or(total)));
        for message in &mut messages {
            (message.text, message.url) =
                (clip(&cx.redact(&message.text), LONGEST_MESSAGE), cx.redact(&message.url));
        }
        let (messages, mut page) =
            page_of_items(messages, line, self.cursor, self.max_tokens.unwrap_or(Budget(2000)));
        if total == 0 {
            page.text = "no messages".to_owned();
        }
        if self.clear && page.rest.cursor.take().is_some() {
            page.text += "\n[the rest was cleared unread]";
        }
        Ok(Messages { page, messages, total })
    }
}
