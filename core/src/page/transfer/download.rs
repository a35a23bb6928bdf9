//! Starts a download, waits for it, and moves it into the download folder.

use std::time::Duration;

use super::{Folder, Saved};
use crate::browser::{Download, DownloadState, Downloads};
use crate::cdp::protocol::page::Navigate;
use crate::error::{Code, Error, Result};
use crate::model::limits::DOWNLOAD;
use crate::model::script::target::Target;
use crate::model::script::traits::Action;
use crate::model::text::pattern::origin_of;
use crate::model::text::{quote, short_url};
use crate::page::act::navigate::NO_ANSWER;
use crate::page::calls::SaveDocument;
use crate::page::{Click, Page, StepOptions};

/// How long a step waits to hear of a download that it has set going. A slower one is a later step's news.
const ANNOUNCEMENT: Duration = Duration::from_secs(2);

pub(crate) enum Trigger<'a> {
    Click(&'a Target),
    Url(&'a str),
    /// One that an earlier step started.
    Started,
}

impl Page {
    pub fn download(&mut self, trigger: Trigger, name: Option<&str>) -> Result<Saved> {
        let context = self.tabs.context(self.deadline())?;
        let downloads = &context.downloads;
        let first = if matches!(trigger, Trigger::Started) { 0 } else { downloads.next_serial() };
        let diversion = downloads.divert(self.deadline())?;
        let download = match trigger {
            Trigger::Click(target) => {
                self.click_for(Some(Action::Click), target, &Click::default())?;
                self.await_start(downloads, first)
            }
            Trigger::Url(url) => self.download_url(downloads, first, url),
            Trigger::Started => self.await_start(downloads, first),
        }?;
        self.tab.state().expects_download = false;
        downloads.await_placed(&download, self.deadline());
        drop(diversion);
        self.close_empty_popup();

        let shown = quote(&download.name, 80);
        match downloads.finish(&download, self.deadline()) {
            DownloadState::Done if downloads.file_of(&download).is_file() => {
                let folder = Folder::of(&self.tabs.settings);
                folder
                    .take(name.unwrap_or(&download.name), &downloads.file_of(&download))
                    .inspect(|_| downloads.tidy())
            }
            DownloadState::Done => Err(Error::new(
                Code::Storage,
                format!(
                    "the browser saved {shown} on its own machine, where it cannot be read. Use a browser on this one, or read a text file with fetch."
                ),
            )),
            DownloadState::Running => Err(Error::new(
                Code::Timeout,
                format!("{shown} is still downloading. Call download with no target to wait on."),
            )),
            DownloadState::TooLarge => {
                downloads.tidy();
                Err(DOWNLOAD.at(self.tabs.settings.policy.max_download_bytes).refusal())
            }
            DownloadState::Failed => Err(Error::new(
                Code::NavigationFailed,
                format!(
                    "the download of {shown} broke off. Check the site and the download folder, and try again."
                ),
            )),
        }
    }

    fn await_start(&mut self, downloads: &Downloads, first: u64) -> Result<Download> {
        // A slow answer has been waited for by now, so only the page's own delay is left.
        let soon = self.deadline().within(self.options.patience);
        let deadline = if self.tab.check_usable().is_ok() { soon } else { self.grace() };
        if let Some(download) = downloads.await_start(first, deadline) {
            self.trace.ledger.excuse_overdue();
            return Ok(download);
        }
        self.tab.check_usable()?;
        let failed = self.trace.ledger.lines().into_iter().find(|request| request.status >= Some(400));
        let cause = failed.map(|request| format!(" ({request})")).unwrap_or_default();
        Err(Error::new(
            Code::NotFound,
            format!(
                "no download started{cause}. If the file opens in a tab, give its url; if it is slow, raise timeoutMs."
            ),
        ))
    }

    /// Uses a tab of its own, where cookies and the host's policy apply as ever and the page is left alone.
    fn download_url(&mut self, downloads: &Downloads, first: u64, url: &str) -> Result<Download> {
        let url = self.tabs.settings.policy.check_url(url)?;
        self.admit_to(origin_of(url.as_str()).as_deref(), None)?;
        let tab = self.tabs.open(None, self.deadline())?;
        self.trace.ledger.send();
        let options = StepOptions::new(self.deadline(), self.options.patience);
        let started = Self::open(&self.tabs, Some(&tab), options).and_then(|mut page| {
            page.request_file(url.as_str())?;
            page.await_start(downloads, first)
        });
        if let Ok(download) = &started {
            downloads.await_placed(download, self.deadline());
        }
        self.trace.ledger.settle(true);
        self.tabs.discard(&tab);
        self.tabs.make_current(&self.tab);
        started
    }

    fn request_file(&mut self, url: &str) -> Result<()> {
        let blank = self.tab.state().frames.main().document;
        let asked = self.tab.channel.send(Navigate::to(url));
        let blame_server = |error: Error| {
            if error.code() == Code::Timeout { Error::new(Code::Timeout, NO_ANSWER) } else { error }
        };
        let navigated = self.tab.answer(&asked, self.deadline()).map_err(blame_server)??;
        if navigated.is_download {
            return Ok(());
        }
        self.refuse_blocked_navigation()?;
        let failed = |cause: String| {
            let message = format!("{} gave no file: {cause}. Check the address.", short_url(url));
            Err(Error::new(Code::NavigationFailed, message))
        };
        if let Some(cause) = navigated.failure() {
            return failed(cause.to_owned());
        }
        let has_arrived = || self.tab.state().frames.main().document != blank;
        self.tab.wait_for(self.deadline(), || has_arrived().then_some(()))?;
        let status = self.tab.state().traffic.document.as_ref().and_then(|it| it.status);
        if let Some(status) = status.filter(|status| *status >= 400) {
            return failed(format!("status {status}"));
        }
        // The browser shows this kind of file, so it has to be asked to save it.
        self.reading(|page| page.tab.main_document(page.deadline())?.call(SaveDocument {}, page.deadline()))
    }

    /// Tells of the downloads that began by the way, and how to get them.
    pub fn mention_downloads(&mut self) {
        let Some(context) = self.tabs.held_context() else { return };
        let is_expected = std::mem::take(&mut self.tab.state().expects_download);
        if is_expected {
            context.downloads.await_news(self.deadline().within(ANNOUNCEMENT));
        }
        for Download { name, state, .. } in context.downloads.take_news() {
            let advice = match state {
                DownloadState::Failed => "was not kept: to save it, use download with the same target",
                DownloadState::TooLarge => {
                    "was not kept: it is over the host's limit, policy.max_download_bytes"
                }
                _ => "has started: to save it, call download with no target",
            };
            self.changes.warnings.push(format!("a download of {} {advice}", quote(&name, 80)));
            self.close_empty_popup();
        }
    }

    /// A link that opens a download in a new tab leaves that tab blank.
    fn close_empty_popup(&mut self) {
        let is_popup = self.changes.opened_tab.as_ref() == Some(&self.tab.id);
        if is_popup && self.tab.state().frames.main().committed.is_none() {
            self.tabs.discard(&self.tab.id);
            self.follow_closed_tab();
            self.changes.url = None;
        }
    }
}
