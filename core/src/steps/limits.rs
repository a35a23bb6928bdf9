//! What a step may send: nothing new if it only read when it was recorded, and otherwise its recorded writes.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::bindings::Bindings;
use super::{Mode, Workspace};
use crate::error::{Code, Error, Result};
use crate::model::changes::Effect;
use crate::model::requests::{FRAME, RequestPattern, Role, Sides, acts_by_get};
use crate::model::run::report::WouldSend;
use crate::model::script::likeness::Recorded;
use crate::model::script::step::Step;
use crate::model::script::traits::{Action, Traits};
use crate::model::text::pattern::origin_of;
use crate::store::SiteRequests;
use crate::tab::{Limit, Permit};

/// The last site's requests, since compiling their patterns takes longer than a step.
#[derive(Default)]
struct LastSite(Option<(String, SiteRequests, Arc<Sides>)>);

impl Workspace {
    /// The side requests that a person has allowed on the site of `url`. Without a store there are none.
    pub(super) fn site_sides(&mut self, url: &str) -> Arc<Sides> {
        let origin = origin_of(url).unwrap_or_default();
        let requests = self.store().and_then(|store| store.site_requests(&origin)).unwrap_or_default();
        let LastSite(last) = self.state();
        last.take_if(|(known, kept, _)| *known != origin || *kept != requests);
        let (.., sides) = last.get_or_insert_with(|| {
            let sides = Sides::new(&origin, &requests.approved, &requests.commits).unwrap_or_default();
            (origin, requests, Arc::new(sides))
        });
        sides.clone()
    }

    pub(super) fn has_quirks_here(&mut self) -> bool {
        let origin = self.tabs.current_url().as_deref().and_then(origin_of).unwrap_or_default();
        self.store().and_then(|store| store.quirks(&origin)).is_ok_and(|quirks| !quirks.is_empty())
    }

    /// `None` if the step is free.
    pub(super) fn limit_for(
        &mut self,
        step: &Step,
        action: Action,
        bindings: &Bindings,
        mode: Mode,
    ) -> Result<Option<Limit>> {
        let (recorded, replay) = (step.recorded.as_ref(), bindings.replay.as_ref());
        let is_read_only = replay.is_some_and(|replay| replay.is_read_only);
        let permits = match recorded.and_then(|recorded| Some((recorded, recorded.effect?))) {
            _ if mode.blocks_writes && step.text_param("url").is_some_and(acts_by_get) => {
                return Err(Error::new(
                    Code::WriteBlocked,
                    "it may only read, and that address changes something.",
                ));
            }
            _ if mode.blocks_writes => Vec::new(),
            // What a person does meanwhile is the person's own doing, and `login` sends whatever its form is for.
            _ if action.may_sign_in() => return Ok(None),
            Some((_, Effect::Read)) => Vec::new(),
            Some((_, Effect::Write)) | None if is_read_only => Vec::new(),
            Some((recorded, effect))
                if recorded.writes.is_empty() && mode.is_dry && effect == Effect::Write =>
            {
                Vec::new()
            }
            Some((recorded, _)) if recorded.writes.is_empty() => return Ok(None),
            Some((recorded, Effect::SignIn)) => permits(recorded, Role::SignIn)?,
            Some((recorded, Effect::Write)) => permits(recorded, Role::Commit)?,
            None if mode.is_dry => Vec::new(),
            None => return Ok(None),
        };
        let page = step.text_param("url").map(str::to_owned).or_else(|| self.tabs.current_url());
        let site = self.site_sides(replay.map_or(page.as_deref().unwrap_or_default(), |it| &it.origin));
        let own = replay.map(|replay| replay.sides.clone()).unwrap_or_default();
        Ok(Some(Limit { permits, own, site, run: replay.map(|_| bindings.run.clone()), is_dry: mode.is_dry }))
    }

    /// A WebSocket's frames cannot be stopped, so a dry run ends ahead of a step that commits by one, or by a page's own
    /// tool, which may write in any way. Gives what it would have sent, as far as that is known.
    pub(super) fn unstoppable(&self, step: &Step, traits: &Traits) -> Result<Vec<WouldSend>> {
        if traits.action == Action::PageTool {
            let (url, fields) = (self.tabs.current_url().unwrap_or_default(), step.params.clone());
            return Ok(vec![WouldSend { method: "TOOL".to_owned(), url, fields }]);
        }
        let recorded = step.recorded.as_ref().filter(|it| it.effect.is_some());
        let may_commit =
            traits.could_write(step) && !traits.action.runs_steps() && !traits.action.may_sign_in();
        if recorded.is_none() && may_commit && self.tabs.has_socket() {
            let message = "the page has a WebSocket, whose frames a dry run cannot stop, and no recording says what \
                this step sends. It was not taken.";
            return Err(Error::not_allowed(message));
        }
        let writes = recorded.filter(|it| it.effect == Some(Effect::Write));
        let Some(recorded) = writes.filter(|it| it.writes.iter().any(|write| write.starts_with(FRAME)))
        else {
            return Ok(Vec::new());
        };
        let values =
            Value::from_iter(recorded.commits.iter().flat_map(|it| &it.carries).map(|it| it.value.as_str()));
        let url = self.tabs.current_url().unwrap_or_default();
        Ok(vec![WouldSend {
            method: FRAME.to_owned(),
            url,
            fields: Map::from_iter([("frame".to_owned(), values)]),
        }])
    }
}

/// One for each commit, and one for each write of which no more is known.
fn permits(Recorded { writes, commits, repeats, .. }: &Recorded, role: Role) -> Result<Vec<Permit>> {
    let known =
        commits.iter().filter(|it| writes.contains(&it.request)).map(|it| (&it.request, Some(it.clone())));
    let others =
        writes.iter().filter(|write| commits.iter().all(|it| it.request != **write)).map(|it| (it, None));
    let permit = |(pattern, commit): (&String, _)| {
        Ok(Permit::new(RequestPattern::parse(pattern)?, role, commit, *repeats))
    };
    known.chain(others).map(permit).collect()
}
