//! Follows the tutorial from top to bottom, as a reader does.

use crate::pattern::fits;
use crate::scratch::{CHECKOUT, Scratch};
use std::fs;
use std::path::Path;

/// Applies each hunk of a `diff` block. The lines that it keeps or removes must be in the file once.
fn patch(scratch: &Scratch, block: &str) {
    let (path, hunks) = block.strip_prefix(" // ").unwrap().split_once('\n').unwrap();
    let mut text = fs::read_to_string(scratch.path(path)).unwrap();
    for hunk in hunks.split("@@\n") {
        let without = |sign| {
            hunk.split_inclusive('\n').filter(|line| !line.starts_with(sign)).map(|line| &line[1..]).collect::<String>()
        };
        let (before, after) = (without('+'), without('-'));
        assert_eq!(text.matches(&before).count(), 1, "{path} must have these lines once:\n{before}");
        text = text.replace(&before, &after);
    }
    scratch.write(path, &text);
}

/// Runs the command of a `console` block, which must print each line that follows it, however it is spaced.
fn run(scratch: &Scratch, block: &str) {
    let (line, shown) = block.strip_prefix("$ ").unwrap().split_once('\n').unwrap();
    let (variables, verb) = line.split_once("cargo ").unwrap();
    let variables = variables.split_whitespace().map(|variable| variable.split_once('=').unwrap());
    let output = scratch.command(&[verb, "--quiet"]).envs(variables).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    let words = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
    for pattern in shown.lines().map(words) {
        assert!(printed.lines().any(|line| fits(&pattern, &words(line))), "{line} printed no `{pattern}`:\n{printed}");
    }
    let is_mistake = shown.to_lowercase().starts_with("error");
    assert!(output.status.success() != is_mistake && !printed.contains("warning"), "{line}:\n{printed}");
}

#[test]
fn the_tutorial_leads_to_its_picture() {
    let (docs, scratch) = (Path::new(CHECKOUT).join("docs"), Scratch::new());
    let page = fs::read_to_string(docs.join("tutorial.md")).unwrap();
    for (language, block) in page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
        match language {
            "sh" => assert!(block.starts_with("cargo new plate\n")),
            "toml" => {
                let dependencies = block.replace("../cl-kernels", CHECKOUT);
                scratch.write(
                    "Cargo.toml",
                    &format!("[package]\nname = \"plate\"\nedition = \"2024\"\n[workspace]\n{dependencies}"),
                );
            }
            "c" | "rust" => {
                let (name, rest) = block.strip_prefix("// ").unwrap().split_once('\n').unwrap();
                match name.strip_suffix(", continued") {
                    Some(path) => scratch.write(path, &(fs::read_to_string(scratch.path(path)).unwrap() + "\n" + rest)),
                    None => scratch.write(name, block),
                }
            }
            "diff" => patch(&scratch, block),
            "console" => run(&scratch, block),
            _ => panic!("nothing tests this block:\n{block}"),
        }
    }
    let [made, shown] =
        [scratch.path("plate.png"), docs.join("plate.png")].map(|path| image::open(path).unwrap().into_bytes());
    // Drivers round differently.
    assert!(made.len() == shown.len() && made.iter().zip(&shown).all(|(made, shown)| made.abs_diff(*shown) <= 1));
}
