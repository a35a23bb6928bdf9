//! `capture_requests` and `fetch`.

mod capture;
mod fetch;
mod har;

use crate::steps::Catalogue;

pub(super) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<capture::CaptureRequests>().add::<fetch::Fetch>();
}

/// Cuts `text` to at most `most` bytes, and says whether that lost any.
fn cut(text: &mut String, most: usize) -> bool {
    let is_long = text.len() > most;
    text.truncate((0..=most.min(text.len())).rfind(|at| text.is_char_boundary(*at)).unwrap_or(0));
    is_long
}
