//! `get_cookies`, `set_cookie`, `delete_cookie` and `clear_cookies`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::Done;
use crate::error::{Error, Result};
use crate::model::config::Policy;
use crate::model::script::traits::{Action, Kind, Param, Parameters};
use crate::model::text::{plural, quote};
use crate::page::storage::{Cookie, SameSite};
use crate::steps::tools::paging::{Budget, Paged, page_of_items};
use crate::steps::{Catalogue, Context, Tool};

pub(super) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<GetCookies>().add::<SetCookie>().add::<DeleteCookie>().add::<ClearCookies>();
}

/// `url`, or else the page's, and its host.
fn site(cx: &mut Context, url: Option<&str>) -> Result<(Url, String)> {
    let url = url.map_or_else(|| cx.page().map(|page| page.url()), |url| Ok(url.to_owned()))?;
    let url = cx.workspace.policy().check_url(&url)?;
    let host = url.host_str().filter(|_| url.scheme().starts_with("http")).map(str::to_owned);
    Ok((
        url,
        host.ok_or_else(|| Error::bad_input("only a site has cookies. Give its url, or navigate to it."))?,
    ))
}

/// Picks the cookies for the host of `url`, or else all.
fn scope(cx: &mut Context, url: Option<&str>) -> Result<impl Fn(&Cookie) -> bool + use<>> {
    let host = url.map(|url| site(cx, Some(url))).transpose()?.map(|(_, host)| host);
    Ok(move |cookie: &Cookie| host.iter().all(|host| cookie.goes_to_host(host)))
}

/// List the session's cookies, with their values. Needs `confirm`, and the host's permission.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct GetCookies {
    /// Only those for this URL's host.
    url: Option<String>,
    name: Option<String>,
    #[serde(default)]
    confirm: bool,
    /// Default: 2000.
    max_tokens: Option<Budget>,
    cursor: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct Cookies {
    #[serde(flatten)]
    page: Paged,
    cookies: Vec<Cookie>,
}

impl Tool for GetCookies {
    const NAME: &str = "get_cookies";
    const KIND: Kind = Kind::Look;
    const ACTION: Action = Action::Storage;
    const PARAMS: Parameters = &[("url", Param::Url)];
    type Output = Cookies;

    fn check(&self, policy: &Policy) -> Result<()> {
        policy.check_cookies(self.confirm)
    }

    fn run(self, cx: &mut Context) -> Result<Cookies> {
        let in_scope = scope(cx, self.url.as_deref())?;
        let mut cookies = cx.page()?.cookies()?;
        cookies.retain(|cookie| in_scope(cookie) && self.name.iter().all(|name| *name == cookie.name));
        let line = |Cookie { name, value, domain, path, .. }: &Cookie| {
            let [name, value, place] =
                [name, value, &format!("{domain}{path}")].map(|it| quote(&cx.redact(it), 4096));
            format!("{name} = {value} for {place}")
        };
        let is_empty = cookies.is_empty();
        let (cookies, mut page) =
            page_of_items(cookies, line, self.cursor, self.max_tokens.unwrap_or(Budget(2000)));
        page.text.extend(is_empty.then_some("no cookies"));
        Ok(Cookies { page, cookies })
    }
}

/// Set a cookie. Needs `confirm`, and the host's permission.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct SetCookie {
    name: String,
    value: String,
    /// The site that it is for. Default: the page's.
    url: Option<String>,
    /// That site's host or a parent of it. With a dot first, subdomains get the cookie too.
    domain: Option<String>,
    /// Default: `/`.
    path: Option<String>,
    /// Seconds since 1970. Default: when the browser ends.
    expires: Option<f64>,
    #[serde(default)]
    http_only: bool,
    /// Default: true for an https site.
    secure: Option<bool>,
    same_site: Option<SameSite>,
    #[serde(default)]
    confirm: bool,
}

impl Tool for SetCookie {
    const NAME: &str = "set_cookie";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Storage;
    const PARAMS: Parameters = &[("url", Param::Url), ("value", Param::Value)];
    type Output = Done;

    fn check(&self, policy: &Policy) -> Result<()> {
        policy.check_cookies(self.confirm)
    }

    fn run(self, cx: &mut Context) -> Result<Done> {
        let (url, host) = site(cx, self.url.as_deref())?;
        let cookie = Cookie {
            name: self.name,
            value: self.value,
            domain: self.domain.unwrap_or_else(|| host.clone()),
            path: self.path.unwrap_or_else(|| "/".to_owned()),
            expires: self.expires.unwrap_or(-1.0),
            http_only: self.http_only,
            secure: self.secure.unwrap_or(url.scheme() == "https"),
            same_site: self.same_site,
            partition_key: None,
            cross_site_ancestor: None,
        };
        if !cookie.goes_to_host(&host) {
            let domain = quote(&cookie.domain, 80);
            return Err(Error::bad_input(format!(
                "domain {domain} does not cover {host}. Give a url on that domain."
            )));
        }
        let page = cx.page()?;
        let is_wider = cookie.domain != host || (url.scheme() == "https" && !cookie.secure);
        if page.admit_to(Some(&url.origin().ascii_serialization()), None)? && is_wider {
            return Err(Error::not_allowed(
                "a secret's cookie must stay on its own site. Drop domain and secure.",
            ));
        }
        page.set_cookie(cookie).map(|()| Done { text: "ok".to_owned() })
    }
}

/// Delete a site's cookies of one name. Needs `confirm`, and the host's permission.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct DeleteCookie {
    name: String,
    /// The site. Default: the page's.
    url: Option<String>,
    #[serde(default)]
    confirm: bool,
}

impl Tool for DeleteCookie {
    const NAME: &str = "delete_cookie";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Storage;
    const PARAMS: Parameters = &[("url", Param::Url)];
    type Output = Done;

    fn check(&self, policy: &Policy) -> Result<()> {
        policy.check_cookies(self.confirm)
    }

    fn run(self, cx: &mut Context) -> Result<Done> {
        let (_, host) = site(cx, self.url.as_deref())?;
        let count =
            cx.page()?.delete_cookies(|cookie| cookie.name == self.name && cookie.goes_to_host(&host))?;
        Ok(Done { text: format!("deleted {}", plural(count, "cookie")) })
    }
}

/// Delete all the session's cookies, or one site's. Needs `confirm`, and the host's permission.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ClearCookies {
    /// Only those for this URL's host.
    url: Option<String>,
    #[serde(default)]
    confirm: bool,
}

impl Tool for ClearCookies {
    const NAME: &str = "clear_cookies";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Storage;
    const PARAMS: Parameters = &[("url", Param::Url)];
    type Output = Done;

    fn check(&self, policy: &Policy) -> Result<()> {
        policy.check_cookies(self.confirm)
    }

    fn run(self, cx: &mut Context) -> Result<Done> {
        if self.url.is_none() && cx.workspace.tabs.settings.browser.is_attached() {
            return Err(Error::not_allowed(
                "this would sign the browser's owner out of every site. Give one site's url.",
            ));
        }
        let in_scope = scope(cx, self.url.as_deref())?;
        let count = cx.page()?.delete_cookies(in_scope)?;
        Ok(Done { text: format!("deleted {}", plural(count, "cookie")) })
    }
}
