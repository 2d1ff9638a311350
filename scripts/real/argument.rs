//! The arguments that a table can give a launch. Contents are made only when the launch runs.

use fastrand::Rng;

pub enum Argument {
    Value(Vec<u8>),
    Buffer(Contents),
    /// A count of elements.
    Local(usize),
    /// Four floats a pixel. The last axis of a 2D image has size 1.
    Image([usize; 3], Contents),
    Sampler,
}

/// What memory holds, which decides how two results are compared.
#[derive(Clone, Copy)]
pub enum Element {
    Float,
    Int,
    /// Integers that work-items append in any order.
    UnorderedInt,
    /// A byte that is rounded from a float.
    Byte,
}

pub struct Contents {
    pub element: Element,
    words: usize,
    /// The 32 bits at an index.
    word: Box<Generator>,
}

type Generator = dyn Fn(&mut Rng, usize) -> u32;

impl Contents {
    fn new(element: Element, words: usize, word: impl Fn(&mut Rng, usize) -> u32 + 'static) -> Self {
        Self { element, words, word: Box::new(word) }
    }

    pub fn len_in_bytes(&self) -> usize {
        self.words * 4
    }

    pub fn generate(&self, rng: &mut Rng) -> Vec<u32> {
        (0..self.words).map(|index| (self.word)(rng, index)).collect()
    }
}

/// Random floats in [0, 1).
pub fn floats(count: usize) -> Argument {
    Argument::Buffer(Contents::new(Element::Float, count, |rng, _| rng.f32().to_bits()))
}

pub fn floats_by(count: usize, value: impl Fn(usize) -> f32 + 'static) -> Argument {
    Argument::Buffer(Contents::new(Element::Float, count, move |_, index| value(index).to_bits()))
}

/// Random bytes.
pub fn bytes(count: usize) -> Argument {
    Argument::Buffer(Contents::new(Element::Byte, count.div_ceil(4), |rng, _| rng.u32(..)))
}

/// Random integers below `end`.
pub fn indices(count: usize, end: usize) -> Argument {
    ints_by(count, move |rng, _| rng.usize(..end) as i32)
}

pub fn ints_by(count: usize, value: impl Fn(&mut Rng, usize) -> i32 + 'static) -> Argument {
    Argument::Buffer(Contents::new(Element::Int, count, move |rng, index| value(rng, index) as u32))
}

/// Structs of `N` members of 32 bits. [`bits`] gives a member that is a float.
pub fn structs<const N: usize>(count: usize, members: impl Fn(&mut Rng, usize) -> [usize; N] + 'static) -> Argument {
    // Each member of a struct must see the same random numbers.
    ints_by(count * N, move |_, index| members(&mut Rng::with_seed((index / N) as u64), index / N)[index % N] as i32)
}

pub fn bits(value: f32) -> usize {
    value.to_bits() as usize
}

/// Zeroed floats.
pub fn output(count: usize) -> Argument {
    output_of(Element::Float, count)
}

pub fn output_of(element: Element, count: usize) -> Argument {
    let words = if matches!(element, Element::Byte) { count.div_ceil(4) } else { count };
    Argument::Buffer(Contents::new(element, words, |_, _| 0))
}

pub fn local(elements: usize) -> Argument {
    Argument::Local(elements)
}

/// Random pixels in [0, 1).
pub fn image(width: usize, height: usize) -> Argument {
    volume([width, height, 1])
}

pub fn volume(size: [usize; 3]) -> Argument {
    let words = 4 * size.iter().product::<usize>();
    Argument::Image(size, Contents::new(Element::Float, words, |rng, _| rng.f32().to_bits()))
}

/// An `int` or a `uint`.
impl From<usize> for Argument {
    fn from(value: usize) -> Self {
        i32::try_from(value).expect("a size fits an int").into()
    }
}

impl<const N: usize> From<[usize; N]> for Argument {
    fn from(lanes: [usize; N]) -> Self {
        Self::Value(lanes.iter().flat_map(|&lane| (lane as i32).to_ne_bytes()).collect())
    }
}

macro_rules! values {
    ($($ty:ty),*) => {$(
        impl From<$ty> for Argument {
            fn from(value: $ty) -> Self {
                Self::Value(bytemuck::bytes_of(&value).to_vec())
            }
        }
    )*};
}

values!(i8, i32, f32, [f32; 4]);
