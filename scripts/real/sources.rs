//! Where a launch's file and flags come from.

use crate::Result;
use cl_kernels_frontend::model::Compiled;
use cl_kernels_frontend::{Job, compile};
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// Our own files, built in so that the program can be copied alone.
pub const OWN: [(&str, &str); 2] = [
    ("shapes/shapes.cl", include_str!("kernels/shapes.cl")),
    ("pyopencl/ranlux.cl", include_str!("kernels/ranlux.cl")),
];
const CORPUS_FLAGS: &str = include_str!("../corpus/files.tsv");

pub struct Sources {
    corpus: PathBuf,
    /// The front end reads only files, so ours are written here.
    own: TempDir,
}

impl Sources {
    pub fn new(corpus: &Path) -> Result<Self> {
        let missing = |error| format!("{}: {error}; run scripts/corpus/corpus.py or give --corpus", corpus.display());
        Ok(Self { corpus: corpus.canonicalize().map_err(missing)?, own: tempfile::tempdir()? })
    }

    pub fn job(&self, file: &str, added_flags: &[String]) -> Result<Job> {
        let mut path = PathBuf::from(file);
        if let Some((_, text)) = OWN.iter().find(|(name, _)| *name == file) {
            path = self.own.path().join(file.replace('/', "-"));
            fs::write(&path, text)?;
        }
        let row = CORPUS_FLAGS.lines().find(|row| row.split('\t').next() == Some(file)).unwrap_or_default();
        let is_replaced =
            |flag: &str| added_flags.iter().any(|added| added.split('=').next() == flag.split('=').next());
        let kept = row.split('\t').skip(1).filter(|flag| !is_replaced(flag)).map(str::to_owned);
        Ok(Job { flags: kept.chain(added_flags.iter().cloned()).collect(), ..Job::new(&self.corpus, path) })
    }

    /// Copies the files of the corpus that `job` reads into `folder`.
    pub fn copy(&self, job: &Job, folder: &Path) -> Result {
        for file in compile_or_fail(job)?.files_read {
            if let Ok(relative) = file.strip_prefix(&self.corpus) {
                let target = folder.join(relative);
                fs::create_dir_all(target.parent().unwrap_or(folder))?;
                fs::write(target, fs::read(&file)?)?;
            }
        }
        Ok(())
    }
}

pub fn compile_or_fail(job: &Job) -> Result<Compiled> {
    let compiled = compile(job);
    match compiled.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        Some(error) => Err(error.text.clone().into()),
        None => Ok(compiled),
    }
}
