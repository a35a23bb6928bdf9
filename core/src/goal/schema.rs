//! The JSON Schema that an answer must fit.

use boon::{Compiler, SchemaIndex, Schemas, SchemeUrlLoader};
use serde_json::Value;

use crate::error::{Error, Result};
use crate::model::text::clip;

const ADDRESS: &str = "schema:///answer.json";

pub(super) struct AnswerSchema {
    pub json: Value,
    schemas: Schemas,
    root: SchemaIndex,
}

impl AnswerSchema {
    pub fn compile(json: Value) -> Result<Self> {
        let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
        // The default loader would read a `file:` reference from the disk. This one knows no scheme.
        compiler.use_loader(Box::new(SchemeUrlLoader::new()));
        compiler.enable_format_assertions();
        let refuse = |error: boon::CompileError| {
            Error::bad_input(format!(
                "schema: {}. Give a valid JSON Schema whose references stay within itself.",
                one_line(&format!("{error:#}"))
            ))
        };
        compiler.add_resource(ADDRESS, json.clone()).map_err(refuse)?;
        let root = compiler.compile(ADDRESS, &mut schemas).map_err(refuse)?;
        Ok(Self { json, schemas, root })
    }

    /// What is wrong with `answer`, if anything is.
    pub fn fault(&self, answer: &Value) -> Option<String> {
        self.schemas.validate(answer, self.root).err().map(|error| one_line(&error.to_string()))
    }
}

fn one_line(message: &str) -> String {
    clip(&message.replace(ADDRESS, "").split_whitespace().collect::<Vec<_>>().join(" "), 600)
}
