//! The host's side of the live view.

use super::Session;
use crate::error::Result;

impl Session {
    /// Serves a page on loopback that shows this session's browser and passes clicks and keys back, and gives its
    /// URL. Whoever has the URL can drive the browser, so show it to a person and not to a model.
    ///
    /// It does not wait its turn, so another thread can ask while `wait_for_human` runs.
    pub fn live_view(&self) -> Result<String> {
        self.live_view.open()
    }

    /// Stops serving the live view. Its URL never works again.
    pub fn close_live_view(&self) {
        self.live_view.close();
    }
}
