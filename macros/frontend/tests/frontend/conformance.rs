//! Valid code is accepted, and is laid out as clang lays it out.

use crate::samples::{clang_errors, lines, report, run};
use cl_kernels_frontend::model::Program;

/// Functions that compile only if clang agrees on each parameter's size and alignment.
fn layout_probes(program: &Program) -> String {
    let parameters = program.kernels.iter().flat_map(|kernel| &kernel.parameters);
    let probes = parameters.enumerate().filter_map(|(index, parameter)| {
        let layout = parameter.metadata.layout.filter(|_| parameter.metadata.access.is_none())?;
        let data = format!("__typeof__({}{})", if parameter.metadata.is_pointer { "*" } else { "" }, parameter.name);
        let test = format!("sizeof({data}) == {} && __alignof__({data}) == {}", layout.size, layout.align);
        Some(format!("void probe_{index}({}) {{ _Static_assert({test}, \"\"); }}\n", parameter.declaration))
    });
    probes.collect()
}

#[test]
fn valid_samples_agree_with_clang() {
    let mut failures = String::new();
    for sample in lines(include_str!("valid.txt")) {
        let compiled = run(sample);
        let program = &compiled.program;
        let failure = if compiled.diagnostics.is_empty() {
            let checked = program.branches[0].checked.as_ref();
            clang_errors(&(program.source.text.clone() + &layout_probes(program)), &program.build_options)
                .or_else(|| clang_errors(&checked?.text, &program.build_options))
        } else {
            Some(report(&compiled))
        };
        failures.extend(failure.map(|failure| format!("{sample}\n{failure}\n")));
    }
    assert!(failures.is_empty(), "{failures}");
}
