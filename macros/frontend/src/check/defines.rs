//! Code that stands outside the syntax tree: macro bodies and attribute arguments.

use super::Checker;
use super::names::Entity;
use super::specifiers::Specifiers;
use crate::builtins;
use crate::model::{Number, Scalar};
use crate::problem::Problem;
use crate::syntax::Extent;
use crate::syntax::words::classify;
use crate::token::{Token, TokenKind};
use crate::typed::{Expr, Value, Varies};
use lang_c::ast::{ExternalDeclaration, Initializer};

impl Checker<'_> {
    /// The number that a macro with this expansion stands for at the end of the file, if any.
    pub fn define_value(&mut self, body: &[Token]) -> Option<Number> {
        let could_be_constant = |token: &Token| {
            let name = &*token.text;
            token.kind != TokenKind::Identifier
                || classify(name, self.unit.version).is_some()
                || matches!(self.names.find(name), Some(Entity::Type(_) | Entity::Enumerator(..) | Entity::Variable(_)))
                || builtins::float_constant(name).is_some()
        };
        if !body.iter().all(could_be_constant) || body.iter().any(|token| matches!(&*token.text, "{" | ";")) {
            return None;
        }
        let (start, problems, needs) = (self.unit.tokens.len(), self.problems.len(), self.unit.needs.len());
        self.unit.tokens.extend_from_slice(body);
        let values = self.side_expressions(Extent { start, end: start + body.len() });
        let is_valid = self.problems.len() == problems;
        self.unit.tokens.truncate(start);
        self.problems.truncate(problems);
        self.unit.needs.truncate(needs);
        let [value] = <[Expr; 1]>::try_from(values.ok()?).ok().filter(|_| is_valid)?;
        let constant = self.unit.constant(&value).filter(|constant| constant.varies == Varies::No)?;
        match (constant.value, value.ty.scalar()?) {
            (_, Scalar::Half) => None,
            (Value::Integer(number), scalar) => Some(Number::Integer(scalar, number)),
            (Value::Float(number), scalar) => Some(Number::Float(scalar, number)),
        }
    }

    /// Reads `extent` as the start of a declaration that `rest` completes.
    pub(super) fn side_specifiers(&mut self, extent: Extent, rest: &str) -> Option<Specifiers> {
        let code: Vec<usize> = extent.indices().collect();
        let interrupted = std::mem::take(&mut self.text);
        let tree = self.parse(&code, "", rest).map_err(|problem| self.report(problem)).ok();
        let specifiers = tree.and_then(|tree| match &tree.0.last()?.node {
            ExternalDeclaration::Declaration(declaration) => Some(self.specifiers(&declaration.node.specifiers)),
            _ => None,
        });
        self.text = interrupted;
        specifiers
    }

    /// Reads `extent` as a list of expressions, in the current scope.
    pub(super) fn side_expressions(&mut self, extent: Extent) -> Result<Vec<Expr>, Problem> {
        let code: Vec<usize> = extent.indices().collect();
        if code.is_empty() {
            return Ok(Vec::new());
        }
        let interrupted = std::mem::take(&mut self.text);
        let values = self.parse(&code, "int x={", "};").map(|tree| {
            let initializer = match tree.0.last().map(|last| &last.node) {
                Some(ExternalDeclaration::Declaration(declaration)) => {
                    declaration.node.declarators.first().and_then(|first| first.node.initializer.as_ref())
                }
                _ => None,
            };
            let Some(Initializer::List(items)) = initializer.map(|initializer| &initializer.node) else {
                return Vec::new();
            };
            let values = items.iter().filter_map(|item| match &item.node.initializer.node {
                Initializer::Expression(expression) => Some(self.value(expression)),
                Initializer::List(_) => None,
            });
            values.collect()
        });
        self.text = interrupted;
        values
    }
}
