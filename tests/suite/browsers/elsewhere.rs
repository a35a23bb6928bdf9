//! A browser that cannot see the host's files.

use std::fs;

use serde_json::json;
use tempfile::TempDir;
use wellworn::Code;
use wellworn_tests::{Agent, Response, Site, UsersBrowser, skip};

const PAGE: &str = "<label>Papers <input type=file multiple onchange='send(this.files)'></label>
    <button id=pick>Attach</button><p id=zone>Drop here</p><a href=/file>Get</a><script>
    const send = (files) => [...files].forEach((it) => fetch(`/submit?name=${it.name} ${it.type}`, {method: 'POST', body: it}));
    pick.onclick = () => Object.assign(document.createElement('input'), {type: 'file', onchange() { send(this.files) }}).click();
    zone.ondragover = (event) => event.preventDefault();
    zone.ondrop = (event) => (event.preventDefault(), send(event.dataTransfer.files));</script>";

#[test]
fn uploads_are_carried_to_it_and_a_download_is_refused() {
    let folder = TempDir::new().unwrap();
    let Some(browser) = UsersBrowser::apart_from(folder.path()) else {
        return skip("this user cannot make a mount namespace");
    };
    let large = Vec::from_iter((0..1_200_000_u32).map(|n| (n % 251) as u8));
    fs::write(folder.path().join("scän.pdf"), &large).unwrap();
    fs::write(folder.path().join("empty.txt"), "").unwrap();
    let agent = Agent::with(|config| {
        config.browser.cdp = Some(browser.socket.clone());
        config.policy.upload_dirs.push(folder.path().to_owned());
        config.policy.download_dir = Some(folder.path().join("down"));
    });
    let file = Response::text("alpha").header("Content-Disposition", "attachment; filename=a.txt");
    let site = Site::with(move |it| (it.path == "/file").then(|| file.clone()));
    agent.goto(&site.page(PAGE));

    agent.ok("upload", json!({"target": {"label": "Papers"}, "paths": ["scän.pdf", "empty.txt"]}));
    for text in ["Attach", "Drop here"] {
        agent.ok("upload", json!({"target": {"text": text}, "paths": ["scän.pdf"]}));
    }
    let posts = site.requests().into_iter().filter(|it| it.method == "POST");
    let mut got =
        Vec::from_iter(posts.map(|it| (it.param("name").unwrap(), it.body.len(), it.body == large)));
    got.sort();
    let scan = ("scän.pdf application/pdf".to_owned(), large.len(), true);
    assert_eq!(got, [("empty.txt text/plain".to_owned(), 0, false), scan.clone(), scan.clone(), scan]);

    let refused = agent.fails("download", json!({"target": {"text": "Get"}}), Code::Storage);
    assert!(refused.to_string().contains("on its own machine"), "{refused}");
}
