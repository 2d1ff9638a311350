//! Prints the front end's view of a file's kernels as JSON: `inspect FILE [FLAGS...]`.
//!
//! Diagnostics go to stderr. Status 1 means that the file has errors.
//! With `--source` or `--checked` first, it prints the program that the driver gets instead.

use cl_kernels_frontend::description::{Dialect, KernelFacts, Program, Switches};
use cl_kernels_frontend::model::{Access, Kernel, Parameter, ParameterKind};
use cl_kernels_frontend::{Job, compile};
use serde_json::{Value, json};
use std::process::ExitCode;

fn main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1).peekable();
    let mode = arguments.next_if(|first| first == "--source" || first == "--checked");
    let Some(path) = arguments.next() else {
        eprintln!("usage: inspect [--source | --checked] FILE [FLAGS...]");
        return ExitCode::from(2);
    };
    let mut job = Job::new(".", path);
    job.flags = arguments.map(|flag| flag.to_string_lossy().into_owned()).collect();
    let compiled = compile(&job);
    for diagnostic in &compiled.diagnostics {
        eprintln!("{}: {}\n", if diagnostic.is_error() { "error" } else { "warning" }, diagnostic.text);
    }
    if compiled.has_errors() {
        return ExitCode::FAILURE;
    }
    let program = &compiled.program;
    match mode {
        None => println!(
            "{:#}",
            json!({ "kernels": program.kernels.iter().zip(program.description.branches[0].kernels.iter()).map(kernel).collect::<Value>() })
        ),
        Some(mode) if mode == "--source" => print!("{}", program.description.source.text),
        Some(_) => print_safe_code(&program.description),
    }
    ExitCode::SUCCESS
}

/// The program of each safe kernel, with every check on.
fn print_safe_code(program: &Program) {
    let (branch, constants) = (&program.branches[0], program.constants.map(|constant| constant.default));
    for (kernel, facts) in program.kernels.iter().zip(branch.kernels.iter()) {
        if let Some(safe) = facts.as_ref().ok().and_then(|facts| facts.safe.as_ref()) {
            println!("/* The program of `{}`. */", kernel.name);
            print!("{}", safe.source(&branch.code, &Switches::all(safe), &constants, Dialect::default()));
        }
    }
}

fn kernel((kernel, facts): (&Kernel, &Result<KernelFacts, String>)) -> Value {
    json!({
        "name": kernel.name,
        "reqd_work_group_size": kernel.required_local_size,
        "args": kernel.parameters.iter().map(parameter).collect::<Value>(),
        "dimensions": kernel.dimensions,
        "safe_launch": kernel.unsafe_because.is_none(),
        "proof": facts.as_ref().ok().map(|facts| facts.safe.as_ref().map(|safe| safe.proof.len())),
        "unsafe_because": kernel.unsafe_because.as_ref().map(ToString::to_string),
    })
}

fn parameter(parameter: &Parameter) -> Value {
    let metadata = &parameter.metadata;
    json!({
        "name": parameter.name,
        "address_space": format!("{:?}", metadata.address_space).to_lowercase(),
        "is_pointer": metadata.is_pointer,
        "pointee_const": metadata.pointee_const,
        "base_type": metadata.base_type,
        "access": metadata.access.map(|access| match access {
            Access::ReadOnly => "read_only",
            Access::WriteOnly => "write_only",
            Access::ReadWrite => "read_write",
        }),
        "size": metadata.layout.map(|layout| layout.size),
        "align": metadata.layout.map(|layout| layout.align),
        "written": matches!(parameter.kind, ParameterKind::Buffer { written: true, .. }),
    })
}
