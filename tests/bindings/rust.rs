//! Rust's runner of the conformance fixture. It goes through the typed API wherever a call has typed parameters.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use wellworn::api::*;
use wellworn::{Config, Result, Session};

pub fn run(plan: &Value) -> Value {
    plan.as_array().unwrap().iter().map(run_session).collect()
}

fn run_session(planned: &Value) -> Value {
    let session = Session::new(Config::from_json(&planned["settings"]).unwrap()).unwrap();
    let steps = Arc::new(Mutex::new(Vec::new()));
    let heard = steps.clone();
    session.on_step(move |step| heard.lock().push(json!(step)));
    let (mut outcomes, mut run_id) = (Vec::new(), String::new());
    for call in planned["calls"].as_array().unwrap() {
        let params = serde_json::from_str(&call["params"].to_string().replace("$runId", &run_id)).unwrap();
        let outcome = match (call["tool"].as_str(), call["host"].as_str()) {
            (Some(tool), _) if call["untyped"] == true => session.call(tool, params),
            (Some(tool), _) => typed(&session, tool, params),
            (_, method) => session.host().call(method.unwrap(), params),
        };
        outcome.iter().filter_map(|result| result["runId"].as_str()).for_each(|id| run_id = id.to_owned());
        outcomes.push(match outcome {
            Ok(result) => json!({"result": result}),
            Err(error) => {
                json!({"code": error.code(), "message": error.to_string(), "candidates": error.candidates()})
            }
        });
    }
    json!({"calls": outcomes, "steps": *steps.lock()})
}

fn typed(session: &Session, tool: &str, params: Value) -> Result<Value> {
    fn through<T: Tool<Output: Serialize> + DeserializeOwned>(
        session: &Session,
        params: Value,
    ) -> Result<Value> {
        session.run(serde_json::from_value::<T>(params).unwrap()).map(|result| json!(result))
    }
    macro_rules! one_of {
        ($($params:ident)+) => {
            match tool {
                $($params::NAME => through::<$params>(session, params),)+
                _ => panic!("add {tool} to the runners"),
            }
        };
    }
    one_of!(
        BatchParams ClickParams DialogParams ExtractParams FindFlowsParams FinishTaskParams GetCookiesParams
        GetTextParams LoginParams NavigateParams RunFlowParams RunJsParams RunScriptParams ScoutParams
        StartTaskParams TypeParams WaitForHumanParams
    )
}
