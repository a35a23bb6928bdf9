//! What only the extension understands.

use super::commands;

commands! {
    Open = "Relay.open" { name: String, pid: u32 };
}
