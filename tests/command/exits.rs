//! What each command prints, and what its exit status says.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use wellworn_tests::{Site, step};

use crate::shell::{Shell, finish};

const FORM: &str = r#"<form method=post action=/submit><label>Title <input name=title></label>
    <label>Passphrase <input type=password name=pass></label><label>Note <input name=note></label><button>Publish</button></form>"#;

fn script(site: &Site) -> Value {
    json!({"version": 1, "name": "publish", "steps": [
        step("navigate", json!({"url": site.page(FORM)})),
        step("type", json!({"target": {"label": "Title"}, "text": "Café"})),
        step("type", json!({"target": {"label": "Passphrase"}, "text": "open sesame!"})),
        step("type", json!({"target": {"label": "Note"}, "text": "first"})),
        step("click", json!({"target": {"role": "button", "name": "Publish"}})),
    ]})
}

fn posted(site: &Site) -> Vec<String> {
    site.requests().iter().filter(|request| request.path == "/submit").map(|request| request.text()).collect()
}

#[test]
fn a_script_becomes_a_flow_that_a_person_approves() {
    let (site, shell) = (Site::start(), Shell::new());
    shell.write("publish.json", script(&site).to_string());
    assert_eq!(shell.json(&["run", "publish.json", "--intent", "publish a post"])["outcome"], "completed");
    assert_eq!(shell.json(&["flows", "list"])["flows"], json!([]));
    assert_eq!(shell.json(&["flows", "compile"])["flows"][0]["name"], "publish-a-post");
    assert_eq!(shell.json(&["flows", "compile"])["flows"], json!([]));

    let found = &shell.json(&["flows", "find", "--intent", "publishing posts", "--origin", &site.origin()])["candidates"]
        [0];
    assert_eq!((&found["sideEffects"], &found["runnable"]), (&json!("mutating"), &json!(false)));
    assert_eq!(
        found["args"],
        json!({"note": {"required": true, "example": "first"}, "title": {"required": true, "example": "Café"}})
    );
    assert_eq!(
        shell.json(&["flows", "show", "publish-a-post"])["steps"][2]["params"]["text"],
        "${SECRET:passphrase}"
    );
    assert!(!String::from_utf8_lossy(&shell.stored_bytes()).contains("sesame"));

    let approve = ["flows", "approve", "publish-a-post"];
    let run = [
        "flows",
        "run",
        "publish-a-post",
        "--arg",
        "title=a=b ${ARG:note}",
        "--arg",
        "note=2",
        "--secrets",
        "s.env",
    ];
    shell.write("s.env", "passphrase=$HOME #1\r\n");
    let (piped, declined) = (shell.run(&approve), shell.answer(&approve, ""));
    assert!(piped.status == 1 && piped.err.contains("in a terminal"), "{piped:?}");
    assert!(
        declined.status == 1
            && declined.err.contains(r#"click button "Publish""#)
            && declined.err.contains("[y/N]"),
        "{declined:?}"
    );
    assert_eq!((shell.run(&run).status, posted(&site).len()), (1, 1));

    assert_eq!(shell.answer(&approve, "y").status, 0);
    assert_eq!(shell.run(&run[..7]).status, 2, "the secret is missing");
    assert_eq!(shell.run(&run).status, 0);
    assert_eq!(posted(&site)[1..], ["title=a%3Db+%24%7BARG%3Anote%7D&pass=%24HOME&note=2"]);

    for (path, mode) in [(shell.home.clone(), 0o700), (shell.home.join("wellworn.db"), 0o600)] {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, mode);
    }
}

#[test]
fn scripts_are_read_as_editors_save_them() {
    let (site, shell) = (Site::start(), Shell::new());
    let text = format!("\u{feff}{:#}\n\n", script(&site)).replace('\n', "\r\n");
    shell.write("utf 8.json", &text);
    shell.write("utf 16.json", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    for name in ["utf 8.json", "utf 16.json"] {
        assert_eq!(shell.run(&["run", name]).status, 0);
    }
    assert_eq!(posted(&site), ["title=Caf%C3%A9&pass=open+sesame%21&note=first"; 2]);

    shell.write("latin.json", b"{\n\"name\": \"caf\xe9\"}");
    shell.write("comma.json", "{\"steps\": [\n{},\n]}");
    for (name, said) in [
        ("latin.json", "latin.json: line 2 is not UTF-8"),
        ("comma.json", "line 3"),
        ("none.json", "none.json: No such file"),
    ] {
        let ran = shell.run(&["run", name]);
        assert!(ran.status == 2 && ran.err.contains(said) && ran.out.is_empty(), "{ran:?}");
    }
}

#[test]
fn the_exit_status_tells_a_failed_task_from_bad_input_and_a_bad_machine() {
    let (site, shell) = (Site::start(), Shell::new());
    let mut halting = script(&site);
    halting["steps"][4]["params"] = json!({"target": {"text": "Retract"}, "timeoutMs": 700});
    shell.write("halting.json", halting.to_string());
    let halted = shell.run(&["run", "halting.json", "--intent", "retract a post"]);
    assert!(halted.status == 1 && halted.out.starts_with("halted after 4 steps"), "{halted:?}");
    assert_eq!(
        shell.json(&["flows", "compile"])["skipped"],
        json!([{"recording": 1, "reason": "the task failed"}])
    );

    let bad = shell.run(&["scout", "file:///etc/hostname", "--json"]);
    assert_eq!(
        (bad.status, &serde_json::from_str::<Value>(&bad.out).unwrap()["code"]),
        (2, &json!("BAD_INPUT"))
    );
    assert_eq!(shell.run(&["flows", "show", "nothing"]).status, 2);
    assert_eq!(shell.run(&["flows", "run", "x", "--arg", "novalue"]).status, 2);

    for args in [&["run", "halting.json"][..], &["doctor"]] {
        let ran = finish(shell.command(args).env("WELLWORN_BROWSER", "/no/such/browser"));
        assert!(ran.status == 3 && format!("{ran:?}").contains("WELLWORN_BROWSER"), "{ran:?}");
    }
    assert_eq!(shell.json(&["doctor"])["ok"], true);
    assert!(shell.run(&["scout", &site.page(FORM)]).out.contains(r#"button "Publish""#));
    assert!(posted(&site).is_empty());
}

#[test]
fn a_damaged_or_newer_store_is_left_untouched() {
    let shell = Shell::new();
    shell.json(&["flows", "list"]);
    let path = shell.home.join("wellworn.db");
    let mut newer = std::fs::read(&path).unwrap();
    // SQLite's header holds the journal mode at 18, and the schema's version at 60.
    assert_eq!((newer[18], &newer[60..64]), (2, &[0, 0, 0, 5][..]));
    newer[63] = 99;
    for (bytes, said) in [(newer, "a newer Wellworn"), (vec![7; 4096], "left untouched")] {
        std::fs::write(&path, &bytes).unwrap();
        let ran = shell.run(&["flows", "list"]);
        assert!(ran.status == 3 && ran.err.contains(said), "{ran:?}");
        assert_eq!(std::fs::read(&path).unwrap(), bytes);
    }
}
