//! Which names a kernel's meaning depends on, read from the text of every `#if` block at once.
//!
//! The result errs towards too many names. Memory safety does not rest on it, since a safe launch runs the code that
//! was checked whichever branch the driver would have taken.

use super::library::Library;
use super::outline::{Role, role};
use crate::lex::{Directive, Lexed, Lexeme, Symbol, symbol};
use crate::syntax::words::classify;
use crate::token::TokenKind;

/// A name, whose node is its symbol; a top-level item; or an `#if` group.
type Node = usize;

pub(super) struct Dependencies<'a> {
    library: &'a Library<'a>,
    /// What each node depends on.
    edges: Vec<Vec<Node>>,
    /// Every kernel depends on this node.
    everywhere: Node,
    groups: Vec<Node>,
    /// By symbol.
    macros: Vec<Option<Expansion>>,
}

/// What a macro's definitions could put in its place.
#[derive(Clone, Copy, PartialEq)]
enum Expansion {
    Words,
    /// Whole declarations, or a pragma.
    Items,
}

/// Where the reading of top-level items stands.
#[derive(Clone, Copy)]
struct Cursor {
    item: Node,
    is_started: bool,
    /// Open brackets of any kind.
    depth: usize,
    /// Names declare nothing while `depth` is above this, as in a body or a parameter list.
    quiet_above: Option<usize>,
    has_parameters: bool,
    in_body: bool,
    in_initializer: bool,
    previous: Symbol,
}

/// An `#if` group that is being read.
struct Group {
    node: Node,
    at_start: Cursor,
    /// Where its first block ended.
    at_end: Option<Cursor>,
    has_else: bool,
}

impl<'a> Dependencies<'a> {
    /// `None` if macros or `#if`s hide where the items of the text begin and end.
    pub fn new(library: &'a Library<'a>) -> Option<Self> {
        let names = library.names.texts.len();
        let (edges, macros) = (vec![Vec::new(); names + 1], vec![None; names]);
        let mut graph = Self { library, edges, everywhere: names, groups: Vec::new(), macros };
        graph.classify_macros()?;
        for file in library.files() {
            graph.read_file(file)?;
        }
        Some(graph)
    }

    /// By symbol, whether the kernel with this name depends on it.
    pub fn of_kernel(&self, name: Symbol) -> Vec<bool> {
        self.reached(vec![name, self.everywhere])
    }

    /// By symbol, whether any condition depends on it.
    pub fn of_conditions(&self) -> Vec<bool> {
        self.reached(self.groups.clone())
    }

    fn reached(&self, mut pending: Vec<Node>) -> Vec<bool> {
        let mut reached = vec![false; self.edges.len()];
        while !pending.is_empty() {
            while let Some(node) = pending.pop() {
                if !std::mem::replace(&mut reached[node], true) {
                    pending.extend(&self.edges[node]);
                }
            }
            if reached[symbol::PASTE] {
                pending.extend((0..self.everywhere).filter(|&name| !reached[name] && self.can_paste(name, &reached)));
            }
        }
        reached.truncate(self.everywhere);
        reached
    }

    /// Whether `name` can be pasted together from digits and the tokens that are `reached`.
    fn can_paste(&self, name: Symbol, reached: &[bool]) -> bool {
        let text = self.library.text(name);
        if !text.starts_with(|first: char| first.is_alphabetic() || matches!(first, '_' | '$')) {
            return false;
        }
        let is_piece = |piece: &str| {
            piece.bytes().all(|byte| byte.is_ascii_digit())
                || self.library.names.find(piece).is_some_and(|piece| reached[piece])
        };
        let mut joints = vec![0];
        for end in 1..=text.len() {
            if joints.iter().any(|&start| text.get(start..end).is_some_and(is_piece)) {
                joints.push(end);
            }
        }
        joints.last() == Some(&text.len())
    }

    fn classify_macros(&mut self) -> Option<()> {
        let library = self.library;
        let directives = library.files().flat_map(|file| file.directives.iter().map(move |line| (file, line)));
        let defines = directives.filter(|(_, line)| line.name == symbol::DEFINE);
        let definitions = defines.filter_map(|(file, line)| operands(file, line).split_first());
        let mut users = vec![Vec::new(); self.macros.len()];
        let mut makers = vec![symbol::PRAGMA_OPERATOR];
        for (name, body) in definitions {
            self.macros[name.symbol] = Some(Expansion::Words);
            if body.iter().map(|token| depth_change(library.text(token.symbol))).sum::<isize>() != 0 {
                return None;
            }
            body.iter().for_each(|token| users[token.symbol].push(name.symbol));
        }
        makers.extend([";", "{"].into_iter().filter_map(|text| library.names.find(text)));
        while let Some(maker) = makers.pop() {
            if self.macros[maker].replace(Expansion::Items) != Some(Expansion::Items) {
                makers.extend(&users[maker]);
            }
        }
        Some(())
    }

    fn new_node(&mut self) -> Node {
        self.edges.push(Vec::new());
        self.edges.len() - 1
    }

    fn new_item(&mut self) -> Cursor {
        Cursor {
            item: self.new_node(),
            is_started: false,
            depth: 0,
            quiet_above: None,
            has_parameters: false,
            in_body: false,
            in_initializer: false,
            previous: symbol::EMPTY,
        }
    }

    fn depend(&mut self, node: Node, tokens: &[Lexeme], groups: &[Group]) {
        let words = tokens.iter().filter(|token| is_word(token) || token.symbol == symbol::PASTE);
        self.edges[node].extend(words.map(|token| token.symbol).chain(groups.last().map(|group| group.node)));
    }

    fn read_file(&mut self, file: &Lexed) -> Option<()> {
        // Its value depends on every use before.
        if file.tokens.iter().any(|token| token.symbol == symbol::COUNTER) {
            return None;
        }
        let (mut cursor, mut groups, mut start) = (self.new_item(), Vec::new(), 0);
        for line in &file.directives {
            self.read_text(&file.tokens[start..line.start], &mut cursor, &groups)?;
            self.read_directive(line, operands(file, line), &mut cursor, &mut groups)?;
            start = line.end;
        }
        self.read_text(&file.tokens[start..], &mut cursor, &groups)?;
        if cursor.is_started {
            self.edges[self.everywhere].push(cursor.item);
        }
        (cursor.depth == 0).then_some(())
    }

    fn read_directive(
        &mut self,
        line: &Directive,
        operands: &[Lexeme],
        cursor: &mut Cursor,
        groups: &mut Vec<Group>,
    ) -> Option<()> {
        match (role(line), line.name, operands) {
            (Role::Open, ..) => {
                let node = self.new_node();
                self.depend(node, operands, groups);
                self.groups.push(node);
                groups.push(Group { node, at_start: *cursor, at_end: None, has_else: false });
            }
            (Role::Alternative, ..) => {
                let group = groups.last_mut()?;
                group.end_block(*cursor)?;
                group.has_else |= line.name == symbol::ELSE;
                *cursor = group.at_start;
                self.depend(group.node, operands, &[]);
            }
            (Role::Close, ..) => {
                let mut group = groups.pop()?;
                *cursor = group.end_block(*cursor)?;
                if !group.has_else {
                    group.end_block(group.at_start)?;
                }
            }
            (_, symbol::DEFINE | symbol::UNDEF, [name, body @ ..]) => self.depend(name.symbol, body, groups),
            (_, symbol::INCLUDE | symbol::INCLUDE_NEXT, _) if cursor.is_started => return None,
            (_, symbol::ERROR | symbol::WARNING, _) => {}
            (_, symbol::PRAGMA, _) if self.leaves_meaning(operands) => {}
            _ => self.depend(self.everywhere, operands, groups),
        }
        Some(())
    }

    fn leaves_meaning(&self, pragma: &[Lexeme]) -> bool {
        let words: Vec<&str> = pragma.iter().take(2).map(|token| &**self.library.text(token.symbol)).collect();
        matches!(words[..], ["unroll" | "nounroll", ..] | ["OPENCL", "EXTENSION"])
    }

    fn read_text(&mut self, tokens: &[Lexeme], cursor: &mut Cursor, groups: &[Group]) -> Option<()> {
        for (index, token) in tokens.iter().enumerate() {
            let fresh_groups = if index == 0 || !cursor.is_started { groups } else { &[] };
            self.depend(cursor.item, std::slice::from_ref(token), fresh_groups);
            cursor.is_started = true;
            if token.is_identifier() && cursor.quiet_above.is_none() && !cursor.in_initializer {
                self.declare(token.symbol, tokens.get(index + 1), cursor.item);
            }
            if token.kind == TokenKind::Punctuator && self.step(token, tokens.get(index + 1), cursor)? {
                *cursor = self.new_item();
            } else {
                cursor.previous = token.symbol;
            }
        }
        Some(())
    }

    /// Notes that `item` may declare `name`, going by the token after it.
    fn declare(&mut self, name: Symbol, next: Option<&Lexeme>, item: Node) {
        let text = self.library.text(name);
        let is_plain_word = |next: &Lexeme| next.is_identifier() && !self.is_attribute(next.symbol);
        let is_specifier = next.is_some_and(|next| {
            &**self.library.text(next.symbol) == "*"
                || (is_plain_word(next) && (self.macros[next.symbol].is_none() || self.macros[name].is_some()))
        });
        let declared = match self.macros[name] {
            Some(Expansion::Items) => self.everywhere,
            _ if is_specifier || self.is_attribute(name) || classify(text, 0).is_some() => return,
            // The name that it expands to could be any.
            Some(Expansion::Words) => self.everywhere,
            None => name,
        };
        self.edges[declared].push(item);
    }

    fn is_attribute(&self, name: Symbol) -> bool {
        self.library.text(name).starts_with("__attribute")
    }

    /// Moves past a punctuator, and says whether it ends the item.
    fn step(&self, token: &Lexeme, next: Option<&Lexeme>, cursor: &mut Cursor) -> Option<bool> {
        let text = &**self.library.text(token.symbol);
        let is_outermost = cursor.depth == 0;
        let before = self.library.text(cursor.previous);
        let opens_quiet = match text {
            "[" => true,
            // As against the brackets of a declarator, such as `int (*rows)[4]`.
            "(" => {
                let follows_name = before.starts_with(|first: char| first.is_alphabetic() || first == '_');
                let is_list = follows_name
                    && classify(before, 0).is_none()
                    && next.is_none_or(|next| &**self.library.text(next.symbol) != "*");
                cursor.has_parameters |= is_list && is_outermost && !self.is_attribute(cursor.previous);
                is_list
            }
            "{" if is_outermost && cursor.has_parameters && !cursor.in_initializer => {
                cursor.in_body = cursor.previous == symbol::CLOSE;
                cursor.in_body
            }
            "=" | "," if is_outermost => {
                cursor.in_initializer = text == "=";
                false
            }
            _ => false,
        };
        if opens_quiet {
            cursor.quiet_above.get_or_insert(cursor.depth);
        }
        cursor.depth = cursor.depth.checked_add_signed(depth_change(text))?;
        cursor.quiet_above.take_if(|depth| cursor.depth <= *depth);
        Some(cursor.depth == 0 && (text == ";" || cursor.in_body))
    }
}

impl Group {
    /// Where reading goes on after the group. `None` if a block leaves another item open than the first block does.
    fn end_block(&mut self, cursor: Cursor) -> Option<Cursor> {
        let first = *self.at_end.get_or_insert(cursor);
        (!cursor.is_started || cursor.item == first.item).then_some(first)
    }
}

fn operands<'a>(file: &'a Lexed, line: &Directive) -> &'a [Lexeme] {
    file.tokens[line.start..line.end].get(2..).unwrap_or_default()
}

fn is_word(token: &Lexeme) -> bool {
    matches!(token.kind, TokenKind::Identifier | TokenKind::Number)
}

fn depth_change(text: &str) -> isize {
    isize::from(matches!(text, "(" | "[" | "{")) - isize::from(matches!(text, ")" | "]" | "}"))
}
