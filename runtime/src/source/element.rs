//! Which Rust types stand for a value or a buffer's element.
//!
//! Only sizes matter to safety, since safe code takes any bytes. The names catch mistakes.

use crate::vector::*;
use cl_kernels_frontend::model::{DataType, Scalar, Shape, UserType};
use half::f16;
use std::any::type_name;
use std::fmt;

macro_rules! names {
    ($($($type:ty)*;)*) => { [$([$(type_name::<$type>),*]),*] };
}

/// In the order of [`Scalar::ALL`]: each number, then its vectors.
const NUMBERS: [[fn() -> &'static str; 6]; 11] = names! {
    i8 Char2 Char3 Char4 Char8 Char16;
    u8 Uchar2 Uchar3 Uchar4 Uchar8 Uchar16;
    i16 Short2 Short3 Short4 Short8 Short16;
    u16 Ushort2 Ushort3 Ushort4 Ushort8 Ushort16;
    i32 Int2 Int3 Int4 Int8 Int16;
    u32 Uint2 Uint3 Uint4 Uint8 Uint16;
    i64 Long2 Long3 Long4 Long8 Long16;
    u64 Ulong2 Ulong3 Ulong4 Ulong8 Ulong16;
    f16 Half2 Half3 Half4 Half8 Half16;
    f32 Float2 Float3 Float4 Float8 Float16;
    f64 Double2 Double3 Double4 Double8 Double16;
};

/// The Rust type of an argument, or of its elements.
#[derive(Clone, Copy)]
pub(super) struct Given {
    name: &'static str,
    pub bytes: usize,
}

/// The Rust types that fit a type of C.
pub(super) struct Element {
    bytes: u64,
    names: Vec<String>,
    /// The user declares it in Rust, so any type of its size fits, but for a number or vector.
    pub is_users: bool,
}

impl Given {
    pub fn of<T>() -> Self {
        Self { name: type_name::<T>(), bytes: size_of::<T>() }
    }
}

impl Element {
    pub fn new(ty: &DataType, bytes: u64, types: &[UserType]) -> Self {
        let known = Vec::from_iter(rust_name(ty));
        let is_users = known.is_empty();
        let names = match ty {
            // The constants of an enum are `int`s, though the enum itself is mostly unsigned.
            &DataType::User(index) if matches!(types[index].shape, Shape::Enum(..)) => integers(bytes),
            _ => known,
        };
        Self { bytes, names, is_users }
    }

    /// What a `char *` points to, which may be text.
    pub fn byte() -> Self {
        Self { bytes: 1, names: integers(1), is_users: false }
    }

    pub fn accepts(&self, given: Given) -> bool {
        let is_number = || NUMBERS.iter().flatten().any(|name| name() == given.name);
        given.bytes as u64 == self.bytes
            && (self.names.iter().any(|name| name == given.name) || (self.is_users && !is_number()))
    }
}

/// `None` if it holds a struct, union or enum.
fn rust_name(ty: &DataType) -> Option<String> {
    let number = |scalar, lanes| {
        let row = Scalar::ALL.iter().position(|&known| known == scalar)?;
        let column = [1, 2, 3, 4, 8, 16].iter().position(|&known| known == lanes)?;
        Some(NUMBERS[row][column]().to_owned())
    };
    match *ty {
        DataType::Scalar(scalar) => number(scalar, 1),
        DataType::Vector(scalar, lanes) => number(scalar, lanes),
        DataType::Array(ref element, len) => Some(format!("[{}; {len}]", rust_name(element)?)),
        DataType::User(_) => None,
    }
}

fn integers(bytes: u64) -> Vec<String> {
    let scalars = Scalar::ALL.into_iter().filter(|scalar| !scalar.is_float() && scalar.size() == bytes);
    scalars.filter_map(|scalar| rust_name(&DataType::Scalar(scalar))).collect()
}

/// A type's name with no paths in it.
fn short(name: &str) -> String {
    let words = name.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| !word.ends_with(':')).collect()
}

impl fmt::Display for Given {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", short(self.name))
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.names.iter().map(|name| format!("`{}`", short(name)));
        let own = self.is_users.then(|| format!("a `Pod` struct of {} bytes", self.bytes));
        f.write_str(&names.chain(own).collect::<Vec<_>>().join(" or "))
    }
}
