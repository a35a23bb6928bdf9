//! The extension's files. They are a crate so that every package which has the command has them too.

/// What Chrome derives from the manifest's `key`, wherever the folder is.
pub const ID: &str = "lebijajcnnanhcaofclinkadagmaajim";

macro_rules! files {
    ($($path:literal),* $(,)?) => { &[$(($path, include_bytes!($path))),*] };
}

/// Each file's path in the extension's folder, and its content.
pub const FILES: &[(&str, &[u8])] = files![
    "manifest.json",
    "icons/32.png",
    "icons/128.png",
    "pages/parts.js",
    "pages/popup.html",
    "pages/popup.js",
    "pages/review.html",
    "pages/review.js",
    "pages/style.css",
    "worker/client.js",
    "worker/downloads.js",
    "worker/hold.js",
    "worker/host.js",
    "worker/main.js",
    "worker/popups.js",
    "worker/saved.js",
    "worker/tab.js",
];
