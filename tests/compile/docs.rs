//! Every Rust snippet of the README, the docs and the attribute's rustdoc compiles.

use crate::pattern::fits;
use crate::scratch::{self, CHECKOUT, Scratch};
use std::fs;
use std::path::Path;

/// What the snippets that are only statements take for granted.
const SETTING: &str = r#"
#![allow(unused)]
use cl_kernels::*;
#[cl_kernels("given/", constants(RADIUS: u32 = 4))]
mod kernels {}
use kernels::types::*;
type Floats = Buffer<f32>;
fn main() {}
"#;
const GIVEN: &str = "queue: Queue, mut x: Floats, mut y: Floats, input: Floats, mut output: Floats";

/// The files that snippets name.
const FILES: [(&str, &str); 7] = [
    (
        "given/given.cl",
        "typedef struct { char tag; float3 position; } Particle;
         kernel void saxpy(float a, global const float *x, global float *y) { y[get_global_id(0)] += a * *x; }
         kernel void blur(global const float *input, global float *output) { *output = input[RADIUS]; }",
    ),
    ("options/kernels/sum.cl", "kernel void sum(global T *values) { values[0] += values[RADIUS]; }"),
    ("options/kernels/templates/skeleton.cl", ""),
    ("options/common.h", ""),
    ("options/vendor/vendor.h", ""),
    ("options/src/main.rs", ""),
    (
        "options/build.rs",
        r#"fn main() { std::fs::write(std::env::var("OUT_DIR").unwrap() + "/field.cl", "kernel void f() {}").unwrap() }"#,
    ),
];

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(CHECKOUT).join(path)).unwrap()
}

/// The fenced blocks whose language starts with `language`.
fn blocks<'a>(text: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    fenced.filter(|(tag, _)| tag.split(',').next() == Some(language)).map(|(_, code)| code).collect()
}

fn pages() -> Vec<String> {
    let docs = fs::read_dir(Path::new(CHECKOUT).join("docs")).unwrap();
    // The tutorial has a test of its own.
    let paths = docs.map(|entry| entry.unwrap().path()).filter(|path| !path.ends_with("tutorial.md"));
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let mut pages: Vec<String> = paths.map(|path| fs::read_to_string(path).unwrap()).collect();
    pages.push(read("README.md"));
    // A doctest cannot run the attribute's example, as the packages hold no kernels.
    let attribute = read("macros/src/lib.rs");
    pages.push(attribute.lines().filter_map(|line| Some(format!("{}\n", line.strip_prefix("///")?))).collect());
    pages
}

fn readme_crate(name: &str, edit: impl Fn(&str) -> String) -> Scratch {
    let (readme, scratch) = (read("README.md"), Scratch::package(name, "2024", ""));
    scratch.write("kernels/square.cl", &edit(blocks(&readme, "c")[0]));
    scratch.write("src/main.rs", &edit(blocks(&readme, "rust")[0]));
    scratch
}

#[test]
fn every_snippet_compiles() {
    let scratch = readme_crate("snippets", str::to_owned);
    FILES.iter().for_each(|(path, text)| scratch.write(path, text));
    let (mut statements, mut options) = (SETTING.to_owned(), "use cl_kernels::*; fn main() {}".to_owned());
    let pages = pages();
    let snippets: Vec<&str> = pages.iter().flat_map(|page| blocks(page, "rust")).collect();
    assert!(snippets.len() > 8);
    for (number, snippet) in snippets.into_iter().enumerate() {
        if snippet.contains("fn main") {
            scratch.write(&format!("src/bin/program_{number}.rs"), snippet);
        } else if snippet.contains("Program::compile") {
            // A doctest has the same lines, which saves building the front end once more for the feature.
            assert!(snippet.lines().all(|line| read("runtime/src/source/mod.rs").contains(line)), "{snippet}");
        } else if snippet.contains("#[cl_kernels(") {
            options += &format!("mod snippet_{number} {{ use super::*; {snippet} }}");
        } else {
            statements += &format!("fn snippet_{number}({GIVEN}) -> Result<()> {{\n{snippet}Ok(())\n}}\n");
        }
    }
    scratch.write("src/bin/statements.rs", &statements);
    scratch.succeed(&["check", "--bins"]);

    // The attribute's paths start at a crate's root, so these need one of their own.
    let manifest = fs::read_to_string(scratch.path("Cargo.toml")).unwrap();
    scratch.write("options/Cargo.toml", &manifest.replace("snippets", "options"));
    fs::copy(scratch.path("Cargo.lock"), scratch.path("options/Cargo.lock")).unwrap();
    scratch.write("options/src/main.rs", &options);
    scratch.succeed(&["check", "--manifest-path", "options/Cargo.toml"]);
}

#[test]
fn the_readme_shows_real_errors() {
    let readme = read("README.md");
    let shown = blocks(&readme, "text");
    let misspelt = readme_crate("misspelt", |text| text.replace("output[i]", "ouptut[i]"));
    let overrun = readme_crate("overrun", |text| text.replace("[n]", "[n + 1]").replace("n as u32", "n as u32 + 1"));
    for (scratch, expected) in [(misspelt, shown[0]), (overrun, shown[1])] {
        let stderr = String::from_utf8(scratch.cargo(&["run"]).stderr).unwrap();
        assert!(stderr.contains(expected), "{stderr}");
    }
    // The tutorial's test sees this race. Which two work-items are named varies.
    let tutorial = read("docs/tutorial.md");
    let race = tutorial.lines().find_map(|line| line.strip_prefix("Error: ").filter(|line| line.contains("data race")));
    assert!(fits(race.unwrap(), &shown[2].trim_end().replace('\n', " ")), "{}", shown[2]);
}

#[test]
fn a_kernels_documentation_has_a_call_that_compiles() {
    let scratch = readme_crate("exemplary", str::to_owned);
    scratch.succeed(&["doc", "--no-deps"]);
    let page = fs::read_to_string(scratch::target().join("doc/exemplary/kernels/square/struct.Square.html")).unwrap();
    let (_, example) = page.split_once("<code>Square::new").unwrap();
    let call = example.split_once("</code>").unwrap().0.replace("&amp;", "&");
    let function = format!("fn example({GIVEN}, count: u32) -> Result<()> {{ Square::new{call} Ok(()) }}");
    let setting = SETTING.replace("given/", "kernels/").replace("kernels::types::*", "kernels::Square");
    scratch.write("src/main.rs", &(setting.replace(", constants(RADIUS: u32 = 4)", "") + &function));
    scratch.succeed(&["check"]);
}
