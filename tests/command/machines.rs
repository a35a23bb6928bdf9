//! Machines on which a browser does not simply start. Scripts on `PATH` play their browsers.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::json;
use wellworn_tests::{Launcher, Response, Site, step};

use crate::shell::{Ran, Shell, finish};

/// As Chrome does where AppArmor denies it user namespaces.
const DENIED: &str = r#"case "$*" in *--no-sandbox*) ;; *)
    echo '[1:1:FATAL:zygote_host_impl_linux.cc(128)] No usable sandbox! If you are running on Ubuntu 23.10+' >&2; exit 133;;
esac"#;

/// Makes each the only browser of its name that can be found.
fn with_browsers(shell: &Shell, browsers: &[(&str, &Launcher)], args: &[&str]) -> Ran {
    let mut folders = Vec::new();
    for (name, launcher) in browsers {
        let script = launcher.executable().unwrap();
        let _ = symlink(&script, script.with_file_name(name));
        launcher.run_first("PATH=/usr/bin:/bin");
        folders.push(script.parent().unwrap().to_owned());
    }
    let _ = symlink("/usr/bin/dirname", folders[0].join("dirname"));
    let mut command = shell.command(args);
    command.env("PATH", std::env::join_paths(folders).unwrap()).env("HOME", shell.folder.path());
    finish(command.env_remove("WELLWORN_BROWSER"))
}

#[test]
fn a_denied_sandbox_is_named_and_a_browser_that_works_is_preferred() {
    let (shell, site) = (Shell::new(), Site::start());
    let (url, denied, allowed) = (site.page("<h1>Hi</h1>"), Launcher::new(&[]), Launcher::new(&[]));
    // Root is never given a sandbox, so this one fails whatever its flags.
    denied.run_first(&DENIED.replace("--no-sandbox", "--never"));
    let ran = with_browsers(&shell, &[("chromium-headless-shell", &denied)], &["scout", &url]);
    let ways = ["AppArmor", "Google Chrome's package", "--no-sandbox"];
    assert!(ran.status == 3 && ways.iter().all(|way| ran.err.contains(way)), "{ran:?}");

    let both = [("chromium-headless-shell", &denied), ("google-chrome", &allowed)];
    assert!(with_browsers(&shell, &both, &["scout", &url]).out.contains("Hi"));
    assert!(!allowed.flags().is_empty());

    let lenient = Launcher::new(&[]);
    lenient.run_first(DENIED);
    let flags = ["scout", &url, "--no-sandbox", "--browser-flag", "--lang=de"];
    assert!(with_browsers(&shell, &[("chromium", &lenient)], &flags).out.contains("Hi"));
    assert!(lenient.flags().contains(&"--lang=de".to_owned()));
}

#[test]
fn a_snap_is_the_last_choice_and_gets_only_folders_that_it_can_reach() {
    let file = Response::text("alpha").header("Content-Disposition", "attachment; filename=a.txt");
    let (shell, site) = (Shell::new(), Site::with(move |it| (it.path == "/file").then(|| file.clone())));
    let (url, snap, other) = (site.page("<a href=/file>Get</a>"), Launcher::new(&[]), Launcher::new(&[]));
    // Each command of a snap is a link to the program `snap`.
    let script = snap.executable().unwrap();
    symlink(&script, script.with_file_name("snap")).unwrap();
    symlink(script.with_file_name("snap"), script.with_file_name("chromium")).unwrap();

    assert_eq!(with_browsers(&shell, &[("chromium", &snap), ("chrome", &other)], &["scout", &url]).status, 0);
    assert!(snap.flags().is_empty());

    let steps = [step("navigate", json!({"url": url})), step("download", json!({"target": {"text": "Get"}}))];
    shell.write("get.json", json!({"steps": steps}).to_string());
    let ran =
        with_browsers(&shell, &[("chromium", &snap)], &["run", "get.json", "--download-dir", ".hidden"]);
    let home = shell.folder.path();
    assert_eq!(fs::read_to_string(home.join(".hidden/a.txt")).ok().as_deref(), Some("alpha"), "{ran:?}");
    assert!(snap.profile().starts_with(home.join("snap/chromium/common")) && !snap.profile().exists());

    let in_home = |folder: &Path| {
        let args = ["scout", &url, "--profile", "work", "--home", folder.to_str().unwrap()];
        with_browsers(&shell, &[("chromium", &snap)], &args)
    };
    assert!(
        in_home(&home.join(".local/share/wellworn")).err.contains("is a snap, and cannot reach the profile")
    );
    assert_eq!(in_home(&home.join("wellworn")).status, 0);
}
