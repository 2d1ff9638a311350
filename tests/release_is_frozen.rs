//! The test in `release/` stands for users' programs, so it is worth something only while nobody edits it.

use std::path::{Path, PathBuf};

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

#[test]
fn the_release_test_is_unchanged() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut paths = [files(&root.join("tests/release")), files(&root.join("kernels/tests/release"))].concat();
    paths.sort();
    let bytes = paths
        .iter()
        .flat_map(|path| [path.file_name().unwrap().as_encoded_bytes(), &std::fs::read(path).unwrap()].concat());
    // FNV-1a, without the carriage returns that a checkout on Windows adds.
    let checksum = bytes
        .filter(|&byte| byte != b'\r')
        .fold(0xcbf2_9ce4_8422_2325u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    assert_eq!(checksum, 0xbd0c_c2cb_21c3_5bf1, "restore the release test, and mend what broke it instead");
}
