//! Statements. Every way to leave one becomes a jump to a label.

use super::Lowerer;
use super::arithmetic::promoted;
use crate::ir::*;
use crate::model::Scalar;
use crate::typed::{self, StmtKind};
use cl_kernels_description::Table;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

#[derive(Default)]
pub(super) struct Jumps {
    named: FxHashMap<Rc<str>, LabelId>,
    breaks: Vec<LabelId>,
    continues: Vec<LabelId>,
    switches: Vec<Cases>,
    /// The statement expression being lowered, by its first token, and the one in which each label is.
    pub within: Option<usize>,
    homes: FxHashMap<LabelId, usize>,
    /// Each jump to a label of the source, with the statement expression that it starts in.
    starts: Vec<(LabelId, Option<usize>)>,
}

impl Jumps {
    /// A statement expression that is entered by a jump, which would skip the operands before it.
    pub fn entered_expression(&self) -> Option<usize> {
        self.starts
            .iter()
            .find_map(|(label, start)| self.homes.get(label).copied().filter(|&home| Some(home) != *start))
    }
}

struct Cases {
    ty: Type,
    within: Option<usize>,
    cases: Vec<(Vec<Expr>, LabelId)>,
    default: Option<LabelId>,
}

impl Lowerer<'_> {
    pub(super) fn statement(&mut self, stmt: &typed::Stmt) {
        match &stmt.kind {
            StmtKind::Empty => {}
            StmtKind::Expr(expr) => self.effect(expr),
            StmtKind::Declaration(variables) => variables.iter().for_each(|declared| self.declare(declared)),
            StmtKind::Block(statements) => statements.iter().for_each(|statement| self.statement(statement)),
            StmtKind::If(condition, then, otherwise) => {
                let test = self.condition(condition);
                let (then, ()) = self.capture(|lowerer| lowerer.statement(then));
                let (otherwise, ()) =
                    self.capture(|lowerer| otherwise.iter().for_each(|other| lowerer.statement(other)));
                self.branch(self.unit.span(condition.extent.start), test, then, otherwise);
            }
            StmtKind::Loop(looped) => self.lower_loop(looped),
            StmtKind::Switch(value, body) => self.switch(value, body),
            StmtKind::Case(values, inner) => {
                self.case(values);
                self.statement(inner);
            }
            StmtKind::Label(name, inner) => {
                let label = self.named_label(name);
                self.place_label(label);
                self.statement(inner);
            }
            StmtKind::Goto(name) => {
                let label = self.named_label(name);
                self.jumps.starts.push((label, self.jumps.within));
                self.jump(Some(label), stmt);
            }
            StmtKind::Break => self.jump(self.jumps.breaks.last().copied(), stmt),
            StmtKind::Continue => self.jump(self.jumps.continues.last().copied(), stmt),
            StmtKind::Return(value) => {
                let ty = &self.unit.functions[self.function].signature.result;
                let value = value.as_ref().map(|value| self.value_as(value, ty));
                if let Some((result, value)) = self.current().result.zip(value) {
                    self.assign(result, value);
                }
                let end = self.current().end;
                self.jump(Some(end), stmt);
            }
        }
    }

    fn jump(&mut self, label: Option<LabelId>, stmt: &typed::Stmt) {
        self.block.extend(label.map(|label| Stmt::Goto(label, self.unit.span(stmt.extent.start))));
    }

    fn label(&mut self) -> LabelId {
        self.module.labels.push(Label::default())
    }

    fn place_label(&mut self, label: LabelId) {
        self.jumps.homes.extend(self.jumps.within.map(|home| (label, home)));
        self.block.push(Stmt::Label(label));
    }

    fn named_label(&mut self, name: &Rc<str>) -> LabelId {
        *self.jumps.named.entry(Rc::clone(name)).or_insert_with(|| self.module.labels.push(Label::default()))
    }

    fn lower_loop(&mut self, looped: &typed::Loop) {
        looped.init.iter().for_each(|init| self.statement(init));
        let (exit, next) = (self.label(), self.label());
        let (test, goes_on) = self.capture(|lowerer| {
            let Some(condition) = &looped.condition else { return Expr::literal(Scalar::Int, 1) };
            let goes_on = lowerer.condition(condition);
            if goes_on.integer() != Some(1) {
                let span = lowerer.unit.span(condition.extent.start);
                lowerer.branch(span, goes_on.clone(), Vec::new(), vec![Stmt::Goto(exit, span)]);
            }
            goes_on
        });
        self.jumps.breaks.push(exit);
        self.jumps.continues.push(next);
        let (mut body, ()) = self.capture(|lowerer| {
            lowerer.statement(&looped.body);
            lowerer.block.push(Stmt::Label(next));
            looped.step.iter().for_each(|step| lowerer.effect(step));
        });
        self.jumps.breaks.pop();
        self.jumps.continues.pop();
        let position = if looped.tests_first { 0 } else { body.len() };
        body.splice(position..position, test);
        // `do { .. } while (0)` is only a block.
        if goes_on.integer() == Some(0) {
            self.block.extend(body);
        } else {
            let unroll = looped.unroll.as_ref().map(|unroll| match unroll {
                typed::Unroll::Fully => Unroll::Fully,
                typed::Unroll::Never => Unroll::By(Expr::literal(Scalar::Int, 1)),
                typed::Unroll::By(count) => Unroll::By(self.constant(count)),
            });
            let (id, stop) = (self.branch_id(), self.check(CheckKind::Stop));
            self.block.push(Stmt::Loop(Loop { id, body, exit, stop, has_limit: !goes_on.is_constant, unroll }));
        }
        self.block.push(Stmt::Label(exit));
    }

    fn switch(&mut self, value: &typed::Expr, body: &typed::Stmt) {
        let value = self.value(value);
        let ty = if value.ty == Type::Foreign { Type::LONG } else { promoted(&value.ty) };
        let (value, exit) = (self.convert(value, &ty), self.label());
        self.jumps.switches.push(Cases { ty, within: self.jumps.within, cases: Vec::new(), default: None });
        self.jumps.breaks.push(exit);
        let (body, ()) = self.capture(|lowerer| lowerer.statement(body));
        self.jumps.breaks.pop();
        if let Some(Cases { cases, default, .. }) = self.jumps.switches.pop() {
            self.block.push(Stmt::Switch { value, cases, default: default.unwrap_or(exit) });
        }
        self.block.extend(body);
        self.block.push(Stmt::Label(exit));
    }

    fn case(&mut self, values: &[typed::Expr]) {
        let Some(ty) = self.jumps.switches.last().map(|switch| switch.ty.clone()) else { return };
        let lower = |value: &typed::Expr| {
            self.constantly(value.extent.start, |lowerer| {
                let value = lowerer.value(value);
                lowerer.convert(value, &ty)
            })
        };
        let values: Vec<Expr> = values.iter().map(lower).collect();
        let label = self.label();
        self.place_label(label);
        self.jumps.starts.extend(self.jumps.switches.last().map(|switch| (label, switch.within)));
        match self.jumps.switches.last_mut() {
            Some(switch) if values.is_empty() => switch.default = Some(label),
            Some(switch) => switch.cases.push((values, label)),
            None => {}
        }
    }
}

/// Marks each label that is reached other than by a jump forwards, from within its own block.
pub(super) fn mark_irregular_labels(body: &[Stmt], labels: &mut Table<LabelId, Label>) {
    fn mark(block: &[Stmt], ahead: &mut FxHashSet<LabelId>, labels: &mut Table<LabelId, Label>) {
        ahead.extend(block.iter().filter_map(|stmt| if let Stmt::Label(label) = stmt { Some(*label) } else { None }));
        for stmt in block {
            match stmt {
                Stmt::Label(label) => drop(ahead.remove(label)),
                Stmt::If(branch) => {
                    [&branch.then, &branch.otherwise].into_iter().for_each(|arm| mark(arm, ahead, labels))
                }
                Stmt::Loop(looped) => mark(&looped.body, ahead, labels),
                _ => stmt.targets().into_iter().for_each(|label| labels[label].is_irregular |= !ahead.contains(&label)),
            }
        }
    }
    mark(body, &mut FxHashSet::default(), labels);
}
