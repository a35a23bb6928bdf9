//! Which file of the core uses which.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

use regex::Regex;
use syn::UseTree;
use syn::visit::Visit;

use super::files;

/// A file's path from `core/src`, with no extension and no `mod`. In Rust that is its module's path.
pub type Module = Vec<String>;

pub fn module_of(file: &Path) -> Module {
    let mut module = Module::new();
    for part in file.with_extension("").components() {
        match part {
            Component::ParentDir => _ = module.pop(),
            Component::Normal(name) if name != "mod" && name != "lib" => {
                module.push(name.to_str().unwrap().into())
            }
            _ => {}
        }
    }
    module
}

/// Each file that uses another, and that other. A name that is re-exported counts for the file that defines it.
pub fn all() -> BTreeSet<(Module, Module)> {
    let sources = files("rs");
    let mut paths =
        Paths { modules: sources.iter().map(|(file, _)| module_of(file)).collect(), ..Paths::default() };
    for (file, text) in &sources {
        (paths.file, paths.inner) = (module_of(file), module_of(file));
        paths.visit_file(&syn::parse_file(text).unwrap());
    }
    let mut uses =
        BTreeSet::from_iter(paths.used.iter().map(|(file, path)| (file.clone(), paths.home_of(path))));
    let import = Regex::new(r#"(?m)^(?:import|export|\}).* from "(\.[^"]+)";"#).unwrap();
    for (file, text) in files("js") {
        let imported = import.captures_iter(&text).map(|it| module_of(&file.with_file_name(&it[1])));
        uses.extend(imported.map(|it| (module_of(&file), it)));
    }
    uses
}

#[derive(Default)]
struct Paths {
    modules: BTreeSet<Module>,
    file: Module,
    /// The module that is being read, which may be one inside the file.
    inner: Module,
    used: Vec<(Module, Vec<String>)>,
    /// What each imported name stands for.
    aliases: BTreeMap<Vec<String>, Vec<String>>,
}

impl Paths {
    /// Notes a path as it is written, unless it leads to another crate. `alias` is the name that a `use` gives it.
    fn note(&mut self, written: &[String], alias: Option<String>) {
        let mut path = self.inner.clone();
        for part in written {
            match part.as_str() {
                "crate" => path.clear(),
                "super" => _ = path.pop(),
                "self" => {}
                _ => path.push(part.clone()),
            }
        }
        let is_child = self.modules.contains(&[&self.inner[..], &written[..1]].concat());
        if is_child || ["crate", "super"].contains(&&*written[0]) {
            self.aliases.extend(alias.map(|alias| ([&self.inner[..], &[alias]].concat(), path.clone())));
            self.used.push((self.file.clone(), path));
        }
    }

    fn note_tree(&mut self, tree: &UseTree, start: &[String]) {
        let with = |name: &syn::Ident| [start, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(it) => self.note_tree(&it.tree, &with(&it.ident)),
            UseTree::Name(it) => self.note(&with(&it.ident), Some(it.ident.to_string())),
            UseTree::Rename(it) => self.note(&with(&it.ident), Some(it.rename.to_string())),
            UseTree::Glob(_) => self.note(start, None),
            UseTree::Group(it) => it.items.iter().for_each(|tree| self.note_tree(tree, start)),
        }
    }

    fn home_of(&self, path: &[String]) -> Module {
        match self.aliases.get(path) {
            _ if self.modules.contains(path) => path.to_vec(),
            Some(meant) if meant != path => self.home_of(meant),
            _ => self.home_of(&path[..path.len() - 1]),
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.note_tree(&item.tree, &[]);
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.inner.push(item.ident.to_string());
        syn::visit::visit_item_mod(self, item);
        self.inner.pop();
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.note(&Vec::from_iter(path.segments.iter().map(|it| it.ident.to_string())), None);
        }
        syn::visit::visit_path(self, path);
    }
}
