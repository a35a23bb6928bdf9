//! The refs that a session has given out. None is ever given twice.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::error::{Code, Error, Result};
use crate::model::script::target::Ref;
use crate::tab::Tab;

#[derive(Default)]
pub(crate) struct Refs(Mutex<Given>);

#[derive(Default)]
struct Given {
    last: u32,
    documents: HashMap<u64, InDocument>,
}

struct InDocument {
    tab: Weak<Tab>,
    frame: String,
    /// By the page script's number for the element.
    refs: HashMap<u32, Ref>,
}

/// The element that a ref stands for.
pub(crate) struct Referent {
    pub tab: Arc<Tab>,
    pub frame: String,
    pub document: u64,
    pub node: u32,
}

impl InDocument {
    fn is_current(&self, document: u64) -> bool {
        self.tab.upgrade().is_some_and(|tab| {
            let state = tab.state();
            state.fault.is_none()
                && state.frames.get(&self.frame).is_some_and(|frame| frame.document == document)
        })
    }
}

impl Refs {
    /// The same for the same element.
    pub fn give(&self, tab: &Arc<Tab>, frame: &str, document: u64, node: u32) -> Ref {
        let Given { last, documents } = &mut *self.0.lock();
        if !documents.contains_key(&document) {
            documents.retain(|id, known| known.is_current(*id));
        }
        let known = documents.entry(document).or_insert_with(|| InDocument {
            tab: Arc::downgrade(tab),
            frame: frame.to_owned(),
            refs: HashMap::new(),
        });
        *known.refs.entry(node).or_insert_with(|| {
            *last += 1;
            Ref(*last)
        })
    }

    /// A ref at least as long as any of the next `count`, for pricing lines before they are chosen.
    pub fn longest(&self, count: usize) -> Ref {
        Ref(self.0.lock().last.saturating_add(count as u32))
    }

    pub fn resolve(&self, handle: Ref) -> Result<Referent> {
        let Given { last, documents } = &*self.0.lock();
        let found = documents.iter().filter(|(id, known)| known.is_current(**id)).find_map(|(id, known)| {
            let (node, _) = known.refs.iter().find(|(_, other)| **other == handle)?;
            Some(Referent {
                tab: known.tab.upgrade()?,
                frame: known.frame.clone(),
                document: *id,
                node: *node,
            })
        });
        found.ok_or_else(
            || if (1..=*last).contains(&handle.0) { expired(handle) } else { never_given(handle) },
        )
    }
}

pub(crate) fn expired(handle: Ref) -> Error {
    Error::new(
        Code::NotFound,
        format!("{handle} has left the page. Scout again, or name it by role, label or text."),
    )
}

fn never_given(handle: Ref) -> Error {
    Error::new(Code::NotFound, format!("no observation gave the ref {handle}. Take refs from scout or find."))
}
