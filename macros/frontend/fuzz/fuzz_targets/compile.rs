//! No file may make the front end panic, hang or overflow its stack. `./run` builds and runs this.

#![no_main]

use cl_kernels_frontend::model::{Number, Scalar};
use cl_kernels_frontend::{Job, RuntimeConstant, compile};
use std::fs;
use std::sync::LazyLock;
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    // What follows a form feed is a header that the file can include.
    let mut parts = data.splitn(2, |&byte| byte == 0x0c);
    for name in ["main.cl", "header.h"] {
        fs::write(FOLDER.path().join(name), parts.next().unwrap_or_default()).unwrap();
    }
    let mut job = Job::new(FOLDER.path(), "main.cl");
    job.flags = vec![["-cl-std=CL1.2", "-cl-std=CL2.0", "-cl-std=CL3.0"][data.len() % 3].to_owned()];
    job.constants = vec![RuntimeConstant::new("RADIUS", Number::Integer(Scalar::Int, 4))];

    job.check_bodies = data.len() % 16 != 0;

    let compiled = compile(&job);
    assert!(compiled.has_errors() || !compiled.program.description.branches.is_empty());
    assert!(!compiled.program.description.source.text.contains('\0'));
});
