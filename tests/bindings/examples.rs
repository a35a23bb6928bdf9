//! The examples, and the code in the README and the libraries' pages, really run.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;
use wellworn_tests::root;

use crate::languages::{node, output, python, swift};

const PAGES: [&str; 6] = [
    "bindings-python/README.md",
    "docs/libraries.md",
    "docs/python.md",
    "docs/node.md",
    "docs/rust.md",
    "docs/swift.md",
];

/// `examples/shop.py`, and a home for whatever visits it.
struct Shop {
    process: Child,
    url: String,
    home: TempDir,
}

impl Shop {
    fn open() -> Self {
        let mut command = python();
        let mut process =
            command.arg(root().join("examples/shop.py")).arg("0").stdout(Stdio::piped()).spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, url, home: TempDir::new().unwrap() }
    }

    fn visit(&self, program: &mut Command) -> String {
        output(program.arg(&self.url).env("WELLWORN_HOME", self.home.path()))
    }

    fn orders(&self) -> Vec<String> {
        let (mut stream, mut answer) =
            (TcpStream::connect(&self.url["http://".len()..]).unwrap(), String::new());
        stream
            .write_all(b"GET /orders HTTP/1.0\r\n\r\n")
            .and_then(|()| stream.read_to_string(&mut answer))
            .unwrap();
        answer.split_once("\r\n\r\n").unwrap().1.lines().map(str::to_owned).collect()
    }
}

impl Drop for Shop {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn orders_two_parts(example: &mut Command) {
    let shop = Shop::open();
    let said = shop.visit(example);
    assert!(said.contains("Ordered Steel latch") && said.contains("  click, "), "{said}");
    assert_eq!(shop.orders(), ["Brass hinge", "Steel latch"]);
}

#[test]
fn in_rust() {
    orders_two_parts(&mut Command::new(env!("CARGO_BIN_EXE_order")));
}

#[test]
fn in_python() {
    orders_two_parts(python().arg("order.py"));
}

#[test]
fn in_node() {
    orders_two_parts(node().arg("order.mjs"));
}

#[test]
fn in_swift() {
    swift("Order").iter_mut().for_each(orders_two_parts);
}

#[test]
fn an_adopted_browser_shares_its_cookies_and_keeps_its_tab() {
    let mut example = Command::new(env!("CARGO_BIN_EXE_adopt"));
    let said = Shop::open().visit(example.env("WELLWORN_BROWSER", wellworn_tests::full_browser()));
    assert_eq!(said, "Wellworn's tab has the cookie \"customer=42\"\nThe first tab still shows Parts\n");
}

fn read(path: &str) -> String {
    std::fs::read_to_string(root().join(path)).unwrap()
}

fn blocks(page: &str, language: &str) -> Vec<String> {
    let fence = format!("```{language}\n");
    read(page).split(&fence).skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
}

#[test]
fn the_readme_leads_to_a_replayed_flow() {
    const PORT: &str = "8000";
    assert!(read("examples/shop.py").contains(&format!("else {PORT}\n")), "the shop has another port");
    let shop = Shop::open();
    let readme = |language| {
        let at_this_shop = |block: String| block.replace(&format!("http://127.0.0.1:{PORT}"), &shop.url);
        Vec::from_iter(blocks("README.md", language).into_iter().map(at_this_shop))
    };
    let [program] = &readme("python")[..] else { panic!("the README should have one program") };
    assert_eq!(shop.visit(python().args(["-c", program])), readme("text")[0]);
    assert_eq!(shop.orders(), ["Brass hinge", "Steel latch"]);

    let commands = readme("sh").into_iter().find(|block| block.starts_with("wellworn ")).unwrap();
    let shell = python();
    let script = format!("wellworn() {{ \"$0\" -m wellworn \"$@\"; }}\n{commands}");
    let folder = shell.get_current_dir().unwrap();
    shop.visit(Command::new("sh").args(["-ec", &script]).arg(shell.get_program()).current_dir(folder));
    assert_eq!(shop.orders()[2..], ["Oak handle"]);

    // A second run finds the flow already there.
    shop.visit(python().args(["-c", program]));
    assert_eq!(shop.orders()[3..], ["Brass hinge", "Steel latch"]);
}

fn snippets(language: &str) -> Vec<String> {
    let snippets: Vec<String> = PAGES.into_iter().flat_map(|page| blocks(page, language)).collect();
    assert!(!snippets.is_empty(), "no page has any {language}");
    snippets
}

fn run_snippets(language: &str, interpreter: impl Fn() -> Command) {
    for snippet in snippets(language) {
        let shop = Shop::open();
        shop.visit(interpreter().arg(snippet.replace("https://shop.test", &shop.url)));
        if snippet.contains("Steel latch") {
            assert_eq!(shop.orders(), ["Brass hinge", "Steel latch"], "{snippet}");
        }
    }
}

#[test]
fn the_docs_python_runs() {
    run_snippets("python", || {
        let mut command = python();
        command.arg("-c");
        command
    });
}

#[test]
fn the_docs_javascript_runs() {
    run_snippets("js", || {
        let mut command = node();
        command.args(["--input-type=module", "--eval"]);
        command
    });
}

#[test]
fn the_docs_rust_and_swift_are_from_the_examples() {
    let squeezed = |code: &str| code.split_whitespace().collect::<String>();
    let examples =
        ["rust/order.rs", "rust/adopt.rs", "swift/main.swift"].map(|it| read(&format!("examples/{it}")));
    for snippet in [snippets("rust"), snippets("swift")].concat() {
        assert!(squeezed(&examples.concat()).contains(&squeezed(&snippet)), "no example has:\n{snippet}");
    }
}
