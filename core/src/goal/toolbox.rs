//! The tools that the loop gives a model, described from the catalogue.

use serde_json::Value;

use crate::model::parse::unknown;
use crate::steps::Workspace;

/// Nothing here runs the model's code, sends a local file, manages the task, or changes what is remembered.
const TOOLS: &str = "navigate go_back reload click hover type fill_form select_option check press_key scroll dialog \
    open_tab close_tab list_tabs wait_for_selector scout find get_text extract screenshot fetch run_macro \
    get_storage set_storage delete_storage clear_storage";
const COOKIE_TOOLS: &str = "get_cookies set_cookie delete_cookie clear_cookies";

pub(super) struct Toolbox(Vec<&'static str>);

impl Toolbox {
    pub fn of(workspace: &Workspace) -> Self {
        let cookies = COOKIE_TOOLS.split(' ').filter(|_| workspace.policy().cookies);
        Self(TOOLS.split(' ').chain(cookies).collect())
    }

    pub fn check(&self, tool: &str) -> Result<(), String> {
        match tool {
            _ if self.0.contains(&tool) => Ok(()),
            _ if COOKIE_TOOLS.split(' ').any(|name| name == tool) => {
                Err("the host does not allow access to cookies.".to_owned())
            }
            _ => Err(unknown("tool", tool, self.0.iter().copied())),
        }
    }

    /// A line a tool, as `check{target, checked?}: Its description.`
    pub fn describe(&self, workspace: &Workspace) -> String {
        let declared = self.0.iter().filter_map(|name| workspace.catalogue.get(name).ok());
        let lines = declared.map(|tool| signature(tool.name, &(tool.schemas)().0.to_value()));
        lines.collect::<Vec<_>>().join("\n")
    }
}

fn signature(name: &str, schema: &Value) -> String {
    let is_required =
        |key: &str| schema["required"].as_array().is_some_and(|keys| keys.iter().any(|it| it == key));
    let keys = schema["properties"].as_object().into_iter().flat_map(|properties| properties.keys());
    let params: Vec<String> =
        keys.map(|key| format!("{key}{}", if is_required(key) { "" } else { "?" })).collect();
    let description = schema["description"].as_str().unwrap_or_default().replace('\n', " ");
    format!("{name}{{{}}}: {description}", params.join(", "))
}
