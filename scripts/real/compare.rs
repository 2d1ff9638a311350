//! Whether two launches left the same results.

use crate::Result;
use crate::argument::Element;
use crate::launcher::Resident;
use cl_kernels_frontend::model::Kernel;

/// Compilers may fuse float operations differently in the two forms, and atomic sums have no order.
const RELATIVE_TOLERANCE: f32 = 1e-3;
const ABSOLUTE_TOLERANCE: f32 = 1e-4;

/// The first argument that differs, in words.
pub fn difference(kernel: &Kernel, as_written: &[Resident], safe: &[Resident]) -> Result<Option<String>> {
    for ((parameter, expected), actual) in kernel.parameters.iter().zip(as_written).zip(safe) {
        let (Some((element, mut expected)), Some((_, mut actual))) = (expected.download()?, actual.download()?) else {
            continue;
        };
        if matches!(element, Element::UnorderedInt) {
            expected.sort_unstable();
            actual.sort_unstable();
        }
        let mut wrong = (0..expected.len()).filter(|&at| !is_close(element, expected[at], actual[at]));
        if let Some(first) = wrong.next() {
            let (name, count, len) = (&parameter.name, wrong.count() + 1, expected.len());
            let (actual, expected) = (show(element, actual[first]), show(element, expected[first]));
            return Ok(Some(format!(
                "`{name}` differs in {count} of {len} words; word {first} is {actual}, but {expected} as written"
            )));
        }
    }
    Ok(None)
}

fn is_close(element: Element, expected: u32, actual: u32) -> bool {
    match element {
        _ if expected == actual => true,
        Element::Int | Element::UnorderedInt => false,
        Element::Byte => expected.to_ne_bytes().iter().zip(actual.to_ne_bytes()).all(|(a, b)| a.abs_diff(b) <= 1),
        Element::Float => {
            let (expected, actual) = (f32::from_bits(expected), f32::from_bits(actual));
            let tolerance = ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * expected.abs().min(actual.abs());
            (expected - actual).abs() <= tolerance || expected.is_nan() && actual.is_nan()
        }
    }
}

fn show(element: Element, word: u32) -> String {
    match element {
        Element::Float => f32::from_bits(word).to_string(),
        Element::Int | Element::UnorderedInt => (word as i32).to_string(),
        Element::Byte => format!("{:?}", word.to_ne_bytes()),
    }
}
