//! The example in `examples/portal`: shown two invoices, it does them all from its file.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use wellworn_tests::{PythonSite, python, root};

use crate::shell::Shell;

const INVOICES: usize = 23;
const NAME: &str = "receive-invoices";

/// What has been marked, in order.
fn ledger(portal: &PythonSite, method: &str) -> Vec<String> {
    let (mut stream, mut answer) = (TcpStream::connect(("127.0.0.1", portal.port)).unwrap(), String::new());
    write!(stream, "{method} /ledger HTTP/1.0\r\n\r\n")
        .and_then(|()| stream.read_to_string(&mut answer))
        .unwrap();
    let body: Value = answer.split_once("\r\n\r\n").unwrap().1.parse().unwrap_or(json!({"marked": []}));
    serde_json::from_value(body["marked"].clone()).unwrap()
}

/// A new home. Its codes change each second, so that no sign-in has to wait long for an unused one.
fn shell() -> Shell {
    let shell = Shell::new();
    let secrets = fs::read_to_string(root().join("examples/portal/secrets.json")).unwrap();
    shell.write(
        "secrets.json",
        secrets.replace("JBSWY3DPEHPK3PXP", "otpauth://totp/portal?secret=JBSWY3DPEHPK3PXP&period=1"),
    );
    shell
}

#[test]
fn shown_two_invoices_it_does_all_from_its_file_and_kills_make_it_mark_none_twice() {
    let (portal, teacher) =
        (PythonSite::start(python("../examples/portal/portal.py", false).args(["0", "1"])), shell());
    let shown = fs::read_to_string(root().join("examples/portal/two-invoices.json")).unwrap();
    teacher.write("shown.json", shown.replace("http://127.0.0.1:8123", &portal.url("")));
    teacher.json(&["run", "shown.json", "--intent", "receive invoices", "--secrets", "secrets.json"]);
    assert_eq!(teacher.json(&["flows", "compile"])["flows"].as_array().unwrap().len(), 1);
    let file = teacher.run(&["flows", "export", NAME]).out;
    let approved = teacher.json(&["flows", "show", NAME])["fingerprint"].as_str().unwrap().to_owned();
    let run = [
        "flows",
        "run",
        "flow.json",
        "--secrets",
        "secrets.json",
        "--download-dir",
        "pdfs",
        "--idempotency-key",
        "may",
        "--approved",
        &approved,
    ];
    let clean = || {
        let shell = shell();
        shell.write("flow.json", &file);
        ledger(&portal, "DELETE");
        shell
    };

    let whole = clean();
    let unapproved = whole.run(&run[..9]);
    assert!(unapproved.status == 1 && unapproved.err.contains("--approved"), "{unapproved:?}");
    let report = whole.json(&run);
    let marked = ledger(&portal, "GET");
    assert_eq!((marked.len(), BTreeSet::from_iter(&marked).len()), (INVOICES, INVOICES), "{report:#}");
    for number in &marked {
        let pdf = fs::read_to_string(whole.folder.path().join(format!("pdfs/{number}.pdf"))).unwrap();
        assert!(pdf.starts_with("%PDF") && pdf.contains(number));
    }

    let (killed, mut moments) = (clean(), Vec::new());
    for n in 0..4 {
        let (chance, before) = (RandomState::new().hash_one(n), ledger(&portal, "GET").len());
        let mut host = killed.command(&run).stdout(Stdio::null()).spawn().unwrap();
        while ledger(&portal, "GET").len() <= before + chance as usize % 3
            && host.try_wait().unwrap().is_none()
        {
            std::thread::sleep(Duration::from_millis(5));
        }
        // Anywhere in about one pass.
        moments.push(Duration::from_millis(chance % 400));
        std::thread::sleep(moments[n]);
        host.kill().and_then(|()| host.wait()).unwrap();
    }
    let (last, marked) = (killed.run(&[&run[..], &["--json"]].concat()), ledger(&portal, "GET"));
    assert_eq!(BTreeSet::from_iter(&marked).len(), marked.len(), "{moments:?} {marked:?}");
    // A pass that was cut off as it sent may not have arrived, and the report names each such pass.
    let in_doubt = last.out.parse::<Value>().unwrap()["warnings"].to_string().matches("was cut off").count();
    assert!(
        in_doubt <= moments.len() && marked.len() + in_doubt >= INVOICES,
        "{moments:?} {marked:?} {last:?}"
    );
}
