//! Chooses the `.cl` files that the options ask for, and gives each its options.

use crate::folder::{File, Folder, crate_roots};
use crate::inline;
use crate::options::{FileOptions, Input, Options, Settings};
use crate::report::Report;
use crate::variables::PathOption;
use cl_kernels_frontend::Job;
use proc_macro2::Span;
use std::collections::HashSet;
use std::path::PathBuf;
use syn::ext::IdentExt;

/// A file with its options: a candidate for one module.
pub(crate) struct Unit<'a> {
    options: &'a Options,
    root: PathBuf,
    /// The file's path from the crate root.
    pub path: PathBuf,
    /// The file's path from the folder.
    pub path_in_folder: PathBuf,
    /// The `file(..)` that asked for it.
    pub entry: Option<&'a FileOptions>,
    /// Where its errors point.
    pub span: Span,
}

impl Unit<'_> {
    /// The flags that the user gave it.
    pub fn flags(&self) -> Vec<String> {
        self.settings().flat_map(|settings| settings.flags.clone()).collect()
    }

    /// The job for one case of the generics.
    pub fn job(&self, case: usize) -> Job {
        let mut job = Job::new(&self.root, &self.path);
        if let Some(Input::Source(literal)) = &self.options.input {
            inline::fill(&mut job, literal);
        }
        let generics = &self.options.generics;
        for (index, generic) in generics.0.iter().enumerate() {
            job.flags.push(format!("-D{}={}", generic.name, generics.scalar(case, index).name()));
            job.generics.push(generic.name.clone());
        }
        job.flags.extend(self.flags());
        job.allowed = self.settings().flat_map(|settings| settings.allowed.clone()).collect();
        job.warned = self.settings().flat_map(|settings| settings.warned.clone()).collect();
        let constants = self.options.constants.iter();
        job.constants = constants.map(|constant| constant.value.clone()).collect();
        job.check_bodies = self.entry.is_none_or(|entry| entry.check);
        job
    }

    fn settings(&self) -> impl Iterator<Item = &Settings> {
        [&self.options.settings].into_iter().chain(self.entry.map(|entry| &entry.settings))
    }
}

/// The units in order of path, and those of one file in the order of their `file(..)`s.
pub(crate) fn units<'a>(options: &'a Options, report: &mut Report) -> Vec<Unit<'a>> {
    match &options.input {
        None => Vec::new(),
        Some(Input::Path(path)) => units_at(path, options, report),
        Some(Input::Source(literal)) => {
            let (root, name) = (crate_roots().into_iter().next().unwrap_or_default(), PathBuf::from("source"));
            vec![Unit { options, root, path: name.clone(), path_in_folder: name, entry: None, span: literal.span() }]
        }
    }
}

fn units_at<'a>(path: &PathOption, options: &'a Options, report: &mut Report) -> Vec<Unit<'a>> {
    let literal = &path.literal;
    let Some(folder) = Folder::open(path, report) else {
        return Vec::new();
    };
    let mut resolve_all =
        |paths: &[PathOption]| -> Vec<File> { paths.iter().filter_map(|path| folder.resolve(path, report)).collect() };
    let (excluded, only) = (resolve_all(&options.exclude), options.only.as_deref().map(resolve_all));
    let is_in = |paths: &[File], file: &File| paths.iter().any(|path| file.real.starts_with(&path.real));
    let is_excluded = |file: &File| is_in(&excluded, file);
    let is_wanted = |file: &File| only.as_ref().is_none_or(|only| is_in(only, file)) && !is_excluded(file);

    let entries = resolve_entries(options, &folder, report);
    for (file, entry) in &entries {
        if is_excluded(file) {
            let message = format!("`{}` is also in `exclude`", entry.path.literal.value());
            report.error(entry.path.literal.span(), message);
        }
    }
    let has_entry = |file: &File| entries.iter().any(|(named, _)| named.real == file.real);
    let plain = folder.files.iter().filter(|file| is_wanted(file) && !has_entry(file));

    let mut units: Vec<_> = (entries.iter().map(|(file, entry)| (file, Some(*entry))))
        .chain(plain.map(|file| (file, None)))
        .map(|(file, entry)| Unit {
            options,
            root: folder.root.clone(),
            path: folder.path.join(&file.path),
            path_in_folder: match file.path.file_name() {
                // The folders in a variable's value differ from build to build, so they cannot be modules.
                Some(name) if entry.is_some_and(|entry| entry.path.has_variable()) && !folder.holds(file) => {
                    name.into()
                }
                _ => file.path.clone(),
            },
            entry,
            span: entry.map_or(literal.span(), |entry| entry.path.literal.span()),
        })
        .collect();
    units.sort_by(|a, b| a.path.cmp(&b.path));
    if units.is_empty() && !report.has_errors() {
        let other = if folder.files.is_empty() { "" } else { " that the options leave in" };
        let message = format!("the folder `{}` has no `.cl` file{other}", literal.value());
        report.error(literal.span(), message);
    }
    units
}

fn resolve_entries<'a>(options: &'a Options, folder: &Folder, report: &mut Report) -> Vec<(File, &'a FileOptions)> {
    let mut entries = Vec::new();
    let mut modules = HashSet::from(["types".to_owned()]);
    let mut unnamed = HashSet::new();
    for entry in &options.files {
        let Some(file) = folder.resolve(&entry.path, report) else {
            continue;
        };
        let (path, span) = (entry.path.literal.value(), entry.path.literal.span());
        match &entry.module {
            _ if file.real.is_dir() => {
                report.error(span, format!("`{path}` is a folder, not a file"));
            }
            Some(module) if !modules.insert(module.unraw().to_string()) => {
                report.error(module.span(), format!("there is already a module called `{module}`"));
            }
            None if !unnamed.insert(file.real.clone()) => report
                .error(span, format!("`{path}` is given twice\nhelp: to bind it again, add `module = another_name`")),
            _ => entries.push((file, entry)),
        }
    }
    entries
}
