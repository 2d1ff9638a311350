//! Valid code is accepted, and is laid out as clang lays it out.

use crate::samples::{clang_errors, lines, report, run};
use cl_kernels_frontend::description::{self, Dialect, Switches};
use cl_kernels_frontend::model::Program;

/// Each safe kernel with all its checks, and with as few as it can have in the other dialect.
fn safe_programs(program: &description::Program) -> impl Iterator<Item = String> {
    let branch = &program.branches[0];
    branch.kernels.iter().flatten().flat_map(|facts| &facts.safe).flat_map(move |safe| {
        let constants = program.constants.map(|constant| constant.default);
        [(Switches::all(safe), Dialect::default()), (Switches::fewest(safe), Dialect::ALL)]
            .map(|(on, dialect)| safe.source(&branch.code, &on, &constants, dialect))
    })
}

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
            let description = &program.description;
            clang_errors(&(description.source.text.clone() + &layout_probes(program)), &description.options)
                .or_else(|| safe_programs(description).find_map(|text| clang_errors(&text, &description.safe_options)))
        } else {
            Some(report(&compiled))
        };
        failures.extend(failure.map(|failure| format!("{sample}\n{failure}\n")));
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn a_description_is_read_back_as_it_was_written() {
    for sample in lines(include_str!("valid.txt")) {
        let description = run(sample).program.description;
        assert_eq!(description::Program::decode(&description.encode()).unwrap(), description, "{sample}");
    }
}
