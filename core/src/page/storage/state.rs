//! A signed-in state, in Playwright's `storageState` format.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Cookie, Edit, Item, SameSite};
use crate::error::{Error, Result};
use crate::model::text::pattern::parse_origin;
use crate::model::text::{plural, quote};
use crate::page::Page;

#[derive(Serialize, Deserialize)]
pub(crate) struct State {
    #[serde(default)]
    pub cookies: Vec<Cookie>,
    #[serde(default)]
    pub origins: Vec<Stored>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Stored {
    origin: String,
    #[serde(default)]
    local_storage: Vec<Item>,
    #[serde(rename = "indexedDB", default, skip_serializing)]
    indexed_db: Vec<Value>,
}

impl State {
    /// As the browser would have it. It refuses a cookie with spaces around a part, which no server could have set.
    pub fn normalised(mut self) -> Result<Self> {
        for Cookie { name, value, domain, path, .. } in &mut self.cookies {
            [name, value, domain, path].into_iter().for_each(|part| *part = part.trim_ascii().to_owned());
        }
        for (i, Stored { origin, .. }) in self.origins.iter_mut().enumerate() {
            let checked = parse_origin(origin).and_then(|origin| match origin.starts_with("http") {
                true => Ok(origin),
                false => Err(Error::bad_input(format!("{origin} is not an http or https origin."))),
            });
            *origin = checked.map_err(|error| error.within(format_args!("origins[{i}].origin")))?;
        }
        Ok(self)
    }
}

impl Page {
    /// The cookies, and the local storage of each origin that this session has shown or loaded.
    pub fn save_state(&self) -> Result<State> {
        let mut state = State { cookies: self.cookies()?, origins: Vec::new() };
        // The format requires one, and this is how the browser treats a cookie that names none.
        state.cookies.iter_mut().for_each(|cookie| _ = cookie.same_site.get_or_insert(SameSite::Lax));
        let mut visited = self.tabs.visited.lock().clone();
        visited.retain(|origin| {
            origin.starts_with("http") && self.tabs.settings.policy.allows_origin_of(origin)
        });
        let hidden = self.tabs.open_hidden(self.deadline())?;
        for origin in visited {
            let local_storage = Edit::default().apply_at(&origin, &hidden)?;
            if !local_storage.is_empty() {
                state.origins.push(Stored { origin, local_storage, indexed_db: Vec::new() });
            }
        }
        Ok(state)
    }

    /// The local storage of an origin, whatever page is open.
    pub fn storage_at(&self, origin: &str) -> Result<Vec<Item>> {
        Edit::default().apply_at(origin, &self.tabs.open_hidden(self.deadline())?)
    }

    /// Adds `state` to what the session has. Takes out of it what was not loaded, and says why.
    pub fn load_state(&self, state: &mut State) -> Result<Vec<String>> {
        let policy = &self.tabs.settings.policy;
        let mut warnings = Vec::new();
        let mut skip = |count: usize, noun: &str, why: &str| {
            warnings.extend((count > 0).then(|| format!("skipped {} {why}", plural(count, noun))));
        };
        let outside = "outside the origins that the host allows";
        skip(state.cookies.extract_if(.., |it| !it.is_allowed(policy)).count(), "cookie", outside);
        skip(state.cookies.extract_if(.., |it| it.has_expired()).count(), "cookie", "that had expired");
        skip(
            state.origins.extract_if(.., |it| !policy.allows_origin_of(&it.origin)).count(),
            "origin",
            outside,
        );
        skip(
            state.origins.iter().map(|it| it.indexed_db.len()).sum(),
            "IndexedDB database",
            "as unsupported",
        );
        let refused = self.put_cookies(&state.cookies)?;
        if let Some(first) = refused.first() {
            skip(refused.len(), "cookie", &format!("that the browser refused, such as {}", quote(first, 60)));
            for name in &refused {
                state.cookies.iter().position(|it| it.name == *name).map(|at| state.cookies.remove(at));
            }
        }
        if !state.origins.is_empty() {
            let hidden = self.tabs.open_hidden(self.deadline())?;
            for Stored { origin, local_storage, .. } in &state.origins {
                Edit { set: local_storage.clone(), ..Edit::default() }.apply_at(origin, &hidden)?;
                self.tabs.visited.lock().insert(origin.clone());
            }
        }
        Ok(warnings)
    }
}
