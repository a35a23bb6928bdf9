//! Tool definitions, `help`, and the dispatcher.

use serde_json::{Value, json};
use wellworn::{Cancel, Code, Reply, Session, ToolFormat, Toolset};
use wellworn_tests::{Agent, root, shop, step, tokens};

const FORMATS: [ToolFormat; 3] = [ToolFormat::OpenAi, ToolFormat::OpenAiResponses, ToolFormat::Anthropic];

fn reply(agent: &Agent, tool: &str, arguments: Value) -> Reply {
    agent.reply(Toolset::Default, tool, arguments).unwrap()
}

fn names(set: Toolset) -> Vec<String> {
    set.definitions().into_iter().map(|tool| tool.name).collect()
}

#[test]
fn the_default_set_costs_at_most_1500_tokens() {
    let expected = ["start_task", "scout", "find", "batch", "run_flow", "run_macro", "finish_task", "help"];
    assert_eq!(names(Toolset::Default), expected);
    for format in FORMATS {
        let cost = |set: Toolset| tokens(&json!(set.definitions_for(format)).to_string());
        let costs = [Toolset::Default, Toolset::Full, Toolset::Browser].map(cost);
        println!("{format:?}: default, full and browser cost {costs:?}");
        assert!(costs[0] <= 1500, "{}", json!(Toolset::Default.definitions_for(format)));
    }
}

#[test]
fn the_default_set_teaches_targets_and_the_common_steps() {
    let batch = Toolset::Default.definitions().into_iter().find(|tool| tool.name == "batch").unwrap();
    let language = batch.parameters["properties"]["steps"]["description"].as_str().unwrap();
    for taught in [
        "type{target,text,append?}",
        "fill_form{fields:[{target,value}]}",
        "press_key{key,target?}",
        "extract{container?,fields?,allPages?}",
        r#"a ref ("e12") or {role,name,label,text,"#,
        "${SECRET:name}",
        r#"{assert:"text",target,contains,"#,
    ] {
        assert!(language.contains(taught), "{taught} is not in {language}");
    }
}

#[test]
fn the_full_set_has_every_parameter_in_a_form_that_providers_take() {
    let full = Toolset::Full.definitions();
    let keys = |schema: &Value| {
        schema["properties"].as_object().into_iter().flatten().map(|it| it.0.clone()).collect::<Vec<_>>()
    };
    for declared in Session::tools().iter().filter(|tool| tool["name"] != "browser") {
        let tool = full.iter().find(|tool| declared["name"] == tool.name).unwrap();
        assert!(keys(&tool.parameters).starts_with(&keys(&declared["params"])), "{}", tool.name);
        assert_eq!(tool.parameters["required"], declared["params"]["required"], "{}", tool.name);
    }
    for tool in full.into_iter().chain(Toolset::Browser.definitions()) {
        let text = tool.parameters.to_string();
        assert!((1..=1024).contains(&tool.description.len()), "{}", tool.name);
        assert!(tool.parameters["type"] == "object" && tool.parameters.get("anyOf").is_none(), "{text}");
        assert!(["$ref", "oneOf", "\"null\""].iter().all(|word| !text.contains(word)), "{text}");
    }
}

#[test]
fn hints_err_toward_danger() {
    let full = Toolset::Full.definitions();
    let hints = |name: &str| full.iter().find(|it| it.name == name).map(|it| (it.read_only, it.destructive));
    for (expected, tools) in [
        ((true, false), ["scout", "get_text", "help", "list_macros"]),
        ((false, false), ["start_task", "finish_task", "navigate", "screenshot"]),
        ((false, true), ["batch", "run_flow", "fetch", "forget_site"]),
    ] {
        assert_eq!(tools.map(hints), [Some(expected); 4], "{tools:?}");
    }
}

#[test]
fn help_describes_every_tool_and_names_the_secrets() {
    let agent = Agent::with(|config| _ = config.secrets.insert("pass".into(), "hunter2-hunter2".into()));
    let index = reply(&agent, "help", json!({})).text;
    for text in [&index, &agent.instructions(Toolset::Default)] {
        assert!(text.contains("${SECRET:pass}") && !text.contains("hunter2"), "{text}");
    }
    for name in names(Toolset::Full).iter().filter(|name| *name != "help") {
        assert!(index.contains(&format!("\n{name}: ")) || names(Toolset::Default).contains(name), "{name}");
        let help = reply(&agent, "help", json!({"tool": name})).text;
        let schema = help.lines().find_map(|line| line.strip_prefix("params: ")).expect(&help);
        assert_eq!(serde_json::from_str::<Value>(schema).unwrap()["type"], "object");
    }
    let drag = reply(&agent, "help", json!({"tool": "drag"})).text;
    assert!(["fromPosition", "testId", "timeoutMs"].iter().all(|word| drag.contains(word)), "{drag}");
    assert!(reply(&agent, "help", json!({"tool": "batch"})).text.contains("settleMs"));
    assert!(reply(&agent, "help", json!({"tool": "clik"})).text.ends_with(r#"Did you mean "click"?"#));
}

#[test]
fn a_tool_that_is_no_step_is_reached_as_a_batch_of_one() {
    let agent = Agent::start();
    assert!(reply(&agent, "help", json!({"tool": "list_macros"})).text.ends_with("a batch's only step."));
    let listed = reply(&agent, "batch", json!({"steps": [{"tool": "list_macros"}]}));
    assert!(!listed.is_error && listed.text.contains("paginated-extract"), "{listed:?}");
    let mixed = reply(&agent, "batch", json!({"steps": [{"tool": "list_macros"}, {"tool": "scout"}]}));
    assert_eq!(mixed.code, Some(Code::BadInput));
}

#[test]
fn malformed_calls_are_answered_and_run_nothing() {
    let agent = Agent::start();
    for (tool, arguments, told) in [
        ("batch", json!(r#"{"steps": [{"tool": "cli"#), "its arguments are not JSON"),
        ("batch", json!(r#"{"steps": "\ud800"}"#), "its arguments are not JSON"),
        ("batch", json!("[".repeat(100_000)), "its arguments are not JSON"),
        ("batch", json!([1]), "must be a JSON object"),
        ("batch", json!(""), r#"missing parameter "steps""#),
        ("batch", json!({"steps": "click it"}), "steps: "),
        ("help", json!({"tool": 3}), "help: tool: "),
        ("click", json!({"target": "e1"}), "click is a step. Call batch"),
        ("scuot", json!({}), r#"Did you mean "scout"?"#),
        ("", Value::Null, "unknown tool"),
    ] {
        let Reply { text, is_error, .. } = reply(&agent, tool, arguments);
        assert!(is_error && text.starts_with("BAD_INPUT: ") && text.contains(told), "{text}");
    }
    assert_eq!(agent.list_runs().unwrap()["runs"], json!([]));
}

#[test]
fn slips_with_one_meaning_are_forgiven() {
    let (agent, site) = (Agent::start(), shop::open(|_| {}));
    reply(&agent, "start_task", json!({"intent": "order", "url": site.url("/")}));
    let steps = json!(shop::steps(&site, "[1]")).to_string();
    assert!(!reply(&agent, "batch", json!({"steps": steps}).to_string().into()).is_error);
    assert_eq!(shop::orders(&site, "[1]"), 1);
    assert!(reply(&agent, "finish_task", json!({"success": true, "args": null})).text.contains("saved flow"));
}

/// A provider's whole response, with these calls of `batch`.
fn response(format: ToolFormat, batches: &[Vec<Value>]) -> Value {
    let calls = batches.iter().enumerate().map(|(i, steps)| {
        let (id, input) = (format!("c{i}"), json!({"steps": steps}));
        let text = input.to_string();
        match format {
            ToolFormat::OpenAi => json!({"type": "function", "id": id, "function": {"name": "batch", "arguments": text}}),
            ToolFormat::Anthropic => json!({"type": "tool_use", "id": id, "name": "batch", "input": input}),
            _ => json!({"type": "function_call", "id": "fc", "call_id": id, "name": "batch", "arguments": text}),
        }
    });
    let calls: Value = calls.collect();
    match format {
        ToolFormat::OpenAi => json!({"choices": [{"message": {"content": null, "tool_calls": calls}}]}),
        ToolFormat::Anthropic => json!({"role": "assistant", "content": calls}),
        _ => json!({"output": calls}),
    }
}

#[test]
fn a_turn_runs_in_order_shows_its_pictures_and_stops_acting_at_a_failure() {
    let (agent, site) = (Agent::start(), shop::open(|_| {}));
    let places = [
        ["/0/content", "/3/content/1/image_url/url", "/1/content", "/2/content", "/2/tool_call_id"],
        ["/0/output/0/text", "/0/output/1/image_url", "/1/output", "/2/output", "/2/call_id"],
        [
            "/0/content/0/content/0/text",
            "/0/content/0/content/1/source/data",
            "/0/content/1/content/0/text",
            "/0/content/2/content/0/text",
            "/0/content/2/tool_use_id",
        ],
    ];
    for (format, places) in FORMATS.into_iter().zip(places) {
        let order = [shop::steps(&site, "wanted"), vec![json!({"tool": "screenshot"})]].concat();
        let miss = vec![step("click", json!({"target": "e9999"}))];
        let turn = response(format, &[order, miss, shop::steps(&site, "unwanted")]);
        let messages = json!(agent.dispatch(Toolset::Default, format, &turn).unwrap());
        let told = places.map(|place| messages.pointer(place).and_then(Value::as_str).expect(place));
        for (told, expected) in told.iter().zip(["Thanks", "iVBORw0KGgo", "NOT_FOUND: ", "not run", "c2"]) {
            assert!(told.contains(expected), "{expected} is not in {told}");
        }
        assert!(!told[0].contains("iVBORw0KGgo"));
        assert_eq!(
            agent.dispatch(Toolset::Default, format, &response(format, &[])).unwrap(),
            [] as [Value; 0]
        );
    }
    assert_eq!((shop::orders(&site, "wanted"), shop::orders(&site, "unwanted")), (3, 0));
}

#[test]
fn the_browser_set_is_one_tool_and_reaches_no_other() {
    let (agent, site) = (Agent::start(), shop::open(|_| {}));
    let call = |tool, arguments| agent.reply(Toolset::Browser, tool, arguments).unwrap();
    assert_eq!(names(Toolset::Browser), ["browser"]);
    assert!(!call("browser", json!({"action": "open", "url": site.url("/")})).is_error);
    let shot = json!({"action": "screenshot"});
    assert_eq!(call("browser", shot.clone()).images.len(), 1);
    let halted = call(
        "browser",
        json!({"action": "batch", "steps": [shot, {"action": "act", "kind": "click", "ref": "@e999"}]}),
    );
    assert_eq!((halted.is_error, halted.code, halted.images.len()), (true, Some(Code::NotFound), 1));
    assert!(call("scout", json!({})).text.contains("unknown tool"));
}

#[test]
fn the_hosts_own_faults_are_errors() {
    let (agent, cancel) = (Agent::start(), Cancel::new());
    let turn = response(ToolFormat::Anthropic, &[vec![json!({"tool": "scout"})]]);
    let fault = |format, turn: &Value| agent.dispatch(Toolset::Default, format, turn).unwrap_err().code();
    assert_eq!(fault(ToolFormat::OpenAi, &turn), Code::BadInput);
    assert_eq!(fault(ToolFormat::Anthropic, &json!([{"type": "tool_use", "name": "scout"}])), Code::BadInput);
    cancel.cancel();
    assert_eq!(cancel.run(|| fault(ToolFormat::Anthropic, &turn)), Code::Cancelled);
}

#[test]
fn the_skills_example_is_a_batch_that_runs() {
    let skill = std::fs::read_to_string(root().join("SKILL.md")).unwrap();
    let example = skill.split("```json").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let site = wellworn_tests::Site::with(|request| {
        Some(wellworn_tests::Response::html(match request.param("password") {
            Some(password) if password == "hunter2-hunter2" => "<h1>Welcome</h1>",
            _ => {
                "<form method=post><label>Email <input name=email></label>
                <label>Password <input type=password name=password></label><button>Log in</button></form>"
            }
        }))
    });
    let agent = Agent::with(|config| _ = config.secrets.insert("pass".into(), "hunter2-hunter2".into()));
    agent.goto(&site.url("/"));
    let told = reply(&agent, "batch", example.into());
    assert!(!told.is_error && told.text.contains("Welcome"), "{told:?}");
}
