//! Places the text of `source = ".."` in the Rust file, so that messages name that file's lines.

use cl_kernels_frontend::{Anchor, Job};
use syn::LitStr;

/// Makes the string the job's program.
pub(crate) fn fill(job: &mut Job, literal: &LitStr) {
    let span = literal.span().unwrap();
    job.path = span.file().into();
    job.text = Some(literal.value());
    job.anchors = anchors(&literal.token().to_string(), (span.line() as u32, span.column() as u32));
}

/// One anchor after the opening quote of `token`, which stands at `start`, and one after each escape.
fn anchors(token: &str, start: (u32, u32)) -> Vec<Anchor> {
    let (opening, mut rest) = token.split_at(token.find('"').map_or(0, |quote| quote + 1));
    let mut at = Anchor { in_text: (1, 1), in_file: after(start, opening) };
    let mut anchors = vec![at];
    while let Some(backslash) = rest.find('\\').filter(|_| !opening.starts_with('r')) {
        let (plain, escaped) = rest.split_at(backslash);
        let (length, value) = escape(escaped);
        at.in_text = after(after(at.in_text, plain), value);
        at.in_file = after(at.in_file, &rest[..backslash + length]);
        anchors.push(at);
        rest = &escaped[length..];
    }
    anchors
}

/// The length of the escape that starts `text`, and a stand-in for its value that takes as much room.
fn escape(text: &str) -> (usize, &'static str) {
    match text.as_bytes() {
        [_, b'\n', ..] => (text.len() - text[1..].trim_start_matches([' ', '\t', '\n', '\r']).len(), ""),
        [_, b'r', b'\\', b'n', ..] => (4, "\n"),
        [_, b'r', b'\n', ..] => (3, "\n"),
        [_, b'n' | b'r', ..] => (2, "\n"),
        [_, b'u', ..] => (text.find('}').map_or(2, |end| end + 1), " "),
        [_, b'x', b'0', b'a' | b'A' | b'd' | b'D', ..] => (4, "\n"),
        [_, b'x', _, _, ..] => (4, " "),
        _ => (text.len().min(2), " "),
    }
}

fn after(start: (u32, u32), text: &str) -> (u32, u32) {
    text.chars().fold(start, |(line, column), next| if next == '\n' { (line + 1, 1) } else { (line, column + 1) })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn points(token: &str) -> Vec<[(u32, u32); 2]> {
        anchors(token, (10, 5)).iter().map(|anchor| [anchor.in_text, anchor.in_file]).collect()
    }

    #[test]
    fn a_raw_string_has_no_escapes() {
        assert_eq!(points("r#\"a\\n\nb\"#"), [[(1, 1), (10, 8)]]);
    }

    #[test]
    fn each_escape_moves_the_text_against_the_file() {
        let expected = [[(1, 1), (10, 6)], [(2, 1), (10, 9)], [(2, 1), (11, 3)], [(2, 3), (11, 10)]];
        assert_eq!(points("\"a\\n\\\n  b\\u{e9}c\""), expected);
    }
}
