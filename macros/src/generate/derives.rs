//! `derive(..)`.
//!
//! A plain `#[derive]` would take the hidden padding for data. So the comparisons and `Hash` are written here, and serde
//! is told what to skip. Any other macro gets the type as it is.

use super::catalogue::{Catalogue, elements, fields, innermost};
use super::types::{Definition, Member};
use cl_kernels_frontend::model::{DataType, Scalar, Shape};
use proc_macro2::TokenStream;
use quote::quote;
use syn::Path;

const ALWAYS_THERE: [&str; 7] = ["Clone", "Copy", "Debug", "Default", "PartialEq", "Pod", "Zeroable"];
const WRITTEN_HERE: [&str; 4] = ["Eq", "Hash", "PartialOrd", "Ord"];
/// serde knows no longer array.
const LONGEST_ARRAY: u64 = 32;

#[derive(Default)]
pub(super) struct Derives {
    written: Vec<String>,
    /// From the module of types.
    macros: Vec<TokenStream>,
    serializes: bool,
    deserializes: bool,
}

impl Derives {
    pub fn new(paths: &[Path]) -> Self {
        let mut derives = Self::default();
        for path in paths {
            let words: Vec<_> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
            let (first, name) = (words[0].as_str(), words[words.len() - 1].as_str());
            let is_from = |crates: &[&str]| words.len() == 1 || crates.contains(&first);
            if WRITTEN_HERE.contains(&name) && is_from(&["core", "std"]) {
                derives.written.push(name.to_owned());
            } else if !(ALWAYS_THERE.contains(&name) && is_from(&["core", "std", "bytemuck"])) {
                let is_serdes = is_from(&["serde", "serde_derive"]);
                derives.serializes |= is_serdes && name == "Serialize";
                derives.deserializes |= is_serdes && name == "Deserialize";
                let rest = path.segments.iter().skip(usize::from(first == "self"));
                let is_relative = matches!(first, "self" | "super");
                derives.macros.push(if is_relative { quote!(super::super #(::#rest)*) } else { quote!(#path) });
            }
        }
        derives
    }

    /// What the module of types needs for them.
    pub fn support(&self) -> TokenStream {
        let serialize = self.serializes.then(|| {
            quote! {
                fn __serialize<L, const LANES: usize, const STRIDE: usize, F, S>(field: &F, serializer: S)
                    -> ::core::result::Result<S::Ok, S::Error>
                where
                    L: __rt::Pod + ::serde::Serialize,
                    F: __rt::Pod,
                    S: ::serde::Serializer,
                {
                    ::serde::Serialize::serialize(&__rt::lanes::<L, F>(field, LANES, STRIDE), serializer)
                }
            }
        });
        let deserialize = self.deserializes.then(|| {
            quote! {
                fn __deserialize<'de, L, const LANES: usize, const STRIDE: usize, F, D>(deserializer: D)
                    -> ::core::result::Result<F, D::Error>
                where
                    L: __rt::Pod + ::serde::Deserialize<'de>,
                    F: __rt::Pod,
                    D: ::serde::Deserializer<'de>,
                {
                    __rt::from_lanes::<L, F>(::serde::Deserialize::deserialize(deserializer)?, LANES, STRIDE)
                        .map_err(::serde::de::Error::custom)
                }
            }
        });
        // The user names the macros as they are seen from outside the module.
        let outside = (!self.macros.is_empty()).then(|| {
            quote!(
                use super::super::*;
            )
        });
        quote!(#outside #serialize #deserialize)
    }

    pub fn attributes(&self, ty: &Definition, members: &[Member]) -> Option<TokenStream> {
        if self.macros.is_empty() || matches!(ty.cases[0].shape, Shape::Union(_)) {
            return None;
        }
        let bounds = (self.uses_serde() && ty.is_generic()).then(|| {
            let written = |member: &Member| sequence(ty.catalogue, member).map_or(member.ty.clone(), |(lane, ..)| lane);
            let [serialize, deserialize] = ["Serialize", "Deserialize<'de>"].map(|name| {
                members
                    .iter()
                    .map(|member| format!("{}: ::serde::{name}", written(member)))
                    .collect::<Vec<_>>()
                    .join(",")
            });
            quote!(#[serde(bound(serialize = #serialize, deserialize = #deserialize))])
        });
        let macros = &self.macros;
        Some(quote!(#[derive(#(#macros),*)] #bounds))
    }

    pub fn on_padding(&self) -> Option<TokenStream> {
        self.uses_serde().then(|| quote!(#[serde(skip, default = "__rt::zeroed")]))
    }

    pub fn on_field(&self, catalogue: &Catalogue, member: &Member) -> Option<TokenStream> {
        let (lane, lanes, stride) = self.uses_serde().then(|| sequence(catalogue, member))??;
        let [serialize, deserialize] =
            ["__serialize", "__deserialize"].map(|name| format!("{name}::<{lane}, {lanes}, {stride}, _, _>"));
        Some(quote!(#[serde(serialize_with = #serialize, deserialize_with = #deserialize)]))
    }

    /// Those of the traits that are written here which the type can have.
    pub fn impls(&self, ty: &Definition, members: &[Member]) -> TokenStream {
        let names = WRITTEN_HERE.into_iter().filter(|name| self.written.iter().any(|wanted| wanted == name));
        let names = names.filter(|name| can_have(ty.catalogue, &DataType::User(ty.index), name));
        names.filter_map(|name| implementation(ty, members, name)).collect()
    }

    fn uses_serde(&self) -> bool {
        self.serializes || self.deserializes
    }
}

fn can_have(catalogue: &Catalogue, ty: &DataType, name: &str) -> bool {
    let is_order = name.ends_with("Ord");
    match ty {
        DataType::Scalar(scalar) => !scalar.is_float() || name == "PartialOrd",
        DataType::Vector(scalar, _) => !scalar.is_float() && !is_order,
        DataType::Array(element, _) => can_have(catalogue, element, name),
        DataType::User(index) if matches!(catalogue.types[*index][0].shape, Shape::Union(_)) => !is_order,
        DataType::User(index) => {
            catalogue.types[*index].iter().flat_map(fields).all(|field| can_have(catalogue, &field.ty, name))
        }
    }
}

fn implementation(ty: &Definition, members: &[Member], name: &str) -> Option<TokenStream> {
    let [own, others] = [quote!(self), quote!(other)].map(|of| match ty.cases[0].shape {
        Shape::Struct(_) => ty.read(members, &of),
        Shape::Union(_) => vec![quote!(*__rt::bytemuck::bytes_of(#of))],
        Shape::Enum(..) => vec![quote!(#of.0)],
    });
    let (path, method) = match name {
        "Eq" | "Hash" if matches!(ty.cases[0].shape, Shape::Enum(..)) => return None,
        "Eq" => (quote!(::core::cmp::Eq), TokenStream::new()),
        "Hash" => (
            quote!(::core::hash::Hash),
            quote!(fn hash<__H: ::core::hash::Hasher>(&self, state: &mut __H) { #(::core::hash::Hash::hash(&#own, state);)* }),
        ),
        "Ord" => (
            quote!(::core::cmp::Ord),
            quote! {
                fn cmp(&self, other: &Self) -> ::core::cmp::Ordering {
                    ::core::cmp::Ordering::Equal #(.then(::core::cmp::Ord::cmp(&#own, &#others)))*
                }
            },
        ),
        _ => (
            quote!(::core::cmp::PartialOrd),
            quote! {
                fn partial_cmp(&self, other: &Self) -> ::core::option::Option<::core::cmp::Ordering> {
                    let mut order = ::core::cmp::Ordering::Equal;
                    #(if order.is_eq() { order = ::core::cmp::PartialOrd::partial_cmp(&#own, &#others)?; })*
                    ::core::option::Option::Some(order)
                }
            },
        ),
    };
    let needs_bounds = ty.is_generic() && matches!(ty.cases[0].shape, Shape::Struct(_));
    let bounded = members.iter().filter(|_| needs_bounds).map(|member| &member.ty);
    let (name, declared, used) = (ty.name, &ty.parameters.declared, &ty.parameters.used);
    Some(quote!(impl<#declared> #path for #name<#used> where #(#bounded: #path),* { #method }))
}

/// For a field of a type that serde does not know: the type of its lanes, and how many of every so many are data.
fn sequence(catalogue: &Catalogue, member: &Member) -> Option<(TokenStream, u8, u8)> {
    let (mut cases, mut is_known) = (member.cases.clone(), true);
    while let Some((inner, length)) = elements(&cases) {
        (cases, is_known) = (inner, is_known && length <= LONGEST_ARRAY);
    }
    is_known &= cases.iter().all(|ty| !matches!(ty, DataType::Array(..)));
    let split = |ty: &DataType| match innermost(ty) {
        DataType::Scalar(Scalar::Half) => (DataType::Scalar(Scalar::Ushort), 1),
        DataType::Vector(Scalar::Half, lanes) => (DataType::Scalar(Scalar::Ushort), *lanes),
        DataType::Vector(scalar, lanes) => (DataType::Scalar(*scalar), *lanes),
        DataType::User(index) if matches!(catalogue.types[*index][0].shape, Shape::Union(_)) => {
            (DataType::Scalar(Scalar::Uchar), 1)
        }
        other => (other.clone(), 1),
    };
    let (lanes, counts): (Vec<_>, Vec<u8>) = cases.iter().map(split).unzip();
    let count = if counts.iter().all(|count| *count == counts[0]) { counts[0] } else { 1 };
    (!is_known || lanes != cases).then(|| (catalogue.rust_type(&lanes), count, count.next_power_of_two()))
}
