//! The session's cookies, as far as the host's allowed origins reach.

use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use crate::error::{Code, Error, Result};
use crate::model::config::Policy;
use crate::model::text::quote;
use crate::page::Page;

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

/// A cookie, as Playwright writes one.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Cookie")]
pub(crate) struct Cookie {
    pub name: String,
    pub value: String,
    /// With a dot first, it goes to subdomains too.
    pub domain: String,
    pub path: String,
    /// Seconds since 1970, or -1 for one that ends with the browser.
    #[serde(default = "with_the_browser")]
    pub expires: f64,
    #[serde(default)]
    pub http_only: bool,
    #[serde(default)]
    pub secure: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub same_site: Option<SameSite>,
    /// The top-level site that it is kept for, if it is partitioned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partition_key: Option<String>,
    #[serde(rename = "_crHasCrossSiteAncestor", default, skip_serializing_if = "Option::is_none")]
    pub cross_site_ancestor: Option<bool>,
}

fn with_the_browser() -> f64 {
    -1.0
}

impl Cookie {
    fn from_protocol(mut cookie: Value) -> Option<Self> {
        let mut partition = cookie.get_mut("partitionKey").map(Value::take).filter(Value::is_object);
        if let Some(partition) = &mut partition {
            cookie["partitionKey"] = partition["topLevelSite"].take();
            cookie["_crHasCrossSiteAncestor"] = partition["hasCrossSiteAncestor"].take();
        }
        serde_json::from_value(cookie).ok()
    }

    fn to_protocol(&self) -> Value {
        let mut cookie = crate::model::to_json(self);
        if let Some(site) = &self.partition_key {
            let cross_site = self.cross_site_ancestor.unwrap_or(true);
            cookie["partitionKey"] = json!({"topLevelSite": site, "hasCrossSiteAncestor": cross_site});
        }
        cookie
    }

    pub fn goes_to_host(&self, host: &str) -> bool {
        let domain = self.domain.to_ascii_lowercase();
        host == domain.trim_start_matches('.') || (domain.starts_with('.') && host.ends_with(&domain))
    }

    /// Cookies know no ports, so it is the hosts of the allowed origins that count.
    pub(in crate::page) fn is_allowed(&self, policy: &Policy) -> bool {
        let reaches = |origin: &String| {
            let host =
                Url::parse(origin).ok().and_then(|url| url.host_str().map(str::to_owned)).unwrap_or_default();
            self.goes_to_host(&host)
                || host.strip_prefix('*').is_some_and(|parent| self.domain.ends_with(parent))
        };
        policy.allowed_origins.as_ref().is_none_or(|allowed| allowed.iter().any(reaches))
    }

    pub(in crate::page) fn has_expired(&self) -> bool {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
        (0.0..=now.as_secs_f64()).contains(&self.expires)
    }

    fn is(&self, other: &Self) -> bool {
        // The browser drops the dot before an IP address.
        let [mine, theirs] =
            [self, other].map(|it| (&it.name, &it.value, it.domain.trim_start_matches('.').to_lowercase()));
        mine == theirs
    }
}

impl Page {
    pub fn cookies(&self) -> Result<Vec<Cookie>> {
        #[derive(Deserialize)]
        struct Jar {
            cookies: Vec<Value>,
        }

        let asked = self.tabs.context(self.deadline())?.send("Storage.getCookies", json!({}));
        let Jar { cookies } = asked.wait(self.deadline())?;
        let mut cookies: Vec<_> = cookies.into_iter().filter_map(Cookie::from_protocol).collect();
        cookies.retain(|cookie| cookie.is_allowed(&self.tabs.settings.policy));
        cookies.sort_by(|a, b| (&a.domain, &a.name, &a.path).cmp(&(&b.domain, &b.name, &b.path)));
        Ok(cookies)
    }

    pub fn has_cookies_for(&self, url: &str) -> Result<bool> {
        let asked = self.tab.channel.send("Network.getCookies", json!({"urls": [url]}));
        let jar: Value = self.tab.reply(&asked, self.deadline())?;
        Ok(jar["cookies"].as_array().is_some_and(|cookies| !cookies.is_empty()))
    }

    /// Gives the names of those that the browser did not keep.
    pub(in crate::page) fn put_cookies(&self, cookies: &[Cookie]) -> Result<Vec<String>> {
        let context = self.tabs.context(self.deadline())?;
        // One at a time, or a bad one would take the rest with it.
        let put =
            |cookie: &Cookie| context.send("Storage.setCookies", json!({"cookies": [cookie.to_protocol()]}));
        for pending in Vec::from_iter(cookies.iter().map(put)) {
            let _ = pending.wait::<IgnoredAny>(self.deadline());
        }
        // Some are dropped without a word.
        let kept = self.cookies()?;
        let lost = cookies.iter().filter(|cookie| !kept.iter().any(|other| other.is(cookie)));
        Ok(lost.map(|cookie| cookie.name.clone()).collect())
    }

    pub fn set_cookie(&self, cookie: Cookie) -> Result<()> {
        let Some(name) = self.put_cookies(&[cookie])?.pop() else { return Ok(()) };
        Err(Error::new(
            Code::ValueRejected,
            format!(
                "the browser did not keep cookie {}. Check that it has not expired, has no \";\", is under 4 KB, \
                 and is secure if sameSite is None or its name has a prefix.",
                quote(&name, 60)
            ),
        ))
    }

    /// Deletes the cookies that `picks` picks, and says how many there were.
    pub fn delete_cookies(&self, picks: impl Fn(&Cookie) -> bool) -> Result<usize> {
        let delete = |cookie: Cookie| self.tab.channel.send("Network.deleteCookies", cookie.to_protocol());
        let asked: Vec<_> = self.cookies()?.into_iter().filter(picks).map(delete).collect();
        let count = asked.len();
        asked.into_iter().try_for_each(|pending| pending.wait::<IgnoredAny>(self.deadline()).map(drop))?;
        Ok(count)
    }
}
