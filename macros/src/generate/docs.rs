//! Puts users' text into rustdoc as text: never as a doctest, a link or HTML.

/// Text within a sentence.
pub(super) fn code(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    if text.contains('`') {
        let ticks = "`".repeat(longest_run_of_ticks(&text) + 1);
        format!("{ticks} {text} {ticks}")
    } else {
        format!("`{text}`")
    }
}

/// A paragraph of its own, to append to a comment.
pub(super) fn block(text: &str) -> String {
    let fence = "`".repeat(longest_run_of_ticks(text).max(2) + 1);
    format!("\n\n{fence}text\n{}\n{fence}", text.trim_end())
}

fn longest_run_of_ticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_close_its_own_fence() {
        assert_eq!(block("```\npanic!()\n```"), "\n\n````text\n```\npanic!()\n```\n````");
        assert_eq!(code("a`<b>\n\n"), "`` a`<b>   ``");
    }
}
