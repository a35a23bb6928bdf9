//! Cookies, in the form that requests need and in the one that the browser has.

use std::time::{Duration, UNIX_EPOCH};

use cookie_store::{CookieDomain, CookieExpiration, CookieStore, RawCookie};
use url::Url;

use crate::page::storage::{Cookie, SameSite};

#[derive(Default)]
pub(in crate::plans) struct Jar(CookieStore);

impl Jar {
    /// Takes the values of `Set-Cookie` headers.
    pub fn store<'a>(&mut self, headers: impl Iterator<Item = &'a str>, url: &Url) {
        self.0.store_response_cookies(headers.filter_map(|it| RawCookie::parse(it.to_owned()).ok()), url);
    }

    pub fn header(&self, url: &Url) -> Option<String> {
        let mut cookies = self.0.matches(url);
        cookies.sort_by_key(|cookie| (std::cmp::Reverse(cookie.path.len()), cookie.name().to_owned()));
        let pairs =
            Vec::from_iter(cookies.iter().map(|cookie| format!("{}={}", cookie.name(), cookie.value())));
        (!pairs.is_empty()).then(|| pairs.join("; "))
    }

    /// As a script at that address would read it.
    pub fn value(&self, name: &str, url: &Url) -> Option<String> {
        self.0.get_request_values(url).find(|(own, _)| *own == name).map(|(_, value)| value.to_owned())
    }

    pub fn of_browser(cookies: &[Cookie]) -> Self {
        let mut jar = Self::default();
        for Cookie { name, value, domain, path, expires, http_only, secure, same_site, .. } in
            cookies.iter().filter(|cookie| cookie.partition_key.is_none())
        {
            let end = Duration::try_from_secs_f64(expires.min(2e11))
                .ok()
                .map(|it| httpdate::fmt_http_date(UNIX_EPOCH + it));
            let attributes = [
                domain.starts_with('.').then(|| format!("Domain={domain}")),
                end.map(|end| format!("Expires={end}")),
                same_site
                    .map(|it| format!("SameSite={}", crate::model::text::plain(&crate::model::to_json(it)))),
                http_only.then(|| "HttpOnly".to_owned()),
                secure.then(|| "Secure".to_owned()),
            ];
            let header = format!(
                "{name}={value}; Path={path}; {}",
                Vec::from_iter(attributes.into_iter().flatten()).join("; ")
            );
            if let Ok(url) = Url::parse(&format!("https://{}/", domain.trim_start_matches('.'))) {
                jar.store([header.as_str()].into_iter(), &url);
            }
        }
        jar
    }

    pub fn for_browser(&self) -> Vec<Cookie> {
        let convert = |cookie: &cookie_store::Cookie| {
            let same_site = cookie.same_site().map(|it| match () {
                () if it.is_strict() => SameSite::Strict,
                () if it.is_lax() => SameSite::Lax,
                () => SameSite::None,
            });
            Some(Cookie {
                name: cookie.name().to_owned(),
                value: cookie.value().to_owned(),
                domain: match &cookie.domain {
                    CookieDomain::HostOnly(host) => host.clone(),
                    CookieDomain::Suffix(parent) => format!(".{parent}"),
                    _ => return None,
                },
                path: cookie.path.to_string(),
                expires: match cookie.expires {
                    CookieExpiration::AtUtc(end) => end.unix_timestamp() as f64,
                    CookieExpiration::SessionEnd => -1.0,
                },
                http_only: cookie.http_only().unwrap_or_default(),
                secure: cookie.secure().unwrap_or_default(),
                same_site,
                partition_key: None,
                cross_site_ancestor: None,
            })
        };
        self.0.iter_unexpired().filter_map(convert).collect()
    }
}
