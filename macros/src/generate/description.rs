//! The static from which the runtime builds and launches a program.

use cl_kernels_frontend::description::Program;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

pub(super) const STATIC_NAME: &str = "__PROGRAM";

pub(super) fn item(description: &Program) -> TokenStream {
    let name = crate::names::ident(STATIC_NAME);
    let bytes = Literal::byte_string(&description.encode());
    // The promise that `Program::embedded` asks for is the front end's: it derived the description
    // from the source.
    quote!(static #name: __rt::Program = unsafe { __rt::Program::embedded(#bytes) };)
}
