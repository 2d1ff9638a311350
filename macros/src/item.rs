//! The module that the attribute stands on.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Token, Visibility};

/// An inline module. Its items stay tokens, so nothing that the user wrote in it is disturbed.
pub(crate) struct Module {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    keyword: Token![mod],
    name: Ident,
    body: Group,
}

impl Module {
    /// The module with `items` after the user's own.
    pub fn with_items(&self, items: &TokenStream) -> TokenStream {
        let Self { attributes, visibility, keyword, name, body } = self;
        let own_items = body.stream();
        let mut filled = Group::new(Delimiter::Brace, quote!(#own_items #items));
        filled.set_span(body.span());
        quote!(#(#attributes)* #visibility #keyword #name #filled)
    }

    fn parse_parts(input: ParseStream) -> syn::Result<Self> {
        Ok(Self {
            attributes: input.call(Attribute::parse_outer)?,
            visibility: input.parse()?,
            keyword: input.parse()?,
            name: input.parse()?,
            body: input.parse()?,
        })
    }
}

impl Parse for Module {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let message = "`#[cl_kernels]` belongs on a module with braces, such as `mod kernels {}`";
        Self::parse_parts(input).map_err(|_| syn::Error::new(Span::call_site(), message))
    }
}
