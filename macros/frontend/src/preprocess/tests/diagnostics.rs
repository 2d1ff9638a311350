//! Places, comments and the wording of problems.

use super::{Project, assert_has};
use crate::problem::Problem;

#[test]
fn a_problem_shows_its_macro_and_include_chains() {
    let project = Project::new("#define INNER bad\n#define OUTER(x) INNER x\n#include \"sub/a.h\"")
        .file("sub/a.h", "\n  OUTER(é)");
    let result = project.run();
    let [from_body, from_argument] = [0, 1].map(|index| result.streams[0].tokens[index].span);
    assert_eq!(result.sources.location(from_argument).to_string(), "sub/a.h:2:9");
    assert_eq!(result.sources.spelling_location(from_body).to_string(), "main.cl:1:15");
    assert!(result.sources.canonical_path(from_body).ends_with("sub/a.h"));
    assert_eq!(
        result.sources.render(&Problem::error(from_body, "it is bad").help("mend it")).text,
        "\
sub/a.h:2:3: it is bad
 --> sub/a.h:2:3
  |
2 |   OUTER(é)
  |   ^^^^^
  |
  = help: mend it
  = note: included from main.cl:3:1
note: in the expansion of macro `OUTER`
 --> main.cl:2:18
  |
2 | #define OUTER(x) INNER x
  |                  ^^^^^
note: in the expansion of macro `INNER`
 --> main.cl:1:15
  |
1 | #define INNER bad
  |               ^^^"
    );
}

#[test]
fn a_long_line_is_cut() {
    let text = Project::new(format!("{0}_Pragma(1) {0}", "é ".repeat(5000))).problems();
    assert_has(&text, "--> main.cl:1:10001");
    assert!(text.len() < 1000, "{text}");
}

#[test]
fn mistakes_are_located() {
    for (text, expected) in [
        ("#inclde <a>", "did you mean `#include`?"),
        ("#include \"a.h\"", "looked in `.`, `vendor`"),
        ("#include", "1:1: expected a file name"),
        ("#error it's  over", "1:1: #error it's  over"),
        ("#warning careful", "1:1: #warning careful"),
        ("a /* b", "1:3: this comment is never closed"),
        ("\n#if 1", "2:1: this `#if` has no `#endif`"),
        ("#endif", "1:1: this `#endif` has no `#if`"),
        ("#if 0\n#else\n#else\n#endif", "3:1: `#else` cannot come after `#else`"),
        ("#if 1 +\n#endif", "1:7: expected a value, but the condition ends here"),
        ("#if 1.5\n#endif", "1:5: expected an integer"),
        ("#if 1 / 0\n#endif", "1:7: the condition divides by zero"),
        ("#if sizeof(int)\n#endif", "1:5: `sizeof` is not a function-like macro"),
        ("#ifdef 3\n#endif", "1:8: `#ifdef` must be followed by a macro's name"),
        ("#define F(a, a)", "1:14: the macro already has"),
        ("#define F(a) #b", "1:14: `#` must be followed"),
        ("#define F a ##", "1:13: `##` needs a token"),
        ("#define F(a)\nF(1, 2)", "2:1: macro `F` takes 1 argument, but is given 2"),
        ("#define F(a)\nF(1", "2:1: the call of macro `F` has no `)`"),
        ("#define F(a) a ## +\nF(x)", "2:1: pasting `x` and `+`"),
        ("#line x", "1:1: `#line` takes a line number"),
    ] {
        assert_has(&Project::new(text).flags(&["-Ivendor"]).problems(), expected);
    }
}

#[test]
fn a_file_that_cannot_be_read_is_an_error() {
    let mut project = Project::new("").file("folder.cl/a", "");
    project.job.path = "absent.cl".into();
    assert_has(&project.problems(), "cannot read `absent.cl`");
    project.job.path = "folder.cl".into();
    assert_has(&project.problems(), "not a regular file");
}

#[test]
fn comments_belong_to_what_follows_directly() {
    let result = Project::new(
        "// far\n\n/// One\n//   two\na;\n/**\n * Block\n * more\n */\nb; c; // trailing\nd;\n// gap\n\ne;",
    )
    .run();
    let names = result.streams[0].tokens.iter().step_by(2);
    let comments: Vec<_> = names.map(|name| result.sources.comment_before(name.span).unwrap_or_default()).collect();
    assert_eq!(comments, ["One\n  two", "Block\nmore", "", "", ""]);
}
