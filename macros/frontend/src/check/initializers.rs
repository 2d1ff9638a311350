//! Initializers, with C's rules for braces left out.

use super::Checker;
use crate::syntax::{Extent, literal};
use crate::token::TokenKind;
use crate::typed::{Expr, ExprKind, Initializer, Kind, Length, Type, Varies};
use lang_c::ast::{self, Designator, InitializerListItem};
use lang_c::span::Node;
use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;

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
    /// Its tokens and how many numbers it holds, if it is a long table that was not parsed.
    table: Option<(Extent, u64)>,
    token: usize,
}

type Parts = BTreeMap<u64, Initializer>;

/// The most elements that one `[first ... last] =` may give a value.
const LONGEST_RANGE: u64 = 1 << 12;

impl Checker<'_> {
    /// Returns the type too, as the initializer may give an array its length.
    pub(super) fn initializer(&mut self, mut ty: Type, node: &Node<ast::Initializer>) -> (Initializer, Type) {
        let initializer = match &node.node {
            ast::Initializer::List(items) => self.braced(&mut ty, items, self.token(node)),
            ast::Initializer::Expression(expression) => {
                let value = self.expression(expression);
                if let (Kind::Array(_, length), Kind::Array(_, given)) = (&mut ty.kind, &value.ty.kind) {
                    length.value = length.value.or(given.value);
                }
                Initializer::Value(self.initial_value(value, &ty).into())
            }
        };
        (initializer, ty)
    }

    pub(super) fn braced(&mut self, ty: &mut Type, items: &[Node<InitializerListItem>], token: usize) -> Initializer {
        let list = self.list(items, token);
        let (initializer, count) = self.fill_braced(ty, list);
        if let Kind::Array(_, length @ Length { value: None, .. }) = &mut ty.kind {
            length.value = Some(count);
        }
        initializer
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
            return List { entries: VecDeque::new(), table: Some((self.extent(expression), count)), token };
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

    /// Initialises `ty` from a whole list, and says how many elements that gives an array.
    /// As in clang, values beyond those that `ty` has room for are dropped.
    fn fill_braced(&mut self, ty: &Type, mut list: List<'_>) -> (Initializer, u64) {
        if let Some((extent, numbers)) = list.table {
            let count = match &ty.kind {
                Kind::Array(element, _) => numbers.div_ceil(self.scalar_count(element).max(1)),
                _ => 1,
            };
            return (Initializer::Table(extent), count);
        }
        match (&ty.kind, list.entries.front().map(|first| &first.content)) {
            (Kind::Array(element, _), Some(Content::Value(Expr { kind: ExprKind::String(elements), .. })))
                if element.scalar().is_some() =>
            {
                let count = elements.len() as u64 + 1;
                (self.fill(ty, &mut list), count)
            }
            (Kind::Array(..) | Kind::Record(_) | Kind::Unknown, _) => {
                let mut parts = Parts::new();
                let count = self.fill_members(ty, &mut list, true, &mut parts);
                (Initializer::Parts(parts), count)
            }
            (Kind::Vector(..), Some(_)) => (self.fill_vector(ty, list), 1),
            _ => (self.fill(ty, &mut list), 1),
        }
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
    fn fill(&mut self, ty: &Type, list: &mut List<'_>) -> Initializer {
        let mut parts = Parts::new();
        let value = match list.entries.pop_front().map(|entry| entry.content) {
            None => return Initializer::Parts(parts),
            Some(Content::Braced(inner)) => return self.fill_braced(ty, inner).0,
            Some(Content::Value(value)) => value,
        };
        let is_whole = ty.same_as(&value.ty)
            || matches!((&ty.kind, &value.kind), (Kind::Array(element, _), ExprKind::String(_)) if element.scalar().is_some());
        if is_whole || !matches!(ty.kind, Kind::Array(..) | Kind::Record(_)) || self.scalar_count(ty) == 0 {
            return Initializer::Value(
                if is_whole && ty.is_array() { value } else { self.initial_value(value, ty) }.into(),
            );
        }
        list.entries.push_front(Entry { designators: &[], content: Content::Value(value) });
        self.fill_members(ty, list, false, &mut parts);
        Initializer::Parts(parts)
    }

    /// Returns the position after the last member or element that gets a value.
    fn fill_members(&mut self, ty: &Type, list: &mut List<'_>, owns_braces: bool, parts: &mut Parts) -> u64 {
        let is_union = matches!(ty.kind, Kind::Record(id) if self.unit.records[id].is_union);
        let (mut next, mut count) = (0, 0);
        while let Some(entry) = list.entries.front_mut() {
            let (positions, target) = match entry.designators {
                [] => (next..=next, self.member_at(ty, next)),
                // It belongs to the enclosing braces, unless it is the rest of the one that led here.
                _ if !owns_braces && count > 0 => break,
                _ => {
                    let (positions, target) = self.designate(ty, &mut entry.designators);
                    (positions, Some(target))
                }
            };
            let Some(target) = target else { break };
            let (first, last) = positions.into_inner();
            let part = if !entry.designators.is_empty() && !target.is_unknown() {
                let mut inner =
                    if let Some(Initializer::Parts(inner)) = parts.remove(&last) { inner } else { Parts::new() };
                self.fill_members(&target, list, false, &mut inner);
                Initializer::Parts(inner)
            } else {
                self.fill(&target, list)
            };
            if is_union {
                parts.clear();
            }
            parts.extend((first..last).map(|position| (position, part.clone())));
            parts.insert(last, part);
            next = last + 1;
            count = count.max(next);
        }
        count
    }

    fn member_at(&self, ty: &Type, position: u64) -> Option<Type> {
        match &ty.kind {
            // A run-time constant may make the array longer than it is by default.
            Kind::Array(element, length) => (length.value.is_none_or(|length| position < length)
                || (length.varies != Varies::No && self.scalar_count(element) == 1))
                .then(|| Type::clone(element)),
            Kind::Record(id) => {
                let record = &self.unit.records[*id];
                let member = record.members.get(position as usize).filter(|_| position == 0 || !record.is_union)?;
                Some(member.ty.clone())
            }
            _ => Some(Type::unknown()),
        }
    }

    /// The positions that the first designator picks, and their type. It is used up unless it
    /// names something inside an anonymous member.
    fn designate(&mut self, ty: &Type, designators: &mut &[Node<Designator>]) -> (RangeInclusive<u64>, Type) {
        let (all, designator) = (*designators, &designators[0]);
        *designators = &all[1..];
        match (&designator.node, &ty.kind) {
            (Designator::Member(name), &Kind::Record(id)) => {
                let Some((path, _)) = self.member_or_error(id, self.token(name)) else {
                    return (0..=0, Type::unknown());
                };
                if path.len() > 1 {
                    *designators = all;
                }
                let position = path[0].1;
                (position as u64..=position as u64, self.unit.records[id].members[position].ty.clone())
            }
            (Designator::Index(index), Kind::Array(element, length)) => {
                let index = self.designated_index(ty, length, index);
                (index..=index, Type::clone(element))
            }
            (Designator::Range(range), Kind::Array(element, length)) => {
                let [mut first, last] =
                    [&range.node.from, &range.node.to].map(|end| self.designated_index(ty, length, end));
                if last.saturating_sub(first) >= LONGEST_RANGE || element.is_array() {
                    self.uncheckable("has an initializer with too large a range", self.token(designator));
                    first = last;
                }
                (first..=last, Type::clone(element))
            }
            (_, Kind::Unknown) => (0..=0, Type::unknown()),
            _ => {
                let message = format!("this designator does not fit {}", self.unit.describe_one(ty));
                self.error(self.token(designator), message, "write `.name =` for a struct, `[index] =` for an array");
                (0..=0, Type::unknown())
            }
        }
    }

    fn designated_index(&mut self, array: &Type, length: &Length, index: &Node<ast::Expression>) -> u64 {
        let token = self.token(index);
        let constant = self.integer_constant(index, "an index in an initializer");
        let index = constant.and_then(|index| index.integer()).unwrap_or(0);
        let end = length.value.map_or(u32::MAX.into(), i128::from);
        if constant.is_none_or(|index| index.varies != Varies::No) {
            self.uncheckable("has an initializer whose index is not fixed", token);
        } else if length.varies == Varies::No && !(0..end).contains(&index) {
            let message = format!("{} has no element {index}", self.unit.describe_one(array));
            self.error(token, message, "indices start at 0");
        }
        u32::try_from(index).unwrap_or(0).into()
    }

    fn fill_vector(&mut self, ty: &Type, list: List<'_>) -> Initializer {
        let (mut parts, mut pending, mut has_braces) = (Vec::new(), list.entries, false);
        while let Some(entry) = pending.pop_front() {
            match entry.content {
                Content::Value(value) => parts.push(value),
                Content::Braced(inner) => {
                    has_braces = true;
                    inner.entries.into_iter().rev().for_each(|entry| pending.push_front(entry));
                }
            }
        }
        // Compilers differ on what inner braces mean.
        let lanes = |ty: &Type| ty.lanes().map_or(1, |(_, lanes)| usize::from(lanes));
        if !has_braces {
            self.check_vector_parts(ty, &parts, list.token);
        } else if parts.iter().map(|part| lanes(&part.ty)).sum::<usize>() != lanes(ty) {
            self.uncheckable("has braces within a vector's initializer", list.token);
        }
        let vector =
            Expr { kind: ExprKind::VectorLiteral(parts), ty: ty.unqualified(), extent: Extent::token(list.token) };
        Initializer::Value(vector.into())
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
