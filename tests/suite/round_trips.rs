//! How often a call waits for the browser, which is most of what it costs, and all the more with a remote one.

use serde_json::{Value, json};
use wellworn_tests::{Agent, Site, step};

const FORM: &str = "<label>Note <input id=note></label> <label><input type=checkbox> Gift</label>
    <label>Size <select><option>Small<option>Large</select></label>
    <button onclick='kept.append(note.value)'>Keep</button> <p id=kept></p>";

fn round_trips(agent: &Agent, tool: &str, params: Value) -> u64 {
    let before = agent.round_trips();
    let result = agent.ok(tool, params);
    assert!(result["outcome"].is_null() || result["outcome"] == "completed", "{result}");
    agent.round_trips() - before
}

fn keep(note: &str) -> [Value; 2] {
    [
        step("type", json!({"target": {"label": "Note"}, "text": note})),
        step("click", json!({"target": {"role": "button", "name": "Keep"}})),
    ]
}

#[test]
fn an_action_takes_three_and_a_look_one() {
    let site = Site::start();
    let agent = Agent::at(&site.page(FORM));
    let taken = [
        ("scout", json!({})),
        ("find", json!({"text": "Keep"})),
        ("get_text", json!({"selector": "button"})),
        ("type", json!({"target": {"label": "Note"}, "text": "a note of some length"})),
        ("click", json!({"target": {"role": "button", "name": "Keep"}})),
        ("select_option", json!({"target": {"label": "Size"}, "value": "Large"})),
        ("check", json!({"target": {"label": "Gift"}, "checked": true})),
    ]
    .map(|(tool, params)| format!("{tool} {}", round_trips(&agent, tool, params)));
    assert_eq!(taken.join(", "), "scout 1, find 1, get_text 1, type 3, click 3, select_option 3, check 4");
    assert_eq!(agent.read("#kept"), "a note of some length");
}

#[test]
fn a_batch_adds_none_and_nor_does_a_replay_on_a_page_that_is_unchanged() {
    let site = Site::start();
    let (agent, url) = (Agent::start(), site.page(FORM));
    agent.ok("start_task", json!({"intent": "keep a note", "url": url}));
    assert_eq!(round_trips(&agent, "batch", json!({"steps": keep("first")})), 6);
    agent.ok("finish_task", json!({"success": true}));

    // A page takes four. Being recorded, it is first looked for among the links; in a replay, writes are first limited.
    assert_eq!(round_trips(&agent, "navigate", json!({"url": url})), 1 + 4);
    let replay = json!({"name": "keep-a-note", "args": {"note": "second"}});
    assert_eq!(round_trips(&agent, "run_flow", replay), 1 + 4 + 6);
    assert_eq!(agent.read("#kept"), "second");
}

/// The page's clock is stopped below the hook, so that its timer fires early or never, however slow the machine is.
#[cfg(target_os = "linux")]
#[test]
fn an_animation_that_is_skipped_adds_two() {
    use wellworn_tests::{Launcher, quickest_browser};

    let stopped_clock = "{ performance.now = () => 0; const set = setTimeout; \
        setTimeout = (then, ms) => set(then, ms > 500 ? 1e9 : ms) }";
    let launcher = Launcher::new(&[("BROWSER", &quickest_browser().to_string_lossy())]);
    launcher.run_first(&format!(
        r#"mkfifo "$here/commands"
        sed -uz '/worldName/!s/"source":"/&{stopped_clock}/' <&3 >"$here/commands" 4>&- &
        exec 3<"$here/commands""#
    ));
    let (site, agent) =
        (Site::start(), Agent::with(|config| config.browser.executable = launcher.executable()));
    agent.goto(&site.page(
        "<button id=go>Go</button><script>go.onclick = () => {
          const ripple = document.body.appendChild(document.createElement('i'));
          ripple.animate({opacity: [1, 0]}, 1000).playbackRate = 1e-6;
          setTimeout(() => (go.textContent = 'Sent'), 1005);
        }</script>",
    ));
    assert_eq!(round_trips(&agent, "click", json!({"selector": "#go"})), 3 + 2);
    assert_eq!(agent.read("#go"), "Sent");
}
