//! Programs that must not compile.
//!
//! Each `//~ phrase` in a file of ui/ stands for one error, which must hold that phrase.

use crate::scratch::{CHECKOUT, Scratch};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The Rust whose wording the snapshots have. `TRYBUILD=overwrite` renews them.
const SNAPSHOT_VERSION: &str = "rustc 1.95.";

#[test]
fn each_mistake_gives_its_own_error_and_no_other() {
    let mut programs: Vec<PathBuf> = fs::read_dir(Path::new(CHECKOUT).join("tests/compile/ui"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|end| end == "rs"))
        .collect();
    programs.sort();
    let name = |path: &Path| path.file_stem().unwrap().to_str().unwrap().to_owned();
    let targets = programs.iter().map(|path| format!("[[bin]]\nname = {:?}\npath = {path:?}\n", name(path)));
    let scratch = Scratch::package("mistakes", "2024", &targets.collect::<String>());

    let mut faults = String::new();
    for path in &programs {
        let output = scratch.cargo(&["check", "--quiet", "--bin", &name(path)]);
        let stderr = String::from_utf8_lossy(&output.stderr);
        if let Err(fault) = compare(&fs::read_to_string(path).unwrap(), &stderr) {
            faults += &format!("{}: {fault}\n{stderr}\n", path.display());
        }
    }
    assert!(faults.is_empty(), "{faults}");

    let rustc = Command::new("rustc").arg("--version").output().unwrap();
    if rustc.stdout.starts_with(SNAPSHOT_VERSION.as_bytes()) {
        trybuild::TestCases::new().compile_fail("tests/compile/ui/*.rs");
    }
}

fn compare(program: &str, stderr: &str) -> Result<(), String> {
    // rustc may quote the program's comments, which must not count as its own words.
    let lines = stderr.lines().filter(|line| !line.contains("//~"));
    let stderr: String = lines.flat_map(|line| ["\n", line]).collect();
    let mut errors: Vec<_> = stderr.split("\nerror").skip(1).collect();
    errors.retain(|error| !error.starts_with(": could not compile"));

    for phrase in program.lines().filter_map(|line| line.trim().strip_prefix("//~ ")) {
        let found = errors.iter().position(|error| error.contains(phrase));
        errors.remove(found.ok_or_else(|| format!("no error says \"{phrase}\""))?);
    }
    match errors.first() {
        Some(error) => Err(format!("unexpected error{error}")),
        None => Ok(()),
    }
}
