//! The modules that mirror the folder.

use super::docs;
use crate::names::{Case, Scope};
use crate::select::Bound;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use std::collections::BTreeMap;
use std::path::{Component, Path};
use syn::ext::IdentExt;

pub(super) struct Tree {
    top: Vec<Node>,
    paths: Vec<Vec<Ident>>,
}

enum Node {
    File(usize),
    Folder { name: Ident, doc: String, children: Vec<Node> },
}

/// A file, and what is left of its path below the folder at hand.
type Entry<'a> = (usize, &'a [String]);

impl Tree {
    /// Names every file's module. `top` is the scope of the user's module.
    pub fn new(files: &[Bound], top: &mut Scope) -> Self {
        let mut tree = Self { top: Vec::new(), paths: vec![Vec::new(); files.len()] };
        let parts: Vec<_> = files.iter().map(|file| parts(&file.unit.path_in_folder)).collect();
        let mut entries = Vec::new();
        for (index, file) in files.iter().enumerate() {
            match file.unit.entry.and_then(|entry| entry.module.as_ref()) {
                Some(name) => {
                    top.take(&name.unraw().to_string());
                    let mut name = name.clone();
                    name.set_span(Span::call_site());
                    tree.paths[index].push(name);
                    tree.top.push(Node::File(index));
                }
                None => entries.push((index, parts[index].as_slice())),
            }
        }
        let nodes = tree.name_level(&entries, top);
        tree.top.extend(nodes);
        tree
    }

    /// A file's module, from the user's.
    pub fn path(&self, file: usize) -> &[Ident] {
        &self.paths[file]
    }

    /// Every module, given the one for each file.
    pub fn modules(&self, module: &dyn Fn(usize) -> TokenStream) -> TokenStream {
        modules(&self.top, module)
    }

    fn name_level(&mut self, entries: &[Entry], scope: &mut Scope) -> Vec<Node> {
        let mut files = Vec::new();
        let mut folders: BTreeMap<&String, Vec<Entry>> = BTreeMap::new();
        for &(file, parts) in entries {
            match parts {
                [] => {}
                [stem] => files.push((file, stem)),
                [folder, rest @ ..] => folders.entry(folder).or_default().push((file, rest)),
            }
        }
        let file_names = scope.assign(Case::Snake, files.iter().map(|(_, stem)| stem));
        let folder_names = scope.assign(Case::Snake, folders.keys());

        let mut nodes = Vec::new();
        for (&(file, _), name) in files.iter().zip(file_names) {
            self.paths[file].push(name);
            nodes.push(Node::File(file));
        }
        for ((folder, entries), name) in folders.into_iter().zip(folder_names) {
            for &(file, _) in &entries {
                self.paths[file].push(name.clone());
            }
            let doc = format!("The files in {}.", docs::code(folder));
            let children = self.name_level(&entries, &mut Scope::default());
            nodes.push(Node::Folder { name, doc, children });
        }
        nodes
    }
}

fn modules(nodes: &[Node], module: &dyn Fn(usize) -> TokenStream) -> TokenStream {
    let item = |node: &Node| match node {
        Node::File(file) => module(*file),
        Node::Folder { name, doc, children } => {
            let children = modules(children, module);
            quote!(#[doc = #doc] pub mod #name { #children })
        }
    };
    nodes.iter().map(item).collect()
}

/// A path's folders, then its file's stem.
fn parts(path: &Path) -> Vec<String> {
    let folders = path.parent().into_iter().flat_map(Path::components);
    let folders = folders.filter_map(|component| match component {
        Component::Normal(name) => Some(name),
        _ => None,
    });
    let parts = folders.chain(path.file_stem());
    parts.map(|part| part.to_string_lossy().into_owned()).collect()
}
