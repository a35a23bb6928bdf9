//! The repository's Markdown pages, read as far as the tests need.

use std::fs;
use std::path::{Path, PathBuf};

use wellworn_tests::root;

const NOTES: [&str; 3] = ["file", "given", "orders"];

pub struct Page {
    pub path: PathBuf,
    /// The lines outside code blocks.
    pub prose: Vec<String>,
    pub blocks: Vec<Block>,
}

/// A fenced block of code.
pub struct Block {
    pub language: String,
    pub code: String,
    pub line: usize,
    /// From the `<!-- key: value -->` lines just above it.
    notes: Vec<(String, String)>,
}

impl Block {
    pub fn note(&self, key: &str) -> Option<&str> {
        self.notes.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }
}

impl Page {
    pub fn read(path: &Path) -> Self {
        let text = fs::read_to_string(path).unwrap();
        let mut page = Self { path: path.to_owned(), prose: Vec::new(), blocks: Vec::new() };
        let (mut lines, mut notes) = (text.lines().zip(1..), Vec::new());
        while let Some((text, line)) = lines.next() {
            let comment = text.strip_prefix("<!-- ").and_then(|rest| rest.strip_suffix(" -->"));
            if let Some((key, value)) = comment.and_then(|it| it.split_once(": ")) {
                assert!(NOTES.contains(&key), "{}:{line}: no note is called {key}", page.name());
                notes.push((key.to_owned(), value.to_owned()));
            } else if let Some(language) = text.strip_prefix("```") {
                let inside = lines.by_ref().map(|(text, _)| text).take_while(|text| *text != "```");
                let code = inside.flat_map(|text| [text, "\n"]).collect();
                let notes = std::mem::take(&mut notes);
                page.blocks.push(Block { language: language.to_owned(), code, line, notes });
            } else {
                assert!(notes.is_empty(), "{}:{line}: the note above is on no block", page.name());
                assert!(!text.trim_start().starts_with("```"), "{}:{line}: an indented block", page.name());
                page.prose.push(text.to_owned());
            }
        }
        page
    }

    pub fn name(&self) -> String {
        self.path.strip_prefix(root()).unwrap_or(&self.path).display().to_string()
    }
}

/// Every page that is the project's own, and not part of something built or installed.
pub fn pages() -> Vec<Page> {
    let (mut folders, mut pages) = (vec![root().to_path_buf()], Vec::new());
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let name = entry.file_name().into_string().unwrap();
            let is_ours = !name.starts_with('.') && !["target", "node_modules"].contains(&name.as_str());
            if is_ours && entry.file_type().unwrap().is_dir() {
                folders.push(entry.path());
            } else if is_ours && name.ends_with(".md") {
                pages.push(Page::read(&entry.path()));
            }
        }
    }
    pages.sort_by(|a, b| a.path.cmp(&b.path));
    pages
}
