//! `#line` directives, by which a driver or Oclgrind names the user's lines.

use super::Emitter;
use crate::ir::AccessId;
use crate::model::AddressSpace;
use crate::token::Span;

impl Emitter<'_> {
    /// Says that the next line stands for the one at `span`.
    pub(super) fn directive(&self, span: Span) -> String {
        let place = self.sources.location(span);
        // These could end the string or the line, or make a trigraph.
        let file = place.file.replace(|letter: char| letter.is_control() || matches!(letter, '"' | '\\' | '?'), "_");
        format!("#line {} \"{file}\"\n", place.line)
    }

    pub(super) fn mark_line(&mut self, span: Span) {
        let directive = self.directive(span);
        self.frame.text += &directive;
    }

    /// No tool has anything to say of private memory in safe code.
    pub(super) fn mark_access(&mut self, id: AccessId) {
        let access = &self.module.accesses[id];
        if access.memory().is_some_and(|memory| memory.space != AddressSpace::Private) {
            self.mark_line(access.span);
        }
    }
}
