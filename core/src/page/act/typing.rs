//! Typing text and pressing keys.

use super::keys::{Chord, insert, stroke};
use crate::error::{Code, Error, Result};
use crate::model::script::target::Target;
use crate::model::script::traits::{Action, Field};
use crate::model::text::quote;
use crate::model::text::readback::{kept, kept_exactly};
use crate::page::Page;
use crate::page::calls::{
    Begin, Blur, ChangeMade, ChangedField, ConcealTyped, Delivery, Enter, FillClipboard, Focus, HasFocus,
    MakeChange, Method, NotReady, Readiness, SecretAtFocus, Verdict, YieldToPage,
};
use crate::page::ledger::{Bookmark, Tolerance};
use crate::page::locate::obstacle::{Attempt, Obstacle};
use crate::page::locate::ready::{ElementCall, Located};
use crate::page::world::Document;

/// A page that listens for keys gets this many of the last characters as keys, and the rest in one go.
const MOST_KEYS: usize = 120;

/// What a step types.
pub(in crate::page) struct Typed<'a> {
    pub text: &'a str,
    /// It goes after what the field holds.
    pub appends: bool,
    pub is_secret: bool,
}

impl Page {
    /// Replaces what the field holds, and reads it back.
    pub fn type_text(&mut self, target: &Target, text: &str) -> Result<()> {
        self.enter(Some(Action::Fill(Field::Text)), target, text, false)
    }

    /// Types after what the field holds, and reads it back.
    pub fn append_text(&mut self, target: &Target, text: &str) -> Result<()> {
        self.enter(Some(Action::Fill(Field::Text)), target, text, true)
    }

    pub(super) fn enter(
        &mut self,
        action: Option<Action>,
        target: &Target,
        text: &str,
        appends: bool,
    ) -> Result<()> {
        let (original, text) = (text, text.replace("\r\n", "\n"));
        let enter = Enter { length: text.encode_utf16().count(), multiline: text.contains('\n'), appends };
        let may_record = self.options.recording.is_some() && self.options.admit.is_none();
        let call = ElementCall {
            text: may_record.then(|| text.clone()),
            ..ElementCall::new(enter, action, "typed")
        };
        let mut is_second_try = false;
        self.act(target, &call, |page, located, entry| {
            let has_secret = page.admit(&located.document, Some(original))?;
            let is_password = page.trace.touches.last().is_some_and(|touch| touch.facts.password);
            if is_password && !has_secret && !text.is_empty() && !page.takes_literal_passwords {
                return Err(literal_password());
            }
            let is_secret = is_password || has_secret;
            match entry.method {
                Method::Set => return page.make_change(located, &text),
                Method::Editor => {
                    return page.type_in_editor(
                        located,
                        entry.point,
                        &Typed { text: &text, appends, is_secret },
                    );
                }
                _ if appends && text.is_empty() => return Ok(Ok(())),
                _ => {}
            }
            let text = in_section_order(&text, &entry.sections);
            let method = if is_second_try { Method::Paced } else { entry.method };
            let before = page.trace.ledger.bookmark();
            page.shielded(&located.document, |page| {
                appends.then(|| page.dispatch(Chord::to_the_end().events())).transpose()?;
                page.send_text(&located.document, &text, method)
            })?;
            let Some(verdict) = page.settle(Some(&located.document))? else { return Ok(Ok(())) };
            let again = Ok(Err(Obstacle::NotReady(located.document.clone(), NotReady::Unfocused)));
            if matches!(verdict.input, Delivery::Blocked | Delivery::Unseen) {
                page.trace.ledger.retract(before);
                return again;
            }
            if has_secret {
                located.document.send(ConcealTyped {});
            }
            if let Some(ChangedField { name, now, .. }) = verdict.earlier.filter(|it| !kept(&it.was, &it.now))
            {
                page.changes.warnings.push(format!(
                    "the page then changed {} to {}",
                    quote(&name, 80),
                    quote(&now, 80)
                ));
            }
            let wrote = page.trace.ledger.may_have_written_since(before);
            let tolerance = Tolerance { values: std::slice::from_ref(&text), errors: None };
            let was_refused = page.trace.ledger.refusal(&page.changes, &tolerance).is_some();
            // A scanner's field, or one for tags, moves its text into the page.
            let was_taken = verdict.grew && verdict.value.is_empty() && !verdict.peak.is_empty();
            let text = entry.held + &text;
            let kept = if text.contains('\n') { kept_exactly } else { kept };
            if kept(&text, &verdict.value) {
                page.changes.value =
                    Some(verdict.value).filter(|value| *value != text && !is_secret && action.is_some());
                Ok(Ok(()))
            } else if (verdict.gone || wrote || was_taken) && !was_refused && kept(&text, &verdict.peak) {
                // The page took the whole value and moved on, as a code prompt does at its last digit.
                Ok(Ok(()))
            } else if method != Method::Paced && !wrote && !was_taken && !appends {
                is_second_try = true;
                again
            } else {
                Err(rejected(located, (!is_secret).then_some(&verdict.value)))
            }
        })
    }

    pub fn refuse_literal_passwords(&mut self) {
        self.takes_literal_passwords = false;
    }

    pub(super) fn send_text(&mut self, document: &Document, text: &str, method: Method) -> Result<()> {
        let keys_from = text.char_indices().rev().nth(MOST_KEYS - 1).map_or(0, |(at, _)| at);
        // A field may indent after each line break that is typed.
        let has_lines = method == Method::Keys && text.contains('\n');
        let (head, tail) =
            text.split_at(if method == Method::Insert || has_lines { text.len() } else { keys_from });
        let head = (!head.is_empty()).then(|| vec![insert(head)]);
        let mut strokes = head.into_iter().chain(tail.chars().map(stroke));
        if text.is_empty() {
            // Backspace in an empty field would remove the tag before it.
            return self.dispatch(Chord::parse("Delete")?.events());
        }
        if method != Method::Paced {
            return self.dispatch(strokes.chain(has_lines.then(|| Chord::nudge().events())).flatten());
        }
        let sent = strokes.try_for_each(|events| {
            self.dispatch(events)?;
            document.call(YieldToPage {}, self.deadline())
        });
        // The last key may be what sends the page away.
        sent.or_else(|error| {
            if strokes.next().is_none() && error.code() != Code::BrowserLost { Ok(()) } else { Err(error) }
        })
    }

    /// Makes the change that the script has staged, and checks that the page let it stand.
    pub(super) fn make_change(&mut self, located: &Located, text: &str) -> Attempt<()> {
        let before = self.trace.ledger.bookmark();
        self.note_input();
        let holds = match located.document.call(MakeChange { text: text.to_owned() }, self.deadline()) {
            Ok(Readiness(Ok(ChangeMade { unchanged: true, .. }))) => {
                self.trace.ledger.retract(before);
                return Ok(Ok(()));
            }
            Ok(Readiness(Ok(ChangeMade { holds, .. }))) => Some(holds),
            Ok(Readiness(Err(why))) => {
                self.trace.ledger.retract(before);
                return Ok(Err(Obstacle::NotReady(located.document.clone(), why)));
            }
            Err(error) if error.is_stale() || error.code() == Code::DialogOpen => None,
            Err(error) => return Err(error),
        };
        match self.settle(Some(&located.document))?.zip(holds) {
            // A list of actions goes back to its prompt once it has acted.
            Some((Verdict { value, gone: false, .. }, holds))
                if value != holds && !self.acted_on_choice(before) =>
            {
                Err(rejected(located, Some(&value)))
            }
            _ => Ok(Ok(())),
        }
    }

    /// Whether the page has opened something since the bookmark, or made requests that all succeeded.
    fn acted_on_choice(&self, bookmark: Bookmark) -> bool {
        let mut caused = self.trace.ledger.caused_since(bookmark).peekable();
        (self.changes.modal.is_some() || caused.peek().is_some()) && !caused.any(|it| it.line.failed())
    }

    /// Presses a key or a chord, in the target or wherever the focus is.
    pub fn press_key(&mut self, chord: &Chord, target: Option<&Target>) -> Result<()> {
        let pasting = chord.pastes().then(|| self.tabs.clipboard.lock().clone());
        let Some(target) = target else {
            let focused = self.reading(Self::focused_document)?;
            self.admit(&focused, None)?;
            self.refuse_spelt_password(chord, &focused)?;
            self.begin();
            if let Some(text) = pasting {
                focused.send(FillClipboard { text });
            }
            focused.call(Begin {}, self.deadline())?;
            self.dispatch(chord.events())?;
            return self.settle(Some(&focused)).map(drop);
        };
        let call = ElementCall::new(Focus { pasting }, Some(Action::Key), "pressed");
        self.act(target, &call, |page, Located { document, .. }, _| {
            page.admit(document, None)?;
            page.refuse_spelt_password(chord, document)?;
            let before = page.trace.ledger.bookmark();
            page.dispatch(chord.events())?;
            if page.settle(Some(document))?.is_some_and(|verdict| verdict.input == Delivery::Blocked) {
                page.trace.ledger.retract(before);
                return Ok(Err(Obstacle::NotReady(document.clone(), NotReady::Unfocused)));
            }
            Ok(Ok(()))
        })
    }

    /// Where a password may not be typed as it is, nor may it be entered key by key.
    fn refuse_spelt_password(&self, chord: &Chord, document: &Document) -> Result<()> {
        if self.takes_literal_passwords || !chord.enters_text() {
            return Ok(());
        }
        let focused = document.call(SecretAtFocus { will_type: false }, self.deadline())?;
        if focused.is_some_and(|field| field.is_password) { Err(literal_password()) } else { Ok(()) }
    }

    fn focused_document(&mut self) -> Result<Document> {
        let children = self.documents()?.into_iter().skip(1);
        let focused = self.ask_documents(children, |_| HasFocus {})?.into_iter().rfind(|(_, has)| *has);
        focused.map_or_else(|| self.tab.main_document(self.deadline()), |(document, _)| Ok(document))
    }

    /// Takes the focus from the field that has it, and says whether there was one.
    pub(in crate::page) fn blur(&mut self, document: &Document) -> Result<bool> {
        self.begin();
        let blurred = document.call(Blur {}, self.deadline()).unwrap_or(false);
        if blurred {
            self.settle(Some(document))?;
        }
        Ok(blurred)
    }

    /// As [`Self::admit_to`], for a document's origin.
    pub(in crate::page) fn admit(&self, document: &Document, text: Option<&str>) -> Result<bool> {
        let origin = self.tab.state().frames.origin(&document.frame);
        if document.is_current() { self.admit_to(origin.as_deref(), text) } else { Err(Error::stale()) }
    }
}

fn literal_password() -> Error {
    Error::not_allowed(
        "a password must be given as ${SECRET:name}. Nothing was typed. Ask the host for its name.",
    )
}

pub(super) fn rejected(Located { brief, .. }: &Located, held: Option<&String>) -> Error {
    let held = held.map(|held| format!(": it holds {}", quote(held, 120))).unwrap_or_default();
    let field = quote(&brief.name, 80);
    Error::new(
        Code::ValueRejected,
        format!("{} {field} did not keep the value{held}. Check its limits and format.", brief.role),
    )
}

/// The keys for an ISO date in a field whose sections come in the page's own order.
fn in_section_order(text: &str, sections: &[u32]) -> String {
    let parts: Vec<&str> = text.split('-').collect();
    let [year, month, day] = parts[..] else { return text.to_owned() };
    if sections.len() != 3 || year.len() != 4 {
        return text.to_owned();
    }
    let part = |largest: &u32| match largest {
        12 => month,
        28..=31 => day,
        _ => year,
    };
    sections.iter().map(part).collect()
}
