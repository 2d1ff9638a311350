//! Trigraphs and line continuations, which C removes before it looks for tokens.

/// A text with both removed.
pub(super) struct Spliced {
    pub text: String,
    /// From each offset in `text` on, how many more bytes the original has before it.
    pub shifts: Vec<(usize, usize)>,
}

pub(super) fn splice(original: &str) -> Spliced {
    let bytes = original.as_bytes();
    let mut text = String::with_capacity(bytes.len());
    let mut shifts = Vec::new();
    let (mut copied, mut at) = (0, 0);
    while at < bytes.len() {
        let (character, length) = match bytes[at] {
            b'\\' => (Some('\\'), 1),
            b'?' => (trigraph(&bytes[at..]), 3),
            _ => (None, 1),
        };
        let Some(character) = character else {
            at += 1;
            continue;
        };
        let mut end = at + length;
        let continuation = if character == '\\' { rest_of_blank_line(&bytes[end..]) } else { None };
        if continuation.is_some() || length > 1 {
            text.push_str(&original[copied..at]);
            match continuation {
                Some(blanks) => end += blanks,
                None => text.push(character),
            }
            copied = end;
            shifts.push((text.len(), end - text.len()));
        }
        at = end;
    }
    text.push_str(&original[copied..]);
    Spliced { text, shifts }
}

/// Whether a newline after `text` would not end its line.
pub(crate) fn ends_in_backslash(text: &str) -> bool {
    let text = text.trim_end_matches([' ', '\t', '\x0b', '\x0c']);
    text.ends_with('\\') || text.ends_with("??/")
}

fn rest_of_blank_line(bytes: &[u8]) -> Option<usize> {
    let end = bytes.iter().position(|byte| !matches!(byte, b' ' | b'\t' | 0x0b | 0x0c))?;
    (bytes[end] == b'\n').then_some(end + 1)
}

fn trigraph(bytes: &[u8]) -> Option<char> {
    let [b'?', b'?', third, ..] = bytes else {
        return None;
    };
    let index = b"=/'()!<>-".iter().position(|byte| byte == third)?;
    Some(b"#\\^[]|{}~"[index].into())
}
