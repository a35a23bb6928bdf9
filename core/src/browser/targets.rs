//! Decides whose each new tab is. One that is nobody's is released at once and never touched.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::{Downloads, Owner};
use crate::cdp::protocol::runtime::RunIfWaitingForDebugger;
use crate::cdp::protocol::target::{AttachedToTarget, DetachFromTarget, DetachedFromTarget};
use crate::cdp::{Channel, Event, Fault, Listener};

#[derive(Default)]
pub(super) struct Targets {
    claims: Mutex<Claims>,
    /// Held while a tab is being created in a shared context.
    creating: Mutex<()>,
    downloads: Mutex<Vec<Weak<Downloads>>>,
    /// Held while a shared context's downloads go to one session.
    pub diverting: Arc<Mutex<()>>,
}

#[derive(Default)]
struct Claims {
    /// By context id, or by tab id in a shared context.
    owners: HashMap<String, Weak<dyn Owner>>,
    /// A tab attaches before the reply that gives its id, so strangers wait here until that reply.
    held: Option<Vec<AttachedToTarget>>,
}

impl Targets {
    pub fn claim(&self, id: &str, owner: Weak<dyn Owner>) {
        let mut claims = self.claims.lock();
        claims.owners.retain(|_, owner| owner.strong_count() > 0);
        claims.owners.insert(id.to_owned(), owner);
    }

    /// Runs `create`, and gives the tab whose id it returns to `owner`.
    pub fn claim_new<E>(
        &self,
        root: &Channel,
        owner: Weak<dyn Owner>,
        create: impl FnOnce() -> Result<String, E>,
    ) -> Result<String, E> {
        let _creating = self.creating.lock();
        self.claims.lock().held = Some(Vec::new());
        let created = create().inspect(|id| self.claim(id, owner));
        let held = self.claims.lock().held.take();
        held.into_iter().flatten().for_each(|tab| self.assign(root, tab));
        created
    }

    /// Starts telling a session of its downloads, which the browser reports on its own channel.
    pub fn track_downloads(&self, downloads: &Arc<Downloads>) {
        let mut all = self.downloads.lock();
        all.retain(|other| other.strong_count() > 0);
        all.push(Arc::downgrade(downloads));
    }

    fn all_downloads(&self) -> Vec<Arc<Downloads>> {
        self.downloads.lock().iter().filter_map(Weak::upgrade).collect()
    }

    fn assign(&self, root: &Channel, tab: AttachedToTarget) {
        let mut claims = self.claims.lock();
        let info = &tab.target_info;
        let keys = [info.browser_context_id.as_ref(), Some(&info.target_id), info.opener_id.as_ref()];
        let owner = keys.into_iter().flatten().find_map(|key| claims.owners.get(key)?.upgrade());
        match (owner, &mut claims.held) {
            (Some(owner), _) => {
                claims.owners.insert(info.target_id.clone(), Arc::downgrade(&owner));
                drop(claims);
                owner.adopt(root, tab);
            }
            (None, Some(held)) => held.push(tab),
            (None, None) => {
                root.attached(&tab.session_id, root.signal()).send(RunIfWaitingForDebugger {});
                root.send(DetachFromTarget { session_id: tab.session_id });
            }
        }
    }
}

impl Listener for Targets {
    fn event(self: Arc<Self>, root: &Channel, event: Event) {
        if let Some(tab) = event.read() {
            self.assign(root, tab);
        } else if let Some(DetachedFromTarget { target_id: Some(id), .. }) = event.read() {
            self.claims.lock().owners.remove(&id);
        } else if let Some(begun) = event.read() {
            self.all_downloads().iter().for_each(|downloads| downloads.note_start(&begun));
        } else if let Some(progress) = event.read() {
            self.all_downloads().iter().for_each(|downloads| _ = downloads.note_progress(&progress));
        }
    }

    fn ended(&self, _: &Channel, _: Fault) {
        self.all_downloads().iter().for_each(|downloads| downloads.fail_running());
    }
}
