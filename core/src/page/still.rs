//! A picture of the page as a step meets it, for the run's trace. The step does not wait for it.

use std::sync::Arc;

use super::Page;
use super::geometry::Area;
use super::world::Document;
use crate::cdp::Pending;
use crate::cdp::protocol::page::{CaptureScreenshot, Encoded};
use crate::model::run::trace::Still;

/// Where an element is in its frame.
pub(super) struct Spot {
    pub document: Document,
    pub area: Area,
    pub view: (f64, f64),
}

/// A picture that has been asked for.
pub(crate) struct Exposure {
    picture: Pending<Encoded>,
    mark: Option<[f64; 4]>,
}

impl Exposure {
    /// There is none if the page was replaced first, or has drawn nothing since.
    pub fn develop(&self) -> Option<Still> {
        Some(Still { jpeg: self.picture.take_unawaited()?.ok()?.data, mark: self.mark })
    }
}

impl Page {
    /// Asks for the step's picture, unless it has one.
    pub fn expose(&mut self) {
        if self.options.is_filmed && self.trace.exposure.is_none() && self.tab.check_usable().is_ok() {
            let mark = self.trace.element.as_ref().and_then(|spot| self.mark(spot));
            let picture = self.tab.channel.send(CaptureScreenshot::of_view());
            self.trace.exposure = Some(Arc::new(Exposure { picture, mark }));
        }
    }

    fn mark(&self, Spot { document, area, view }: &Spot) -> Option<[f64; 4]> {
        let (Area { x, y, width, height }, (across, down)) = match document.is_main() {
            _ if !document.is_current() => return None,
            true => (*area, *view),
            false => self.area_in_tab(document, *area)?,
        };
        Some([x / across, y / down, width / across, height / down])
            .filter(|it| it.iter().all(|n| n.is_finite()))
    }
}
