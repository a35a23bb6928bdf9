//! Names for arguments, secrets and flows, made from people's words.

use heck::{ToKebabCase, ToLowerCamelCase};

const MOST_WORDS: usize = 8;

fn first_words(text: &str) -> String {
    let words = text
        .split(|c: char| !c.is_alphanumeric() && !matches!(c, '\'' | '’'))
        .filter(|word| !word.is_empty());
    words.take(MOST_WORDS).collect::<Vec<_>>().join(" ").replace(['\'', '’'], "").chars().take(60).collect()
}

/// "Email address:" gives `emailAddress`. A remark in brackets is no part of a label.
pub(crate) fn identifier(label: &str, otherwise: &str) -> String {
    let before_remark = label.split('(').next().filter(|start| !start.trim().is_empty()).unwrap_or(label);
    let name = first_words(&before_remark.replace("-mail", "mail")).to_lower_camel_case();
    if name.is_empty() { otherwise.to_owned() } else { name }
}

pub(crate) fn is_argument_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
}

/// "Add a user" gives `add-a-user`.
pub(crate) fn slug(text: &str) -> String {
    Some(first_words(text).to_lowercase().to_kebab_case())
        .filter(|slug| !slug.is_empty())
        .unwrap_or_else(|| "flow".to_owned())
}

/// `name`, or `name2`, `name3` and so on if it is taken.
pub(crate) fn unused(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name}{number}"));
    std::iter::once(name.to_owned()).chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_become_identifiers() {
        for (label, name) in [
            ("Email address:", "emailAddress"),
            ("E-mail (optional) *", "email"),
            ("ZIP code", "zipCode"),
            ("Prénom", "prénom"),
            ("…", "value"),
        ] {
            assert_eq!(identifier(label, "value"), name);
        }
        assert_eq!(slug("Add a user, and set the user's email"), "add-a-user-and-set-the-users-email");
    }
}
