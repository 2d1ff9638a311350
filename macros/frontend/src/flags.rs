//! OpenCL build flags: those that we carry out, and those that go on to the driver.

use crate::lex::{Names, ends_in_backslash, lex};
use crate::typos::{did_you_mean, suggest};
use std::path::PathBuf;

const VERSIONS: [(&str, u32); 6] =
    [("CL1.0", 100), ("CL1.1", 110), ("CL1.2", 120), ("CL2.0", 200), ("CL3.0", 300), ("CL3.1", 310)];

const STANDARD_OPTIONS: [&str; 21] = [
    "-cl-single-precision-constant",
    "-cl-denorms-are-zero",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-opt-disable",
    "-cl-strict-aliasing",
    "-cl-uniform-work-group-size",
    "-cl-no-subgroup-ifp",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
    "-cl-kernel-arg-info",
    "-w",
    "-Werror",
    "-g",
    "-O",
    "-O0",
    "-O1",
    "-O2",
    "-O3",
];

const VENDOR_PREFIXES: [&str; 6] = ["-cl-nv-", "-cl-intel-", "-cl-amd-", "-cl-arm-", "-cl-qcom-", "-cl-img-"];

#[derive(Clone, Debug)]
pub(crate) struct Flags {
    /// The OpenCL C version, as `__OPENCL_C_VERSION__` gives it.
    pub version: u32,
    /// What the driver is given: always `-cl-std`, never `-D`, `-U`, `-I` or `-include`.
    pub build_options: String,
    pub include_folders: Vec<PathBuf>,
    /// The `-D` and `-U` flags in order, then the `-include` flags, as lines of C.
    pub directives: String,
}

/// Checks build flags without reading any file.
///
/// # Errors
/// The index of the first bad flag, and what is wrong with it.
pub fn check_flags(flags: &[String]) -> Result<(), (usize, String)> {
    Flags::parse(flags).1.map_or(Ok(()), Err)
}

impl Flags {
    /// Reads the good flags, and describes the first bad one.
    pub fn parse(words: &[String]) -> (Self, Option<(usize, String)>) {
        let mut parser = Parser::default();
        let mut first_error = None;
        let mut words = words.iter().map(|word| word.trim_start()).enumerate();
        while let Some((mut index, word)) = words.next() {
            let with_value = ["-include", "-D", "-U", "-I"]
                .into_iter()
                .find_map(|flag| Some((flag, word.strip_prefix(flag)?.trim_start())));
            let result = match with_value {
                Some((flag, "")) => match words.next() {
                    Some((next, value)) if !value.is_empty() && !value.starts_with('-') => {
                        index = next;
                        parser.flag_with_value(flag, value)
                    }
                    _ => Err(format!("`{flag}` needs a value after it")),
                },
                Some((flag, value)) => parser.flag_with_value(flag, value),
                None => parser.option(word.trim_end()),
            };
            first_error = first_error.or(result.err().map(|why| (index, why)));
        }
        let (standard, version) = parser.version.unwrap_or(("CL1.2", 120));
        parser.options.insert(0, format!("-cl-std={standard}"));
        let flags = Self {
            version,
            build_options: parser.options.join(" "),
            include_folders: parser.include_folders,
            directives: parser.macros + &parser.includes,
        };
        (flags, first_error)
    }

    /// Whether the driver is given `option`.
    pub fn has(&self, option: &str) -> bool {
        self.build_options.split(' ').any(|word| word == option)
    }
}

#[derive(Default)]
struct Parser {
    version: Option<(&'static str, u32)>,
    options: Vec<String>,
    include_folders: Vec<PathBuf>,
    macros: String,
    includes: String,
}

impl Parser {
    fn flag_with_value(&mut self, flag: &str, value: &str) -> Result<(), String> {
        if value.contains(['\n', '\r', '\0']) {
            return Err(format!("the value of `{flag}` cannot hold a line break or NUL"));
        }
        if [" -D", " -cl-", " -include"].iter().any(|next| value.contains(next)) && !value.contains('"') {
            return Err(several_flags(&format!("{flag}{value}")));
        }
        match flag {
            "-I" => self.include_folders.push(value.into()),
            "-include" if value.contains('"') || value.contains("??") || value.ends_with('\\') => {
                return Err(format!("`{value}` cannot be the name of an included file"));
            }
            "-include" => self.includes += &format!("#include \"{value}\"\n"),
            "-U" => self.macros += &format!("#undef {}\n", macro_name(value.trim_end())?),
            _ => self.macros += &definition(value)?,
        }
        Ok(())
    }

    fn option(&mut self, word: &str) -> Result<(), String> {
        if word.contains(" -") {
            return Err(several_flags(word));
        }
        if let Some(standard) = word.strip_prefix("-cl-std=") {
            let known = VERSIONS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(standard));
            self.version = Some(known.ok_or_else(|| {
                format!(
                    "unknown OpenCL C version `{}`: write CL1.0, CL1.1, CL1.2, CL2.0, CL3.0 or CL3.1",
                    standard.escape_debug()
                )
            })?);
            return Ok(());
        }
        let known = || STANDARD_OPTIONS.into_iter().chain(["-cl-std=CL1.2", "-cl-std=CL2.0", "-cl-std=CL3.0"]);
        let completed = || known().find(|option| word.len() > 7 && option.starts_with(word));
        let correction = did_you_mean(word, known()).or_else(|| completed().map(suggest));
        let is_one_word = word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_=.,+".contains(&byte));
        let is_vendors = VENDOR_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
            || (word.starts_with("-cl-") && !word.starts_with("-cl-std") && correction.is_none());
        let is_level = matches!(word.as_bytes(), [b'-', b'O', b'0'..=b'9' | b's' | b'z']);
        if STANDARD_OPTIONS.contains(&word) || is_level || (is_vendors && is_one_word) {
            self.options.push(word.to_owned());
            return Ok(());
        }
        let word = word.escape_debug();
        Err(if let Some(correction) = correction {
            format!("unknown flag `{word}`; {correction}")
        } else {
            format!(
                "unknown flag `{word}`; the flags are -D, -U, -I, -include, -cl-std=, other -cl-* options, -w, -Werror, -g and -O"
            )
        })
    }
}

fn several_flags(text: &str) -> String {
    format!("`{}` holds several flags; write each as a string of its own", text.escape_debug())
}

fn macro_name(name: &str) -> Result<&str, String> {
    let is_part = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    if name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_part) {
        Ok(name)
    } else {
        Err(format!("`{name}` is not a macro name; write `-DNAME` or `-DNAME=value`"))
    }
}

fn definition(value: &str) -> Result<String, String> {
    let (head, body) = value.split_once('=').unwrap_or((value, "1"));
    let head = head.trim_end();
    let name = match head.split_once('(') {
        Some((name, parameters)) if parameters.ends_with(')') => name,
        _ => head,
    };
    macro_name(name)?;
    let line = format!("#define {head} {body}");
    if ends_in_backslash(&line) {
        return Err(format!("the value of `{name}` cannot end in a backslash"));
    }
    if line.contains("/*") && lex(&line, &mut Names::new()).open_comment.is_some() {
        return Err(format!("the value of `{name}` opens a comment that it does not close"));
    }
    Ok(line + "\n")
}
