//! The OpenCL C that checked programs start with.

use crate::model::AddressSpace;
use crate::typed::Unit;
use std::collections::BTreeSet;

/// The bytes in each of the types that `pointer.cl` defines.
pub(super) const POINTER_SIZE: u64 = 32;

pub(super) fn pointer_type(space: AddressSpace) -> String {
    format!("clk__{}", space.name())
}

/// OpenCL C has had `static` since 1.2.
pub(super) fn linkage(version: u32) -> &'static str {
    if version < 120 { "" } else { "static" }
}

pub(super) fn text(unit: &Unit, spaces: &BTreeSet<AddressSpace>) -> String {
    let mut text = [include_str!("groups.cl"), include_str!("prelude.cl")].concat();
    for &space in spaces {
        let name = pointer_type(space);
        text += &include_str!("pointer.cl").replace("SPACE ", space.prefix()).replace("POINTER", &name);
    }
    if spaces.contains(&AddressSpace::Generic) {
        for &space in spaces.iter().filter(|space| !matches!(space, AddressSpace::Generic | AddressSpace::Constant)) {
            let name = pointer_type(space);
            text += &format!(
                "INLINE clk__generic {name}_generic({name} p) {{\n\
                 clk__generic q = {{ p.clk__base, p.clk__offset, p.size, p.clk__object, p.doubt }};\nreturn q;\n}}\n"
            );
        }
    }
    let text = text.replace("INLINE", "STATIC __attribute__((always_inline))").replace("STATIC", linkage(unit.version));
    avoid_macros(&text, &unit.constant_names)
}

/// Renames whatever has the name of a run-time constant, such as `width`. The members that
/// rewritten code mentions need no renaming, as they start with the reserved prefix.
fn avoid_macros(text: &str, macros: &[String]) -> String {
    let is_between_words = |character: char| !character.is_ascii_alphanumeric() && character != '_';
    let mut renamed = String::with_capacity(text.len());
    for piece in text.split_inclusive(is_between_words) {
        if macros.iter().any(|name| name == piece.trim_end_matches(is_between_words)) {
            renamed.push_str("clk__our_");
        }
        renamed.push_str(piece);
    }
    renamed
}
