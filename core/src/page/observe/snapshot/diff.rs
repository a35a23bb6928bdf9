//! Compares two trees. Refs make nearly every line unique, so lines are paired by their text alone.

use std::collections::{HashMap, VecDeque};

use crate::tab::SnapshotLine;

/// `- ` and `+ ` lines, in the page's order. A line that moved is removed and added.
pub(in crate::page) fn between(old: &[SnapshotLine], new: &[SnapshotLine]) -> Vec<String> {
    let mut places: HashMap<_, VecDeque<usize>> = HashMap::new();
    let key = |line: &SnapshotLine| (line.parent.map(|parent| parent.0), line.text.clone());
    old.iter().enumerate().for_each(|(at, line)| places.entry(key(line)).or_default().push_back(at));
    let pair = |(at, line)| Some((places.get_mut(&key(line))?.pop_front()?, at));
    let pairs: Vec<(usize, usize)> = new.iter().enumerate().filter_map(pair).collect();

    let (mut changes, mut next) = (Vec::new(), (0, 0));
    for (was, is) in longest_in_order(&pairs).into_iter().chain([(old.len(), new.len())]) {
        changes.extend(old[next.0..was].iter().map(|line| format!("- {}", line.text)));
        changes.extend(new[next.1..is].iter().map(|line| format!("+ {}", line.text)));
        next = (was + 1, is + 1);
    }
    changes
}

/// The most pairs whose first numbers rise, by patience sorting.
fn longest_in_order(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let (mut tops, mut before) = (Vec::<usize>::new(), Vec::new());
    for (i, (was, _)) in pairs.iter().enumerate() {
        let pile = tops.partition_point(|top| pairs[*top].0 < *was);
        before.push(pile.checked_sub(1).map(|left| tops[left]));
        match tops.get_mut(pile) {
            Some(top) => *top = i,
            None => tops.push(i),
        }
    }
    let mut kept: Vec<_> =
        std::iter::successors(tops.last().copied(), |i| before[*i]).map(|i| pairs[i]).collect();
    kept.reverse();
    kept
}
