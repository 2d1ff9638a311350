mod against_clang;
mod branches;
mod diagnostics;
mod embedding;
mod flags;
mod limits;

use super::{Preprocessed, preprocess};
use crate::model::{Number, Scalar};
use crate::token::Token;
use crate::{Job, RuntimeConstant};
use std::fs;
use std::process::Command;

/// A folder with a `main.cl` in it.
struct Project {
    folder: tempfile::TempDir,
    job: Job,
}

impl Project {
    fn new(main: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::Builder::new().prefix("with space").tempdir().unwrap();
        let job = Job::new(folder.path(), "main.cl");
        Self { folder, job }.file("main.cl", main)
    }

    fn file(self, name: &str, text: impl AsRef<[u8]>) -> Self {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    fn flags(mut self, flags: &[&str]) -> Self {
        self.job.flags = flags.iter().map(ToString::to_string).collect();
        self
    }

    fn constant(mut self, name: &str, default: i128) -> Self {
        let default = Number::Integer(Scalar::Int, default);
        self.job.constants.push(RuntimeConstant::new(name, default));
        self
    }

    fn bools(mut self, names: &[&str]) -> Self {
        let off = |name: &&str| RuntimeConstant::new(*name, Number::Integer(Scalar::Int, 0));
        self.job.constants.extend(names.iter().map(|name| RuntimeConstant { is_bool: true, ..off(name) }));
        self
    }

    fn run(&self) -> Preprocessed {
        preprocess(&self.job)
    }

    /// The tokens of each stream, none of which may have a problem.
    fn streams(&self) -> Vec<String> {
        let result = self.run();
        let problems = result.streams.iter().flat_map(|stream| &stream.problems);
        let problems: Vec<_> = problems.map(|problem| result.sources.render(problem).text).collect();
        assert!(problems.is_empty(), "{}", problems.join("\n"));
        result.streams.iter().map(|stream| spell(&stream.tokens)).collect()
    }

    /// The first stream's problems, rendered, on a stack as large as the front end's.
    fn problems(&self) -> String {
        let render = || {
            let result = self.run();
            let problems = result.streams[0].problems.iter();
            problems.map(|problem| result.sources.render(problem).text).collect::<Vec<_>>().join("\n")
        };
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(256 << 20);
            thread.spawn_scoped(scope, render).unwrap().join().unwrap()
        })
    }

    /// The tokens that `clang -E` gives, or its errors. It predefines no extension and no vendor.
    fn clang(&self) -> Result<String, String> {
        let output = Command::new("clang")
            .args(["-E", "-P", "-w", "-undef", "-x", "cl", "-cl-std=CL1.2", "-cl-no-stdinc", "--target=spir64"])
            .args(["-Xclang", "-cl-ext=-all", "-D__OPENCL_VERSION__=120"])
            .args(&self.job.flags)
            .arg(&self.job.path)
            .current_dir(self.folder.path())
            .output()
            .expect("these tests need clang");
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).into_owned());
        }
        let mut names = crate::lex::Names::new();
        let tokens = crate::lex::lex(&String::from_utf8_lossy(&output.stdout), &mut names).tokens;
        Ok(tokens.iter().map(|token| &*names.texts[token.symbol]).collect::<Vec<_>>().join(" "))
    }
}

fn spell(tokens: &[Token]) -> String {
    tokens.iter().map(|token| &*token.text).collect::<Vec<_>>().join(" ")
}

/// What a driver with these macros makes of a text, with no file to read.
fn on_device(text: &str, macros: &[&str]) -> Result<String, String> {
    Project::new(text).flags(macros).clang()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
