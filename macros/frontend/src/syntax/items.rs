//! Splits a file into top-level items, and sets aside what `lang-c` must not see.

use super::Extent;
use super::words::{Word, classify};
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
    /// It ends in a `}` that closes nothing, and holds all since the function before.
    pub overcloses: bool,
}

impl Item {
    /// As against a statement with a block, which a missing `{` has left outside its function.
    fn is_function(&self, tokens: &[Token]) -> bool {
        self.body.is_some() && classify(&tokens[self.code[0]].text, 0) != Some(Word::Other)
    }
}

/// One entry of an `__attribute__((..))` list, or an `_Alignas(..)`, which is its own argument.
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
    let mut items = Vec::<Item>::new();
    let (mut code, mut start, mut body) = (Vec::<usize>::new(), None, None);
    let (mut braces, mut has_initializer) = (0_usize, false);
    let mut index = 0;
    while index < tokens.len() {
        let text = &*tokens[index].text;
        if tokens[index].kind == TokenKind::Directive || text == "__extension__" {
            index += 1;
            continue;
        }
        // A function that lacks its last `}` must not take the following kernels with it.
        if matches!(text, "kernel" | "__kernel")
            && let (Some(first), Some(_)) = (start, body)
            && tokens.get(index + 1).is_some_and(|next| &*next.text == "void" || next.text.starts_with("__attribute"))
            && is_defined_here(&tokens[index..])
        {
            let extent = Extent { start: first, end: index };
            items.push(Item { code: std::mem::take(&mut code), extent, body, overcloses: false });
            (start, body, braces, has_initializer) = (None, None, 0, false);
        }
        let first = *start.get_or_insert(index);
        if text == "_Alignas"
            && let Some(end) = arguments_end(tokens, index + 1)
        {
            let arguments = Extent { start: index, end };
            attributes.push(Attribute { name: "_Alignas".into(), token: index, arguments, before: tokens.len() });
            index = end;
            continue;
        }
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
        let (mut ends, mut overcloses) = (false, false);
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
                    overcloses = braces == 0;
                    ends = overcloses || (braces == 1 && body.is_some());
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
            let mut code = std::mem::take(&mut code);
            if overcloses && let Some(last) = items.iter().rposition(|item| item.overcloses || item.is_function(tokens))
            {
                code = items.drain(last + 1..).flat_map(|item| item.code).chain(code).collect();
            }
            if code.len() > 1 || text != ";" {
                items.push(Item { code, extent: Extent { start: first, end: index }, body, overcloses });
            }
            (start, body, has_initializer) = (None, None, false);
        }
    }
    if let (Some(start), false) = (start, code.is_empty()) {
        items.push(Item { code, extent: Extent { start, end: tokens.len() }, body, overcloses: false });
    }
    Outline { items, attributes }
}

/// Whether the declaration that starts `tokens` has a body.
fn is_defined_here(tokens: &[Token]) -> bool {
    let end = tokens.iter().skip(1).find(|token| matches!(&*token.text, "{" | ";" | "kernel" | "__kernel"));
    end.is_some_and(|end| &*end.text == "{")
}

/// The index after the `)` that matches a `(` at `open`.
fn arguments_end(tokens: &[Token], open: usize) -> Option<usize> {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate().skip(open) {
        match &*token.text {
            "(" => depth += 1,
            ")" if depth == 1 => return Some(index + 1),
            ";" | "{" | "}" | "__attribute__" | "__attribute" | "_Alignas" => break,
            _ if depth == 0 => break,
            ")" => depth -= 1,
            _ => {}
        }
    }
    None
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
            index = arguments_end(tokens, index)?;
            arguments = Extent { start: token + 2, end: index - 1 };
        }
        let name = tokens[token].text.trim_matches('_').into();
        found.push(Attribute { name, token, arguments, before: tokens.len() });
    }
    (text(index + 1)? == ")").then(|| {
        into.append(&mut found);
        index + 2
    })
}
