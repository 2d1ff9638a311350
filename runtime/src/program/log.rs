//! Turning the places in a driver's log into the user's files and lines.

use cl_kernels_description::LineOrigin;

/// What drivers call a source that came from memory: NVIDIA, Apple, Oclgrind, Mesa and AMD.
const SOURCE_NAMES: [&str; 6] = ["<kernel>", "<program source>", "input.cl", "<source>", "<stdin>", "CompileSource"];

/// Rewrites each `SOURCE:LINE:` in `log`, and leaves all else alone.
pub(super) fn locate(log: &str, origins: &[LineOrigin]) -> String {
    let mut located = String::new();
    let mut rest = log;
    while let Some((before, after)) = rest.split_once(':') {
        located.push_str(before);
        rest = after;
        if let Some((line, after_line)) = after.split_once(':')
            && let Some((file, line)) = line.parse().ok().and_then(|line| origin(origins, line))
            && let Some(start) = source_name_start(&located)
        {
            located.truncate(start);
            located.push_str(&format!("{file}:{line}"));
            rest = after_line;
        }
        located.push(':');
    }
    located + rest
}

/// What the `#line`s of safe code say, for drivers whose logs ignore them. Each line of it stands for the last that was named.
pub(super) fn origins_of_directives(source: &str) -> Vec<LineOrigin> {
    let mut named = None;
    let origin = |(embedded_line, text): (u32, &str)| {
        let directive = text.strip_prefix("#line ").and_then(|rest| rest.split_once(' '));
        named = directive
            .and_then(|(line, file)| Some((file.trim_matches('"').to_owned(), line.parse().ok()?)))
            .or(named.take());
        named.clone().map(|(file, line)| LineOrigin { embedded_line, file, line })
    };
    (1..).zip(source.lines()).filter_map(origin).collect()
}

/// Where the driver's name for the source starts, if `text` ends with one.
fn source_name_start(text: &str) -> Option<usize> {
    let word = match text.ends_with(SOURCE_NAMES[1]) {
        true => SOURCE_NAMES[1],
        false => text.rsplit([' ', '\n', '\t', '=']).next()?,
    };
    let file = word.rsplit(['/', '\\']).next()?;
    let start = text.len() - word.len();
    // Intel numbers its sources, and PoCL writes each to a temporary file.
    let is_numbered = word.parse::<u64>().is_ok() && (start == 0 || text[..start].ends_with('\n'));
    (SOURCE_NAMES.contains(&file) || is_numbered || file.starts_with("tempfile")).then_some(start)
}

fn origin(origins: &[LineOrigin], embedded_line: u32) -> Option<(&str, u32)> {
    let run = origins.iter().take_while(|run| run.embedded_line <= embedded_line).last()?;
    Some((&run.file, run.line.saturating_add(embedded_line - run.embedded_line)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn safe_code_is_located_by_its_directives() {
        let origins = super::origins_of_directives("ours\n#line 7 \"my a.cl\"\nx;\ny;\n#line 2 \"b.h\"\nz;\n");
        let log = super::locate("<kernel>:1:1: <kernel>:3:1: <kernel>:4:1: <kernel>:6:1:", &origins);
        assert_eq!(log, "<kernel>:1:1: my a.cl:7:1: my a.cl:7:1: b.h:2:1:");
    }

    #[test]
    fn each_drivers_places_become_the_users() {
        let origins = &[(1, "<flags>", 1), (3, "my kernels/a.h", 1), (10, "a.cl", 2)]
            .map(|(embedded_line, file, line)| super::LineOrigin { embedded_line, file: file.into(), line });
        for (log, expected) in [
            ("<kernel>:12:5: error: no", "a.cl:4:5: error: no"),
            ("x\ninput.cl:3:1: error: no\n", "x\nmy kernels/a.h:1:1: error: no\n"),
            ("Compilation started\n17:12:5: error: at 10:11:12", "Compilation started\na.cl:4:5: error: at 10:11:12"),
            ("<program source>:10:2: note", "a.cl:2:2: note"),
            (
                "error: /c/pocl/tempfile_Ab.cl:11:3 <Spelling=/c/pocl/tempfile_Ab.cl:4:9>: no",
                "error: a.cl:3:3 <Spelling=my kernels/a.h:2:9>: no",
            ),
            ("/usr/include/opencl-c.h:12:5: note: é ? 1:2", "/usr/include/opencl-c.h:12:5: note: é ? 1:2"),
        ] {
            assert_eq!(super::locate(log, origins), expected);
        }
    }
}
