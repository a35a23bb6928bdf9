//! The tools that act on a page, or wait for it.

pub(super) mod dialogs;
pub(super) mod drag;
pub(super) mod forms;
pub(super) mod login;
pub(super) mod navigation;
pub(super) mod page_tools;
pub(super) mod pointing;
pub(super) mod tabs;
pub(super) mod transfer;
pub(super) mod waiting;
