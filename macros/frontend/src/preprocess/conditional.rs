//! `#if` groups: which block is read, and when that is left to the driver.

use super::directive::Line;
use super::embed::Outcome;
use super::formula::Formula;
use super::limits;
use super::operand::{Condition, Operand};
use super::outline::{Role, end_of_block, guard_at, role};
use super::predefined::Meaning;
use super::run::{Binding, Run};
use crate::lex::symbol;
use crate::problem::Problem;
use crate::token::Span;

/// An `#if` whose `#endif` is still to come.
pub(super) struct Group {
    pub span: Span,
    /// One of its blocks has been read.
    taken: bool,
    had_else: bool,
}

impl Run<'_, '_> {
    pub fn conditional(&mut self, line: &Line, role: Role) -> Result<(), Problem> {
        if role == Role::Open {
            let groups = &mut self.frame().groups;
            groups.push(Group { span: line.span, taken: false, had_else: false });
            if groups.len() > limits::CONDITION_DEPTH {
                let message = format!("`#if` groups are nested more than {} deep", limits::CONDITION_DEPTH);
                self.stop(Problem::error(line.span, message));
            }
        }
        let name = self.text(&line.name);
        let Some(mut group) = self.frame().groups.pop() else {
            return Err(Problem::error(line.span, format!("this `#{name}` has no `#if`")));
        };
        if role == Role::Close {
            return Ok(());
        }
        if group.had_else {
            self.error(line.span, format!("`#{name}` cannot come after `#else`"));
        }
        group.had_else |= line.name.symbol == symbol::ELSE;
        let enters = if group.taken {
            false
        } else if let Some(enters) = self.enters_block(line) {
            enters
        } else {
            return Ok(());
        };
        group.taken |= enters;
        let frame = self.frame();
        frame.groups.push(group);
        if !enters {
            let lexed = &frame.file.lexed;
            let end = end_of_block(lexed, line.site.1).unwrap_or(lexed.directives.len());
            frame.seek(lexed.directives.get(end).map_or(lexed.tokens.len(), |end| end.start), end);
            self.output.work += (end - line.site.1) / 2;
        }
        Ok(())
    }

    /// Whether the block after `line` is read, or `None` if the rest of the group was passed on.
    fn enters_block(&mut self, line: &Line) -> Option<bool> {
        if line.name.symbol == symbol::ELSE {
            return Some(true);
        }
        if !self.library.job.constants.is_empty() {
            self.warn_of_defined_numbers(line);
        }
        self.used_position = false;
        let condition = self.condition(line).unwrap_or_else(|problem| {
            self.report(problem);
            Condition::fixed(false)
        });
        let is_pinned = self.used_position;
        if is_pinned {
            self.notes.pinned.insert(line.site);
        }
        let enters = match condition.formula {
            Formula::Fixed(truth) => truth,
            _ if !is_pinned && self.pass_on_pragmas(line, &condition.formula) => return None,
            _ => self.decide(condition, line.span),
        };
        self.output.outcomes.push((line.site, Outcome::Truth(enters)));
        Some(enters)
    }

    /// The outcome on this run of a condition that is not fixed.
    pub fn decide(&mut self, mut condition: Condition, span: Span) -> bool {
        condition.constant = condition.constant.or_else(|| self.library.bool_in(&condition.formula));
        let mut steps = 0;
        let truth = self.output.path.decide(condition, span, &mut steps);
        self.spend(steps, span);
        if self.output.path.fork_count() > limits::FORKS {
            let message =
                format!("more than {} conditions depend on the device or on run-time constants", limits::FORKS);
            self.stop(Problem::error(span, message));
        }
        truth
    }

    fn condition(&mut self, line: &Line) -> Result<Condition, Problem> {
        let outline = self.library.inclusion(line.site.0).outline;
        if let Some(guard) = guard_at(&self.frame().file.lexed, line.site.1, outline)
            && matches!(self.binding(guard), Binding::Untouched)
            && self.library.meaning(guard) == Meaning::Reserved
        {
            self.notes.assumed_undefined.insert(guard);
            return Ok(Condition::fixed(true));
        }
        let defined: Operand = match line.name.symbol {
            symbol::IF | symbol::ELIF => return self.evaluate(line),
            _ => self.is_defined(self.macro_name(line)?.symbol),
        };
        let is_negated = matches!(line.name.symbol, symbol::IFNDEF | symbol::ELIFNDEF);
        Ok(if is_negated { defined.negated() } else { defined }.into_condition(None))
    }

    /// If the rest of the group holds only pragmas that cannot change what we check, hands it to
    /// the driver whole. Most tests of `cl_khr_fp64` are like this, and so need no second run.
    fn pass_on_pragmas(&mut self, first: &Line, formula: &Formula) -> bool {
        // The code of safe launches is built with no `-D`, so its driver would take every `bool` for false.
        let Some(end) = self.end_of_pragmas(first.site.1).filter(|_| self.library.bool_in(formula).is_none()) else {
            return false;
        };
        let problems = self.output.problems.len();
        let mut text = format!("#if {formula}");
        for index in first.site.1 + 1..=end {
            let line = self.line(index);
            self.spend(20 + line.operands.len(), line.span);
            let next = match line.name.symbol {
                symbol::PRAGMA => Some(self.pragma_text(&line.operands)),
                symbol::ELSE | symbol::ENDIF => Some(format!("#{}", self.text(&line.name))),
                name => self.condition(&line).ok().filter(|it| self.library.bool_in(&it.formula).is_none()).map(
                    |condition| {
                        let opens = matches!(name, symbol::IF | symbol::IFDEF | symbol::IFNDEF);
                        format!("#{} {}", if opens { "if" } else { "elif" }, condition.formula)
                    },
                ),
            };
            match next {
                Some(next) if self.output.problems.len() == problems && !self.used_position => {
                    text.push('\n');
                    text.push_str(&next);
                }
                _ if self.output.stopped => return false,
                // The line may be in a block that is never read.
                _ => {
                    self.output.problems.truncate(problems);
                    return false;
                }
            }
        }
        self.forward(&text, first.span);
        let frame = self.frame();
        frame.seek(frame.file.lexed.directives[end].end, end + 1);
        true
    }

    /// The index of the group's `#endif`, if only harmless pragmas and conditions come before it.
    fn end_of_pragmas(&mut self, start: usize) -> Option<usize> {
        let file = self.frame().file.clone();
        let (directives, tokens) = (&file.lexed.directives, &file.lexed.tokens);
        let mut depth = 0;
        for (index, directive) in directives.iter().enumerate().skip(start + 1) {
            self.output.work += 1;
            if directive.start != directives[index - 1].end {
                break;
            }
            match role(directive) {
                Role::Open => depth += 1,
                Role::Close if depth == 0 => return Some(index),
                Role::Close => depth -= 1,
                Role::Alternative => {}
                Role::Other => {
                    use symbol::{ONCE, PACK, POP_MACRO, PRAGMA, PUSH_MACRO};
                    let word = tokens[directive.start..directive.end].get(2)?.symbol;
                    if directive.name != PRAGMA || matches!(word, PACK | ONCE | PUSH_MACRO | POP_MACRO) {
                        break;
                    }
                }
            }
        }
        None
    }
}
