use crate::steps::Catalogue;

pub(super) fn register(_: &mut Catalogue) {}
