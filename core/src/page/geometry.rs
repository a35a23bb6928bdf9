//! Points and rectangles, in CSS pixels.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// CSS pixels from a top left corner.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Point")]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
}

/// A rectangle, in pixels from the top left corner.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Area")]
pub(crate) struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Area {
    pub(super) fn moved(self, dx: f64, dy: f64) -> Self {
        Self { x: self.x + dx, y: self.y + dy, ..self }
    }

    pub(super) fn overlap(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let width = (self.x + self.width).min(other.x + other.width) - x;
        let height = (self.y + self.height).min(other.y + other.height) - y;
        (width > 0.0 && height > 0.0).then_some(Self { x, y, width, height })
    }

    pub(super) fn holds(self, other: Self) -> bool {
        self.overlap(other)
            .is_some_and(|part| part.width >= other.width - 1.0 && part.height >= other.height - 1.0)
    }

    /// The whole pixels that it touches.
    pub(super) fn rounded(self) -> Self {
        let (x, y) = ((self.x + 0.01).floor(), (self.y + 0.01).floor());
        let side = |end: f64, start: f64| ((end - 0.01).ceil() - start).max(1.0);
        Self { x, y, width: side(self.x + self.width, x), height: side(self.y + self.height, y) }
    }
}
