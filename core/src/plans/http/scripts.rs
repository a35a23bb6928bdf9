//! The hashes of a site's script files, kept for as long as a browser would keep the files.

use std::collections::HashMap;
use std::time::{Duration, Instant, SystemTime};

use url::Url;

use super::{Client, Response, Sending};
use crate::plans::reply::Request;
use crate::plans::transcript::script_hash;
use crate::plans::walk::{Hash, Walked};

/// In a job of many rows, a file is not asked for more often than this, whatever it says.
const LEAST_IN_A_JOB: Duration = Duration::from_secs(30);
const LONGEST: Duration = Duration::from_secs(600);

#[derive(Default)]
pub(super) struct Cache(HashMap<Url, Cached>);

struct Cached {
    hash: Hash,
    until: Instant,
    etag: Option<String>,
}

impl Response {
    /// By RFC 9111, section 4.2, with its suggested tenth of the file's age where nothing is stated.
    fn freshness(&self) -> Duration {
        let control = self.header("cache-control").unwrap_or_default().to_lowercase();
        let stated = control.split(',').find_map(|it| it.trim().strip_prefix("max-age=")?.parse().ok());
        let changed = self.header("last-modified").and_then(|it| httpdate::parse_http_date(it).ok());
        let guessed = changed.and_then(|it| SystemTime::now().duration_since(it).ok()).map(|age| age / 10);
        stated.map(Duration::from_secs).or(guessed).filter(|_| !control.contains("no-")).unwrap_or_default()
    }
}

impl Client {
    pub(in crate::plans) fn script_hash(&mut self, url: &Url, how: Sending) -> Walked<Hash> {
        let known = self.scripts.0.get(url);
        if let Some(fresh) = known.filter(|it| it.until > Instant::now()) {
            return Ok(fresh.hash);
        }
        let (mut request, old) = (Request::get(url.clone()), known.map(|it| it.hash));
        request.headers.extend(known.and_then(|it| Some(("if-none-match".to_owned(), it.etag.clone()?))));
        let response = self.exchange(&request, how)?;
        let hash = old.filter(|_| response.status == 304).unwrap_or_else(|| script_hash(&response.text()));
        let least = if self.pace.is_of_job { LEAST_IN_A_JOB } else { Duration::ZERO };
        let (until, etag) =
            (Instant::now() + response.freshness().clamp(least, LONGEST), response.header("etag"));
        self.scripts.0.insert(url.clone(), Cached { hash, until, etag: etag.map(str::to_owned) });
        Ok(hash)
    }
}
