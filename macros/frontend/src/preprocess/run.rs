//! One pass over a job, under one combination of outcomes of its device conditions.

use super::branches::Path;
use super::conditional::Group;
use super::definition::Macro;
use super::embed::{Notes, Outcome, Site};
use super::expand::Context;
use super::library::Library;
use super::limits;
use crate::lex::{Lexeme, Symbol, flag, symbol};
use crate::problem::Problem;
use crate::sources::SourceFile;
use crate::token::{FileId, Span, TokenKind};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// What a name stands for.
#[derive(Clone, Default)]
pub(super) enum Binding {
    /// Whatever the driver makes of it.
    #[default]
    Untouched,
    Undefined,
    Macro(Rc<Macro>),
    /// `__LINE__` and the others that have no body.
    Special,
}

#[derive(Clone, Default)]
pub(super) struct Slot {
    pub binding: Binding,
    /// Its expansion is being read.
    pub active: bool,
}

/// A file that is being read.
pub(super) struct Frame {
    pub id: FileId,
    pub file: Rc<SourceFile>,
    pub next_token: usize,
    pub next_directive: usize,
    /// The index of the token at which the next directive starts or the file ends.
    pub text_end: usize,
    pub groups: Vec<Group>,
    /// What `#line` adds to line numbers, and the string that it gave for the file's name.
    pub line_shift: i64,
    pub presumed_name: Option<Rc<str>>,
}

impl Frame {
    /// Goes on from a token, with no directive between it and directive `next_directive`.
    pub fn seek(&mut self, next_token: usize, next_directive: usize) {
        let lexed = &self.file.lexed;
        self.text_end = lexed.directives.get(next_directive).map_or(lexed.tokens.len(), |next| next.start);
        (self.next_token, self.next_directive) = (next_token, next_directive);
    }
}

/// The result of a [`Run`].
#[derive(Default)]
pub(super) struct Output {
    pub tokens: Vec<Lexeme>,
    pub problems: Vec<Problem>,
    pub unchecked: Option<(String, Span)>,
    pub outcomes: Vec<(Site, Outcome)>,
    /// The user's object-like macros, expanded.
    pub defines: Vec<(Lexeme, Vec<Lexeme>)>,
    pub path: Path,
    pub work: usize,
    /// It ended early, at a limit.
    pub stopped: bool,
}

pub(super) struct Run<'a, 'job> {
    pub library: &'a mut Library<'job>,
    pub notes: &'a mut Notes,
    pub output: Output,
    pub frames: Vec<Frame>,
    pub contexts: Vec<Context>,
    /// By symbol; it ends at the last name that was ever bound.
    pub slots: Vec<Slot>,
    /// The names in the user's object-like definitions, in order.
    pub defined: Vec<Lexeme>,
    pub pushed_macros: FxHashMap<Symbol, Vec<Binding>>,
    /// The files that have said `#pragma once`.
    pub once: Vec<Rc<SourceFile>>,
    pub counter: usize,
    pub argument_depth: usize,
    /// [`flag::SPACE`] if a macro that expanded to nothing had white space before it.
    pub pending_space: u8,
    /// Something was used that means another thing in the embedded text, such as `__has_include`.
    pub used_position: bool,
    pub work_limit: usize,
    /// Whether names may be `bool` constants.
    pub expands_bools: bool,
    output_bytes: usize,
}

impl<'a, 'job> Run<'a, 'job> {
    pub fn execute(library: &'a mut Library<'job>, notes: &'a mut Notes, path: Path) -> Output {
        let files = [library.main, Some(library.command_line), Some(library.built_in)];
        let mut run = Self {
            output: Output { problems: library.problems.clone(), path, ..Output::default() },
            expands_bools: library.job.constants.iter().any(|constant| constant.is_bool),
            library,
            notes,
            frames: Vec::new(),
            contexts: Vec::new(),
            slots: Vec::new(),
            defined: Vec::new(),
            pushed_macros: FxHashMap::default(),
            once: Vec::new(),
            counter: 0,
            argument_depth: 0,
            pending_space: 0,
            used_position: false,
            work_limit: limits::WORK,
            output_bytes: 0,
        };
        use symbol::{COUNTER, CURRENT_FILE, CURRENT_LINE, HAS_INCLUDE, HAS_INCLUDE_NEXT, PRAGMA_OPERATOR};
        for name in [CURRENT_LINE, CURRENT_FILE, COUNTER, HAS_INCLUDE, HAS_INCLUDE_NEXT, PRAGMA_OPERATOR] {
            run.bind(name, Binding::Special);
        }
        for file in files.into_iter().flatten() {
            run.enter(file);
        }
        while let Some(token) = run.next_expanded() {
            if token.symbol == symbol::PRAGMA_OPERATOR {
                run.pragma_operator(token);
            } else {
                run.emit(token);
            }
        }
        if !run.output.stopped {
            run.output.defines = run.expand_defines();
        }
        run.output
    }

    pub fn binding(&self, name: Symbol) -> &Binding {
        self.slots.get(name).map_or(&Binding::Untouched, |slot| &slot.binding)
    }

    pub fn bind(&mut self, name: Symbol, binding: Binding) {
        if name >= self.slots.len() {
            self.slots.resize(name + 1, Slot::default());
        }
        self.slots[name].binding = binding;
    }

    pub fn text(&self, token: &Lexeme) -> Rc<str> {
        self.library.text(token.symbol).clone()
    }

    pub fn make(&mut self, kind: TokenKind, text: &str, span: Span) -> Lexeme {
        self.spend(text.len(), span);
        Lexeme { kind, flags: 0, symbol: self.library.names.intern(text), span }
    }

    /// The tokens as text, with a space wherever they had white space.
    pub fn spell(&mut self, tokens: &[Lexeme]) -> String {
        let mut text = String::new();
        for token in tokens {
            if !self.spend(self.library.text(token.symbol).len(), token.span) {
                break;
            }
            if token.flags & flag::SPACE != 0 && !text.is_empty() {
                text.push(' ');
            }
            text.push_str(self.library.text(token.symbol));
        }
        text
    }

    pub fn emit(&mut self, token: Lexeme) {
        if token.flags & flag::GUESSED != 0 {
            let why = "makes a string from a run-time constant or a macro of the driver's";
            self.output.unchecked.get_or_insert((why.to_owned(), token.span));
        }
        self.output.tokens.push(token);
        self.output_bytes += self.library.names.texts[token.symbol].len();
        if self.output.tokens.len() > limits::OUTPUT_TOKENS || self.output_bytes > limits::OUTPUT_BYTES {
            let (tokens, size) = (limits::OUTPUT_TOKENS, limits::OUTPUT_BYTES >> 20);
            let message = format!("the file expands to more than {tokens} tokens or {size} MiB");
            self.stop(Problem::error(token.span, message));
        }
    }

    /// Passes whole lines on to the driver.
    pub fn forward(&mut self, lines: &str, span: Span) {
        let token = self.make(TokenKind::Directive, lines, span);
        self.emit(token);
    }

    pub fn report(&mut self, problem: Problem) {
        if self.output.problems.len() >= limits::PROBLEMS {
            if problem.lint.is_none() {
                self.stop(problem);
            }
        } else if !self.output.stopped {
            self.output.problems.push(problem);
        }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Problem::error(span, message));
    }

    /// Ends the run: every source of tokens now looks empty.
    pub fn stop(&mut self, problem: Problem) {
        if !self.output.stopped {
            self.output.problems.push(problem);
            self.output.stopped = true;
        }
    }

    /// Counts steps, and says whether the run may go on.
    pub fn spend(&mut self, steps: usize, span: Span) -> bool {
        self.output.work += steps;
        if self.output.work > self.work_limit && !self.output.stopped {
            let message = format!("expanding the file's macros takes more than {} steps", limits::WORK);
            self.stop(Problem::error(span, message).help("look for macros that multiply each other's output"));
        }
        !self.output.stopped
    }

    pub fn enter(&mut self, id: FileId) {
        let file = self.library.sources.file(id).clone();
        self.output.work += file.lexed.tokens.len();
        if let Some(start) = file.lexed.open_comment {
            let span = Span { file: id, start, end: start + 2, expansion: None };
            self.report(Problem::error(span, "this comment is never closed").help("end it with `*/`"));
        }
        let mut frame = Frame {
            id,
            file,
            next_token: 0,
            next_directive: 0,
            text_end: 0,
            groups: Vec::new(),
            line_shift: 0,
            presumed_name: None,
        };
        frame.seek(0, 0);
        self.frames.push(frame);
    }

    /// The file whose directive is being carried out.
    pub fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a directive comes from a file")
    }

    /// The next token of text, after carrying out any directives before it.
    pub fn next_from_file(&mut self) -> Option<Lexeme> {
        while !self.output.stopped {
            let [.., frame] = self.frames.as_mut_slice() else {
                break;
            };
            if frame.next_token < frame.text_end {
                let mut token = frame.file.lexed.tokens[frame.next_token];
                token.span.file = frame.id;
                frame.next_token += 1;
                return Some(token);
            }
            if frame.next_directive < frame.file.lexed.directives.len() {
                self.directive();
            } else {
                let unclosed = frame.groups.pop();
                self.frames.pop();
                if let Some(group) = unclosed {
                    self.error(group.span, "this `#if` has no `#endif`");
                }
            }
        }
        None
    }

    /// Expands each of the user's object-like macros, leaving out any that cannot be a number.
    fn expand_defines(&mut self) -> Vec<(Lexeme, Vec<Lexeme>)> {
        let problems = std::mem::take(&mut self.output.problems);
        let unchecked = self.output.unchecked.take();
        self.expands_bools = false;
        let mut defines = Vec::new();
        let mut seen = rustc_hash::FxHashSet::default();
        for name in std::mem::take(&mut self.defined) {
            let is_alive =
                matches!(self.binding(name.symbol), Binding::Macro(current) if current.name.span == name.span);
            if !is_alive || !seen.insert(name.symbol) || self.output.work > 2 * limits::WORK {
                continue;
            }
            self.work_limit = self.output.work + limits::DEFINE_WORK;
            self.used_position = false;
            let tokens = self.expand_all(vec![name]);
            let is_exact = self.output.problems.is_empty() && self.output.unchecked.is_none() && !self.used_position;
            if is_exact
                && (1..=limits::DEFINE_TOKENS).contains(&tokens.len())
                && tokens.iter().all(|token| self.library.constant(token.symbol).is_none())
            {
                defines.push((name, tokens));
            }
            self.output.problems.clear();
            (self.output.stopped, self.output.unchecked) = (false, None);
        }
        (self.output.problems, self.output.unchecked) = (problems, unchecked);
        defines
    }
}
