//! The struct that holds a value for each run-time constant.

use super::constants::{number, number_type};
use super::docs;
use crate::names::{Case, Scope};
use crate::options::Constant;
use cl_kernels_frontend::RuntimeConstant;
use cl_kernels_frontend::model::Number;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

pub(super) struct Choices<'a> {
    pub name: Ident,
    /// Each constant with its field.
    pub fields: Vec<(&'a RuntimeConstant, Ident)>,
}

impl<'a> Choices<'a> {
    /// `taken` holds the names of the kernels and types.
    pub fn new(constants: &'a [Constant], taken: &mut Scope) -> Self {
        let constants = constants.iter().map(|constant| &constant.value);
        let fields = Scope::default().assign(Case::Snake, constants.clone().map(|constant| &constant.name));
        Self { name: taken.assign(Case::Camel, ["Constants"]).remove(0), fields: constants.zip(fields).collect() }
    }

    pub fn items(&self) -> Option<TokenStream> {
        if self.fields.is_empty() {
            return None;
        }
        let (mut members, mut parameters, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for (constant, field) in &self.fields {
            let (doc, ty) = (docs::code(&constant.name), rust_type(constant));
            members.push(quote!(#[doc = #doc] pub #field: #ty));
            if constant.is_required {
                parameters.push(quote!(#field: #ty));
                values.push(quote!(#field));
            } else {
                let default = default(constant);
                values.push(quote!(#field: #default));
            }
        }
        let name = &self.name;
        let default = parameters.is_empty().then(|| {
            quote! {
                impl ::core::default::Default for #name {
                    fn default() -> Self { Self::new() }
                }
            }
        });
        let has_floats = self.fields.iter().any(|(constant, _)| matches!(constant.default, Number::Float(..)));
        let as_key = (!has_floats).then(|| quote!(#[derive(::core::cmp::Eq, ::core::hash::Hash)]));
        // A glob gives way to an item of the same name that the user wrote in the module.
        Some(quote! {
            pub use self::__choices::*;
            mod __choices {
                /// A value for each run-time constant, to keep and give to a kernel's `with_constants`.
                #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug, ::core::cmp::PartialEq)]
                #as_key
                pub struct #name { #(#members),* }
                impl #name {
                    /// Takes the constants that have no default, in order.
                    #[must_use]
                    #[allow(clippy::too_many_arguments)]
                    pub const fn new(#(#parameters),*) -> Self { Self { #(#values),* } }
                }
                #default
            }
        })
    }
}

pub(super) fn rust_type(constant: &RuntimeConstant) -> TokenStream {
    if constant.is_bool { quote!(bool) } else { number_type(constant.default) }
}

fn default(constant: &RuntimeConstant) -> TokenStream {
    match constant.default {
        Number::Integer(_, 0) if constant.is_bool => quote!(false),
        _ if constant.is_bool => quote!(true),
        value => number(value),
    }
}
