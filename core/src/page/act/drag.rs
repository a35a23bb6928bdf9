//! Dragging. The browser turns the same mouse input into an HTML5 drag where the page asks for one.

use super::input::{InputEvent, mouse};
use crate::cdp::Command;
use crate::cdp::protocol::input::{CancelDragging, DispatchMouseEvent, MouseAction, MouseButton};
use crate::error::{Code, Error, Result};
use crate::model::script::target::Target;
use crate::model::script::traits::Action;
use crate::page::calls::{
    Aim, Delivery, EndDrag, ForbidClick, GetVerdict, IsNativeDrag, Landing, NotReady, Painted, PointAt,
    Verdict, WatchDrag, YieldToPage,
};
use crate::page::locate::obstacle::{Attempt, Obstacle};
use crate::page::locate::ready::{ElementCall, Located};
use crate::page::world::Document;
use crate::page::{Page, Point};

/// Pixels to move before looking for the other end. Browsers and libraries start a drag within this.
const NUDGE: f64 = 12.0;
/// Code that follows the pointer expects to see it on the way.
const STRIDES: u32 = 5;
/// Pixels to go past a target's middle, and back. A sortable list makes room only once the middle is crossed.
const OVERSHOOT: f64 = 3.0;

/// One end of a drag.
pub(crate) struct End<'a> {
    pub target: &'a Target,
    pub position: Option<Point>,
}

impl Page {
    pub fn drag(&mut self, from: End, to: End) -> Result<()> {
        let landing =
            |action, dragging| ElementCall::new(Landing { offset: to.position, dragging }, action, "dropped");
        // What is wrong with the far end is best known before the press. Some ends only show after it.
        let census = self.census(to.target)?;
        let mut heading = None;
        if census.visible > 0 || (census.present == 0 && matches!(to.target, Target::Ref(_))) {
            let (document, Aim { point }) = self.inspect(to.target, &landing(None, false))?;
            // A stroke to a given point must be straight. Heading for an item could move that item before it is found.
            if to.position.is_some() {
                heading = self.through_frames(&document, point, false)?.ok();
            }
        }
        let grab = ElementCall::new(
            PointAt { offset: from.position, pressing: true },
            Some(Action::Drag),
            "dragged",
        )
        .pointing();
        let (source, start) =
            self.act(from.target, &grab, |page, located, Aim { point }| page.grab(located, point))?;
        // They stand in for `from` alone.
        self.options.fallbacks.clear();

        let carried = self.carry(&source, start, heading, &to, &landing(Some(Action::Drag), true));
        let released = match &carried {
            Ok(end) => self.dispatch([InputEvent::Mouse(release(*end))]),
            Err(_) => {
                self.abandon(&source, start);
                Ok(())
            }
        };
        let settled = self.settle(Some(&source));
        if source.call(EndDrag {}, self.grace()).unwrap_or(false) && carried.is_ok() {
            self.changes.warnings.push("the page did not accept the drop there".to_owned());
        }
        carried.and(released).and(settled).map(drop)
    }

    /// Presses at a point that the script is guarding. The button stays down only if this succeeds.
    fn grab(&mut self, Located { document, .. }: &Located, point: Point) -> Attempt<(Document, Point)> {
        let point = match self.reach(document, point)? {
            Ok(point) => point,
            Err(obstacle) => return Ok(Err(obstacle)),
        };
        let (mut seen, before) = (None, self.trace.ledger.bookmark());
        let went_astray = self.shielded(document, |page| {
            let pressed = page
                .dispatch([mouse(MouseAction::Move, point), press(point)].map(InputEvent::Mouse))
                .and_then(|()| document.call(GetVerdict {}, page.deadline()));
            // While the guards are up, they swallow the release too.
            if !matches!(pressed, Ok(Some(Verdict { input: Delivery::Delivered, .. }))) {
                page.send_anyway(release(point));
            }
            pressed.map(|verdict| seen = verdict)
        })?;
        if matches!(seen, Some(Verdict { input: Delivery::Delivered, .. })) {
            return Ok(Ok((document.clone(), point)));
        }
        self.settle(Some(document))?;
        let why = match seen {
            Some(Verdict { input: Delivery::Blocked, obstacle, .. }) => obstacle.unwrap_or(NotReady::Moving),
            _ if went_astray => NotReady::Moving,
            _ => {
                let message =
                    "the press was sent, but its element did not see it. Check the page before trying again.";
                return Err(Error::new(Code::Covered, message));
            }
        };
        self.trace.ledger.retract(before);
        Ok(Err(Obstacle::NotReady(document.clone(), why)))
    }

    /// Moves the held pointer onto the target, and gives where it stopped.
    fn carry(
        &mut self,
        source: &Document,
        start: Point,
        heading: Option<Point>,
        to: &End,
        landing: &ElementCall<Landing>,
    ) -> Result<Point> {
        source.call(WatchDrag {}, self.deadline())?;
        // Otherwise to the left unless there is no room, since that edge is the one whose place is known.
        let aside = Point { x: if start.x > NUDGE { start.x - NUDGE } else { start.x + NUDGE }, y: start.y };
        let nudged = heading.and_then(|end| along(start, end, NUDGE)).unwrap_or(aside);
        self.glide(start, nudged, 3)?;
        // Locating starts a new baseline, which would lose what the press has caused.
        self.gather();
        let end = self.act(to.target, landing, |page, Located { document, .. }, Aim { point }| {
            match page.through_frames(document, point, true)? {
                // The thing being carried may be what lies over the frame.
                Err(Obstacle::NotReady(_, NotReady::Covered { .. })) => {
                    page.through_frames(document, point, false)
                }
                placed => Ok(placed),
            }
        })?;
        // Input is routed by where things were last drawn, and finding the target may have scrolled.
        source.call(Painted {}, self.deadline())?;
        self.glide(nudged, end, STRIDES)?;
        if let Some(past) = along(end, start, -OVERSHOOT).filter(|_| to.position.is_none()) {
            self.glide(end, past, 1)?;
        }
        // A target takes a drop only after a `dragover`, and the move that enters it gives just `dragenter`.
        self.glide(end, end, 2)?;
        source.call(YieldToPage {}, self.deadline())?;
        Ok(end)
    }

    /// Each move waits for the last, or the browser would merge them.
    fn glide(&mut self, from: Point, to: Point, strides: u32) -> Result<()> {
        (1..=strides).try_for_each(|stride| {
            let part = f64::from(stride) / f64::from(strides);
            let at = Point { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part };
            self.dispatch([InputEvent::Mouse(held(MouseAction::Move, at))])
        })
    }

    /// Puts the thing back and lets go, without a drop or a click.
    fn abandon(&mut self, source: &Document, start: Point) {
        if source.call(IsNativeDrag {}, self.grace()).unwrap_or(false) {
            self.send_anyway(CancelDragging {});
        }
        let _ = source.call(ForbidClick {}, self.grace());
        self.send_anyway(held(MouseAction::Move, start));
        self.send_anyway(release(start));
    }

    /// Sends input even if the deadline has passed or a dialog is open.
    fn send_anyway(&self, command: impl Command) {
        let _ = self.tab.answer(&self.tab.channel.send(command), self.grace());
    }
}

/// The point that many pixels from `from` on the line to `to`, unless `to` is nearer than that.
fn along(from: Point, to: Point, pixels: f64) -> Option<Point> {
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let part = pixels / dx.hypot(dy);
    (part.abs() <= 1.0).then_some(Point { x: from.x + dx * part, y: from.y + dy * part })
}

/// With the left button down.
fn held(kind: MouseAction, point: Point) -> DispatchMouseEvent {
    DispatchMouseEvent { button: Some(MouseButton::Left), buttons: Some(1), ..mouse(kind, point) }
}

fn press(point: Point) -> DispatchMouseEvent {
    DispatchMouseEvent { click_count: Some(1), ..held(MouseAction::Press, point) }
}

fn release(point: Point) -> DispatchMouseEvent {
    DispatchMouseEvent { kind: MouseAction::Release, buttons: Some(0), ..press(point) }
}
