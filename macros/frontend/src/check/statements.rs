//! Statements and jumps.

use super::Checker;
use crate::syntax::Extent;
use crate::typed::{Expr, Kind, Loop, Stmt, StmtKind, Type, Varies};
use lang_c::ast::{BlockItem, Expression, ForInitializer, ForStatement, Label, LabeledStatement, Statement};
use lang_c::span::Node;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// The state of the function being read.
#[derive(Default)]
pub(super) struct Jumps {
    loops: usize,
    /// The labels of each open `switch`. `None` stands for `default`.
    switches: Vec<FxHashSet<Option<i128>>>,
    labels: FxHashSet<Rc<str>>,
    /// For each label not yet seen, its first `goto`.
    awaited: FxHashMap<Rc<str>, usize>,
    pub undeclared: FxHashSet<Rc<str>>,
}

impl Checker<'_> {
    /// A body shares its scope with the parameters.
    pub(super) fn function_body(&mut self, node: &Node<Statement>) -> Stmt {
        let body = match &node.node {
            Statement::Compound(items) => Stmt { kind: self.block(items), extent: self.extent(node) },
            _ => self.statement(node),
        };
        let mut missing: Vec<usize> = self.jumps.awaited.values().copied().collect();
        missing.sort_unstable();
        for token in missing {
            self.error(token, format!("cannot find label `{}`", self.word(token)), "add the label to this function");
        }
        body
    }

    fn block(&mut self, items: &[Node<BlockItem>]) -> StmtKind {
        let mut statements = Vec::with_capacity(items.len());
        for item in items {
            match &item.node {
                BlockItem::Statement(statement) => statements.push(self.statement(statement)),
                BlockItem::Declaration(declaration) => statements.push(self.declaration(declaration)),
                BlockItem::StaticAssert(assertion) => self.static_assertion(assertion),
            }
        }
        StmtKind::Block(statements)
    }

    pub(super) fn statement(&mut self, node: &Node<Statement>) -> Stmt {
        let extent = self.extent(node);
        let mut kind = match &node.node {
            Statement::Expression(Some(expression)) => StmtKind::Expr(self.expression_statement(expression)),
            Statement::Expression(None) | Statement::Asm(_) => StmtKind::Empty,
            Statement::Compound(items) => self.scoped(|checker| checker.block(items)),
            Statement::If(Node { node, .. }) => StmtKind::If(
                self.condition(&node.condition),
                Box::new(self.statement(&node.then_statement)),
                node.else_statement.as_ref().map(|otherwise| Box::new(self.statement(otherwise))),
            ),
            Statement::For(looped) => self.scoped(|checker| checker.for_loop(&looped.node)),
            Statement::While(Node { node, .. }) => self.simple_loop(&node.expression, &node.statement, true),
            Statement::DoWhile(Node { node, .. }) => self.simple_loop(&node.expression, &node.statement, false),
            Statement::Switch(Node { node, .. }) => self.switch(&node.expression, &node.statement),
            Statement::Labeled(labeled) => self.labeled(&labeled.node),
            Statement::Goto(label) => self.goto(self.token(label)),
            Statement::Return(value) => self.return_statement(value.as_deref(), extent),
            Statement::Continue => self.jump(StmtKind::Continue, self.jumps.loops, extent.start),
            Statement::Break => self.jump(StmtKind::Break, self.jumps.loops + self.jumps.switches.len(), extent.start),
        };
        if let StmtKind::Loop(looped) = &mut kind {
            looped.unroll = self.unroll_hint(extent.start);
        }
        Stmt { kind, extent }
    }

    fn expression_statement(&mut self, node: &Node<Expression>) -> Expr {
        // `flaot *x;` and `flaot *x = p;` parse as products.
        let first = self.token(node);
        let is_unknown = |token: usize| {
            self.unit.tokens.get(token).is_some_and(|token| {
                token.kind == crate::token::TokenKind::Identifier && self.names.find(&token.text).is_none()
            })
        };
        if self.word(first + 1) == "*"
            && matches!(self.word(first + 3), ";" | "=" | ",")
            && is_unknown(first)
            && is_unknown(first + 2)
        {
            self.undeclared(first, super::names::Role::Type);
            let id = self.add_variable(first + 2, Type::unknown());
            self.declare(first + 2, super::names::Entity::Variable(id));
            self.uncheckable("uses a type that is not known", first);
            return self.invalid(self.extent(node));
        }
        self.value(node)
    }

    fn jump(&mut self, kind: StmtKind, targets: usize, token: usize) -> StmtKind {
        if targets == 0 {
            self.error(
                token,
                format!("this `{}` is not inside a loop", self.word(token)),
                "to leave the function, use `return`",
            );
        }
        kind
    }

    /// An expression that is tested for truth.
    fn condition(&mut self, node: &Node<Expression>) -> Expr {
        let value = self.value(node);
        self.truth(value)
    }

    fn loop_body(&mut self, node: &Node<Statement>) -> Stmt {
        self.jumps.loops += 1;
        let body = self.statement(node);
        self.jumps.loops -= 1;
        body
    }

    fn simple_loop(&mut self, condition: &Node<Expression>, body: &Node<Statement>, tests_first: bool) -> StmtKind {
        let (condition, body) = (Some(self.condition(condition)), self.loop_body(body));
        StmtKind::Loop(Box::new(Loop { init: None, condition, step: None, body, tests_first, unroll: None }))
    }

    fn for_loop(&mut self, node: &ForStatement) -> StmtKind {
        let init = match &node.initializer.node {
            ForInitializer::Declaration(declaration) => Some(self.declaration(declaration)),
            ForInitializer::Expression(expression) => {
                Some(Stmt { kind: StmtKind::Expr(self.value(expression)), extent: self.extent(expression) })
            }
            ForInitializer::Empty | ForInitializer::StaticAssert(_) => None,
        };
        let condition = node.condition.as_ref().map(|condition| self.condition(condition));
        let step = node.step.as_ref().map(|step| self.value(step));
        let body = self.loop_body(&node.statement);
        StmtKind::Loop(Box::new(Loop { init, condition, step, body, tests_first: true, unroll: None }))
    }

    fn switch(&mut self, value: &Node<Expression>, body: &Node<Statement>) -> StmtKind {
        let value = self.value(value);
        if value.ty.integer().is_none() && !value.ty.is_unknown() {
            let message = format!("`switch` needs an integer, not `{}`", self.unit.describe(&value.ty));
            self.error(value.extent.start, message, "use `if` and `else`");
        }
        self.jumps.switches.push(FxHashSet::default());
        let body = self.statement(body);
        self.jumps.switches.pop();
        StmtKind::Switch(value, Box::new(body))
    }

    fn labeled(&mut self, node: &LabeledStatement) -> StmtKind {
        let token = self.token(&node.label);
        let (values, case) = match &node.label.node {
            Label::Identifier(_) => {
                self.label(token);
                return StmtKind::Label(self.name(token), Box::new(self.statement(&node.statement)));
            }
            Label::Default => (Vec::new(), Some(None)),
            Label::Case(value) => {
                let (value, constant) = self.integer_expression(value, "a `case` label");
                (
                    vec![value],
                    constant.filter(|constant| constant.varies == Varies::No).map(|constant| constant.integer()),
                )
            }
            Label::CaseRange(range) => {
                let ends =
                    [&range.node.low, &range.node.high].map(|end| self.integer_expression(end, "a `case` label").0);
                (ends.into(), None)
            }
        };
        match self.jumps.switches.last_mut() {
            None => {
                self.error(token, format!("this `{}` is not inside a `switch`", self.word(token)), "check the braces")
            }
            Some(cases) => {
                if case.is_some_and(|case| !cases.insert(case)) {
                    self.error(token, "this `switch` has the same label twice", "remove or change one");
                }
            }
        }
        StmtKind::Case(values, Box::new(self.statement(&node.statement)))
    }

    fn label(&mut self, token: usize) {
        if !self.jumps.labels.insert(self.name(token)) {
            self.defined_twice(token);
        }
        self.jumps.awaited.remove(&self.name(token));
    }

    fn goto(&mut self, label: usize) -> StmtKind {
        let name = self.name(label);
        if !self.jumps.labels.contains(&name) {
            self.jumps.awaited.entry(Rc::clone(&name)).or_insert(label);
        }
        StmtKind::Goto(name)
    }

    fn return_statement(&mut self, value: Option<&Node<Expression>>, extent: Extent) -> StmtKind {
        let value = value.map(|value| self.value(value));
        let Some(function) = self.function.map(|id| &self.unit.functions[id]) else { return StmtKind::Return(value) };
        let (name, result) = (Rc::clone(&function.name), function.signature.result.clone());
        match (value, &result.kind) {
            (value, Kind::Unknown) | (value @ None, Kind::Void) => StmtKind::Return(value),
            (Some(value), Kind::Void) => {
                if !value.ty.is_void() && !value.ty.is_unknown() {
                    self.error(
                        extent.start,
                        format!("`{name}` returns `void`, but this returns a value"),
                        "write `return;`",
                    );
                }
                StmtKind::Return(Some(value))
            }
            (Some(value), _) => StmtKind::Return(Some(self.assign_to(value, &result))),
            (None, _) => {
                let message = format!("`{name}` must return {}", self.unit.describe_one(&result));
                self.error(extent.start, message, "give this `return` a value");
                StmtKind::Return(None)
            }
        }
    }
}
