//! Makes rustc say why a launch is unsafe.
//!
//! Its error for a call outside `unsafe` takes no note from a library, and a `deprecated` note would also warn about
//! calls that are right. But the error prints the method's path, with the lifetime as the `impl` block names it.

use cl_kernels_frontend::model::Reason;
use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use std::env;
use std::path::PathBuf;
use syn::Lifetime;

/// A lifetime whose name spells out `reason`.
pub(super) fn lifetime(reason: &Reason) -> TokenStream {
    let Reason { what, location, safe_with } = reason;
    let file = within_out_dir(&location.file).unwrap_or_else(|| location.file.to_string());
    let mut name = format!("'unsafe_because_it_{}__at_{}_line_{}", words(what), words(&file), location.line);
    for (index, flag) in safe_with.iter().enumerate() {
        name += if index == 0 { "__safe_with_flag_" } else { "_and_" };
        name += &words(flag);
    }
    Lifetime::new(&name, Span::call_site()).into_token_stream()
}

/// Names a generated file as the attribute does. Its real path is long, and as words it could not be opened anyway.
fn within_out_dir(file: &str) -> Option<String> {
    let folder = |variable| env::var_os(variable).map(PathBuf::from);
    let file = folder("CARGO_MANIFEST_DIR")?.join(file).canonicalize().ok()?;
    let rest = file.strip_prefix(folder("OUT_DIR")?.canonicalize().ok()?).ok()?;
    Some(format!("OUT_DIR/{}", rest.display()))
}

/// Only ASCII is kept, as rustc has lints against much else in a name.
fn words(text: &str) -> String {
    let words = text.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}
