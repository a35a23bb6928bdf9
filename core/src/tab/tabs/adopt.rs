//! Takes in the tabs and workers that the browser opens for the session.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::popups::RefusedPopup;
use super::unaccounted::Worker;
use super::{List, Tabs};
use crate::browser::Owner;
use crate::cdp::Channel;
use crate::cdp::protocol::runtime::RunIfWaitingForDebugger;
use crate::cdp::protocol::target::AttachedToTarget;
use crate::tab::Tab;
use crate::tab::emulation::emulate;
use crate::tab::network::{self, Interceptor};

const MOST_WORKERS: usize = 32;

impl Owner for Tabs {
    fn most_download_bytes(&self) -> u64 {
        self.settings.policy.max_download_bytes
    }

    fn download_folder(&self) -> PathBuf {
        self.settings.download_dir()
    }

    fn shows_frame(&self, frame: &str) -> bool {
        self.list.lock().tabs.iter().any(|tab| tab.state().frames.get(frame).is_some())
    }

    fn adopt(&self, root: &Channel, attached: AttachedToTarget) {
        let (channel, target) = (root.attached(&attached.session_id, &self.signal), &attached.target_info);
        if target.kind != "page" {
            let mut list = self.list.lock();
            if target.kind == "service_worker" && !self.may_have_workers.swap(true, Ordering::SeqCst) {
                let interceptor = self.interceptor();
                list.channels().iter().for_each(|page| interceptor.bypass_workers(page));
            }
            self.start_worker(&channel);
            list.workers.truncate(MOST_WORKERS);
            return list.workers.push_front(channel);
        }
        let mut list = self.list.lock();
        let opener = list.tabs.iter().find(|tab| target.opener_id.as_ref() == Some(&tab.target_id));
        if let Some(opener) = opener.filter(|opener| list.is_flooded_by(opener)) {
            RefusedPopup { root: root.clone(), target_id: target.target_id.clone() }
                .turn_away(&channel, opener);
            return self.signal.notify();
        }
        match list.unclaimed.as_mut().filter(|_| target.opener_id.is_none()) {
            Some(unclaimed) => unclaimed.push((channel, attached)),
            None => self.enlist(&mut list, channel, attached),
        }
        self.signal.notify();
    }
}

impl Tabs {
    pub(super) fn interceptor(&self) -> Interceptor {
        let may_prompt = !self.is_shell.load(Ordering::Relaxed);
        Interceptor::new(&self.settings, &self.barrier, &self.tape, &self.may_have_workers, may_prompt)
    }

    /// A shared or service worker belongs to no tab, but is held to the same settings.
    fn start_worker(&self, channel: &Channel) {
        let worker =
            Arc::new(Worker { interceptor: self.interceptor(), traffic: self.worker_traffic.clone() });
        let interceptor = &worker.interceptor;
        if channel.listen(worker.clone()).is_err() {
            return;
        }
        network::watch(channel, 1 << 20);
        emulate(channel, &self.settings, false);
        interceptor.enable(channel);
        interceptor.block_sockets(channel);
        channel.send(RunIfWaitingForDebugger {});
    }

    pub(super) fn enlist(
        &self,
        list: &mut List,
        channel: Channel,
        AttachedToTarget { target_info: target, .. }: AttachedToTarget,
    ) {
        list.opened += 1;
        let tab = Tab::new(
            format!("t{}", list.opened),
            target.target_id,
            channel,
            self.settings.clone(),
            self.scripts,
            self.interceptor(),
            self.visited.clone(),
        );
        // A link that is opened with a modifier key has no opener, but its tab was asked for.
        let opener = list.tabs.iter().find(|tab| target.opener_id.as_ref() == Some(&tab.target_id));
        if let Some(opener) =
            opener.or_else(|| list.tabs.iter().find(|tab| tab.state().awaits_popup().is_some()))
        {
            opener.add_popup(&tab);
        }
        tab.state().escaped = target.escaped;
        list.sightings.iter().for_each(|sightings| tab.begin_witness(sightings, false));
        tab.start(&tab.channel, true);
        list.tabs.push(tab);
    }
}
