//! What some drivers refuse or slow down, but so much real code does that it is only reported on request.

use super::Linter;
use crate::Lint;
use crate::model::Scalar;
use crate::token::{Token, TokenKind};
use crate::typed::{ExprKind, Node};

fn names_double(token: &Token) -> bool {
    token.kind == TokenKind::Identifier
        && token.text.strip_prefix("double").is_some_and(|lanes| ["", "2", "3", "4", "8", "16"].contains(&lanes))
}

impl Linter<'_> {
    pub(super) fn check_portability(&mut self) {
        let Some(definition) = &self.function.definition else { return };
        let (tokens, name) = (&self.unit.tokens, &self.function.name);
        let find_in_header =
            |words: &[&str]| definition.header.indices().find(|&token| words.contains(&&*tokens[token].text));
        let inline = find_in_header(&["inline", "__inline", "__inline__"]);
        if let Some(token) =
            inline.filter(|_| !self.function.is_kernel && find_in_header(&["static", "extern"]).is_none())
        {
            let message = format!("a driver that does not inline `{name}` has no definition to call");
            self.warn(Lint::BareInline, token, message, "write `static inline`");
        }

        let double = (definition.header.start..self.body.extent.end).find(|&token| names_double(&tokens[token]));
        let enables = |token: &Token| {
            token.kind == TokenKind::Directive && token.text.contains("_fp64") && token.text.contains("enable")
        };
        match double {
            Some(token) if !tokens[..token].iter().any(enables) => self.warn(
                Lint::MissingFp64Pragma,
                token,
                "OpenCL C 1.1, and some later drivers, need a pragma before `double`",
                "add `#pragma OPENCL EXTENSION cl_khr_fp64 : enable`",
            ),
            Some(_) => {}
            None => self.check_double_literals(),
        }
    }

    fn check_double_literals(&mut self) {
        let mut first = None;
        Node::Stmt(self.body).walk(&mut |node| match node {
            Node::Expr(expr)
                if matches!(expr.kind, ExprKind::Constant(_)) && expr.ty.scalar() == Some(Scalar::Double) =>
            {
                first.get_or_insert(expr.extent.start);
            }
            _ => {}
        });
        if let Some(token) = first {
            let help = format!("write `{}f`", self.unit.tokens[token].text);
            self.warn(
                Lint::DoubleLiteral,
                token,
                "this literal is a `double`, which is slow or missing on some devices",
                help,
            );
        }
    }
}
