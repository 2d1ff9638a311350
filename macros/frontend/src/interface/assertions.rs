//! Has the driver confirm the interface, for files with too many branches to explore them all.

use crate::typed::{FILE_SCOPE, Kind, RecordId, Unit, Varies};
use std::fmt::Write;

/// Code to append to a file, which fails to build if its kernels or structs are not `unit`'s.
pub(crate) fn interface_assertions(unit: &Unit) -> String {
    let name_of = |id: RecordId| {
        let record = &unit.records[id];
        let keyword = if record.is_union { "union" } else { "struct" };
        let tagged = record.tag.as_ref().map(|tag| format!("{keyword} {tag}"));
        tagged.or_else(|| record.typedef_names.first().map(|name| name.to_string()))
    };
    let spell = |ty| unit.spell(ty, String::new(), &|id| name_of(id).unwrap_or_else(|| "?".to_owned()));
    let mut code = String::new();
    for (id, record) in unit.records.entries() {
        let is_bound = record.scope == FILE_SCOPE && record.contents.varies == Varies::No;
        let (Some(name), Some(layout), true) = (name_of(id), record.layout, is_bound) else { continue };
        let mut tests = format!("sizeof({name}) == {}", layout.size);
        for member in &record.members {
            let Some(field) = &member.name else { continue };
            let _ = write!(tests, " && __builtin_offsetof({name}, {field}) == {}", member.offset);
            if !matches!(member.ty.innermost().kind, Kind::Record(_)) {
                let own = format!("__typeof__((({name}){{}}).{field})");
                let _ = write!(tests, " && __builtin_types_compatible_p({own}, {})", spell(&member.ty));
            }
        }
        let _ =
            writeln!(code, "typedef char struct_{id}_differs_on_this_device_from_its_rust_binding[{tests} ? 1 : -1];");
    }
    for kernel in unit.kernels().map(|id| &unit.functions[id]) {
        let parameters = kernel.signature.parameters.iter().map(|parameter| match spell(&parameter.ty) {
            spelled if spelled.contains('?') => unit.text(parameter.extent),
            spelled => spelled,
        });
        let _ = writeln!(code, "__kernel void {}({});", kernel.name, parameters.collect::<Vec<_>>().join(", "));
    }
    code
}
