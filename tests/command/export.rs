//! Flows as source code: a Playwright script that runs, and stubs that a type checker reads.

use std::process::Command;

use serde_json::json;
use wellworn_tests::{Agent, Site, quickest_browser, root, shop, step};

use crate::shell::{Shell, finish};

/// A store with `order`, and `restock`, which calls that for each of its lines.
fn store(site: &Site) -> (Agent, Shell) {
    let agent = Agent::start();
    shop::learn(&agent, site);
    let call =
        step("run_flow", json!({"name": "order", "args": {"item": "${ITEM:class.item}`${ARG:due-by}`"}}));
    let restock = json!({
        "version": 2, "name": "restock", "intent": "*/ \"\"\" \\\nrestock", "origin": site.origin(),
        "args": {"lines": {"type": "array"}, "due-by": {"type": "date", "default": "2026-01-31"}},
        "steps": [{"forEach": "${ARG:lines}", "item": "class", "steps": [call]}],
    });
    agent.host().import_flow(restock).unwrap();
    let shell = Shell::at(agent.home());
    (agent, shell)
}

#[test]
fn an_exported_script_leaves_the_flows_data_at_the_server() {
    let site = shop::open(|_| {});
    let (_agent, shell) = store(&site);
    shell.write("flow.mjs", shell.run(&["flows", "export", "restock", "--format", "playwright"]).out);
    std::os::unix::fs::symlink(root().join("tests/node_modules"), shell.folder.path().join("node_modules"))
        .unwrap();
    let mut node = Command::new("node");
    node.current_dir(&shell.folder).env("WELLWORN_BROWSER", quickest_browser());
    let ran = finish(node.args(["flow.mjs", "--arg", r#"lines=[{"item": "mop"}, {"item": "${a}=b"}]"#]));
    assert_eq!(ran.status, 0, "{ran:?}");
    assert_eq!(["mop`2026-01-31`", "${a}=b`2026-01-31`"].map(|item| shop::orders(&site, item)), [1, 1]);
}

#[test]
fn stubs_let_a_type_checker_refuse_a_wrong_call() {
    let (_agent, shell) = store(&shop::open(|_| {}));
    shell.json(&["flows", "stubs"]);
    shell.write(
        "use.py",
        "import datetime, wellworn, wellworn_flows as flows\n\
         flows.restock(wellworn.Session(), lines=[{'item': 'mop'}], due_by=datetime.date.today()).outcome\n\
         flows.restock(wellworn.Session(), lines=[{'name': 'mop'}])  # type: ignore\n\
         flows.order(wellworn.Session())  # type: ignore\n\
         wellworn.steps.clik('e1')  # type: ignore\n",
    );
    let mut mypy = Command::new(root().join(".venv/bin/mypy"));
    mypy.env("MYPYPATH", root().join("bindings-python")).args(["--strict", "use.py"]);
    shell.write(
        "use.ts",
        "import type { Session } from 'wellworn'; import { order, restock } from './wellworn_flows.js';
        declare const session: Session;
        restock(session, { lines: [{ item: 'mop' }], 'due-by': '2026-02-01' }, { dryRun: true });
        // @ts-expect-error
        restock(session, { lines: [{ name: 'mop' }] });
        // @ts-expect-error
        order(session, {});",
    );
    let paths = json!({"wellworn": [root().join("bindings-node/lib/index.d.mts")]});
    shell.write(
        "tsconfig.json",
        json!({"compilerOptions": {"strict": true, "noEmit": true, "module": "preserve", "paths": paths}})
            .to_string(),
    );
    for mut checker in [mypy, Command::new(root().join("tests/node_modules/.bin/tsc"))] {
        let ran = finish(checker.current_dir(&shell.folder));
        assert_eq!(ran.status, 0, "{ran:?}");
    }
}
