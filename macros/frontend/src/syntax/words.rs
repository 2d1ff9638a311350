//! The reserved words of OpenCL C.

/// What a reserved word does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Word {
    /// Names a type, or starts to.
    Type,
    /// A qualifier or storage class that C has.
    Qualifier,
    /// An address-space or access qualifier, or `pipe`.
    OpenClQualifier,
    Kernel,
    /// `sizeof` and its like.
    TypeQuery,
    Asm,
    /// Looks like a call but takes types, so its arguments are not parsed.
    TypeBuiltin,
    Other,
}

pub(crate) fn classify(word: &str, version: u32) -> Option<Word> {
    // Most names are short, and no reserved word is.
    if word.len() < 2 {
        return None;
    }
    Some(match word {
        "int" | "float" | "void" | "char" | "short" | "long" | "double" | "unsigned" | "signed" | "struct"
        | "union" | "enum" | "_Bool" | "_Atomic" | "_Complex" | "__signed" | "__signed__" | "__typeof"
        | "__typeof__" => Word::Type,
        "const" | "volatile" | "restrict" | "static" | "extern" | "inline" | "typedef" | "auto" | "register"
        | "__const" | "__restrict" | "__restrict__" | "__inline" | "__inline__" | "__volatile" | "__volatile__"
        | "_Alignas" | "_Noreturn" | "_Nonnull" | "_Nullable" | "_Null_unspecified" => Word::Qualifier,
        "if" | "for" | "return" | "else" | "while" | "do" | "switch" | "case" | "default" | "break" | "continue"
        | "goto" | "_Static_assert" | "__builtin_offsetof" => Word::Other,
        "sizeof" | "vec_step" | "_Alignof" | "__alignof" | "__alignof__" => Word::TypeQuery,
        "asm" | "__asm" | "__asm__" => Word::Asm,
        "_Generic"
        | "__builtin_astype"
        | "__builtin_convertvector"
        | "__builtin_types_compatible_p"
        | "__builtin_va_arg" => Word::TypeBuiltin,
        "pipe" if version >= 200 => Word::OpenClQualifier,
        _ => match word.strip_prefix("__").unwrap_or(word) {
            "global" | "local" | "constant" | "private" | "generic" | "read_only" | "write_only" | "read_write" => {
                Word::OpenClQualifier
            }
            "kernel" => Word::Kernel,
            _ => return None,
        },
    })
}
