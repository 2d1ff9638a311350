//! The runtime's modules form layers: none imports one that comes after it.

use crate::scratch;
use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom up, as docs/architecture.md has them.
const MODULES: &str = "sync trace error sanitize vector range profile driver device fault queue memory event transfer \
                       pinned buffer image sampler program plan launch interop convert private source";

fn files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn no_module_of_the_runtime_imports_a_later_one() {
    let root = Path::new(&scratch::runtime()).join("src");
    let level = |name: &str| MODULES.split_whitespace().position(|module| module == name);
    for file in files(&root).into_iter().filter(|file| !file.ends_with("lib.rs")) {
        let module = file.strip_prefix(&root).unwrap().iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let own = level(module).unwrap_or_else(|| panic!("`{module}` has no layer"));
        let text = fs::read_to_string(&file).unwrap();
        let code =
            text.lines().take_while(|line| *line != "mod tests {").filter(|line| !line.trim_start().starts_with("//"));
        // `$crate` is in macros, which are expanded elsewhere.
        for line in code.map(|line| line.replace("$crate::", "")) {
            for path in line.split("crate::").skip(1) {
                let used = path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
                let used = used.trim_start_matches("__");
                assert!(level(used).is_some_and(|used| used <= own), "{}: {line}", file.display());
            }
        }
    }
}
