//! Real pages of many thousands of elements: Python's built-in functions, and Rust's `Vec`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use serde_json::{Value, json};
use wellworn::model_text;
use wellworn_tests::{Agent, Response, Site, tokens};

fn serve(folder: PathBuf) -> Site {
    Site::with(move |request| {
        let path = Some(request.path.trim_start_matches('/')).filter(|path| !path.contains(".."))?;
        let kind = match path.rsplit('.').next()? {
            "html" => "text/html; charset=utf-8",
            "css" => "text/css",
            "js" => "text/javascript",
            "svg" => "image/svg+xml",
            _ => "application/octet-stream",
        };
        Some(Response::bytes(kind, fs::read(folder.join(path)).ok()?))
    })
}

/// Every observation keeps to its budget, and the link called `name` leads to an address that ends so.
fn explore(folder: PathBuf, page: &str, name: &str, ending: &str) {
    assert!(folder.join(page).is_file(), "{page} is not installed: run scripts/setup");
    let site = serve(folder);
    let agent = Agent::at(&site.url(&format!("/{page}")));
    let measured = |tool: &str, params: Value, budget: usize| {
        let started = Instant::now();
        let result = agent.ok(tool, params);
        let (ms, cost) = (started.elapsed().as_millis(), tokens(&model_text(&result)));
        println!("{page}: {tool}: {cost} of {budget} tokens in {ms} ms");
        assert!(cost <= budget, "{}", model_text(&result));
        result
    };
    println!("{}", model_text(&measured("scout", json!({}), 800)));
    for budget in [100, 3000] {
        measured("scout", json!({"maxTokens": budget}), budget);
    }
    for (tool, budget) in
        [("snapshot", 2000), ("get_markdown", 4000), ("get_html", 4000), ("extract_links", 2000)]
    {
        assert!(measured(tool, json!({}), budget)["cursor"].is_number());
    }
    let found = model_text(&measured("find", json!({"text": name}), 400));
    println!("{found}");
    let link = found.lines().rfind(|line| line.contains(&format!(" link \"{name}\""))).expect(&found);
    measured("click", json!({"target": link.split(' ').next()}), 100);
    let url = agent.text("get_url", json!({}));
    assert!(url.ends_with(ending), "{url}");
}

#[test]
fn pythons_built_in_functions() {
    let packages =
        fs::read_dir("/usr/share/doc").into_iter().flatten().flatten().map(|it| it.path().join("html"));
    let page = "library/functions.html";
    let folder = packages.into_iter().find(|folder| folder.join(page).is_file()).unwrap_or_default();
    explore(folder, page, "PYTHONCASEOK", "cmdline.html#envvar-PYTHONCASEOK");
}

#[test]
fn rusts_vec() {
    let sysroot = Command::new("rustc").args(["--print", "sysroot"]).output().unwrap().stdout;
    let folder = Path::new(str::from_utf8(&sysroot).unwrap().trim()).join("share/doc/rust/html");
    explore(folder, "std/vec/struct.Vec.html", "UnwindSafe", "panic/trait.UnwindSafe.html");
}
