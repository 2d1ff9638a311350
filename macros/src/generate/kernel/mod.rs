//! The struct of one kernel, with a type parameter for each argument that says whether it is set.

mod documentation;
mod launches;
mod setters;

use super::generics::Parameters;
use super::{description, reason};
use crate::names::{self, Case, Scope};
use cl_kernels_frontend::RuntimeConstant;
use cl_kernels_frontend::model::Kernel;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;

const METHODS: &[&str] = &[
    "new",
    "build",
    "max_local_size",
    "launch",
    "launch_with_event",
    "launch_unchecked",
    "launch_unchecked_with_event",
];

/// What a kernel needs to know of its file and its types.
pub(super) struct Context<'a> {
    /// Each with its field in the struct of constants.
    pub constants: &'a [(&'a RuntimeConstant, &'a Ident)],
    pub parameters: &'a Parameters,
    /// The position of the program that the parameters choose.
    pub form: &'a TokenStream,
    /// The type of each argument that is a value, or the element of each buffer but `void *` and `char *`.
    pub types: Vec<Option<TokenStream>>,
    /// The most that the values take together.
    pub bytes: u64,
}

/// The items for the kernel with this index in its program.
pub(super) fn items(kernel: &Kernel, name: &Ident, index: usize, context: &Context) -> TokenStream {
    items_started_by(context.parameters.path(name, "new"), kernel, name, index, context)
}

/// The same, with the path of the function that its example starts a launch with.
fn items_started_by(
    constructor: String,
    kernel: &Kernel,
    name: &Ident,
    index: usize,
    context: &Context,
) -> TokenStream {
    let mut scope = Scope::reserving(METHODS);
    let setters = scope.assign(Case::Snake, kernel.parameters.iter().map(|parameter| &parameter.name));
    let constant_setters = scope.assign(Case::Snake, context.constants.iter().map(|(constant, _)| &constant.name));
    // A type parameter must not hide the struct.
    let prefix = if name.to_string().starts_with('A') { "B" } else { "A" };
    let arguments = kernel.parameters.iter().map(|parameter| format!("argument `{}`", parameter.name)).zip(setters);
    let required = context.constants.iter().zip(&constant_setters).filter(|((constant, _), _)| constant.is_required);
    let required = required.map(|((constant, _), setter)| (format!("constant `{}`", constant.name), setter.clone()));
    let states = (arguments.chain(required).enumerate())
        .map(|(index, (subject, setter))| {
            let plain = setter.unraw();
            State {
                parameter: names::ident(&format!("{prefix}{index}")),
                is_set: names::ident(&format!("{plain}_is_set")),
                is_unset: names::ident(&format!("{plain}_is_unset")),
                subject,
                setter,
            }
        })
        .collect();
    let builder = Builder { kernel, name, constructor, context, states, checks: format_ident!("__{}", name) };
    builder.items(index, &builder.setters(&constant_setters, &mut scope))
}

/// The items for a kernel that takes a buffer with a `bool` in it, given its raw and typed forms with their indices.
pub(super) fn items_of_both_forms(forms: [(&Kernel, usize); 2], name: &Ident, context: &Context) -> TokenStream {
    let [(raw, raw_index), (typed, typed_index)] = forms;
    // No converted name has a lower-case word after an underscore.
    let typed_name = format_ident!("{}_typed", name);
    let names = raw.parameters.iter().map(|parameter| &parameter.name);
    let mut names = names.chain(context.constants.iter().map(|(constant, _)| &constant.name));
    let Parameters { declared, used } = context.parameters;
    let constructor = names.all(|name| Case::Snake.convert(name) != "typed").then(|| {
        quote! {
            impl<'a, #declared> #name<'a, #used> {
                /// Starts describing a launch, as `new` does, but with safe setters for the buffers that hold `bool`s.
                /// In Rust, each such `bool` is a `u8`.
                #[inline]
                pub fn typed(queue: &'a __cl::Queue) -> #typed_name<'a, #used> { #typed_name::new(queue) }
            }
        }
    });
    let start = match constructor {
        Some(_) => context.parameters.path(name, "typed"),
        None => context.parameters.path(&typed_name, "new"),
    };
    let raw = items(raw, name, raw_index, context);
    let typed = items_started_by(start, typed, &typed_name, typed_index, context);
    quote!(#raw #constructor #typed)
}

/// Whether an argument or a required constant is set.
struct State {
    /// What messages call it.
    subject: String,
    setter: Ident,
    /// The type parameter.
    parameter: Ident,
    is_set: Ident,
    is_unset: Ident,
}

struct Builder<'a> {
    kernel: &'a Kernel,
    name: &'a Ident,
    /// Such as `Saxpy::new`.
    constructor: String,
    context: &'a Context<'a>,
    /// Those of the arguments come first.
    states: Vec<State>,
    /// The module of the traits that word rustc's messages.
    checks: Ident,
}

impl Builder<'_> {
    fn items(&self, index: usize, setters: &TokenStream) -> TokenStream {
        let Self { kernel, name, context, .. } = self;
        let states: Vec<_> = self.states.iter().map(|state| &state.parameter).collect();
        let all_states = quote!(#(#states,)*);
        let (Parameters { declared, used }, form) = (context.parameters, context.form);
        let bytes = Literal::u64_unsuffixed(context.bytes);
        let (count, constant_count) = (kernel.parameters.len(), context.constants.len());
        let program = names::ident(description::STATIC_NAME);
        let has_constants = self.are_set(self.required_constants());
        let (doc, checks, [launches, unchecked_launches]) = (self.doc(), self.checks(), self.launches());
        let label = name.to_string();
        let lifetime = kernel.unsafe_because.as_ref().map_or_else(|| quote!('a), reason::lifetime);
        quote! {
            #[doc = #doc]
            #[must_use = "a kernel does nothing until it is launched"]
            pub struct #name<'a, #declared #(#states = __rt::Unset),*> {
                call: __rt::Call<'a, #count, #bytes, #constant_count>,
                state: ::core::marker::PhantomData<(#used #all_states)>,
            }
            impl<'a, #declared> #name<'a, #used> {
                /// Starts describing a launch on this queue. Nothing reaches the driver until it is built or launched.
                #[inline]
                pub fn new(queue: &'a __cl::Queue) -> Self {
                    Self { call: __rt::Call::new(queue, &#program[#form], #index), state: ::core::marker::PhantomData }
                }
            }
            impl<'a, #declared #all_states> #name<'a, #used #all_states> {
                #setters
                /// Has the driver compile the kernel now. Otherwise the first launch does that, and takes longer.
                ///
                /// # Errors
                ///
                /// If the device lacks a feature that the kernel needs, or its driver refuses the program.
                pub fn build(&self) -> __cl::Result<()> #has_constants { self.call.build() }
                /// The largest number of work-items in one work-group that this kernel is sure to run with on the queue's device.
                ///
                /// # Errors
                ///
                /// It builds the kernel first, so it fails wherever `build` does.
                pub fn max_local_size(&self) -> __cl::Result<::core::primitive::usize> #has_constants {
                    self.call.max_local_size()
                }
            }
            impl<#lifetime, #declared #all_states> #name<#lifetime, #used #all_states> { #launches }
            impl<'a, #declared #all_states> #name<'a, #used #all_states> { #unchecked_launches }
            impl<#declared #all_states> ::core::fmt::Debug for #name<'_, #used #all_states> {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    f.debug_struct(#label).finish_non_exhaustive()
                }
            }
            #checks
        }
    }

    /// The names are in the messages as text. rustc would print a type that stood for one with its
    /// whole path whenever the name recurs, as it does when `saxpy` is in saxpy.cl.
    fn checks(&self) -> TokenStream {
        let kernel = &self.kernel.name;
        let states = self.states.iter().map(|State { subject, setter, is_set, is_unset, .. }| {
            let subject = format!("{subject} of kernel `{kernel}`");
            let (missing, twice) = (format!("{subject} is not set"), format!("{subject} is set twice"));
            let (add, already) = (format!("add `.{setter}(..)` to this"), "this already gives it a value");
            quote! {
                #[diagnostic::on_unimplemented(message = #missing, label = #add)]
                pub trait #is_set {}
                #[diagnostic::do_not_recommend]
                impl<S: HasValue> #is_set for S {}
                #[diagnostic::on_unimplemented(message = #twice, label = #already)]
                pub trait #is_unset {}
                #[diagnostic::do_not_recommend]
                impl<S: TakesValue> #is_unset for S {}
            }
        });
        let size = self.kernel.dimensions.map(|count| {
            let message =
                format!("kernel `{kernel}` is {count}-dimensional, so it needs a `Global<{count}>`, not `{{Self}}`");
            let label = "write `global![…]` or `Global::new([…])?`, with one size for each dimension";
            let count = usize::from(count);
            quote! {
                #[diagnostic::on_unimplemented(message = #message, label = #label)]
                pub trait GlobalSize: AnyDimensions {}
                #[diagnostic::do_not_recommend]
                impl<G: Dimensions<#count>> GlobalSize for G {}
            }
        });
        let checks = &self.checks;
        quote! {
            mod #checks {
                use super::__rt::{AnyDimensions, Dimensions, HasValue, TakesValue};
                #(#states)*
                #size
            }
        }
    }

    /// The bounds that hold once each of these has its value.
    fn are_set(&self, states: &[State]) -> TokenStream {
        let checks = &self.checks;
        let bounds = states.iter().map(|State { parameter, is_set, .. }| quote!(#parameter: #checks::#is_set));
        quote!(where #(#bounds),*)
    }

    fn required_constants(&self) -> &[State] {
        &self.states[self.kernel.parameters.len()..]
    }
}
