//! `wellworn install`, against a mirror on loopback whose archive wraps the machine's own browser.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::fs;
use std::io::{Cursor, Write};
use std::process::Stdio;

use serde_json::{Value, json};
use wellworn_tests::{Response, Site, Tls, full_browser};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::shell::{Ran, Shell, finish};

const SHELL: &str = "chrome-headless-shell-linux64/chrome-headless-shell";

fn wrapper() -> String {
    format!(
        "#!/bin/sh\nPATH='{}' exec '{}' \"$@\"\n",
        std::env::var("PATH").unwrap(),
        full_browser().display()
    )
}

/// A content that starts with "-> " makes a link.
fn archive(entries: &[(&str, &str)]) -> Vec<u8> {
    let (mut zip, options) = (ZipWriter::new(Cursor::new(Vec::new())), SimpleFileOptions::default());
    for (name, content) in entries {
        match content.strip_prefix("-> ") {
            Some(target) => zip.add_symlink(*name, target, options).unwrap(),
            None => {
                zip.start_file(*name, options.unix_permissions(0o755)).unwrap();
                zip.write_all(content.as_bytes()).unwrap();
            }
        }
    }
    zip.finish().unwrap().into_inner()
}

fn mirror(shell: Vec<u8>) -> Site {
    Site::with(move |request| {
        let zip = |bytes| Some(Response::bytes("application/zip", bytes));
        match request.path.as_str() {
            "/LATEST_RELEASE_STABLE" => Some(Response::text("140.0.7339.82")),
            "/140.0.7339.82/linux64/chrome-headless-shell-linux64.zip"
            | "/99.0.1.2/linux64/chrome-headless-shell-linux64.zip" => zip(shell.clone()),
            "/140.0.7339.82/linux64/chrome-linux64.zip" => zip(archive(&[
                ("chrome-linux64/chrome", "-> Versions/Current/chrome"),
                ("chrome-linux64/Versions/Current", "-> 140"),
                ("chrome-linux64/Versions/140/chrome", &wrapper()),
            ])),
            _ => None,
        }
    })
}

/// The command as on a machine with no browser. It knows no host but the mirror.
fn bare(shell: &Shell, mirror: &str, args: &[&str]) -> std::process::Command {
    let mut command = shell.command(args);
    command.env("PATH", "").env("WELLWORN_MIRROR", mirror).env("NO_PROXY", "*");
    command.env_remove("WELLWORN_BROWSER").env_remove("CHROME");
    command
}

fn run(shell: &Shell, mirror: &Site, args: &[&str]) -> Ran {
    finish(&mut bare(shell, &mirror.origin(), args))
}

fn kept(shell: &Shell) -> Vec<String> {
    let entries = fs::read_dir(shell.home.join("browsers")).into_iter().flatten();
    let mut names: Vec<String> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.retain(|name| name != ".lock");
    names.sort();
    names
}

#[test]
fn a_machine_with_no_browser_is_told_to_install_one_and_then_uses_it() {
    let (site, shell) = (mirror(archive(&[(SHELL, &wrapper())])), Shell::new());
    let scout = ["scout", &site.page("<button>Hello</button>")];
    let refused = run(&shell, &site, &scout);
    assert!(refused.status == 3 && refused.err.contains("Run `wellworn install`"), "{refused:?}");

    // What a killed install left is cleared, and two at once fetch one copy.
    fs::create_dir_all(shell.home.join("browsers/.unfinished-old/half")).unwrap();
    let start = || bare(&shell, &site.origin(), &["install"]).stdout(Stdio::null()).spawn().unwrap();
    assert!([start(), start()].map(|mut install| install.wait().unwrap().success()) == [true; 2]);
    let again: Value = serde_json::from_str(&run(&shell, &site, &["install", "--json"]).out).unwrap();
    let path = shell.home.join("browsers/140.0.7339.82").join(SHELL);
    assert_eq!((&again["downloaded"], &again["path"]), (&json!(false), &json!(path)));
    assert_eq!(site.hits("/140.0.7339.82/linux64/chrome-headless-shell-linux64.zip"), 1);
    assert!(run(&shell, &site, &scout).out.contains("button \"Hello\""));

    assert_eq!(run(&shell, &site, &["install", "--browser-version", "99.0.1.2"]).status, 0);
    assert_eq!(kept(&shell), ["140.0.7339.82", "99.0.1.2"]);
    assert!(run(&shell, &site, &["doctor"]).out.contains(path.to_str().unwrap()));

    assert!(run(&shell, &site, &["doctor", "--headed"]).out.contains("Run `wellworn install --full`"));
    let full = run(&shell, &site, &["install", "--full"]);
    assert_eq!(full.status, 0, "{full:?}");
    assert!(run(&shell, &site, &["doctor", "--profile", "work"]).out.contains("chrome-linux64/chrome)"));
}

#[test]
fn a_bad_archive_installs_nothing_and_writes_nothing_outside() {
    let (good, shell) = (archive(&[(SHELL, &wrapper())]), Shell::new());
    let outside = shell.home.join("outside");
    fs::create_dir_all(&outside).unwrap();
    let mut flipped = good.clone();
    flipped[30 + SHELL.len() + 20] ^= 0xff;
    for (bytes, cause) in [
        (b"<h1>Sign in to the proxy</h1>".to_vec(), "damaged"),
        (good[..good.len() - 40].to_vec(), "damaged"),
        (flipped, "damaged"),
        (archive(&[("README", "")]), "has no chrome-headless-shell-linux64/"),
        (archive(&[(SHELL, &wrapper()), ("../../outside/x", "x")]), "unsafe"),
        (archive(&[(SHELL, &wrapper()), ("link", "-> ../../outside"), ("link/x", "x")]), "unsafe"),
    ] {
        let ran = run(&shell, &mirror(bytes), &["install"]);
        assert!(ran.status == 3 && ran.err.contains(cause), "{cause}: {ran:?}");
        assert_eq!((kept(&shell), fs::read_dir(&outside).unwrap().count()), (Vec::new(), 0));
    }
}

#[test]
fn each_failure_names_its_cause() {
    let broken = "#!/bin/sh\necho 'libnss3.so: cannot open shared object file' >&2; exit 127";
    let (site, shell) = (mirror(archive(&[(SHELL, broken)])), Shell::new());
    let tls = Tls::before(&site);
    let with_password = site.url("/nowhere").replace("//", "//ann:hunter2@");
    for (args, status, cause) in [
        (["--browser-version", "../1"], 2, "is not a version"),
        (
            ["--browser-version", "1.2.3.4"],
            3,
            "/1.2.3.4/linux64/chrome-headless-shell-linux64.zip: the answer was 404",
        ),
        (["--mirror", "mirror.test"], 2, "not a whole URL"),
        (["--mirror", &with_password], 3, "/nowhere/LATEST_RELEASE_STABLE: the answer was 404"),
        (["--mirror", &tls.origin], 3, "certificate"),
        (["--mirror", &site.url("/")], 3, "libnss3.so"),
    ] {
        let ran = run(&shell, &site, &[&["install"], &args[..]].concat());
        assert!(ran.status == status && ran.err.contains(cause) && !ran.err.contains("hunter2"), "{ran:?}");
    }
}
