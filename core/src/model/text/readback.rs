//! Whether a field kept what was typed. Reformatting is fine; loss, or a change of meaning, is not.

pub(crate) fn kept(typed: &str, held: &str) -> bool {
    let visible = |text: &str| -> String {
        let shown = text.chars().filter(|c| {
            !c.is_whitespace() && !matches!(c, '\u{200b}'..='\u{200f}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
        });
        shown.flat_map(char::to_lowercase).collect()
    };
    // A mask may regroup a code, but words must stay apart.
    let words = |text: &str| text.split_whitespace().count();
    if !typed.contains(|c: char| c.is_ascii_digit()) && words(held) < words(typed) {
        return false;
    }
    let (typed, held) = (visible(typed), visible(held));
    // An email field gives its domain in ASCII.
    let as_email = typed
        .rsplit_once('@')
        .map(|(user, domain)| format!("{user}@{}", url::quirks::domain_to_ascii(domain)));
    if typed == held || as_email.is_some_and(|email| email == held && held.contains("xn--")) {
        return true;
    }
    let only = |text: &str, keep: fn(&char) -> bool| text.chars().filter(keep).collect::<String>();
    let (typed_core, held_core) =
        (only(&typed, |c| c.is_alphanumeric()), only(&held, |c| c.is_alphanumeric()));
    if typed_core.is_empty() || !typed_core.chars().all(|c| c.is_ascii_digit()) {
        // A mask may add marks to words, but none that was typed may go missing.
        let mut rest = held.chars();
        let has_all = typed.chars().all(|c| rest.any(|other| other == c));
        return has_all && if typed_core.is_empty() { held_core.is_empty() } else { held_core == typed_core };
    }
    let (typed_digits, held_digits) = (typed_core, only(&held, char::is_ascii_digit));
    if has_decimals(&typed) {
        return amounts(&typed).any(|wanted| amounts(&held).any(|amount| amount == wanted));
    }
    // A leading zero makes it a code, such as a phone number, and not an amount.
    let is_code = typed.starts_with('0') && typed[1..].starts_with(|c: char| c.is_ascii_digit());
    match typed.parse::<f64>().ok().filter(|_| !typed.starts_with('+') && !is_code) {
        Some(number) if amounts(&held).any(|amount| amount == number) => true,
        Some(number) if number.fract() != 0.0 || typed.contains(['.', '-']) || has_decimals(&held) => false,
        _ => {
            let added = held_digits.strip_suffix(&typed_digits);
            added.is_some_and(|added| added.is_empty() || (held.starts_with('+') && added.len() <= 3))
        }
    }
}

/// For text in which lines and indents matter. Only white space at its very end may be dropped.
pub(crate) fn kept_exactly(typed: &str, held: &str) -> bool {
    let (typed, held) = (typed.replace('\u{a0}', " "), held.replace('\u{a0}', " "));
    typed.strip_prefix(&held).is_some_and(|lost| lost.trim().is_empty())
}

/// For a page of HTML, in which a new paragraph stands for an empty line.
pub(crate) fn kept_in_paragraphs(typed: &str, held: &str) -> bool {
    let is_filled = |line: &&str| !line.is_empty();
    typed.lines().map(str::trim_end).filter(is_filled).eq(held.lines().map(str::trim_end).filter(is_filled))
}

/// The numbers that `text` can stand for, with a point or a comma as its decimal mark.
fn amounts(text: &str) -> impl Iterator<Item = f64> {
    [('.', ','), (',', '.')].into_iter().filter_map(move |(decimal, grouping)| {
        let figure = text.trim_matches(|c: char| !c.is_ascii_digit());
        let whole = figure.split(decimal).next()?;
        let is_grouped = whole.split(grouping).skip(1).all(|group| group.len() == 3);
        let plain = figure.replace([grouping, '\''], "").replace(decimal, ".");
        let sign =
            if text.split(|c: char| c.is_ascii_digit()).next()?.contains(['-', '−']) { -1.0 } else { 1.0 };
        plain.parse::<f64>().ok().filter(|_| is_grouped).map(|amount| amount * sign)
    })
}

/// Whether it ends as a price does. Typing 1250 and getting 12.50 is a different amount.
fn has_decimals(text: &str) -> bool {
    let figure = text.trim_end_matches(|c: char| !c.is_ascii_digit());
    let marks = figure.matches(['.', ',', '-', '/']).collect::<Vec<_>>();
    let is_lone = marks.last().is_some_and(|last| marks.iter().filter(|mark| mark == &last).count() == 1);
    let is_plain = marks.iter().all(|mark| matches!(*mark, "." | ","));
    is_lone && is_plain && figure.rsplit(['.', ',']).next().is_some_and(|tail| tail.len() <= 2)
}

#[cfg(test)]
mod tests {
    use super::kept;

    #[test]
    fn reformatting_is_fine() {
        for (typed, held) in [
            ("4155550123", "(415) 555-0123"),
            ("415-555-0123", "+1 415 555 0123"),
            ("4242424242424242", "4242 4242 4242 4242"),
            ("1234.5", "$1,234.50"),
            ("1234", "1.234,00 €"),
            ("-5", "-5.0"),
            ("12,50", "12.5"),
            ("0427", "04/27"),
            ("14032027", "14.03.2027"),
            ("sw1a1aa", "SW1A 1AA"),
            ("ab12", "AB-12"),
            ("a@bücher.test", "a@xn--bcher-kva.test"),
            ("two\nlines ", "two\n\nlines"),
            ("", "(___) ___-____"),
        ] {
            assert!(kept(typed, held), "{typed} as {held}");
        }
    }

    #[test]
    fn loss_and_changes_of_meaning_are_not() {
        for (typed, held) in [
            ("INV-2027-000451", "INV-2027"),
            ("12.50", "1250"),
            ("$12.50", "1250"),
            ("1,5", "15"),
            ("1250", "12.50"),
            ("-5", "5"),
            ("5", "50"),
            ("5", "15"),
            ("007", "7"),
            ("bob+x@a.test", "bobx@a.test"),
            ("Zoë", "Zo"),
            ("wide net", "widenet"),
            ("New", "Old draftNew"),
            ("text", ""),
            ("", "left"),
        ] {
            assert!(!kept(typed, held), "{typed} as {held}");
        }
    }
}
