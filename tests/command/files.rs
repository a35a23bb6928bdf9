//! Each kind of file that people write, saved in each way that their tools save it.

use serde_json::json;
use wellworn_tests::{Agent, Site, step};

use crate::shell::Shell;

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

/// A name for the file, which has accents and spaces, and its bytes.
fn savings(text: &str) -> [(&'static str, Vec<u8>); 8] {
    let windows = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{windows}");
    [
        ("plain é", text.into()),
        ("Notepad é", marked.clone().into()),
        ("PowerShell é", utf16(&marked, u16::to_le_bytes)),
        ("big-endian e\u{301}", utf16(&marked, u16::to_be_bytes)),
        ("no mark é", utf16(text, u16::to_le_bytes)),
        ("old Mac é", text.replace('\n', "\r").into()),
        ("blank lines é", format!("\n{text}\n\n \t\n").into()),
        ("DOS é", format!("{windows}\r\n\u{1a}").into()),
    ]
}

/// Runs the command with `FILE` saved in each way. Its output must always have `expected`.
#[track_caller]
fn reads(shell: &Shell, text: &str, command: &[&str], expected: &str) {
    for (name, bytes) in savings(text) {
        shell.write(name, bytes);
        let ran = shell.run(&Vec::from_iter(command.iter().map(|it| if *it == "FILE" { name } else { it })));
        assert!(ran.status == 0 && ran.out.contains(expected), "{name}: {ran:?}");
    }
}

/// Its one step gives its arguments back, and needs no browser.
fn echo() -> String {
    let step = json!({"tool": "run_code", "params": {"code": "`é ${args.a}`", "args": {"a": "${ARG:prénom}"}}, "as": "said"});
    let flow = json!({
        "version": 1, "name": "echo", "intent": "écho", "origin": "https://shop.test", "sideEffects": "mutating",
        "args": {"prénom": {"required": true}}, "steps": [step],
    });
    format!("{flow:#}")
}

fn with_echo() -> (Agent, Shell) {
    let agent = Agent::start();
    agent.host().call("import_flow", json!({"flow": format!("\u{feff}{}", echo())})).unwrap();
    agent.approve_flow("echo").unwrap();
    let shell = Shell::at(agent.home());
    (agent, shell)
}

#[test]
fn scripts_flows_macros_and_rows_read_the_same() {
    let (_agent, shell) = with_echo();
    let script = json!({"steps": [step("run_code", json!({"code": "'Zoë ' + '007'"}))]});
    reads(&shell, &format!("{script:#}"), &["run", "FILE"], "Zoë 007");
    // Any other flow would be proposed as a revision, and be pending.
    reads(&shell, &echo(), &["flows", "import", "FILE", "--json"], "\"status\": \"ready\"");
    for rows in ["Staff\n\nPRE\u{301}NOM;Note\n007;\n;\n", "{\"prénom\": \"007\"}\n"] {
        reads(&shell, rows, &["flows", "run", "echo", "--rows", "FILE"], "done {\"said\":\"é 007\"}\n");
    }
    let add = ["macros", "add", "m", "FILE", "--description=m", "--origin=https://shop.test", "--replace"];
    for (name, bytes) in savings("// é\nasync () => `é\n007`") {
        shell.write("FILE", bytes);
        shell.json(&add);
        assert_eq!(shell.json(&["macros", "run", "m"])["value"], "é\n007", "{name}");
    }
}

#[test]
fn secrets_and_saved_state_read_the_same() {
    let (site, folder) = (Site::start(), tempfile::tempdir().unwrap());
    let cookie = json!({"name": " sid ", "value": "007 ", "domain": " 127.0.0.1", "path": "/ "});
    let state = savings(&format!("{:#}", json!({"cookies": [cookie]})));
    for secrets in ["# é\nother=1\npass=007 é$x\t# why", "{\n\"pass\": \"007 é$x\"\n}"] {
        for ((name, secrets), (_, state)) in savings(secrets).into_iter().zip(&state) {
            let [secrets_file, state_file] =
                ["secrets", "state"].map(|it| folder.path().join(format!("{it} {name}")));
            std::fs::write(&secrets_file, secrets).and_then(|()| std::fs::write(&state_file, state)).unwrap();
            let agent = Agent::with(|config| {
                config.secrets_file = Some(secrets_file);
                (config.policy.cookies, config.policy.upload_dirs) = (true, vec![folder.path().into()]);
            });
            let before = site.hits("/hit");
            agent.ok("load_state", json!({"path": state_file, "confirm": true}));
            agent.goto(&site.url("/hit?pass=${SECRET:pass}"));
            let sent = site.requests().into_iter().filter(|it| it.path == "/hit").nth(before).unwrap();
            assert_eq!(
                (sent.param("pass").as_deref(), sent.header("Cookie")),
                (Some("007 é$x"), Some("sid=007"))
            );
        }
    }
}

#[test]
fn a_dot_env_file_reads_the_same() {
    let (site, shell) = (Site::start(), Shell::new());
    let browse = ["browse", "--prompt", "look", "--url", &site.page("<h1>Hello</h1>")];
    let text =
        format!("# é\nOTHER='\nOPENAI_MODEL=m\nOPENAI_BASE_URL={}\nOPENAI_API_KEY=007", site.url("/v1"));
    let asked = || Vec::from_iter(site.requests().into_iter().filter(|it| it.path.starts_with("/v1")));
    for (name, bytes) in savings(&text) {
        shell.write(".env", bytes);
        let (before, mut command) = (asked().len(), shell.command(&browse));
        let own = std::env::vars().map(|(name, _)| name);
        for name in own.filter(|name| name.starts_with("OPENAI_") || name.starts_with("TYPESAFE_")) {
            command.env_remove(name);
        }
        let ran = crate::shell::finish(&mut command);
        let key = asked().get(before).and_then(|it| it.header("Authorization").map(str::to_owned));
        assert_eq!(key.as_deref(), Some("Bearer 007"), "{name}: {ran:?}");
    }
}

#[test]
fn a_broken_or_ambiguous_file_is_named_with_its_line_and_the_cause() {
    let (_agent, shell) = with_echo();
    let (run, import) = (&["run", "f é"][..], &["flows", "import", "f é"][..]);
    let (secrets, rows) =
        (&["stats", "--secrets", "f é"][..], &["flows", "run", "echo", "--rows", "f é"][..]);
    let steps = |second: &str| format!("{{\"steps\": [\n{{\"tool\": \"get_url\"}},\n{second}]}}");
    for (command, text, line, cause) in [
        (run, steps("{\"tool\": \"clik\"}"), 3, "Did you mean \"click\"?"),
        (run, steps("{\"tool\": \"click\", \"params\": {\"target\":\n{\"rol\": \"a\"}}}"), 4, "\"role\""),
        (run, steps("{\"tool\": \"get_url\", \"expect\": [\n\n{\"assert\": \"urll\"}]}"), 5, "\"url\""),
        (run, steps("{\"tool\": \"click\",\n\"tool\": \"hover\"}"), 4, "gives \"tool\" a second value"),
        (run, steps("{“tool”: 1}"), 3, "straight double quotes"),
        (run, steps("// Save\n{}"), 3, "Remove the comment"),
        (run, steps("\u{a0}{}"), 3, "plain spaces"),
        (run, steps("\"C:\\Users\""), 3, "each backslash twice"),
        (run, steps("\"a").replace("]}", ""), 3, "not closed"),
        (run, "{\n\"stpes\": []}".to_owned(), 2, "\"steps\""),
        (import, echo().replace("https://shop.test", "shop"), 5, "not an origin"),
        (import, echo().replace("ARG:prénom", "ARG:prenom"), 13, "Did you mean \"prénom\"?"),
        (secrets, "a=hunter2\n\nb=\"hunter2".to_owned(), 3, "never closes"),
        (secrets, "a=1\nb\0=\0h\0".to_owned(), 2, "Save the file as UTF-8"),
        (secrets, "{\"a\": \"hunter2\",\n\"a\": \"hunter2!\"}".to_owned(), 2, "a second value"),
        (secrets, "{\"a\": \"hunter2\",\n\"pin\": 1234}".to_owned(), 2, "pin: must be text"),
        (rows, "prénom\nann\nLee, Ann".to_owned(), 3, "in quotes"),
        (rows, "{\"prénom\": \"ann\"}\n# bob".to_owned(), 2, "Remove the comment"),
    ] {
        for (saving, bytes) in savings(&text).into_iter().take(3) {
            shell.write("f é", bytes);
            let ran = shell.run(command);
            let mut numbers = ran.err.split("line ").skip(1).map(|it| it.split([' ', ':']).next());
            assert!(
                ran.status == 2
                    && ran.err.starts_with("error: f é: ")
                    && numbers.next().flatten() == Some(&line.to_string())
                    && ran.err.contains(cause)
                    && !ran.err.contains("hunter2"),
                "{text}, as {saving}: {ran:?}"
            );
        }
    }
}

#[test]
fn no_result_is_a_formula_to_a_spreadsheet() {
    let (agent, shell) = with_echo();
    agent.remove_flow("echo").unwrap();
    agent.import_flow(&serde_json::from_str(&echo().replace("`é ", "`")).unwrap()).unwrap();
    agent.approve_flow("echo").unwrap();
    let values = ["=1+1", "\t@SUM(A1)", "+1", "-1", "007", "a;=b \"é\"\n=c", "</script>${x}"];
    shell.write("rows.jsonl", values.map(|value| format!("{}\n", json!({"prénom": value}))).concat());
    let results = agent.home().join("résultats 1.csv");
    let run = |to: &str| shell.run(&["flows", "run", "echo", "--rows", "rows.jsonl", "--results", to]);
    assert_eq!([run("./rows.jsonl").status, run("no/folder.csv").status], [2, 3]);
    assert_eq!(shell.json(&["runs", "list"])["runs"], json!([]));

    assert_eq!(run(results.to_str().unwrap()).status, 0);
    assert!(std::fs::read_to_string(&results).unwrap().starts_with("\u{feff}\"line\",\"status\",\"runId\""));
    let mut table = csv::Reader::from_path(&results).unwrap();
    assert_eq!(&table.headers().unwrap()[5], "outputs.said");
    let cells = table.records().map(Result::unwrap).map(|row| format!("{} {}", &row[1], &row[5]));
    let expected = ["'=1+1", "'\t@SUM(A1)", "'+1", "'-1", values[4], values[5], values[6]];
    assert_eq!(Vec::from_iter(cells), expected.map(|it| format!("done {it}")));
}
