//! Finds the name that a misspelt word was meant to be.

/// Comparing two words takes quadratic time, so longer ones get no suggestion.
const LONGEST_WORD: usize = 100;

/// The help for a word that is close to one of the `known` names, such as "did you mean `count`?".
///
/// Two words are close if they differ in one character, or in at most a third of the longer word. Case does not count,
/// and swapping two neighbours counts as one difference.
pub fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(word, known).map(suggest)
}

/// The same help for a name that was found in some other way.
pub fn suggest(name: &str) -> String {
    format!("did you mean `{name}`?")
}

fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if word.len() > LONGEST_WORD {
        return None;
    }
    let lower_case = word.to_ascii_lowercase();
    let close = known.into_iter().filter_map(|name| {
        // A word of one letter is one difference away from every other, which suggests nothing.
        let most = (word.len().max(name.len()) / 3).max(1).min(word.len().saturating_sub(1));
        if name.len().abs_diff(word.len()) > most {
            return None;
        }
        let distance = strsim::osa_distance(&lower_case, &name.to_ascii_lowercase());
        (distance <= most).then(|| (distance, strsim::osa_distance(word, name), name))
    });
    close.min().map(|(_, _, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closest_name_wins() {
        let known = ["count", "counts", "Width", "width", "n", "CLK_GLOBAL_MEM_FENCE"];
        for (word, meant) in [
            ("cuont", "count"),
            ("countss", "counts"),
            ("COUNT", "count"),
            ("widht", "width"),
            ("Widht", "Width"),
            ("N", "n"),
            ("CLK_GLOBAL_FENCE", "CLK_GLOBAL_MEM_FENCE"),
        ] {
            assert_eq!(nearest(word, known), Some(meant), "{word}");
        }
    }

    #[test]
    fn a_word_that_is_like_no_name_gets_no_suggestion() {
        let long = "a".repeat(LONGEST_WORD + 1);
        for word in ["height", "x", "", &long] {
            assert_eq!(nearest(word, ["width", "n", &long[1..]]), None, "{word}");
        }
    }
}
