//! Expressions: the dispatch, names, literals and casts.

use super::Checker;
use super::names::{Entity, Role};
use crate::builtins;
use crate::model::{AddressSpace, Number, Scalar};
use crate::syntax::{Extent, literal};
use crate::token::TokenKind;
use crate::typed::{Constant, Derivation, Expr, ExprKind, Kind, Length, StmtKind, Type, Value, Varies};
use lang_c::ast::{BinaryOperator, CastExpression, Expression, OffsetMember, OffsetOfExpression, UnaryOperator};
use lang_c::span::Node;
use std::rc::Rc;

/// An expression but for its extent.
pub(super) type Typed = (ExprKind, Type);

pub(super) fn unknown() -> Typed {
    (ExprKind::Invalid, Type::unknown())
}

impl Checker<'_> {
    /// An expression whose value is wanted, so that an array becomes a pointer.
    pub(super) fn value(&mut self, node: &Node<Expression>) -> Expr {
        let expr = self.expression(node);
        self.decay(expr)
    }

    pub(super) fn unevaluated(&mut self, node: &Node<Expression>) -> Expr {
        self.unevaluated += 1;
        let expr = self.expression(node);
        self.unevaluated -= 1;
        expr
    }

    pub(super) fn invalid(&self, extent: Extent) -> Expr {
        Expr { kind: ExprKind::Invalid, ty: Type::unknown(), extent }
    }

    pub(super) fn expression(&mut self, node: &Node<Expression>) -> Expr {
        let mut extent = self.extent(node);
        if let Some((primary, _, cast)) = self.vector_cast
            && self.token(node) == self.text.at(primary.start).start
        {
            extent.start = cast;
            if node.span == primary
                && let Some((_, ty, _)) = self.vector_cast.take()
            {
                return self.vector_literal(ty, node, extent);
            }
        }
        let (kind, ty) = match &node.node {
            Expression::Identifier(name) => self.identifier(self.token(name)),
            Expression::Constant(constant) => self.constant(self.extent(constant)),
            Expression::BinaryOperator(binary) => self.binary(&binary.node),
            Expression::Call(call) => self.call(&call.node),
            Expression::Member(member) => self.member(&member.node),
            Expression::UnaryOperator(unary) => self.unary(&unary.node),
            Expression::Cast(cast) => self.cast(cast),
            Expression::Conditional(conditional) => self.conditional(&conditional.node),
            rarer => self.rarer_expression(rarer),
        };
        Expr { kind, ty, extent }
    }

    /// Apart from [`Self::expression`] to keep its stack frame small.
    fn rarer_expression(&mut self, node: &Expression) -> Typed {
        match node {
            Expression::StringLiteral(string) => {
                let tokens = self.extent(string).indices().map(|token| &self.unit.tokens[token]);
                let parts: Vec<&str> =
                    tokens.filter(|token| token.kind == TokenKind::String).map(|token| &*token.text).collect();
                let element = parts.iter().map(|part| literal::element_type(part)).max().unwrap_or(Scalar::Char);
                let elements: Vec<u32> = parts.iter().flat_map(|part| literal::elements(part, element)).collect();
                let array = Kind::Array(Rc::new(element.into()), Length::fixed(Some(elements.len() as u64 + 1)));
                (ExprKind::String(elements), Type::from(array).placed(AddressSpace::Constant))
            }
            Expression::Comma(list) => {
                let values: Vec<Expr> = list.iter().map(|item| self.value(item)).collect();
                let ty = values.last().map_or_else(Type::unknown, |last| last.ty.unqualified());
                (ExprKind::Comma(values), ty)
            }
            Expression::CompoundLiteral(literal) => {
                let mut ty = self.type_name(&literal.node.type_name);
                let values = self.braced(&mut ty, &literal.node.initializer_list, self.token(literal));
                (ExprKind::CompoundLiteral(values), ty.placed(AddressSpace::Private))
            }
            Expression::SizeOfTy(query) => {
                let ty = self.type_name(&query.node.0);
                self.type_query(self.token(query), &ty)
            }
            Expression::SizeOfVal(query) => {
                let ty = self.unevaluated(&query.node.0).ty;
                self.type_query(self.token(query), &ty)
            }
            Expression::OffsetOf(offset) => self.offset_of(&offset.node),
            Expression::Statement(statement) => {
                let block = self.statement(statement);
                let ty = match &block.kind {
                    StmtKind::Block(statements) => match statements.last().map(|last| &last.kind) {
                        Some(StmtKind::Expr(last)) => last.ty.unqualified(),
                        _ => Kind::Void.into(),
                    },
                    _ => Type::unknown(),
                };
                (ExprKind::Statements(Box::new(block)), ty)
            }
            _ => unknown(),
        }
    }

    fn identifier(&mut self, token: usize) -> Typed {
        let name = self.name(token);
        match self.names.find(&name) {
            Some(&Entity::Variable(id)) => {
                let ty = self.unit.variables[id].ty.clone();
                return (ExprKind::Variable(id), ty);
            }
            Some(&Entity::Enumerator(constant, scalar, None)) => return (ExprKind::Constant(constant), scalar.into()),
            Some(Entity::Enumerator(constant, scalar, Some(derivation))) => {
                return (ExprKind::Varying(*constant, Rc::clone(derivation)), (*scalar).into());
            }
            Some(Entity::Functions(_)) => {
                self.no_function_pointers(token);
                return unknown();
            }
            _ => {}
        }
        if let Some(index) = self.job.constants.iter().position(|constant| *constant.name == *name && !constant.is_bool)
        {
            return (ExprKind::RuntimeConstant(index), self.job.constants[index].default.literal_type().into());
        }
        let ty = match (&*name, builtins::constant_type(&name)) {
            ("true" | "false", _) => {
                return (ExprKind::Constant(Constant::fixed((&*name == "true").into())), Kind::Bool.into());
            }
            ("NULL", _) => Type::pointer_to(Type::from(Kind::Void).placed(self.default_space())),
            (_, Some((_, since))) if since > self.unit.version => {
                self.too_new(token, &format!("`{name}`"), since);
                Type::unknown()
            }
            (_, Some((Scalar::Double, _))) if name.starts_with("M_") && self.has_single_precision_constants() => {
                Scalar::Float.into()
            }
            (_, Some((scalar, _))) if !name.starts_with("CLK_NULL") => scalar.into(),
            (_, Some(_)) => Type::unknown(),
            (_, None) => {
                self.undeclared(token, Role::Variable);
                Type::unknown()
            }
        };
        (ExprKind::DriverConstant(name), ty)
    }

    /// A literal, or something that was spelled as one because `lang-c` cannot parse it.
    fn constant(&mut self, extent: Extent) -> Typed {
        let token = extent.start;
        let parsed = match self.unit.tokens[token].kind {
            TokenKind::Number => literal::number(self.word(token)),
            TokenKind::Character => {
                literal::character(self.word(token)).map(|value| Number::Integer(Scalar::Int, value))
            }
            _ => return self.opaque(extent),
        };
        let (value, scalar) = match parsed {
            Ok(Number::Integer(scalar, value)) => (Value::Integer(value), scalar),
            Ok(Number::Float(Scalar::Double, value)) if self.has_single_precision_constants() => {
                (Value::Float(value), Scalar::Float)
            }
            Ok(Number::Float(scalar, value)) => (Value::Float(value), scalar),
            Err(message) => {
                self.bad_literal(token, message);
                return unknown();
            }
        };
        if scalar == Scalar::Half {
            self.require_fp16(&scalar.into(), token);
        }
        let ty = if literal::is_long_long(self.word(token)) { self.long_long(scalar) } else { scalar.into() };
        (ExprKind::Constant(Constant { value, varies: Varies::No }), ty)
    }

    fn has_single_precision_constants(&self) -> bool {
        self.job.flags.iter().any(|flag| flag.trim() == "-cl-single-precision-constant")
    }

    pub(super) fn bad_literal(&mut self, token: usize, message: String) {
        self.error(token, message, "literals look like `7`, `7u`, `0x1f`, `1.0f` and `'a'`");
    }

    fn opaque(&mut self, extent: Extent) -> Typed {
        match self.word(extent.start) {
            "^" => self.block_feature(extent.start),
            "asm" | "__asm" | "__asm__" => self.uncheckable("uses inline assembly", extent.start),
            word => self.uncheckable(format!("uses `{word}`"), extent.start),
        }
        let mentioned = extent.indices().filter_map(|token| match self.names.find(self.word(token)) {
            Some(&Entity::Variable(id)) => Some(id),
            _ => None,
        });
        (ExprKind::Opaque(mentioned.collect()), Type::unknown())
    }

    fn type_query(&mut self, keyword: usize, ty: &Type) -> Typed {
        let size_t = Type::device_sized("size_t", Scalar::Ulong);
        if self.word(keyword) == "vec_step" {
            let lanes = ty.lanes().map(|(_, lanes)| Constant::fixed(lanes.next_power_of_two().into()));
            return (lanes.map_or(ExprKind::Invalid, ExprKind::Constant), Scalar::Int.into());
        }
        self.require_size(ty, keyword);
        let Some(layout) = self.unit.layout(ty) else { return (ExprKind::Invalid, size_t) };
        if self.word(keyword) != "sizeof" {
            let align = Constant { varies: self.unit.contents(ty).varies, ..Constant::fixed(layout.align.into()) };
            return (ExprKind::Constant(align), size_t);
        }
        self.check_long_long_size(ty, keyword);
        (self.derived(ty, layout.size.into(), Derivation::SizeOf(ty.clone())), size_t)
    }

    /// A number that follows from the layout of `ty`.
    fn derived(&self, ty: &Type, value: i128, derivation: Derivation) -> ExprKind {
        match self.unit.contents(ty).varies {
            Varies::No => ExprKind::Constant(Constant::fixed(value)),
            varies => ExprKind::Varying(Constant { varies, ..Constant::fixed(value) }, Rc::new(derivation)),
        }
    }

    fn offset_of(&mut self, node: &OffsetOfExpression) -> Typed {
        let whole = self.type_name(&node.type_name);
        let base = OffsetMember::Member(node.designator.node.base.clone());
        let mut steps = std::iter::once(&base).chain(node.designator.node.members.iter().map(|step| &step.node));
        let (mut members, mut elements) = (Vec::new(), Vec::new());
        let found = steps.try_fold((0, whole.clone()), |(offset, ty), step| match (step, &ty.kind) {
            (OffsetMember::Member(name), &Kind::Record(id)) => {
                let (path, ty) = self.member_or_error(id, self.token(name))?;
                let bytes: u64 =
                    path.iter().map(|&(id, position)| self.unit.records[id].members[position].offset).sum();
                members.extend(path);
                Some((offset + i128::from(bytes), ty))
            }
            (OffsetMember::Index(index), Kind::Array(element, _)) => {
                let index = self.value(index);
                let index = self.unit.fixed_integer(&index)?;
                elements.push((Type::clone(element), index));
                Some((offset + index * i128::from(self.unit.layout(element)?.size), Type::clone(element)))
            }
            _ => None,
        });
        let kind = found.map(|(offset, _)| self.derived(&whole, offset, Derivation::OffsetOf(members, elements)));
        (kind.unwrap_or(ExprKind::Invalid), Type::device_sized("size_t", Scalar::Ulong))
    }

    fn cast(&mut self, node: &Node<CastExpression>) -> Typed {
        let ty = self.type_name(&node.node.type_name).unqualified();
        let operand = &node.node.expression;
        // In `(float4)(a, b).x` the suffix belongs to the whole literal, which C does not know.
        if (ty.is_vector() || ty.is_unknown()) && self.word(self.token(operand)) == "(" {
            let primary = self.primary(operand);
            if !matches!(primary.node, Expression::Cast(ref cast) if cast.span.start == primary.span.start)
                && !matches!(primary.node, Expression::CompoundLiteral(_) | Expression::Statement(_))
            {
                self.vector_cast = Some((primary.span, ty, self.token(node)));
                let Expr { kind, ty, .. } = self.expression(operand);
                return (kind, ty);
            }
        }
        let operand = self.value(operand);
        self.convert(operand, ty)
    }

    /// What a chain of suffixes is applied to.
    fn primary<'n>(&self, mut node: &'n Node<Expression>) -> &'n Node<Expression> {
        loop {
            let inner = match &node.node {
                Expression::Member(member) => &member.node.expression,
                Expression::BinaryOperator(index) if index.node.operator.node == BinaryOperator::Index => {
                    &index.node.lhs
                }
                Expression::UnaryOperator(step)
                    if matches!(
                        step.node.operator.node,
                        UnaryOperator::PostIncrement | UnaryOperator::PostDecrement
                    ) =>
                {
                    &step.node.operand
                }
                _ => return node,
            };
            if self.token(inner) != self.token(node) {
                return node;
            }
            node = inner;
        }
    }

    fn vector_literal(&mut self, ty: Type, node: &Node<Expression>, extent: Extent) -> Expr {
        let (kind, ty) = match &node.node {
            Expression::Comma(list) if self.token(&list[0]) == self.token(node) + 1 => {
                let parts: Vec<Expr> = list.iter().map(|part| self.value(part)).collect();
                self.check_vector_parts(&ty, &parts, extent.start);
                (ExprKind::VectorLiteral(parts), ty)
            }
            _ => {
                let operand = self.value(node);
                match operand.ty.kind {
                    // In brackets, `true` is 1 in every lane. Only a plain cast makes it -1.
                    Kind::Bool => (ExprKind::VectorLiteral(vec![operand]), ty),
                    _ => self.convert(operand, ty),
                }
            }
        };
        Expr { kind, ty, extent }
    }
}
