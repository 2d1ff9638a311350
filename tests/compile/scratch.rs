//! Crates outside the checkout that depend on it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use tempfile::TempDir;

pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Scratch(TempDir);

impl Scratch {
    /// An empty folder with the checkout's versions of every dependency.
    pub fn new() -> Self {
        let scratch = Self(tempfile::Builder::new().prefix("with space").tempdir().unwrap());
        fs::copy(Path::new(CHECKOUT).join("Cargo.lock"), scratch.path("Cargo.lock")).unwrap();
        scratch
    }

    /// A package whose one dependency is `cl-kernels`. `rest` ends its manifest.
    pub fn package(name: &str, edition: &str, rest: &str) -> Self {
        let scratch = Self::new();
        let manifest = format!(
            "[package]\nname = {name:?}\nedition = {edition:?}\n[workspace]\n\
             [dependencies]\ncl-kernels = {{ path = {:?} }}\n{rest}",
            runtime()
        );
        scratch.write("Cargo.toml", &manifest);
        scratch
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO"));
        command
            .args(["--offline", "--color=never"])
            .args(arguments)
            .current_dir(self.0.path())
            .env("CARGO_TARGET_DIR", target())
            .env("CARGO_PROFILE_DEV_DEBUG", "false")
            .env("CARGO_INCREMENTAL", "0");
        command
    }

    pub fn cargo(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// What a cargo command that must succeed prints.
    pub fn succeed(&self, arguments: &[&str]) -> String {
        let output = self.cargo(arguments);
        let stdout = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success(), "{stdout}{}", String::from_utf8_lossy(&output.stderr));
        stdout.into_owned()
    }
}

pub fn runtime() -> PathBuf {
    Path::new(CHECKOUT).join("runtime")
}

/// Every scratch crate builds here, so that the dependencies are built once.
pub fn target() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("scratch")
}
