//! Declarations, and the jumps that keep a work-item from spinning after a fault.

use super::anchors::ANCHOR;
use super::{STATE, Writer};
use crate::analysis::barriers::is_jump;
use crate::analysis::{MAX_PRIVATE_BYTES, is_pointer_table, loops};
use crate::model::AddressSpace;
use crate::syntax::Extent;
use crate::token::TokenKind;
use crate::typed::{Declaration, Declared, Expr, ExprKind, FILE_SCOPE, Kind, Loop, Node, Stmt, StmtKind, Varies};

impl Writer<'_> {
    pub(super) fn statement(&mut self, stmt: &Stmt) {
        if self.anchors_jumps && is_jump(Node::Stmt(stmt)) {
            self.push(&format!("{{ {ANCHOR}"));
            self.bare_statement(stmt);
            self.push("}");
        } else {
            self.bare_statement(stmt);
        }
    }

    /// Writes `stmt` and the pragmas from `start` up to it, with an anchor after it if asked.
    fn branch(&mut self, start: usize, stmt: &Stmt, is_anchored: bool) {
        let is_pragma = |token: &usize| {
            self.unit.tokens[*token].kind == TokenKind::Directive
                || self.unit.tokens[*token].text.starts_with("__attribute")
        };
        let head_end = (start..stmt.extent.start).find(is_pragma).unwrap_or(stmt.extent.start);
        self.copy(start, head_end);
        self.push(if is_anchored { "{" } else { "" });
        self.copy(head_end, stmt.extent.start);
        self.statement(stmt);
        if is_anchored {
            self.push(&format!("{ANCHOR} }}"));
        }
    }

    fn bare_statement(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Switch(value, body) if self.has_barrier(body) => {
                self.copy(stmt.extent.start, value.extent.start);
                self.expression(value);
                self.branch(value.extent.end, body, true);
            }
            StmtKind::Label(inner) | StmtKind::Case(inner) if self.anchors_jumps => {
                self.push(&format!("{{ {ANCHOR}"));
                self.branch(stmt.extent.start, inner, false);
                self.push("}");
            }
            StmtKind::Declaration(declaration) => self.declaration(declaration, stmt.extent),
            StmtKind::Loop(looped) => self.guarded_loop(looped, stmt.extent),
            StmtKind::If(condition, then, otherwise) => {
                self.copy(stmt.extent.start, condition.extent.start);
                self.condition(condition);
                let mut position = condition.extent.end;
                let is_anchored = self.has_barrier(stmt);
                for branch in std::iter::once(then).chain(otherwise) {
                    self.branch(position, branch, is_anchored);
                    position = branch.extent.end;
                }
            }
            StmtKind::Goto { backward: true } => {
                let give_up = self.give_up();
                self.push(&format!("{{ if ({STATE}->clk__faulted) {give_up}"));
                self.splice(Node::Stmt(stmt));
                self.push("}");
            }
            _ => self.splice(Node::Stmt(stmt)),
        }
    }

    fn condition(&mut self, condition: &Expr) {
        if self.plan.votes_on(condition.extent) {
            let condition = self.value(condition);
            self.push(&format!("clk__any({STATE}, {condition} ? 1 : 0)"));
        } else {
            self.expression(condition);
        }
    }

    fn guarded_loop(&mut self, looped: &Loop, extent: Extent) {
        let stop = if self.plan.votes_on(extent) {
            Some(format!("clk__any({STATE}, {STATE}->clk__faulted)"))
        } else if self.plan.keeps_loop(extent) || loops::is_short(self.unit, looped) {
            None
        } else if loops::may_wait(self.unit, looped) {
            Some(format!("{STATE}->clk__faulted || clk__any_fault({STATE})"))
        } else {
            Some(format!("{STATE}->clk__faulted"))
        };
        // The guard goes before any pragma that belongs to the body.
        let head_end = if looped.tests_first { self.end_of_part(extent.start + 2, &[]) + 1 } else { extent.start + 1 };
        let mut position = extent.start;
        for part in looped.parts() {
            match (part, &stop) {
                (Node::Stmt(body), Some(stop)) if std::ptr::eq(body, &looped.body) => {
                    self.copy(position, head_end);
                    self.push(&format!("{{ if ({stop}) break;"));
                    self.copy(head_end, body.extent.start);
                    self.statement(body);
                    if self.ends_in_a_join(body) {
                        self.push(ANCHOR);
                    }
                    self.push("}");
                }
                (Node::Stmt(body), None) if std::ptr::eq(body, &looped.body) => {
                    self.branch(position, body, self.ends_in_a_join(body))
                }
                _ => {
                    self.copy(position, part.extent().start);
                    match part {
                        Node::Stmt(statement) => self.statement(statement),
                        Node::Expr(expr) => self.condition(expr),
                    }
                }
            }
            position = part.extent().end;
        }
        self.copy(position, extent.end);
    }

    /// Pointers change type, so a declaration is split wherever its variables' types part.
    fn declaration(&mut self, declaration: &Declaration, extent: Extent) {
        let first = declaration.variables.first().map_or(extent.end, |declared| declared.declarator.start);
        let specifiers = self.capture(|writer| writer.copy(extent.start, first));
        let (mut position, mut head, mut limits) = (first, None, String::new());
        for declared in &declaration.variables {
            let variable = &self.unit.variables[declared.variable];
            let is_rewritten = variable.ty.is_pointer() && variable.scope != FILE_SCOPE;
            let is_table = is_pointer_table(self.unit, declared.variable);
            let own =
                if is_rewritten || is_table { self.value_type(variable.ty.innermost()) } else { specifiers.clone() };
            match &head {
                None => self.push(&own),
                Some(head) if *head == own => self.push(","),
                Some(_) => self.push(&format!("; {own}")),
            }
            head = Some(own);
            let end = self.end_of_part(declared.extent.end, &[",", ";"]);
            if is_rewritten {
                let value = declared.values().first().map(|value| self.value(value));
                let value = value.unwrap_or_else(|| self.zero(&variable.ty));
                self.push(&format!("{} = {value}", variable.name));
            } else if let (true, Kind::Array(_, length)) = (is_table, &variable.ty.kind) {
                self.push(&format!("{}[{}]", variable.name, length.value.unwrap_or(0)));
                if declared.values().is_empty() {
                    self.push("= { } ");
                } else {
                    self.initializer(declared, end);
                }
            } else {
                self.plain_variable(declared, Extent { start: position, end });
            }
            if variable.ty.space() == AddressSpace::Private
                && matches!(self.unit.contents(&variable.ty).varies, Varies::WithConstant(_))
            {
                limits += &format!(
                    ", clk__too_large_for_private_memory{}[sizeof({}) <= {MAX_PRIVATE_BYTES} ? 1 : -1]",
                    declared.variable, variable.name
                );
            }
            position = end + 1;
        }
        self.push(&format!("{limits};"));
    }

    fn plain_variable(&mut self, declared: &Declared, extent: Extent) {
        let variable = &self.unit.variables[declared.variable];
        let is_private = variable.ty.space() == AddressSpace::Private;
        self.copy(extent.start, declared.declarator.end);
        if variable.addressed && self.cast_alignment > self.unit.align(&variable.ty) {
            self.push(&format!("__attribute__((aligned({})))", self.cast_alignment));
        }
        self.initializer(declared, extent.end);
        // A compiler may take an indeterminate index as in bounds for the check and not for the access.
        if is_private && declared.initializer.is_none() {
            self.push(match variable.ty.kind {
                Kind::Array(..) | Kind::Record(_) => "= { } ",
                Kind::Sampler | Kind::Atomic(_) => "",
                _ => "= 0",
            });
        }
    }

    /// Writes what follows a declarator, up to `end`.
    fn initializer(&mut self, declared: &Declared, end: usize) {
        let is_private = self.unit.variables[declared.variable].ty.space() == AddressSpace::Private;
        let mut position = declared.declarator.end;
        // Outside private memory an initializer is a constant, and must stay one.
        for value in
            declared.values().iter().filter(|value| is_private || matches!(value.kind, ExprKind::MakeSampler(_)))
        {
            self.copy(position, value.extent.start);
            self.expression(value);
            position = value.extent.end;
        }
        self.copy(position, end);
    }
}
