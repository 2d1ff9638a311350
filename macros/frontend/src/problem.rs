//! Errors and warnings before they are rendered.

use crate::Lint;
use crate::token::Span;

#[derive(Clone, Debug)]
pub(crate) struct Problem {
    /// The kind of warning, or `None` for an error.
    pub lint: Option<Lint>,
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
    /// Other places that bear on it.
    pub notes: Vec<(Span, &'static str)>,
    /// Whether the author asked for it with `#error`.
    pub is_error_directive: bool,
}

impl Problem {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { lint: None, span, message: message.into(), help: None, notes: Vec::new(), is_error_directive: false }
    }

    pub fn warning(lint: Lint, span: Span, message: impl Into<String>) -> Self {
        Self { lint: Some(lint), ..Self::error(span, message) }
    }

    pub fn note(mut self, span: Span, text: &'static str) -> Self {
        self.notes.push((span, text));
        self
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}
