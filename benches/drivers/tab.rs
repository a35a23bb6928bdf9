//! `headless_chrome`'s own `Tab`, for the harness: a list of actions in on each line, and what they read out.
//!
//! Its one argument is a browser to launch, or the `ws://` address of one.

use std::error::Error;
use std::io::stdin;
use std::time::Duration;

use headless_chrome::util::Wait;
use headless_chrome::{Browser, LaunchOptions, Tab};
use serde::Deserialize;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// It has no method for a list.
const SELECT: &str =
    "function (text) { this.value = text; this.dispatchEvent(new Event('change', {bubbles: true})); }";

#[derive(Deserialize)]
struct Target {
    css: String,
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "camelCase")]
enum Action {
    Open { url: String },
    Fill { target: Target, text: String },
    Click { target: Target },
    Select { target: Target, text: String },
    Read { css: String, awaits: String },
}

#[derive(Deserialize)]
struct Step {
    #[serde(flatten)]
    action: Action,
    #[serde(default)]
    loads: bool,
}

fn perform(tab: &Tab, Step { action, loads }: Step) -> Result<Option<String>> {
    match action {
        Action::Open { url } => _ = tab.navigate_to(&url)?,
        // `type_into` would send each character as two key events, and wait for each.
        Action::Fill { target, text } => {
            tab.wait_for_element(&target.css)?.focus()?;
            tab.send_character(&text)?;
        }
        Action::Click { target } => _ = tab.wait_for_element(&target.css)?.click()?,
        Action::Select { target, text } => {
            _ = tab.wait_for_element(&target.css)?.call_js_fn(SELECT, vec![text.into()], false)?
        }
        Action::Read { css, awaits } => {
            let text = || tab.find_element(&css).and_then(|element| element.get_inner_text()).ok();
            return Ok(Some(Wait::default().until(|| text().filter(|text| text.contains(&awaits)))?));
        }
    }
    if loads {
        tab.wait_until_navigated()?;
    }
    Ok(None)
}

fn main() -> Result<()> {
    let browser = std::env::args().nth(1).ok_or("give a browser's path, or its ws:// address")?;
    let patience = Duration::from_secs(24 * 3600);
    let browser = match browser.starts_with("ws://") {
        true => Browser::connect_with_timeout(browser, patience)?,
        false => Browser::new(LaunchOptions {
            path: Some(browser.into()),
            sandbox: false,
            window_size: Some((1280, 800)),
            idle_browser_timeout: patience,
            ..LaunchOptions::default()
        })?,
    };
    let tab = browser.new_tab()?;
    for line in stdin().lines() {
        let mut read = String::new();
        for step in serde_json::from_str::<Vec<Step>>(&line?)? {
            read.extend(perform(&tab, step)?);
        }
        println!("{}", serde_json::to_string(&read)?);
    }
    Ok(())
}
