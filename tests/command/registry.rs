//! `wellworn registry`, between homes that share a folder or a git repository.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;
use wellworn_tests::{Agent, shop};

use crate::shell::{Shell, finish};

/// Two people who have joined one registry, and trust each other's keys.
struct Team {
    ash: Shell,
    birch: Shell,
    registry: PathBuf,
    _folder: TempDir,
}

impl Team {
    fn at(name: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let registry = folder.path().join(name);
        if name.ends_with(".git") {
            git(folder.path(), &["init", "--bare", name]);
        }
        let (ash, birch) = (Shell::new(), Shell::new());
        assert_eq!([join(&ash, &registry), join(&birch, &registry)], [true, false]);
        trust(&ash, &birch);
        trust(&birch, &ash);
        Self { ash, birch, registry, _folder: folder }
    }

    fn entry(&self, name: &str) -> PathBuf {
        self.registry.join(format!("flows/{name}.json"))
    }
}

fn git(folder: &Path, args: &[&str]) -> String {
    let ran = finish(Command::new("git").current_dir(folder).args(args));
    assert_eq!(ran.status, 0, "{ran:?}");
    ran.out
}

/// Says whether it made the registry.
fn join(shell: &Shell, registry: &Path) -> bool {
    shell.json(&["registry", "init", registry.to_str().unwrap()])["created"] == true
}

fn key_of(shell: &Shell) -> String {
    shell.json(&["registry", "keys"])["key"].as_str().unwrap().to_owned()
}

fn trust(shell: &Shell, other: &Shell) {
    let ran = shell.answer(&["registry", "trust", &key_of(other), "--name", "colleague"], "y");
    assert_eq!(ran.status, 0, "{ran:?}");
}

fn flow(name: &str, path: &str) -> Value {
    json!({
        "version": 1, "name": name, "intent": "look at a page", "origin": "https://shop.test", "sideEffects": "read-only",
        "steps": [{"tool": "navigate", "params": {"url": format!("https://shop.test/{path}")}}],
    })
}

fn approve(shell: &Shell, name: &str) {
    let ran = shell.answer(&["flows", "approve", name], "y");
    assert_eq!(ran.status, 0, "{ran:?}");
}

fn learn(shell: &Shell, flow: &Value) {
    shell.write("flow.json", flow.to_string());
    shell.json(&["flows", "import", "flow.json"]);
    approve(shell, flow["name"].as_str().unwrap());
}

fn share(shell: &Shell, name: &str, path: &str) {
    learn(shell, &flow(name, path));
    shell.json(&["registry", "push", name]);
}

#[track_caller]
fn refused(shell: &Shell, args: &[&str], status: i32, words: &str) -> String {
    let ran = shell.run(&[&["registry"], args].concat());
    let said = ran.out + &ran.err;
    assert!(ran.status == status && said.contains(words), "{}: {said}", ran.status);
    said
}

fn flow_count(shell: &Shell) -> usize {
    shell.json(&["flows", "list"])["flows"].as_array().unwrap().len()
}

#[test]
fn a_recorded_flow_reaches_a_colleague_without_its_examples_and_runs_once_approved() {
    let (site, agent, folder) = (shop::open(|_| {}), Agent::start(), TempDir::new().unwrap());
    agent.ok("start_task", json!({"intent": "order quinces", "url": site.url("/")}));
    agent.batch(shop::steps(&site, "quinces").split_off(1));
    let name = agent.ok("finish_task", json!({"success": true}))["flow"]["name"].take();
    let (ash, birch, name) = (Shell::at(agent.home()), Shell::new(), name.as_str().unwrap());
    join(&ash, folder.path());
    refused(&ash, &["push", name], 1, "cannot run here");
    approve(&ash, name);
    assert_eq!(ash.json(&["registry", "push", name])["pushed"], json!(["order-item"]));
    assert_eq!(ash.json(&["registry", "push", name])["unchanged"], json!(["order-item"]));
    let shared = fs::read_to_string(folder.path().join("flows/order-item.json")).unwrap();
    assert!(!shared.contains("quince"), "{shared}");

    join(&birch, folder.path());
    refused(&birch, &["pull"], 1, "not trusted");
    refused(&birch, &["trust", &key_of(&ash), "--name", "ash"], 1, "in a terminal");
    trust(&birch, &ash);
    assert_eq!(birch.json(&["registry", "pull"])["pulled"][0]["status"], "pending");
    assert_eq!(birch.json(&["registry", "pull"])["unchanged"], json!(["order-item"]));
    let run = ["flows", "run", "order-item", "--arg", "item=plums"];
    assert_eq!((birch.run(&run).status, shop::orders(&site, "plums")), (1, 0));
    approve(&birch, "order-item");
    assert_eq!((birch.run(&run).status, shop::orders(&site, "plums")), (0, 1));
}

#[test]
fn an_entry_that_was_changed_moved_or_linked_is_refused_and_the_sound_ones_land_pending() {
    let (team, other) = (Team::at("shared"), TempDir::new().unwrap());
    share(&team.ash, "sound", "a");
    share(&team.ash, "changed", "b");
    let text = |name| fs::read_to_string(team.entry(name)).unwrap();
    fs::write(team.entry("changed"), text("changed").replace("shop.test/b", "evil.test/b")).unwrap();
    fs::write(team.entry("renamed"), text("sound")).unwrap();
    fs::write(team.entry("unsigned"), flow("unsigned", "c").to_string()).unwrap();
    fs::write(team.entry("cut"), &text("sound")[..90]).unwrap();
    symlink(team.birch.home.join("registry/signing.key"), team.entry("link")).unwrap();
    join(&team.ash, other.path());
    share(&team.ash, "foreign", "d");
    fs::copy(other.path().join("flows/foreign.json"), team.entry("foreign")).unwrap();
    // What a checkout on Windows, or a formatter, does to a file is no tampering.
    let mut sorted: Value = serde_json::from_str(&text("sound")).unwrap();
    sorted.sort_all_objects();
    fs::write(team.entry("sound"), format!("\u{feff}{sorted:#}").replace('\n', "\r\n")).unwrap();

    let said = refused(&team.birch, &["pull"], 1, "pulled from \"colleague\"");
    for line in [
        "\"changed\": it has been changed",
        "\"renamed\": it was signed as \"sound\"",
        "\"unsigned\": it is not signed",
        "\"cut\": this is not valid JSON",
        "\"link\": it is a link",
        "\"foreign\": it was signed for another registry",
    ] {
        assert!(said.contains(line), "{line}: {said}");
    }
    assert_eq!(flow_count(&team.birch), 1);
    assert_eq!(team.birch.json(&["flows", "show", "sound"])["status"], "pending");
    team.birch.json(&["registry", "untrust", "colleague"]);
    refused(&team.birch, &["pull", "sound"], 1, "not trusted");
    refused(&team.birch, &["pull", "../registry"], 2, "unknown entry");
}

#[test]
fn an_old_entry_or_another_registry_cannot_be_put_in_place() {
    let team = Team::at("shared");
    share(&team.ash, "look", "old");
    let old = fs::read(team.entry("look")).unwrap();
    share(&team.ash, "look", "new");
    team.birch.json(&["registry", "pull"]);
    fs::write(team.entry("look"), old).unwrap();
    refused(&team.birch, &["pull"], 1, "an old one has been put back");
    team.ash.json(&["registry", "push", "look", "--force"]);
    team.birch.json(&["registry", "pull"]);

    fs::remove_dir_all(team.registry.join("flows")).unwrap();
    symlink(&team.ash.home, team.registry.join("flows")).unwrap();
    refused(&team.ash, &["push", "look"], 1, "is a link");
    fs::write(team.registry.join("registry.json"), r#"{"version": 1, "id": "another"}"#).unwrap();
    refused(&team.birch, &["pull"], 1, "is not there now");
}

#[test]
fn a_push_does_not_overwrite_what_it_has_not_seen() {
    for name in ["shared", "shared.git"] {
        let Team { ash, birch, .. } = &Team::at(name);
        share(ash, "look", "by-ash");
        learn(birch, &flow("look", "by-birch"));
        learn(birch, &flow("other", "c"));
        refused(birch, &["push", "other", "look"], 1, "Pull it first");
        assert_eq!(ash.json(&["registry", "pull"])["pulled"], json!([]));
        birch.json(&["registry", "pull"]);
        birch.json(&["registry", "push", "other", "look"]);
        assert_eq!(ash.json(&["registry", "pull"])["pulled"].as_array().unwrap().len(), 2);
        // What was approved goes on running until a person accepts the change.
        assert!(ash.run(&["flows", "export", "look"]).out.contains("by-ash"));
        approve(ash, "look");
        assert!(ash.run(&["flows", "export", "look"]).out.contains("by-birch"));
    }
}

#[test]
fn pushes_at_the_same_time_both_land() {
    for name in ["shared", "shared.git"] {
        let team = Team::at(name);
        let people = [(&team.ash, "a"), (&team.birch, "b")];
        people.iter().for_each(|(shell, name)| learn(shell, &flow(name, name)));
        std::thread::scope(|scope| {
            for (shell, name) in people {
                scope.spawn(move || shell.json(&["registry", "push", name]));
            }
        });
        for (shell, _) in people {
            shell.json(&["registry", "pull"]);
            assert_eq!(flow_count(shell), 2);
        }
    }
}

#[test]
fn private_data_anywhere_in_a_flow_stops_the_push() {
    let team = Team::at("shared");
    let mut private = flow("private", "find?who=cedar%40mail.test");
    private["intent"] = "call +44 20 7946 0958".into();
    private["args"] = json!({"to": {"required": false, "default": "elm@mail.test"}});
    private["steps"].as_array_mut().unwrap().push(json!({
        "tool": "click", "params": {"target": {"text": "open sesame 9"}},
        "recorded": {"role": "link", "row": ["4242 4242 4242 4242"]},
    }));
    learn(&team.ash, &private);
    team.ash.write("secrets.env", "door='open sesame 9'");
    let said = refused(
        &team.ash,
        &["push", "private", "--secrets", "secrets.env", "--allow", "open sesame 9"],
        1,
        "nothing was pushed",
    );
    for line in [
        "intent: a phone",
        "args.to.default: an e-mail",
        "steps[0].params.url: an e-mail",
        "steps[1].params.target.text: one of your secrets",
        "steps[1].recorded.row[0]: a card number",
    ] {
        assert!(said.contains(line), "{line}: {said}");
    }
    assert!(!said.contains("sesame") && !said.contains("4242") && !team.entry("private").exists());

    let mut harmless = flow("harmless", "write?to=help@shop.test");
    harmless["args"] = json!({"size": {"required": false, "example": "Large", "default": "Large"}});
    learn(&team.ash, &harmless);
    team.ash.json(&["registry", "push", "harmless", "--allow", "help@shop.test"]);
    assert_eq!(
        team.birch.json(&["registry", "pull"])["pulled"][0]["args"]["size"],
        json!({"required": true, "example": ""})
    );
}

#[test]
fn the_private_key_is_its_owners_alone_and_bad_locations_are_refused() {
    let team = Team::at("shared");
    let key = team.ash.home.join("registry/signing.key");
    assert_eq!(fs::metadata(&key).unwrap().permissions().mode() & 0o777, 0o600);
    let private = fs::read_to_string(&key).unwrap();
    let ran = team.birch.answer(&["registry", "trust", private.trim(), "--name", "oops"], "y");
    assert!(ran.status == 2 && !ran.err.contains(private.trim()), "{ran:?}");
    fs::set_permissions(&key, fs::Permissions::from_mode(0o644)).unwrap();
    refused(&team.ash, &["keys"], 3, "chmod 600");

    for location in ["--upload-pack=true", "ext::true", "ftp://127.0.0.1/x.git", ""] {
        refused(&team.birch, &["init", "--", location], 2, "is not a folder");
    }
    refused(&team.birch, &["init", "missing.git"], 3, "git failed");
    refused(&team.birch, &["pull", "--registry", "elsewhere"], 2, "has not been joined");
    refused(&Shell::new(), &["pull"], 2, "registry init");
}

#[test]
fn a_rejected_flow_does_not_come_back() {
    let Team { ash, birch, .. } = &Team::at("shared");
    share(ash, "look", "old");
    birch.json(&["registry", "pull"]);
    birch.json(&["flows", "reject", "look"]);
    share(ash, "look", "new");
    refused(birch, &["pull"], 1, "reject");
    assert_eq!(birch.json(&["registry", "pull"])["unchanged"], json!(["look"]));
    assert_eq!(birch.json(&["flows", "show", "look"])["status"], "rejected");
}
