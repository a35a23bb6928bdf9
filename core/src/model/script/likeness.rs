//! What is recorded of a step's element, and which of a page's elements may stand for it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::target::Target;
use crate::model::changes::{Effect, Wall};
use crate::model::is_default;
use crate::model::requests::Commit;
use crate::model::text::meaning::{Meaning, is_irreversible, words};
use crate::model::text::texts::texts;

/// What a step and its element were when recorded.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "Recorded")]
pub(crate) struct Recorded {
    #[serde(flatten)]
    pub element: Likeness,
    /// A step that only read is not let write.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<Effect>,
    /// Its writes, each a method, a URL glob and any operation that it named. A replay may send no other.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub writes: Vec<String>,
    /// Each write may be sent more than once, as an autosave is.
    #[serde(skip_serializing_if = "is_default")]
    pub repeats: bool,
    /// No argument decides which record it is about, so it must be the recorded one: by its row, or its heading.
    #[serde(skip_serializing_if = "is_default")]
    pub pinned: bool,
    /// For `dialog`: what it said yes to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    /// The site answered with no error, and must again.
    #[serde(skip_serializing_if = "is_default")]
    pub clean: bool,
    /// Which of its writes must leave, and what each must carry.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commits: Vec<Commit>,
    /// The page that its commit led to: a path and a query, with `*` for any value and `{n}` for a number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lands: Option<String>,
    /// Error messages that showed though all went well.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<String>,
    /// What the page asked for afterwards, though all went well.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wall: Option<Wall>,
    /// The click opened its panel, or with `false` closed it. It is not made where that is so already.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expands: Option<bool>,
    /// A second name for its result in `outputs`, after its kind alone: `text`, `rows`, `text2`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub also_as: Option<String>,
}

texts!(Recorded { element, writes, question, commits, lands, errors; effect, repeats, pinned, clean, wall, expands, also_as });

/// What an element is to a person, and what its author marked it with.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Likeness {
    /// Empty for a step that has no element.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub role: String,
    /// Absent for an element that was read, whose text is expected to change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The heading or legend that it was under.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub area: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub in_dialog: bool,
    /// The value that picked its row, or else the row's first texts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub row: Vec<String>,
    /// Where in the row that value stood: its column's header, or its place among the texts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    /// Others had its role and name. What it shared with them is left out of `area` and `marks`.
    #[serde(skip_serializing_if = "is_default")]
    pub twins: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub marks: Marks,
}

texts!(Likeness { role as Word, name, area, row, column, marks; in_dialog, twins });

/// Attributes that tend to outlast a redesign.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
#[schemars(rename = "Marks")]
pub(crate) struct Marks {
    /// The name that a form sends it under, with its value if that is fixed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub autocomplete: Option<String>,
    /// A link's path and query.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
}

texts!(Marks { field, test_id, id, autocomplete, link });

impl Marks {
    /// By the most telling mark that both have. Ids come and go, so one that differs says nothing.
    fn agree(&self, other: &Self) -> Option<bool> {
        let compare = |a: &Option<String>, b: &Option<String>| Some(a.as_ref()? == b.as_ref()?);
        let strong =
            [(&self.field, &other.field), (&self.link, &other.link), (&self.test_id, &other.test_id)];
        let weak = [(&self.id, &other.id), (&self.autocomplete, &other.autocomplete)];
        let by_strong = strong.into_iter().find_map(|(a, b)| compare(a, b));
        by_strong.or(weak.into_iter().any(|(a, b)| compare(a, b) == Some(true)).then_some(true))
    }
}

/// How well an element stands for the recorded one. From worst to best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    /// Only a person can say.
    Plausible,
    /// The same role and meaning, in other words.
    Reworded,
    /// The same role and name.
    Same,
}

/// The element that a step is looking for.
pub(crate) struct Wanted {
    pub recorded: Recorded,
    /// Its name holds an argument, so no other wording will do.
    pub name_is_data: bool,
    /// Its target holds an argument, so it may be another record's than the recorded one.
    pub is_picked: bool,
}

const ENTRY_ROLES: [&str; 5] = ["textbox", "searchbox", "combobox", "spinbutton", "listbox"];
const PRESSED_ROLES: [&str; 4] = ["button", "link", "menuitem", "clickable"];

impl Wanted {
    pub fn may_write(&self) -> bool {
        self.recorded.effect != Some(Effect::Read) && self.recorded.element.name.is_some()
    }

    /// The recorded role, and those that a redesign may have put in its place.
    pub fn roles(&self) -> Vec<&str> {
        let role = self.recorded.element.role.as_str();
        [&ENTRY_ROLES[..], &PRESSED_ROLES]
            .into_iter()
            .find(|kin| kin.contains(&role))
            .unwrap_or(&[role])
            .to_vec()
    }

    /// Which of the elements that the step's own target found is the recorded one, if just one is.
    pub fn vet<'a, T>(&self, found: &'a [(T, Likeness)], target: &Target) -> Option<&'a T> {
        let own = &self.recorded.element;
        let fits =
            |it: &Likeness| (self.is_same(it) || self.tolerates(it, target)) && !self.is_out_of_place(it);
        // A newcomer of the same name is told from it only by a mark and a heading together.
        let is_the_one = |it: &Likeness| {
            let is_marked =
                own.marks.agree(&it.marks) == Some(true) && own.area.is_some() && own.area == it.area;
            found.len() == 1 || (is_marked && !self.may_write())
        };
        match found.iter().filter(|(_, it)| fits(it) && is_the_one(it)).collect::<Vec<_>>()[..] {
            [(place, _)] => Some(place),
            _ => None,
        }
    }

    /// Whether what stands around it says that it now does something else, though it is called the same.
    pub fn is_out_of_place(&self, found: &Likeness) -> bool {
        let own = &self.recorded.element;
        let Some((was, is)) =
            own.area.as_deref().map(Meaning::of).zip(found.area.as_deref().map(Meaning::of))
        else {
            return false;
        };
        let is_sent_otherwise =
            own.marks.field.is_some() && found.marks.field.is_some() && own.marks.field != found.marks.field;
        let is_another_record =
            self.recorded.pinned && own.row.is_empty() && !was.differs_only_in_numbers(&is);
        (is_sent_otherwise && was != is && own.name.is_some())
            || (self.may_write() && (is_another_record || (found.in_dialog && was.differs_in_kind(&is))))
    }

    /// Whether an element that the step's own target found will do, though its role or name is not as recorded.
    fn tolerates(&self, found: &Likeness, target: &Target) -> bool {
        let own = &self.recorded.element;
        let [was, is] = [own, found].map(|it| it.name.as_deref().unwrap_or_default());
        let (meant, means) = (Meaning::of(was), Meaning::of(is));
        // "Pay $12" and "Remove Kettle" name the record too.
        let names_the_record = (meant.differs_only_in_numbers(&means) && !target.is_positional())
            || (self.is_picked && words(was).first() == words(is).first() && !meant.differs_in_kind(&means));
        // In a list with a roving tab stop, one entry has a role that the others lack.
        let is_plain =
            |it: &Likeness| matches!(it.role.as_str(), "generic" | "clickable" | "none" | "listitem");
        let is_by_text =
            self.is_picked && target.query().is_some_and(|query| query.text.is_some() && query.exact);
        match () {
            () if is_by_text && (is_plain(own) || is_plain(found)) && !is_irreversible(is) => true,
            () if self.may_write() => own.role == found.role && names_the_record && !is.is_empty(),
            () if target.has_words() => true,
            () if PRESSED_ROLES.contains(&own.role.as_str()) => {
                target.is_in_row() || !meant.differs_in_kind(&means)
            }
            () => names_the_record,
        }
    }

    /// Whether it has the recorded role and name.
    pub fn is_same(&self, found: &Likeness) -> bool {
        let own = &self.recorded.element;
        let fold = |name: &str| {
            name.trim_end_matches([':', '*', ' ']).split_whitespace().collect::<String>().to_lowercase()
        };
        own.role == found.role
            && own.name.as_deref().is_none_or(|name| Some(fold(name)) == found.name.as_deref().map(fold))
    }

    /// The one element that fits better than all others. `in_its_row` says that all are in the step's own row.
    pub fn winner<'a, T>(
        &self,
        found: &'a [(T, Likeness)],
        in_its_row: bool,
    ) -> Option<(&'a (T, Likeness), Fit)> {
        let own = &self.recorded.element;
        let rank =
            |it: &Likeness| Some((self.fit(it, in_its_row)?, own.area.is_some() && own.area == it.area));
        let ranked: Vec<_> = found.iter().filter_map(|it| Some((it, rank(&it.1)?))).collect();
        let best = ranked.iter().map(|(_, rank)| *rank).max()?;
        match ranked.iter().filter(|(_, rank)| *rank == best).collect::<Vec<_>>()[..] {
            [(winner, (fit, _))] => Some((*winner, *fit)),
            _ => None,
        }
    }

    fn fit(&self, found: &Likeness, in_its_row: bool) -> Option<Fit> {
        let own = &self.recorded.element;
        let marks = own.marks.agree(&found.marks);
        let is_placed = in_its_row || marks == Some(true) || (own.area.is_some() && own.area == found.area);
        if own.twins && !is_placed {
            return None;
        }
        // What was read, or has no name, is known only by its marks.
        let Some(name) = own.name.as_deref().filter(|name| !name.is_empty()) else {
            return (marks == Some(true) && self.is_same(found)).then_some(Fit::Same);
        };
        if self.is_same(found) {
            return Some(if self.is_out_of_place(found) { Fit::Plausible } else { Fit::Same });
        }
        let (meant, means) = (Meaning::of(name), Meaning::of(found.name.as_deref().unwrap_or_default()));
        // "Amount (EUR)" and "Amount (BTC)".
        let unit = |name: &str| Some(Meaning::of(name.split_once('(')?.1)).filter(|unit| !unit.is_empty());
        let is_in_other_units =
            unit(name).zip(found.name.as_deref().and_then(unit)).is_some_and(|(a, b)| a != b);
        if self.name_is_data
            || is_in_other_units
            || meant.contradicts(&means)
            || (marks == Some(false) && meant != means)
        {
            return None;
        }
        let is_entry = ENTRY_ROLES.contains(&own.role.as_str());
        // A field that is sent under the same name, or a link to the same place, does the same whatever it says.
        let does_the_same = (is_entry && own.marks.field.is_some() && own.marks.field == found.marks.field)
            || (own.marks.link.is_some() && own.marks.link == found.marks.link);
        let is_reworded = does_the_same
            || (meant == means && !meant.is_empty())
            || (marks == Some(true) && meant.overlaps(&means));
        match () {
            () if is_reworded && own.role == found.role && !self.is_out_of_place(found) => {
                Some(Fit::Reworded)
            }
            () => (is_reworded || marks == Some(true) || (!is_entry && meant.overlaps(&means)))
                .then_some(Fit::Plausible),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn best(recorded: Value, page: Value) -> Option<(usize, Fit)> {
        let wanted = Wanted {
            recorded: serde_json::from_value(recorded).unwrap(),
            name_is_data: false,
            is_picked: false,
        };
        let page: Vec<Likeness> = serde_json::from_value(page).unwrap();
        wanted.winner(&page.into_iter().enumerate().collect::<Vec<_>>(), false).map(|((n, _), fit)| (*n, fit))
    }

    fn field(name: &str, sent_as: &str) -> Value {
        json!({"role": "textbox", "name": name, "marks": {"field": sent_as}})
    }

    #[test]
    fn a_field_is_known_by_its_meaning_or_what_it_is_sent_as_and_never_by_a_substring() {
        let name = || field("Name", "name");
        assert_eq!(
            best(name(), json!([field("Company name", "firm"), field("Who?", "name")])),
            Some((1, Fit::Reworded))
        );
        assert_eq!(best(name(), json!([field("Your full name", "f1")])), Some((0, Fit::Reworded)));
        assert_eq!(best(name(), json!([field("Pet name", "pet")])), None);
        assert_eq!(best(field("Email", "e"), json!([field("Backup email", "e")])), None);
        assert_eq!(best(name(), json!([field("Your name", "a"), field("Full name", "b")])), None);
    }

    #[test]
    fn one_of_several_alike_is_known_only_by_what_told_it_from_them() {
        let street = |area: &str| json!({"role": "textbox", "name": "Street", "area": area, "twins": true});
        assert_eq!(best(street("Delivery"), json!([street("Invoice")])), None);
        assert_eq!(
            best(street("Delivery"), json!([street("Invoice"), street("Delivery")])),
            Some((1, Fit::Same))
        );
    }

    #[test]
    fn a_button_that_says_something_else_is_at_most_plausible() {
        let button = |name: &str| json!({"role": "button", "name": name, "marks": {"id": "go"}});
        assert_eq!(best(button("Save"), json!([button("Submit")])), Some((0, Fit::Plausible)));
        assert_eq!(best(button("Save"), json!([button("Delete")])), None);
    }
}
