//! The attribute's options. A bad one is reported and skipped, so that the rest are still read.

mod constants;
mod generics;

pub(crate) use constants::Constant;
pub(crate) use generics::Generics;

use crate::report::Report;
use crate::variables::{PathOption, Variables};
use cl_kernels_frontend::Lint;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{LitBool, LitStr, Token, bracketed, parenthesized};

/// Each option's name and an example of its use.
type Grammar = [(&'static str, &'static str)];

const FLAGS: (&str, &str) = ("flags", "flags = [\"-DNAME=1\"]");
const ALLOW: (&str, &str) = ("allow", "allow(printf_format)");
const WARN: (&str, &str) = ("warn", "warn(double_literal)");
const TOP_LEVEL: &Grammar = &[
    ("source", "source = r\"kernel void fill(global int *out) { .. }\""),
    FLAGS,
    ("only", "only = [\"blur.cl\"]"),
    ("exclude", "exclude = [\"old.cl\"]"),
    ("file", "file(\"sum.cl\", flags = [\"-DT=float\"])"),
    ("constants", "constants(RADIUS: u32 = 4)"),
    ("generic", "generic(REAL = [f32, f64])"),
    ("derive", "derive(serde::Serialize)"),
    ALLOW,
    WARN,
];
const IN_FILE: &Grammar = &[FLAGS, ("module", "module = sum_f64"), ("check", "check = false"), ALLOW, WARN];

#[derive(Default)]
pub(crate) struct Options {
    /// `None` after an error.
    pub input: Option<Input>,
    pub settings: Settings,
    /// `None` if every file of the folder is wanted.
    pub only: Option<Vec<PathOption>>,
    pub exclude: Vec<PathOption>,
    pub files: Vec<FileOptions>,
    pub constants: Vec<Constant>,
    pub generics: Generics,
    pub derives: Vec<syn::Path>,
    pub variables: Variables,
}

/// Where the kernels are.
pub(crate) enum Input {
    Path(PathOption),
    Source(LitStr),
}

impl Input {
    pub fn span(&self) -> Span {
        match self {
            Self::Path(PathOption { literal, .. }) | Self::Source(literal) => literal.span(),
        }
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        match self {
            Self::Path(path) => format!("`{}`", path.literal.value()),
            Self::Source(_) => "the source".to_owned(),
        }
    }
}

/// What can be said both of every file and of one.
#[derive(Default)]
pub(crate) struct Settings {
    pub flags: Vec<String>,
    pub allowed: Vec<Lint>,
    pub warned: Vec<Lint>,
}

/// One `file(..)`.
pub(crate) struct FileOptions {
    pub path: PathOption,
    pub module: Option<Ident>,
    pub check: bool,
    pub settings: Settings,
}

impl Options {
    pub fn parse(tokens: TokenStream, report: &mut Report) -> Self {
        let mut options = Self::default();
        let mut entries = split_at_commas(tokens);
        let first_token = |entry: &TokenStream| entry.clone().into_iter().next();
        let is_source = |token| matches!(token, TokenTree::Ident(name) if name == "source");
        if let Some(path) = entries.first().and_then(|first| syn::parse2(first.clone()).ok()) {
            options.input = report.accept(options.variables.path(path)).map(Input::Path);
            entries.remove(0);
        } else if !entries.iter().filter_map(first_token).any(is_source) {
            report.error(
                entries.first().and_then(first_token).map_or_else(Span::call_site, |token| token.span()),
                "expected the path of a folder or file first, as in `#[cl_kernels(\"kernels/\")]`, or `source = \"..\"`",
            );
            return options;
        }
        for entry in entries {
            parse_option(entry, TOP_LEVEL, report, |name, input, report| options.parse_value(name, input, report));
        }
        if let Some(Input::Source(_)) = options.input {
            let paths = options.only.iter().flatten().chain(&options.exclude);
            for path in paths.chain(options.files.iter().map(|file| &file.path)) {
                report.error(path.literal.span(), "`source` has no folder to pick files from");
            }
        }
        options
    }

    fn parse_value(&mut self, name: &str, input: ParseStream, report: &mut Report) -> syn::Result<()> {
        let variables = &mut self.variables;
        let mut paths = |literals: Vec<LitStr>| -> Vec<_> {
            literals.into_iter().filter_map(|literal| report.accept(variables.path(literal))).collect()
        };
        match name {
            "source" => self.set_source(assigned(input)?, report),
            "only" => self.only.get_or_insert_default().extend(paths(strings(input)?)),
            "exclude" => self.exclude.extend(paths(strings(input)?)),
            "file" => self.files.extend(FileOptions::parse(group(input)?, variables, report)?),
            "constants" => self.add_constants(group(input)?, report),
            "generic" => {
                for entry in split_at_commas(group(input)?) {
                    if let Some(generic) = report.accept(syn::parse2(entry)) {
                        self.generics.add(generic, report);
                    }
                }
            }
            "derive" => {
                for entry in split_at_commas(group(input)?) {
                    self.derives.push(syn::Path::parse_mod_style.parse2(entry)?);
                }
            }
            _ => self.settings.parse(name, input, variables, report)?,
        }
        Ok(())
    }

    fn set_source(&mut self, source: LitStr, report: &mut Report) {
        match self.input {
            Some(_) => report.error(
                source.span(),
                "the attribute takes one path or one `source`\nhelp: give this source a module of its own",
            ),
            None => self.input = Some(Input::Source(source)),
        }
    }

    fn add_constants(&mut self, tokens: TokenStream, report: &mut Report) {
        for entry in split_at_commas(tokens) {
            let Some(constant) = report.accept(syn::parse2::<Constant>(entry)) else {
                continue;
            };
            let name = &constant.value.name;
            if self.constants.iter().any(|other| other.value.name == *name) {
                report.error(constant.span, format!("the constant `{name}` is given twice"));
            } else {
                self.constants.push(constant);
            }
        }
    }
}

impl FileOptions {
    fn parse(tokens: TokenStream, variables: &mut Variables, report: &mut Report) -> syn::Result<Option<Self>> {
        let mut entries = split_at_commas(tokens).into_iter();
        let Some(path) = report.accept(variables.path(syn::parse2(entries.next().unwrap_or_default())?)) else {
            return Ok(None);
        };
        let mut file = Self { path, module: None, check: true, settings: Settings::default() };
        for entry in entries {
            parse_option(entry, IN_FILE, report, |name, input, report| {
                match name {
                    "module" => {
                        if let Some(earlier) = file.module.replace(assigned(input)?) {
                            report.error(earlier.span(), "`module` is given twice");
                        }
                    }
                    "check" => file.check = assigned::<LitBool>(input)?.value,
                    _ => file.settings.parse(name, input, variables, report)?,
                }
                Ok(())
            });
        }
        Ok(Some(file))
    }
}

impl Settings {
    fn parse(
        &mut self,
        name: &str,
        input: ParseStream,
        variables: &mut Variables,
        report: &mut Report,
    ) -> syn::Result<()> {
        if name == FLAGS.0 {
            self.add_flags(strings(input)?, variables, report);
        } else {
            let parser = Punctuated::<Ident, Token![,]>::parse_terminated;
            let lints = if name == ALLOW.0 { &mut self.allowed } else { &mut self.warned };
            lints.extend(parser.parse2(group(input)?)?.iter().filter_map(|lint| lint_named(lint, report)));
        }
        Ok(())
    }

    fn add_flags(&mut self, mut literals: Vec<LitStr>, variables: &mut Variables, report: &mut Report) {
        let mut flags: Vec<String> = literals.iter().map(LitStr::value).collect();
        while let Err((index, message)) = cl_kernels_frontend::check_flags(&flags) {
            report.error(literals[index].span(), message);
            // A flag and its separate value go together, or the one that is left would be reported.
            let is_value = |index: usize| flags.get(index).is_some_and(|word| !word.starts_with('-'));
            let start = index.saturating_sub(usize::from(is_value(index)));
            let end = index + usize::from(!is_value(index) && is_value(index + 1));
            literals.drain(start..=end);
            flags.drain(start..=end);
        }
        for (index, flag) in flags.iter().enumerate() {
            let expanded = variables.flag(flag, flags[..index].last().map(String::as_str));
            self.flags.push(expanded.unwrap_or_else(|message| {
                report.error(literals[index].span(), message);
                flag.clone()
            }));
        }
    }
}

fn lint_named(name: &Ident, report: &mut Report) -> Option<Lint> {
    let lint = Lint::ALL.into_iter().find(|lint| name == lint.name());
    if lint.is_none() {
        report_unknown("warning", name, &Lint::ALL.map(Lint::name), report);
    }
    lint
}

/// Reads the name of one option of `grammar`, and lets `parse_value` read the rest.
fn parse_option(
    entry: TokenStream,
    grammar: &Grammar,
    report: &mut Report,
    parse_value: impl FnOnce(&str, ParseStream, &mut Report) -> syn::Result<()>,
) {
    let known: Vec<_> = grammar.iter().map(|(name, _)| *name).collect();
    let mut tokens = entry.into_iter();
    let name = match tokens.next() {
        Some(TokenTree::Ident(name)) => name,
        other => {
            let span = other.map_or_else(Span::call_site, |token| token.span());
            return report.error(span, format!("expected an option: {}", listed(&known)));
        }
    };
    let Some((option, example)) = grammar.iter().find(|(option, _)| name == option) else {
        return report_unknown("option", &name, &known, report);
    };
    let value: TokenStream = tokens.collect();
    let is_bare = value.is_empty();
    let parser = |input: ParseStream| parse_value(option, input, report);
    if let Err(error) = parser.parse2(value) {
        let span = if is_bare { name.span() } else { error.span() };
        report.error(span, format!("{error}\nhelp: write it as `{example}`"));
    }
}

fn report_unknown(kind: &str, name: &Ident, known: &[&str], report: &mut Report) {
    let message = format!("unknown {kind} `{name}`; expected {}", listed(known));
    report.unknown(name.span(), message, &name.to_string(), known.iter().copied());
}

fn listed(names: &[&str]) -> String {
    format!("one of `{}`", names.join("`, `"))
}

fn split_at_commas(tokens: TokenStream) -> Vec<TokenStream> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    tokens
        .split(|token| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ','))
        .filter(|entry| !entry.is_empty())
        .map(|entry| entry.iter().cloned().collect())
        .collect()
}

/// `= value`
fn assigned<T: Parse>(input: ParseStream) -> syn::Result<T> {
    input.parse::<Token![=]>()?;
    input.parse()
}

/// `= ["a", "b"]`
fn strings(input: ParseStream) -> syn::Result<Vec<LitStr>> {
    input.parse::<Token![=]>()?;
    let content;
    bracketed!(content in input);
    let strings = Punctuated::<LitStr, Token![,]>::parse_terminated(&content)?;
    Ok(strings.into_iter().collect())
}

/// `(..)`
fn group(input: ParseStream) -> syn::Result<TokenStream> {
    let content;
    parenthesized!(content in input);
    content.parse()
}
