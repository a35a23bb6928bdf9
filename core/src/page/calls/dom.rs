//! Starting the script, and naming nodes.

use serde_json::Value;

use super::entry_points;
use crate::cdp::protocol::params;

entry_points! {
    /// The number by which the element is known in its document.
    NodeCall NumberOf = "numberOf" {} -> u32;
    /// Lets the script into a closed shadow root.
    NodeCall AdoptRoot = "adoptRoot" {};
    /// The element itself, which is taken by reference.
    Call ElementNumbered = "element" { node: u32 } -> Value;
    /// Elements that may hide a closed shadow root. Each is given once.
    Call SuspectHosts = "suspectHosts" { thorough: bool } -> Vec<u32>;
    Call Root = "root" {} -> u32;
    Call ViewSize = "viewSize" {} -> (f64, f64);
    /// How many of the screen's pixels there are to a CSS pixel.
    Call PixelRatio = "pixelRatio" {} -> f64;
    Call Encoding = "encoding" {} -> String;
    Call HasFocus = "hasFocus" {} -> bool;
}

params! {
    /// What the script is started with in each document.
    #[derive(schemars::JsonSchema)]
    Setup { limits: Limits, skips_animations: bool }
}

params! {
    #[derive(schemars::JsonSchema)]
    Limits { elements: u64, depth: u64, text: u64, cells: u64, brackets: u64 }
}
