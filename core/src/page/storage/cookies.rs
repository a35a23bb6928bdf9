//! The session's cookies, as far as the host's allowed origins reach.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::cdp::protocol::browser;
use crate::cdp::protocol::network::{self, PartitionKey, SameSite};
use crate::error::{Code, Error, Result};
use crate::model::config::Policy;
use crate::model::text::quote;
use crate::page::Page;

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
    fn from_protocol(cookie: network::Cookie) -> Self {
        let network::Cookie {
            name,
            value,
            domain,
            path,
            expires,
            http_only,
            secure,
            same_site,
            partition_key,
        } = cookie;
        let (partition_key, cross_site_ancestor) = match partition_key {
            Some(PartitionKey::Site { top_level_site, has_cross_site_ancestor }) => {
                (Some(top_level_site), Some(has_cross_site_ancestor))
            }
            Some(PartitionKey::Text(_)) | None => (None, None),
        };
        let expires = expires.unwrap_or_else(with_the_browser);
        Self {
            name,
            value,
            domain,
            path,
            expires,
            http_only,
            secure,
            same_site,
            partition_key,
            cross_site_ancestor,
        }
    }

    fn into_protocol(self) -> network::Cookie {
        let Self { name, value, domain, path, expires, http_only, secure, same_site, .. } = self;
        let has_cross_site_ancestor = self.cross_site_ancestor.unwrap_or(true);
        let partition_key = self
            .partition_key
            .map(|top_level_site| PartitionKey::Site { top_level_site, has_cross_site_ancestor });
        network::Cookie {
            name,
            value,
            domain,
            path,
            expires: Some(expires),
            http_only,
            secure,
            same_site,
            partition_key,
        }
    }

    pub fn goes_to_host(&self, host: &str) -> bool {
        let domain = self.domain.to_ascii_lowercase();
        host == domain.trim_start_matches('.') || (domain.starts_with('.') && host.ends_with(&domain))
    }

    /// Cookies know no ports, so it is the hosts of the allowed origins that count.
    pub(super) fn is_allowed(&self, policy: &Policy) -> bool {
        let reaches = |origin: &String| {
            let Some(host) = Url::parse(origin).ok().and_then(|url| url.host_str().map(str::to_owned)) else {
                return false;
            };
            self.goes_to_host(&host)
                || host.strip_prefix('*').is_some_and(|parent| self.domain.ends_with(parent))
        };
        policy.allowed_origins.as_ref().is_none_or(|allowed| allowed.iter().any(reaches))
    }

    pub(super) fn has_expired(&self) -> bool {
        std::time::UNIX_EPOCH.elapsed().is_ok_and(|now| (0.0..=now.as_secs_f64()).contains(&self.expires))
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
        let jar = self.tabs.context(self.deadline())?.send(browser::GetCookies {}).wait(self.deadline())?;
        let mut cookies = Vec::from_iter(jar.cookies.into_iter().map(Cookie::from_protocol));
        cookies.retain(|cookie| cookie.is_allowed(&self.tabs.settings.policy));
        cookies.sort_by(|a, b| (&a.domain, &a.name, &a.path).cmp(&(&b.domain, &b.name, &b.path)));
        Ok(cookies)
    }

    pub fn has_cookies_for(&self, url: &str) -> Result<bool> {
        let jar = self.tab.call(network::GetCookies { urls: vec![url.to_owned()] }, self.deadline())?;
        Ok(!jar.cookies.is_empty())
    }

    /// Gives the names of those that the browser did not keep.
    pub(super) fn put_cookies(&self, cookies: &[Cookie]) -> Result<Vec<String>> {
        let context = self.tabs.context(self.deadline())?;
        // One at a time, or a bad one would take the rest with it.
        let put = |cookie: &Cookie| {
            context.send(browser::SetCookies { cookies: vec![cookie.clone().into_protocol()] })
        };
        for pending in Vec::from_iter(cookies.iter().map(put)) {
            let _ = pending.wait(self.deadline());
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
        let delete = |cookie: Cookie| {
            let network::Cookie { name, domain, path, partition_key, .. } = cookie.into_protocol();
            self.tab.channel.send(network::DeleteCookies { name, domain, path, partition_key })
        };
        let asked: Vec<_> = self.cookies()?.into_iter().filter(picks).map(delete).collect();
        let count = asked.len();
        asked.into_iter().try_for_each(|pending| pending.wait(self.deadline()).map(drop))?;
        Ok(count)
    }
}
