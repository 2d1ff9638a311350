//! Reading a `#define`.

use super::limits;
use crate::lex::{Lexeme, Symbol, flag, symbol};
use crate::problem::Problem;

pub(super) struct Macro {
    pub name: Lexeme,
    /// How many it has, counting `...`; `None` for an object-like macro.
    pub parameters: Option<usize>,
    pub variadic: bool,
    pub body: Vec<Part>,
}

/// A piece of a macro's body, and the token that starts it.
pub(super) struct Part {
    pub token: Lexeme,
    pub kind: PartKind,
}

pub(super) enum PartKind {
    Token,
    Parameter(usize),
    /// `##`, which is never first or last.
    Paste,
    /// `#` and its operand.
    Stringify(Box<Part>),
    /// `__VA_OPT__(..)`.
    Optional(Vec<Part>),
}

impl Macro {
    pub fn parse(name: Lexeme, mut rest: &[Lexeme]) -> Result<Self, Problem> {
        let mut signature = Signature::default();
        if let [open, after @ ..] = rest
            && open.symbol == symbol::OPEN
            && open.flags & flag::SPACE == 0
        {
            rest = signature.parse(open, after)?;
        }
        Ok(Self {
            name,
            parameters: signature.function_like.then_some(signature.names.len()),
            variadic: signature.variadic,
            body: signature.body(rest, false)?,
        })
    }
}

#[derive(Default)]
struct Signature {
    function_like: bool,
    names: Vec<Symbol>,
    variadic: bool,
}

impl Signature {
    /// Reads the parameters, and returns the body.
    fn parse<'a>(&mut self, open: &Lexeme, mut rest: &'a [Lexeme]) -> Result<&'a [Lexeme], Problem> {
        self.function_like = true;
        let mut wants_name = true;
        while let [token, after @ ..] = rest {
            rest = after;
            match token.symbol {
                symbol::CLOSE if !wants_name || self.names.is_empty() => return Ok(rest),
                _ if self.variadic => {
                    return Err(Problem::error(token.span, "expected `)` after `...`"));
                }
                symbol::COMMA if !wants_name => {
                    wants_name = true;
                    continue;
                }
                symbol::ELLIPSIS => {
                    self.variadic = true;
                    self.names.extend(wants_name.then_some(symbol::VA_ARGS));
                }
                _ if !wants_name => {
                    return Err(Problem::error(token.span, "expected `,` or `)` after a macro's parameter"));
                }
                _ if !token.is_identifier() => {
                    return Err(Problem::error(token.span, "expected the name of a macro's parameter")
                        .help("if the bracket starts the macro's value, put a space before it"));
                }
                name if self.names.contains(&name) => {
                    return Err(Problem::error(token.span, "the macro already has a parameter of this name"));
                }
                _ if self.names.len() == limits::PARAMETERS => {
                    let message = format!("the macro has more than {} parameters", limits::PARAMETERS);
                    return Err(Problem::error(token.span, message));
                }
                name => self.names.push(name),
            }
            wants_name = false;
        }
        Err(Problem::error(open.span, "the macro's parameter list has no `)`"))
    }

    fn body(&self, mut rest: &[Lexeme], in_optional: bool) -> Result<Vec<Part>, Problem> {
        for end in [rest.first(), rest.last()].into_iter().flatten() {
            if end.symbol == symbol::PASTE {
                return Err(Problem::error(end.span, "`##` needs a token on each side"));
            }
        }
        let mut parts = Vec::with_capacity(rest.len());
        while let [token, after @ ..] = rest {
            rest = after;
            let kind = match token.symbol {
                symbol::PASTE => PartKind::Paste,
                symbol::HASH if self.function_like => {
                    let no_operand = || Problem::error(token.span, "`#` must be followed by a macro's parameter");
                    let (&operand, after) = rest.split_first().ok_or_else(no_operand)?;
                    rest = after;
                    match self.operand(&operand, &mut rest, in_optional)? {
                        PartKind::Token => return Err(no_operand()),
                        kind => PartKind::Stringify(Box::new(Part { token: operand, kind })),
                    }
                }
                _ => self.operand(token, &mut rest, in_optional)?,
            };
            parts.push(Part { token: *token, kind });
        }
        Ok(parts)
    }

    fn operand(&self, token: &Lexeme, rest: &mut &[Lexeme], in_optional: bool) -> Result<PartKind, Problem> {
        if !self.function_like || !token.is_identifier() {
            return Ok(PartKind::Token);
        }
        if token.symbol != symbol::VA_OPT || !self.variadic {
            let index = self.names.iter().position(|&name| name == token.symbol);
            return Ok(index.map_or(PartKind::Token, PartKind::Parameter));
        }
        if in_optional {
            return Err(Problem::error(token.span, "`__VA_OPT__` cannot be inside another"));
        }
        let Some(close) = closing_bracket(rest) else {
            return Err(Problem::error(token.span, "`__VA_OPT__` must be followed by `(..)`"));
        };
        let inside = self.body(&rest[1..close], true)?;
        *rest = &rest[close + 1..];
        Ok(PartKind::Optional(inside))
    }
}

/// If `tokens` starts with `(`, the index of its `)`.
fn closing_bracket(tokens: &[Lexeme]) -> Option<usize> {
    tokens.first().filter(|first| first.symbol == symbol::OPEN)?;
    let mut depth = 0;
    tokens.iter().position(|token| {
        depth += token.depth_change();
        depth == 0
    })
}
