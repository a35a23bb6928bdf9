//! A tab's frames, and how far each has got with loading, as the browser's events tell it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use serde::Deserialize;

use crate::cdp::protocol::page::{CreatedWorld, GetFrameTree};
use crate::cdp::{Channel, Command, Event, Pending};
use crate::model::text::pattern::origin_of;

/// A page can ask for a navigation that never starts, and the browser does not always say so.
const REQUEST_PATIENCE: Duration = Duration::from_secs(1);

pub(crate) struct Frame {
    pub id: String,
    pub parent: Option<String>,
    /// A frame of another site has a session of its own.
    pub channel: Channel,
    pub url: String,
    loader: String,
    /// Unique in the process, and new for each document that the frame shows.
    pub document: u64,
    pub world: Option<World>,
    /// Asked for as the document arrived, so that no step has to wait for it.
    pub coming_world: Option<Pending<CreatedWorld>>,
    /// Its element in the parent: that document's id, and the element's number there.
    pub owner: Option<(u64, u32)>,
    /// The page asked to navigate, and may do so until this moment.
    pub requested: Option<Instant>,
    /// The loader of a navigation that has started and not yet committed, and when it started.
    pub fetching: Option<(String, Instant)>,
    pub committed: Option<Instant>,
    /// When `DOMContentLoaded` came.
    pub parsed: Option<Instant>,
    pub loaded: bool,
}

/// The page script in one document. Context ids are reused between processes and object ids are not, so calls go by
/// the object's.
#[derive(Clone)]
pub(crate) struct World {
    pub object: Arc<str>,
    pub context: i64,
}

fn new_document() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed)
}

impl Frame {
    fn new(id: &str, parent: Option<String>, channel: &Channel) -> Self {
        Self {
            id: id.to_owned(),
            parent,
            channel: channel.clone(),
            url: "about:blank".to_owned(),
            loader: String::new(),
            document: new_document(),
            world: None,
            coming_world: None,
            owner: None,
            requested: None,
            fetching: None,
            committed: None,
            parsed: Some(Instant::now()),
            loaded: true,
        }
    }

    pub fn expect_navigation(&mut self, delay: Duration) {
        self.requested = Some(Instant::now() + delay + REQUEST_PATIENCE);
    }

    fn replace_document(&mut self, channel: &Channel) {
        (self.document, self.world, self.channel) = (new_document(), None, channel.clone());
        self.coming_world = None;
    }
}

/// Parents come before their children.
pub(crate) struct Frames {
    main: Frame,
    children: Vec<Frame>,
}

/// A document that has just taken a frame's place.
pub(crate) struct NewDocument {
    pub frame: String,
    pub loader: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct FrameEvent {
    frame_id: String,
    parent_frame_id: Option<String>,
    loader_id: String,
    url: String,
    name: String,
    reason: String,
    disposition: String,
    navigation_type: String,
    delay: f64,
    frame: Described,
    frame_tree: Tree,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Tree {
    frame: Described,
    child_frames: Vec<Tree>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Described {
    id: String,
    parent_id: Option<String>,
    loader_id: String,
    url: String,
    url_fragment: String,
    unreachable_url: Option<String>,
}

impl Frames {
    pub fn new(main: &str, channel: &Channel) -> Self {
        Self { main: Frame::new(main, None, channel), children: Vec::new() }
    }

    pub fn main(&self) -> &Frame {
        &self.main
    }

    pub fn main_mut(&mut self) -> &mut Frame {
        &mut self.main
    }

    pub fn all(&self) -> impl Iterator<Item = &Frame> {
        std::iter::once(&self.main).chain(&self.children)
    }

    pub fn get(&self, id: &str) -> Option<&Frame> {
        self.all().find(|frame| frame.id == id)
    }

    pub fn get_mut(&mut self, id: &str) -> Option<&mut Frame> {
        std::iter::once(&mut self.main).chain(&mut self.children).find(|frame| frame.id == id)
    }

    /// The frame, then each frame around it.
    pub fn lineage<'a>(&'a self, id: &str) -> impl Iterator<Item = &'a Frame> + use<'a> {
        std::iter::successors(self.get(id), |frame| self.get(frame.parent.as_deref()?))
    }

    /// A blank or `srcdoc` frame has its parent's origin.
    pub fn origin(&self, id: &str) -> Option<String> {
        origin_of(&self.lineage(id).find(|frame| !frame.url.starts_with("about:"))?.url)
    }

    pub fn attach(&mut self, id: &str, parent: Option<String>, channel: &Channel) {
        match self.get_mut(id) {
            Some(frame) => frame.replace_document(channel),
            None => self.children.push(Frame::new(id, parent, channel)),
        }
    }

    /// Removes the frames that `is_gone` picks, and those inside them.
    pub fn remove(&mut self, is_gone: impl Fn(&Frame) -> bool) {
        let mut kept = vec![self.main.id.clone()];
        self.children.retain(|frame| {
            let stays = !is_gone(frame) && frame.parent.as_ref().is_some_and(|parent| kept.contains(parent));
            kept.extend(stays.then(|| frame.id.clone()));
            stays
        });
    }

    /// Some documents are replaced with no event, such as by a `javascript:` URL.
    pub fn forget_world(&mut self, id: &str, document: u64) {
        if let Some(frame) = self.get_mut(id).filter(|frame| frame.document == document) {
            (frame.document, frame.world, frame.coming_world) = (new_document(), None, None);
        }
    }

    /// A navigation ended with no new document: it failed, was a download, or had no content. Says whether a frame
    /// was waiting for it.
    pub fn abandon(&mut self, loader: &str) -> bool {
        std::iter::once(&mut self.main)
            .chain(&mut self.children)
            .any(|frame| frame.fetching.take_if(|(fetching, _)| fetching == loader).is_some())
    }

    pub fn observe(&mut self, from: &Channel, event: Event) -> Option<NewDocument> {
        let told: FrameEvent = event.parse()?;
        let now = Instant::now();
        match event.method {
            "Page.frameAttached" => self.attach(&told.frame_id, told.parent_frame_id, from),
            // A swap moves the frame to another process, whose session takes it over.
            "Page.frameDetached" if told.reason == "swap" => {}
            "Page.frameDetached" => self.remove(|frame| frame.id == told.frame_id),
            "Page.frameNavigated" => return self.commit(told.frame, from),
            GetFrameTree::METHOD => self.catch_up(told.frame_tree, from),
            method => {
                let frame = self.get_mut(&told.frame_id)?;
                match method {
                    "Page.frameRequestedNavigation"
                        if told.disposition == "currentTab" && opens_a_page(&told.url) =>
                    {
                        frame.expect_navigation(Duration::ZERO);
                    }
                    "Page.frameScheduledNavigation"
                        if told.reason.ends_with("Refresh") && told.delay <= 1.0 =>
                    {
                        frame.expect_navigation(Duration::from_secs_f64(told.delay.max(0.0)));
                    }
                    "Page.frameStartedNavigating" if told.navigation_type.ends_with("ameDocument") => {
                        frame.expect_navigation(Duration::ZERO);
                    }
                    "Page.frameStartedNavigating" => {
                        (frame.requested, frame.fetching) = (None, Some((told.loader_id, now)))
                    }
                    "Page.navigatedWithinDocument" => (frame.requested, frame.url) = (None, told.url),
                    "Page.downloadWillBegin" => (frame.requested, frame.fetching) = (None, None),
                    "Page.lifecycleEvent" if told.name == "DOMContentLoaded" => {
                        _ = frame.parsed.get_or_insert(now)
                    }
                    "Page.lifecycleEvent" if told.name == "load" => frame.loaded = true,
                    "Page.frameStoppedLoading" => {
                        (frame.fetching, frame.loaded) = (None, true);
                        frame.parsed.get_or_insert(now);
                    }
                    _ => {}
                }
            }
        }
        None
    }

    fn catch_up(&mut self, Tree { frame, child_frames }: Tree, from: &Channel) {
        let is_news = self
            .get(&frame.id)
            .is_none_or(|known| known.loader != frame.loader_id && frame.url.starts_with("http"));
        if is_news {
            self.commit(frame, from);
        }
        child_frames.into_iter().for_each(|child| self.catch_up(child, from));
    }

    fn commit(&mut self, described: Described, from: &Channel) -> Option<NewDocument> {
        self.remove(|frame| frame.parent.as_ref() == Some(&described.id));
        self.attach(&described.id, described.parent_id, from);
        let frame = self.get_mut(&described.id)?;
        frame.loader.clone_from(&described.loader_id);
        frame.url = described.unreachable_url.unwrap_or(described.url + &described.url_fragment);
        (frame.requested, frame.parsed, frame.loaded) = (None, None, false);
        (frame.fetching, frame.committed) = (None, Some(Instant::now()));
        Some(NewDocument { frame: described.id, loader: described.loader_id })
    }
}

/// `mailto:` and its like hand over to another program, and load nothing.
pub(crate) fn opens_a_page(url: &str) -> bool {
    ["http:", "https:", "about:", "blob:", "file:"].iter().any(|scheme| url.starts_with(scheme))
}
