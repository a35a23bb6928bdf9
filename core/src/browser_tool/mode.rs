//! How a caller would like a page to be shown. The host has already chosen the browser, so a mode never starts
//! another or changes this one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::live_view::LiveView;
use crate::steps::Workspace;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "BrowserMode")]
pub(super) enum Mode {
    Ui,
    Headless,
    Panel,
}

#[derive(Default)]
pub(super) struct Shown {
    pub remark: Option<String>,
    pub url: Option<String>,
}

impl Shown {
    fn remark(text: impl Into<String>) -> Self {
        Self { remark: Some(text.into()), url: None }
    }
}

impl Mode {
    /// Refuses to open a page that a person is meant to see, and would not.
    pub fn check(self, workspace: &mut Workspace) -> Result<()> {
        let browser = &workspace.tabs.settings.browser;
        match self {
            Self::Ui if !browser.headed && !browser.is_attached() => Err(Error::not_allowed(
                "the host runs this browser with no window, and only the host can change that. Leave mode out.",
            )),
            Self::Panel if !workspace.policy().live_view && !LiveView::of(workspace).is_open() => {
                Err(Error::not_allowed(
                    "the host does not allow a live view, and only the host can change that. Leave mode out.",
                ))
            }
            _ => Ok(()),
        }
    }

    /// The page has been opened by now, so a failure here is a remark and not an error.
    pub fn show(self, workspace: &mut Workspace) -> Shown {
        match self {
            Self::Headless if workspace.tabs.settings.browser.headed => {
                Shown::remark("the host shows this browser in a window")
            }
            Self::Panel if workspace.policy().live_view => match LiveView::of(workspace).open() {
                Ok(url) => {
                    Shown { remark: Some(format!("live view, for a person to open: {url}")), url: Some(url) }
                }
                Err(error) => Shown::remark(error.to_string()),
            },
            Self::Panel => Shown::remark("it shows in the live view, whose address the host has"),
            Self::Ui | Self::Headless => Shown::default(),
        }
    }
}
