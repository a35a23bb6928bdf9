//! Clicking, hovering and scrolling.

use super::input::{InputEvent, mouse};
use crate::cdp::protocol::input::{DispatchMouseEvent, MouseAction, MouseButton};
use crate::error::{Code, Error, Result};
use crate::model::script::target::Target;
use crate::model::script::traits::Action;
use crate::page::calls::{
    Aim, Approach, ApproachToClick, Delivery, GetVerdict, NotReady, Painted, PointAt, Readiness, Root,
    Scroll, Scrolled, Through, Verdict,
};
use crate::page::locate::obstacle::{Attempt, Obstacle};
use crate::page::locate::ready::{ElementCall, Located};
use crate::page::world::Document;
use crate::page::{Button, Modifier, Page, Point};

#[derive(Default)]
pub(crate) struct Click {
    pub button: Button,
    /// 1 for a double click.
    pub repeats: u8,
    pub modifiers: Vec<Modifier>,
    /// Within the target. Without it, a free spot near the middle.
    pub position: Option<Point>,
}

impl Click {
    fn events(&self, point: Point) -> Vec<InputEvent> {
        let at =
            |kind| DispatchMouseEvent { modifiers: Modifier::mask(&self.modifiers), ..mouse(kind, point) };
        let (button, held) = match self.button {
            Button::Left => (MouseButton::Left, 1),
            Button::Right => (MouseButton::Right, 2),
            Button::Middle => (MouseButton::Middle, 4),
        };
        let mut events = vec![at(MouseAction::Move)];
        for count in 1..=self.repeats.saturating_add(1) {
            for (kind, buttons) in [(MouseAction::Press, held), (MouseAction::Release, 0)] {
                let (button, buttons, click_count) = (Some(button), Some(buttons), Some(count));
                events.push(DispatchMouseEvent { button, buttons, click_count, ..at(kind) });
            }
        }
        events.into_iter().map(InputEvent::Mouse).collect()
    }
}

impl Page {
    pub fn click(&mut self, target: &Target, click: &Click) -> Result<()> {
        self.click_for(Some(Action::Click), target, click)
    }

    pub(in crate::page) fn click_for(
        &mut self,
        action: Option<Action>,
        target: &Target,
        click: &Click,
    ) -> Result<()> {
        let expands =
            self.options.wanted.as_ref().and_then(|it| it.recorded.expands).filter(|_| action.is_some());
        let call = ElementCall::new(ApproachToClick { offset: click.position, expands }, action, "clicked")
            .pointing();
        self.act(target, &call, |page, located, Approach { from, point }| {
            let Some(point) = point else { return Ok(Ok(())) };
            from.map(|from| page.point_at(&located.document, from)).transpose()?;
            match page.press(located, point, click)? {
                // Words find the right element again, where a ref or a selector would find the same wrong one.
                Err(Obstacle::NotReady(_, NotReady::Renamed)) if !target.has_words() => {
                    let message = format!(
                        "{} came to stand for something else as the pointer arrived. Nothing was clicked. Look again.",
                        located.brief
                    );
                    Err(Error::new(Code::NotFound, message))
                }
                pressed => Ok(pressed),
            }
        })
    }

    /// Moves the pointer ahead of any input.
    pub(in crate::page) fn point_at(&self, document: &Document, point: Point) -> Result<()> {
        self.through_frames(document, point, false)?.map_or(Ok(()), |point| self.move_pointer(point))
    }

    /// Waits until the page has had the move, since the browser merges those that come together.
    fn move_pointer(&self, to: Point) -> Result<()> {
        self.tab.call(mouse(MouseAction::Move, to), self.deadline()).map(drop)
    }

    /// Presses and releases at a point that the script has checked and is guarding.
    pub(super) fn press(
        &mut self,
        Located { document, .. }: &Located,
        point: Point,
        click: &Click,
    ) -> Attempt<()> {
        let point = match self.reach(document, point)? {
            Ok(point) => point,
            Err(obstacle) => return Ok(Err(obstacle)),
        };
        let events = click.events(point);
        let before = self.trace.ledger.bookmark();
        let went_astray = self.shielded(document, |page| page.dispatch(events))?;
        let verdict = self.settle(Some(document))?;
        let wrote = self.trace.ledger.may_have_written_since(before);
        if let Some((verdict, touch)) = verdict.as_ref().zip(self.trace.touches.last_mut()) {
            (touch.facts.flipped, touch.facts.closed_overlay) = (verdict.flipped, verdict.closed);
        }
        let why = match verdict {
            Some(Verdict { input: Delivery::Blocked, renamed: true, .. }) => NotReady::Renamed,
            Some(Verdict { input: Delivery::Blocked, obstacle, .. }) => obstacle.unwrap_or(NotReady::Moving),
            Some(Verdict { input: Delivery::Slipped, .. }) if !wrote => NotReady::Moving,
            Some(Verdict { input: Delivery::Unseen, .. }) if went_astray => NotReady::Moving,
            Some(Verdict { input: Delivery::Unseen | Delivery::Slipped, .. }) => {
                let message = "the click was sent, but its element did not see all of it. Check the page before trying again.";
                return Err(Error::new(Code::Covered, message));
            }
            // A document that the click replaced gives no verdict, and only a delivered click replaces it.
            Some(Verdict { input: Delivery::Delivered, .. }) | None => return Ok(Ok(())),
        };
        self.trace.ledger.retract(before);
        Ok(Err(Obstacle::NotReady(document.clone(), why)))
    }

    /// Carries a point out to the top frame. In a child frame the pointer goes ahead, because the browser
    /// routes input by where frames were last drawn.
    pub(super) fn reach(&mut self, document: &Document, point: Point) -> Attempt<Point> {
        let outer = match self.through_frames(document, point, true)? {
            Ok(outer) if !document.is_main() => outer,
            done => return Ok(done),
        };
        self.move_pointer(outer)?;
        let verdict = document.call(GetVerdict {}, self.deadline())?;
        match verdict.is_some_and(|verdict| verdict.hovered) {
            // The pointer's arrival may have raised something over the frame.
            true => self.through_frames(document, point, true),
            false => Ok(Err(Obstacle::NotReady(document.clone(), NotReady::Moving))),
        }
    }

    pub(in crate::page) fn through_frames(
        &self,
        document: &Document,
        point: Point,
        aim: bool,
    ) -> Attempt<Point> {
        let Some((parent, owner)) = document.owner(self.deadline())? else { return Ok(Ok(point)) };
        match parent.call(Through { owner, point, aim }, self.deadline())? {
            Readiness(Ok(Aim { point })) => self.through_frames(&parent, point, aim),
            Readiness(Err(why)) => Ok(Err(Obstacle::NotReady(parent, why))),
        }
    }

    pub fn hover(&mut self, target: &Target, position: Option<Point>) -> Result<()> {
        let call =
            ElementCall::new(PointAt { offset: position, pressing: false }, Some(Action::Hover), "hovered")
                .pointing();
        self.act(target, &call, |page, Located { document, .. }, Aim { point }| {
            let point = match page.reach(document, point)? {
                Ok(point) => point,
                Err(obstacle) => return Ok(Err(obstacle)),
            };
            page.dispatch([InputEvent::Mouse(mouse(MouseAction::Move, point))])?;
            Ok(match page.settle(Some(document))? {
                Some(Verdict { hovered: false, .. }) => {
                    Err(Obstacle::NotReady(document.clone(), NotReady::Moving))
                }
                _ => Ok(()),
            })
        })
    }

    /// Scrolls the target, or the page, by an amount. With no amount, scrolls the target into view.
    pub fn scroll(&mut self, target: Option<&Target>, dx: Option<f64>, dy: Option<f64>) -> Result<Scrolled> {
        let call = ElementCall::new(Scroll { dx, dy }, target.map(|_| Action::Scroll), "scrolled");
        let target = target.cloned().map_or_else(|| self.root(), Ok)?;
        let (document, scrolled) = self.inspect(&target, &call)?;
        self.note_input();
        self.settle_scroll(&document)?;
        Ok(scrolled)
    }

    /// The page hears of a scroll with the next frame, and may load more then.
    pub(in crate::page) fn settle_scroll(&mut self, document: &Document) -> Result<()> {
        let _ = document.call(Painted {}, self.deadline());
        self.settle(Some(document)).map(drop)
    }

    /// The main document's root element.
    pub(super) fn root(&mut self) -> Result<Target> {
        self.reading(|page| {
            let document = page.tab.main_document(page.deadline())?;
            Ok(Target::Ref(page.ref_to(&document, document.call(Root {}, page.deadline())?)))
        })
    }
}
