//! Writes types and tokens as OpenCL C.

use super::{Kind, RecordId, Type, Unit, Varies};
use crate::model::{Access, AddressSpace};
use crate::syntax::Extent;
use crate::token::TokenKind;

impl AddressSpace {
    /// Its name in prose.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Private => "private",
            Self::Global => "global",
            Self::Constant => "constant",
            Self::Local => "local",
            Self::Generic => "generic",
        }
    }

    /// Its qualifier and a space. Generic pointers have none.
    pub(crate) fn prefix(self) -> &'static str {
        match self {
            Self::Private => "__private ",
            Self::Global => "__global ",
            Self::Constant => "__constant ",
            Self::Local => "__local ",
            Self::Generic => "",
        }
    }
}

pub(crate) trait Qualifier {
    fn qualifier(self) -> &'static str;
}

impl Qualifier for Access {
    fn qualifier(self) -> &'static str {
        match self {
            Self::ReadOnly => "__read_only",
            Self::WriteOnly => "__write_only",
            Self::ReadWrite => "__read_write",
        }
    }
}

impl Unit {
    /// The type as a message shows it.
    pub fn describe(&self, ty: &Type) -> String {
        let record = |id: RecordId| {
            let record = &self.records[id];
            let keyword = if record.is_union { "union" } else { "struct" };
            match (record.typedef_names.first(), &record.tag) {
                (Some(name), _) => name.to_string(),
                (None, Some(tag)) => format!("{keyword} {tag}"),
                (None, None) => format!("unnamed {keyword}"),
            }
        };
        self.spell(&ty.unqualified(), String::new(), &record).replace("__private ", "")
    }

    /// The same in quotes, after "a" or "an".
    pub fn describe_one(&self, ty: &Type) -> String {
        let name = self.describe(ty);
        let has_vowel = name.starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O']) || name.starts_with("unn");
        format!("{} `{name}`", if has_vowel { "an" } else { "a" })
    }

    /// A declaration of `declarator` with this type.
    pub fn spell(&self, ty: &Type, declarator: String, record: &dyn Fn(RecordId) -> String) -> String {
        let name = match (&ty.alias, &ty.kind) {
            (Some(alias), _) => alias.name.to_string(),
            (_, Kind::Pointer(pointee)) => {
                let wraps = pointee.is_array() && pointee.alias.is_none();
                let inner = if wraps { format!("(*{declarator})") } else { format!("*{declarator}") };
                return self.spell(pointee, inner, record);
            }
            (_, Kind::Array(element, length)) => {
                let length = match (length.written, length.value) {
                    (Some(written), _) if length.varies != Varies::No => self.text(written),
                    (_, value) => value.map(|value| value.to_string()).unwrap_or_default(),
                };
                return self.spell(element, format!("{declarator}[{length}]"), record);
            }
            (_, Kind::Unknown) => "?".to_owned(),
            (_, Kind::Void) => "void".to_owned(),
            (_, Kind::Bool) => "bool".to_owned(),
            (_, Kind::Scalar(scalar) | Kind::Enum(_, scalar)) => scalar.name().to_owned(),
            (_, Kind::Vector(scalar, lanes)) => format!("{}{lanes}", scalar.name()),
            (_, Kind::Atomic(scalar)) => format!("atomic_{}", scalar.name()),
            (_, Kind::Record(id)) => record(*id),
            (_, Kind::Image(image)) => format!("{} {}", image.access.qualifier(), image.name),
            (_, Kind::Sampler) => "sampler_t".to_owned(),
            (_, Kind::Event) => "event_t".to_owned(),
            (_, Kind::Opaque(name)) => (*name).to_owned(),
            (_, Kind::Pipe(element, _)) => format!("pipe {}", self.spell(element, String::new(), record)),
            (_, Kind::Function(_)) => "function".to_owned(),
        };
        let space = ty.qualifiers.space.map_or("", AddressSpace::prefix);
        let constant = if ty.qualifiers.is_const { "const " } else { "" };
        let volatile = if ty.qualifiers.is_volatile { "volatile " } else { "" };
        let gap = if declarator.is_empty() || declarator.starts_with('[') { "" } else { " " };
        format!("{space}{constant}{volatile}{name}{gap}{declarator}")
    }

    /// The tokens on one line, spaced as people write declarations.
    pub fn text(&self, extent: Extent) -> String {
        let mut text = String::new();
        let mut previous = "(";
        for token in self.tokens[extent.indices()].iter().filter(|token| token.kind != TokenKind::Directive) {
            let after_word = previous.ends_with(|last: char| last.is_alphanumeric() || last == '_');
            let joins = matches!(previous, "(" | "[" | "*" | "." | "->")
                || matches!(&*token.text, ")" | "]" | "[" | "," | "." | "->")
                || (&*token.text == "(" && after_word);
            if !joins {
                text.push(' ');
            }
            text.push_str(&token.text);
            previous = &token.text;
        }
        text
    }
}
