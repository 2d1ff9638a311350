//! Arguments that the runtime evaluates to show that a launch stays in bounds.

use crate::typed::{FunctionId, Unit};

pub(crate) fn build(_: &Unit, _: FunctionId, _: &[usize]) -> Option<String> {
    None
}
