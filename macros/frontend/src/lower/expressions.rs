//! Expressions, in the order in which clang evaluates them.

use super::Lowerer;
use super::arithmetic::common_type;
use super::places::Place;
use crate::ir::*;
use crate::model::Scalar;
use crate::token::Span;
use crate::typed::{self, ExprKind, Kind, StmtKind, Value};
use cl_kernels_description::Id;
use std::rc::Rc;

const ODD_SAMPLER: &str = "has a sampler that is not a valid set of `CLK_` flags";

impl Lowerer<'_> {
    /// Lowers an expression whose value is not wanted.
    pub(super) fn effect(&mut self, expr: &typed::Expr) {
        match &expr.kind {
            ExprKind::Step { target, op, .. } => drop(self.step(expr, target, *op, true)),
            ExprKind::Comma(list) => list.iter().for_each(|item| self.effect(item)),
            _ => drop(self.value(expr)),
        }
    }

    pub(super) fn value(&mut self, expr: &typed::Expr) -> Expr {
        match &expr.kind {
            ExprKind::Binary(op, left, right) if op.is_logical() && !expr.ty.is_vector() => {
                self.logical(*op, left, right)
            }
            ExprKind::Binary(op, left, right) => {
                let mut values = self.operands([&**left, &**right]).into_iter();
                let (Some(a), Some(b)) = (values.next(), values.next()) else {
                    unreachable!("two operands give two values")
                };
                self.apply(*op, [(a, &left.ty), (b, &right.ty)])
            }
            ExprKind::Assign(op, target, value) => self.assignment(*op, target, value),
            ExprKind::Convert(operand) => self.value_as(operand, &expr.ty),
            ExprKind::Unary(op, operand) => {
                let operand = self.value(operand);
                self.unary(*op, operand)
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.conditional(expr, condition, then.as_deref(), otherwise)
            }
            _ => self.rarer_value(expr),
        }
    }

    /// Apart from [`Self::value`] to keep its stack frame small.
    fn rarer_value(&mut self, expr: &typed::Expr) -> Expr {
        let token = expr.extent.start;
        match &expr.kind {
            ExprKind::Constant(constant) => match (constant.value, expr.ty.scalar().unwrap_or(Scalar::Int)) {
                (Value::Integer(value), scalar) => Expr::literal(scalar, value),
                (Value::Float(value), Scalar::Float) => {
                    Expr::new(Scalar::Float.into(), Node::Float((value as f32).into()))
                }
                (Value::Float(value), scalar) => Expr::new(scalar.into(), Node::Float(value)),
            },
            ExprKind::Varying(_, derivation) => {
                let (value, ty) = (self.derive(derivation, token), self.value_type(&expr.ty));
                self.convert(value, &ty)
            }
            ExprKind::DriverConstant(name) => match self.value_type(&expr.ty) {
                ty @ Type::Pointer { .. } => Expr::zero(&ty),
                ty => Expr::new(ty, Node::Named(Rc::clone(name))),
            },
            ExprKind::RuntimeConstant(index) => self.runtime_constant(*index),
            ExprKind::MakeSampler(Some(flags)) => Expr::new(Type::Sampler, Node::Sampler(*flags)),
            ExprKind::MakeSampler(None) => self.unknown(ODD_SAMPLER, token),
            ExprKind::Variable(id)
                if matches!(expr.ty.kind, Kind::Sampler) && !self.unit.variables[*id].is_parameter =>
            {
                match self.unit.variables[*id].sampler {
                    Some(flags) => Expr::new(Type::Sampler, Node::Sampler(flags)),
                    None => self.unknown(ODD_SAMPLER, token),
                }
            }
            ExprKind::Variable(id) => self.known_value(*id).unwrap_or_else(|| self.read_place(expr)),
            ExprKind::AddressOf(place) | ExprKind::Decay(place) => {
                let (ty, address) = (self.value_type(&expr.ty), self.address_of(place));
                self.make(ty, Node::Pointer(address))
            }
            ExprKind::Step { target, op, prefix } => self.step(expr, target, *op, *prefix),
            ExprKind::Comma(list) => list.iter().fold(Expr::zero(&Type::Void), |_, item| self.value(item)),
            ExprKind::VectorLiteral(parts) => self.vector(&expr.ty, parts),
            ExprKind::Call(id, arguments) => self.call(expr, *id, arguments),
            ExprKind::Builtin { name, effect, arguments } => self.builtin(expr, name, *effect, arguments),
            ExprKind::Statements(block) => {
                let outer = self.jumps.within.replace(token);
                let value = self.statement_expression(expr, block);
                self.jumps.within = outer;
                value
            }
            ExprKind::Opaque(mentioned) => {
                let pointers = mentioned.iter().filter_map(|&id| self.pointer_in(id)).collect();
                self.block.push(Stmt::Opaque(pointers));
                self.unknown("has an expression that cannot be checked", token)
            }
            ExprKind::Invalid => self.unknown("has an expression that cannot be checked", token),
            _ => self.read_place(expr),
        }
    }

    /// Stands in for a value that has no meaning here.
    pub(super) fn unknown(&mut self, hazard: &str, token: usize) -> Expr {
        self.hazard(hazard, token);
        let temporary = self.temporary(Type::Foreign);
        let call = BuiltinCall::unknown(self.unit.span(token), temporary);
        self.block.push(Stmt::Builtin(Box::new(call)));
        self.read(temporary)
    }

    fn runtime_constant(&mut self, index: usize) -> Expr {
        let id = ConstantId::at(self.constants_used.iter().position(|&used| used == index).unwrap_or(0));
        let ty = match self.module.constants[id] {
            default if default.is_float() => default.into(),
            default => Type::Chosen(Rc::new(Chosen { least: Scalar::Int, constants: [id].into(), default })),
        };
        Expr::new(ty, Node::Constant(id))
    }

    fn apply(&mut self, op: BinaryOp, operands: [(Expr, &typed::Type); 2]) -> Expr {
        if operands.iter().any(|(_, ty)| ty.is_pointer()) {
            return self.operate_on_pointers(op, operands);
        }
        let [(left, _), (right, _)] = operands;
        self.operate(op, left, right)
    }

    pub(super) fn condition(&mut self, expr: &typed::Expr) -> Expr {
        let value = match &expr.kind {
            ExprKind::Convert(operand) if matches!(expr.ty.kind, Kind::Bool) => self.value(operand),
            _ => self.value(expr),
        };
        self.truth(value)
    }

    pub(super) fn branch(&mut self, span: Span, condition: Expr, then: Block, otherwise: Block) {
        let id = self.branch_id();
        self.block.push(Stmt::If(If { id, span, condition, then, otherwise }));
    }

    fn logical(&mut self, op: BinaryOp, left: &typed::Expr, right: &typed::Expr) -> Expr {
        let first = self.condition(left);
        let (mut block, second) = self.capture(|lowerer| lowerer.condition(right));
        if block.is_empty() {
            return self.binary(op, first, second);
        }
        let result = self.temporary(Type::INT);
        block.push(Stmt::Assign { variable: result, lanes: Vec::new(), value: second });
        let settled = Expr::literal(Scalar::Int, (op == BinaryOp::Or).into());
        let shortcut = vec![Stmt::Assign { variable: result, lanes: Vec::new(), value: settled }];
        let (then, otherwise) = if op == BinaryOp::And { (block, shortcut) } else { (shortcut, block) };
        self.branch(self.unit.span(left.extent.start), first, then, otherwise);
        self.read(result)
    }

    fn conditional(
        &mut self,
        whole: &typed::Expr,
        condition: &typed::Expr,
        then: Option<&typed::Expr>,
        otherwise: &typed::Expr,
    ) -> Expr {
        if condition.ty.is_vector() {
            let ty = self.value_type(&whole.ty);
            let values = self.operands([condition, then.unwrap_or(condition), otherwise]);
            let [then, otherwise] = [1, 2].map(|position| self.convert(values[position].clone(), &ty));
            return self.select(values[0].clone(), then, otherwise);
        }
        let kept = then.is_none().then(|| {
            let value = self.value(condition);
            self.hold(value)
        });
        let test = match &kept {
            Some(value) => self.truth(value.clone()),
            None => self.condition(condition),
        };
        let first = self.capture(|lowerer| kept.unwrap_or_else(|| lowerer.value(then.unwrap_or(condition))));
        let second = self.capture(|lowerer| lowerer.value(otherwise));
        let ty = match (first.1.ty.lanes(), second.1.ty.lanes()) {
            (Some(_), Some(_)) => common_type(&first.1.ty, &second.1.ty),
            _ => self.value_type(&whole.ty),
        };
        if matches!(ty, Type::Image(_) | Type::Sampler) {
            self.hazard("chooses an image at run time", whole.extent.start);
        } else if ty == Type::Foreign && (first.1.ty.is_pointer() || second.1.ty.is_pointer()) {
            self.hazard("makes a pointer from an integer", whole.extent.start);
        }
        let [first, second] = [first, second].map(|(mut block, value)| {
            let (conversion, value) = self.capture(|lowerer| lowerer.convert(value, &ty));
            block.extend(conversion);
            (block, value)
        });
        self.choose(self.unit.span(condition.extent.start), test, ty, [first, second])
    }

    /// The value of the first arm if `test` holds, and otherwise that of the second.
    fn choose(&mut self, span: Span, test: Expr, ty: Type, arms: [(Block, Expr); 2]) -> Expr {
        if arms.iter().all(|arm| arm.0.is_empty()) && (ty.lanes().is_some() || ty == Type::Foreign) {
            let [(_, then), (_, otherwise)] = arms;
            return self.select(test, then, otherwise);
        }
        // Foreign arms may differ in type, so each has a variable of its own, and the driver joins them.
        let shared = (!matches!(ty, Type::Void | Type::Foreign)).then(|| self.temporary(ty.clone()));
        let test = if ty == Type::Foreign { self.hold(test) } else { test };
        let [(then, first), (otherwise, second)] = arms.map(|(mut block, value)| {
            let result = shared.or_else(|| (ty == Type::Foreign).then(|| self.temporary(value.ty.clone())));
            block.extend(result.map(|variable| Stmt::Assign { variable, lanes: Vec::new(), value }));
            (block, result.map_or(Expr::zero(&Type::Void), |result| self.read(result)))
        });
        self.branch(span, test.clone(), then, otherwise);
        if ty == Type::Foreign { self.make(ty, Node::Select(test, first, second)) } else { first }
    }

    /// clang evaluates the right side first, unless it is a struct. Where the order makes no
    /// difference, the target is tested first, so that a fault names the write.
    fn assignment(&mut self, op: Option<BinaryOp>, target: &typed::Expr, source: &typed::Expr) -> Expr {
        let lower_source = |lowerer: &mut Self| match op {
            None if !target.ty.is_array() => lowerer.value_as(source, &target.ty),
            _ => lowerer.value(source),
        };
        let (span, start) = (self.span(target), (self.assigned.len(), self.effects));
        let (slot, value) = if matches!(target.ty.kind, Kind::Record(_)) {
            let place = self.place(target);
            let (position, before) = (self.block.len(), self.assigned.len());
            let value = lower_source(self);
            let place = self.protect_place(place, position, before);
            (self.guard(place, &target.ty, span, true), value)
        } else {
            let (right, value) = self.capture(lower_source);
            let between = (self.assigned.len(), self.effects);
            let (left, place) = self.capture(|lowerer| lowerer.place(target));
            let is_independent =
                (self.assigned.len(), self.effects) == start || (left.is_empty() && between.0 == start.0);
            if is_independent {
                self.block.extend(left);
                let slot = self.guard(place, &target.ty, span, true);
                self.block.extend(right);
                (slot, value)
            } else {
                self.block.extend(right);
                let value = self.protect(value, self.block.len(), between.0);
                self.block.extend(left);
                (self.guard(place, &target.ty, span, true), value)
            }
        };
        let Some(op) = op else { return self.store(&slot, value) };
        let old = self.load(&slot);
        let result = self.apply(op, [(old, &target.ty), (value, &source.ty)]);
        let result = self.cast(result, &typed::Type::unknown(), &target.ty);
        self.store(&slot, result)
    }

    fn step(&mut self, whole: &typed::Expr, target: &typed::Expr, op: BinaryOp, gives_new: bool) -> Expr {
        let place = self.place(target);
        let slot = self.guard(place, &target.ty, self.span(target), true);
        let old = self.load(&slot);
        // The new value is made from the variable and not its copy, so that later stages see a step.
        let held = (!gives_new).then(|| self.hold(old.clone()));
        let new = self.apply(op, [(old, &target.ty), (Expr::literal(Scalar::Char, 1), &Scalar::Char.into())]);
        let new = self.cast(new, &typed::Type::unknown(), &whole.ty);
        let new = self.store(&slot, new);
        held.unwrap_or(new)
    }

    fn vector(&mut self, ty: &typed::Type, parts: &[typed::Expr]) -> Expr {
        let (values, ty) = (self.operands(parts), self.value_type(ty));
        let Some((element, _)) = ty.lanes() else {
            return self
                .unknown("uses a type that cannot be checked", parts.first().map_or(0, |part| part.extent.start));
        };
        let converted = values.into_iter().map(|value| match value.ty.lanes() {
            Some((_, lanes)) => self.convert(value, &Type::Number(element, lanes)),
            None => value,
        });
        let converted = converted.collect();
        self.make(ty, Node::Vector(converted))
    }

    fn call(&mut self, whole: &typed::Expr, function: FunctionId, arguments: &[typed::Expr]) -> Expr {
        let signature = &self.unit.functions[function].signature;
        let values = self.operands(arguments).into_iter().zip(arguments).zip(&signature.parameters);
        let arguments =
            values.map(|((value, argument), parameter)| self.cast(value, &argument.ty, &parameter.ty)).collect();
        let ty = self.value_type(&signature.result);
        let result = (ty != Type::Void).then(|| self.temporary(ty.clone()));
        self.effects += 1;
        self.block.push(Stmt::Call { result, function, arguments, span: self.span(whole) });
        result.map_or(Expr::zero(&ty), |result| self.read(result))
    }

    fn statement_expression(&mut self, whole: &typed::Expr, block: &typed::Stmt) -> Expr {
        if whole.ty.is_pointer() {
            self.hazard("gets a pointer from a statement expression", whole.extent.start);
        }
        // It may jump, so nothing is moved across it.
        let marker = self.temporary(Type::INT);
        self.assigned.push(marker);
        let statements =
            if let StmtKind::Block(statements) = &block.kind { statements } else { std::slice::from_ref(block) };
        let Some((last, others)) = statements.split_last() else { return Expr::zero(&Type::Void) };
        others.iter().for_each(|statement| self.statement(statement));
        if let StmtKind::Expr(value) = &last.kind {
            return self.value(value);
        }
        self.statement(last);
        Expr::zero(&Type::Void)
    }

    fn read_place(&mut self, expr: &typed::Expr) -> Expr {
        match self.place(expr) {
            Place::Value(value) => value,
            place => {
                let slot = self.guard(place, &expr.ty, self.span(expr), false);
                self.load(&slot)
            }
        }
    }
}
