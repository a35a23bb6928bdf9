//! Typing into an editor that keeps a model of its own: with a real press, the editor's own keys, and a paste.

use super::keys::{Chord, insert};
use super::typing::{Typed, rejected};
use crate::error::{Code, Error, Result};
use crate::model::text::readback::{kept, kept_exactly, kept_in_paragraphs};
use crate::page::calls::{
    ConcealTyped, CopiedFromEditor, Delivery, DrawnInEditor, Editor, EditorText, FocusEditor, Method,
    NotReady, PasteText, Readiness, SelectPart, Verdict, YieldToPage,
};
use crate::page::ledger::{Bookmark, Tolerance};
use crate::page::locate::obstacle::{Attempt, Obstacle};
use crate::page::locate::ready::Located;
use crate::page::world::Document;
use crate::page::{Click, Page, Point};

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Insert,
    Paste,
    /// Some editors drop a plain text's empty lines.
    PasteMarkup,
    Keys,
}

impl Editor {
    fn ways(&self, text: &str) -> &'static [Way] {
        match (self.held.is_some(), text.contains('\n')) {
            // A paste may be taken for a link or for Markdown, and keys set off an editor's shortcuts.
            (true, false) => &[Way::Insert, Way::Paste, Way::Keys],
            (true, true) if self.keeps_spaces => &[Way::Paste, Way::PasteMarkup, Way::Insert],
            _ => &[Way::Paste, Way::Insert],
        }
    }

    fn has(&self, wanted: &str, held: &str) -> bool {
        kept_exactly(wanted, held) || (!self.keeps_spaces && kept_in_paragraphs(wanted, held))
    }
}

impl Page {
    /// `point` is where to press it, unless something is in the way.
    pub(super) fn type_in_editor(
        &mut self,
        located: &Located,
        point: Option<Point>,
        typed: &Typed,
    ) -> Attempt<()> {
        let (document, before) = (&located.document, self.trace.ledger.bookmark());
        if let Some(point) = point
            && let Err(obstacle) = self.press(located, point, &Click::default())?
        {
            return Ok(Err(obstacle));
        }
        let mut held = None;
        for attempt in 0.. {
            let editor = match document.call(FocusEditor { to_read: false }, self.deadline())? {
                Readiness(Ok(editor)) => editor,
                Readiness(Err(why)) => return self.not_ready(located, why, before),
            };
            let Some([way, later_ways @ ..]) = editor.ways(typed.text).get(attempt..) else { break };
            let (wanted, sent) = (self.wanted_in(document, &editor, typed)?, self.trace.ledger.bookmark());
            self.shielded(document, |page| page.put(document, &editor, typed, *way))?;
            let Some(verdict) = self.settle(Some(document))? else { return Ok(Ok(())) };
            if verdict.input == Delivery::Blocked {
                return self.not_ready(located, NotReady::Unfocused, before);
            }
            if typed.is_secret {
                document.send(ConcealTyped {});
            }
            held = self.read_back(document)?;
            let Some((wanted, held)) = wanted.zip(held.as_deref()) else {
                self.changes
                    .warnings
                    .push("the editor's text could not be read back, so check it".to_owned());
                return Ok(Ok(()));
            };
            if editor.has(&wanted, held) || self.has_taken(&verdict, held, typed, sent) {
                return Ok(Ok(()));
            }
            // Only a replacement that has written nothing can be made again.
            if later_ways.is_empty() || typed.appends || self.trace.ledger.may_have_written_since(sent) {
                break;
            }
        }
        // One line may be tidied, as by a mask, if no way of typing it avoids that.
        match held {
            Some(held) if !typed.appends && !typed.text.contains('\n') && kept(typed.text, &held) => {
                self.changes.value = (!typed.is_secret).then_some(held);
                Ok(Ok(()))
            }
            held => Err(rejected(located, held.as_ref().filter(|_| !typed.is_secret))),
        }
    }

    fn not_ready(&mut self, located: &Located, why: NotReady, before: Bookmark) -> Attempt<()> {
        if !self.trace.ledger.may_have_written_since(before) {
            self.trace.ledger.retract(before);
        }
        Ok(Err(Obstacle::NotReady(located.document.clone(), why)))
    }

    /// All that the editor should hold in the end, if that can be known.
    fn wanted_in(&mut self, document: &Document, editor: &Editor, typed: &Typed) -> Result<Option<String>> {
        let old = match &editor.held {
            _ if !typed.appends => Some(String::new()),
            Some(held) => Some(held.clone()),
            None => self.copy_all(document)?,
        };
        Ok(old.map(|old| old + typed.text))
    }

    fn put(&mut self, document: &Document, editor: &Editor, typed: &Typed, way: Way) -> Result<()> {
        // In an empty block, the keys that select all would take in the blocks around it.
        if editor.held.as_deref() != Some("") {
            match (editor.is_whole, typed.appends) {
                (true, true) => self.use_keys(document, &Chord::to_the_end())?,
                (true, false) => self.use_keys(document, &Chord::select_all())?,
                (false, at_end) => {
                    document.call(SelectPart { at_end }, self.deadline())?;
                }
            }
            if !typed.appends {
                self.use_keys(document, &Chord::parse("Delete")?)?;
            }
        }
        self.note_input();
        let paste = || PasteText { text: typed.text.to_owned(), as_markup: way == Way::PasteMarkup };
        match way {
            _ if typed.text.is_empty() => return Ok(()),
            Way::Keys => return self.send_text(document, typed.text, Method::Paced),
            Way::Paste | Way::PasteMarkup if document.call(paste(), self.deadline())? => {}
            _ => self.dispatch([insert(typed.text)])?,
        }
        self.dispatch(Chord::nudge().events())
    }

    /// An editor may learn of a key's effect only in a later task.
    fn use_keys(&mut self, document: &Document, chord: &Chord) -> Result<()> {
        self.dispatch(chord.events())?;
        document.call(YieldToPage {}, self.deadline())
    }

    fn read_back(&mut self, document: &Document) -> Result<Option<String>> {
        match document.call(DrawnInEditor {}, self.deadline())? {
            EditorText { has_moved_on: true, .. } => Ok(None),
            EditorText { text: None, .. } => self.copy_all(document),
            EditorText { text, .. } => Ok(text),
        }
    }

    /// All the text of the editor that the script has just found, which draws only a part of it.
    pub(in crate::page) fn read_editor(&mut self, document: &Document) -> Result<String> {
        let focused = document.call(FocusEditor { to_read: true }, self.deadline())?;
        let copied = focused.0.ok().map(|_| self.copy_all(document)).transpose()?;
        self.settle(Some(document))?;
        let message = "the editor would not give its text. Read its frame for the lines that are in view.";
        copied.flatten().ok_or_else(|| Error::new(Code::NotFound, message))
    }

    fn copy_all(&mut self, document: &Document) -> Result<Option<String>> {
        self.dispatch(Chord::select_all().events())?;
        let copied = document.call(CopiedFromEditor {}, self.deadline())?;
        self.use_keys(document, &Chord::to_the_end())?;
        Ok(copied.map(|text| text.replace("\r\n", "\n")))
    }

    /// Whether the page took the whole text and emptied the editor, as a prompt does at its last character.
    fn has_taken(&self, verdict: &Verdict, held: &str, typed: &Typed, sent: Bookmark) -> bool {
        let tolerance = Tolerance { values: &[typed.text.to_owned()], errors: None };
        held.is_empty()
            && (verdict.grew || self.trace.ledger.may_have_written_since(sent))
            && kept(typed.text, &verdict.peak)
            && self.trace.ledger.refusal(&self.changes, &tolerance).is_none()
    }
}
