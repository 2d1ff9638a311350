//! The struct of one kernel, with a type parameter for each argument that says whether it is set.

use super::constants::number_type;
use super::{description, docs, reason};
use crate::names::{self, Case, Scope};
use cl_kernels_frontend::RuntimeConstant;
use cl_kernels_frontend::model::{Access, DataType, ImageShape, Kernel, ParameterKind, Scalar};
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

/// What a kernel needs to know of its file.
pub(super) struct Context<'a> {
    pub constants: &'a [&'a RuntimeConstant],
    pub size_of: &'a dyn Fn(&DataType) -> u64,
    pub rust_type: &'a dyn Fn(&DataType) -> TokenStream,
}

/// The items for the kernel with this index in its program.
pub(super) fn items(kernel: &Kernel, name: &Ident, index: usize, context: &Context) -> TokenStream {
    let mut scope = Scope::reserving(METHODS);
    let setters = scope.assign(Case::Snake, kernel.parameters.iter().map(|parameter| &parameter.name));
    let constant_setters = scope.assign(Case::Snake, context.constants.iter().map(|constant| &constant.name));
    // A type parameter must not hide the struct.
    let prefix = if name.to_string().starts_with('A') { "B" } else { "A" };
    let arguments = (setters.into_iter().enumerate())
        .map(|(index, setter)| {
            let plain = setter.unraw();
            Argument {
                state: names::ident(&format!("{prefix}{index}")),
                is_set: names::ident(&format!("{plain}_is_set")),
                is_unset: names::ident(&format!("{plain}_is_unset")),
                setter,
            }
        })
        .collect();
    let checks = format_ident!("__{}", name);
    Builder { kernel, name, context, arguments, checks }.items(index, &constant_setters)
}

/// The items for a kernel that takes a buffer with a `bool` in it, given its raw and typed forms with their indices.
pub(super) fn items_of_both_forms(forms: [(&Kernel, usize); 2], name: &Ident, context: &Context) -> TokenStream {
    let [(raw, raw_index), (typed, typed_index)] = forms;
    // No converted name has a lower-case word after an underscore.
    let typed_name = format_ident!("{}_typed", name);
    let names = raw.parameters.iter().map(|parameter| &parameter.name);
    let mut names = names.chain(context.constants.iter().map(|constant| &constant.name));
    let constructor = names.all(|name| Case::Snake.convert(name) != "typed").then(|| {
        quote! {
            impl<'a> #name<'a> {
                /// Like `new`, but a buffer that holds `bool`s has a safe setter, with each `bool` as a `u8`.
                #[inline]
                pub fn typed(queue: &'a __cl::Queue) -> #typed_name<'a> { #typed_name::new(queue) }
            }
        }
    });
    let (raw, typed) = (items(raw, name, raw_index, context), items(typed, &typed_name, typed_index, context));
    quote!(#raw #constructor #typed)
}

struct Argument {
    setter: Ident,
    /// The type parameter.
    state: Ident,
    is_set: Ident,
    is_unset: Ident,
}

struct Builder<'a> {
    kernel: &'a Kernel,
    name: &'a Ident,
    context: &'a Context<'a>,
    arguments: Vec<Argument>,
    /// The module of the traits that word rustc's messages.
    checks: Ident,
}

impl Builder<'_> {
    fn items(&self, index: usize, constant_setters: &[Ident]) -> TokenStream {
        let Self { kernel, name, context, .. } = self;
        let states: Vec<_> = self.arguments.iter().map(|argument| &argument.state).collect();
        let all_states = quote!(#(#states,)*);
        let bytes = kernel.parameters.iter().map(|parameter| match &parameter.kind {
            ParameterKind::Value(ty) => (context.size_of)(ty),
            _ => 0,
        });
        let bytes = Literal::u64_unsuffixed(bytes.fold(0, u64::saturating_add));
        let (count, constant_count) = (states.len(), context.constants.len());
        let program = names::ident(description::STATIC_NAME);
        let setters = (0..count).map(|index| self.setter(index));
        let constants = (context.constants.iter().zip(constant_setters).enumerate())
            .map(|(index, (constant, setter))| constant_setter(index, constant, setter));
        let (doc, checks, [launches, unchecked_launches]) = (self.doc(), self.checks(), self.launches());
        let lifetime = kernel.unsafe_because.as_ref().map_or_else(|| quote!('a), reason::lifetime);
        quote! {
            #[doc = #doc]
            #[must_use = "a kernel does nothing until it is launched"]
            pub struct #name<'a, #(#states = __rt::Unset),*> {
                call: __rt::Call<'a, #count, #bytes, #constant_count>,
                state: ::core::marker::PhantomData<(#all_states)>,
            }
            impl<'a> #name<'a> {
                /// Starts a launch on this queue. It calls no driver.
                #[inline]
                pub fn new(queue: &'a __cl::Queue) -> Self {
                    Self { call: __rt::Call::new(queue, &#program, #index), state: ::core::marker::PhantomData }
                }
            }
            impl<'a, #all_states> #name<'a, #all_states> {
                #(#setters)*
                #(#constants)*
                /// Builds the program now, so that the first launch need not.
                ///
                /// # Errors
                ///
                /// If the device lacks a feature that the kernel needs, or its driver refuses the program.
                pub fn build(&self) -> __cl::Result<()> { self.call.build() }
                /// The most work-items that the driver promises to run in one group of this kernel.
                ///
                /// # Errors
                ///
                /// As for `build`, which it calls.
                pub fn max_local_size(&self) -> __cl::Result<::core::primitive::usize> { self.call.max_local_size() }
            }
            impl<#lifetime, #all_states> #name<#lifetime, #all_states> { #launches }
            impl<'a, #all_states> #name<'a, #all_states> { #unchecked_launches }
            #checks
        }
    }

    fn doc(&self) -> String {
        let Kernel { name, location, comment, signature, .. } = self.kernel;
        let mut doc = format!("The kernel {} from {}.", docs::code(name), docs::code(&location.to_string()));
        doc.extend(comment.iter().chain([signature]).map(|text| docs::block(text)));
        if let Some(size) = self.kernel.required_local_size {
            doc += &format!("\n\nIts local size is `{size:?}`.");
        }
        if let Some(why) = self.why_unsafe() {
            doc += &format!("\n\n`launch` is `unsafe`: {why}");
        }
        doc
    }

    fn why_unsafe(&self) -> Option<String> {
        let reason = self.kernel.unsafe_because.as_ref()?;
        let text = format!("this kernel {reason}");
        Some(format!("its memory accesses cannot all be checked.{}", docs::block(&text)))
    }

    /// The names are in the messages as text. rustc would print a type that stood for one with its
    /// whole path whenever the name recurs, as it does when `saxpy` is in saxpy.cl.
    fn checks(&self) -> TokenStream {
        let kernel = &self.kernel.name;
        let arguments = self.arguments.iter().zip(&self.kernel.parameters);
        let arguments = arguments.map(|(Argument { setter, is_set, is_unset, .. }, parameter)| {
            let subject = format!("argument `{}` of kernel `{kernel}`", parameter.name);
            let (missing, twice) = (format!("{subject} is not set"), format!("{subject} is set twice"));
            let label = format!("call `.{setter}(..)` before this");
            quote! {
                #[diagnostic::on_unimplemented(message = #missing, label = #label)]
                pub trait #is_set {}
                impl #is_set for Set {}
                #[diagnostic::on_unimplemented(message = #twice, label = "it already has a value")]
                pub trait #is_unset {}
                impl #is_unset for Unset {}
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
                use super::__rt::{AnyDimensions, Dimensions, Set, Unset};
                #(#arguments)*
                #size
            }
        }
    }

    fn setter(&self, index: usize) -> TokenStream {
        let Self { name, checks, .. } = self;
        let Argument { setter, state, is_unset, .. } = &self.arguments[index];
        let parameter = &self.kernel.parameters[index];
        let before = self.arguments[..index].iter().map(|argument| &argument.state);
        let after = self.arguments[index + 1..].iter().map(|argument| &argument.state);
        let (ty, method) = self.passing(&parameter.kind);
        let method = names::ident(method);
        let generics = match &parameter.kind {
            ParameterKind::Buffer { element: None, .. } => quote!(<__Element: __rt::Pod>),
            ParameterKind::Buffer { element: Some(DataType::Scalar(Scalar::Char)), .. } => {
                quote!(<__Element: __rt::Char>)
            }
            _ => TokenStream::new(),
        };

        let mut doc = docs::code(&parameter.declaration);
        let mut call = quote!(self.call.#method(#index, value));
        let mut safety = None;
        if let ParameterKind::Raw(what) = &parameter.kind {
            doc += "\n\n# Safety\n\nThe bytes of `value` go to `clSetKernelArg` as they are, so they must be a \
                    valid value of this parameter, which has no safe Rust type.";
            doc += &docs::block(&format!("it is {what}"));
            call = quote!(unsafe { #call });
            safety = Some(quote!(unsafe));
        }
        quote! {
            #[doc = #doc]
            #[inline]
            pub #safety fn #setter #generics(self, value: #ty) -> #name<'a, #(#before,)* __rt::Set, #(#after),*>
            where
                #state: #checks::#is_unset,
            {
                #name { call: #call, state: ::core::marker::PhantomData }
            }
        }
    }

    /// What a setter takes, and the runtime's method that records it.
    fn passing(&self, kind: &ParameterKind) -> (TokenStream, &'static str) {
        match kind {
            ParameterKind::Value(ty) => ((self.context.rust_type)(ty), "value"),
            ParameterKind::Buffer { element, written, .. } => {
                let (element, inferred) = match element {
                    None | Some(DataType::Scalar(Scalar::Char)) => {
                        (quote!(__Element), quote!(+ __rt::Holds<__Element>))
                    }
                    Some(ty) => ((self.context.rust_type)(ty), TokenStream::new()),
                };
                if *written {
                    (quote!(&'a mut (impl __rt::BufferMutOrNull<#element> #inferred)), "buffer_mut")
                } else {
                    (quote!(&'a (impl __rt::BufferOrNull<#element> #inferred)), "buffer")
                }
            }
            ParameterKind::Local(_) => (quote!(__cl::LocalMem), "local"),
            ParameterKind::Image { shape, access, .. } => {
                let image = names::ident(image_type(*shape));
                match access {
                    Access::ReadOnly => (quote!(&'a __cl::#image<impl __cl::Pixel>), "image"),
                    _ => (quote!(&'a mut __cl::#image<impl __cl::Pixel>), "image_mut"),
                }
            }
            ParameterKind::Sampler => (quote!(&'a __cl::Sampler), "sampler"),
            ParameterKind::Raw(_) => (quote!(&'a (impl ?::core::marker::Sized)), "raw"),
        }
    }

    /// The methods that check where they can, and those that never do.
    fn launches(&self) -> [TokenStream; 2] {
        let checks = &self.checks;
        let size = match self.kernel.dimensions {
            Some(_) => quote!(#checks::GlobalSize),
            None => quote!(__rt::AnyDimensions),
        };
        let bounds = (self.arguments.iter()).map(|Argument { state, is_set, .. }| quote!(#state: #checks::#is_set));
        let bounds = quote!(where #(#bounds),*);
        let method = |name: &str, doc: &str, output: TokenStream, unchecked: Option<&str>| {
            let mut doc = format!(
                "{doc}\n\n# Errors\n\nIf the program does not build, or the sizes or arguments do not suit the device."
            );
            let name = names::ident(name);
            let (safety, body) = match unchecked.map(names::ident) {
                None => (None, quote!(self.call.#name(global))),
                Some(unchecked) => {
                    doc += "\n\n# Safety\n\nWith these arguments and sizes, the kernel must have no undefined \
                            behaviour, such as an access out of bounds.";
                    (Some(quote!(unsafe)), quote!(unsafe { self.call.#unchecked(global) }))
                }
            };
            quote! {
                #[doc = #doc]
                #[inline]
                pub #safety fn #name(&self, global: impl #size) -> __cl::Result<#output> #bounds { #body }
            }
        };

        let why_unsafe = self.why_unsafe();
        let doc = match &why_unsafe {
            None => "Enqueues the kernel, with every memory access checked or proved in bounds.".to_owned(),
            Some(why) => format!("Enqueues the kernel as written: {why}"),
        };
        let (raw, raw_with_event) = (Some("launch_unchecked"), Some("launch_unchecked_with_event"));
        let if_unsafe = |unchecked| why_unsafe.as_ref().and(unchecked);
        let checked = [
            method("launch", &doc, quote!(()), if_unsafe(raw)),
            method(
                "launch_with_event",
                "Like `launch`, and returns an event.",
                quote!(__cl::Event),
                if_unsafe(raw_with_event),
            ),
        ];
        let unchecked = [
            method("launch_unchecked", "Enqueues the kernel as written, with no checks.", quote!(()), raw),
            method(
                "launch_unchecked_with_event",
                "Like `launch_unchecked`, and returns an event.",
                quote!(__cl::Event),
                raw_with_event,
            ),
        ];
        [checked, unchecked].map(TokenStream::from_iter)
    }
}

fn constant_setter(index: usize, constant: &RuntimeConstant, setter: &Ident) -> TokenStream {
    let ty = number_type(constant.default);
    let doc = format!("Chooses {}. The program is built once for each value.", docs::code(&constant.name));
    quote! {
        #[doc = #doc]
        #[inline]
        pub fn #setter(self, value: #ty) -> Self {
            Self { call: self.call.constant(#index, value), state: self.state }
        }
    }
}

fn image_type(shape: ImageShape) -> &'static str {
    match shape {
        ImageShape::Image1d => "Image1d",
        ImageShape::Image1dArray => "Image1dArray",
        ImageShape::Image1dBuffer => "Image1dBuffer",
        ImageShape::Image2d => "Image2d",
        ImageShape::Image2dArray => "Image2dArray",
        ImageShape::Image3d => "Image3d",
    }
}
