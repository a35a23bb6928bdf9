//! Leaves of a person's moments those that an agent would have made steps of. No request is lost with the others.

use super::Moment;
use crate::page::calls::{Aimed, Deed, Reaction};

enum Fate {
    Stays,
    /// A key does the same, and needs no place to click on.
    BecomesKey(&'static str),
    JoinsNext,
    JoinsLast,
    /// It gives the last one's field a new value.
    Corrects,
    /// With the last one it comes to nothing.
    Undoes,
}

pub(crate) fn tidy(moments: impl IntoIterator<Item = Moment>) -> Vec<Moment> {
    let (mut kept, mut lead) = (Vec::<Moment>::new(), None);
    for mut moment in moments {
        let fate = fate_of(&moment, kept.last());
        lead.take().into_iter().for_each(|lead| moment.begin_with(lead));
        match (fate, kept.pop()) {
            (Fate::Stays, last) => kept.extend(last.into_iter().chain([moment])),
            (Fate::BecomesKey(chord), last) => {
                (moment.deed, moment.touches) = (Deed::Key { chord: chord.to_owned() }, Vec::new());
                kept.extend(last.into_iter().chain([moment]));
            }
            (Fate::JoinsLast, Some(mut last)) if !moment.switches_tab => {
                last.extend(moment);
                kept.push(last);
            }
            (Fate::Corrects, Some(mut last)) => {
                last.deed = moment.deed.clone();
                // What a text field held is what it held at first. A radio button is another element.
                match (&last.deed, last.touches.first_mut().zip(moment.touches.first())) {
                    (Deed::Check { .. }, _) => last.touches.clone_from(&moment.touches),
                    (_, Some(((_, first), (_, now)))) => {
                        (first.facts.standing, first.facts.sends) =
                            (now.facts.standing.clone(), now.facts.sends.clone());
                    }
                    _ => {}
                }
                last.extend(moment);
                kept.push(last);
            }
            (Fate::Undoes, Some(last)) => {
                moment.begin_with(last);
                lead = Some(moment);
            }
            (_, last) => {
                kept.extend(last);
                lead = Some(moment);
            }
        }
    }
    kept.last_mut().zip(lead).into_iter().for_each(|(last, lead)| last.extend(lead));
    kept
}

fn fate_of(moment: &Moment, last: Option<&Moment>) -> Fate {
    let has_acted = moment.reaction == Reaction::Acted;
    let is_same_field = last.is_some_and(|last| last.node().is_some() && last.node() == moment.node());
    let is_harmless = !moment.may_have_written() && last.is_some_and(|last| !last.may_have_written());
    let facts = moment.touches.first().map(|(_, touch)| &touch.facts);
    match (&moment.deed, last.map(|last| &last.deed)) {
        (Deed::Lead, _) => Fate::JoinsNext,
        (Deed::Trail, _) => Fate::JoinsLast,
        (Deed::Type { .. }, Some(Deed::Type { .. })) if is_same_field => Fate::Corrects,
        (Deed::Type { text, is_unread: false, .. }, _)
            if text.is_empty() && facts.is_some_and(|it| it.held.as_deref().is_none_or(str::is_empty)) =>
        {
            Fate::JoinsNext
        }
        (Deed::Choose { .. }, Some(Deed::Choose { .. }))
            if is_same_field && is_harmless && is_native(moment) =>
        {
            Fate::Corrects
        }
        (Deed::Check { group: group @ Some(_), .. }, Some(Deed::Check { group: other, .. }))
            if is_harmless && group == other =>
        {
            Fate::Corrects
        }
        (Deed::Check { checked, .. }, Some(Deed::Check { checked: was, .. }))
            if is_harmless && is_same_field && checked != was =>
        {
            Fate::Undoes
        }
        (Deed::Answer { accept: false, .. }, Some(Deed::Click { .. }))
            if is_harmless
                && !moment.has_reached_site()
                && last.is_some_and(|it| it.reaction != Reaction::Acted) =>
        {
            Fate::Undoes
        }
        (Deed::Click { aim: Aimed::Control, .. }, _) => Fate::Stays,
        // It may have opened a calendar.
        (Deed::Click { aim: Aimed::Field, .. }, _) if has_acted && !is_same_field => Fate::Stays,
        (Deed::Click { aim: Aimed::Field, .. }, _) => Fate::JoinsNext,
        (Deed::Click { aim: Aimed::Plain, .. }, _) if has_acted => Fate::Stays,
        // A list of several choices may apply them as it closes, which it does at a replay's next step too.
        (Deed::Click { .. }, Some(Deed::Choose { .. })) if !moment.may_have_written() => Fate::JoinsLast,
        (Deed::Click { .. }, Some(Deed::Type { .. })) if moment.may_have_written() => Fate::BecomesKey("Tab"),
        (Deed::Click { .. }, _) if moment.has_reached_site() => Fate::Stays,
        (Deed::Click { .. }, _) if moment.reaction == Reaction::Dismissed => Fate::BecomesKey("Escape"),
        (Deed::Click { .. }, _) => Fate::JoinsLast,
        (Deed::Key { chord }, _) if chord.ends_with("Tab") && !moment.may_have_written() && !has_acted => {
            Fate::JoinsNext
        }
        (Deed::Key { chord }, _) if chord == "Enter" || moment.reaction == Reaction::Dismissed => Fate::Stays,
        (Deed::Scroll { .. }, _) if !has_acted => Fate::JoinsLast,
        (Deed::Key { .. } | Deed::Drag { .. }, _) if !has_acted && !moment.has_reached_site() => {
            Fate::JoinsLast
        }
        _ => Fate::Stays,
    }
}

/// Only of such a list is it known that one choice takes the place of another.
fn is_native(moment: &Moment) -> bool {
    moment.touches.first().is_some_and(|(_, touch)| touch.facts.held.is_some())
}
