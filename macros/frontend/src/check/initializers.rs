//! Initializers, with C's rules for braces left out.

use super::Checker;
use crate::syntax::{Extent, literal};
use crate::token::TokenKind;
use crate::typed::{Expr, ExprKind, Initializer, Kind, Length, Type, Varies};
use lang_c::ast::{self, Designator, InitializerListItem};
use lang_c::span::Node;
use std::collections::VecDeque;

struct Entry<'a> {
    designators: &'a [Node<Designator>],
    content: Content<'a>,
}

enum Content<'a> {
    Value(Expr),
    Braced(List<'a>),
}

struct List<'a> {
    entries: VecDeque<Entry<'a>>,
    /// How many numbers it holds, if it is a long table that was not parsed.
    table: Option<u64>,
    token: usize,
}

impl Checker<'_> {
    /// Returns the type too, as the initializer may give an array its length.
    pub(super) fn initializer(&mut self, mut ty: Type, node: &Node<ast::Initializer>) -> (Initializer, Type) {
        let initializer = match &node.node {
            ast::Initializer::List(items) => Initializer::List(self.braced(&mut ty, items, self.token(node))),
            ast::Initializer::Expression(expression) => {
                let value = self.expression(expression);
                if let (Kind::Array(_, length), Kind::Array(_, given)) = (&mut ty.kind, &value.ty.kind) {
                    length.value = length.value.or(given.value);
                }
                Initializer::Value(self.initial_value(value, &ty))
            }
        };
        (initializer, ty)
    }

    pub(super) fn braced(&mut self, ty: &mut Type, items: &[Node<InitializerListItem>], token: usize) -> Vec<Expr> {
        let (list, mut values) = (self.list(items, token), Vec::new());
        let count = self.fill_braced(ty, list, &mut values);
        if let Kind::Array(_, length @ Length { value: None, .. }) = &mut ty.kind {
            length.value = Some(count);
        }
        values
    }

    fn initial_value(&mut self, value: Expr, ty: &Type) -> Expr {
        if !ty.is_array() {
            let value = self.decay(value);
            return self.assign_to(value, ty);
        }
        let fits = match value.kind {
            ExprKind::String(_) => {
                let is_wide = !self.word(value.extent.start).starts_with('"');
                is_wide || self.unit.layout(ty.innermost()).is_none_or(|element| element.size == 1)
            }
            _ => matches!(value.kind, ExprKind::CompoundLiteral(_)) || value.ty.is_unknown(),
        };
        if !fits {
            self.error(value.extent.start, "an array's initializer must be a list in braces", "write `{ a, b, .. }`");
        }
        value
    }

    fn list<'a>(&mut self, items: &'a [Node<InitializerListItem>], token: usize) -> List<'a> {
        if let [only] = items
            && let ast::Initializer::Expression(expression) = &only.node.initializer.node
            && matches!(expression.node, ast::Expression::Constant(_))
            && let Some(count) = self.table(self.extent(expression))
        {
            return List { entries: VecDeque::new(), table: Some(count), token };
        }
        let entries = items.iter().map(|item| Entry {
            designators: &item.node.designation,
            content: match &item.node.initializer.node {
                ast::Initializer::Expression(expression) => Content::Value(self.expression(expression)),
                ast::Initializer::List(inner) => Content::Braced(self.list(inner, self.token(&item.node.initializer))),
            },
        });
        List { entries: entries.collect(), table: None, token }
    }

    fn table(&mut self, extent: Extent) -> Option<u64> {
        let numbers: Vec<usize> =
            extent.indices().filter(|&token| self.unit.tokens[token].kind == TokenKind::Number).collect();
        if numbers.len() < 2 || !matches!(self.word(numbers[0] + 1), ",") || self.word(extent.start) == "(" {
            return None;
        }
        for &token in &numbers {
            if let Err(message) = literal::number(self.word(token)) {
                self.bad_literal(token, message);
            }
        }
        Some(numbers.len() as u64)
    }

    /// Initialises `ty` from a whole list, and returns how many elements that gives an array.
    fn fill_braced(&mut self, ty: &Type, mut list: List<'_>, values: &mut Vec<Expr>) -> u64 {
        if let Some(numbers) = list.table {
            return match &ty.kind {
                Kind::Array(element, _) => numbers.div_ceil(self.scalar_count(element).max(1)),
                _ => 1,
            };
        }
        let count = match (&ty.kind, list.entries.front().map(|first| &first.content)) {
            (Kind::Array(element, _), Some(Content::Value(Expr { kind: ExprKind::String(bytes), .. })))
                if element.scalar().is_some() =>
            {
                bytes.len() as u64 + 1
            }
            (Kind::Array(..) | Kind::Record(_), _) => self.fill_members(ty, &mut list, true, values),
            (Kind::Vector(..), Some(_)) => {
                self.fill_vector(ty, &mut list, values);
                1
            }
            (Kind::Unknown, _) => 1,
            _ => {
                self.fill(ty, &mut list, values);
                1
            }
        };
        for excess in list.entries {
            match excess.content {
                Content::Value(value) => values.push(value),
                Content::Braced(inner) => drop(self.fill_braced(&Type::unknown(), inner, values)),
            }
        }
        count
    }

    /// How many plain numbers initialise one `ty`. One fills a whole vector.
    fn scalar_count(&self, ty: &Type) -> u64 {
        match &ty.kind {
            Kind::Array(element, length) => self.scalar_count(element).saturating_mul(length.value.unwrap_or(0)),
            Kind::Record(id) => self.unit.records[*id].scalar_count,
            _ => 1,
        }
    }

    pub(super) fn scalars_in<'t>(&self, members: impl Iterator<Item = &'t Type>) -> u64 {
        members.fold(0, |count, ty| count.saturating_add(self.scalar_count(ty)))
    }

    /// Initialises one `ty` from the next entries.
    fn fill(&mut self, ty: &Type, list: &mut List<'_>, values: &mut Vec<Expr>) {
        let Some(entry) = list.entries.pop_front() else { return };
        let value = match entry.content {
            Content::Braced(inner) => {
                self.fill_braced(ty, inner, values);
                return;
            }
            Content::Value(value) => value,
        };
        let is_whole = ty.same_as(&value.ty)
            || matches!((&ty.kind, &value.kind), (Kind::Array(element, _), ExprKind::String(_)) if element.scalar().is_some());
        if is_whole || !matches!(ty.kind, Kind::Array(..) | Kind::Record(_)) || self.scalar_count(ty) == 0 {
            return values.push(if is_whole && ty.is_array() { value } else { self.initial_value(value, ty) });
        }
        list.entries.push_front(Entry { designators: &[], content: Content::Value(value) });
        self.fill_members(ty, list, false, values);
    }

    /// Returns the position after the last member or element that gets a value.
    fn fill_members(&mut self, ty: &Type, list: &mut List<'_>, owns_braces: bool, values: &mut Vec<Expr>) -> u64 {
        let (mut position, mut count) = (0, 0);
        while let Some(entry) = list.entries.front_mut() {
            let (target, is_nested) = match entry.designators {
                [] => (self.member_at(ty, position), false),
                // It belongs to the enclosing braces, unless it is the rest of the one that led here.
                _ if !owns_braces && count > 0 => break,
                [first, rest @ ..] => {
                    entry.designators = rest;
                    let (index, target) = self.designate(ty, first);
                    position = index;
                    (Some(target), !rest.is_empty())
                }
            };
            let Some(target) = target else { break };
            if is_nested && !target.is_unknown() {
                self.fill_members(&target, list, false, values);
            } else {
                self.fill(&target, list, values);
            }
            position += 1;
            count = count.max(position);
        }
        count
    }

    fn member_at(&self, ty: &Type, position: u64) -> Option<Type> {
        match &ty.kind {
            Kind::Array(element, length) => {
                length.value.is_none_or(|length| position < length).then(|| Type::clone(element))
            }
            Kind::Record(id) => {
                let record = &self.unit.records[*id];
                let member = record.members.get(position as usize).filter(|_| position == 0 || !record.is_union)?;
                Some(member.ty.clone())
            }
            _ => None,
        }
    }

    fn designate(&mut self, ty: &Type, designator: &Node<Designator>) -> (u64, Type) {
        match (&designator.node, &ty.kind) {
            (Designator::Member(name), &Kind::Record(id)) => self
                .member_or_error(id, self.token(name))
                .map_or((0, Type::unknown()), |found| (found.position as u64, found.ty)),
            (
                Designator::Index(index) | Designator::Range(Node { node: ast::RangeDesignator { to: index, .. }, .. }),
                Kind::Array(element, length),
            ) => {
                let token = self.token(index);
                let constant = self.integer_constant(index, "an index in an initializer");
                let index = constant.and_then(|index| index.integer()).unwrap_or(0);
                let is_fixed = constant.is_some_and(|index| index.varies == Varies::No);
                let end = length.value.map_or(u32::MAX.into(), i128::from);
                if !is_fixed {
                    self.uncheckable("has an initializer whose index is not fixed", token);
                } else if length.varies == Varies::No && !(0..end).contains(&index) {
                    let message = format!("{} has no element {index}", self.unit.describe_one(ty));
                    self.error(token, message, "indices start at 0");
                }
                (u32::try_from(index).unwrap_or(0).into(), Type::clone(element))
            }
            (_, Kind::Unknown) => (0, Type::unknown()),
            _ => {
                let message = format!("this designator does not fit {}", self.unit.describe_one(ty));
                self.error(self.token(designator), message, "write `.name =` for a struct, `[index] =` for an array");
                (0, Type::unknown())
            }
        }
    }

    fn fill_vector(&mut self, ty: &Type, list: &mut List<'_>, values: &mut Vec<Expr>) {
        let mut parts = Vec::new();
        while let Some(entry) = list.entries.pop_front() {
            match entry.content {
                Content::Value(value) => parts.push(value),
                Content::Braced(inner) => {
                    self.fill_braced(&Type::unknown(), inner, values);
                    return values.append(&mut parts);
                }
            }
        }
        self.check_vector_parts(ty, &parts, list.token);
        values.append(&mut parts);
    }

    /// Checks that `parts` make up exactly one vector of type `ty`.
    pub(super) fn check_vector_parts(&mut self, ty: &Type, parts: &[Expr], token: usize) {
        let (Some((element, lanes)), name) = (ty.lanes(), self.unit.describe(ty)) else { return };
        let mut given = 0;
        for part in parts {
            match part.ty.lanes() {
                Some((scalar, lanes)) if lanes == 1 || scalar == element => given += usize::from(lanes),
                _ if part.ty.is_unknown() => return,
                _ => {
                    let message = format!(
                        "{} cannot be part of {}",
                        self.unit.describe_one(&part.ty),
                        self.unit.describe_one(ty)
                    );
                    return self.error(
                        part.extent.start,
                        message,
                        format!("use scalars, or vectors of `{}`", element.name()),
                    );
                }
            }
        }
        if given != lanes.into() {
            let message = format!("{} has {lanes} components, but this gives {given}", self.unit.describe_one(ty));
            self.error(token, message, format!("give all {lanes}, or write `({name})(x)` to repeat one"));
        }
    }
}
