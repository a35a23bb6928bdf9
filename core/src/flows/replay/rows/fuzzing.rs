use serde_json::json;

use super::columns::Columns;
use crate::model::script::arguments::Args;

/// The rows of any file come in order, each with what the flow needs.
pub(crate) fn rows(input: &[u8]) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    let arguments = json!({"code": {"required": true}, "emailAddress": {"required": false}});
    let (arguments, shared) = (serde_json::from_value(arguments).unwrap(), Args::new());
    if let Ok(rows) = super::file::read(file.path(), &mut Columns::new(&arguments, &shared).unwrap()) {
        assert!(
            rows.is_sorted_by_key(|row| row.line) && rows.iter().all(|row| row.args.contains_key("code"))
        );
    }
}
