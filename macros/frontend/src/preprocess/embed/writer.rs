//! Building the embedded text along with the table of where its lines came from.

use crate::lex::{Comment, ends_in_backslash};
use crate::model::{EmbeddedSource, LineOrigin};

/// The file that lines of ours are said to come from.
const OURS: &str = "<cl-kernels>";

#[derive(Default)]
pub(super) struct Writer {
    source: EmbeddedSource,
    complete_lines: u32,
}

impl Writer {
    pub fn push(&mut self, text: &str) {
        self.complete_lines += text.matches('\n').count() as u32;
        self.source.text.push_str(text);
    }

    /// Starts a line, which is line `line` of `file`.
    pub fn start_line(&mut self, file: &str, line: u32) {
        self.trim_blanks();
        if !self.source.text.is_empty() && !self.source.text.ends_with('\n') {
            self.push("\n");
        }
        let embedded_line = self.complete_lines + 1;
        let origins = &mut self.source.origins;
        origins.pop_if(|last| last.embedded_line == embedded_line);
        let continues =
            |last: &LineOrigin| last.file == file && last.line + (embedded_line - last.embedded_line) == line;
        if !origins.last().is_some_and(continues) {
            origins.push(LineOrigin { embedded_line, file: file.to_owned(), line });
        }
    }

    /// Adds whole lines that are in none of the user's files.
    pub fn push_ours(&mut self, lines: &str) {
        if !lines.is_empty() {
            self.start_line(OURS, self.complete_lines + 1);
            self.push(lines);
        }
    }

    /// Adds white space that acts as a comment in `text` does, and keeps what follows in place.
    pub fn push_blanked(&mut self, comment: &Comment, text: &str) {
        let (start, end) = (comment.start as usize, comment.end as usize);
        // White space alone would turn a stray backslash into a continuation.
        if ends_in_backslash(&text[..start]) {
            self.push("/**/");
        }
        let line_break = if comment.block && comment.trailing { " \\\n" } else { "\n" };
        let mut lines = text[start..end].split('\n');
        let last = lines.next_back().unwrap_or_default();
        for _ in lines {
            self.trim_blanks();
            self.push(line_break);
        }
        if text[end..].starts_with('\n') {
            self.trim_blanks();
        } else {
            self.push(&" ".repeat(last.chars().count()));
        }
    }

    fn trim_blanks(&mut self) {
        let text = &mut self.source.text;
        text.truncate(text.trim_end_matches([' ', '\t']).len());
    }

    /// Ends a file, so that its last line cannot run on into what comes next.
    pub fn end_file(&mut self) {
        let text = &self.source.text;
        if text.strip_suffix('\n').is_none_or(ends_in_backslash) {
            self.push("\n");
        }
    }

    pub fn finish(mut self) -> EmbeddedSource {
        self.end_file();
        self.source.origins.pop_if(|last| last.embedded_line > self.complete_lines);
        self.source
    }
}
