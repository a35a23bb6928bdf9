//! Visits the strings inside a typed value: to fill its placeholders, to lift values, or to redact it.

use std::collections::BTreeMap;

use serde_json::Value;

use super::template::Syntax;

/// Is given each string, and the language that it is written in.
pub(crate) type Visit<'a> = &'a mut dyn FnMut(&mut String, Syntax);

pub(crate) trait Texts {
    fn each_text(&mut self, visit: Visit);

    fn map_texts(mut self, mut change: impl FnMut(&str, Syntax) -> String) -> Self
    where
        Self: Sized,
    {
        self.each_text(&mut |text, syntax| *text = change(text, syntax));
        self
    }
}

/// Implements [`Texts`] for a struct. Every field must be named, so that a new one cannot escape redaction unseen.
/// Those after `;` hold nothing that a caller or a page wrote.
macro_rules! texts {
    ($type:ty { $($field:ident $(as $syntax:ident)?),* $(; $($own:ident),*)? }) => {
        impl $crate::model::text::texts::Texts for $type {
            fn each_text(&mut self, visit: $crate::model::text::texts::Visit) {
                let Self { $($field,)* $($($own: _,)*)? } = self;
                $($crate::model::text::texts::texts!(@field $field visit $($syntax)?);)*
            }
        }
    };
    (@field $field:ident $visit:ident) => {
        $crate::model::text::texts::Texts::each_text($field, $visit)
    };
    (@field $field:ident $visit:ident $syntax:ident) => {
        $crate::model::text::texts::each_as($field, $crate::model::text::template::Syntax::$syntax, $visit)
    };
}
pub(crate) use texts;

/// Visits all the strings of `value` as one language.
pub(crate) fn each_as(value: &mut impl Texts, syntax: Syntax, visit: Visit) {
    value.each_text(&mut |text, _| visit(text, syntax));
}

impl Texts for String {
    fn each_text(&mut self, visit: Visit) {
        visit(self, Syntax::Text);
    }
}

impl<T: Texts> Texts for Option<T> {
    fn each_text(&mut self, visit: Visit) {
        self.iter_mut().for_each(|it| it.each_text(visit));
    }
}

impl<T: Texts> Texts for Vec<T> {
    fn each_text(&mut self, visit: Visit) {
        self.iter_mut().for_each(|it| it.each_text(visit));
    }
}

impl<K, T: Texts> Texts for BTreeMap<K, T> {
    fn each_text(&mut self, visit: Visit) {
        self.values_mut().for_each(|it| it.each_text(visit));
    }
}

impl Texts for serde_json::Map<String, Value> {
    fn each_text(&mut self, visit: Visit) {
        self.values_mut().for_each(|it| it.each_text(visit));
    }
}

impl<A: Texts, B: Texts> Texts for (A, B) {
    fn each_text(&mut self, visit: Visit) {
        self.0.each_text(visit);
        self.1.each_text(visit);
    }
}

/// Its keys say nothing of what its strings are.
impl Texts for Value {
    fn each_text(&mut self, visit: Visit) {
        match self {
            Self::String(text) => text.each_text(visit),
            Self::Array(items) => items.each_text(visit),
            Self::Object(fields) => fields.each_text(visit),
            Self::Null | Self::Bool(_) | Self::Number(_) => {}
        }
    }
}
