//! The Rust form of structs, unions and enums.
//!
//! Each is `Pod`: its fields are, and the assertions show that they cover every byte.

use super::catalogue::{Catalogue, scalar_type};
use super::docs;
use super::layout::{Repr, fills};
use crate::names::{Case, Scope};
use cl_kernels_frontend::model::{DataType, Field, Scalar, Shape, UserType};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;

/// The `types` module, if there is anything to put in it.
pub(super) fn module(catalogue: &Catalogue, imports: &TokenStream, constants: &TokenStream) -> TokenStream {
    if catalogue.types.is_empty() && constants.is_empty() {
        return TokenStream::new();
    }
    let types = (catalogue.types.iter().zip(&catalogue.names))
        .zip(Repr::of_all(catalogue))
        .map(|((ty, name), repr)| Definition { catalogue, ty, name, repr }.tokens());
    let aliases = catalogue.aliases.iter().map(|(alias, index)| {
        let name = &catalogue.names[*index];
        quote!(#[doc = "A `typedef`."] pub type #alias = #name;)
    });
    quote! {
        /// The kernels' structs, unions and enums, laid out as the device has them.
        pub mod types {
            #imports
            use super::types as __types;
            #(#types)*
            #(#aliases)*
            #constants
        }
    }
}

struct Definition<'a> {
    catalogue: &'a Catalogue,
    ty: &'a UserType,
    name: &'a Ident,
    repr: Repr,
}

/// The parts in which structs, unions and enums differ.
struct Parts {
    declaration: TokenStream,
    associated: TokenStream,
    debug: TokenStream,
    equal: TokenStream,
    assertions: TokenStream,
}

impl Definition<'_> {
    fn tokens(&self) -> TokenStream {
        let (kind, parts) = match &self.ty.shape {
            Shape::Struct(fields) => ("struct", self.struct_parts(fields)),
            Shape::Union(fields) => ("union", self.union_parts(fields)),
            Shape::Enum(scalar, constants) => ("enum", self.enum_parts(*scalar, constants)),
        };
        let Parts { declaration, associated, debug, equal, assertions } = parts;
        let (name, doc, repr) = (self.name, self.doc(kind), self.repr.attribute());
        let size = Literal::u64_unsuffixed(self.ty.layout.size);
        let align = Literal::u64_unsuffixed(self.repr.align);
        quote! {
            #[doc = #doc]
            #repr
            #[derive(::core::clone::Clone, ::core::marker::Copy)]
            #declaration
            impl #name { #associated }
            unsafe impl __rt::Zeroable for #name {}
            unsafe impl __rt::Pod for #name {}
            impl ::core::default::Default for #name {
                #[inline]
                fn default() -> Self { __rt::Zeroable::zeroed() }
            }
            impl ::core::fmt::Debug for #name {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result { #debug }
            }
            #equal
            const _: () = {
                ::core::assert!(::core::mem::size_of::<#name>() == #size);
                ::core::assert!(::core::mem::align_of::<#name>() == #align);
                #assertions
            };
        }
    }

    fn doc(&self, kind: &str) -> String {
        let UserType { name, location, comment, layout, .. } = self.ty;
        let name = docs::code(name.as_deref().unwrap_or_default());
        let location = docs::code(&location.to_string());
        let comment = comment.as_deref().map(docs::block).unwrap_or_default();
        format!("The {kind} {name} from {location}, of {} bytes.{comment}", layout.size)
    }

    fn struct_parts(&self, fields: &[Field]) -> Parts {
        let name = self.name;
        let names = Scope::default().assign(Case::Snake, fields.iter().map(|field| &field.name));
        let labels = names.iter().map(|name| name.unraw().to_string());
        let types: Vec<_> = fields.iter().map(|field| self.catalogue.rust_type(&field.ty)).collect();
        let offsets = fields.iter().map(|field| Literal::u64_unsuffixed(field.offset));

        let mut members = TokenStream::new();
        let mut padding = Vec::new();
        let mut pad = |bytes: u64| {
            (bytes > 0).then(|| {
                let (name, bytes) =
                    (format_ident!("_padding_from_default_{}", padding.len()), Literal::u64_unsuffixed(bytes));
                padding.push(quote!(#name: [0; #bytes]));
                quote!(#[doc(hidden)] pub #name: [u8; #bytes],)
            })
        };
        let mut end = 0;
        for (field, name) in fields.iter().zip(&names) {
            members.extend(pad(field.offset - end));
            members.extend(self.member(field, name));
            end = field.offset + self.catalogue.layout(&field.ty).size;
        }
        members.extend(pad(self.ty.layout.size - end));

        // A packed struct's fields can be copied but not borrowed.
        let read = |of: TokenStream| -> Vec<_> {
            let read = |name| {
                if self.repr.is_packed() { quote!(({ #of.#name })) } else { quote!(#of.#name) }
            };
            names.iter().map(read).collect()
        };
        let (own, others) = (read(quote!(self)), read(quote!(other)));
        let label = name.to_string();
        Parts {
            declaration: quote!(pub struct #name { #members }),
            associated: quote! {
                /// Takes every field, in order.
                #[must_use]
                #[allow(clippy::too_many_arguments)]
                pub const fn new(#(#names: #types),*) -> Self { Self { #(#names,)* #(#padding,)* } }
            },
            debug: quote!(f.debug_struct(#label)#(.field(#labels, &#own))*.finish()),
            equal: self.partial_eq(&quote!(true #(&& #own == #others)*)),
            assertions: quote!(#(::core::assert!(::core::mem::offset_of!(#name, #names) == #offsets);)*),
        }
    }

    fn union_parts(&self, fields: &[Field]) -> Parts {
        let name = self.name;
        let mut scope = Scope::reserving(&["clone", "default"]);
        let names = scope.assign(Case::Snake, fields.iter().map(|field| &field.name));
        let labels: Vec<_> = names.iter().map(|name| name.unraw().to_string()).collect();
        let setters = scope.assign(Case::Snake, labels.iter().map(|label| format!("set_{label}")));
        let makers = scope.assign(Case::Snake, labels.iter().map(|label| format!("from_{label}")));
        let types: Vec<_> = fields.iter().map(|field| self.catalogue.rust_type(&field.ty)).collect();
        let sizes: Vec<_> =
            fields.iter().map(|field| Literal::u64_unsuffixed(self.catalogue.layout(&field.ty).size)).collect();
        let members = (fields.iter().zip(&names))
            .filter(|(field, _)| fills(field, self.ty, self.catalogue))
            .map(|(field, name)| self.member(field, name));
        let (label, size) = (name.to_string(), Literal::u64_unsuffixed(self.ty.layout.size));
        Parts {
            declaration: quote!(pub union #name { #(#members)* _bytes: [u8; #size] }),
            associated: quote! {#(
                /// Reads this member.
                #[must_use]
                pub fn #names(&self) -> #types {
                    __rt::bytemuck::pod_read_unaligned(&__rt::bytemuck::bytes_of(self)[..#sizes])
                }
                /// Writes this member, and leaves any other bytes as they are.
                pub fn #setters(&mut self, value: #types) {
                    __rt::bytemuck::bytes_of_mut(self)[..#sizes].copy_from_slice(__rt::bytemuck::bytes_of(&value));
                }
                /// Holds this member, with zeros in any other bytes.
                #[must_use]
                pub fn #makers(value: #types) -> Self {
                    let mut zeroed: Self = __rt::Zeroable::zeroed();
                    Self::#setters(&mut zeroed, value);
                    zeroed
                }
            )*},
            debug: quote!(f.debug_struct(#label)#(.field(#labels, &Self::#names(self)))*.finish()),
            equal: self.partial_eq(&quote!(__rt::bytemuck::bytes_of(self) == __rt::bytemuck::bytes_of(other))),
            assertions: quote!(#(::core::assert!(::core::mem::size_of::<#types>() == #sizes);)*),
        }
    }

    /// A Rust enum would not do: a kernel may store any integer.
    fn enum_parts(&self, scalar: Scalar, constants: &[(String, i128)]) -> Parts {
        let (name, integer) = (self.name, scalar_type(scalar));
        let names = Scope::default().assign(Case::Upper, constants.iter().map(|(name, _)| name));
        let labels = names.iter().map(Ident::to_string);
        let docs = constants.iter().map(|(name, _)| docs::code(name));
        let values: Vec<_> = constants.iter().map(|(_, value)| Literal::i128_unsuffixed(*value)).collect();
        let label = name.to_string();
        Parts {
            // Derived equality lets the constants serve as patterns.
            declaration: quote! {
                #[derive(::core::cmp::PartialEq, ::core::cmp::Eq, ::core::hash::Hash)]
                pub struct #name(#[doc = "The value, which need not be one of the constants."] pub #integer);
            },
            associated: quote!(#(#[doc = #docs] pub const #names: Self = Self(#values);)*),
            debug: quote! {
                match self.0 {
                    #(value if value == #values => f.write_str(#labels),)*
                    value => f.debug_tuple(#label).field(&value).finish(),
                }
            },
            equal: TokenStream::new(),
            assertions: TokenStream::new(),
        }
    }

    fn member(&self, field: &Field, name: &Ident) -> TokenStream {
        let doc = format!("{}, at offset {}.", docs::code(&field.name), field.offset);
        let ty = self.catalogue.rust_type(&field.ty);
        // rustc refuses a `repr(align)` type in a packed one, unless it is named indirectly.
        if self.repr.is_packed() && matches!(field.ty, DataType::Vector(..) | DataType::User(_)) {
            quote!(#[doc = #doc] pub #name: <#ty as __rt::Same>::Type,)
        } else {
            quote!(#[doc = #doc] pub #name: #ty,)
        }
    }

    fn partial_eq(&self, body: &TokenStream) -> TokenStream {
        let name = self.name;
        quote! {
            impl ::core::cmp::PartialEq for #name {
                fn eq(&self, other: &Self) -> bool { #body }
            }
        }
    }
}
