//! Each release's test stands for users' programs, so it is worth something only while nobody edits it.

use std::path::{Path, PathBuf};

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

fn checksum(name: &str) -> u64 {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut paths = ["tests", "kernels/tests"].map(|folder| files(&root.join(folder).join(name))).concat();
    paths.sort();
    let bytes = paths
        .iter()
        .flat_map(|path| [path.file_name().unwrap().as_encoded_bytes(), &std::fs::read(path).unwrap()].concat());
    // FNV-1a, without the carriage returns that a checkout on Windows adds.
    bytes
        .filter(|&byte| byte != b'\r')
        .fold(0xcbf2_9ce4_8422_2325u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

#[test]
fn the_release_tests_are_unchanged() {
    for (name, frozen) in [("release", 0xbd0c_c2cb_21c3_5bf1), ("release_2", 0xe081_1241_b2b4_606a)] {
        assert_eq!(checksum(name), frozen, "restore tests/{name}, and mend what broke it instead");
    }
}
