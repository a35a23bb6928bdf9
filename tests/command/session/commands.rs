//! What the commands print, and those that go with a session.

use std::fs;
use std::io::{Read, Write};

use serde_json::json;
use wellworn_tests::{Site, root, shop};

use super::{Terminal, advice, sees};

#[test]
fn each_failure_ends_with_a_command_that_works() {
    let (site, sh) = (Site::start(), Terminal::new());
    let url = site.page("<button onclick='confirm(`Sure?`) && fetch(`/hit`)'>Drop</button><p>Still here");
    // Neither the home nor the name is in the environment of the advised command.
    let own = "--session 'shöp' --home 'other home'";
    sh.ok(&format!("wellworn open {url} {own}"));
    for (words, code, shown) in [
        ("click e99", "NOT_FOUND", r#"button "Drop""#),
        ("call click '{\"targt\": 1}'", "BAD_INPUT", "target"),
        ("call clack", "BAD_INPUT", "get_text"),
        ("call click '{not JSON'", "BAD_INPUT", "target"),
        ("call close_tab '{\"tab\": \"t9\"}'", "NO_TAB", "t1"),
    ] {
        let said = sh.fails(&format!("wellworn {words} {own}"), code);
        assert!(sh.ok(advice(&said)).contains(shown), "{said}");
    }
    sh.ok(&format!("wellworn click Drop {own}"));
    sh.ok(advice(&sh.fails(&format!("wellworn scout {own}"), "DIALOG_OPEN")));
    assert!(sh.ok(&format!("wellworn find still {own} && wellworn close {own}")).contains("Still here"));
    assert_eq!(site.hits("/hit"), 0);
}

#[test]
fn text_reaches_the_page_as_it_was_written_and_a_picture_is_a_file() {
    let (site, sh) = (Site::start(), Terminal::new());
    let url =
        site.page("<form action=/submit><label>Note <input name=note></label><button>Send</button></form>");
    for note in ["--help me", "{\"a\": 1}", "e5", "300.0", "a=b 'c' $d"] {
        let page = sh.ok(&format!("wellworn open {url}"));
        assert_eq!(sh.run(&["type", sees(&page, "textbox"), note]).status, 0);
        sh.ok("wellworn click Send");
        let sent = site.requests().into_iter().rfind(|it| it.path == "/submit").unwrap();
        assert_eq!(sent.param("note").unwrap(), note);
    }
    let shot = sh.ok("wellworn call screenshot");
    let file = shot.trim_end().rsplit_once("picture: ").unwrap().1;
    assert!(fs::read(file).unwrap().starts_with(b"\x89PNG"));
    // With a URL, it has a browser of its own.
    assert!(sh.ok(&format!("wellworn scout {}", site.page("<h1>Apart</h1>"))).contains("Apart"));
    assert!(!sh.ok("wellworn scout && wellworn close").contains("Apart") && fs::metadata(file).is_err());
}

#[test]
fn the_live_view_is_served() {
    let (site, sh) = (Site::start(), Terminal::new());
    sh.ok(&format!("wellworn open {} --allow-live-view", site.page("Hi")));
    let told = sh.ok("wellworn view --no-open");
    let url = told.split_whitespace().find_map(|word| word.strip_prefix("http://")).expect(&told);
    let (host, path) = url.split_once('/').unwrap();
    let (mut stream, mut status) = (std::net::TcpStream::connect(host).unwrap(), [0; 12]);
    write!(stream, "GET /{} HTTP/1.1\r\nHost: {host}\r\n\r\n", path.split('#').next().unwrap()).unwrap();
    stream.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 200");
    sh.ok("wellworn close");
}

#[test]
fn a_script_is_run_from_standard_input() {
    let (site, sh) = (shop::open(|_| {}), Terminal::new());
    sh.write("order.json", format!("\u{feff}{}", json!({"steps": shop::steps(&site, "kettle")})));
    assert!(sh.ok("cat order.json | wellworn run -").contains("Thanks"));
    assert_eq!(shop::orders(&site, "kettle"), 1);
    sh.fails("echo '{\"steps\": [' | wellworn run -", "standard input");
}

#[test]
fn the_skill_is_installed_where_agents_look() {
    let (sh, skill) = (Terminal::new(), fs::read_to_string(root().join("cli/skill/SKILL.md")).unwrap());
    assert_eq!(sh.ok("wellworn skill show"), skill);
    sh.ok("mkdir .claude && HOME=$PWD wellworn skill install && wellworn skill install --dir own");
    for folder in [".agents/skills", ".claude/skills", "own"] {
        let file = sh.folder.path().join(folder).join("wellworn-shell/SKILL.md");
        assert_eq!(fs::read_to_string(file).unwrap(), skill);
    }
    sh.fails("wellworn skill install --dir own/wellworn-shell/SKILL.md", "SKILL.md");
}

#[test]
fn bash_completes_a_command_and_a_flag() {
    let sh = Terminal::new();
    sh.write(
        "try.sh",
        r#"source <(wellworn completions bash)
        complete_words() { COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _wellworn wellworn "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"; }
        complete_words wellworn clo; complete_words wellworn open --int"#,
    );
    assert_eq!(sh.ok("bash try.sh"), "close\n--intent\n");
    assert!(sh.ok("wellworn completions zsh").starts_with("#compdef wellworn"));
}
