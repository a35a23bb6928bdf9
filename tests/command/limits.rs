//! Past a limit the refusal names it, in a process that would be killed for taking much memory or processor time.

use std::io::{BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::process::Command;
use std::{fs, io, thread};

use serde_json::{Value, json};
use wellworn::Code;
use wellworn_tests::{Agent, Response, Site, step};

use crate::shell::{Ran, Shell, finish};

/// The browser inherits the caps, each of its processes for itself.
fn run_capped(shell: &Shell, megabytes: u32, args: &[&str]) -> Ran {
    let (plain, mut capped) = (shell.command(args), Command::new("sh"));
    let script = format!("ulimit -S -d {} && ulimit -S -t 60 && exec \"$0\" \"$@\"", megabytes * 1024);
    capped.arg("-c").arg(script).arg(plain.get_program()).args(args);
    capped.current_dir(plain.get_current_dir().unwrap()).env("WELLWORN_HOME", &shell.home);
    finish(capped.env_remove("WELLWORN_SECRETS"))
}

/// What came of each step, none of which halts the run: its error, or else its result.
fn outcomes(steps: impl IntoIterator<Item = Value>) -> Vec<String> {
    let (shell, mut steps) = (Shell::new(), Vec::from_iter(steps));
    steps.iter_mut().for_each(|step| step["onError"] = "continue".into());
    shell.write("script.json", json!({"steps": steps}).to_string());
    let ran = run_capped(&shell, 2048, &["run", "script.json", "--json"]);
    let report: Value = ran.out.parse().unwrap_or_else(|_| panic!("{ran:?}"));
    let outcome = |i: usize| {
        let datum = report["data"].as_array().into_iter().flatten().find(|datum| datum["i"] == i);
        report["steps"][i].get("error").or(datum).unwrap_or(&report["steps"][i]["ok"]).to_string()
    };
    (0..steps.len()).map(outcome).collect()
}

/// Each step, and what its outcome must hold.
#[track_caller]
fn expect<const N: usize>(cases: [(Value, &str); N]) {
    let seen = outcomes(cases.iter().map(|(step, _)| step.clone()));
    for (i, ((_, wanted), seen)) in cases.iter().zip(&seen).enumerate() {
        assert!(seen.contains(wanted), "step {i} should say {wanted:?}: {seen:.500}");
    }
}

fn js(code: &str) -> Value {
    step("run_js", json!({"code": code}))
}

/// Serves 4 MB of a file that never ends, with these headers.
fn unending(headers: &'static str) -> String {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let url = format!("http://{}/file.bin", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            thread::spawn(move || {
                _ = stream.read(&mut [0; 4096])?;
                write!(stream, "HTTP/1.1 200 OK\r\nContent-Type: application/octet-stream\r\n{headers}\r\n")?;
                stream.write_all(&vec![b'a'; 4 << 20])?;
                io::copy(&mut BufReader::new(stream), &mut io::sink())
            });
        }
    });
    url
}

#[test]
fn input_over_a_limit_is_refused_before_any_step_runs() {
    let (site, shell) = (Site::start(), Shell::new());
    let first = step("navigate", json!({"url": site.url("/hit")}));
    let script = |rest: &str| format!(r#"{{"steps": [{first}, {rest}]}}"#);
    let with = |tool, params| script(&step(tool, params).to_string());
    let within =
        |levels| format!(r#"{}"e1"{}"#, r#"{"css": "a", "within": "#.repeat(levels), "}".repeat(levels));
    let nested =
        |levels| script(&format!(r#"{{"tool": "click", "params": {{"target": {}}}}}"#, within(levels)));
    let glob = json!({"assert": "network", "url": "*a".repeat(20_000)});
    let arg = format!("x={}", "a".repeat(100_000));
    for (text, limit) in [
        (with("run_js", json!({"code": "1".repeat(17 << 20)})), "16 MB. Split it"),
        (script(&[r#"{"tool": "get_url"}"#; 50_000].join(",")), "50,000 steps. Split it"),
        (nested(100), "100 levels of nesting. Flatten it"),
        (nested(100_000), "100 levels of nesting. Flatten it"),
        (with("run_js", json!({"code": "1", "args": vec!["${ARG:x}"; 100_000]})), "16 MB. Use shorter"),
        (with("find", json!({"regex": r"\w".repeat(1_000_000)})), "32 KB. Shorten it"),
        (script(&json!({"tool": "reload", "expect": [glob]}).to_string()), "32 KB. Shorten it"),
        (with("get_text", json!({"match": "((a{1000}){1000}){1000}"})), "4 MB. Use smaller"),
    ] {
        shell.write("script.json", text);
        let ran = run_capped(&shell, 256, &["run", "script.json", "--arg", &arg]);
        assert!(
            ran.status == 2 && ran.err.contains(&format!("over the limit of {limit}")),
            "{limit}: {ran:?}"
        );
    }
    assert_eq!(site.hits("/hit"), 0);

    shell.write("flow.json", json!({"version": 1, "steps": vec![json!({}); 50_001]}).to_string());
    for (args, limit) in [
        (&["flows", "import", "flow.json"][..], "50,000 steps"),
        (&["run", "/dev/zero"], "16 MB"),
        (&["scout", &site.url("/hit"), "--secrets", "/dev/zero"], "128 MB"),
    ] {
        let ran = run_capped(&shell, 512, args);
        assert!(
            ran.status == 2 && ran.err.contains(&format!("over the limit of {limit}")),
            "{limit}: {ran:?}"
        );
    }
}

#[test]
fn a_page_over_a_limit_is_refused_and_the_tab_goes_on() {
    let site = Site::start();
    let open = |html: &str| step("navigate", json!({"url": site.page(format!("<button>Go</button>{html}"))}));
    let (scout, go) = (step("scout", json!({})), step("click", json!({"target": {"text": "Go"}})));
    let nest = |inner: &str| {
        format!("<div hidden id=a></div><script>for (let i = 0, at = a; i < 1500; i++) at = {inner}</script>")
    };
    let deep = nest("at.appendChild(document.createElement('div'))");
    let deep_in_roots = nest("at.attachShadow({mode: 'open'}).appendChild(document.createElement('div'))");
    let spans =
        format!("<table><tr>{}{}</table>", "<td colspan=1000 rowspan=0>".repeat(50), "<tr><td>a".repeat(50));
    let selector = format!("{}a{}", ":is(".repeat(100_000), ")".repeat(100_000));
    let (too_many, too_deep) =
        ("limit of 1,000,000 elements. Open", "limit of 1,000 levels of nesting. Open");
    expect([
        (open("<div hidden id=a></div><script>a.innerHTML = '<br>'.repeat(1e6)</script>"), "true"),
        (scout.clone(), too_many),
        (step("find", json!({"text": "Go"})), too_many),
        (step("extract", json!({"container": "br"})), too_many),
        (go.clone(), too_many),
        (js("a.childElementCount"), "1000000"),
        (open(&deep), "true"),
        (step("get_html", json!({})), too_deep),
        (step("snapshot", json!({})), too_deep),
        (open(&deep_in_roots), "true"),
        (step("get_markdown", json!({})), too_deep),
        (open(&format!("<iframe src='{}'></iframe>", site.page(&deep))), "true"),
        (scout, "Go"),
        (step("find", json!({"text": "Go"})), "Go"),
        (open("<p hidden id=a></p><script>a.append('a'.repeat(65e6))</script>"), "true"),
        (step("get_html", json!({})), "limit of 64,000,000 characters. Give a target"),
        (step("get_html", json!({"selector": "button"})), "<button>Go"),
        (open(&spans), "true"),
        (step("extract", json!({"container": "table"})), "limit of 1,000,000 cells. Use extract"),
        (step("click", json!({"selector": selector})), "limit of 100 levels of brackets"),
        (go, "true"),
    ]);
}

#[test]
fn every_walk_reaches_the_bottom_of_the_deepest_page() {
    let site = Site::start();
    // With html, body and the button, that is 1,000 levels.
    let page = site.page(
        "<body><script>
        let at = document.body;
        for (let i = 0; i < 997; i++) at = at.appendChild(document.createElement(['div', 'ul', 'li'][i % 3]));
        at.innerHTML = `<button onclick=\"fetch('/hit')\">Bottom</button>`</script>",
    );
    let look = |tool| (step(tool, json!({"maxTokens": 1_000_000})), "Bottom");
    let nested =
        (0..90).fold(json!({"css": "body"}), |within, _| json!({"css": ":scope > *", "within": within}));
    expect([
        (step("navigate", json!({"url": page})), "true"),
        look("scout"),
        look("snapshot"),
        look("get_text"),
        look("get_html"),
        look("get_markdown"),
        (step("find", json!({"text": "bottom"})), "Bottom"),
        (step("extract", json!({"container": "body"})), "Bottom"),
        // Tried by every choice of ancestors, this would never end.
        (step("extract", json!({"container": "p div div div div div div button:visible"})), "no rows"),
        (step("click", json!({"target": {"text": "Bottom", "within": nested}})), "true"),
    ]);
    assert_eq!(site.hits("/hit"), 1);
}

#[test]
fn bodies_stop_at_their_limits() {
    let site = Site::with(|request| (request.path == "/large").then(|| Response::text("a".repeat(33 << 20))));
    let mut read = js("(await (await fetch('/large')).text()).length");
    read["expect"] = json!([{"assert": "network", "url": "/large", "body": {"contains": "a"}}]);
    read["params"]["timeoutMs"] = 60_000.into();
    expect([
        (step("navigate", json!({"url": site.page("")})), "true"),
        (read, "limit of 32 MB"),
        (step("fetch", json!({"url": unending("")})), "body cut at 256 KB"),
    ]);
}

#[test]
fn a_download_that_announces_too_much_is_stopped_at_once() {
    let url = unending("Content-Length: 9000000000\r\n");
    expect([(step("download", json!({"url": url})), "limit of 8 GB. It was not kept")]);
}

#[test]
fn the_host_sets_the_limit_of_a_download_and_none_over_it_is_kept() {
    let site = Site::with(|request| {
        Some(Response::bytes("application/octet-stream", vec![b'a'; request.param("bytes")?.parse().ok()?]))
    });
    let agent = Agent::with(|config| config.policy.max_download_bytes = 1 << 20);
    let sized = |bytes: usize| site.url(&format!("/file.bin?bytes={bytes}"));
    for url in [unending(""), sized((1 << 20) + 1)] {
        let error = agent.fails("download", json!({"url": url}), Code::TooLarge);
        assert!(error.to_string().contains("limit of 1 MB"), "{error}");
    }
    assert_eq!(agent.ok("download", json!({"url": sized(1 << 20)}))["bytes"], 1 << 20);
    // The folder for what is still arriving is removed only once it is empty.
    assert_eq!(fs::read_dir(agent.home().join("downloads")).unwrap().count(), 1);
}
