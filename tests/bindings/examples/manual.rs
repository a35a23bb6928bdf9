//! The code on the Markdown pages runs, and the shop gets the orders that each page says.
//!
//! `docs/internals/testing.md` describes the notes that a page can put on a block.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;
use wellworn_tests::root;

use super::markdown::{Block, Page, pages};
use super::{Shop, read};
use crate::languages::{node, python};

const SHOP_PORT: &str = "8000";

/// Follows one page from top to bottom, with a shop, a home and a working folder of its own.
struct Reader {
    shop: Shop,
    folder: TempDir,
}

impl Reader {
    fn new() -> Self {
        let (folder, python) = (TempDir::new().unwrap(), python());
        let command = folder.path().join("wellworn");
        let script = format!("#!/bin/sh\nexec {:?} -m wellworn \"$@\"\n", python.get_program());
        fs::write(&command, script).unwrap();
        fs::set_permissions(command, fs::Permissions::from_mode(0o755)).unwrap();
        Self { shop: Shop::open(), folder }
    }

    fn at_this_shop(&self, text: &str) -> String {
        let local = format!("http://127.0.0.1:{SHOP_PORT}");
        text.replace(&local, &self.shop.url).replace("https://shop.test", &self.shop.url)
    }

    /// A program that finds the staged Python package and its command.
    fn beside_the_package(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env("PYTHONPATH", python().get_current_dir().unwrap()).current_dir(&self.folder);
        command.env("PATH", format!("{}:{}", self.folder.path().display(), env::var("PATH").unwrap()));
        command
    }

    fn command_for(&self, block: &Block) -> Option<Command> {
        let (mut command, flags, prelude) = match (block.language.as_str(), block.note("given")) {
            ("python", None) => (self.beside_the_package(python().get_program()), &["-c"][..], String::new()),
            ("python", Some(name)) => {
                let mut command = self.beside_the_package(root().join(".venv/agents/bin/python"));
                command.env("LANGSMITH_TRACING", "false").env_remove("PYTHONDONTWRITEBYTECODE");
                (command, &["-c"][..], read(&format!("tests/bindings/examples/given/{name}.py")))
            }
            ("js", _) if block.note("file").is_none() => {
                (node(), &["--input-type=module", "--eval"][..], String::new())
            }
            ("sh", _) if block.note("orders").is_some() => {
                (self.beside_the_package("sh"), &["-ec"][..], String::new())
            }
            _ => return None,
        };
        command.args(flags).arg(self.at_this_shop(&(prelude + &block.code)));
        command.env("WELLWORN_HOME", self.shop.home.path());
        Some(command)
    }

    /// `printed` is the block that shows its output, if one does.
    fn follow(&self, block: &Block, printed: Option<&Block>) -> Result<(), String> {
        if let Some(name) = block.note("file") {
            fs::write(self.folder.path().join(name), self.at_this_shop(&block.code)).unwrap();
        }
        let Some(mut command) = self.command_for(block) else { return Ok(()) };
        let before = self.shop.orders().len();
        let output = command.output().unwrap();
        let [said, complained] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
        let taken = self.shop.orders().split_off(before);
        let promised = block.note("orders").filter(|it| *it != "none");
        let promised = Vec::from_iter(promised.into_iter().flat_map(|it| it.split(", ")));
        let fault = if !output.status.success() {
            output.status.to_string()
        } else if taken != promised {
            format!("the shop took {taken:?}, and not {promised:?}")
        } else if printed.is_some_and(|it| self.at_this_shop(&it.code) != said) {
            "it printed something other than the page shows".to_owned()
        } else {
            return Ok(());
        };
        Err(format!("{fault}\n{said}{complained}"))
    }

    fn follow_page(&self, page: &Page) -> Result<(), String> {
        page.blocks.iter().enumerate().try_for_each(|(i, block)| {
            let printed = page.blocks.get(i + 1).filter(|next| next.language == "text");
            self.follow(block, printed).map_err(|fault| format!("{}:{}: {fault}", page.name(), block.line))
        })
    }
}

#[test]
fn the_code_on_every_page_runs() {
    assert!(read("examples/shop.py").contains(&format!("else {SHOP_PORT}\n")), "the shop has another port");
    let only = env::var("WELLWORN_DOC_PAGES").unwrap_or_default();
    let runs = |block: &Block| matches!(&*block.language, "python" | "js") || block.note("orders").is_some();
    let mut pages = pages();
    pages.retain(|page| page.name().contains(&only) && page.blocks.iter().any(runs));
    assert!(!pages.is_empty(), "no page has code to run");
    let faults = Vec::from_iter(pages.iter().filter_map(|page| Reader::new().follow_page(page).err()));
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn the_readmes_program_can_be_run_again() {
    let (readme, reader) = (Page::read(&root().join("README.md")), Reader::new());
    let program = readme.blocks.iter().find(|block| block.language == "python").unwrap();
    for _ in 0..2 {
        reader.follow(program, None).unwrap();
    }
    assert_eq!(reader.shop.orders(), ["Brass hinge", "Steel latch"].repeat(2));
}

#[test]
fn rust_and_swift_are_quoted_from_the_examples() {
    let squeezed = |code: &str| code.split_whitespace().collect::<String>();
    let examples =
        ["rust/order.rs", "rust/adopt.rs", "swift/main.swift"].map(|it| read(&format!("examples/{it}")));
    let blocks = pages().into_iter().flat_map(|page| page.blocks);
    let quoted = Vec::from_iter(blocks.filter(|block| matches!(&*block.language, "rust" | "swift")));
    assert!(!quoted.is_empty(), "no page has any Rust or Swift");
    for Block { code, .. } in quoted {
        assert!(squeezed(&examples.concat()).contains(&squeezed(&code)), "no example has:\n{code}");
    }
}
