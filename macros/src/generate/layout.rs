//! Finds the `repr` that, with explicit padding, gives a Rust type the device's layout.

use super::catalogue::{Catalogue, fields};
use cl_kernels_frontend::model::{DataType, Shape};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

#[derive(Clone, Copy)]
pub(super) enum Repr {
    /// As aligned as its most aligned field.
    Natural {
        /// Whether that is 8 bytes in every case.
        is_8: bool,
    },
    Packed(u64),
    Aligned(u64),
}

pub(super) struct RustLayout {
    pub repr: Repr,
    /// The alignment in each case of the generics. It is the device's, unless a type is both packed and aligned, or
    /// is so differently from case to case, which Rust cannot say. It is then lower, and sizes and offsets still agree.
    pub aligns: Vec<u64>,
}

impl RustLayout {
    /// One for each type of the catalogue.
    pub fn of_all(catalogue: &Catalogue) -> Vec<Self> {
        let mut layouts = Vec::new();
        for index in 0..catalogue.types.len() {
            layouts.push(Self::of(index, catalogue, &layouts));
        }
        layouts
    }

    fn of(index: usize, catalogue: &Catalogue, earlier: &[Self]) -> Self {
        let cases = catalogue.traits.generics.cases();
        let cases: Vec<_> = cases.map(|case| alignments(index, case, catalogue, earlier)).collect();
        let packing = cases.iter().filter(|(wanted, natural)| wanted < natural).map(|(wanted, _)| *wanted).min();
        let least = cases.iter().map(|(wanted, _)| *wanted).min().unwrap_or(1);
        let naturals = cases.iter().map(|(_, natural)| *natural);
        let (repr, aligns) = match packing {
            Some(most) => (Repr::Packed(most), naturals.map(|natural| natural.min(most)).collect()),
            None if naturals.clone().any(|natural| natural < least) => {
                (Repr::Aligned(least), naturals.map(|natural| natural.max(least)).collect())
            }
            None => (Repr::Natural { is_8: naturals.clone().all(|natural| natural == 8) }, naturals.collect()),
        };
        Self { repr, aligns }
    }
}

impl Repr {
    pub fn attribute(self) -> TokenStream {
        match self {
            Self::Packed(align) => {
                let align = Literal::u64_unsuffixed(align);
                quote!(#[repr(C, packed(#align))])
            }
            // On i686, `u64` and `f64` are aligned to 4. Elsewhere `align` is left out, since rustc refuses
            // such a type inside a packed one.
            Self::Natural { is_8: true } => {
                quote!(#[repr(C)] #[cfg_attr(not(target_pointer_width = "64"), repr(align(8)))])
            }
            Self::Natural { is_8: false } => quote!(#[repr(C)]),
            Self::Aligned(align) => {
                let align = Literal::u64_unsuffixed(align);
                quote!(#[repr(C, align(#align))])
            }
        }
    }
}

/// The alignment that a type should have in one case, and the greatest among its fields.
fn alignments(index: usize, case: usize, catalogue: &Catalogue, earlier: &[RustLayout]) -> (u64, u64) {
    let ty = &catalogue.types[index][case];
    // An `aligned` typedef raises the alignment and leaves the size.
    let mut wanted = greatest_alignment(ty.layout.size, ty.layout.align);
    let mut natural = if let Shape::Enum(scalar, _) = ty.shape { scalar.size() } else { 1 };
    for (position, field) in fields(ty).iter().enumerate() {
        if matches!(ty.shape, Shape::Union(_)) && !fills(position, index, catalogue) {
            continue;
        }
        let align = rust_align(&field.ty, case, catalogue, earlier);
        natural = natural.max(align);
        if field.offset % align != 0 {
            wanted = greatest_alignment(field.offset, wanted);
        }
    }
    (wanted, natural)
}

/// Only a member that always fills its union is a field in Rust: a literal that named a smaller one would
/// leave bytes uninitialised.
pub(super) fn fills(member: usize, union: usize, catalogue: &Catalogue) -> bool {
    let mut cases = catalogue.types[union].iter().enumerate();
    cases.all(|(case, union)| catalogue.layout(&fields(union)[member].ty, case).size == union.layout.size)
}

/// The greatest power of two, up to `limit`, that divides `bytes`.
fn greatest_alignment(bytes: u64, limit: u64) -> u64 {
    1 << (bytes | limit).trailing_zeros()
}

fn rust_align(ty: &DataType, case: usize, catalogue: &Catalogue, layouts: &[RustLayout]) -> u64 {
    match ty {
        DataType::User(index) => layouts[*index].aligns[case],
        DataType::Array(element, _) => rust_align(element, case, catalogue, layouts),
        DataType::Scalar(_) | DataType::Vector(..) => catalogue.layout(ty, case).align,
    }
}
