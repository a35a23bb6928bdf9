//! The `WebMCP` domain: the tools that a page offers to agents.

use serde_json::{Map, Value};

use super::{commands, received};

commands! {
    /// The tools that are there are announced before it is answered.
    Enable = "WebMCP.enable" {};
    Disable = "WebMCP.disable" {};
    InvokeTool = "WebMCP.invokeTool" { frame_id: String, tool_name: String, input: Map<String, Value> } -> Invocation;
    CancelInvocation = "WebMCP.cancelInvocation" { invocation_id: String };
}

received! {
    ToolsAdded = "WebMCP.toolsAdded" { tools: Vec<Tool> }
    Tool { name: String, description: String, input_schema: Option<Value>, frame_id: String }
    Invocation { invocation_id: String }
    ToolResponded = "WebMCP.toolResponded" {
        invocation_id: String,
        /// `Completed`, `Canceled` or `Error`.
        status: String,
        output: Option<Value>,
        error_text: Option<String>,
        exception: Option<Thrown>,
    }
    Thrown { description: Option<String> }
}
