//! A gate as a form for the person at the client, and their answer.

use rmcp::ErrorData;
use rmcp::model::{ElicitRequestParams, ElicitResult, ElicitationAction};
use serde_json::{Value, json};
use wellworn::api::Gate;
use wellworn::{GateAnswer, Session};

/// The gate that the task is at, if there is anything to choose there.
pub fn awaiting(session: &Session) -> Option<Gate> {
    session.host().gate().ok()?.filter(|gate| gate.choices.len() > 1)
}

/// `fault` is what was wrong with the last answer.
pub fn question(gate: &Gate, fault: Option<&str>) -> Result<ElicitRequestParams, ErrorData> {
    let mut lines: Vec<String> =
        fault.iter().map(|fault| format!("That move was not made. {fault}")).collect();
    lines.push(format!(
        "The agent's task has stopped: {}.",
        json!(gate.reason).as_str().unwrap_or_default().replace('_', " ")
    ));
    lines.push(format!("Page: {}", gate.url));
    lines.push("What happened, which may quote the page:".to_owned());
    lines.extend(gate.evidence.iter().map(|line| format!("- {line}")));
    let form = json!({
        "type": "object",
        "properties": {
            "choice": {
                "type": "string", "title": "How it goes on", "enum": gate.choices, "default": "hand_back",
                "description": "take: make the one move below. iterate: the cause is fixed, so try again. \
                    hold: look, and change nothing. hand_back: stop and report.",
            },
            "tool": {"type": "string", "title": "For take: the tool", "description": "Such as click."},
            "params": {
                "type": "string", "title": "For take: its parameters",
                "description": r#"JSON, such as {"target": {"text": "Retry"}}. Never a password."#,
            },
        },
        "required": ["choice"],
    });
    let requested_schema =
        serde_json::from_value(form).map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
    Ok(ElicitRequestParams::FormElicitationParams { meta: None, message: lines.join("\n"), requested_schema })
}

/// Anything but a filled form hands the task back.
pub fn answer(response: Option<ElicitResult>) -> GateAnswer {
    let accepted = response.filter(|response| response.action == ElicitationAction::Accept);
    let form = accepted.and_then(|response| response.content).unwrap_or_default();
    let field = |name: &str| form[name].as_str().unwrap_or_default().trim();
    match field("choice") {
        "iterate" => GateAnswer::Iterate,
        "hold" => GateAnswer::Hold,
        "take" => {
            let params = match field("params") {
                "" => Value::Null,
                // As text it is refused for not being an object, and the gate goes on waiting.
                text => serde_json::from_str(text).unwrap_or_else(|_| text.into()),
            };
            GateAnswer::Take { tool: field("tool").to_owned(), params }
        }
        _ => GateAnswer::HandBack,
    }
}
