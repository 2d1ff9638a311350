//! The Rust form of structs, unions and enums.
//!
//! Each is `Pod`: its fields are, and the assertions show that they cover every byte, in every case of its generics.

use super::catalogue::{Catalogue, fields, scalar_type};
use super::derives::Derives;
use super::docs;
use super::generics::Parameters;
use super::layout::{Repr, RustLayout, fills};
use crate::names::{Case, Scope};
use cl_kernels_frontend::model::{DataType, Scalar, Shape, UserType};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;

/// The `types` module, if there is anything to put in it.
pub(super) fn module(
    catalogue: &Catalogue,
    derives: &Derives,
    imports: &TokenStream,
    constants: &TokenStream,
) -> TokenStream {
    if catalogue.types.is_empty() && constants.is_empty() {
        return TokenStream::new();
    }
    let parameters = |index: usize| catalogue.traits.parameters(&catalogue.generics[index]);
    let types = RustLayout::of_all(catalogue).into_iter().enumerate().map(|(index, layout)| {
        let (name, cases) = (&catalogue.names[index], &catalogue.types[index]);
        Definition { catalogue, derives, index, cases, name, layout, parameters: parameters(index) }.tokens()
    });
    let aliases = catalogue.aliases.iter().map(|(alias, index)| {
        let (name, used) = (&catalogue.names[*index], parameters(*index).used);
        if used.is_empty() {
            quote!(#[doc = "A `typedef`."] pub type #alias = #name;)
        } else {
            quote!(#[doc = "A `typedef`."] pub use self::#name as #alias;)
        }
    });
    let (traits, support) = (catalogue.traits.import(&quote!(super)), derives.support());
    quote! {
        /// The kernels' structs, unions and enums, laid out as the device has them.
        pub mod types {
            #imports
            use super::types as __types;
            #traits
            #support
            #(#types)*
            #(#aliases)*
            #constants
        }
    }
}

pub(super) struct Definition<'a> {
    pub catalogue: &'a Catalogue<'a>,
    derives: &'a Derives,
    pub index: usize,
    /// The type in each case of the generics.
    pub cases: &'a [UserType],
    pub name: &'a Ident,
    layout: RustLayout,
    pub parameters: Parameters,
}

/// A field of a struct or union.
pub(super) struct Member {
    pub name: Ident,
    /// Its type in each case.
    pub cases: Vec<DataType>,
    pub ty: TokenStream,
}

/// The parts in which structs, unions and enums differ.
struct Parts {
    declaration: TokenStream,
    associated: TokenStream,
    debug: TokenStream,
    /// `None` if `PartialEq` is derived.
    equal: Option<TokenStream>,
}

impl Definition<'_> {
    fn tokens(&self) -> TokenStream {
        let members = self.members();
        let (kind, parts) = match &self.cases[0].shape {
            Shape::Struct(_) => ("struct", self.struct_parts(&members)),
            Shape::Union(_) => ("union", self.union_parts(&members)),
            Shape::Enum(scalar, constants) => ("enum", self.enum_parts(*scalar, constants)),
        };
        let Parts { declaration, associated, debug, equal } = parts;
        let (name, doc, repr) = (self.name, self.doc(kind), self.layout.repr.attribute());
        let Parameters { declared, used } = &self.parameters;
        let equal = equal.map(|body| {
            quote! {
                impl<#declared> ::core::cmp::PartialEq for #name<#used> {
                    fn eq(&self, other: &Self) -> bool { #body }
                }
            }
        });
        let (attributes, derived) = (self.derives.attributes(self, &members), self.derives.impls(self, &members));
        let cases = self.catalogue.traits.generics.distinct_cases(&self.catalogue.generics[self.index]);
        let assertions = cases.map(|case| self.assertions(&members, case));
        quote! {
            #[doc = #doc]
            #repr
            #[derive(::core::clone::Clone, ::core::marker::Copy)]
            #attributes
            #declaration
            impl<#declared> #name<#used> { #associated }
            unsafe impl<#declared> __rt::Zeroable for #name<#used> {}
            unsafe impl<#declared> __rt::Pod for #name<#used> {}
            impl<#declared> ::core::default::Default for #name<#used> {
                #[inline]
                fn default() -> Self { __rt::Zeroable::zeroed() }
            }
            impl<#declared> ::core::fmt::Debug for #name<#used> {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result { #debug }
            }
            #equal
            #derived
            const _: () = { #(#assertions)* };
        }
    }

    fn doc(&self, kind: &str) -> String {
        let UserType { name, location, comment, layout, .. } = &self.cases[0];
        let name = docs::code(name.as_deref().unwrap_or_default());
        let location = docs::code(&location.to_string());
        let comment = comment.as_deref().map(docs::block).unwrap_or_default();
        let size = if self.is_generic() { String::new() } else { format!(", of {} bytes", layout.size) };
        format!("The {kind} {name} from {location}{size}.{comment}")
    }

    pub fn is_generic(&self) -> bool {
        !self.parameters.used.is_empty()
    }

    fn members(&self) -> Vec<Member> {
        let is_union = matches!(self.cases[0].shape, Shape::Union(_));
        let mut scope = if is_union { union_scope() } else { Scope::default() };
        let names = scope.assign(Case::Snake, fields(&self.cases[0]).iter().map(|field| &field.name));
        let member = |(position, name): (usize, Ident)| {
            let cases: Vec<_> = self.cases.iter().map(|ty| fields(ty)[position].ty.clone()).collect();
            Member { name, ty: self.catalogue.rust_type(&cases), cases }
        };
        names.into_iter().enumerate().map(member).collect()
    }

    fn assertions(&self, members: &[Member], case: usize) -> TokenStream {
        let (ty, own) = (self.catalogue.type_in(&DataType::User(self.index), case), &self.cases[case]);
        let equals = |left: TokenStream, right: u64| {
            let right = Literal::u64_unsuffixed(right);
            quote!(::core::assert!(::core::mem::#left == #right);)
        };
        let mut assertions = equals(quote!(size_of::<#ty>()), own.layout.size);
        // On i686, a generic type that holds an `f64` is aligned to only 4.
        if !self.is_generic() {
            assertions.extend(equals(quote!(align_of::<#ty>()), self.layout.aligns[case]));
        }
        for (Member { name, .. }, field) in members.iter().zip(fields(own)) {
            assertions.extend(if let Shape::Union(_) = own.shape {
                let ty = self.catalogue.type_in(&field.ty, case);
                equals(quote!(size_of::<#ty>()), self.catalogue.layout(&field.ty, case).size)
            } else {
                equals(quote!(offset_of!(#ty, #name)), field.offset)
            });
        }
        assertions
    }

    fn struct_parts(&self, members: &[Member]) -> Parts {
        let (mut declarations, mut padding) = (TokenStream::new(), Vec::new());
        for position in 0..=members.len() {
            let gaps = (0..self.cases.len()).map(|case| self.gap_before(position, case));
            if gaps.clone().any(|bytes| bytes > 0) {
                let (name, ty) = (format_ident!("_padding_from_default_{}", padding.len()), self.catalogue.bytes(gaps));
                let attributes = self.derives.on_padding();
                declarations.extend(quote!(#[doc(hidden)] #attributes pub #name: #ty,));
                padding.push(name);
            }
            if let Some(member) = members.get(position) {
                declarations.extend(self.derives.on_field(self.catalogue, member));
                declarations.extend(self.declaration(position, member));
            }
        }

        let (names, types): (Vec<_>, Vec<_>) = members.iter().map(|member| (&member.name, &member.ty)).unzip();
        let labels = names.iter().map(|name| name.unraw().to_string());
        let (own, others) = (self.read(members, &quote!(self)), self.read(members, &quote!(other)));
        let (name, label, declared) = (self.name, self.name.to_string(), &self.parameters.declared);
        Parts {
            declaration: quote!(pub struct #name<#declared> { #declarations }),
            associated: quote! {
                /// Takes every field, in order.
                #[must_use]
                #[allow(clippy::too_many_arguments)]
                pub const fn new(#(#names: #types),*) -> Self { Self { #(#names,)* #(#padding: __rt::zeroed(),)* } }
            },
            debug: quote!(f.debug_struct(#label)#(.field(#labels, &#own))*.finish()),
            equal: Some(quote!(true #(&& #own == #others)*)),
        }
    }

    /// The padding before a struct's field, or before its end.
    fn gap_before(&self, position: usize, case: usize) -> u64 {
        let (before, after) = fields(&self.cases[case]).split_at(position);
        let start = before.last().map_or(0, |field| field.offset + self.catalogue.layout(&field.ty, case).size);
        after.first().map_or(self.cases[case].layout.size, |field| field.offset) - start
    }

    /// Each field of a struct. Those of a packed one can be copied but not borrowed.
    pub fn read(&self, members: &[Member], of: &TokenStream) -> Vec<TokenStream> {
        let read = |Member { name, .. }: &Member| {
            if let Repr::Packed(_) = self.layout.repr { quote!(({ #of.#name })) } else { quote!(#of.#name) }
        };
        members.iter().map(read).collect()
    }

    fn union_parts(&self, members: &[Member]) -> Parts {
        let (names, types): (Vec<_>, Vec<_>) = members.iter().map(|member| (&member.name, &member.ty)).unzip();
        let labels: Vec<_> = names.iter().map(|name| name.unraw().to_string()).collect();
        let mut scope = union_scope();
        labels.iter().for_each(|label| _ = scope.take(label));
        let setters = scope.assign(Case::Snake, labels.iter().map(|label| format!("set_{label}")));
        let makers = scope.assign(Case::Snake, labels.iter().map(|label| format!("from_{label}")));
        let declarations = (members.iter().enumerate())
            .filter(|(position, _)| fills(*position, self.index, self.catalogue))
            .map(|(position, member)| self.declaration(position, member));
        let (name, label, Parameters { declared, used }) = (self.name, self.name.to_string(), &self.parameters);
        let bytes = self.catalogue.bytes(self.cases.iter().map(|ty| ty.layout.size));
        // Only members that are no fields may use a parameter.
        let marker = self.is_generic().then(|| quote!(_types: (#bytes, ::core::marker::PhantomData<(#used)>),));
        Parts {
            declaration: quote!(pub union #name<#declared> { #(#declarations)* _bytes: #bytes, #marker }),
            associated: quote! {#(
                /// Reads this member.
                #[must_use]
                pub fn #names(&self) -> #types {
                    __rt::bytemuck::pod_read_unaligned(&__rt::bytemuck::bytes_of(self)[..::core::mem::size_of::<#types>()])
                }
                /// Writes this member, and leaves any other bytes as they are.
                pub fn #setters(&mut self, value: #types) {
                    let bytes = __rt::bytemuck::bytes_of(&value);
                    __rt::bytemuck::bytes_of_mut(self)[..bytes.len()].copy_from_slice(bytes);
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
            equal: Some(quote!(__rt::bytemuck::bytes_of(self) == __rt::bytemuck::bytes_of(other))),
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
            equal: None,
        }
    }

    fn declaration(&self, position: usize, Member { name, cases, ty }: &Member) -> TokenStream {
        let field = &fields(&self.cases[0])[position];
        let offset = if self.is_generic() { String::new() } else { format!(", at offset {}", field.offset) };
        let doc = format!("{}{offset}.", docs::code(&field.name));
        // rustc refuses a `repr(align)` type in a packed one, unless it is named indirectly.
        if matches!((self.layout.repr, &cases[0]), (Repr::Packed(_), DataType::Vector(..) | DataType::User(_))) {
            quote!(#[doc = #doc] pub #name: <#ty as __rt::Same>::Type,)
        } else {
            quote!(#[doc = #doc] pub #name: #ty,)
        }
    }
}

fn union_scope() -> Scope {
    Scope::reserving(&["clone", "default"])
}
