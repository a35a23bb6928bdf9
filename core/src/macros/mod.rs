//! Macros: functions that drive the page from an embedded JavaScript engine.

use crate::steps::Catalogue;

pub(crate) fn register(_catalogue: &mut Catalogue) {}
