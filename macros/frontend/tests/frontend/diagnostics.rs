//! Every error and warning, with its valid twin and its line in the manual.
//!
//! `SNAPSHOTS=overwrite cargo test -p cl-kernels-frontend --test frontend` records new wording.

use crate::pattern::fits;
use crate::samples::{lines, report, run};
use cl_kernels_frontend::Lint;
use std::path::Path;
use std::{env, fs};

const TABLE: &str = include_str!("mistakes.txt");

/// `line` with each `«wrong¦right»` replaced by one side.
fn choose(line: &str, wrong: bool) -> String {
    let parts = line.split(['«', '¦', '»']).enumerate();
    parts.filter(|(index, _)| index % 3 != if wrong { 2 } else { 1 }).map(|(_, part)| part).collect()
}

#[test]
fn mistakes_match_the_snapshot() {
    let mut actual = String::new();
    for sample in lines(TABLE).map(|line| choose(line, true)) {
        let report = report(&run(&sample));
        assert!(!report.is_empty(), "nothing is reported about: {sample}");
        actual += &format!("=== {sample}\n{report}\n");
    }
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frontend/mistakes.snap");
    if env::var_os("SNAPSHOTS").is_some_and(|value| value == "overwrite") {
        fs::write(&path, &actual).unwrap();
    }
    let expected = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    for (actual, expected) in actual.split("=== ").zip(expected.split("=== ")) {
        assert!(actual == expected, "expected:\n{expected}\nfound:\n{actual}");
    }
    assert_eq!(actual.len(), expected.len(), "the table and the snapshot have different cases");
}

#[test]
fn twins_pass() {
    let twins = lines(TABLE).map(|line| choose(line, false));
    let reports = twins.map(|twin| (report(&run(&twin)), twin)).filter(|(report, _)| !report.is_empty());
    let failures: String = reports.map(|(report, twin)| format!("{twin}\n{report}")).collect();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn the_manual_lists_exactly_these() {
    let manual = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/diagnostics.md")).unwrap();
    let (listing, _limits) = manual.split_once("## Limits").unwrap();
    let cells = listing.lines().filter_map(|line| line.strip_prefix("| ")?.split(" | ").next());
    let patterns: Vec<&str> = cells.filter(|cell| *cell != "Message").flat_map(|cell| cell.split("<br>")).collect();
    let diagnostics = lines(TABLE).flat_map(|line| run(&choose(line, true)).diagnostics);
    let messages: Vec<String> = diagnostics
        .map(|diagnostic| diagnostic.text.lines().next().unwrap().split_once(": ").unwrap().1.to_owned())
        .collect();
    let unlisted: Vec<_> = messages.iter().filter(|message| !patterns.iter().any(|row| fits(row, message))).collect();
    let untested: Vec<_> = patterns.iter().filter(|row| !messages.iter().any(|message| fits(row, message))).collect();
    assert!(unlisted.is_empty() && untested.is_empty(), "not in the manual: {unlisted:#?}\nnot tested: {untested:#?}");
    assert!(Lint::ALL.iter().all(|lint| listing.contains(&format!("| `{}` |", lint.name()))));
}
