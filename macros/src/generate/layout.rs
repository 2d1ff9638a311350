//! Finds the `repr` that, with explicit padding, gives a Rust type the device's layout.

use super::catalogue::Catalogue;
use cl_kernels_frontend::model::{DataType, Field, Shape, UserType};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

#[derive(Clone, Copy)]
pub(super) struct Repr {
    /// The alignment in Rust. It is the device's, unless a type is both packed and aligned, which
    /// Rust cannot say. It is then lower, and sizes and offsets still agree.
    pub align: u64,
    /// The greatest alignment among the fields.
    natural: u64,
}

impl Repr {
    /// One for each type of the catalogue.
    pub fn of_all(catalogue: &Catalogue) -> Vec<Self> {
        let mut reprs = Vec::new();
        for ty in &catalogue.types {
            reprs.push(Self::of(ty, catalogue, &reprs));
        }
        reprs
    }

    pub fn is_packed(self) -> bool {
        self.align < self.natural
    }

    pub fn attribute(self) -> TokenStream {
        let align = Literal::u64_unsuffixed(self.align);
        match self.align.cmp(&self.natural) {
            std::cmp::Ordering::Less => quote!(#[repr(C, packed(#align))]),
            // On i686, `u64` and `f64` are aligned to 4. Elsewhere `align` is left out, since rustc refuses
            // such a type inside a packed one.
            std::cmp::Ordering::Equal if self.align == 8 => {
                quote!(#[repr(C)] #[cfg_attr(not(target_pointer_width = "64"), repr(align(8)))])
            }
            std::cmp::Ordering::Equal => quote!(#[repr(C)]),
            std::cmp::Ordering::Greater => quote!(#[repr(C, align(#align))]),
        }
    }

    fn of(ty: &UserType, catalogue: &Catalogue, earlier: &[Self]) -> Self {
        let (natural, fields): (u64, Vec<&Field>) = match &ty.shape {
            Shape::Struct(fields) => (1, fields.iter().collect()),
            Shape::Union(fields) => (1, fields.iter().filter(|field| fills(field, ty, catalogue)).collect()),
            Shape::Enum(scalar, _) => (scalar.size(), Vec::new()),
        };
        // An `aligned` typedef raises the alignment and leaves the size.
        let mut repr = Self { align: greatest_alignment(ty.layout.size, ty.layout.align), natural };
        for field in fields {
            let align = rust_align(&field.ty, catalogue, earlier);
            repr.natural = repr.natural.max(align);
            if field.offset % align != 0 {
                repr.align = greatest_alignment(field.offset, repr.align);
            }
        }
        repr
    }
}

/// Only a member that fills its union is a field in Rust: a literal that named a smaller one would
/// leave bytes uninitialised.
pub(super) fn fills(member: &Field, union: &UserType, catalogue: &Catalogue) -> bool {
    catalogue.layout(&member.ty).size == union.layout.size
}

/// The greatest power of two, up to `limit`, that divides `bytes`.
fn greatest_alignment(bytes: u64, limit: u64) -> u64 {
    1 << (bytes | limit).trailing_zeros()
}

fn rust_align(ty: &DataType, catalogue: &Catalogue, reprs: &[Repr]) -> u64 {
    match ty {
        DataType::User(index) => reprs[*index].align,
        DataType::Array(element, _) => rust_align(element, catalogue, reprs),
        DataType::Scalar(_) | DataType::Vector(..) => catalogue.layout(ty).align,
    }
}
