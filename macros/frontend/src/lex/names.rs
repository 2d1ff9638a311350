//! Token spellings as small numbers, so that macros are found by indexing.

use std::rc::Rc;

/// An index into [`Names`].
pub(crate) type Symbol = usize;

macro_rules! symbols {
    ($($name:ident = $text:literal,)*) => {
        /// The spellings that the preprocessor looks for.
        pub(crate) mod symbol {
            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Index { $($name),* }
            $(pub(crate) const $name: super::Symbol = Index::$name as super::Symbol;)*
        }
        const KNOWN: &[&str] = &[$($text),*];
    };
}

symbols! {
    EMPTY = "", OPEN = "(", CLOSE = ")", COMMA = ",", HASH = "#", PASTE = "##", ELLIPSIS = "...",
    LESS = "<", GREATER = ">", NOT = "!", QUESTION = "?", COLON = ":", ONE = "1",
    IF = "if", IFDEF = "ifdef", IFNDEF = "ifndef", ELIF = "elif", ELIFDEF = "elifdef",
    ELIFNDEF = "elifndef", ELSE = "else", ENDIF = "endif", DEFINE = "define", UNDEF = "undef",
    INCLUDE = "include", INCLUDE_NEXT = "include_next", LINE = "line", ERROR = "error",
    WARNING = "warning", PRAGMA = "pragma", IDENT = "ident", DEFINED = "defined",
    ONCE = "once", PACK = "pack", PUSH_MACRO = "push_macro", POP_MACRO = "pop_macro",
    VA_ARGS = "__VA_ARGS__", VA_OPT = "__VA_OPT__", PRAGMA_OPERATOR = "_Pragma",
    HAS_INCLUDE = "__has_include", HAS_INCLUDE_NEXT = "__has_include_next",
    CURRENT_LINE = "__LINE__", CURRENT_FILE = "__FILE__", COUNTER = "__COUNTER__",
    DATE = "__DATE__", TIME = "__TIME__",
}

const VACANT: Symbol = Symbol::MAX;

/// An interner. It has its own table because every token passes through it, and Cargo builds a
/// proc macro's dependencies unoptimised, where `HashMap` is slow.
pub(crate) struct Names {
    pub texts: Vec<Rc<str>>,
    /// Open addressing; the length is a power of two, and at most half is in use.
    slots: Vec<Symbol>,
}

impl Names {
    pub fn new() -> Self {
        let mut names = Self { texts: Vec::new(), slots: vec![VACANT; 2048] };
        for text in KNOWN {
            names.intern(text);
        }
        names
    }

    pub fn contains(&self, text: &str) -> bool {
        self.find(text).is_some()
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        Some(self.slots[self.slot(text)]).filter(|&symbol| symbol != VACANT)
    }

    pub fn intern(&mut self, text: &str) -> Symbol {
        let slot = self.slot(text);
        let found = self.slots[slot];
        if found != VACANT {
            return found;
        }
        let symbol = self.texts.len();
        self.texts.push(text.into());
        self.slots[slot] = symbol;
        if symbol * 2 > self.slots.len() {
            self.slots = vec![VACANT; self.slots.len() * 4];
            for symbol in 0..self.texts.len() {
                let slot = self.slot(&self.texts[symbol]);
                self.slots[slot] = symbol;
            }
        }
        symbol
    }

    /// The slot that holds `text`, or the vacant one where it belongs.
    fn slot(&self, text: &str) -> usize {
        let (bytes, slots) = (text.as_bytes(), self.slots.as_slice());
        let mut hash = 0x811c_9dc5_u64;
        let mut at = 0;
        while at < bytes.len() {
            hash = ((hash ^ bytes[at] as u64) * 0x0100_0193) & 0xffff_ffff;
            at += 1;
        }
        let mask = slots.len() - 1;
        let mut slot = (hash ^ (hash >> 15)) as usize & mask;
        while slots[slot] != VACANT && *self.texts[slots[slot]] != *text {
            slot = (slot + 1) & mask;
        }
        slot
    }
}
