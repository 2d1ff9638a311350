//! The static data from which the runtime builds and launches a program.

use cl_kernels_frontend::RuntimeConstant;
use cl_kernels_frontend::model::{
    Access, Branch, CheckedSource, DataType, Feature, Kernel, KernelFacts, Need, Number, Parameter, ParameterKind,
    Program, Scalar,
};
use proc_macro2::TokenStream;
use quote::quote;

pub(super) const STATIC_NAME: &str = "__PROGRAM";

pub(super) fn item(
    path: &str,
    program: &Program,
    constants: &[&RuntimeConstant],
    size_of: &dyn Fn(&DataType) -> u64,
) -> TokenStream {
    let name = crate::names::ident(STATIC_NAME);
    let (options, source) = (&program.build_options, &program.source.text);
    let origins =
        table(&program.source.origins, |origin| format!("{} {} {}", origin.embedded_line, origin.line, origin.file));
    let selector = option(program.selector.as_ref());
    let constants = constants.iter().map(|value| constant(value));
    let kernels = program.kernels.iter().map(|value| kernel(value, size_of));
    let branches = program.branches.iter().map(branch);
    // The promise that `Program::new` asks for is the front end's: it derived all of this from
    // the source.
    quote! {
        static #name: __rt::Program = {
            use ::core::{option::Option::*, result::Result::*};
            const DESCRIPTION: __rt::Description = __rt::Description {
                path: #path,
                options: #options,
                source: #source,
                origins: #origins,
                selector: #selector,
                constants: &[#(#constants),*],
                kernels: &[#(#kernels),*],
                branches: &[#(#branches),*],
            };
            unsafe { __rt::Program::new(DESCRIPTION) }
        };
    }
}

fn constant(constant: &RuntimeConstant) -> TokenStream {
    let default = match constant.default {
        Number::Integer(scalar, value) => {
            let value = proc_macro2::Literal::i128_unsuffixed(value);
            if scalar.is_unsigned() { quote!(Unsigned(#value)) } else { quote!(Signed(#value)) }
        }
        Number::Float(Scalar::Double, value) => {
            let bits = value.to_bits();
            quote!(Double(#bits))
        }
        Number::Float(_, value) => {
            let bits = (value as f32).to_bits();
            quote!(Float(#bits))
        }
    };
    let name = &constant.name;
    quote!(__rt::Constant { name: #name, default: __rt::Number::#default })
}

fn kernel(kernel: &Kernel, size_of: &dyn Fn(&DataType) -> u64) -> TokenStream {
    let name = &kernel.name;
    let words: Vec<_> = kernel.parameters.iter().map(|value| parameter(value, size_of)).collect();
    let (parameters, required) = (words.join(" "), kernel.required_local_size.is_some());
    quote!(__rt::Kernel { name: #name, parameters: #parameters, requires_local_size: #required })
}

fn parameter(parameter: &Parameter, size_of: &dyn Fn(&DataType) -> u64) -> String {
    let kind = match &parameter.kind {
        ParameterKind::Value(ty) => format!("value:{}", size_of(ty)),
        ParameterKind::Buffer { written: true, .. } => "write".to_owned(),
        ParameterKind::Buffer { constant: true, .. } => "constant".to_owned(),
        ParameterKind::Buffer { .. } => "read".to_owned(),
        ParameterKind::Local(bytes) => format!("local:{bytes}"),
        ParameterKind::Image { access, uses, .. } => {
            let access = if *access == Access::ReadOnly { "read" } else { "write" };
            let uses = [(uses.float, 'f'), (uses.signed, 'i'), (uses.unsigned, 'u')];
            let uses: String = uses.iter().filter(|(used, _)| *used).map(|(_, letter)| letter).collect();
            format!("{access}_image:{uses}")
        }
        ParameterKind::Sampler => "sampler".to_owned(),
        ParameterKind::Raw(_) => "raw".to_owned(),
    };
    let is_restrict = matches!(parameter.kind, ParameterKind::Buffer { .. })
        && (parameter.declaration.split(['*', ' ', '[', ']'])).any(|word| word.trim_matches('_') == "restrict");
    format!("{}:{kind}{}", parameter.name, if is_restrict { ":restrict" } else { "" })
}

fn branch(branch: &Branch) -> TokenStream {
    let needs = needs(&branch.needs);
    let checked = option(branch.checked.as_ref().map(checked));
    let kernels = branch.kernels.iter().map(|kernel| match kernel {
        Ok(kernel) => facts(kernel),
        Err(reason) => quote!(Err(#reason)),
    });
    quote!(__rt::Branch { needs: #needs, checked: #checked, kernels: &[#(#kernels),*] })
}

fn facts(facts: &KernelFacts) -> TokenStream {
    let KernelFacts { splittable, checked, .. } = facts;
    let (needs, proof) = (needs(&facts.needs), option(facts.proof.as_ref()));
    quote!(Ok(__rt::Facts { needs: #needs, splittable: #splittable, checked: #checked, proof: #proof }))
}

fn checked(checked: &CheckedSource) -> TokenStream {
    let source = &checked.text;
    let sites = table(&checked.sites, |site| format!("{} {}", if site.writes { 'w' } else { 'r' }, site.location));
    let objects = table(&checked.objects, |object| format!("{} {}", object.element_size, object.name));
    quote!(__rt::Checked { source: #source, sites: #sites, objects: #objects })
}

fn needs(needs: &[Need]) -> String {
    table(needs, |need| {
        let feature = match need.feature {
            Feature::Fp64 => "fp64",
            Feature::Fp16 => "fp16",
            Feature::Images => "images",
        };
        format!("{feature} {}", need.location)
    })
}

/// A row for each item. A file's name may hold a newline, which must not start a row.
fn table<T>(items: &[T], row: impl Fn(&T) -> String) -> String {
    items.iter().map(|item| row(item).replace('\n', " ") + "\n").collect()
}

fn option(value: Option<impl quote::ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(None), |value| quote!(Some(#value)))
}
