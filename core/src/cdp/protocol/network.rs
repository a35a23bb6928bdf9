//! The `Network` domain.

use std::collections::BTreeMap;

use base64::DecodeError;
use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{commands, params, received};

commands! {
    Enable = "Network.enable" { max_total_buffer_size: u64, max_post_data_size?: u64 };
    Disable = "Network.disable" {};
    /// With a size, the browser keeps answers' bodies beyond their page. Older ones refuse it.
    ConfigureDurableMessages = "Network.configureDurableMessages" { max_total_buffer_size?: u64 };
    SetBypassServiceWorker = "Network.setBypassServiceWorker" { bypass: bool };
    SetCacheDisabled = "Network.setCacheDisabled" { cache_disabled: bool };
    /// An empty user agent leaves the browser's own.
    SetUserAgentOverride = "Network.setUserAgentOverride" { user_agent: String, accept_language?: String };
    /// The first rule that matches wins.
    EmulateNetworkConditionsByRule = "Network.emulateNetworkConditionsByRule" {
        matched_network_conditions: Vec<Conditions>,
    };
    GetRequestPostData = "Network.getRequestPostData" { request_id: String } -> Content;
    GetResponseBody = "Network.getResponseBody" { request_id: String } -> Content;
    GetCookies = "Network.getCookies" { urls: Vec<String> } -> Cookies;
    DeleteCookies = "Network.deleteCookies" { name: String, domain: String, path: String, partition_key?: PartitionKey };
}

params! {
    /// A throughput of -1 is no limit.
    Conditions { url_pattern: String, offline: bool, latency: i32, download_throughput: i32, upload_throughput: i32 }
}

params! {
    #[derive(Deserialize)]
    Cookie {
        name: String,
        value: String,
        domain: String,
        path: String,
        /// Null if it is infinite.
        expires?: f64,
        http_only: bool,
        secure: bool,
        same_site?: SameSite,
        partition_key?: PartitionKey,
    }
}

received! {
    Cookies { cookies: Vec<Cookie> }
    /// A body, or a part of one.
    Content {
        #[serde(alias = "postData", alias = "data")]
        body: String,
        #[serde(default)]
        base64_encoded: bool,
    }
    #[derive(Default)]
    #[serde(default)]
    Request {
        method: String,
        url: String,
        headers: Headers,
        /// Absent if it is long, or is not UTF-8.
        post_data: Option<String>,
        has_post_data: bool,
        post_data_entries: Vec<PostDataEntry>,
    }
    PostDataEntry {
        /// In base64. Absent for a file or a stream.
        bytes: Option<String>,
    }
}

/// The values of a repeated header are joined with newlines.
pub(crate) type Headers = BTreeMap<String, String>;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "SameSite")]
pub(crate) enum SameSite {
    #[serde(alias = "strict")]
    Strict,
    #[serde(alias = "lax")]
    Lax,
    #[serde(alias = "none")]
    None,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub(crate) enum PartitionKey {
    Site {
        top_level_site: String,
        has_cross_site_ancestor: bool,
    },
    /// As browsers before version 127 give it.
    Text(String),
}

impl Content {
    pub fn into_bytes(self) -> Result<Vec<u8>, DecodeError> {
        if self.base64_encoded { BASE64_STANDARD.decode(self.body) } else { Ok(self.body.into()) }
    }
}

pub(crate) fn header<'a, T>(headers: &'a BTreeMap<String, T>, wanted: &str) -> Option<&'a T> {
    headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value)
}
