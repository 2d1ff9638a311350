//! Problems in rustc's style.

use super::Sources;
use crate::Diagnostic;
use crate::problem::Problem;
use crate::token::Span;
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use std::fmt::Write;

/// The most steps of a macro or include chain that are shown.
const CHAIN: usize = 6;
/// How many characters of a line are shown before and after the start of a span.
const CONTEXT: usize = 100;
/// The most characters of a message, which may quote a token of any length.
const MESSAGE: usize = 1000;

impl Sources {
    pub fn render(&self, problem: &Problem) -> Diagnostic {
        let place = self.outermost(problem.span);
        let title = format!("{}: {}", self.spelling_location(place), shorten(&problem.message));
        let mut main = self.excerpt(Group::with_level(Level::ERROR), place);
        if let Some(help) = &problem.help {
            main = main.element(Level::HELP.message(shorten(help)));
        }
        let included_at = |span: &Span| self.inclusions[span.file.0 as usize].1;
        for span in std::iter::successors(included_at(&place), included_at).take(CHAIN) {
            let note = format!("included from {}", self.spelling_location(span));
            main = main.element(Level::NOTE.message(note));
        }

        let mut report = vec![main];
        for &(span, note) in &problem.notes {
            report.push(self.excerpt(Group::with_title(Level::NOTE.secondary_title(note)), self.outermost(span)));
        }
        let mut chain = Vec::new();
        let mut span = problem.span;
        while let Some(expansion) = span.expansion {
            let (name, used_at) = &self.expansions[expansion.0 as usize];
            chain.push((name, span));
            span = *used_at;
        }
        if chain.len() > CHAIN {
            chain.drain(CHAIN / 2..chain.len() - CHAIN / 2);
        }
        for (name, span) in chain.into_iter().rev() {
            let note = format!("in the expansion of macro `{}`", shorten(name));
            report.push(self.excerpt(Group::with_title(Level::NOTE.secondary_title(note)), span));
        }

        let mut text = title;
        let _ = write!(text, "\n{}", Renderer::plain().term_width(4 * CONTEXT).render(&report));
        Diagnostic { lint: problem.lint, text: text.trim_end().to_owned() }
    }

    /// Adds the first line of `span`, underlined. An empty span has no line to show.
    fn excerpt<'a>(&'a self, group: Group<'a>, span: Span) -> Group<'a> {
        if span.start == span.end {
            return group;
        }
        let file = self.file(span.file);
        let location = file.location(span.start);
        let (start, line_start) = (span.start as usize, file.line(span.start).1);
        // A line of a string in a Rust file is shown at its column there.
        let before = &file.text[line_start..start];
        let before = " ".repeat((location.column as usize - 1).saturating_sub(before.chars().count())) + before;
        let after = file.text[start..].lines().next().unwrap_or_default();
        let cut_before = before.char_indices().nth_back(CONTEXT).map(|(at, _)| at);
        let cut_after = after.char_indices().nth(CONTEXT).map(|(at, _)| at);

        let mut line = cut_before.map_or(before.clone(), |at| format!("...{}", &before[at..]));
        let shown = &after[..cut_after.unwrap_or(after.len())];
        let mut length = shown.len().min((span.end as usize).saturating_sub(start));
        while !shown.is_char_boundary(length) {
            length += 1;
        }
        let range = line.len()..line.len() + length;
        line.push_str(shown);
        if cut_after.is_some() {
            line.push_str("...");
        }
        let snippet =
            Snippet::source(line).line_start(location.line as usize).annotation(AnnotationKind::Primary.span(range));
        if cut_before.is_none() && before.chars().count() + 1 == location.column as usize {
            return group.element(snippet.path(&file.name));
        }
        // The renderer would count the column from the start of what it shows.
        let origin = Origin::path(&file.name).line(location.line as usize);
        group.element(origin.char_column(location.column as usize)).element(snippet)
    }
}

fn shorten(text: &str) -> String {
    match text.char_indices().nth(MESSAGE) {
        Some((at, _)) => format!("{}...", &text[..at]),
        None => text.to_owned(),
    }
}
