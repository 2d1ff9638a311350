//! The trait of each generic, and the type parameters that it bounds.

use super::catalogue::{scalar_type, vector_type};
use super::docs;
use crate::names::{self, Case, Scope};
use crate::options::Generics;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};

pub(super) struct Traits<'a> {
    pub generics: &'a Generics,
    pub names: Vec<Ident>,
    /// The type parameter for each.
    pub parameters: Vec<Ident>,
}

/// The type parameters of one item. Each list is empty or ends in a comma.
#[derive(Default)]
pub(super) struct Parameters {
    /// With their bounds.
    pub declared: TokenStream,
    pub used: TokenStream,
}

impl Parameters {
    /// How a user names a function of an item with these parameters, such as `Heat::<T>::new`.
    pub fn path(&self, item: &Ident, function: &str) -> String {
        let names = self.used.clone().into_iter().filter(|token| matches!(token, TokenTree::Ident(_)));
        let names: Vec<_> = names.map(|name| name.to_string()).collect();
        if names.is_empty() {
            format!("{item}::{function}")
        } else {
            format!("{item}::<{}>::{function}", names.join(", "))
        }
    }
}

impl<'a> Traits<'a> {
    /// `taken` holds the names that a type parameter must not hide.
    pub fn new(generics: &'a Generics, taken: &mut Scope) -> Self {
        let names = Scope::default().assign(Case::Camel, generics.0.iter().map(|generic| &generic.name));
        let parameters = taken.assign(Case::Camel, ('T'..).take(names.len()).map(String::from));
        Self { generics, names, parameters }
    }

    pub fn parameters(&self, used: &[usize]) -> Parameters {
        let parameters: Vec<_> = used.iter().map(|&generic| &self.parameters[generic]).collect();
        let names = used.iter().map(|&generic| &self.names[generic]);
        Parameters { declared: quote!(#(#parameters: __generic::#names,)*), used: quote!(#(#parameters,)*) }
    }

    /// What such parameters are in one case.
    pub fn arguments(&self, used: &[usize], case: usize) -> TokenStream {
        let types = used.iter().map(|&generic| scalar_type(self.generics.scalar(case, generic)));
        quote!(#(#types,)*)
    }

    /// The position of the form that such parameters choose, as [`Generics::form`] counts.
    pub fn form(&self, used: &[usize]) -> TokenStream {
        used.iter().rfold(quote!(0), |form, &generic| {
            let (parameter, count) = (&self.parameters[generic], self.generics.0[generic].types.len());
            quote!((#form * #count + #parameter::__CHOICE))
        })
    }

    /// A type that is each of `types` in its case.
    pub fn choose(&self, types: &[TokenStream]) -> TokenStream {
        if let [only] = types {
            return only.clone();
        }
        let texts: Vec<_> = types.iter().map(ToString::to_string).collect();
        let used: Vec<_> = (0..self.names.len()).filter(|&generic| self.generics.changes(generic, &texts)).collect();
        self.choose_from(types, &used, 0)
    }

    fn choose_from(&self, types: &[TokenStream], used: &[usize], case: usize) -> TokenStream {
        let Some((&generic, rest)) = used.split_first() else {
            return types[case].clone();
        };
        let cases = (0..self.generics.0[generic].types.len()).map(|it| self.generics.with_choice(case, generic, it));
        let (parameter, options) = (&self.parameters[generic], cases.map(|case| self.choose_from(types, rest, case)));
        quote!(#parameter::__Choose<#(#options),*>)
    }

    /// Brings `__generic` into a module from the user's, which is at `top`.
    pub fn import(&self, top: &TokenStream) -> Option<TokenStream> {
        (!self.names.is_empty()).then(|| quote!(use #top::__generic;))
    }

    pub fn items(&self, imports: &TokenStream) -> Option<TokenStream> {
        let (names, traits) = (&self.names, (0..self.names.len()).map(|generic| self.item(generic)));
        (!names.is_empty()).then(|| {
            quote! {
                pub use self::__generic::{#(#names),*};
                mod __generic {
                    #imports
                    // Generic structs are `Pod` only for the types whose layouts were asserted.
                    #[doc(hidden)]
                    pub unsafe trait __Sealed<const GENERIC: usize> {}
                    #(#traits)*
                }
            }
        })
    }

    fn item(&self, index: usize) -> TokenStream {
        const LANES: [u8; 5] = [2, 3, 4, 8, 16];
        let (name, generic) = (&self.names[index], &self.generics.0[index]);
        let list: Vec<_> = generic.types.iter().map(|scalar| format!("`{}`", names::primitive(*scalar))).collect();
        let (list, macro_name) = (list.join(" or "), docs::code(&generic.name));
        let doc = format!("A type that {macro_name} can be: {list}.");
        let (message, label) = (format!("{macro_name} cannot be `{{Self}}`"), format!("it is {list}"));
        let (vectors, lengths) = (LANES.map(|lanes| format_ident!("Vector{lanes}")), LANES.map(usize::from));
        let options: Vec<_> = (0..generic.types.len()).map(|option| format_ident!("A{option}")).collect();
        let implementations = generic.types.iter().zip(&options).enumerate().map(|(choice, (&scalar, chosen))| {
            let (ty, own_vectors) = (scalar_type(scalar), LANES.map(|lanes| vector_type(scalar, lanes)));
            quote! {
                unsafe impl __Sealed<#index> for #ty {}
                impl #name for #ty {
                    #(type #vectors = #own_vectors;)*
                    const __CHOICE: usize = #choice;
                    type __Choose<#(#options: __rt::Data),*> = #chosen;
                }
            }
        });
        quote! {
            #[doc = #doc]
            #[diagnostic::on_unimplemented(message = #message, label = #label)]
            pub trait #name:
                __Sealed<#index> + __rt::Data + ::core::default::Default + ::core::fmt::Display + ::core::cmp::PartialOrd
                + ::core::ops::Add<Output = Self> + ::core::ops::Sub<Output = Self>
                + ::core::ops::Mul<Output = Self> + ::core::ops::Div<Output = Self>
            {
                #(
                    /// Its vector with this many lanes.
                    type #vectors: __rt::Data + ::core::default::Default
                        + ::core::convert::From<[Self; #lengths]> + ::core::convert::Into<[Self; #lengths]>
                        + ::core::ops::DerefMut<Target = [Self; #lengths]>;
                )*
                #[doc(hidden)]
                const __CHOICE: usize;
                #[doc(hidden)]
                type __Choose<#(#options: __rt::Data),*>: __rt::Data;
            }
            #(#implementations)*
        }
    }
}
