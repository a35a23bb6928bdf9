//! `record_start` and `record_stop`: a draft script of what happened in between.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::flows;
use crate::model::script::recipe::recipe;
use crate::model::script::step::Script;
use crate::model::script::traits::{Impact, Kind};
use crate::model::text::json_line;
use crate::model::to_json;
use crate::steps::{Catalogue, Context, Recorder, Tool};

pub(super) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<RecordStart>().add::<RecordStop>();
}

/// Start recording steps, from the page that is open, for a draft script.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RecordStart {
    /// The script's name.
    name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Started")]
struct Started {
    text: String,
}

impl Tool for RecordStart {
    const NAME: &str = "record_start";
    const KIND: Kind = Kind::Call;
    const IMPACT: Impact = Impact::Harmless;
    type Output = Started;

    fn run(self, cx: &mut Context) -> Result<Started> {
        cx.workspace.store_open_recording();
        if cx.workspace.recorder.is_some() {
            return Err(Error::bad_input(
                "a recording or a task is under way. End it first, with record_stop or finish_task.",
            ));
        }
        cx.workspace.recorder = Some(Recorder::new(self.name.as_deref().unwrap_or("draft")));
        Ok(Started { text: "recording".to_owned() })
    }
}

/// Stop recording, and get a script with durable targets and candidate checks.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RecordStop {}

#[derive(Serialize, JsonSchema)]
struct Draft {
    /// The script, as JSON.
    text: String,
    script: Script,
    /// The script in words, as Markdown.
    recipe: String,
}

impl Tool for RecordStop {
    const NAME: &str = "record_stop";
    const KIND: Kind = Kind::Call;
    const IMPACT: Impact = Impact::Harmless;
    type Output = Draft;

    fn run(self, cx: &mut Context) -> Result<Draft> {
        let recording = cx
            .workspace
            .recording()
            .filter(|recording| !recording.unprompted)
            .ok_or_else(|| Error::bad_input("nothing is being recorded. Call record_start first."))?;
        (cx.workspace.recorder, cx.workspace.state::<super::guide::Guide>().task) = (None, None);
        cx.workspace.tabs.tape.stop();
        let catalogue = cx.workspace.catalogue;
        let script = flows::draft(&recording, catalogue)
            .map_err(|reason| Error::bad_input(format!("the recording makes no script: {reason}.")))?;
        Ok(Draft {
            text: json_line(&to_json(&script)),
            recipe: recipe(&script, |step| catalogue.traits(step)),
            script,
        })
    }
}
