//! The one text that every driver is given: the user's own, with flags and includes inlined.

mod writer;

use super::branches::Branches;
use super::library::Library;
use super::outline::{Role, role};
use super::predefined::{DATE, DEVICE_VERSION, TIME, clang_definition, least_device_version};
use crate::lex::{Comment, Directive, Symbol, symbol};
use crate::model::EmbeddedSource;
use crate::sources::SourceFile;
use crate::token::{FileId, TokenKind};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use writer::Writer;

/// An inclusion, and the index of a directive in it.
pub(super) type Site = (FileId, usize);

/// What a directive came to on one run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    File(FileId),
    Missing,
    Truth(bool),
}

/// The values of `__LINE__` and `__FILE__`.
#[derive(Clone, Default)]
pub(super) struct Position {
    pub line: i64,
    pub file: String,
}

/// What the runs relied on that the embedded text must keep true.
#[derive(Default)]
pub(super) struct Notes {
    /// The inclusions that some run read.
    pub entered: FxHashSet<FileId>,
    /// Conditions that the driver could not evaluate as we did, and so is told the outcome of.
    pub pinned: FxHashSet<Site>,
    /// The files that are included only once, and whether they said so with `_Pragma`.
    pub once: Vec<(Rc<SourceFile>, bool)>,
    /// By inclusion and the offset of a logical line.
    pub positions: BTreeMap<(u32, u32), Position>,
    pub assumed_undefined: BTreeSet<Symbol>,
    pub standard_macros: BTreeSet<Symbol>,
    pub tests_device_version: bool,
}

impl Notes {
    pub fn once_number(&self, file: &Rc<SourceFile>) -> Option<usize> {
        self.once.iter().position(|(known, _)| Rc::ptr_eq(known, file))
    }
}

/// The macro that holds the number of the run that the driver's macros select.
const RUN: &str = "__cl_kernels_run";
const ONCE: &str = "__cl_kernels_once_";
const LINE: &str = "__cl_kernels_line";
const FILE: &str = "__cl_kernels_file";

const NOT_EMBEDDED: &str = "#error \"cl-kernels did not embed the file that is included here\"\n";

pub(super) fn embed(library: &Library, notes: &Notes, branches: &Branches) -> EmbeddedSource {
    let mut outcomes = FxHashMap::<Site, Vec<(Outcome, Vec<usize>)>>::default();
    for (number, run) in branches.runs.iter().enumerate() {
        for &(site, outcome) in &run.outcomes {
            if matches!(outcome, Outcome::Truth(_)) && !notes.pinned.contains(&site) {
                continue;
            }
            let seen = outcomes.entry(site).or_default();
            match seen.iter_mut().find(|(known, _)| *known == outcome) {
                Some((_, runs)) => runs.push(number),
                None => seen.push((outcome, vec![number])),
            }
        }
    }
    let mut embedder = Embedder { library, notes, outcomes: &outcomes, writer: Writer::default() };
    embedder.writer.push_ours(&assumptions(library, notes));
    if outcomes.values().any(|seen| seen.len() > 1) {
        embedder.writer.push_ours(&branches.switch(|run| match run {
            Some(run) => format!("#define {RUN} {run}\n"),
            None => "#error \"cl-kernels did not embed the files that this device includes\"\n".to_owned(),
        }));
    }
    if !library.flags.directives.is_empty() {
        embedder.file(library.command_line);
    }
    if let Some(main) = library.main {
        embedder.file(main);
    }
    embedder.writer.finish()
}

/// Lines that stop a driver whose macros would select code that no run saw.
fn assumptions(library: &Library, notes: &Notes) -> String {
    let mut lines = String::new();
    for &name in &notes.assumed_undefined {
        let name = library.text(name);
        lines += &format!(
            "#ifdef {name}\n#error \"this driver defines {name}, but the kernels were checked without it: \
             add -U{name} or -D{name} to the flags\"\n#endif\n"
        );
    }
    if notes.tests_device_version {
        let least = least_device_version(&library.flags);
        lines += &format!(
            "#if {DEVICE_VERSION} < {least}\n#error \"the kernels were checked for a {DEVICE_VERSION} of at least {least}\"\n#endif\n"
        );
    }
    // A driver does not know the versions that came after it, and need not be built on clang.
    for &name in &notes.standard_macros {
        let name = library.text(name);
        if let Some(version) = name.strip_prefix("CL_VERSION_") {
            lines += &format!("#ifndef {name}\n#define {name} {}0\n#endif\n", version.replace('_', ""));
        } else if let Some(definition) = clang_definition(name) {
            lines += &format!("#ifndef {name}\n{definition}\n#endif\n");
        }
    }
    lines
}

enum Edit<'a> {
    Comment(&'a Comment),
    Token(&'static str),
    Position(&'a Position),
    /// A directive gives way to one line, perhaps an empty one.
    Line(String),
    Include(&'a [(Outcome, Vec<usize>)]),
}

struct Embedder<'a> {
    library: &'a Library<'a>,
    notes: &'a Notes,
    /// Each outcome of a directive, with the runs that had it.
    outcomes: &'a FxHashMap<Site, Vec<(Outcome, Vec<usize>)>>,
    writer: Writer,
}

impl<'a> Embedder<'a> {
    fn file(&mut self, id: FileId) {
        let file = self.library.sources.file(id);
        let once = self.notes.once_number(file);
        if let Some(number) = once {
            self.writer.push_ours(&format!("#ifndef {ONCE}{number}\n"));
            if self.notes.once[number].1 {
                self.writer.push_ours(&format!("#define {ONCE}{number}\n"));
            }
        }
        self.writer.start_line(&file.name, file.line(0).0);
        let mut copied = 0;
        for (start, end, edit) in self.edits(id) {
            if start < copied {
                continue;
            }
            self.writer.push(&file.text[copied as usize..start as usize]);
            copied = end;
            self.apply(edit, file, start, end);
        }
        self.writer.push(&file.text[copied as usize..]);
        self.writer.end_file();
        if once.is_some() {
            self.writer.push_ours("#endif\n");
        }
    }

    fn apply(&mut self, edit: Edit, file: &SourceFile, start: u32, end: u32) {
        let breaks = || file.text[start as usize..end as usize].matches('\n').count();
        match edit {
            Edit::Comment(comment) => return self.writer.push_blanked(comment, &file.text),
            Edit::Token(text) => {
                return self.writer.push(&(text.to_owned() + &"\\\n".repeat(breaks())));
            }
            Edit::Position(Position { line, file }) => self
                .writer
                .push_ours(&format!("#undef {LINE}\n#undef {FILE}\n#define {LINE} {line}\n#define {FILE} {file}\n")),
            Edit::Line(text) => self.writer.push(&text),
            Edit::Include([(outcome, _)]) => self.include(*outcome, file, start),
            Edit::Include(outcomes) => {
                for (outcome, runs) in outcomes {
                    self.writer.push_ours(&format!("#if {}\n", is_one_of(runs)));
                    self.include(*outcome, file, start);
                    self.writer.push_ours("#endif\n");
                }
            }
        }
        self.writer.start_line(&file.name, file.line(end).0);
    }

    fn include(&mut self, outcome: Outcome, from: &SourceFile, offset: u32) {
        let line = match outcome {
            Outcome::File(id) if !self.notes.entered.contains(&id) => "\n",
            // A stray `#endif` would upset the including file on every device.
            Outcome::File(id) if self.library.inclusion(id).outline.balanced => {
                return self.file(id);
            }
            _ => NOT_EMBEDDED,
        };
        self.writer.start_line(&from.name, from.line(offset).0);
        self.writer.push(line);
    }

    /// The byte ranges to change, in order. One that starts inside an earlier one is void.
    fn edits(&self, id: FileId) -> Vec<(u32, u32, Edit<'a>)> {
        let file = self.library.sources.file(id);
        let lexed = &file.lexed;
        let positions = self.notes.positions.range((id.0, 0)..=(id.0, u32::MAX));
        let mut edits: Vec<_> = positions.map(|(&(_, at), position)| (at, at, Edit::Position(position))).collect();
        edits.extend(lexed.comments.iter().map(|comment| (comment.start, comment.end, Edit::Comment(comment))));
        for (index, directive) in lexed.directives.iter().enumerate() {
            if let Some(edit) = self.directive_edit((id, index), directive) {
                edits.push((lexed.tokens[directive.start].span.start, directive.end_offset, edit));
            } else if let symbol::ELIFDEF | symbol::ELIFNDEF = directive.name {
                // A driver that predates these would pass over them in skipped text.
                let span = lexed.tokens[directive.start + 1].span;
                let text = if directive.name == symbol::ELIFDEF { "elif defined" } else { "elif !defined" };
                edits.push((span.start, span.end, Edit::Token(text)));
            }
        }
        let standard = &self.notes.standard_macros;
        if !self.notes.positions.is_empty() || standard.contains(&symbol::DATE) || standard.contains(&symbol::TIME) {
            for (index, token) in lexed.tokens.iter().enumerate() {
                let text = match token.symbol {
                    symbol::CURRENT_LINE => LINE,
                    symbol::CURRENT_FILE => FILE,
                    symbol::DATE => DATE,
                    symbol::TIME => TIME,
                    _ => continue,
                };
                if !names_a_macro(file, index) {
                    edits.push((token.span.start, token.span.end, Edit::Token(text)));
                }
            }
        }
        edits.sort_by_key(|&(start, end, _)| (start, end));
        edits
    }

    fn directive_edit(&self, site: Site, directive: &Directive) -> Option<Edit<'a>> {
        let file = self.library.sources.file(site.0);
        let tokens = &file.lexed.tokens[directive.start..directive.end];
        let outcomes = self.outcomes.get(&site);
        let line = match (directive.name, outcomes) {
            (symbol::INCLUDE | symbol::INCLUDE_NEXT, Some(outcomes)) => {
                return Some(Edit::Include(outcomes));
            }
            (symbol::INCLUDE | symbol::INCLUDE_NEXT, None) => NOT_EMBEDDED.to_owned(),
            (_, Some(outcomes)) => {
                let keyword = if role(directive) == Role::Open { "if" } else { "elif" };
                let condition = match outcomes.iter().find(|(outcome, _)| *outcome == Outcome::Truth(true)) {
                    None => "0".to_owned(),
                    Some(_) if outcomes.len() == 1 => "1".to_owned(),
                    Some((_, runs)) => is_one_of(runs),
                };
                format!("#{keyword} {condition}\n")
            }
            (symbol::PRAGMA, _) if tokens.get(2)?.symbol == symbol::ONCE => {
                format!("#define {ONCE}{}\n", self.notes.once_number(file)?)
            }
            (symbol::LINE, _) => "\n".to_owned(),
            _ if tokens.get(1)?.kind == TokenKind::Number => "\n".to_owned(),
            _ => return None,
        };
        Some(Edit::Line(line))
    }
}

/// Whether token `index` is the operand of `defined`, `#ifdef`, `#define` or the like.
fn names_a_macro(file: &SourceFile, index: usize) -> bool {
    use symbol::{DEFINE, DEFINED, ELIFDEF, ELIFNDEF, HASH, IFDEF, IFNDEF, OPEN, UNDEF};
    let before = |distance| index.checked_sub(distance).map_or(symbol::EMPTY, |at: usize| file.lexed.tokens[at].symbol);
    matches!(
        (before(2), before(1)),
        (_, DEFINED) | (DEFINED, OPEN) | (HASH, DEFINE | UNDEF | IFDEF | IFNDEF | ELIFDEF | ELIFNDEF)
    )
}

fn is_one_of(runs: &[usize]) -> String {
    runs.iter().map(|run| format!("{RUN} == {run}")).collect::<Vec<_>>().join(" || ")
}
