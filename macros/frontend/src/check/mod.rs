//! Turns `lang-c` trees into a typed [`Unit`], reporting what a driver would refuse.
//!
//! An error is reported only where it is certain. What is unknown gets the unknown type, about
//! which nothing more is said.

mod attributes;
mod call_graph;
mod calls;
mod conversions;
mod declarations;
mod declarators;
mod defines;
mod expressions;
mod functions;
mod hint_calls;
mod hints;
mod initializers;
mod known_attributes;
mod long_long;
mod names;
mod operators;
mod overloads;
mod places;
mod pragmas;
mod printf;
mod records;
mod specifiers;
mod statements;
mod variables;

use crate::model::{Feature, Number};
use crate::problem::Problem;
use crate::syntax::{self, CText, Dialect, Extent, Item, Parser};
use crate::token::{Token, TokenKind};
use crate::typed::{FILE_SCOPE, FunctionId, Notes, TopLevel, Type, Unit, VariableId};
use crate::{Job, Lint};
use attributes::Attributes;
use lang_c::ast::{ExternalDeclaration, TranslationUnit};
use lang_c::span::Node;
use names::{Entity, Names};
use pragmas::Pragmas;
use rustc_hash::FxHashSet;
use statements::Jumps;
use std::rc::Rc;
use std::sync::Arc;

/// A broken file has had its say by then.
const MAX_PROBLEMS: usize = 200;

pub(crate) struct Checker<'a> {
    job: &'a Job,
    parser: &'a Parser,
    unit: Unit,
    problems: Vec<Problem>,
    /// The text behind the tree being read.
    text: CText,
    names: Names,
    attributes: Attributes,
    pragmas: Pragmas,
    /// Whether anything so far has the type `long long`.
    has_long_long: bool,
    /// The function being defined, whose notes these are; else they are the file's.
    function: Option<FunctionId>,
    notes: Notes,
    jumps: Jumps,
    /// How many `sizeof`s and the like enclose the expression being read.
    unevaluated: usize,
    /// While the operand of a cast to a vector is read: its first bracket, the type, and the
    /// cast's first token.
    vector_cast: Option<(lang_c::span::Span, Type, usize)>,
    /// The `const` variables that a compiler can evaluate, even if we cannot.
    foldable: FxHashSet<VariableId>,
    /// The names in items that did not parse, which may have been declared there.
    lost_names: FxHashSet<Rc<str>>,
}

impl<'a> Checker<'a> {
    pub fn run(job: &'a Job, parser: &'a Parser, version: u32, tokens: Vec<Token>) -> Self {
        let outline = syntax::outline(&tokens);
        let pragmas = Pragmas::new(&tokens);
        let runtime_constants: Vec<Number> = job.constants.iter().map(|constant| constant.default).collect();
        let mut checker = Self {
            job,
            parser,
            attributes: Attributes::new(outline.attributes),
            unit: Unit {
                version,
                tokens,
                scopes: [FILE_SCOPE].into_iter().collect(),
                runtime_constants,
                extensions: pragmas.extensions.clone(),
                ..Unit::default()
            },
            pragmas,
            has_long_long: false,
            problems: Vec::new(),
            text: CText::default(),
            names: Names::new(version),
            function: None,
            notes: Notes::default(),
            jumps: Jumps::default(),
            unevaluated: 0,
            vector_cast: None,
            foldable: FxHashSet::default(),
            lost_names: FxHashSet::default(),
        };
        checker.report_ignored_pragmas();
        for item in &outline.items {
            let before = checker.problems.len();
            checker.item(item);
            let is_kernel = item.body.is_some_and(|body| {
                item.code[..body].iter().any(|&token| matches!(checker.word(token), "kernel" | "__kernel"))
            });
            if !job.check_bodies && !is_kernel {
                checker.problems.truncate(before);
            }
            if checker.is_overwhelmed() {
                break;
            }
        }
        checker.check_call_graph();
        checker.unit.notes = std::mem::take(&mut checker.notes);
        checker
    }

    pub fn finish(self) -> (Unit, Vec<Problem>) {
        (self.unit, self.problems)
    }

    fn item(&mut self, item: &Item) {
        let header = item.body.map(|body| &item.code[..body]);
        let whole = match header {
            _ if item.overcloses => {
                let help = "look for a missing `{` or an extra `}` before it";
                self.error(item.extent.end - 1, "this `}` closes nothing", help);
                None
            }
            Some(_) if !self.job.check_bodies => None,
            _ => self.parse(&item.code, "", "").map_err(|problem| self.report(problem)).ok(),
        };
        let has_body = whole.is_some();
        let parsed = whole.or_else(|| match self.parse(header?, "", "{}") {
            Err(problem) if !self.job.check_bodies => {
                self.report(problem);
                None
            }
            parsed => parsed.ok(),
        });
        let Some(parsed) = parsed else {
            let words = header.unwrap_or(&item.code).iter().map(|&index| &self.unit.tokens[index]);
            let names = words.filter(|token| token.kind == TokenKind::Identifier);
            self.lost_names.extend(names.map(|token| Rc::clone(&token.text)));
            return self.uncheckable("is in a file with code that could not be read", item.code[0]);
        };
        for declaration in parsed.0.iter().skip(1) {
            match &declaration.node {
                ExternalDeclaration::Declaration(declaration) => {
                    let mut statement = self.declaration(declaration);
                    statement.extent = item.extent;
                    self.unit.items.push(TopLevel::Declaration(statement));
                    self.vet_attributes(item.extent);
                }
                ExternalDeclaration::StaticAssert(assertion) => self.static_assertion(assertion),
                ExternalDeclaration::FunctionDefinition(function) => self.definition(function, item, has_body),
            }
        }
    }

    /// Parses `code`, between `open` and `close`, and makes it the text being read.
    fn parse(&mut self, code: &[usize], open: &str, close: &str) -> Result<Arc<TranslationUnit>, Problem> {
        let is_type_name = |name: &str| matches!(self.names.find(name), Some(Entity::Type(_)));
        let dialect = Dialect { tokens: &self.unit.tokens, version: self.unit.version, is_type_name: &is_type_name };
        syntax::check_nesting(dialect.tokens, code, &is_type_name)?;
        let mut text = CText::new(&dialect, code, open, close);
        let mut parsed = self.parser.parse(&text);
        if parsed.is_err() {
            let mut guesses = syntax::likely_type_names(&dialect, code);
            guesses.retain(|name| self.names.find(name).is_none());
            let is_type_name = |name: &str| is_type_name(name) || guesses.iter().any(|guess| **guess == *name);
            syntax::check_nesting(dialect.tokens, code, &is_type_name)?;
            let guessed = CText::new(&Dialect { is_type_name: &is_type_name, ..dialect }, code, open, close);
            let retried = self.parser.parse(&guessed);
            // A guess that only moves the error on was still right.
            let reached = |text: &CText, parse: &syntax::Parse| {
                parse.as_ref().err().map_or(usize::MAX, |failure| failure.token(text))
            };
            if reached(&guessed, &retried) > reached(&text, &parsed).saturating_add(1) {
                (text, parsed) = (guessed, retried);
            }
        }
        let tree = parsed.map_err(|failure| syntax::explain(&dialect, code, &text, &failure))?;
        self.text = text;
        Ok(tree)
    }

    fn extent<T>(&self, node: &Node<T>) -> Extent {
        self.text.extent(node.span)
    }

    /// A node's first token.
    fn token<T>(&self, node: &Node<T>) -> usize {
        self.text.at(node.span.start).start
    }

    fn word(&self, token: usize) -> &str {
        if token < self.unit.tokens.len() { &self.unit.tokens[token].text } else { "" }
    }

    fn name(&self, token: usize) -> Rc<str> {
        Rc::clone(&self.unit.tokens[token].text)
    }

    fn is_overwhelmed(&self) -> bool {
        self.problems.len() >= MAX_PROBLEMS && self.problems.iter().any(|problem| problem.lint.is_none())
    }

    fn report(&mut self, problem: Problem) {
        let has_room = if problem.lint.is_some() { self.problems.len() < MAX_PROBLEMS } else { !self.is_overwhelmed() };
        if has_room {
            self.problems.push(problem);
        }
    }

    fn error(&mut self, token: usize, message: impl Into<String>, help: impl Into<String>) {
        self.report(Problem::error(self.unit.span(token), message).help(help));
    }

    fn warn(&mut self, lint: Lint, token: usize, message: impl Into<String>, help: impl Into<String>) {
        self.report(Problem::warning(lint, self.unit.span(token), message).help(help));
    }

    /// Reports a feature that is newer than the chosen `-cl-std`.
    fn too_new(&mut self, token: usize, what: &str, since: u32) {
        let version = |number: u32| format!("{}.{}", number / 100, number / 10 % 10);
        self.error(
            token,
            format!(
                "{what} needs OpenCL C {}, but this file is compiled as {}",
                version(since),
                version(self.unit.version)
            ),
            format!("add `flags = [\"-cl-std=CL{}\"]` to the attribute", version(since)),
        );
    }

    fn uncheckable(&mut self, what: impl Into<String>, token: usize) {
        self.notes.uncheckable.get_or_insert_with(|| (what.into(), token));
    }

    fn need(&mut self, feature: Feature, token: usize) {
        for needs in [&mut self.notes.needs, &mut self.unit.needs] {
            if needs.iter().all(|need| need.0 != feature) {
                needs.push((feature, token));
            }
        }
    }
}
