//! Site records: what ordinary use has shown of each page.

use crate::steps::Catalogue;

pub(crate) fn register(_catalogue: &mut Catalogue) {}
