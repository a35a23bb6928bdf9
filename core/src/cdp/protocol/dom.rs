//! The `DOM` domain, for the nodes that a script cannot reach.

use super::runtime::RemoteObject;
use super::{commands, received};

commands! {
    GetFrameOwner = "DOM.getFrameOwner" { frame_id: String } -> FrameOwner;
    DescribeNode = "DOM.describeNode" { object_id: String, depth: u32 } -> Described;
    ResolveNode = "DOM.resolveNode" { backend_node_id: i64, execution_context_id: i64 } -> Resolved;
    /// It takes one of the two ids.
    SetFileInputFiles = "DOM.setFileInputFiles" { files: Vec<String>, object_id: String };
}

received! {
    FrameOwner { backend_node_id: i64 }
    Described { node: Node }
    Resolved { object: RemoteObject }
    Node { backend_node_id: i64, shadow_root_type: Option<String>, #[serde(default)] shadow_roots: Vec<Node> }
}
