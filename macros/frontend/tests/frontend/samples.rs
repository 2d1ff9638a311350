//! Programs written on one line.
//!
//! A sample may start with options in brackets: `[2.0]` for a version, `[RADIUS]` for a run-time
//! constant, `[unchecked]` for `check = false`, `[portable]` for every warning, `[commas]` to allow
//! `comma_vector`. `\n` breaks a line, except before a closing quote,
//! and what follows `\f` is the file `header.h`. A sample that does not mention a kernel is the body
//! of one, whose parameters are in `HEADER`.

use cl_kernels_frontend::model::{Compiled, Number, Scalar};
use cl_kernels_frontend::{Job, Lint, RuntimeConstant, compile};
use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

const HEADER: &str = "kernel void k(global int *o, int i, float f, float4 v) {";

/// The samples in a table, without its comments.
pub fn lines(table: &str) -> impl Iterator<Item = &str> {
    table.lines().filter(|line| !line.is_empty() && !line.starts_with("# "))
}

pub fn run(mut sample: &str) -> Compiled {
    let folder = tempfile::tempdir().unwrap();
    let mut job = Job::new(folder.path(), "main.cl");
    while let Some((option, rest)) = sample.strip_prefix('[').and_then(|rest| rest.split_once("] ")) {
        match option {
            "unchecked" => job.check_bodies = false,
            "RADIUS" => job.constants.push(RuntimeConstant::new(option, Number::Integer(Scalar::Int, 4))),
            "commas" => job.allowed.push(Lint::CommaVector),
            "portable" => job.warned = Lint::ALL.into(),
            version => job.flags.push(format!("-cl-std=CL{version}")),
        }
        sample = rest;
    }
    let text = sample.replace("\\n", "\n").replace("\n\"", "\\n\"");
    let (main, header) = text.split_once("\\f").unwrap_or((&text, ""));
    let is_whole = main.contains("kernel ") || main.contains("void k(");
    let main = if is_whole { format!("{main}\n") } else { format!("{HEADER}\n{main}\n}}\n") };
    fs::write(folder.path().join("main.cl"), main).unwrap();
    fs::write(folder.path().join("header.h"), header).unwrap();
    compile(&job)
}

/// The diagnostics as the user sees them.
pub fn report(compiled: &Compiled) -> String {
    let texts = compiled.diagnostics.iter().map(|diagnostic| match diagnostic.lint {
        None => format!("error: {}\n", diagnostic.text),
        Some(lint) => format!("warning ({}): {}\n", lint.name(), diagnostic.text),
    });
    texts.collect()
}

/// Compiles a sample that must draw no error or warning.
#[track_caller]
pub fn valid(sample: &str) -> Compiled {
    let compiled = run(sample);
    assert!(compiled.diagnostics.is_empty(), "{sample:.300}\n{}", report(&compiled));
    compiled
}

/// What clang objects to in `source`.
pub fn clang_errors(source: &str, options: &str) -> Option<String> {
    let mut clang = Command::new("clang")
        .args(["-x", "cl", "--target=spir64", "-fsyntax-only", "-w", "-"])
        .args(options.split_whitespace())
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("these tests need clang");
    clang.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let output = clang.wait_with_output().unwrap();
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
}
