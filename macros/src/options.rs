//! The attribute's options. A bad one is reported and skipped, so that the rest are still read.

use crate::report::Report;
use cl_kernels_frontend::model::{Number, Scalar};
use cl_kernels_frontend::{Lint, RuntimeConstant};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Lit, LitBool, LitStr, Token, bracketed, parenthesized};

/// Each option's name and an example of its use.
type Grammar = [(&'static str, &'static str)];

const FLAGS: (&str, &str) = ("flags", "flags = [\"-DNAME=1\"]");
const ALLOW: (&str, &str) = ("allow", "allow(printf_format)");
const TOP_LEVEL: &Grammar = &[
    FLAGS,
    ("only", "only = [\"blur.cl\"]"),
    ("exclude", "exclude = [\"old.cl\"]"),
    ("file", "file(\"sum.cl\", flags = [\"-DT=float\"])"),
    ("constants", "constants(RADIUS: u32 = 4)"),
    ALLOW,
];
const IN_FILE: &Grammar = &[FLAGS, ("module", "module = sum_f64"), ("check", "check = false"), ALLOW];

#[derive(Default)]
pub(crate) struct Options {
    /// `None` after an error.
    pub path: Option<LitStr>,
    pub settings: Settings,
    /// `None` if every file of the folder is wanted.
    pub only: Option<Vec<LitStr>>,
    pub exclude: Vec<LitStr>,
    pub files: Vec<FileOptions>,
    pub constants: Vec<Constant>,
}

/// What can be said both of every file and of one.
#[derive(Default)]
pub(crate) struct Settings {
    pub flags: Vec<String>,
    pub allowed: Vec<Lint>,
}

/// One `file(..)`.
pub(crate) struct FileOptions {
    pub path: LitStr,
    pub module: Option<Ident>,
    pub check: bool,
    pub settings: Settings,
}

/// One entry of `constants(..)`.
pub(crate) struct Constant {
    pub value: RuntimeConstant,
    pub span: Span,
}

impl Options {
    pub fn parse(tokens: TokenStream, report: &mut Report) -> Self {
        let mut options = Self::default();
        let mut entries = split_at_commas(tokens).into_iter().peekable();
        options.path = entries.peek().and_then(|first| syn::parse2(first.clone()).ok());
        if options.path.is_none() {
            let first = entries.peek().and_then(|first| first.clone().into_iter().next());
            report.error(
                first.map_or_else(Span::call_site, |token| token.span()),
                "expected the path of a folder or file first, as in `#[cl_kernels(\"kernels/\")]`",
            );
            return options;
        }
        for entry in entries.skip(1) {
            parse_option(entry, TOP_LEVEL, report, |name, input, report| {
                match name {
                    "only" => options.only.get_or_insert_default().extend(strings(input)?),
                    "exclude" => options.exclude.extend(strings(input)?),
                    "file" => options.files.push(FileOptions::parse(group(input)?, report)?),
                    "constants" => options.add_constants(group(input)?, report),
                    _ => options.settings.parse(name, input, report)?,
                }
                Ok(())
            });
        }
        options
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
    fn parse(tokens: TokenStream, report: &mut Report) -> syn::Result<Self> {
        let mut entries = split_at_commas(tokens).into_iter();
        let mut file = Self {
            path: syn::parse2(entries.next().unwrap_or_default())?,
            module: None,
            check: true,
            settings: Settings::default(),
        };
        for entry in entries {
            parse_option(entry, IN_FILE, report, |name, input, report| {
                match name {
                    "module" => {
                        if let Some(earlier) = file.module.replace(assigned(input)?) {
                            report.error(earlier.span(), "`module` is given twice");
                        }
                    }
                    "check" => file.check = assigned::<LitBool>(input)?.value,
                    _ => file.settings.parse(name, input, report)?,
                }
                Ok(())
            });
        }
        Ok(file)
    }
}

impl Settings {
    fn parse(&mut self, name: &str, input: ParseStream, report: &mut Report) -> syn::Result<()> {
        if name == FLAGS.0 {
            self.add_flags(strings(input)?, report);
        } else {
            let parser = Punctuated::<Ident, Token![,]>::parse_terminated;
            for lint in parser.parse2(group(input)?)? {
                self.allow(&lint, report);
            }
        }
        Ok(())
    }

    fn add_flags(&mut self, mut literals: Vec<LitStr>, report: &mut Report) {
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
        self.flags.extend(flags);
    }

    fn allow(&mut self, name: &Ident, report: &mut Report) {
        match Lint::ALL.into_iter().find(|lint| name == lint.name()) {
            Some(lint) => self.allowed.push(lint),
            None => report_unknown("warning", name, &Lint::ALL.map(Lint::name), report),
        }
    }
}

impl Parse for Constant {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let name = input.call(Ident::parse_any)?;
        let form = |error: syn::Error| {
            let message = format!("{error}\nhelp: write it as `{name}: u32 = 4`");
            syn::Error::new(name.span(), message)
        };
        input.parse::<Token![:]>().map_err(form)?;
        let ty: Ident = input.parse().map_err(form)?;
        input.parse::<Token![=]>().map_err(form)?;
        let default = number(&ty, &input.parse().map_err(form)?)?;
        Ok(Self { value: RuntimeConstant { name: name.unraw().to_string(), default }, span: name.span() })
    }
}

fn number(ty: &Ident, literal: &Lit) -> syn::Result<Number> {
    let named = |scalar: &Scalar| *scalar != Scalar::Half && ty == crate::names::primitive(*scalar);
    let Some(scalar) = Scalar::ALL.into_iter().find(named) else {
        let message = format!(
            "a constant cannot be a `{ty}`\n\
             help: use `i8`, `i16`, `i32`, `i64`, `u8`, `u16`, `u32`, `u64`, `f32` or `f64`"
        );
        return Err(syn::Error::new(ty.span(), message));
    };
    let number = match literal {
        _ if !literal.suffix().is_empty() && ty != literal.suffix() => None,
        Lit::Int(literal) if scalar.is_float() => float(scalar, literal.base10_digits()),
        Lit::Float(literal) if scalar.is_float() => float(scalar, literal.base10_digits()),
        Lit::Int(literal) => integer(scalar, literal.base10_digits()),
        _ => None,
    };
    number.ok_or_else(|| syn::Error::new(literal.span(), format!("expected a number that fits `{ty}`")))
}

fn float(scalar: Scalar, digits: &str) -> Option<Number> {
    let value = match scalar {
        Scalar::Float => f64::from(digits.parse::<f32>().ok()?),
        _ => digits.parse().ok()?,
    };
    value.is_finite().then_some(Number::Float(scalar, value))
}

fn integer(scalar: Scalar, digits: &str) -> Option<Number> {
    let count = 1i128 << (scalar.size() * 8);
    let least = if scalar.is_unsigned() { 0 } else { -count / 2 };
    let value = digits.parse().ok()?;
    (least..least + count).contains(&value).then_some(Number::Integer(scalar, value))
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
