//! Collects errors and warnings, so that the user sees them all at once.

use cl_kernels_frontend::{Diagnostic, Lint, typos};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;
use std::collections::HashSet;
use std::fmt::Display;

#[derive(Default)]
pub(crate) struct Report {
    errors: Vec<syn::Error>,
    warnings: Vec<TokenStream>,
    headlines: HashSet<String>,
}

impl Report {
    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    pub fn error(&mut self, span: Span, message: impl Display) {
        self.errors.push(syn::Error::new(span, message));
    }

    /// The value, or `None` once its error is recorded.
    pub fn accept<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.errors.push(error)).ok()
    }

    /// Reports a word that is none of `known`, with the nearest as a suggestion.
    pub fn unknown<'a>(&mut self, span: Span, message: String, word: &str, known: impl IntoIterator<Item = &'a str>) {
        match typos::did_you_mean(word, known) {
            Some(help) => self.error(span, format!("{message}\nhelp: {help}")),
            None => self.error(span, message),
        }
    }

    /// Adds a file's diagnostics, except those that another file already met in a shared header.
    pub fn diagnostics(&mut self, span: Span, diagnostics: &[Diagnostic]) {
        // Later lines hold the include chain, which differs from file to file.
        let headline = |diagnostic: &Diagnostic| diagnostic.text.lines().take(1).collect();
        for diagnostic in diagnostics {
            if self.headlines.contains::<String>(&headline(diagnostic)) {
                continue;
            }
            match diagnostic.lint {
                None => self.error(span, diagnostic.text.trim_end()),
                Some(lint) => self.warnings.push(warning(span, lint, &diagnostic.text)),
            }
        }
        self.headlines.extend(diagnostics.iter().map(headline));
    }

    pub fn into_tokens(self) -> TokenStream {
        let errors = self.errors.into_iter().map(syn::Error::into_compile_error);
        errors.chain(self.warnings).collect()
    }
}

/// Stable Rust lets a macro warn only by using a deprecated item.
fn warning(span: Span, lint: Lint, text: &str) -> TokenStream {
    let name = Ident::new(lint.name(), Span::call_site());
    let used = Ident::new(lint.name(), span);
    let note = format!("{}\nhelp: `allow({name})` in the attribute silences this warning", text.trim_end());
    quote_spanned! {Span::call_site()=>
        const _: () = {
            #[deprecated(note = #note)]
            const fn #name() {}
            #used();
        };
    }
}
