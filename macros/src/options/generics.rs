//! `generic(..)`, and the numbering of its cases.

use crate::names;
use crate::report::Report;
use cl_kernels_frontend::model::Scalar;
use proc_macro2::{Ident, Span};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Token, bracketed};

/// A file is compiled and embedded once for each.
const MOST_CASES: usize = 16;

/// One entry of `generic(..)`.
pub(crate) struct Generic {
    pub name: String,
    pub types: Vec<Scalar>,
    pub span: Span,
}

/// A *case* is one type for each generic. Cases are numbered from 0, with the first generic changing fastest.
#[derive(Default)]
pub(crate) struct Generics(pub Vec<Generic>);

impl Generics {
    pub fn add(&mut self, generic: Generic, report: &mut Report) {
        if self.0.iter().any(|other| other.name == generic.name) {
            report.error(generic.span, format!("the generic `{}` is given twice", generic.name));
        } else if self.cases().len() * generic.types.len() > MOST_CASES {
            report.error(generic.span, format!("the generics have more than {MOST_CASES} combinations of types"));
        } else {
            self.0.push(generic);
        }
    }

    pub fn cases(&self) -> std::ops::Range<usize> {
        0..self.stride(self.0.len())
    }

    /// The position of a generic's type in its list.
    pub fn choice(&self, case: usize, generic: usize) -> usize {
        case / self.stride(generic) % self.0[generic].types.len()
    }

    pub fn scalar(&self, case: usize, generic: usize) -> Scalar {
        self.0[generic].types[self.choice(case, generic)]
    }

    /// The case that differs from this one at most in one generic's type.
    pub fn with_choice(&self, case: usize, generic: usize, choice: usize) -> usize {
        case - self.choice(case, generic) * self.stride(generic) + choice * self.stride(generic)
    }

    /// Whether a value that is given for each case depends on this generic.
    pub fn changes<T: PartialEq>(&self, generic: usize, values: &[T]) -> bool {
        self.cases().any(|case| values[case] != values[self.with_choice(case, generic, 0)])
    }

    /// The cases that a file which uses these generics can tell apart. It has one *form* for each.
    pub fn distinct_cases(&self, used: &[usize]) -> impl Iterator<Item = usize> {
        self.cases().filter(move |&case| (0..self.0.len()).all(|it| used.contains(&it) || self.choice(case, it) == 0))
    }

    /// The position of a case's form among such a file's.
    pub fn form(&self, case: usize, used: &[usize]) -> usize {
        used.iter().rfold(0, |form, &generic| form * self.0[generic].types.len() + self.choice(case, generic))
    }

    fn stride(&self, generic: usize) -> usize {
        self.0[..generic].iter().map(|earlier| earlier.types.len()).product()
    }
}

impl Parse for Generic {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let name = input.call(Ident::parse_any)?;
        let written = type_list(input).map_err(|error| {
            syn::Error::new(name.span(), format!("{error}\nhelp: write it as `{name} = [f32, f64]`"))
        })?;
        let mut types = Vec::new();
        for ty in written {
            let message = match Scalar::ALL.into_iter().find(|scalar| ty == names::primitive(*scalar)) {
                Some(scalar) if types.contains(&scalar) => format!("`{ty}` is given twice"),
                Some(scalar) => {
                    types.push(scalar);
                    continue;
                }
                None => format!("a generic cannot be a `{ty}`\nhelp: use `i8` to `u64`, `f16`, `f32` or `f64`"),
            };
            return Err(syn::Error::new(ty.span(), message));
        }
        if types.len() < 2 {
            let message =
                format!("a generic needs at least two types\nhelp: for one, write `flags = [\"-D{name}=float\"]`");
            return Err(syn::Error::new(name.span(), message));
        }
        Ok(Self { name: name.unraw().to_string(), types, span: name.span() })
    }
}

fn type_list(input: ParseStream) -> syn::Result<Punctuated<Ident, Token![,]>> {
    input.parse::<Token![=]>()?;
    let content;
    bracketed!(content in input);
    Punctuated::parse_terminated(&content)
}
