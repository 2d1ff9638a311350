//! The text that reaches the driver.

use super::{Project, assert_has, on_device};

#[test]
fn every_line_leads_back_to_its_file() {
    let project = Project::new(
        "main_1 /* a\n b */ main_2\n#include \\\n \"sub.h\" // c\nmain_5\n#line 90\n#ifdef X\n#endif\n  __LINE__ main_9\nmain_10",
    )
    .file("sub.h", "#pragma once\n// d\nsub_3")
    .flags(&["-DA=1"]);
    let source = project.run().source;
    let mut found = 0;
    for (line, number) in source.text.lines().zip(1..) {
        let origin = source.origins.iter().rfind(|origin| origin.embedded_line <= number).unwrap();
        if let Some(word) = line.split(' ').find(|word| word.starts_with("main_") || word.starts_with("sub_")) {
            let file = origin.file.split('.').next().unwrap();
            assert_eq!(word, format!("{file}_{}", origin.line + number - origin.embedded_line));
            found += 1;
        }
    }
    assert_eq!(found, 6);
    assert!(!["//", "/*", "#line", "#include"].iter().any(|part| source.text.contains(part)), "{}", source.text);
}

#[test]
fn a_file_as_saved_is_like_a_clean_one() {
    let clean = Project::new("// caf\n#define A \\\n 1\nA\n").run();
    let saved = Project::new(b"\xef\xbb\xbf// caf\xe9\0\r\n#define A \\\r\n 1\r\nA").run();
    assert_eq!(saved.source.text, clean.source.text);
    assert_eq!(saved.sources.location(saved.streams[0].tokens[0].span).to_string(), "main.cl:4:1");
}

#[test]
fn it_is_safe_to_append_to() {
    for ending in ["#define A \\", "#define A \\ // b", "// b \\", "#define A /* b\n*/"] {
        let text = Project::new(ending).run().source.text + "after\n";
        assert_eq!(on_device(&text, &[]).unwrap(), "after", "{ending}");
    }
}

#[test]
fn a_driver_that_defines_an_ordinary_name_is_refused() {
    let text = Project::new("#ifdef DEBUG\nunseen\n#endif\n#if LEVEL > 1\n#include \"absent.h\"\n#endif\nseen")
        .run()
        .source
        .text;
    assert_eq!(on_device(&text, &[]).unwrap(), "seen");
    assert_has(&on_device(&text, &["-DDEBUG"]).unwrap_err(), "this driver defines DEBUG");
    assert_has(&on_device(&text, &["-DLEVEL=2"]).unwrap_err(), "this driver defines LEVEL");
}

#[test]
fn files_on_any_branch_are_tracked() {
    let project = Project::new("#ifdef __AMD__\n#include \"a.h\"\n#include \"a.h\"\n#endif").file("a.h", "");
    let root = project.folder.path().canonicalize().unwrap();
    assert_eq!(project.run().sources.files_read(), [root.join("main.cl"), root.join("a.h")]);
}
