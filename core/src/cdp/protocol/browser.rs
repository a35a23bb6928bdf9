//! The `Browser` and `Storage` domains, whose commands go to the browser's own session.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::network::{Cookie, Cookies};
use super::{Command, commands, received};

commands! {
    GetVersion = "Browser.getVersion" {} -> Version;
    Close = "Browser.close" {};
    SetDownloadBehavior = "Browser.setDownloadBehavior" {
        behavior: DownloadBehavior,
        download_path?: String,
        events_enabled: bool,
    };
    CancelDownload = "Browser.cancelDownload" { guid: String };
    /// With no origin, for all.
    SetPermission = "Browser.setPermission" { permission: Permission, setting: &'static str, origin?: String };
    GetCookies = "Storage.getCookies" {} -> Cookies;
    SetCookies = "Storage.setCookies" { cookies: Vec<Cookie> };
}

super::params! { Permission { name: String } }

received! {
    Version { product: String }
    DownloadWillBegin = "Browser.downloadWillBegin" { guid: String, frame_id: String, suggested_filename: String }
    DownloadProgress = "Browser.downloadProgress" {
        guid: String,
        state: DownloadStage,
        received_bytes: f64,
        /// As the server announced it, or else 0.
        total_bytes: f64,
        file_path: Option<PathBuf>,
    }
}

/// A command for one browser context, or with no id for the default one.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct InContext<'a, C> {
    #[serde(flatten)]
    pub command: C,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub browser_context_id: Option<&'a str>,
}

impl<C: Command> Command for InContext<'_, C> {
    const METHOD: &'static str = C::METHOD;
    type Reply = C::Reply;
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum DownloadBehavior {
    Default,
    /// Each file is named by its id.
    AllowAndName,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum DownloadStage {
    InProgress,
    Completed,
    Canceled,
}
