//! The first program, built as users will get the crates: from their packages, and from git.

use crate::crates::{FIRST_PROGRAM, SQUARE};
use crate::scratch::{CHECKOUT, Scratch};
use std::fs;
use std::path::Path;
use std::process::Command;

const PACKAGES: [&str; 4] = ["cl-kernels", "cl-kernels-description", "cl-kernels-macros", "cl-kernels-frontend"];

fn succeed(program: &str, arguments: &[&str], folder: &Path) {
    let output = Command::new(program).args(arguments).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{program} {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
}

fn write_first_program(scratch: &Scratch, name: &str, dependency: &str) {
    let manifest = format!("[package]\nname = {name:?}\nedition = \"2024\"\n[workspace]\n[dependencies]\n{dependency}");
    scratch.write("Cargo.toml", &manifest);
    scratch.write("src/main.rs", FIRST_PROGRAM);
    scratch.write("kernels/square.cl", SQUARE);
}

#[test]
fn the_packaged_crates_run_the_first_program() {
    let (scratch, unpacked) = (Scratch::new(), tempfile::tempdir().unwrap());
    let output = unpacked.path().to_str().unwrap();
    let mut arguments = vec!["package", "--no-verify", "--allow-dirty", "--target-dir", output];
    arguments.extend(PACKAGES.iter().flat_map(|package| ["--package", package]));
    succeed(env!("CARGO"), &arguments, Path::new(CHECKOUT));

    let version = env!("CARGO_PKG_VERSION");
    let mut dependency = format!("cl-kernels = \"={version}\"\n[patch.crates-io]\n");
    for package in PACKAGES {
        succeed("tar", &["-xzf", &format!("package/{package}-{version}.crate")], unpacked.path());
        let folder = unpacked.path().join(format!("{package}-{version}"));
        for file in ["README.md", "LICENSE-MIT", "LICENSE-APACHE"] {
            assert_eq!(fs::read(folder.join(file)).unwrap(), fs::read(Path::new(CHECKOUT).join(file)).unwrap());
        }
        dependency += &format!("{package} = {{ path = {folder:?} }}\n");
    }
    write_first_program(&scratch, "packaged", &dependency);
    scratch.succeed(&["run"]);
}

#[test]
fn a_git_dependency_runs_the_first_program() {
    // A repository of the files as they stand, committed or not.
    let repository = tempfile::tempdir().unwrap();
    let git = |arguments: &[&str]| succeed("git", arguments, repository.path());
    git(&["init"]);
    git(&["--work-tree", CHECKOUT, "add", "--all"]);
    git(&["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "--no-gpg-sign", "--message=All"]);

    let scratch = Scratch::new();
    write_first_program(
        &scratch,
        "from-git",
        &format!("cl-kernels = {{ git = \"file://{}\" }}", repository.path().display()),
    );
    // Cargo counts even a local repository as the network.
    succeed(env!("CARGO"), &["fetch"], &scratch.path(""));
    scratch.succeed(&["run"]);
}
