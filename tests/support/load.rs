//! A busy machine, on which the browser's processes and threads run in other orders than on an idle one.

use std::sync::Arc;
use std::thread;

/// Keeps a core busy until it is dropped.
pub struct Load {
    _alive: Arc<()>,
}

impl Load {
    pub fn start() -> Self {
        let alive = Arc::new(());
        let watched = Arc::downgrade(&alive);
        thread::spawn(move || {
            while watched.strong_count() > 0 {
                std::hint::spin_loop();
            }
        });
        Self { _alive: alive }
    }
}
