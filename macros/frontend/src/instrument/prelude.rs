//! The OpenCL C that checked programs start with.

use crate::model::AddressSpace;
use std::collections::BTreeSet;

pub(super) fn pointer_type(space: AddressSpace) -> String {
    format!("clk__{}", space.name())
}

/// OpenCL C has had `static` since 1.2.
pub(super) fn linkage(version: u32) -> &'static str {
    if version < 120 { "" } else { "static" }
}

pub(super) fn text(version: u32, spaces: &BTreeSet<AddressSpace>) -> String {
    let mut text = include_str!("prelude.cl").to_owned();
    for &space in spaces {
        let name = pointer_type(space);
        text += &include_str!("pointer.cl").replace("SPACE ", space.prefix()).replace("POINTER", &name);
    }
    if spaces.contains(&AddressSpace::Generic) {
        for &space in spaces.iter().filter(|space| !matches!(space, AddressSpace::Generic | AddressSpace::Constant)) {
            let name = pointer_type(space);
            text += &format!(
                "INLINE clk__generic {name}_generic({name} p) {{\n\
                 clk__generic q = {{ p.base, p.offset, p.size, p.object, p.doubt }};\nreturn q;\n}}\n"
            );
        }
    }
    text.replace("INLINE", "STATIC __attribute__((always_inline))").replace("STATIC", linkage(version))
}
