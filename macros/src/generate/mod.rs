//! Writes the Rust items. Nothing here can fail, and a file with errors still gets its
//! declarations, so that the code that uses them draws no further errors.
//!
//! Every item has a span inside the expansion, which keeps lints away without any `allow` that a
//! user's `forbid` would refuse. Inside generated modules, `__cl` is the runtime crate, `__rt` its
//! private part, `__types` the module of types and `__generic` that of traits. No converted name of a type starts like that.

mod catalogue;
mod choices;
mod constants;
mod derives;
mod description;
mod docs;
mod generics;
mod kernel;
mod layout;
mod program;
mod reason;
mod tree;
mod types;

use crate::names::Scope;
use crate::options::Options;
use crate::select::Bound;
use catalogue::Catalogue;
use cl_kernels_frontend::model::Compiled;
use derives::Derives;
use proc_macro_crate::FoundCrate;
use proc_macro2::{Ident, TokenStream};
use program::Programs;
use quote::quote;
use std::collections::{BTreeMap, BTreeSet};
use tree::Tree;

/// The contents of the user's module.
pub(crate) fn bindings(files: &[Bound], options: &Options) -> TokenStream {
    let imports = runtime_imports();
    let catalogue = Catalogue::new(files, &options.generics);
    let mut top = Scope::reserving(&["types"]);
    catalogue.traits.names.iter().for_each(|name| _ = top.take(&name.to_string()));
    let tree = Tree::new(files, &mut top);
    let programs = Programs::new(files, &options.constants, &catalogue, &tree, &imports);

    let modules = tree.modules(&|file| programs.module(file));
    let nested = (0..files.len()).map(|file| tree.path(file)).filter(|path| path.len() > 1);
    let nested = nested.filter_map(|path| Some((path.last()?.clone(), quote!(#(#path)::*), path)));
    let nested = shortcuts(nested, &mut top);
    let kernels = shortcuts(programs.kernels(), &mut top);
    let defines = shortcuts(programs.defines(), &mut Scope::default());
    let enum_constants = shortcuts(programs.enum_constants(), &mut catalogue.value_names());
    let types = types::module(&catalogue, &Derives::new(&options.derives), &imports, &enum_constants);
    let (traits, choices) = (catalogue.traits.items(&imports), programs.choices.items());
    quote!(#traits #types #choices #modules #nested #kernels #defines)
}

/// Makes cargo rebuild when a file changes. Unnamed constants never reach the binary.
pub(crate) fn tracking(compiled: &[Compiled]) -> TokenStream {
    let files: BTreeSet<_> = compiled.iter().flat_map(|file| &file.files_read).collect();
    let paths = files.into_iter().filter_map(|path| path.to_str());
    quote!(#(const _: &[::core::primitive::u8] = ::core::include_bytes!(#paths);)*)
}

/// Re-exports each name that has one meaning. An item is a name, its path, and its meaning.
fn shortcuts<T: PartialEq>(items: impl Iterator<Item = (Ident, TokenStream, T)>, scope: &mut Scope) -> TokenStream {
    let mut by_name = BTreeMap::new();
    for (name, path, meaning) in items {
        let entry = by_name.entry(name.to_string().replace("r#", ""));
        let (_, meanings) = entry.or_insert((path, Vec::new()));
        meanings.push(meaning);
    }
    let paths = by_name.into_iter().filter_map(|(name, (path, meanings))| {
        let agree = meanings.iter().all(|meaning| *meaning == meanings[0]);
        (agree && scope.take(&name)).then_some(path)
    });
    quote!(#(pub use self::#paths;)*)
}

/// Names the runtime crate as the user's Cargo.toml does.
fn runtime_imports() -> TokenStream {
    let name = match proc_macro_crate::crate_name("cl-kernels") {
        Ok(FoundCrate::Name(name)) => crate::names::ident(&name),
        Ok(FoundCrate::Itself) | Err(_) => crate::names::ident("cl_kernels"),
    };
    quote!(use ::#name::{self as __cl, __private as __rt};)
}
