//! Leaves out of a scout's text the menus and banners that the session was shown on an earlier page.

use std::collections::HashSet;

use crate::model::text::pattern::origin_of;
use crate::page::Digest;

/// Fewer items than this cost no more than the line that would stand for them.
const FEWEST_FOLDED: usize = 3;
const MOST_REMEMBERED: usize = 2000;

#[derive(Default)]
pub(super) struct ShownMenus {
    /// Each line without its ref, with its site.
    lines: HashSet<(Option<String>, String)>,
    /// The last one that was scouted. A second scout of it folds nothing.
    document: Option<u64>,
}

impl ShownMenus {
    pub fn fold(&mut self, digest: &mut Digest, document: Option<u64>) {
        let is_new = std::mem::replace(&mut self.document, document) != document;
        let origin = origin_of(&digest.url);
        let key =
            |line: &String| (origin.clone(), line.split_once(' ').map_or("", |(_, rest)| rest).to_owned());
        let (mut lines, mut shown) = (Vec::from_iter(digest.text.lines().map(str::to_owned)), Vec::new());
        for menu in digest.menus.iter().rev() {
            let Some(items) = lines.get(menu.clone()) else { continue };
            shown.extend(items.iter().map(key));
            let mut new =
                Vec::from_iter(items.iter().filter(|line| !self.lines.contains(&key(line))).cloned());
            let folded = items.len() - new.len();
            if is_new && folded >= FEWEST_FOLDED {
                new.push(format!("and {folded} as on earlier pages: target them by name"));
                lines.splice(menu.clone(), new);
            }
        }
        if self.lines.len() > MOST_REMEMBERED {
            self.lines.clear();
        }
        self.lines.extend(shown);
        digest.text = lines.join("\n");
    }
}
