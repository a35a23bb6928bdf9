//! Installing the extension, and finding out what is missing.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use wellworn_tests::{Site, root};

use super::chrome;
use crate::shell::Shell;

#[test]
fn doctor_names_the_link_that_is_missing() {
    let shell = Shell::new();
    let lack = || {
        let ran = shell.run(&["doctor", "--extension"]);
        assert_eq!(ran.status, 3, "{ran:?}");
        ran.out
    };
    assert!(lack().contains("the extension is not installed"));
    let said = shell.run(&["extension", "install", "--user-data-dir", "profile"]).out;
    assert_eq!(said.lines().count(), 3, "{said}");
    assert!(lack().contains("the extension has not connected. Start Chrome"));
    assert!(shell.run(&["doctor"]).out.contains("ok   extension: not in use"));
    fs::remove_dir_all(shell.folder.path().join("profile")).unwrap();
    assert!(lack().contains("dev.wellworn.relay.json is gone"));
}

#[test]
fn every_file_of_the_extension_is_written_out() {
    let shell = Shell::new();
    let installed = shell.json(&["extension", "install", "--user-data-dir", "profile"]);
    for folder in ["pages", "worker"] {
        for file in fs::read_dir(root().join("extension").join(folder)).unwrap().flatten() {
            let copy =
                format!("{}/{folder}/{}", installed["path"].as_str().unwrap(), file.file_name().display());
            assert_eq!(fs::read(&copy).ok(), fs::read(file.path()).ok(), "{copy}");
        }
    }
}

#[test]
fn the_command_works_from_any_home_by_a_socket_that_only_its_owner_can_open() {
    let (chrome, site) = (chrome(), Site::start());
    let shell = Shell::at(chrome.home.path());
    assert!(
        shell.json(&["doctor", "--extension"])["text"].as_str().unwrap().contains("through the extension")
    );
    let scouted = shell.json(&["scout", &site.page("<h1>Reached</h1>"), "--extension", "--home", "other"]);
    assert!(scouted["text"].as_str().unwrap().contains("Reached"));

    let socket = fs::read_link(chrome.home.path().join("extension/socket")).unwrap();
    let modes =
        [&socket, socket.parent().unwrap()].map(|it| it.metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!(modes, [0o600, 0o700]);
    let agent = chrome.agent();
    agent.goto(&site.page("A page"));
    assert_eq!(agent.js("typeof globalThis.chrome?.runtime"), "undefined");
}
