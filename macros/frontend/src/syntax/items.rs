//! Splits a file into top-level items, and sets aside what `lang-c` must not see.

use super::Extent;
use crate::token::{Token, TokenKind};
use std::rc::Rc;

/// A file's items and attributes.
pub(crate) struct Outline {
    pub items: Vec<Item>,
    /// In source order.
    pub attributes: Vec<Attribute>,
}

/// A declaration or a function definition.
pub(crate) struct Item {
    /// Its tokens, without attributes and directives.
    pub code: Vec<usize>,
    /// Its tokens, with the attributes before it.
    pub extent: Extent,
    /// For a function, the position in `code` of the brace that opens its body.
    pub body: Option<usize>,
}

/// One entry of an `__attribute__((..))` list.
#[derive(Clone)]
pub(crate) struct Attribute {
    /// Without surrounding underscores.
    pub name: Rc<str>,
    pub token: usize,
    pub arguments: Extent,
    /// The first token after the list that is code.
    pub before: usize,
}

pub(crate) fn outline(tokens: &[Token]) -> Outline {
    let mut attributes: Vec<Attribute> = Vec::new();
    let mut placed = 0;
    let mut items = Vec::new();
    let (mut code, mut start, mut body) = (Vec::<usize>::new(), None, None);
    let (mut braces, mut has_initializer) = (0_usize, false);
    let mut index = 0;
    while index < tokens.len() {
        let text = &*tokens[index].text;
        if tokens[index].kind == TokenKind::Directive || text == "__extension__" {
            index += 1;
            continue;
        }
        let first = *start.get_or_insert(index);
        if text.starts_with("__attribute")
            && let Some(end) = attribute_list(tokens, index, &mut attributes)
        {
            index = end;
            continue;
        }
        while placed < attributes.len() {
            attributes[placed].before = index;
            placed += 1;
        }
        let mut ends = false;
        if tokens[index].kind == TokenKind::Punctuator {
            match text {
                "{" => {
                    let after_parameters = code.last().is_some_and(|&i| &*tokens[i].text == ")");
                    if braces == 0 && after_parameters && !has_initializer {
                        body = Some(code.len());
                    }
                    braces += 1;
                }
                "}" => {
                    ends = braces == 0 || (braces == 1 && body.is_some());
                    braces = braces.saturating_sub(1);
                }
                "=" => has_initializer |= braces == 0,
                ";" => ends = braces == 0,
                _ => {}
            }
        }
        code.push(index);
        index += 1;
        if ends {
            let code = std::mem::take(&mut code);
            if code.len() > 1 || text != ";" {
                items.push(Item { code, extent: Extent { start: first, end: index }, body });
            }
            (start, body, has_initializer) = (None, None, false);
        }
    }
    if let (Some(start), false) = (start, code.is_empty()) {
        items.push(Item { code, extent: Extent { start, end: tokens.len() }, body });
    }
    Outline { items, attributes }
}

/// Reads `__attribute__((a, b(c)))` at `start` and returns its end, if it is well formed.
fn attribute_list(tokens: &[Token], start: usize, into: &mut Vec<Attribute>) -> Option<usize> {
    let text = |index: usize| tokens.get(index).map(|token| &*token.text);
    if !matches!(text(start)?, "__attribute__" | "__attribute") || (text(start + 1)?, text(start + 2)?) != ("(", "(") {
        return None;
    }
    let mut found = Vec::new();
    let mut index = start + 3;
    while text(index)? != ")" {
        if text(index)? == "," {
            index += 1;
            continue;
        }
        if tokens[index].kind != TokenKind::Identifier {
            return None;
        }
        let token = index;
        let mut arguments = Extent { start: index + 1, end: index + 1 };
        index += 1;
        if text(index)? == "(" {
            let mut depth = 0;
            loop {
                match text(index)? {
                    "(" => depth += 1,
                    ")" if depth == 1 => break,
                    ")" => depth -= 1,
                    ";" | "{" | "}" | "__attribute__" | "__attribute" => return None,
                    _ => {}
                }
                index += 1;
            }
            arguments = Extent { start: token + 2, end: index };
            index += 1;
        }
        let name = tokens[token].text.trim_matches('_').into();
        found.push(Attribute { name, token, arguments, before: tokens.len() });
    }
    (text(index + 1)? == ")").then(|| {
        into.append(&mut found);
        index + 2
    })
}
