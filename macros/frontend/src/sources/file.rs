//! One file's text and tokens.

use crate::lex::{Comment, Lexed, Names, lex};
use crate::{Anchor, Location};
use std::cell::OnceCell;
use std::path::PathBuf;

pub(crate) struct SourceFile {
    /// What diagnostics call it.
    pub name: String,
    /// Its canonical path, or `None` for text that we made up, such as the command line.
    pub path: Option<PathBuf>,
    /// Every line ends in `\n` alone.
    pub text: String,
    pub lexed: Lexed,
    /// For text that is a string inside the file called `name`.
    pub anchors: Vec<Anchor>,
    line_starts: OnceCell<Vec<u32>>,
}

impl SourceFile {
    pub fn new(name: String, path: Option<PathBuf>, bytes: &[u8], names: &mut Names) -> Self {
        let text = String::from_utf8_lossy(bytes);
        let text = text.strip_prefix('\u{feff}').unwrap_or(&text);
        let mut text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\0', " ");
        if !text.ends_with('\n') {
            text.push('\n');
        }
        let lexed = lex(&text, names);
        Self { name, path, text, lexed, anchors: Vec::new(), line_starts: OnceCell::new() }
    }

    /// The number, from 1, and the start of the line that holds `offset`.
    pub fn line(&self, offset: u32) -> (u32, usize) {
        let (line, start) = self.line_in_text(offset);
        (if self.anchors.is_empty() { line } else { self.location(offset).line }, start)
    }

    fn line_in_text(&self, offset: u32) -> (u32, usize) {
        let starts = self.line_starts.get_or_init(|| {
            let ends = self.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            std::iter::once(0).chain(ends).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        (line as u32, starts[line - 1] as usize)
    }

    pub fn location(&self, offset: u32) -> Location {
        let (line, start) = self.line_in_text(offset);
        let column = self.text[start..offset as usize].chars().count() as u32 + 1;
        let (line, column) = match self.anchors[..self.anchors.partition_point(|at| at.in_text <= (line, column))] {
            [] => (line, column),
            [.., Anchor { in_text, in_file }] if in_text.0 == line => (in_file.0, in_file.1 + (column - in_text.1)),
            [.., Anchor { in_text, in_file }] => (in_file.0 + (line - in_text.0), column),
        };
        Location { file: self.name.clone(), line, column }
    }

    pub(super) fn comment_before(&self, offset: u32) -> Option<String> {
        let comments = &self.lexed.comments;
        let comments = &comments[..comments.partition_point(|comment| comment.end <= offset)];
        let (last, earlier) = comments.split_last()?;
        if last.trailing || !self.leads_to(last, offset) {
            return None;
        }
        let text_of = |comment: &Comment| &self.text[comment.start as usize..comment.end as usize];
        let mut lines = Vec::new();
        if last.block {
            let inside = text_of(last).trim_matches('/').trim_matches('*');
            let inside = inside.strip_prefix('!').unwrap_or(inside);
            lines.extend(inside.lines().map(|line| line.trim_start().trim_start_matches('*')));
        } else {
            let mut next = offset;
            for comment in std::iter::once(last).chain(earlier.iter().rev()) {
                if comment.block || comment.trailing || !self.leads_to(comment, next) {
                    break;
                }
                let line = text_of(comment).trim_start_matches('/');
                lines.push(line.strip_prefix('!').unwrap_or(line));
                next = comment.start;
            }
            lines.reverse();
        }
        let lines = lines.iter().map(|line| line.strip_prefix(' ').unwrap_or(line).trim_end());
        let text = lines.collect::<Vec<_>>().join("\n");
        Some(text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    /// Whether neither a blank line nor another declaration lies between a comment and `offset`.
    fn leads_to(&self, comment: &Comment, offset: u32) -> bool {
        let between = self.text[comment.end as usize..offset as usize].trim_start_matches([' ', '\t']);
        !between.strip_prefix('\n').unwrap_or(between).contains(['\n', ';', '}'])
    }
}
