//! `constants(..)`.

use cl_kernels_frontend::RuntimeConstant;
use cl_kernels_frontend::model::{Number, Scalar};
use proc_macro2::{Ident, Span};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Lit, Token};

/// What a required number is taken to be while its file is checked, unless the file refuses that.
const STAND_IN: u8 = 16;

/// One entry of `constants(..)`.
pub(crate) struct Constant {
    pub value: RuntimeConstant,
    pub span: Span,
}

impl Parse for Constant {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let name = input.call(Ident::parse_any)?;
        let form = |error: syn::Error| {
            let message = format!("{error}\nhelp: write it as `{name}: u32 = 4`, or with no default as `{name}: u32`");
            syn::Error::new(name.span(), message)
        };
        input.parse::<Token![:]>().map_err(form)?;
        let ty: Ident = input.parse().map_err(form)?;
        let literal = (!input.is_empty()).then(|| super::assigned(input)).transpose().map_err(form)?;
        let (is_bool, is_required) = (ty == "bool", literal.is_none());
        let default = match (is_bool, literal) {
            (true, None) => Number::Integer(Scalar::Int, 1),
            (true, Some(Lit::Bool(literal))) => Number::Integer(Scalar::Int, literal.value.into()),
            (true, Some(other)) => return Err(syn::Error::new(other.span(), "expected `true` or `false`")),
            (false, literal) => number(&ty, literal.as_ref())?,
        };
        let value = RuntimeConstant { name: name.unraw().to_string(), default, is_bool, is_required };
        Ok(Self { value, span: name.span() })
    }
}

fn number(ty: &Ident, literal: Option<&Lit>) -> syn::Result<Number> {
    let named = |scalar: &Scalar| *scalar != Scalar::Half && ty == crate::names::primitive(*scalar);
    let Some(scalar) = Scalar::ALL.into_iter().find(named) else {
        let message = format!(
            "a constant cannot be a `{ty}`\n\
             help: use `bool`, `i8`, `i16`, `i32`, `i64`, `u8`, `u16`, `u32`, `u64`, `f32` or `f64`"
        );
        return Err(syn::Error::new(ty.span(), message));
    };
    let literal = match literal {
        Some(literal) => literal,
        None if scalar.is_float() => return Ok(Number::Float(scalar, STAND_IN.into())),
        None => return Ok(Number::Integer(scalar, STAND_IN.into())),
    };
    let number = match literal {
        _ if !literal.suffix().is_empty() && ty != literal.suffix() => None,
        Lit::Int(literal) if scalar.is_float() => float(scalar, literal.base10_digits()),
        Lit::Float(literal) if scalar.is_float() => float(scalar, literal.base10_digits()),
        Lit::Int(literal) => integer(scalar, literal.base10_digits()),
        _ => None,
    };
    number.ok_or_else(|| syn::Error::new(literal.span(), format!("expected a number that fits `{ty}`")))
}

fn float(scalar: Scalar, digits: &str) -> Option<Number> {
    let value = match scalar {
        Scalar::Float => f64::from(digits.parse::<f32>().ok()?),
        _ => digits.parse().ok()?,
    };
    value.is_finite().then_some(Number::Float(scalar, value))
}

fn integer(scalar: Scalar, digits: &str) -> Option<Number> {
    let count = 1i128 << (scalar.size() * 8);
    let least = if scalar.is_unsigned() { 0 } else { -count / 2 };
    let value = digits.parse().ok()?;
    (least..least + count).contains(&value).then_some(Number::Integer(scalar, value))
}
