//! The tools that work on a page, a family to a file.

mod act;
mod acted;
mod javascript;
mod network;
mod observe;
mod paging;
mod running;
mod storage;

pub(crate) use act::transfer::{check_files, readable_path};

use super::Catalogue;

pub(crate) fn register(catalogue: &mut Catalogue) {
    act::navigation::register(catalogue);
    act::pointing::register(catalogue);
    act::forms::register(catalogue);
    act::login::register(catalogue);
    act::dialogs::register(catalogue);
    act::tabs::register(catalogue);
    observe::looking::register(catalogue);
    observe::reading::register(catalogue);
    observe::extract::register(catalogue);
    observe::listing::register(catalogue);
    javascript::register(catalogue);
    act::page_tools::register(catalogue);
    act::drag::register(catalogue);
    act::transfer::register(catalogue);
    observe::snapshot::register(catalogue);
    observe::documents::register(catalogue);
    observe::pictures::register(catalogue);
    act::waiting::register(catalogue);
    network::register(catalogue);
    observe::console::register(catalogue);
    storage::register(catalogue);
    running::register(catalogue);
}
