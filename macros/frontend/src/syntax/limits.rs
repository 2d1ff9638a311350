//! Refuses nesting that would overflow the stack or keep `lang-c` backtracking for hours.

use super::words::{Word, classify};
use crate::problem::Problem;
use crate::token::{Token, TokenKind};

/// clang's limit too.
const MAX_BRACKETS: usize = 256;
/// `lang-c` parses a type several times over, so types inside types cost exponential time.
const MAX_TYPE_NESTING: usize = 8;
/// The depth of the syntax tree, in binary operators.
const MAX_DEPTH: usize = 20_000;
/// An `else if`, prefix operator, cast or assignment takes this many times as much stack.
const RECURSIVE_WEIGHT: usize = 5;

struct Level {
    is_type: bool,
    depth_outside: usize,
}

pub(crate) fn check_nesting(
    tokens: &[Token],
    code: &[usize],
    is_type_name: &dyn Fn(&str) -> bool,
) -> Result<(), Problem> {
    let text = |position: usize| code.get(position).map_or("", |&index| &*tokens[index].text);
    let starts_type = |word: &str| {
        matches!(classify(word, 0), Some(Word::Type | Word::Qualifier | Word::OpenClQualifier)) || is_type_name(word)
    };
    let mut levels: Vec<Level> = Vec::new();
    let (mut depth, mut types, mut after_operand) = (0, 0, false);
    for (position, &index) in code.iter().enumerate() {
        let token = &tokens[index];
        let was_after_operand = after_operand;
        after_operand = token.kind != TokenKind::Punctuator;
        match &*token.text {
            "if" | "for" | "while" | "do" | "switch" | "sizeof" | "vec_step" | "__alignof__" | "__alignof"
            | "_Alignof" => depth += RECURSIVE_WEIGHT,
            _ if after_operand => continue,
            open @ ("(" | "[" | "{") => {
                let is_type = match open {
                    "(" => starts_type(text(position + 1)),
                    "{" => opens_record(&text, position),
                    _ => false,
                };
                depth += if is_type { RECURSIVE_WEIGHT } else { 1 };
                types += usize::from(is_type);
                levels.push(Level { is_type, depth_outside: depth });
            }
            close @ (")" | "]" | "}") => {
                if let Some(level) = levels.pop() {
                    types -= usize::from(level.is_type);
                    depth = level.depth_outside;
                    after_operand = !level.is_type;
                }
                if close == "}"
                    && !matches!(text(position + 1), "else" | "while" | ")" | ".")
                    && code.get(position + 1).is_some_and(|&next| tokens[next].kind == TokenKind::Identifier)
                {
                    depth = levels.last().map_or(0, |level| level.depth_outside);
                }
            }
            ";" if matches!(text(position + 1), "else" | "while") => {}
            ";" | "," => depth = levels.last().map_or(0, |level| level.depth_outside),
            "?" | ":" | "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=" => {
                depth += RECURSIVE_WEIGHT
            }
            _ => depth += if was_after_operand { 1 } else { RECURSIVE_WEIGHT },
        }
        let excess = if levels.len() > MAX_BRACKETS {
            format!("brackets nest more than {MAX_BRACKETS} deep")
        } else if types > MAX_TYPE_NESTING {
            format!("types nest more than {MAX_TYPE_NESTING} deep")
        } else if depth > MAX_DEPTH {
            "this statement is too long a chain of operators or `else if`s".to_owned()
        } else {
            continue;
        };
        return Err(Problem::error(token.span, excess).help("split it up with variables, functions or typedefs"));
    }
    Ok(())
}

/// Whether the `{` at `position` opens the body of a struct or union.
pub(super) fn opens_record<'a>(text: &impl Fn(usize) -> &'a str, position: usize) -> bool {
    let is_keyword = |back| position.checked_sub(back).is_some_and(|at| matches!(text(at), "struct" | "union"));
    is_keyword(1) || is_keyword(2)
}
