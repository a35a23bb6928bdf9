//! What the browser asks of a session.

use std::path::PathBuf;

use crate::cdp::Channel;
use crate::cdp::protocol::target::AttachedToTarget;

/// A session's side of the browser. It is called on the reader thread.
pub(crate) trait Owner: Send + Sync {
    /// Takes a paused tab, and must resume it.
    fn adopt(&self, root: &Channel, tab: AttachedToTarget);
    fn download_folder(&self) -> PathBuf;
    fn most_download_bytes(&self) -> u64;
    /// Whether the frame is in one of its tabs.
    fn shows_frame(&self, frame: &str) -> bool;
}
