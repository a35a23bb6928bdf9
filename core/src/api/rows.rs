//! `extract`, into a type of the caller's.

use serde::de::value::{MapDeserializer, StrDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;
use serde_json::{Error as Fault, Value};

use super::{ExtractParams, ExtractResult};
use crate::error::{Error, Result};
use crate::model::text::cells::{Column, ColumnType, place};
use crate::session::Session;

impl Session {
    /// Extracts rows of a struct. Rows that may not be all are an error; to have them anyway, use
    /// [`ExtractResult::rows_as`].
    ///
    /// ```no_run
    /// # use wellworn::api::ExtractParams;
    /// #[derive(serde::Deserialize)]
    /// struct Invoice {
    ///     number: String,
    ///     net_amount: f64,
    /// }
    ///
    /// # let session = wellworn::Session::new(Default::default())?;
    /// let invoices: Vec<Invoice> = session.extract_as(ExtractParams::new("table"))?;
    /// # Ok::<(), wellworn::Error>(())
    /// ```
    pub fn extract_as<T: DeserializeOwned>(&self, params: ExtractParams) -> Result<Vec<T>> {
        let result = self.run(params)?;
        match &result.missing {
            Some(lack) => Err(Error::bad_input(format!("these may not be all the rows: {lack}"))),
            None => result.rows_as(),
        }
    }
}

impl ExtractResult {
    /// Each field takes the column of its name, as a number or a truth if that is its type. A value that does not fit
    /// is an error, which names its row and column.
    pub fn rows_as<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let mut columns = None;
        let read = |(i, row)| {
            serde_path_to_error::deserialize(Row { all: &self.rows, row, columns: &mut columns }).map_err(
                |error| {
                    let column = error.path().iter().next().map(ToString::to_string);
                    let at = column.map_or_else(|| format!("row {}", i + 1), |column| place(i, &column));
                    Error::bad_input(error.into_inner().to_string()).within(at)
                },
            )
        };
        self.rows.iter().enumerate().map(read).collect()
    }
}

struct Row<'a, 'b> {
    all: &'a [Value],
    row: &'a Value,
    /// By field. They are found once, when the type first names its fields.
    columns: &'b mut Option<Vec<(&'static str, Column<'a>)>>,
}

impl<'de> Deserializer<'de> for Row<'_, '_> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.row.clone().deserialize_any(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let find =
            || fields.iter().filter_map(|field| Some((*field, Column::find(self.all, field)?))).collect();
        let cells = self
            .columns
            .get_or_insert_with(find)
            .iter()
            .map(|(field, column)| (*field, Cell(column, self.row)));
        visitor.visit_map(MapDeserializer::new(cells))
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct newtype_struct
        seq tuple tuple_struct map enum identifier ignored_any
    }
}

struct Cell<'a>(&'a Column<'a>, &'a Value);

impl Cell<'_> {
    fn read(&self, kind: ColumnType) -> Result<Value, Fault> {
        self.0.read(self.1, kind).map_err(Fault::custom)
    }
}

macro_rules! read_as {
    ($($kind:ident: $($method:ident)+;)+) => {$($(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
            self.read(ColumnType::$kind)?.deserialize_any(visitor)
        }
    )+)+};
}

impl<'de> Deserializer<'de> for Cell<'_> {
    type Error = Fault;

    read_as! {
        String: deserialize_any;
        Boolean: deserialize_bool;
        Number: deserialize_f32 deserialize_f64;
        Integer: deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64;
        Integer: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64;
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let is_empty = self.read(ColumnType::String)?.as_str().is_none_or(|text| text.trim().is_empty());
        if is_empty { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_enum(StrDeserializer::new(self.read(ColumnType::String)?.as_str().unwrap_or_default()))
    }

    forward_to_deserialize_any! {
        char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

impl IntoDeserializer<'_, Fault> for Cell<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
