//! Where a run is among its steps and its loops' passes.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Positions sort in the order that a run comes to them. A loop's own is before those of its steps.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Position {
    /// Among the script's outermost steps.
    pub i: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub within: Vec<InLoop>,
}

/// A step's place in one loop.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "InLoop")]
pub(crate) struct InLoop {
    /// From 1.
    pub pass: usize,
    /// Among the loop's steps, from 0.
    pub i: usize,
}

impl Position {
    pub fn at(i: usize) -> Self {
        Self { i, within: Vec::new() }
    }

    /// The first step of a pass of the loop that is here.
    pub fn in_pass(&self, pass: usize) -> Self {
        Self { i: self.i, within: [&self.within[..], &[InLoop { pass, i: 0 }]].concat() }
    }

    /// Its place in its own list of steps.
    pub fn index(&self) -> usize {
        self.within.last().map_or(self.i, |it| it.i)
    }

    pub fn next(&self) -> Self {
        let mut next = self.clone();
        *next.within.last_mut().map_or(&mut next.i, |it| &mut it.i) += 1;
        next
    }

    /// The indices that lead to its step, whatever the passes.
    pub fn path(&self) -> Vec<usize> {
        [self.i].into_iter().chain(self.within.iter().map(|it| it.i)).collect()
    }

    /// The outermost loop that it is in, and the pass of that.
    pub fn outer_pass(&self) -> Option<(usize, usize)> {
        self.within.first().map(|it| (self.i, it.pass))
    }
}

/// `3`, or inside a loop `3.1 in pass 2`.
impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dotted = |numbers: Vec<usize>| Vec::from_iter(numbers.iter().map(usize::to_string)).join(".");
        f.write_str(&dotted(self.path()))?;
        match self.within.is_empty() {
            true => Ok(()),
            false => write!(f, " in pass {}", dotted(self.within.iter().map(|it| it.pass).collect())),
        }
    }
}
