//! The examples, and the code in the manual, really run.

mod links;
mod manual;
mod markdown;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;
use wellworn_tests::root;

use crate::languages::{node, output, python, swift};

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
