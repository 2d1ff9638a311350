//! The files that were read, and the way back from a [`Span`] to a place in one.

mod file;
mod render;

pub(crate) use file::SourceFile;

use crate::Location;
use crate::token::{ExpansionId, FileId, Span};
use std::path::PathBuf;
use std::rc::Rc;

/// The name of the file that holds the `-D`, `-U` and `-include` flags as directives.
pub(crate) const COMMAND_LINE: &str = "<command line>";

#[derive(Default)]
pub(crate) struct Sources {
    /// Each with the `#include` that brought it in.
    inclusions: Vec<(Rc<SourceFile>, Option<Span>)>,
    /// The macro's name, and where it was used.
    expansions: Vec<(Rc<str>, Span)>,
}

impl Sources {
    pub fn add_inclusion(&mut self, file: Rc<SourceFile>, included_at: Option<Span>) -> FileId {
        self.inclusions.push((file, included_at));
        FileId(self.inclusions.len() as u32 - 1)
    }

    pub fn add_expansion(&mut self, name: Rc<str>, used_at: Span) -> ExpansionId {
        self.expansions.push((name, used_at));
        ExpansionId(self.expansions.len() as u32 - 1)
    }

    pub fn file(&self, id: FileId) -> &Rc<SourceFile> {
        &self.inclusions[id.0 as usize].0
    }

    /// Where a token is written or, if that is in a macro's body, the outermost use of the macro.
    pub fn location(&self, span: Span) -> Location {
        self.spelling_location(self.outermost(span))
    }

    /// Where a token is written, even if that is in a macro's body.
    pub fn spelling_location(&self, span: Span) -> Location {
        self.file(span.file).location(span.start)
    }

    /// The file that [`Self::location`] names.
    pub fn canonical_path(&self, span: Span) -> PathBuf {
        let file = self.file(self.outermost(span).file);
        file.path.clone().unwrap_or_else(|| PathBuf::from(&file.name))
    }

    /// Whether a token is written in a flag.
    pub fn is_command_line(&self, span: Span) -> bool {
        let file = self.file(span.file);
        file.path.is_none() && file.name == COMMAND_LINE
    }

    /// The block comment, or run of `//` lines, directly above a declaration's first token.
    pub fn comment_before(&self, span: Span) -> Option<String> {
        let span = self.outermost(span);
        self.file(span.file).comment_before(span.start)
    }

    /// The canonical path of each file, once, in the order of first use.
    pub fn files_read(&self) -> Vec<PathBuf> {
        let mut seen = rustc_hash::FxHashSet::default();
        let paths = self.inclusions.iter().filter_map(|(file, _)| file.path.as_ref());
        paths.filter(|path| seen.insert(*path)).cloned().collect()
    }

    fn outermost(&self, mut span: Span) -> Span {
        while let Some(expansion) = span.expansion {
            span = self.expansions[expansion.0 as usize].1;
        }
        span
    }
}
