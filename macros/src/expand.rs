//! The whole pipeline: read the options, find the files, compile, select, generate.

use crate::item::Module;
use crate::options::Options;
use crate::report::Report;
use crate::select::{self, Bound};
use crate::{discover, forms, generate};
use proc_macro2::TokenStream;
use quote::quote;

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let module: Module = match syn::parse2(item.clone()) {
        Ok(module) => module,
        Err(error) => {
            let error = error.into_compile_error();
            return quote!(#error #item);
        }
    };

    let mut report = Report::default();
    let options = Options::parse(options, &mut report);
    let units = discover::units(&options, &mut report);
    let jobs: Vec<_> = units.iter().map(|unit| unit.job(0)).collect();
    let mut compiled = cl_kernels_frontend::compile_all(&jobs);
    let other_forms = forms::compile_others(&units, &options.generics, &mut compiled);
    let bound = select::bound(&units, &compiled, &other_forms);

    // Files compiled with the wrong options would only report the consequences.
    if !report.has_errors() {
        for file in &bound {
            report.diagnostics(file.unit.span, &file.compiled.diagnostics);
        }
        suggest_picking_files(&options, &bound, &mut report);
    }
    if !report.has_errors() {
        check_everything_is_used(&options, &bound, &mut report);
    }

    let bindings = generate::bindings(&bound, &options);
    let (files, variables) = (generate::tracking(&compiled), options.variables.tracking());
    let report = report.into_tokens();
    module.with_items(&quote!(#report #bindings #files #variables))
}

/// Some projects give each file its own flags, so their folders cannot be bound whole.
fn suggest_picking_files(options: &Options, bound: &[Bound], report: &mut Report) {
    const MANY: usize = 5;
    let failed = bound.iter().filter(|file| file.compiled.has_errors()).count();
    if let Some(input) = options.input.as_ref().filter(|_| failed >= MANY && options.only.is_none()) {
        let message = format!(
            "{failed} of the {} files in {} have errors\n\
             help: every file of the folder is bound; to pick some, write `only = [\"a.cl\", \"b.cl\"]`",
            bound.len(),
            input.name()
        );
        report.error(input.span(), message);
    }
}

fn check_everything_is_used(options: &Options, bound: &[Bound], report: &mut Report) {
    let programs = || bound.iter().map(|file| &file.compiled.program);
    if let Some(input) = &options.input
        && programs().all(|program| program.kernels.is_empty())
    {
        report.error(
            input.span(),
            format!(
                "{} defines no `__kernel` function\n\
                 help: if the kernels are behind an `#if`, select them with `flags = [\"-DNAME\"]`",
                input.name()
            ),
        );
        return;
    }
    let mut unused = |kind: &str, name: &String, span| {
        // The embedded text is the only place that holds names which are not defined.
        let words = programs().flat_map(|program| {
            let text = &program.description.source.text;
            text.split(|c: char| !c.is_alphanumeric() && c != '_')
        });
        report.unknown(span, format!("no file uses the {kind} `{name}`"), name, words.filter(|word| word != name));
    };
    for (index, constant) in options.constants.iter().enumerate() {
        if !programs().any(|program| program.constants_used.contains(&index)) {
            unused("constant", &constant.value.name, constant.span);
        }
    }
    for (index, generic) in options.generics.0.iter().enumerate() {
        if !programs().any(|program| program.generics_used.contains(&index)) {
            unused("generic", &generic.name, generic.span);
        }
    }
}
