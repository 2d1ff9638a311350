//! The static from which the runtime builds and launches a program.

use crate::select::Bound;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

pub(super) const STATIC_NAME: &str = "__PROGRAM";

/// An array, with one program for each of the file's forms.
pub(super) fn item(file: &Bound) -> TokenStream {
    let name = crate::names::ident(STATIC_NAME);
    let forms: Vec<_> = file.forms().map(|form| Literal::byte_string(&form.description.encode())).collect();
    let count = forms.len();
    // The promise that `Program::embedded` asks for is the front end's: it derived the description
    // from the source.
    quote!(static #name: [__rt::Program; #count] = unsafe { [#(__rt::Program::embedded(#forms)),*] };)
}
