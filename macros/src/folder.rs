//! Reads the attribute's folder from disk, and looks up the paths that options name in it.

use crate::report::Report;
use crate::variables::PathOption;
use cl_kernels_frontend::typos;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

pub(crate) struct File {
    /// From the folder.
    pub path: PathBuf,
    /// The canonical path, which tells whether two spellings name one file.
    pub real: PathBuf,
}

/// The attribute's folder, or the one that holds its single file.
pub(crate) struct Folder {
    pub root: PathBuf,
    /// From the root.
    pub path: PathBuf,
    pub files: Vec<File>,
}

impl Folder {
    pub fn open(option: &PathOption, report: &mut Report) -> Option<Self> {
        let path = PathBuf::from(&option.value);
        let roots = crate_roots();
        let Some(root) = roots.iter().find(|root| root.join(&path).exists()) else {
            let root = roots.last().cloned().unwrap_or_default();
            report_missing(option, &root, "the folder that holds the crate's Cargo.toml", &[], report);
            return None;
        };
        let mut folder = Self { root: root.clone(), path, files: Vec::new() };
        let mut start = PathBuf::new();
        if root.join(&folder.path).is_file() {
            start.extend(folder.path.file_name());
            folder.path.pop();
        }
        if let Err((path, error)) = folder.add(start, &mut HashSet::new()) {
            report.error(option.literal.span(), format!("cannot read `{}`: {error}", path.display()));
        }
        Some(folder)
    }

    /// Adds a file, or the `.cl` files under a folder. `seen` ends cycles of links.
    fn add(&mut self, path: PathBuf, seen: &mut HashSet<PathBuf>) -> Result<(), (PathBuf, io::Error)> {
        let shown = self.path.join(&path);
        let failed = |error| (shown.clone(), error);
        let real = self.root.join(&shown).canonicalize().map_err(failed)?;
        if !seen.insert(real.clone()) {
            return Ok(());
        }
        if !real.is_dir() {
            self.files.push(File { path, real });
            return Ok(());
        }
        for name in visible_names(&real).map_err(failed)? {
            let child = real.join(&name);
            let is_source = name.extension().is_some_and(|end| end.eq_ignore_ascii_case("cl"));
            // Cargo marks its `target` folder with this tag.
            let is_searched = child.is_dir() && !child.join("CACHEDIR.TAG").exists();
            if is_searched || (is_source && child.is_file()) {
                self.add(path.join(name), seen)?;
            }
        }
        Ok(())
    }

    pub fn holds(&self, file: &File) -> bool {
        self.files.iter().any(|own| own.real == file.real)
    }

    /// Looks up a path of `only`, `exclude` or `file`.
    pub fn resolve(&self, option: &PathOption, report: &mut Report) -> Option<File> {
        let base = self.root.join(&self.path);
        let path = PathBuf::from(&option.value);
        let Ok(real) = base.join(&path).canonicalize() else {
            let start = format!("`{}`", Path::new(".").join(&self.path).display());
            report_missing(option, &base, &start, &self.files, report);
            return None;
        };
        let found = self.files.iter().find(|file| file.real == real);
        Some(File { path: found.map_or(path, |file| file.path.clone()), real })
    }
}

/// Where paths may start. Under trybuild the manifest is a scratch crate's, so the package that
/// holds the source file is tried second.
pub(crate) fn crate_roots() -> Vec<PathBuf> {
    let manifest = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let source = proc_macro::Span::call_site().local_file();
    let package = source.and_then(|file| {
        let file = file.canonicalize().ok()?;
        let package = file.ancestors().find(|folder| folder.join("Cargo.toml").is_file());
        package.map(Path::to_path_buf)
    });
    manifest.into_iter().chain(package).collect()
}

/// A folder's entries in order. Hidden ones are skipped, since editors and archivers leave such files behind.
fn visible_names(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name();
        if !name.as_encoded_bytes().starts_with(b".") {
            names.push(PathBuf::from(name));
        }
    }
    names.sort();
    Ok(names)
}

fn report_missing(option: &PathOption, base: &Path, start: &str, files: &[File], report: &mut Report) {
    let (literal, written) = (&option.literal, option.literal.value());
    if option.has_variable() {
        return report.error(literal.span(), format!("`{written}` does not exist\nnote: it is `{}`", option.value));
    }
    let path = Path::new(&written);
    let message = format!("`{written}` does not exist\nnote: the path starts at {start}");
    if let Some(file) = files.iter().find(|file| file.path.file_name() == path.file_name()) {
        let help = typos::suggest(&file.path.to_string_lossy());
        return report.error(literal.span(), format!("{message}\nhelp: {help}"));
    }
    let parent = path.parent().unwrap_or(Path::new(""));
    let siblings = visible_names(&base.join(parent)).unwrap_or_default();
    let known: Vec<_> =
        (siblings.iter().map(|name| parent.join(name))).chain(files.iter().map(|file| file.path.clone())).collect();
    let known = known.iter().filter_map(|path| path.to_str());
    report.unknown(literal.span(), message, written.trim_end_matches('/'), known);
}
