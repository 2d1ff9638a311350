//! What all runs over one job share: each file is found, read and lexed once.

use super::limits;
use super::outline::Outline;
use super::predefined::{self, Meaning};
use crate::Job;
use crate::flags::Flags;
use crate::lex::{Lexed, Lexeme, Names, Symbol};
use crate::problem::Problem;
use crate::sources::{COMMAND_LINE, SourceFile, Sources};
use crate::token::{FileId, Span, Token};
use rustc_hash::FxHashMap;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::{fs, io};

pub(super) struct Library<'a> {
    pub job: &'a Job,
    pub flags: Flags,
    pub names: Names,
    pub sources: Sources,
    pub built_in: FileId,
    pub command_line: FileId,
    /// The job's file, if it could be read.
    pub main: Option<FileId>,
    /// What went wrong before the first run.
    pub problems: Vec<Problem>,
    /// By [`FileId`].
    inclusions: Vec<Inclusion>,
    by_site: FxHashMap<(FileId, u32, PathBuf), FileId>,
    by_canonical_path: FxHashMap<PathBuf, (Rc<SourceFile>, Outline)>,
    included_bytes: usize,
}

pub(super) struct Inclusion {
    pub outline: Outline,
    /// Where its quoted includes are looked for first.
    folder: PathBuf,
    /// The `-I` folder at which its `#include_next` starts.
    next_folder: usize,
}

/// The operand of an `#include`.
pub(super) struct HeaderName {
    pub name: String,
    pub quoted: bool,
    /// It belongs to `#include_next`.
    pub next: bool,
}

pub(super) struct Found {
    path: PathBuf,
    next_folder: usize,
}

impl<'a> Library<'a> {
    pub fn new(job: &'a Job) -> Self {
        let (flags, bad_flag) = Flags::parse(&job.flags);
        let made_up =
            [("<built-in>", predefined::standard_definitions(flags.version)), (COMMAND_LINE, flags.directives.clone())];
        let mut library = Self {
            job,
            flags,
            names: Names::new(),
            sources: Sources::default(),
            built_in: FileId(0),
            command_line: FileId(1),
            main: None,
            problems: Vec::new(),
            inclusions: Vec::new(),
            by_site: FxHashMap::default(),
            by_canonical_path: FxHashMap::default(),
            included_bytes: 0,
        };
        for (name, text) in made_up {
            let file = SourceFile::new(name.to_owned(), None, text.as_bytes(), &mut library.names);
            let outline = Outline::of(&file.lexed);
            library.sources.add_inclusion(Rc::new(file), None);
            library.inclusions.push(Inclusion { outline, folder: job.root.clone(), next_folder: 0 });
        }
        let nowhere = Span { file: library.command_line, start: 0, end: 0, expansion: None };
        library.problems.extend(bad_flag.map(|(_, why)| Problem::error(nowhere, why)));
        let main = match &job.text {
            Some(text) => library.add_text(text),
            None => library.load(Found { path: job.root.join(&job.path), next_folder: 0 }, None),
        };
        match main {
            Ok(main) => library.main = Some(main),
            Err(why) => library.problems.push(Problem::error(nowhere, why)),
        }
        library
    }

    pub fn inclusion(&self, id: FileId) -> &Inclusion {
        &self.inclusions[id.0 as usize]
    }

    /// The text of each inclusion so far.
    pub fn files(&self) -> impl Iterator<Item = &Lexed> {
        (0..self.inclusions.len()).map(|id| &self.sources.file(FileId(id as u32)).lexed)
    }

    /// How often the files so far hold this name.
    pub fn mentions(&self, name: &str) -> usize {
        let symbol = self.names.find(name);
        self.files().flat_map(|file| &file.tokens).filter(|token| Some(token.symbol) == symbol).count()
    }

    pub fn text(&self, symbol: Symbol) -> &Rc<str> {
        &self.names.texts[symbol]
    }

    pub fn tokens(&self, lexemes: &[Lexeme]) -> Vec<Token> {
        let texts = self.names.texts.as_slice();
        let token =
            |lexeme: &Lexeme| Token { kind: lexeme.kind, text: texts[lexeme.symbol].clone(), span: lexeme.span };
        lexemes.iter().map(token).collect()
    }

    pub fn constant(&self, symbol: Symbol) -> Option<usize> {
        self.job.constants.iter().position(|constant| *constant.name == **self.text(symbol))
    }

    pub fn meaning(&self, symbol: Symbol) -> Meaning {
        match self.constant(symbol) {
            Some(index) => Meaning::Constant(index),
            None => predefined::meaning(self.text(symbol), &self.flags),
        }
    }

    /// Looks for a header, or lists the folders in which it is not.
    pub fn find(&self, header: &HeaderName, from: FileId) -> Result<Found, Vec<String>> {
        let from = self.inclusion(from);
        let own = (header.quoted && !header.next || Path::new(&header.name).is_absolute())
            .then(|| (from.folder.clone(), from.next_folder));
        let listed = self.flags.include_folders.iter().zip(1..);
        let listed = listed
            .skip(if header.next { from.next_folder } else { 0 })
            .map(|(folder, next)| (self.job.root.join(folder), next));
        let mut searched = Vec::new();
        for (folder, next_folder) in own.into_iter().chain(listed) {
            let path = folder.join(&header.name);
            if fs::metadata(&path).is_ok_and(|found| !found.is_dir()) {
                return Ok(Found { path, next_folder });
            }
            searched.push(self.display_name(&folder));
        }
        Err(searched)
    }

    /// The inclusion of a file at one directive, which is the same on every run.
    pub fn include(&mut self, found: Found, at: Span) -> Result<FileId, String> {
        let site = (at.file, at.start, found.path.clone());
        if let Some(&id) = self.by_site.get(&site) {
            return Ok(id);
        }
        if self.inclusions.len() > limits::INCLUSIONS {
            return Err(format!("more than {} files are included", limits::INCLUSIONS));
        }
        let id = self.load(found, Some(at))?;
        self.by_site.insert(site, id);
        Ok(id)
    }

    /// Counts an inclusion whose text will be embedded.
    pub fn count_bytes(&mut self, id: FileId) -> Result<(), String> {
        self.included_bytes += self.sources.file(id).text.len();
        if self.included_bytes > limits::INCLUDED_BYTES {
            return Err(format!("the included files add up to more than {} MiB", limits::INCLUDED_BYTES >> 20));
        }
        Ok(())
    }

    fn add_text(&mut self, text: &str) -> Result<FileId, String> {
        if text.len() as u64 > limits::FILE_BYTES {
            return Err(format!("the source is larger than {} MiB", limits::FILE_BYTES >> 20));
        }
        let mut file = SourceFile::new(self.display_name(&self.job.path), None, text.as_bytes(), &mut self.names);
        file.anchors.clone_from(&self.job.anchors);
        let outline = Outline::of(&file.lexed);
        self.inclusions.push(Inclusion { outline, folder: self.job.root.clone(), next_folder: 0 });
        Ok(self.sources.add_inclusion(Rc::new(file), None))
    }

    fn load(&mut self, found: Found, at: Option<Span>) -> Result<FileId, String> {
        let name = self.display_name(&found.path);
        let cannot_read = |error: io::Error| format!("cannot read `{name}`: {error}");
        let canonical = fs::canonicalize(&found.path).map_err(cannot_read)?;
        let (file, outline) = match self.by_canonical_path.get(&canonical) {
            Some(known) => known.clone(),
            None => {
                let bytes = read(&canonical).map_err(cannot_read)?;
                let file = SourceFile::new(name, Some(canonical.clone()), &bytes, &mut self.names);
                let outline = Outline::of(&file.lexed);
                self.by_canonical_path.entry(canonical).or_insert((Rc::new(file), outline)).clone()
            }
        };
        let folder = found.path.parent().unwrap_or(&self.job.root).to_owned();
        self.inclusions.push(Inclusion { outline, folder, next_folder: found.next_folder });
        Ok(self.sources.add_inclusion(file, at))
    }

    /// The path from the job's root, tidied, with `/` between its parts.
    fn display_name(&self, path: &Path) -> String {
        let mut tidy = PathBuf::new();
        for part in path.strip_prefix(&self.job.root).unwrap_or(path).components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir if tidy.file_name().is_some() => _ = tidy.pop(),
                _ => tidy.push(part),
            }
        }
        let name = tidy.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        if name.is_empty() { ".".to_owned() } else { name }
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe would block, so the kind of file is checked first.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limits::FILE_BYTES {
        return Err(io::Error::other(format!("it is larger than {} MiB", limits::FILE_BYTES >> 20)));
    }
    Ok(bytes)
}
