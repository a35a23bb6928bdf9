//! Page text as a model reads it: quoted so that it cannot forge a line, and kept to a token budget.

pub(crate) mod address;
pub(crate) mod cells;
pub(crate) mod charset;
pub(crate) mod meaning;
pub(crate) mod naming;
pub(crate) mod pattern;
pub(crate) mod readback;
pub(crate) mod template;
pub(crate) mod texts;

/// `text` on one line, in quotes, cut to `limit` characters.
pub(crate) fn quote(text: &str, limit: usize) -> String {
    let mut quoted = String::from('"');
    for c in clip(text, limit).chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' | '\u{2028}' | '\u{2029}' => quoted.push_str("\\n"),
            // Direction overrides would reorder the rest of the line for a person.
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {}
            c if c.is_control() => quoted.push(' '),
            c => quoted.push(c),
        }
    }
    quoted.push('"');
    quoted
}

/// A JSON value on one line, with the separators that some readers take for line breaks escaped.
pub(crate) fn json_line(value: &serde_json::Value) -> String {
    value
        .to_string()
        .replace('\u{2028}', "\\u2028")
        .replace('\u{2029}', "\\u2029")
        .replace('\u{85}', "\\u0085")
}

/// A JSON string's own text, or any other value's JSON.
pub(crate) fn plain(value: &serde_json::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub(crate) fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A URL for a digest line: with no white space, and short.
pub(crate) fn short_url(url: &str) -> String {
    clip(&url.replace(|c: char| c.is_whitespace() || c.is_control(), "%20"), 160)
}

pub(crate) fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// An estimate of o200k tokens that errs high. The real vocabulary would cost each host 50 MB.
pub(crate) fn tokens(text: &str) -> usize {
    cost(text).ceil() as usize
}

/// As [`tokens`], unrounded, for adding up many lines.
pub(crate) fn cost(text: &str) -> f32 {
    pieces(text).map(|(_, cost)| cost).sum()
}

/// The length in bytes of the longest start of `text` that fits `budget`, ending on a line if one is near.
pub(crate) fn fitting(text: &str, budget: usize) -> usize {
    let mut left = budget as f32;
    let mut end = 0;
    for (piece, cost) in pieces(text) {
        left -= cost;
        if left < 0.0 && end > 0 {
            return text[..end].rfind('\n').map(|at| at + 1).filter(|line| line * 2 > end).unwrap_or(end);
        }
        end += piece.len();
    }
    end
}

/// Splits as the tokenizer does (words, short runs of digits, marks), with a price for each piece.
fn pieces(text: &str) -> impl Iterator<Item = (&str, f32)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let after = &rest.as_bytes()[first.len_utf8()..];
        let run =
            |most: usize, test: fn(&u8) -> bool| after.iter().take(most).take_while(|b| test(b)).count();
        let (more, cost) = match first {
            'A'..='Z' if run(2, u8::is_ascii_uppercase) == 2 => {
                let more = run(24, u8::is_ascii_uppercase);
                (more, word_cost(&rest[..=more]) * 1.5)
            }
            'a'..='z' | 'A'..='Z' => {
                let more = run(24, u8::is_ascii_lowercase);
                // Letters that run on into capitals or digits are a code, and split worse than a word.
                let runs_on = after.get(more).is_some_and(u8::is_ascii_alphanumeric);
                (more, word_cost(&rest[..=more]) * if runs_on { 1.25 } else { 1.0 })
            }
            '0'..='9' => (run(2, u8::is_ascii_digit), 1.0),
            // A space joins the word or mark after it.
            ' ' if after.first().is_some_and(|b| b.is_ascii_graphic() && !b.is_ascii_digit()) => (0, 0.0),
            ' ' => (run(8, |b| *b == b' '), 1.0),
            '\n' => (0, 1.0),
            // A mark takes in the quote and the line break after it.
            c if c.is_ascii() => (run(2, |b| matches!(b, b'"' | b'\n')), 1.0),
            '\u{80}'..='\u{24f}' => (0, 1.0),
            '\u{370}'..='\u{6ff}' | '\u{900}'..='\u{e7f}' => (0, 0.7),
            '\u{3000}'..='\u{30ff}' => (0, 1.0),
            '\u{2000}'..='\u{206f}' | '\u{4e00}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' => (0, 1.4),
            c => (0, c.len_utf8().min(3) as f32),
        };
        let (piece, tail) = rest.split_at(first.len_utf8() + more);
        rest = tail;
        Some((piece, cost))
    })
}

fn word_cost(word: &str) -> f32 {
    let length = word.len() as f32;
    let vowels = word.bytes().filter(|b| b"aeiouyAEIOUY".contains(b)).count() as f32;
    let rare = word.bytes().filter(|b| b"jkqxz".contains(b)).count() as f32;
    let pronounceable = vowels * 4.0 >= length && rare * 5.0 <= length && length <= 14.0;
    if pronounceable { (length / 4.5).max(1.0) } else { (length * 0.6).max(1.0) }
}

/// With no white space, which styles decide.
pub(crate) fn squash(text: &str) -> String {
    text.split_whitespace().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_text_stays_on_its_line() {
        assert_eq!(quote("a\"\ne9 button \\\u{2028}\r\u{202e}", 80), r#""a\"\ne9 button \\\n ""#);
        assert_eq!(quote("héllo", 2), "\"hé…\"");
    }

    #[test]
    fn the_estimate_is_never_under_the_real_count() {
        let real = tiktoken_rs::o200k_base_singleton();
        for line in [
            "e12 link \"Add user\"\ne13 textbox \"Email address\" = \"bob+1@example.test\"\n",
            "e7 link \"9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08\"\n",
            "e7 link \"dGhpcyBpcyBub3QgYSB3b3JkIGF0IGFsbCwganVzdCBiYXNlNjQ=\"\n",
            "e8 button \"注文を確定する\"\ne9 link \"購物車與結帳\"\ne10 link \"장바구니 담기\"\n",
            "e8 button \"Оформить заказ\"\ne9 link \"إتمام الشراء\"\ne10 link \"🧑‍🔬🛒🧾\"\n",
            "e3 link \"Zażółć gęślą jaźń\"\ne4 link \"Käyttöoikeussopimus hyväksytty\"\n",
            "e5 link \"Vec::<T, A>::try_reserve_exact(&mut self) -> Result<(), TryReserveError>\"\n",
        ] {
            let (estimate, count) = (tokens(line), real.encode_ordinary(line).len());
            assert!(estimate >= count && estimate <= count * 2, "{estimate} for {count}: {line}");
        }
    }

    #[test]
    fn a_cut_ends_on_a_line_and_always_moves_on() {
        let text = "one two three\nfour five six\nseven eight nine\n";
        assert_eq!(&text[..fitting(text, 9)], "one two three\nfour five six\n");
        assert_eq!(fitting(text, 1000), text.len());
        assert_eq!(fitting("語語", 0), 3);
    }
}
