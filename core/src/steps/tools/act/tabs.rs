//! `open_tab`, `list_tabs` and `close_tab`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::model::changes::Changes;
use crate::model::config::Policy;
use crate::model::script::traits::{Action, Impact, Kind, Param, Parameters};
use crate::page::WaitUntil;
use crate::steps::tools::acted::Acted;
use crate::steps::{Catalogue, Context, Tool};
use crate::tab::TabInfo;

pub(in crate::steps::tools) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<OpenTab>().add::<ListTabs>().add::<CloseTab>();
}

/// Open a tab, which becomes the current one. Any step takes its id or label as `tab`.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct OpenTab {
    url: Option<String>,
    label: Option<String>,
    wait_until: Option<WaitUntil>,
    /// False makes its alerts and `beforeunload` dialogs wait for `dialog` too.
    auto_dialog: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
struct Opened {
    /// The new tab's id.
    tab: String,
    #[serde(flatten)]
    acted: Acted,
}

impl Tool for OpenTab {
    const NAME: &str = "open_tab";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Open;
    const PARAMS: Parameters = &[("url", Param::Url), ("waitUntil", Param::Word)];
    const IMPACT: Impact = Impact::Harmless;
    type Output = Opened;

    fn check(&self, policy: &Policy) -> Result<()> {
        self.url.as_deref().map_or(Ok(()), |url| policy.check_url(url).map(drop))
    }

    fn run(self, cx: &mut Context) -> Result<Opened> {
        if self.auto_dialog == Some(true) && !cx.workspace.tabs.settings.page.auto_dialog {
            return Err(Error::not_allowed(
                "the host has every dialog wait for an answer. Leave autoDialog out.",
            ));
        }
        let tab = cx.workspace.tabs.open(self.label, cx.deadline)?;
        if self.auto_dialog == Some(false) {
            cx.workspace.tabs.hold_dialogs(&tab)?;
        }
        cx.switch_to(&tab)?;
        let acted = cx.act(|page| self.url.map_or(Ok(()), |url| page.navigate(&url, self.wait_until)));
        // A tab that never got its page would only hold on to its label.
        let acted = acted.inspect_err(|_| cx.workspace.tabs.discard(&tab))?;
        Ok(Opened { acted: acted.saying(format!("opened tab {tab}")), tab })
    }
}

/// List this session's tabs.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ListTabs {}

#[derive(Serialize, JsonSchema)]
struct TabList {
    text: String,
    tabs: Vec<TabInfo>,
}

impl Tool for ListTabs {
    const NAME: &str = "list_tabs";
    const KIND: Kind = Kind::Look;
    const ACTION: Action = Action::Tabs;
    type Output = TabList;

    fn run(self, cx: &mut Context) -> Result<TabList> {
        let tabs = cx.workspace.tabs.list();
        let lines: Vec<String> = tabs.iter().map(TabInfo::to_string).collect();
        Ok(TabList { text: if tabs.is_empty() { "no tabs".to_owned() } else { lines.join("\n") }, tabs })
    }
}

/// Close the current tab, or the one named in `tab`. The one that was current before it takes over.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CloseTab {}

impl Tool for CloseTab {
    const NAME: &str = "close_tab";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Tabs;
    type Output = Acted;

    fn run(self, cx: &mut Context) -> Result<Acted> {
        let tabs = &cx.workspace.tabs;
        let closed_tab = Some(tabs.close(cx.tab.take().as_deref(), cx.deadline)?);
        cx.changes = Changes { closed_tab, url: tabs.current_url(), ..Changes::default() };
        Ok(Acted { text: cx.changes.lines().join("\n"), changes: cx.changes.clone() })
    }
}
