//! Numeric `#define`s and the constants of nameless enums.

use super::catalogue::scalar_type;
use super::docs;
use crate::names::{Case, Scope};
use cl_kernels_frontend::model::{Define, Number, Program, Scalar, Shape};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

pub(super) struct NamedConstant {
    pub name: Ident,
    pub define: Define,
    pub is_from_enum: bool,
}

impl NamedConstant {
    pub fn all_in(program: &Program, scope: &mut Scope) -> Vec<Self> {
        let mut defines = program.defines.clone();
        for ty in program.types.iter().filter(|ty| ty.name.is_none()) {
            if let Shape::Enum(scalar, constants) = &ty.shape {
                defines.extend(constants.iter().map(|(name, value)| Define {
                    name: name.clone(),
                    // In C these are `int`s, whatever holds the enum.
                    value: Number::Integer(i32::try_from(*value).map_or(*scalar, |_| Scalar::Int), *value),
                    location: Some(ty.location.clone()),
                }));
            }
        }
        let names = scope.assign(Case::Upper, defines.iter().map(|define| &define.name));
        (names.into_iter().zip(defines).enumerate())
            .map(|(index, (name, define))| Self { name, define, is_from_enum: index >= program.defines.len() })
            .collect()
    }

    pub fn item(&self) -> TokenStream {
        let Define { name: c_name, value, location } = &self.define;
        let place = location.as_ref().map_or("the flags".to_owned(), |at| docs::code(&at.to_string()));
        let doc = format!("{}, from {place}.", docs::code(c_name));
        let (name, ty, value) = (&self.name, number_type(*value), number(*value));
        quote!(#[doc = #doc] pub const #name: #ty = #value;)
    }
}

pub(super) fn number_type(number: Number) -> TokenStream {
    let (Number::Integer(scalar, _) | Number::Float(scalar, _)) = number;
    scalar_type(scalar)
}

/// Floats go by their bits, which are exact, and cover infinities and NaNs.
pub(super) fn number(number: Number) -> TokenStream {
    match number {
        Number::Integer(_, value) => {
            let value = Literal::i128_unsuffixed(value);
            quote!(#value)
        }
        Number::Float(Scalar::Double, value) => {
            let bits = value.to_bits();
            quote!(f64::from_bits(#bits))
        }
        Number::Float(Scalar::Half, value) => {
            let bits = value.to_bits();
            quote!(__rt::half::f16::from_f64_const(f64::from_bits(#bits)))
        }
        Number::Float(_, value) => {
            let bits = (value as f32).to_bits();
            quote!(f32::from_bits(#bits))
        }
    }
}
